"""What a point is written from, best first. The model reads on only while it is unsure."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain

from agentcourse.models import Model
from agentcourse.sources import Passage, Quote
from agentcourse.sources.guidelines import items
from agentcourse.sources.library import most_like
from agentcourse.text import as_spelt, keywords, numerals, sentences
from agentcourse.verify.checker import answering, answers, closest, evidence, support, supports
from agentcourse.verify.saying import attempt
from agentcourse.writing.brief import Point
from agentcourse.writing.job import Job
from agentcourse.writing.lint import as_said
from agentcourse.writing.reviewer import CODE
from agentcourse.writing.sentence import SURE, Told, facts_in, holds

FIRST = 4  # passages of a search that are read before any heading, and facts that are weighed alone
OPENED = 3  # sections of a document that are opened by their headings
IN_SECTION = (
    'To answer that, I will read one section of a document. Is the answer likely to be in the section headed "{}"?'
)
type Option = tuple[str, Told]  # a text that can be weighed, and what would be told for it


def serving(model: Model, job: Job, point: Point) -> Iterator[Told]:
    """What bears a claim out, or answers an instruction. One with no text is a fact that has yet to be restated."""
    found, seen = list(job.evidence[point.text]), set[Told]()
    if point.kind == "claim":
        whole = ((evidence(each.quotes), Told("", _behind(point.text, each))) for each in found[:FIRST])
        rounds = [_alone(point, found), whole]
    else:
        places = (found[:FIRST], _by_heading(model, job, point), found[FIRST:])
        rounds = [*((_answer(model, job, point, each) for each in some) for some in places), _alone(point, found)]
    for told in chain.from_iterable(_surest(model, job, point, each) for each in rounds):
        if told not in seen:
            seen.add(told)
            yield told


def _surest(model: Model, job: Job, point: Point, options: Iterable[Option]) -> Iterator[Told]:
    """A sure one as soon as it comes, and the likely ones when all have been weighed."""
    chances: dict[Told, float] = {}
    for text, told in (each for each in options if each[1].quotes):
        chances[told] = job.once(support if point.kind == "claim" else answering, model, text, point.asked)
        if chances[told] >= SURE:
            yield told
    yield from sorted((each for each in chances if 0.5 <= chances[each] < SURE), key=lambda each: -chances[each])


def _alone(point: Point, passages: Sequence[Passage]) -> Iterator[Option]:
    facts = [fact for each in passages for fact in facts_in(each)]
    for fact in most_like(point.asked, facts)[:FIRST] if facts else []:
        yield evidence([fact]), Told("", (fact,))


def _answer(model: Model, job: Job, point: Point, passage: Passage) -> Option:
    """A small model cannot tell whether a passage holds an answer. So it answers, and that is weighed.

    Its sentence can give a figure or a command the job of its neighbour, and the checks miss that. So an answer that
    has either is never shown, and only points at the fact to retell.
    """
    given = evidence(passage.quotes)
    task = f"Answer in one short sentence, from the text above alone: {point.asked} {job.voice_for(given)}"
    reply = " ".join(items(job.once(attempt, model, f"{given}\n\n{task}".strip(), 200, job.bans)))
    first = "".join(sentences(as_spelt(re.sub(r'^"([^"]+)"$', r"\1", reply), given))[:1])  # it quotes no one
    is_aside = "text" in keywords(first) and "text" not in keywords(given)  # the prompt's name for the passage
    if not first or is_aside or not job.once(supports, model, given, said := as_said(first)):
        return "", Told("")
    quotes = closest(said, passage.quotes)  # given the whole passage, a check approves whatever is made of its words
    is_exact = numerals(said) - numerals(point.asked) or re.search(CODE, first) or quotes[0].kind == "code"
    if not is_exact and holds(model, job, first, evidence(quotes)):
        return first, Told(first, tuple(each for each in quotes if each.kind != "code"), sums_up=True)
    fact = _behind(said, passage)
    return first, Told("", fact if fact and job.once(answers, model, evidence(fact), point.asked) else ())


def _behind(sentence: str, passage: Passage) -> tuple[Quote, ...]:
    """The fact that has most of a sentence's words, if the passage has any."""
    return closest(sentence, facts)[:1] if (facts := list(facts_in(passage))) else ()


def _by_heading(model: Model, job: Job, point: Point) -> Iterator[Passage]:
    """A search for "the fix" does not find "Remediation", so the model is also asked about each heading."""
    found, library = job.evidence[point.text], job.library
    for source in dict.fromkeys(each.source for each in [*library.search(job.brief.topic, 1), *found[:1]]):
        names = library.sections(source, point.asked)
        names.sort(key=lambda name: -job.once(_may_hold, model, name, point.asked))
        for passage in job.allowed(library.section(source, name)[0] for name in names[:OPENED]):
            found += [passage] * (passage not in found)  # the reviewer must see it too
            yield passage


def _may_hold(model: Model, heading: str, question: str) -> float:
    return model.chance_of_yes(f"{question}\n\n{IN_SECTION.format(heading)}")


def further(job: Job, point: Point, told: Collection[Quote], count: int) -> Iterator[Passage]:
    """The sections that a search likes best, whole. Asked about headings, a model likes "Summary" for everything."""
    best = job.library.search(point.asked, count + 6, (), {each.source for each in job.evidence[point.text]})
    begun = [(each.source, each.section) for each in told]
    chapters = {(source, section.partition(" > ")[0]) for source, section in begun}
    places = list(dict.fromkeys([*begun, *((each.source, each.section) for each in best)]))
    # A search likes "Rejected ideas > The fix" as much as "Design > The fix", so the chapter that was begun goes first.
    places.sort(key=lambda each: (each[0], each[1].partition(" > ")[0]) not in chapters)
    for source, section in places[:count]:
        yield from job.allowed(job.library.section(source, section))
