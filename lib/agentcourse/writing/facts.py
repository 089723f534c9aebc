"""Which sentences of the sources a point is written from, best first."""

from collections.abc import Collection, Sequence
from itertools import pairwise, takewhile

from agentcourse.models import Model
from agentcourse.sources import Quote
from agentcourse.sources.library import fuse, most_like
from agentcourse.text import leans_back, overlap
from agentcourse.verify.checker import answering, evidence, shows
from agentcourse.writing.brief import Point
from agentcourse.writing.job import Job
from agentcourse.writing.reviewer import ask

CANDIDATES = 4  # sentences that the model weighs for a claim, or passages for an instruction
OPENED = 3  # and sections that are opened besides
IN_SECTION = (
    'To answer that, I will read one section of a document. Is the answer likely to be in the section headed "{}"?'
)


def facts_for(model: Model, job: Job, point: Point, so_far: str = "", choice: int = 0) -> list[Quote]:
    """Those that serve the point, and then those that stand beside them. A later `choice` is the next best."""
    if point not in job.facts:
        job.facts[point] = (_showing if point.kind == "claim" else _answering)(model, job, point) or [[]]
    best = job.facts[point][choice % len(job.facts[point])]
    taken = {quote for choices in job.facts.values() for quote in choices[0]}
    wants_more = any(job.has_told(each, so_far) for each in best)
    rest = [each for quote in best for each in _beside(job, quote, whole=job.is_article or wants_more)]
    if wants_more:
        others = [each.quotes[0] for each in job.evidence[point.text] if each.source == best[0].source]
        rest += [each for quote in others for each in job.library.beside(quote)]
    return list(dict.fromkeys([*best, *(each for each in _usable(job, rest) if each not in taken)]))


def serves(model: Model, job: Job, point: Point, quote: Quote) -> bool:
    weigh, given = shows if point.kind == "claim" else answering, evidence(with_context(job, quote))
    return ask(job, ("serves", given, point.text), lambda: weigh(model, given, point.question or point.text) >= 0.5)


def _usable(job: Job, quotes: Sequence[Quote]) -> list[Quote]:
    """A lead-in is told with what it introduces. Code needs one, and in a post it must fit into a sentence."""
    found = [q for q in quotes if q.plain and not q.text.endswith(":") and not job.is_excluded(evidence([q]))]
    code = [q for q in found if q.lead_in and not q.lead_in[0].islower()]  # "could output:" ends another sentence
    return [q for q in found if q.kind != "code" or q in code and (job.is_article or "\n" not in q.code)]


def _showing(model: Model, job: Job, point: Point) -> list[list[Quote]]:
    """The search and the model each misjudge some sentences, and seldom the same ones. So both rank them."""
    passages = job.evidence[point.text]
    likely = most_like(point.text, _usable(job, [quote for each in passages for quote in each.quotes]))[:CANDIDATES]
    chances = [shows(model, evidence(with_context(job, each)), point.text) for each in likely]
    order = fuse(range(len(likely)), sorted(range(len(likely)), key=lambda n: -chances[n]))
    vouched = {quote for each in job.quoted(point) for quote in each.quotes}
    apt = [likely[n] for n in order if chances[n] >= 0.5 or likely[n] in vouched]

    def with_the_rest(quote: Quote) -> list[Quote]:  # a claim may have two halves
        shown = [each for each in apt if chances[likely.index(each)] >= 0.5]
        other = max([quote, *shown], key=lambda each: overlap(point.text, f"{quote.plain} {each.plain}"))
        return list(dict.fromkeys([quote, other]))

    return list(map(with_the_rest, apt))


def _answering(model: Model, job: Job, point: Point) -> list[list[Quote]]:
    """A search for "the fix" does not find "Remediation", so the model is also asked about each heading."""
    question, passages, library = point.question or point.text, job.evidence[point.text], job.library
    found = passages[:CANDIDATES]
    for source in [each.source for each in passages[:1]]:
        names = library.sections(source, question)
        names.sort(key=lambda name: -model.chance_of_yes(f"{question}\n\n{IN_SECTION.format(name)}"))
        found += [library.section(source, name)[0] for name in names[:OPENED]]
    usable = {each: quotes for each in found if (quotes := _usable(job, each.quotes))}
    ranked = sorted(usable, key=lambda each: -answering(model, evidence(each.quotes), question))
    passages[:] = dict.fromkeys([*ranked, *passages])  # the reviewer must see them too
    chances = {q: answering(model, evidence([q]), question) for each in ranked[:2] for q in usable[each]}
    best = sorted(chances, key=lambda each: -chances[each])
    choices = [[quote, *(q for q in best[n + 1 : n + 2] if chances[q] >= 0.5)] for n, quote in enumerate(best)]
    choices += [usable[each][:1] for each in ranked[2:]]
    sections = [found[0].cited_as for found in choices]
    # In an article a fact brings its section, so another choice must be another section.
    return [found for n, found in enumerate(choices) if not job.is_article or sections.index(sections[n]) == n]


def _beside(job: Job, quote: Quote, whole: bool) -> list[Quote]:
    """Its `whole` section, or what follows it in its paragraph."""
    section = job.library.beside(quote)
    after = pairwise(each for each in section if each.start >= quote.start)
    return section if whole else [each for _, each in takewhile(lambda pair: pair[1].follows(pair[0]), after)]


def is_stranded(job: Job, quote: Quote, told: Collection[Quote]) -> bool:
    """Code under a caption such as "For example, this fails:" means nothing without what stood before it."""
    if quote.kind != "code" or not leans_back(quote.lead_in):
        return False
    earlier = [each for each in job.library.beside(quote) if each.start < quote.start and each.text != quote.lead_in]
    return any(each not in told for each in earlier[-1:])


def with_context(job: Job, quote: Quote) -> list[Quote]:
    """After the sentence that says what its "it" or "this" is, if it has one."""
    passage = job.library.holding(quote.source, quote.start - 2)
    earlier = [each for each in passage.quotes if each.start < quote.start] if passage else []
    leans = quote.kind == "sentence" and leans_back(quote.plain)
    return [*(each for each in _usable(job, earlier[-1:]) if leans and each.section == quote.section), quote]
