"""The evaluator. Code checks what is exact, and the model gets one narrow question at a time, in a fresh context."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import chain

from agentcourse.models import Model
from agentcourse.plumbing.markdown import plain
from agentcourse.text import numerals, overlap, sentences
from agentcourse.threads import parallel
from agentcourse.verify.checker import answers, evidence, mentioning, new_figures, supports, surely_supports
from agentcourse.verify.draft import check_sentence
from agentcourse.writing.brief import Point
from agentcourse.writing.job import Job
from agentcourse.writing.lint import SOURCES, Review, as_said, lint, paragraphs, prose_sentences, wording, words
from agentcourse.writing.origins import nearest, origins
from agentcourse.writing.places import section_of

COVERED = 0.35  # a small model is unsure of a point that figures show, but all but certain of one that is absent


def review(model: Model, job: Job, text: str) -> list[Review]:
    """Everything that keeps a text from being published."""
    return [*must_not_stand(model, job, text), *missing_points(model, job, text), *constraints(model, job, text)]


def must_not_stand(model: Model, job: Job, text: str) -> list[Review]:
    """What is false, excluded or against an exact rule, whatever else the text should say."""
    found = [*exact(job, text), *exclusions(model, job, text)]
    faulted = {each.location for each in found if each.kind == "fact"}
    return [*found, *unsupported_claims(model, job, text, faulted)]


def exact(job: Job, text: str) -> list[Review]:
    return [*lint(text, job.rules), *origins(job, text)]


def check_fact(model: Model, job: Job, sentence: str) -> Review | None:
    """Nothing, if a source or the author says it, or if it claims nothing."""
    said = as_said(sentence)
    if not _needs_check(job, said):
        return None
    own = max(job.own_words, key=lambda each: overlap(said, each))
    if job.once(check_sentence, model, said, job.library, "", own).verdict != "unsupported":
        return None
    near = evidence([quote for group in nearest(job, said)[:1] for quote in group])
    return Review(kind="fact", profile="research", location=sentence, comment="No source says this.", evidence=near)


def _needs_check(job: Job, said: str) -> bool:
    if job.checked.keys() & {said, re.sub("[“”]", "", said)}:  # the editor may have put a part of it in quotation marks
        return False
    if said in job.own_words or said.endswith("?") or not words(re.sub(r"#\w+", "", said)):
        return False
    return not (said.endswith(":") and job.library.contains(said))  # a source's own caption for its code


def unsupported_claims(model: Model, job: Job, text: str, skip: Collection[str] = ()) -> Iterator[Review]:
    if not model.is_roomy:
        return filter(None, (check_fact(model, job, each) for each in prose_sentences(text) if each not in skip))
    check = partial(_check_paragraph, model, job, skip)
    return chain.from_iterable(parallel(check, paragraphs(text), model.at_once, "Paragraphs checked"))


def _check_paragraph(model: Model, job: Job, skip: Collection[str], paragraph: str) -> list[Review]:
    """Against all that it was written from, since a whole draft joins passages. It may pass all at once.

    That takes two opinions: on one, a weak model misses twice as many false sentences as it does one at a time.
    """
    found = {each: as_said(each) for each in sentences(paragraph) if each not in skip}
    unchecked = [said for said in found.values() if _needs_check(job, said)]
    quotes = (quote for said in unchecked for quote in job.written_from.get(said) or chain(*nearest(job, said)))
    given = evidence(sorted(set(quotes), key=lambda each: (each.source, each.start)))
    given += f"\n\nThe author adds: {' '.join(job.own_words)}"

    def follows(said: str) -> bool:
        return not new_figures(said, given) and job.once(surely_supports, model, given, said)

    passed = unchecked if unchecked and follows(" ".join(unchecked)) else filter(follows, unchecked)
    job.checked |= dict.fromkeys(passed, ())
    return [fault for each in found if (fault := check_fact(model, job, each))]


def makes_point(model: Model, job: Job, text: str, point: Point) -> bool:
    found = paragraphs(text) or [""]
    if point.kind in ("opening", "closing"):
        place, line = ("first", found[0]) if point.kind == "opening" else ("last", found[-1])
        fits = f"Instruction for a post: {point.text}\nIts {place} line: {line}\n\nDoes that line fit the instruction?"
        if wants_question(model, job, point) and "?" not in line:
            return False
        return job.once(Model.agrees, model, fits)
    if model.is_roomy:
        return job.once(_covers if point.kind == "claim" else answers, model, text.partition(SOURCES)[0], point.asked)
    if point.kind == "instruction":
        return _is_answered(model, job, text.partition(SOURCES)[0], point)
    likeliest = sorted(found, key=lambda each: -overlap(point.text, each))
    alone, near, wider = (" ".join(plain(each) for each in found if each in likeliest[:n]) for n in (1, 2, 5))
    # A claim is also made when it follows from the post, as "under an hour" does from "47 minutes".
    return any(
        job.once(supports, model, more, point.text) or job.once(_covers, model, few, point.text)
        for few, more in [(alone, alone), (near, wider)]  # alone is how its writer checked it
    )


def _is_answered(model: Model, job: Job, body: str, point: Point) -> bool:
    """A small model cannot tell whether an order was followed, but it knows an answer.

    In an article, only the point's own section counts. Shown enough of the others, it says Yes to one.
    """
    with_code: list[str] = []
    if job.is_article:
        start, end = section_of(job, body, point)
        body = body[start:].partition("\n\n## ")[0] if start < end else body
        with_code = [each for each in re.split(r"\n+#{2,} .*\n+", body) if "```" in each]
    parts: list[str] = []
    for some, most in ((map(plain, paragraphs(body)), 5), (with_code, 3)):
        parts += sorted(some, key=lambda each: -overlap(point.text, each))[:most]
    return any(job.once(answers, model, each, point.asked) for each in parts)


def _covers(model: Model, text: str, point: str) -> bool:
    return model.chance_of_yes(f'{text}\n\nDoes the text above cover this point: "{point}"?') >= COVERED


def wants_question(model: Model, job: Job, point: Point) -> bool:
    return job.once(Model.agrees, model, f'A writer is told: "{point.text}"\n\nIs the writer told to write a question?')


def missing(point: Point) -> Review:
    comment = f"A key point is missing: {point.text}"
    return Review(kind="point", profile="guideline", location="", comment=comment, evidence=point.text)


def missing_points(model: Model, job: Job, text: str) -> Iterator[Review]:
    points, is_made = job.brief.points, partial(makes_point, model, job, text)
    # The judge stops at the first fault, which spares a slow model the other questions.
    made = parallel(is_made, points, model.at_once, "Points checked") if model.is_roomy else map(is_made, points)
    return (missing(point) for point, each in zip(points, made, strict=True) if not each)


def mentions(model: Model, job: Job, text: str, thing: str) -> bool:
    return thing.lower().rstrip(".") in text.lower() or job.once(mentioning, model, text, thing) >= 0.5


def is_sound(model: Model, job: Job, passage: str, old: str = "") -> bool:
    """Whether a new passage may go in. A kind of wording that the `old` one had is not held against it."""
    had = {each.kind for each in wording(old, job.rules)}
    return not (
        any(each.kind not in had for each in wording(passage, job.rules))
        or origins(job, passage)
        or any(mentions(model, job, passage, thing) for thing in job.brief.exclusions)
        or any(unsupported_claims(model, job, passage))
    )


def exclusions(model: Model, job: Job, text: str) -> Iterator[Review]:
    body = text.partition(SOURCES)[0]
    for thing in (each for each in job.brief.exclusions if not model.is_roomy or mentions(model, job, body, each)):
        for paragraph in (each for each in paragraphs(text) if mentions(model, job, each, thing)):
            for sentence in (each for each in sentences(paragraph) if mentions(model, job, each, thing)):
                yield Review(kind="excluded", profile="guideline", location=sentence, comment=f"It mentions: {thing}")


def constraints(model: Model, job: Job, text: str) -> Iterator[Review]:
    for line in job.brief.constraints:
        question = f'{text.partition(SOURCES)[0]}\n\nThe writer was told: "{line}"\nDoes the text above follow that?'
        if not job.once(Model.agrees, model, question):
            yield Review(
                kind="constraint", profile="guideline", location="", comment=f"Not followed: {line}", evidence=line
            )


def repeats(model: Model, job: Job, text: str) -> Iterator[Review]:
    """Advice only."""
    below_opening = "\n\n".join(paragraphs(text)[1:])  # an opening may say what is to come
    found = [each for each in prose_sentences(below_opening) if not each.endswith(("?", ":"))]
    for number, sentence in enumerate(found):
        if is_repeat(model, job, found[:number], sentence):
            yield Review(kind="repeat", profile="structure", location=sentence, comment="It adds nothing.")


def is_repeat(model: Model, job: Job, others: Sequence[str], sentence: str) -> bool:
    """The model is asked about the likest other sentence, unless this one has a figure that that one lacks."""
    like = max(others, key=lambda each: overlap(sentence, each), default="")
    may_be = like and numerals(plain(sentence)) <= numerals(like)
    return bool(may_be) and job.once(surely_supports, model, f"Said earlier: {as_said(like)}", as_said(sentence))
