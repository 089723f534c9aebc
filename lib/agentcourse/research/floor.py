"""Middleware that gives a weak model a floor. Each layer may take a step in the model's place.

A strong model passes through the same layers, and follows its own leads for as long as its budget lasts.
"""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from agentcourse.agent import Middleware, Run
from agentcourse.agent.middleware import CallModel
from agentcourse.errors import unless_bad_reply
from agentcourse.models import Message, Model, Request, ToolCall, assistant, call, user
from agentcourse.models.choices import choose
from agentcourse.models.messages import estimate_tokens
from agentcourse.models.meter import Meter
from agentcourse.research.findings import NOT_SAID, Finding, Part
from agentcourse.research.picking import pick
from agentcourse.research.prose import conclude, gist, lead, point_at
from agentcourse.research.tools import Desk
from agentcourse.sources import Passage, Quote
from agentcourse.verify.checker import evidence, helps, supports

GO_ON = "That does not answer the question yet. Use a tool now to look for the missing fact."
DOUBT = 10  # times the doubt about the best passage, past which another is left out
LONG = 4  # a document with this many sections is worth opening by its contents


def step(*calls: ToolCall) -> Message:
    """A reply that the harness makes for the model."""
    return Message("assistant", tool_calls=tuple(replace(each, id=uuid.uuid4().hex[:9]) for each in calls))


class Layer(Middleware):
    def __init__(self, desk: Desk, part: Part) -> None:
        self.desk, self.part = desk, part


class Open(Layer):
    """One aspect of a subject starts from the contents of the subject's documents, as a reader would."""

    def around_model(self, run: Run, request: Request, call_model: CallModel) -> Message:
        library, subject = self.desk.library, self.part.subject
        if run.calls or not subject:
            return call_model(request)
        documents = library.named_in(subject)[:2] or [passage.source for passage in library.search(subject, 1)]
        long = [each for each in documents if len(library.sections(each)) >= LONG]
        # What a document is about stands at its start, in words that no search would think of.
        starts = [call("read", document=each, section=library.sections(each)[0]) for each in long if self.part.first]
        return step(*(call("contents", document=each) for each in long), *starts, call("search", query=self.part.query))


class FirstSearch(Layer):
    """Left alone, a small model answers from memory. So the first search is made for it."""

    def around_model(self, run: Run, request: Request, call_model: CallModel) -> Message:
        return call_model(request) if run.calls else step(call("search", query=self.part.query))


class Sift(Layer):
    """After each look, one narrow question: which of these sections, or which of these sentences?"""

    def around_model(self, run: Run, request: Request, call_model: CallModel) -> Message:
        desk, model = self.desk, run.agent.model
        if desk.listed and (sections := self.sections(model)):
            return step(*(call("read", document=document, section=section) for document, section in sections))
        if fresh := desk.shown[desk.sifted :]:
            return step(call("keep", sentences=[desk.shown.index(quote) + 1 for quote in self.choose(model, fresh)]))
        return call_model(request)

    def choose(self, model: Model, fresh: Sequence[Quote]) -> list[Quote]:
        too_many = not self.part.is_narrow and len(fresh) > self.desk.limits.choices
        if too_many:
            return self.passages(model, fresh)
        # A key point gets only this look, so it is not given up on one reply.
        return self.sentences(model, fresh) or (self.passages(model, fresh) if self.part.is_point else [])

    def sections(self, model: Model) -> list[tuple[str, str]]:
        listed, self.desk.listed = self.desk.listed, []
        started = {each.section for each in self.desk.passages} if self.part.first else set()
        offered = list(dict.fromkeys(section for _, section in listed if section not in started))
        menu = "\n".join(f"- {name}" for name in offered)
        prompt = f"I want to know this: {self.part.question}\n\nSections:\n{menu}\n\nWhich three best cover"
        chosen = choose(model, f"{prompt} {self.desk.about}?", "sections", offered, 3) if offered else []
        return [each for name in chosen for each in listed if each[1] == name]

    def sentences(self, model: Model, fresh: Sequence[Quote]) -> list[Quote]:
        most = self.desk.limits.keep
        chosen = pick(model, self.part.asked, fresh, most, known=self.desk.kept[-most:])
        # It picks something even from a useless list. Only a narrow question's answer is tested later.
        useless = chosen and not self.part.is_narrow and helps(model, evidence(chosen), self.part.asked) < 0.5
        return [] if useless else chosen

    def passages(self, model: Model, fresh: Sequence[Quote]) -> list[Quote]:
        """From a long list it picks the first few, whatever they say. So it sees one passage at a time."""
        unread = [each for each in self.desk.passages if set(each.quotes) & set(fresh)]
        if self.part.is_point:
            return [quote for each in self.for_point(model, unread) for quote in each.quotes if quote in fresh]
        chances = {each: helps(model, evidence(each.quotes), self.part.asked) for each in unread}
        best = sorted(unread, key=lambda each: -chances[each])[: self.desk.limits.keep - 1]
        # It leans to Yes for anything near the subject, so each passage is also held against the best.
        least = max(0.5, 1 - DOUBT * (1 - max(chances.values())))
        return [quote for each in best if chances[each] >= least for quote in each.quotes if quote in fresh]

    def for_point(self, model: Model, unread: Sequence[Passage]) -> list[Passage]:
        """Two that bear it out, or failing any, that help. The writer looks closer, so the first two will do."""
        backing = (each for each in unread if supports(model, evidence(each.quotes), self.part.question))
        helpful = (each for each in unread if helps(model, evidence(each.quotes), self.part.asked) >= 0.5)
        return list(islice(() if self.part.is_instruction else backing, 2)) or list(islice(helpful, 2))


class Gap(Middleware):
    """After an aspect's first look, the model answers it. If an unread passage is closer to that answer than any
    that was read, the answer came from memory and something is missing. So it becomes the next search.
    """

    def __init__(self, desk: Desk, part: Part, used: Meter) -> None:
        self.desk, self.part, self.used = desk, part, used
        self.said, self.tried = "", 0  # the last answer, and how many quotes it had

    def around_model(self, run: Run, request: Request, call_model: CallModel) -> Message:
        desk, part = self.desk, self.part
        if part.subject and len(desk.kept) > self.tried:
            self.said = said = gist(run.agent.model, part.question, desk.kept)
            self.tried, desk.answered = len(desk.kept), True
            desk.within = list(dict.fromkeys(quote.source for quote in desk.kept))
            is_missing = any(each not in desk.passages for each in desk.library.search(said, 1, (), desk.within))
            if is_missing and self.used.usage.tokens < desk.limits.tokens:
                return step(call("search", query=said))
        if not self.tried:
            return call_model(request)
        part.answer = lead(run.agent.model, part.question, self.said, desk.kept)
        return assistant(part.answer.text)


class Enough(Middleware):
    """The only answer is one that the kept quotes support. Until there is one, look again, within the budget."""

    def __init__(self, desk: Desk, part: Part, used: Meter) -> None:
        self.desk, self.part, self.used = desk, part, used
        self.tried = 0  # how many quotes the last try at an answer had

    def around_model(self, run: Run, request: Request, call_model: CallModel) -> Message:
        desk, part = self.desk, self.part
        if len(desk.kept) > self.tried:
            self.tried, part.answer = len(desk.kept), self.conclude(run.agent.model)
        if part.answer:
            return assistant(part.answer.text)
        if self.used.usage.tokens >= desk.limits.tokens:
            return assistant(NOT_SAID)
        reply = call_model(request)
        return reply if reply.tool_calls else assistant(NOT_SAID)

    def conclude(self, model: Model) -> Finding | None:
        # A small model often points one sentence beside the answer, so a narrow question gets the passages whole.
        desk, part = self.desk, self.part
        found = conclude(model, part, desk.around_kept() if part.is_narrow else desk.kept, desk.library, desk.passages)
        with unless_bad_reply():
            return found or point_at(model, part.question, desk.in_view(), desk.library)
        return None


class GoOn(Layer):
    """The model chooses the next look. If it gives up or repeats itself, two obvious leads are tried for it."""

    def around_model(self, run: Run, request: Request, call_model: CallModel) -> Message:
        desk, made = self.desk, [str(each) for each in run.calls]
        with unless_bad_reply():
            reply = call_model(replace(request, messages=[*request.messages, user(GO_ON)]))
            if any(str(each) not in made for each in reply.tool_calls):
                return reply
        best = [quote.source for quote in (desk.kept or desk.shown)[:1]]
        leads = [call("contents", document=each) for each in best if len(desk.library.sections(each)) >= LONG]
        leads += [call("search", query=f"{self.part.question} {quote.plain}") for quote in desk.kept[:1]]
        return next((step(lead) for lead in leads if str(lead) not in made), assistant(NOT_SAID))


class Fold(Middleware):
    """Passages that have been sifted are dead weight. When room is short, only the kept sentences stay."""

    def __init__(self, desk: Desk) -> None:
        self.desk = desk

    def around_model(self, run: Run, request: Request, call_model: CallModel) -> Message:
        messages = list(request.messages)
        size = sum(estimate_tokens(message.text) for message in messages)
        for index, message in enumerate(messages):
            if message.answers and message.answers.name != "keep" and size > self.desk.limits.history // 2:
                size -= estimate_tokens(message.text)
                messages[index] = replace(message, text="(Read and sifted.)")
        return call_model(replace(request, messages=messages))


@dataclass(frozen=True)
class Floor:
    """The layers that lesson 10 has you write. Pass yours to `research`."""

    first: Callable[[Desk, Part], Middleware] = FirstSearch
    sift: Callable[[Desk, Part], Middleware] = Sift
    enough: Callable[[Desk, Part, Meter], Middleware] = Enough

    def layers(self, desk: Desk, part: Part, used: Meter) -> list[Middleware]:
        looks = [Open(desk, part), self.first(desk, part), self.sift(desk, part), Gap(desk, part, used)]
        return [*looks, self.enough(desk, part, used), GoOn(desk, part), Fold(desk)]
