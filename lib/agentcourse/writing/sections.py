"""Which sections of the sources to open for a point, beyond the passages that a search found."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from agentcourse.models import Model
from agentcourse.sources import Passage, Quote
from agentcourse.writing.brief import Point
from agentcourse.writing.job import Job

OPENED = 3  # sections of a document that are opened by their headings
IN_SECTION = (
    'To answer that, I will read one section of a document. Is the answer likely to be in the section headed "{}"?'
)


def by_heading(model: Model, job: Job, point: Point) -> Iterator[Passage]:
    """A search for "the fix" does not find "Remediation", so the model is also asked about each heading."""
    found, library = job.evidence[point.text], job.library
    for source in dict.fromkeys(each.source for each in [*library.search(job.brief.topic, 1), *found[:1]]):
        names = library.sections(source, point.asked)
        names.sort(key=lambda name: -job.once(_may_hold, model, name, point.asked))
        for passage in job.allowed(
            each for name in names[:OPENED] for each in library.section(source, name, point.asked)[:1]
        ):
            found += [passage] * (passage not in found)  # the reviewer must see it too
            yield passage


def _may_hold(model: Model, heading: str, question: str) -> float:
    return model.chance_of_yes(f"{question}\n\n{IN_SECTION.format(heading)}")


def further(job: Job, point: Point, best: Mapping[Point, Sequence[Quote]], count: int) -> Iterator[Passage]:
    """A point's own sections, whole: those to which no other point has a better claim. Each has its `best` facts."""
    claims = {each: _claims(job, each, facts) for each, facts in best.items()}
    own = [place for place, _ in claims[point].most_common() if max(claims, key=lambda p: claims[p][place]) == point]
    begun = [(each.source, each.section) for each in best[point][:1]]
    chapters = {(source, section.partition(" > ")[0]) for source, section in begun}
    # A search likes "Rejected ideas > The fix" as much as "Design > The fix", so the chapter that was begun goes first.
    own[1:] = sorted(own[1:], key=lambda each: (each[0], each[1].partition(" > ")[0]) not in chapters)
    for source, section in own[:count] or begun:
        yield from job.allowed(job.library.section(source, section))


def _claims(job: Job, point: Point, facts: Sequence[Quote]) -> Counter[tuple[str, str]]:
    """Each section's score for a point: the higher its passages rank in a search, and the more of them, the better.

    The point's own fact counts as a first place.
    """
    scores = Counter[tuple[str, str]]()
    for place, each in enumerate(job.ranked[point.text]):
        scores[each.source, each.section] += 1000 // (place + 3)
    for fact in facts[:1]:
        scores[fact.source, fact.section] += 1000 // 3
    return scores
