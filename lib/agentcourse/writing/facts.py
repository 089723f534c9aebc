"""Which sentences of the sources a point is written from, best first."""

from collections.abc import Sequence
from itertools import batched, pairwise, takewhile

from agentcourse.models import Model
from agentcourse.sources import Passage, Quote
from agentcourse.sources.library import fuse, most_like
from agentcourse.text import leans_back, sentences
from agentcourse.verify.checker import answers, evidence, helps, shows
from agentcourse.verify.saying import write
from agentcourse.writing.brief import Point
from agentcourse.writing.job import Job

CANDIDATES = 5  # sentences that the model weighs for a claim
READ = 4  # passages at a time, for an instruction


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
    code = [q for q in found if q.lead_in and not q.lead_in[0].islower()]  # "could output:" ends another sentence
    return [q for q in found if q.kind != "code" or q in code and (job.is_article or "\n" not in q.code)]


def _best(model: Model, job: Job, point: Point) -> list[Quote]:
    passages = job.evidence[point.text]
    if not (quotes := _usable(job, [quote for each in passages for quote in each.quotes])):
        return []
    if point.kind != "claim":
        return _answering(model, job, point.question or point.text, passages)
    # The search and the model each misjudge some sentences, and seldom the same ones.
    likely = most_like(point.text, quotes)[:CANDIDATES]
    chances = [shows(model, evidence(with_context(job, each)), point.text) for each in likely]
    best = likely[fuse(range(len(likely)), sorted(range(len(likely)), key=lambda n: -chances[n]))[0]]
    home = next(each for each in passages if best in each.quotes)
    is_apt = home in job.quoted(point) or helps(model, evidence(home.quotes), f"What shows this? {point.text}") >= 0.5
    return [best] * is_apt


def _answering(model: Model, job: Job, question: str, passages: Sequence[Passage]) -> list[Quote]:
    """Asked to point, a small model takes the first sentence. Asked to answer, it finds the right ones."""
    tries = []
    for some in batched(passages[: 2 * READ], READ, strict=False):
        read = [quote for each in some for quote in each.quotes]
        reply = write(model, evidence(read), f"Answer in two sentences, from the text above alone: {question}", 200)
        found = [
            quote for each in sentences(reply)[:3] or [question] for quote in most_like(each, _usable(job, read))[:1]
        ]
        tries.append([each for each in dict.fromkeys(found) if each.source == found[0].source])
        if found and answers(model, evidence(tries[-1]), question):
            return tries[-1]
    return tries[0]


def _beside(job: Job, point: Point, best: Sequence[Quote], wide: bool) -> list[Quote]:
    """What follows them in their paragraphs. For a `wide` choice, their sections, and the point's other passages."""
    found: list[Quote] = []
    for quote in best:
        section = [each for p in job.library.section(quote.source, quote.section) for each in p.quotes]
        after = pairwise(each for each in section if each.start >= quote.start)
        touching = takewhile(lambda pair: pair[1].start - pair[0].start - len(pair[0].text) < 2, after)
        found += section if wide else [each for _, each in touching]
    found += [q for p in job.evidence[point.text] for q in p.quotes if wide and best and q.source == best[0].source]
    return _usable(job, list(dict.fromkeys(found)))


def with_context(job: Job, quote: Quote) -> list[Quote]:
    """After the sentence that says what its "it" or "this" is, if it has one."""
    passage = job.library.holding(quote.source, quote.start - 2)
    earlier = [each for each in passage.quotes if each.start < quote.start] if passage else []
    leans = quote.kind == "sentence" and leans_back(quote.plain)
    return [*(each for each in _usable(job, earlier[-1:]) if leans and each.section == quote.section), quote]
