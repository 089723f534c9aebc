"""One writing job: the brief, the profile, and the evidence for each point."""

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from agentcourse.errors import CourseError
from agentcourse.files import read_text
from agentcourse.models import Model
from agentcourse.plumbing.markdown import blocks
from agentcourse.sources import Document, Library, Passage, Quote
from agentcourse.sources.guidelines import items
from agentcourse.sources.handover import is_edited, saved_findings
from agentcourse.text import leans_back
from agentcourse.writing.brief import PRONOUNS, Brief, Point, read_guideline
from agentcourse.writing.profiles import Profile, load_profile
from agentcourse.writing.rules import Rules

FIRST = 4  # passages of a search that are read together, and facts that are weighed alone
DEEP = 12  # passages of a search, whose sections an article may go on with
NO_FINDINGS = ("unanswered", "not read", "sources")  # sections of a report
VOICES = {
    "third person": 'Write in the third person, as an outsider: name who did it, and never write "we", "our" or "I".',
    "we": 'Write as "we" about the author\'s own team. Name anyone else.',
    "I": 'Write as "I" about the author. Name anyone else.',
}
UNNAMED = 'Never write "we", "our" or "I".'


@dataclass(repr=False, eq=False)
class Job:
    brief: Brief
    profile: Profile
    library: Library
    guideline: str = ""
    research: str = ""
    findings: list[dict[str, str]] = field(default_factory=list)  # the researcher's, each with its question and quote
    said: list[str] = field(default_factory=list)  # feedback, which may bring facts of its own
    replies: dict[tuple[Hashable, ...], Any] = field(default_factory=dict)
    checked: dict[str, tuple[Quote, ...]] = field(default_factory=dict)  # sentences that passed, with their quotes
    written_from: dict[str, tuple[Quote, ...]] = field(default_factory=dict)  # by a whole draft's own account
    reach: int = FIRST  # passages for each point, before more are added for its length

    def once[T](self, ask: Callable[..., T], model: Model, *about: Hashable) -> T:
        """So that no question is paid for twice."""
        if (ask, about) not in self.replies:
            self.replies[ask, about] = ask(model, *about)
        return cast(T, self.replies[ask, about])

    @property
    def rules(self) -> Rules:
        return self.brief.rules

    @property
    def is_article(self) -> bool:
        return bool(self.rules.headings)

    @property
    def is_marked_up(self) -> bool:
        """Whether it may show the sources' headings and code."""
        return self.is_article and "markdown" not in self.rules.forbidden

    @property
    def body(self) -> list[Point]:
        """The points that get paragraphs of their own."""
        points = [point for point in self.brief.points if point.kind in ("claim", "instruction")]
        return points or [Point(self.brief.topic, "instruction")]

    @property
    def target_words(self) -> int:
        unit, (least, most) = next(iter(self.rules.length.items()), ("words", (0, 0)))
        size = max((least + most) / 2, 0.8 * most) if most else 1.2 * least
        return int(size / (1 if unit == "words" else 6.5)) or 50 * len(self.body)

    @cached_property
    def evidence(self) -> dict[str, list[Passage]]:
        return {point.text: self._gather(point) for point in self.body}

    @cached_property
    def ranked(self) -> dict[str, list[Passage]]:
        """A deeper search for each point, in the documents of its evidence."""
        within = {text: {each.source for each in found} for text, found in self.evidence.items()}
        return {point.text: self.library.search(point.asked, DEEP, (), within[point.text]) for point in self.body}

    def _quoted(self, point: Point) -> list[Passage]:
        """The passages that the researcher found for a point."""
        found = (each for each in self.findings if each["question"] == point.text)
        return list(dict.fromkeys(filter(None, (self.library.holding(f["source"], int(f["start"])) for f in found))))

    def _gather(self, point: Point) -> list[Passage]:
        """A search's best passages, the researcher's, and then more. The topic stands in for what is left unsaid."""
        search, asked = self.library.search, point.asked
        both = f"{asked} {self.brief.topic}"
        within = self.library.about(self.brief.topic, both)
        count = self.reach + self.target_words // (70 * len(self.body))
        first, second = (both, asked) if leans_back(asked) else (asked, both)  # "What caused it?"
        best = search(first, count, (), within)
        found = [*best[:FIRST], *self._quoted(point), *search(second, 3, (), within), *best]
        return self.allowed(dict.fromkeys(found))

    def allowed(self, passages: Iterable[Passage]) -> list[Passage]:
        """Without the sentences that name something excluded, or stand under a heading or a lead-in that does."""
        banned = [each.lower().rstrip(".") for each in self.brief.exclusions]

        def is_allowed(quote: Quote) -> bool:
            return not any(each in f"{quote.section} {quote.lead_in} {quote.text}".lower() for each in banned)

        kept = (replace(each, quotes=tuple(filter(is_allowed, each.quotes))) for each in passages)
        return [each for each in kept if each.quotes]

    def about(self, *names: str) -> str:
        lines = [f"{name.title()}: {self.brief.about[name]}" for name in names if name in self.brief.about]
        return "\n".join([f"Topic: {self.brief.topic}", *lines])

    @property
    def bans(self) -> str:
        banned = [f"Never use the word: {word}" for word in self.rules.words if word in self.rules.from_guideline]
        excluded = [f"Never mention: {each}" for each in self.brief.exclusions]
        return "\n".join([*excluded, *banned, *self.brief.constraints])

    @property
    def voice(self) -> str:
        return VOICES.get(self.rules.voice, "")

    def voice_for(self, text: str) -> str:
        """For retelling a text. Told to name who is speaking, a small model makes somebody up."""
        voice = UNNAMED if self.rules.voice == "third person" else self.voice
        return voice * any(re.search(each, text) for each in PRONOUNS.values())

    def credit(self, quote: Quote) -> str:
        """What follows a quotation: the title, and a long one less its subtitle. An article has its citations."""
        title = quote.title if len(quote.title) <= 50 else re.split(r": | [-–(]", quote.title)[0]
        return f" ({title})" * bool(title and not self.is_article)

    @property
    def quotes(self) -> list[Quote]:
        return list(dict.fromkeys(q for found in self.evidence.values() for each in found for q in each.quotes))

    @property
    def own_words(self) -> list[str]:
        """What the author has said, which a post may repeat on their word."""
        claims = [point.text for point in self.brief.points if point.kind != "instruction"]
        return [*claims, self.brief.topic, *filter(None, [self.brief.about.get("angle")]), *self.said]


def read_job(folder: str | Path, profile: str | Path = "linkedin", model: Model | None = None) -> Job:
    """A research.md that a person wrote or corrected is the only source. Otherwise the researcher's sources are."""
    folder, style = Path(folder), load_profile(profile)
    guideline = read_text(folder / "guideline.md")
    if not (folder / "research.md").exists():
        raise CourseError(f"{folder} has no research.md. Put one there, or use `course run` to research first.")
    research, findings = read_text(folder / "research.md"), []
    if not is_edited(folder) and (folder / ".memory" / "library.db").exists():
        library, saved = Library(folder / ".memory" / "library.db"), saved_findings(folder)
        findings = saved["findings"]
        library.add(filter(None, map(library.stored, saved["documents"] if findings else [])))
    else:
        library = Library()
        library.add([Document("research.md", "", text)] if (text := _findings_of(research)) else [])
    if not library.sources():
        raise CourseError("research.md holds no findings, so there is nothing to write from. Research other sources.")
    said = items(read_text(folder / "feedback.md")) if (folder / "feedback.md").exists() else []
    brief = read_guideline(guideline, style.rules, model, said)
    reach = max(FIRST, min(model.window // 4000, DEEP)) if model else FIRST
    return Job(brief, style, library, guideline, research, findings, said, reach=reach)


def _findings_of(report: str) -> str:
    """Without what it could not answer. Empty if nothing but headings is left."""
    kept, skipping, has_more, end = "", False, False, 0
    for block in blocks(report):
        if block.kind == "heading" and block.level <= 2:
            skipping = block.content.lower() in NO_FINDINGS
        if not skipping and not block.content.startswith(("The sources answer none", "The sources that were read do")):
            kept += report[end : block.end]  # from the last block on, since a list's marks stand between the two
            has_more |= block.kind != "heading"
        end = block.end
    return kept.lstrip() * has_more
