"""One writing job: the guideline, the profile, and the evidence picked from the research."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from agentcourse.errors import CourseError
from agentcourse.files import read_text
from agentcourse.models import Model
from agentcourse.sections import items, parts
from agentcourse.text import one_line
from agentcourse.writing.evidence import (
    EVIDENCE,
    Passage,
    ask_for_passage,
    filed_under,
    match,
    passages,
    rank,
    within,
)
from agentcourse.writing.lint import Review, lint
from agentcourse.writing.profiles import Profile, load_profile
from agentcourse.writing.rules import Rules, override

MAX_POINTS = 12
MAX_GUIDELINE = 20_000  # characters


@dataclass
class Job:
    guideline: str
    research: str = field(repr=False)
    profile: Profile = field(repr=False)
    feedback: list[str] = field(default_factory=list)  # what the user has said since, which beats the guideline
    aside: str = ""  # feedback on one passage: no rule for the whole post, though it may bring a figure with it

    def __post_init__(self) -> None:
        self.parts = {name: body.strip() for name, body in parts(self.guideline).items() if body.strip()}
        if "topic" not in self.parts:
            raise CourseError("The guideline needs a '## Topic' section. See data/examples/demo/guideline.md.")
        self.topic = one_line(self.parts["topic"])
        self.points = items(self.parts.get("points", ""))
        if len(self.points) > MAX_POINTS or len(self.guideline) > MAX_GUIDELINE:
            raise CourseError(f"A guideline holds at most {MAX_POINTS} key points and {MAX_GUIDELINE:,} characters.")
        self.rules: Rules = override(self.profile.rules, items(self.parts.get("constraints", "")))
        for said in self.feedback:
            self.rules = override(self.rules, [said])

    @cached_property
    def passages(self) -> list[Passage]:
        return passages(self.research)

    @cached_property
    def claims(self) -> list[str]:
        """The research as plain sentences, without its markup, its open questions and its list of sources."""
        return list(dict.fromkeys(sentence for passage in self.passages for sentence in passage))

    @cached_property
    def evidence(self) -> dict[str, list[str]]:
        """For each key point, the sentences of the passages that match it."""
        if not self.points:
            return {self.topic: within(EVIDENCE, self.topic, list(rank(self.topic, self.passages)))}
        filed, matched = filed_under(self.research), match(self.points, self.passages)
        return {point: self._share(point, filed.get(point) or matched[point]) for point in self.points}

    def fill_gaps(self, model: Model) -> None:
        """Where keywords found no evidence for a point, the model looks. Elsewhere they choose better than it does."""
        for point in (point for point, found in self.evidence.items() if not found):
            self.evidence[point] = self._share(point, ask_for_passage(model, point, self.passages))

    def _share(self, point: str, chosen: list[Passage]) -> list[str]:
        return within(EVIDENCE // len(self.points or [self.topic]), point, chosen)

    @property
    def target_words(self) -> int:
        """As long as the evidence, within the rules. Asked for more words than it has facts, a model makes some up."""
        unit, (least, most) = next(iter(self.rules.length.items()), ("words", (0, 0)))
        per_word = 1 if unit == "words" else 6
        # A small model writes about three quarters of what it is asked for.
        wanted = max(len(self.facts()) / 6 + 20, 1.45 * least / per_word)
        return int(min(wanted, max(0.9 * most, (least + most) / 2) / per_word) if most else wanted)

    def facts(self) -> str:
        """All the evidence, with each sentence once."""
        seen: set[str] = set()
        groups = []
        for found in self.evidence.values():
            groups.append(" ".join(sentence for sentence in found if sentence not in seen))
            seen.update(found)
        return "\n".join(filter(None, groups))

    def brief(self) -> str:
        """What to write, and the evidence to write it from."""
        about = [
            f"{name.capitalize()}: {' '.join(items(body))}"
            for name, body in self.parts.items()
            if name not in ("", "points", "references")
        ]
        points = [f"{number}. {point}" for number, point in enumerate(self.points, 1)]
        return "\n".join(["Research:", self.facts(), "", *about, *(["Key points:", *points] if points else [])])

    @cached_property
    def known(self) -> str:
        """All the text that a post may take its facts from."""
        return "\n".join([self.guideline, *self.feedback, self.aside, *self.claims])

    def lint(self, text: str) -> list[Review]:
        return lint(text, self.rules, self.known, self.profile.examples)


def read_job(folder: str | Path, profile: str | Path = "linkedin", research: str | None = None) -> Job:
    folder = Path(folder)
    guideline = read_text(folder / "guideline.md")
    if research is None and not (folder / "research.md").exists():
        raise CourseError(f"{folder} has no research.md. Put one there, or use `course run` to research first.")
    feedback = read_text(folder / "feedback.md") if (folder / "feedback.md").exists() else ""
    research = read_text(folder / "research.md") if research is None else research
    return Job(guideline, research, load_profile(profile), items(feedback))
