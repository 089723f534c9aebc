"""Which sentences of the sources a point is written from, best first."""

from collections.abc import Sequence

from agentcourse.errors import unless_bad_reply
from agentcourse.models import Model
from agentcourse.sources import Quote
from agentcourse.sources.library import most_like
from agentcourse.text import leans_back, sentences
from agentcourse.verify.checker import closest, evidence, helps
from agentcourse.verify.picking import pick
from agentcourse.verify.saying import write
from agentcourse.writing.brief import Point
from agentcourse.writing.job import Job


def facts_for(model: Model, job: Job, point: Point, so_far: str = "") -> list[Quote]:
    """Those that serve the point, and then those that stand beside them. Nothing, if no source has it."""
    if point not in job.facts:
        job.facts[point] = _best(model, job, point)
    best, taken = job.facts[point], {each for found in job.facts.values() for each in found}
    wide = job.is_article or any(job.told.get(each, "\0") in so_far for each in best)
    return [*best, *(each for each in _beside(job, point, best, wide) if each not in taken)]


def _usable(job: Job, quotes: Sequence[Quote]) -> list[Quote]:
    """A lead-in is told with what it introduces. Code needs one, and in a post it must fit into a sentence."""
    found = [q for q in quotes if q.plain and not q.text.endswith(":") and not job.is_excluded(evidence([q]))]
    return [q for q in found if q.kind != "code" or q.lead_in and (job.is_article or "\n" not in q.code)]


def _best(model: Model, job: Job, point: Point) -> list[Quote]:
    passages = job.evidence[point.text]
    if not (quotes := _usable(job, [quote for each in passages for quote in each.quotes])):
        return []
    if point.kind == "claim":
        likely, found = most_like(point.text, quotes)[:8], []
        with unless_bad_reply():
            found = [*pick(model, f"What shows this? {point.text}", likely, 1), *closest(point.text, likely)[1:]]
    else:  # asked to point, a small model takes the first sentence. Asked to answer, it finds the right ones.
        read = [quote for each in passages[:4] for quote in each.quotes]
        task = f"Answer in two sentences, from the text above alone: {point.question or point.text}"
        said = sentences(write(model, evidence(read), task, 200))[:3]
        found = [most_like(each, _usable(job, read) or quotes)[0] for each in said]
    found = found or most_like(point.text, quotes)[:1]
    home = next(each for each in passages if found[0] in each.quotes)
    if home not in job.quoted(point) and helps(model, evidence(home.quotes), f"What shows this? {point.text}") < 0.5:
        return []
    return [each for each in dict.fromkeys(found) if each.source == home.source]


def _beside(job: Job, point: Point, best: Sequence[Quote], wide: bool) -> list[Quote]:
    """What follows them in their sections. For a `wide` choice, those whole, and the point's other passages."""
    found: list[Quote] = []
    for quote in best:
        section = [each for p in job.library.section(quote.source, quote.section) for each in p.quotes]
        found += [each for each in section if wide or each.start > quote.start]
    found += [q for p in job.evidence[point.text] for q in p.quotes if wide and best and q.source == best[0].source]
    return _usable(job, list(dict.fromkeys(found)))


def leaned_on(job: Job, quote: Quote) -> Quote | None:
    """The sentence that says what "it" or "this" is."""
    if quote.kind != "sentence" or not leans_back(quote.plain):
        return None
    passage = job.library.holding(quote.source, quote.start - 2)
    earlier = [each for each in passage.quotes if each.start < quote.start] if passage else []
    return next((each for each in _usable(job, earlier[-1:]) if each.section == quote.section), None)
