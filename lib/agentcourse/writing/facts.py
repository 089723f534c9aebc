"""What a point is written from, best first. The model reads on only while it is unsure."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain

from agentcourse.models import Model
from agentcourse.sources import Passage, Quote
from agentcourse.sources.guidelines import items
from agentcourse.sources.library import most_like
from agentcourse.text import as_spelt, figures, keywords, numerals, sentences
from agentcourse.verify.checker import answering, answers, closest, evidence, shows, support, supports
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
ANSWER = "Answer in one short sentence, from the text above alone: {}"
FIGURES = (
    'What evidence does the text above give for this? "{}" Answer in one short sentence. State only the fact, with '
    "its figures, and do not refer to the text."
)
type Weigh = Callable[[Model, str, str], float]
type Option = tuple[str, Told]  # a text that can be weighed, and what would be told for it


def serving(model: Model, job: Job, point: Point) -> Iterator[Told]:
    """What bears a claim out, or answers an instruction. One with no text is a fact that has yet to be restated."""
    found, seen = list(job.evidence[point.text]), set[Told]()
    rounds: list[tuple[Weigh, Iterable[Option]]]
    if point.kind == "claim":
        whole = ((evidence(each.quotes), Told("", _behind(point.text, each))) for each in found[:FIRST])
        # "Load stayed low" does not follow from "load peaked at 1.1 times normal", but that is evidence for it.
        counted = (each for each in _alone(point, found) if numerals(each[1].quotes[0].plain))
        rounds = [(support, _alone(point, found)), (support, whole), (shows, counted)]
    else:
        places = (found[:FIRST], _by_heading(model, job, point), found[FIRST:])
        rounds = [(answering, (_answer(model, job, point, each) for each in some)) for some in places]
        rounds.append((answering, _alone(point, found)))
    for told in chain.from_iterable(_surest(model, job, point, *each) for each in rounds):
        if told not in seen:
            seen.add(told)
            yield _with_figures(model, job, point, told) if point.kind == "claim" else told


def _surest(model: Model, job: Job, point: Point, weigh: Weigh, options: Iterable[Option]) -> Iterator[Told]:
    """A sure one as soon as it comes, and the likely ones when all have been weighed."""
    chances: dict[Told, float] = {}
    for text, told in (each for each in options if each[1].quotes):
        chances[told] = job.once(weigh, model, text, point.asked)
        if chances[told] >= SURE:
            yield told
    yield from sorted((each for each in chances if 0.5 <= chances[each] < SURE), key=lambda each: -chances[each])


def _alone(point: Point, passages: Sequence[Passage]) -> Iterator[Option]:
    facts = [fact for each in passages for fact in facts_in(each)]
    for fact in most_like(point.asked, facts)[:FIRST] if facts else []:
        yield evidence([fact]), Told("", (fact,))


def _answer(model: Model, job: Job, point: Point, passage: Passage) -> Option:
    """A small model cannot tell whether a passage holds an answer. So it answers, and that is weighed.

    It gives a figure without what limits it: "twice as fast", of a toy case. So such an answer only points at a fact.
    """
    if not (said := _reply(model, job, passage, ANSWER.format(point.asked))):
        return "", Told("")
    if numerals(said) <= numerals(point.asked) and (told := _as_it_is(model, job, passage, said)):
        return said, told
    fact = _behind(as_said(said), passage)
    is_answer = bool(fact) and job.once(answers, model, evidence(fact), point.asked)
    return said, Told("", fact * is_answer)


def _with_figures(model: Model, job: Job, point: Point, told: Told) -> Told:
    """A claim's figures may stand around its fact. Asked for some where there are none, a model makes them up."""
    fact = told.quotes[0]
    passage = next(each for each in job.evidence[point.text] if fact in facts_in(each))
    known = figures(f"{job.guideline} {fact.heading}")
    if any(numerals(each.plain) - known for each in passage.quotes if each.kind != "code" and each.text != fact.text):
        said = _reply(model, job, passage, FIGURES.format(point.text))
        return (_as_it_is(model, job, passage, said, point.text) if figures(said) - known else None) or told
    return told


def _reply(model: Model, job: Job, passage: Passage, task: str) -> str:
    """The first sentence of the model's reply, if the passage bears it out."""
    given = evidence(passage.quotes)
    reply = job.once(attempt, model, f"{given}\n\n{task} {job.voice_for(given)}".strip(), 200, job.bans)
    reply = re.sub(r'^"([^"]+)"$', r"\1", " ".join(items(reply)))  # it quotes no one
    first = "".join(sentences(as_spelt(reply, given))[:1])
    is_aside = "text" in keywords(first) and "text" not in keywords(given)  # the prompt's name for the passage
    return first * (bool(first) and not is_aside and job.once(supports, model, given, as_said(first)))


def _as_it_is(model: Model, job: Job, passage: Passage, said: str, granted: str = "") -> Told | None:
    """A reply that may be shown. Never one with a command: it gets its neighbour's job, and the checks miss that."""
    near = closest(as_said(said), passage.quotes)  # given the whole passage, they approve whatever is made of its words
    quotes = tuple(each for each in passage.quotes if each in near or figures(each.plain) & figures(said))
    if (
        re.search(CODE, said)
        or near[0].kind == "code"
        or not holds(model, job, said, f"{evidence(quotes)} {granted}".strip())
    ):
        return None
    return Told(said, tuple(each for each in quotes if each.kind != "code"), sums_up=True)


def _behind(sentence: str, passage: Passage) -> tuple[Quote, ...]:
    """The fact that has most of a sentence's words, if the passage has any."""
    return closest(sentence, facts)[:1] if (facts := list(facts_in(passage))) else ()


def _by_heading(model: Model, job: Job, point: Point) -> Iterator[Passage]:
    """A search for "the fix" does not find "Remediation", so the model is also asked about each heading."""
    found, library = job.evidence[point.text], job.library
    for source in dict.fromkeys(each.source for each in [*library.search(job.brief.topic, 1), *found[:1]]):
        names = library.sections(source, point.asked)
        names.sort(key=lambda name: -job.once(_may_hold, model, name, point.asked))
        for passage in job.allowed(
            each for name in names[:OPENED] for each in library.section(source, name, point.asked)[:2]
        ):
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
