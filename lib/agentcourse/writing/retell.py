"""A paragraph for a small window, one fact at a time."""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from agentcourse.models import Model
from agentcourse.models.base import Prompt
from agentcourse.models.choices import as_turns
from agentcourse.plumbing.markdown import plain
from agentcourse.sources import Quote
from agentcourse.text import one_line
from agentcourse.verify.checker import surely_supports
from agentcourse.verify.saying import attempt
from agentcourse.writing.brief import Point
from agentcourse.writing.facts import facts_for, is_stranded, serves, with_context
from agentcourse.writing.job import Job
from agentcourse.writing.lint import prose_sentences
from agentcourse.writing.reviewer import is_repeat, makes_point
from agentcourse.writing.sentence import own_words, sentence

LEAD = "Write an author's note as plain sentences for a post. Change as little as you can, and drop its label."
AS_IT_IS = "Write that note as one complete sentence. Change as little as you can, and reply with the sentence alone."
NOTES = {
    "The valve failed at the end of May.": "The valve failed at the end of May.",
    "Key lesson: spares are cheap -> stock them": "Spares are cheap, so stock them.",
    'The "dry run" problem: pump w/o water = lost seals': 'In a "dry run", a pump without water loses its seals.',
}


class Told(NamedTuple):
    text: str
    quotes: tuple[Quote, ...] = ()


def retell(model: Model, job: Job, point: Point, words: int, so_far: str = "", choice: int = 0) -> list[Told]:
    """The point's facts. If they do not make the point, it goes first."""
    found = _retold(model, job, point, words, so_far, choice) or _retold(model, job, point, words, so_far, choice + 1)
    best = facts_for(model, job, point, so_far, choice)[:1]
    found = found or [_quoted(job, each) for each in best if not job.told.get(each) and _stands_alone(job, each)]
    said = " ".join(each.text for each in found)
    if point.kind == "claim" and not (said and makes_point(model, job, said, point)):
        asks: list[tuple[Prompt, str]] = [(as_turns(NOTES, point.text), LEAD), (f"{point.text}\n\n{AS_IT_IS}", "")]
        leads = (one_line(attempt(model, prompt, system=system)) for prompt, system in asks)
        # The model may take the note for a question, and answer it from memory.
        own = (point.text, point.text.partition(": ")[2])  # with its label, or without
        true = (each for each in leads if each and (each in own or surely_supports(model, point.text, each)))
        found[:0] = map(Told, islice(true, 1))
    return found


def _retold(model: Model, job: Job, point: Point, words: int, so_far: str, choice: int) -> list[Told]:
    """As many as fit, in their source's order."""
    told: dict[Quote, str] = {}
    quotes = facts_for(model, job, point, so_far, choice)
    sample = choice // len(job.facts[point])  # once every choice of facts has been tried, the words are drawn at random
    facts = [each for each in quotes if not job.has_told(each, so_far)]
    is_brief = not job.is_article and len(facts) == len(quotes)
    had = len(job.told)
    for quote in facts:
        shown = [*told.values(), *(each.code for each in told if each.kind == "code" and job.is_article)]
        room = words - sum(len(each.split()) for each in shown)
        # Stop when it is full, or when most of what is paid for fails.
        if (told and room < len(own_words(quote).split()) / 2) or len(job.told) - had > 2 + 2 * len(told):
            break
        # Once its point is made, a post has no room for what merely stands nearby, unless it is too short.
        is_made = told and is_brief and makes_point(model, job, " ".join(told.values()), point)
        if is_made and not serves(model, job, point, quote):
            break
        if is_stranded(job, quote, told):
            continue
        if quote not in job.told:  # a list's lead-in is told once
            is_led = quote.kind == "sentence" and any(other.lead_in == quote.lead_in for other in told)
            needed = not told and point.kind != "claim"  # a claim can fall back on the author's words
            job.told[quote] = sentence(model, job, replace(quote, lead_in="") if is_led else quote, needed, sample)
        new = job.told[quote]
        if new and (quote.kind == "code" or not is_repeat(model, job, [*prose_sentences(so_far), *told.values()], new)):
            told[quote] = new
    places = [each.cited_as for each in told]  # the best fact's section first
    order = sorted(told, key=lambda each: (places.index(each.cited_as), each.start))
    return [Told(told[quote], (quote,)) for quote in order]


def _stands_alone(job: Job, quote: Quote) -> bool:
    return quote.kind == "sentence" and not quote.lead_in and len(with_context(job, quote)) == 1


def _quoted(job: Job, quote: Quote) -> Told:
    text = f"“{own_words(quote).rstrip('.')}”{job.credit(quote)}."
    job.verdicts["fact", plain(text)] = True
    return Told(text, (quote,))
