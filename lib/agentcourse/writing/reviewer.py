"""The reviewer. It starts from a fresh context, and is asked narrow questions where it can be."""

from typing import Literal

from pydantic import Field

from agentcourse.errors import ModelError
from agentcourse.models import Model, Schema
from agentcourse.text import figures, one_line, overlap, sentences
from agentcourse.threads import parallel
from agentcourse.writing.job import Job
from agentcourse.writing.lint import Review

PRIORITY = ("feedback", "guideline", "research")  # and then the profiles
MISSING = "A key point is missing: "


class Covered(Schema):
    # Offered only yes and no, a small model says yes to any passage on the same subject.
    answer: Literal["all of it", "part of it", "none of it"]


class Fault(Review):
    profile: Literal["guideline", "research", "character"]
    """Where the broken rule is written."""
    location: str = Field(max_length=160)
    """The exact words of the draft that break it."""
    comment: str = Field(max_length=160)
    """What is wrong, in one short sentence."""


class Faults(Schema):
    reviews: list[Fault] = Field(max_length=2)
    """Empty if there is no fault."""


def missing_points(model: Model, job: Job, text: str) -> list[Review]:
    """One question for each key point. Where the words alone settle it, the model is not asked."""
    found = sentences(text)
    passages = [" ".join(found[start : start + 3]) for start in range(len(found))] or [""]

    def covered(point: str) -> bool:
        if any(overlap(point, passage) >= 0.75 for passage in passages):
            return True
        facts = " ".join([point, *job.evidence[point]])
        passage = max(passages, key=lambda each: 2 * overlap(point, each) + overlap(facts, each))
        if overlap(point, passage) < 0.3 and len(figures(facts) & figures(passage)) < 2:
            return False
        question = f"Passage: {passage}\n\nPoint: {point}\n\nHow much of the point does the passage state?"
        return model.extract(question, Covered, max_tokens=30).answer == "all of it"

    return [
        Review(profile="guideline", location="", comment=MISSING + point)
        for point, made in zip(job.points, parallel(covered, job.points), strict=True)
        if not made
    ]


def opinions(model: Model, job: Job, text: str) -> list[Review]:
    """What code cannot see. A review that misquotes the draft is dropped."""
    task = "You are the reviewer. Quote any claim in the draft that the evidence does not support. Do not praise."
    try:
        faults = model.extract(
            f"{job.brief()}\n\nDraft:\n{text}\n\n{task}", Faults, system=job.profile.instructions, max_tokens=300
        )
    except ModelError as error:
        if error.reason not in ("invalid", "truncated"):
            raise
        return [Review(profile="reviewer", location="", comment="The review could not be read, so it is no approval.")]
    kept = []
    for fault in faults.reviews:
        quote = one_line(fault.location).strip("\"“”'. ")
        sentence = next((each for each in sentences(text) if len(quote) > 10 and quote in one_line(each)), "")
        # A sentence that restates the evidence or a key point is supported, whatever the reviewer thinks.
        if sentence and (fault.profile == "character" or overlap(sentence, job.brief()) < 0.6):
            kept.append(Review(profile=fault.profile, location=sentence, comment=fault.comment))
    return kept


def by_priority(reviews: list[Review]) -> list[Review]:
    return sorted(reviews, key=lambda each: PRIORITY.index(each.profile) if each.profile in PRIORITY else len(PRIORITY))
