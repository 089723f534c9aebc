"""The reviewer. It starts from a fresh context, and is asked narrow questions where it can be."""

from collections.abc import Iterator
from heapq import nlargest
from typing import Literal

from pydantic import Field

from agentcourse.errors import ModelError
from agentcourse.models import Model, Schema
from agentcourse.text import figures, one_line, overlap, sentences
from agentcourse.threads import parallel
from agentcourse.writing.job import Job
from agentcourse.writing.lint import Review, words

PRIORITY = ("feedback", "guideline", "research")  # and then the profiles
RELATED = 0.35  # a sentence with this share of its terms in the research is making a claim about it
MAX_QUESTIONS = 8  # about the sentences of one version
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


def states(model: Model, passage: str, point: str) -> bool:
    question = f"Passage: {passage}\n\nPoint: {point}\n\nHow much of the point does the passage state?"
    return model.extract(question, Covered, max_tokens=30).answer == "all of it"


def missing_points(model: Model, job: Job, text: str) -> list[Review]:
    """One question for each key point. Where the words alone settle it, the model is not asked."""
    found = sentences(text)
    passages = [" ".join(found[start : start + 3]) for start in range(len(found))] or [""]

    def covered(point: str) -> bool:
        if any(overlap(point, sentence) >= 0.75 for sentence in found):
            return True
        facts = " ".join([point, *job.evidence[point]])
        passage = max(passages, key=lambda each: 2 * overlap(point, each) + overlap(facts, each))
        if overlap(point, passage) < 0.3 and len(figures(facts) & figures(passage)) < 2:
            return False
        return states(model, passage, point)

    return [
        Review(profile="guideline", location="", comment=MISSING + point)
        for point, made in zip(job.points, parallel(covered, job.points), strict=True)
        if not made
    ]


def unsupported_claims(model: Model, job: Job, text: str) -> Iterator[Review]:
    """Ask about each sentence that rewords the research. Copies need no check, and pure comment has no source."""
    facts = [*job.claims, *job.points, *job.feedback]
    asked = 0
    for sentence in sentences(text):
        closest = sorted(nlargest(2, facts, key=lambda fact: overlap(sentence, fact)), key=facts.index)
        source = " ".join(closest)
        remaining = iter(words(source))
        copied = all(word in remaining for word in words(sentence))  # its words, in the same order
        if sentence.endswith("?") or copied or overlap(sentence, source) < RELATED or asked == MAX_QUESTIONS:
            continue
        asked += 1
        if not states(model, source, sentence):
            yield Review(profile="research", location=sentence, comment="The research does not say this.")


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
