"""Plan each question, and send a researcher after each part."""

from collections.abc import Sequence
from dataclasses import replace

from agentcourse.errors import CourseError, ModelError
from agentcourse.models import Model
from agentcourse.plumbing.settings import log
from agentcourse.research.findings import Answer, Finding, Part
from agentcourse.research.floor import Floor
from agentcourse.research.limits import LEAST, Limits, limits_for
from agentcourse.research.memory import Memory
from agentcourse.research.planner import plan_parts, standalone
from agentcourse.research.prose import summarise
from agentcourse.research.researcher import investigate
from agentcourse.sources import Quote, Source
from agentcourse.threads import parallel


class Incomplete(Exception):
    """A part whose search failed. It is not saved, so the next run searches again."""


class Team:
    def __init__(self, model: Model, memory: Memory, sources: Sequence[Source], floor: Floor | None = None) -> None:
        self.model, self.memory, self.floor = model, memory, floor
        self.searchable = [source for source in sources if source.searchable]
        self.failures: list[ModelError] = []
        # What was saved holds only while the model and the sources stay the same.
        self.setting = [model.name, memory.versions(), [type(source).__name__ for source in self.searchable]]

    def plan(self, question: str, may_follow_up: bool = False) -> Answer:
        def make() -> list[Part]:
            earlier = [each for each in self.memory.answers() if each.question != question][-1:] * may_follow_up
            return plan_parts(self.model, standalone(self.model, question, earlier[0]) if earlier else question)

        return Answer(question, self.memory.once(["plan", self.model.name, question], list[Part], make))

    def answer(self, plans: Sequence[Answer], budget: int | None) -> list[Answer]:
        parts = [part for plan in plans for part in plan.parts]
        affordable = parts[: budget // LEAST] if budget else parts
        limits = limits_for(self.model, len(affordable), budget)
        done = parallel(lambda part: self.research(part, limits), affordable, self.model.at_once, "Questions")
        done += [replace(part, gap="The token budget ran out.") for part in parts[len(done) :]]
        for error in self.failures:
            if not error.is_bad_reply or not any(part.answer for part in done):
                raise ModelError(error.reason, f"{error} What was found is saved; run the same command to go on.")
        found = iter(done)
        return [self.conclude(plan.question, [next(found) for _ in plan.parts]) for plan in plans]

    def research(self, part: Part, limits: Limits) -> Part:
        trouble: list[str] = []

        def gather(query: str) -> None:
            for source in self.searchable:
                try:
                    self.memory.keep("page", source.search(query))
                except ModelError:
                    raise
                except CourseError as error:
                    trouble.append(str(error))
                    source.problems.append(str(error))

        def make() -> Part:
            investigate(self.model, part, self.memory, limits, gather if self.searchable else None, self.floor)
            if trouble and not part.answer:
                raise Incomplete(trouble[0])
            return part

        if any(not error.is_bad_reply for error in self.failures):
            return part  # after an outage or at a limit, the rest would only fail in turn
        try:
            name = [part.question, part.topic, vars(limits)]
            part = self.memory.once(["part", self.setting, name], Part, make)
        except Incomplete as error:
            part.gap = str(error)
        except ModelError as error:
            self.failures.append(error)
            part = replace(part, answer=None, gap=f"Its researcher stopped: {error}")
        words = ("No quotes", "Quotes found") if part.is_point else ("No answer", "Answered")
        log.info(f"  {words[bool(part.answer)]}: {part.heading}")
        return part

    def conclude(self, question: str, parts: list[Part]) -> Answer:
        key = ["summary", self.setting, question, [str(part.answer) for part in parts]]
        summary = self.memory.once(key, list[Finding], lambda: summarise(self.model, question, parts))
        seen: set[Quote] = set()
        for part in parts:  # two researchers may have kept the same passage
            part.findings = [each for each in part.findings if each.quotes[0] not in seen] or part.findings
            seen.update(each.quotes[0] for each in part.findings if part.answer)
        self.memory.file(answer := Answer(question, parts, summary))
        return answer
