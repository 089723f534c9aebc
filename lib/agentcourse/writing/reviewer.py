"""The reviewer. It starts from a fresh context, and is asked narrow questions where it can be."""

import re
from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from agentcourse.errors import ModelError
from agentcourse.models import Model, Schema
from agentcourse.text import figures, one_line, overlap, sentence_runs, sentences, terms, unsupported
from agentcourse.threads import parallel
from agentcourse.writing.job import Job
from agentcourse.writing.lint import LIST_NUMBER, Review, statements, words

PRIORITY = ("feedback", "guideline", "research")  # and then the profiles
RELATED = 0.25  # a sentence with this share of its terms in the research is making a claim about it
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


def how_much(model: Model, passage: str, point: str) -> str:
    question = f"Passage: {passage}\n\nPoint: {point}\n\nHow much of the point does the passage state?"
    return model.extract(question, Covered, max_tokens=30).answer


def missing_points(model: Model, job: Job, text: str) -> list[Review]:
    made = parallel(lambda point: makes_point(model, job, text, point), job.points)
    missing = [point for point, is_made in zip(job.points, made, strict=True) if not is_made]
    return [Review(profile="guideline", location="", comment=MISSING + point) for point in missing]


def makes_point(model: Model, job: Job, text: str, point: str) -> bool:
    """One question, about the three sentences nearest to the point. Where words settle it, the model is not asked."""
    if any(overlap(point, sentence) >= 0.75 for sentence in sentences(text)) and not unsupported(point, text):
        return True
    facts = " ".join([point, *job.evidence[point]])
    passage = max(sentence_runs(text, 3), key=lambda each: 2 * overlap(point, each) + overlap(facts, each))
    # A post may show a point, with figures that belong to no other, and never spell it out.
    others = " ".join(fact for other in job.points if other != point for fact in job.evidence[other])
    shown = figures(facts) & figures(passage) - figures(others)
    if overlap(point, passage) < 0.3 and not shown:
        return False
    return how_much(model, passage, point) in (("all of it", "part of it") if shown else ("all of it",))


def unsupported_claims(model: Model, job: Job, text: str) -> Iterator[Review]:
    """Ask about each sentence that rewords the research. Copies need no check, and pure comment has no source."""
    asked = 0
    for sentence in statements(text):
        if asked == MAX_QUESTIONS:
            break
        if invented_quotes(job, sentence):
            yield Review(profile="research", location=sentence, comment="The research has no such quoted words.")
            continue
        source = closest_source(job, sentence)
        copied = any(is_shortening(re.sub(LIST_NUMBER, "", sentence), original) for original in sentences(source))
        says_little = sentence.endswith(":") or len(terms(sentence)) < 3  # alone, "Now we have 1" cannot be judged
        if copied or says_little or overlap(sentence, source) < RELATED:
            continue
        asked += 1
        if how_much(model, source, sentence) != "all of it":
            yield Review(profile="research", location=sentence, comment="The research does not say this.")


def invented_quotes(job: Job, sentence: str) -> list[str]:
    """What a sentence puts in quotation marks, though no source has it. Made-up examples often show this way."""
    quoted = re.findall(r'["“]([^"“”]+)["”]', sentence)
    known = " ".join(words(job.known)) if quoted else ""
    return [each for each in quoted if " ".join(words(each)) not in known]


def is_shortening(sentence: str, original: str) -> bool:
    """Whether the original has all of a sentence's words, in the same order."""
    remaining = iter(words(original))
    return all(word in remaining for word in words(sentence))


def closest_source(job: Job, sentence: str) -> str:
    """The passage that has most of a sentence's words, and one more if that has much of the rest."""
    # The author's own words count too. A sentence may sum up several key points.
    given = [*job.points, " ".join(job.points), job.topic, job.parts.get("angle", ""), *job.feedback]
    sources = [*map(" ".join, job.passages), *given]
    first = max(sources, key=lambda each: overlap(sentence, each))
    rest = terms(sentence) - terms(first)
    second = max(sources, key=lambda each: len(rest & terms(each)))
    return f"{first} {second}" if len(rest & terms(second)) >= 2 else first


def opinions(model: Model, job: Job, text: str) -> list[Review]:
    """What code cannot see. A review that misquotes the draft is dropped."""
    task = "You are the reviewer. Quote any claim in the draft that the evidence does not support. Do not praise."
    try:
        faults = model.extract(
            f"{job.brief()}\n\nDraft:\n{text}\n\n{task}", Faults, system=job.profile.instructions, max_tokens=300
        )
    except ModelError as error:
        if not error.is_bad_reply:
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
