"""Which passages a point is written from, best first. The model reads on only while it is unsure."""

from collections.abc import Collection, Iterator
from itertools import islice

from agentcourse.models import Model
from agentcourse.sources import Passage, Quote
from agentcourse.sources.library import most_like
from agentcourse.text import leans_back
from agentcourse.verify.checker import answering, evidence, shows, support
from agentcourse.writing.brief import Point
from agentcourse.writing.job import Job
from agentcourse.writing.sentence import answer, words_for_a_point

SURE = 0.9  # past this, looking further costs more than it finds
FIRST = 4  # passages of a search that are read before any heading
OPENED = 3  # sections of a document that are opened by their headings
IN_SECTION = (
    'To answer that, I will read one section of a document. Is the answer likely to be in the section headed "{}"?'
)


def serving(model: Model, job: Job, point: Point) -> Iterator[Passage]:
    """Those that bear a claim out, or answer an instruction."""
    chances: dict[Passage, float] = {}
    for passage in (each for each in _candidates(model, job, point) if each not in chances):
        chances[passage] = _weight(model, job, passage, point)
        if chances[passage] >= SURE:
            yield passage
    yield from sorted((each for each in chances if 0.5 <= chances[each] < SURE), key=lambda each: -chances[each])


def _weight(model: Model, job: Job, passage: Passage, point: Point) -> float:
    """A small model cannot tell whether a passage holds an answer. So it answers, and what is borne out is weighed."""
    if point.kind == "claim":
        return job.once(support, model, evidence(passage.quotes), point.asked)
    said = " ".join(each.text for each in answer(model, job, passage, words_for_a_point(job), point, 0))
    return job.once(answering, model, said, point.asked) if said else 0


def _candidates(model: Model, job: Job, point: Point) -> Iterator[Passage]:
    """A search for "the fix" does not find "Remediation", so the model is also asked about each heading."""
    found, library = job.evidence[point.text], job.library
    yield from found[:FIRST]
    homes = [*library.search(job.brief.topic, 1), *found[:1]] * (point.kind != "claim")
    for source in dict.fromkeys(each.source for each in homes):
        names = library.sections(source, point.asked)
        names.sort(key=lambda name: -job.once(_may_hold, model, name, point.asked))
        for passage in job.allowed(library.section(source, name)[0] for name in names[:OPENED]):
            found += [passage] * (passage not in found)  # the reviewer must see it too
            yield passage
    yield from found[FIRST:]


def _may_hold(model: Model, heading: str, question: str) -> float:
    return model.chance_of_yes(f"{question}\n\n{IN_SECTION.format(heading)}")


def best_sentence(model: Model, job: Job, point: Point) -> Quote | None:
    """One that can stand alone. The search and the model each misjudge some, so both must like it."""
    passages = [*islice(serving(model, job, point), 2)] or job.evidence[point.text][:2]
    quotes = [each for passage in passages for each in passage.quotes if each.kind == "sentence"]
    alone = [each for each in quotes if not leans_back(each.plain) and not each.text.endswith(":")]
    weigh = shows if point.kind == "claim" else answering
    likely = most_like(point.asked, alone)[:FIRST] if alone else []
    chances = {each: job.once(weigh, model, evidence([each]), point.asked) for each in likely}
    return max((each for each in likely if chances[each] >= 0.5), key=chances.__getitem__, default=None)


def further(job: Job, point: Point, told: Collection[Quote], count: int) -> Iterator[Passage]:
    """The sections that a search likes best, whole. Asked about headings, a model likes "Summary" for everything."""
    best = job.library.search(point.asked, count + 2, (), {each.source for each in job.evidence[point.text]})
    begun = {(each.source, each.section) for each in told}
    places = sorted(dict.fromkeys((each.source, each.section) for each in best), key=lambda each: each not in begun)
    for source, section in places[:count]:
        yield from job.allowed(job.library.section(source, section))
