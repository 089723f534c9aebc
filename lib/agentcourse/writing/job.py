"""One writing job: the guideline, the profile, and the evidence picked from the research."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from agentcourse.errors import CourseError
from agentcourse.files import read_text
from agentcourse.sections import items, parts
from agentcourse.text import one_line, sentences, terms
from agentcourse.writing.lint import Review, lint
from agentcourse.writing.profiles import Profile, load_profile
from agentcourse.writing.rules import Rules, override

LEANS_BACK = r"(?i)^(\S+ ){0,5}(it|they)\b|^(this|that|these|since then)\b"
MAX_POINTS = 12
MAX_GUIDELINE = 20_000  # characters
EVIDENCE = 2400  # characters in all, however long the research is


@dataclass
class Job:
    guideline: str
    research: str = field(repr=False)
    profile: Profile = field(repr=False)
    feedback: list[str] = field(default_factory=list)  # what the user has said since, which beats the guideline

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
    def claims(self) -> list[str]:
        """The research as plain sentences, without its markup, its open questions and its list of sources."""
        text = re.sub(
            r"(?ms)^## (Unanswered|Not read|Sources|Where the sources disagree)\n.*?(?=^## |\Z)", "", self.research
        )
        text = re.sub(r"(?s)<summary>.*?</summary>", "", text)
        text = re.sub(r"(?m)^#.*|(?<!\\)<[^<>]*>|\(?https?://\S+| ?\[[\d, ]+\]|\*\*", "", text).replace("\\", "")
        found = [one_line(each).strip('-*>" ') for each in sentences(text) if len(each.split()) > 3]
        return list(dict.fromkeys(found[::-1]))[::-1]  # a repeat keeps its later place, where it has its context

    @cached_property
    def evidence(self) -> dict[str, list[str]]:
        """For each key point, the few sentences of the research that share its rarest words."""
        claims = {claim: terms(claim) for claim in self.claims}
        having = Counter(term for found in claims.values() for term in found)
        groups = _findings_by_heading(self.research)
        picked: dict[str, list[str]] = {}
        for point in (wanted := self.points or [self.topic]):
            needed, own = terms(point), groups.get(one_line(point), "")
            scores = {
                claim: round(sum(math.log(1 + len(claims) / having[term]) for term in needed & found), 6)
                + 100 * (claim in own)
                for claim, found in claims.items()
                if claim in own or (not own and len(needed & found) >= 2)
            }
            room, picked[point] = EVIDENCE // len(wanted), []
            for claim in sorted(scores, key=lambda claim: -scores[claim])[: max(3, 8 // len(wanted))]:
                if len(claim) <= room and claim not in picked[point]:
                    picked[point].append(claim)
                    room -= len(claim)
                    # "It resolved 141" means nothing without the sentence before it.
                    before = self.claims[max(0, self.claims.index(claim) - 1)]
                    related = re.search(LEANS_BACK, claim) and (not own or before in own)
                    if related and before not in picked[point] and len(before) <= room:
                        picked[point].append(before)
                        room -= len(before)
            picked[point].sort(key=self.claims.index)
        return picked

    def brief(self) -> str:
        """What to write, with each key point's evidence under it."""
        about = [
            f"{name.capitalize()}: {one_line(body)}"
            for name, body in self.parts.items()
            if name not in ("", "points", "references")
        ]
        points = [
            f"Key point {number}: {point}" + "".join(f"\n  - {claim}" for claim in claims)
            for number, (point, claims) in enumerate(self.evidence.items(), 1)
        ]
        return "\n".join([*about, "", *points])

    def lint(self, text: str) -> list[Review]:
        return lint(text, self.rules, "\n".join([self.guideline, *self.feedback, *self.claims]), self.profile.examples)


def _findings_by_heading(research: str) -> dict[str, str]:
    """Research that was done for this guideline already files its findings under the key points."""
    found = re.findall(r"(?ms)^### ([^\n]+)\n(.*?)(?=^#|\Z)", research.replace("\\", ""))
    return {one_line(heading): one_line(body) for heading, body in found}


def read_job(folder: str | Path, profile: str | Path = "linkedin", research: str | None = None) -> Job:
    folder = Path(folder)
    guideline = read_text(folder / "guideline.md")
    if research is None and not (folder / "research.md").exists():
        raise CourseError(f"{folder} has no research.md. Put one there, or use `course run` to research first.")
    feedback = read_text(folder / "feedback.md") if (folder / "feedback.md").exists() else ""
    research = read_text(folder / "research.md") if research is None else research
    return Job(guideline, research, load_profile(profile), items(feedback))
