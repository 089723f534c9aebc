"""Bring a text to its length, with no point lost and nothing made up."""

import re
from collections.abc import Sequence

from agentcourse.models import Model
from agentcourse.models.choices import as_turns
from agentcourse.plumbing.markdown import plain
from agentcourse.text import as_spelt, one_line, sentences
from agentcourse.verify.checker import fully_supports
from agentcourse.verify.saying import attempt
from agentcourse.writing.brief import Point
from agentcourse.writing.citations import split_sources, with_sources
from agentcourse.writing.draft import laid_out
from agentcourse.writing.job import Job
from agentcourse.writing.lint import MARKS, SOURCES, as_shown, paragraphs, size
from agentcourse.writing.places import drop, home, insert, section_of
from agentcourse.writing.retell import retell
from agentcourse.writing.reviewer import makes_point
from agentcourse.writing.sentence import Told

# Given a number of words to reach, a small model turns "without backoff" into "rapid backoff".
SHORTEN = "Shorten the text by deleting its least important words. Change and add nothing."
EXAMPLES = {
    "The old pump, which had been in service since 1990, ran dry in May, causing a great deal of damage to its "
    "seals.": "The old pump ran dry in May, causing damage to its seals.",
    "To free up space, you can simply run `tarn sweep` from any folder at any time.": "To free up space, run "
    "`tarn sweep`.",
    "Night ferries without a second pilot were delayed by fog, making the backlog worse.": "Night ferries without a "
    "second pilot were delayed by fog.",
}


def fit(model: Model, job: Job, text: str, sample: int = 0) -> str:
    """A model cannot count, so code counts, and asks for one paragraph at a time to be shorter or to be added."""
    for unit, (least, most) in job.rules.length.items():
        for old in sorted(paragraphs(text), key=len, reverse=True):
            if most and size(text, unit) > most:
                text = _shorten(model, job, text, re.sub(MARKS, "", old, count=1), sample)
        while most and size(text, unit) > most and (shorter := _without_a_detail(model, job, text)):
            text = shorter
        for number, point in enumerate(job.body):
            if (lack := least - size(text, unit)) > 0:
                length = 15 + lack // (len(job.body) - number) // (1 if unit == "words" else 6)
                text = _extend(model, job, text, point, length, sample)
    return text


def _without_a_detail(model: Model, job: Job, text: str) -> str:
    """The text less a paragraph's last sentence, if one can go and leave every point made."""
    made = [point for point in job.body if makes_point(model, job, text, point)]
    longest_first = sorted(map(sentences, paragraphs(text)), key=len, reverse=True)
    cut = (drop(text, found[-1]) for found in longest_first if len(found) > 1)
    return next((new for new in cut if new != text and all(makes_point(model, job, new, each) for each in made)), "")


def with_point(job: Job, text: str, point: Point, told: Sequence[Told], is_more: bool) -> str:
    """An article with new pieces in a point's section: at its end if they are more on it, and else at its start."""
    body, cited = split_sources(text)
    new = "\n\n".join(laid_out(job, told, cited or None, is_more))
    start, end = section_of(job, body, point)
    at = end if is_more else start
    return with_sources(f"{body[:at]}\n\n{new}{body[at:]}", cited) if new else text


def _extend(model: Model, job: Job, text: str, point: Point, length: int, sample: int) -> str:
    """More on a point, after what makes it."""
    told = retell(model, job, point, length, text.partition(SOURCES)[0], sample, is_made=True)
    if job.is_article:
        return with_point(job, text, point, told, is_more=True)
    new, made = "\n\n".join(laid_out(job, told)), home(job, text, point)
    if not new:
        return text
    return insert(text, new) if made.endswith(":") else text.replace(made, f"{made}\n\n{new}", 1)


def _shorten(model: Model, job: Job, text: str, old: str, sample: int) -> str:
    reply = attempt(model, as_turns(EXAMPLES, old), 100 + len(old) // 2, SHORTEN, sample)
    new = as_shown(as_spelt(one_line(reply), old), job.rules)
    is_shorter = len(new) < len(old) and new[-1:] == old[-1:]  # a question stays one, and so does a lead-in
    return text.replace(old, new, 1) if is_shorter and fully_supports(model, plain(old), plain(new)) else text
