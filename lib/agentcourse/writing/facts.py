"""What a point is written from, best first. The model reads on only while it is unsure."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice

from agentcourse.models import Model
from agentcourse.sources import Passage, Quote
from agentcourse.sources.guidelines import items
from agentcourse.sources.library import most_like
from agentcourse.text import as_spelt, figures, numerals, sentences
from agentcourse.verify.checker import answering, answers, closest, evidence, responds, shows, support, supports
from agentcourse.verify.saying import attempt, borrows
from agentcourse.writing.brief import Point
from agentcourse.writing.job import FIRST, Job
from agentcourse.writing.lint import as_said
from agentcourse.writing.origins import CODE
from agentcourse.writing.sections import by_heading
from agentcourse.writing.sentence import SURE, Told, facts_in, holds

OFFERED = 6  # facts, among which an answer's own are sought
ANSWER = "Answer in one short sentence, from the text above alone: {}"
FIGURES = (
    'What evidence does the text above give for this? "{}" Answer in one short sentence. State only the fact, with '
    "its figures, and do not refer to the text."
)
type Weigh = Callable[[Model, str, str], float]
type Option = tuple[str, Quote]  # a text that can be weighed, and the fact that would be told for it


def serving(model: Model, job: Job, point: Point) -> Iterator[Told]:
    """What bears a claim out, or answers an instruction. One with no text has facts that have yet to be restated."""
    seen = set[Told]()
    for told in (_for_claim if point.kind == "claim" else _for_instruction)(model, job, point):
        if told not in seen:
            seen.add(told)
            yield told


def _for_claim(model: Model, job: Job, point: Point) -> Iterator[Told]:
    found = job.evidence[point.text]
    alone = _alone(point, found)
    whole = (
        (evidence(each.quotes), closest(point.text, facts)[0]) for each in found[:FIRST] if (facts := _facts([each]))
    )
    # "Load stayed low" does not follow from "load peaked at 1.1 times normal", but that is evidence for it.
    counted = (each for each in alone if numerals(each[1].plain))
    for weigh, options in ((support, alone), (support, whole), (shows, counted)):
        for fact in _surest(model, job, point, weigh, options):
            yield _with_figures(model, job, point, fact) or Told("", (fact,))


def _for_instruction(model: Model, job: Job, point: Point) -> Iterator[Told]:
    """Only the first answer that holds. Offered one after another, a reviewer says Yes to a wrong one in the end."""
    found = list(job.evidence[point.text])
    for passages in (found[:FIRST], by_heading(model, job, point), found[FIRST : 2 * FIRST]):
        if told := _answer(model, job, point, sorted(passages, key=lambda each: (each.source, each.start))):
            yield told
            return
    for fact in islice(_surest(model, job, point, answering, _alone(point, found)), 1):
        yield Told("", (fact,))


def best_facts(model: Model, job: Job, point: Point) -> tuple[Quote, ...]:
    return next(serving(model, job, point), Told("")).quotes


def _surest(model: Model, job: Job, point: Point, weigh: Weigh, options: Iterable[Option]) -> Iterator[Quote]:
    """A sure one as soon as it comes, and the likely ones when all have been weighed."""
    chances: dict[Quote, float] = {}
    for text, fact in options:
        chances[fact] = job.once(weigh, model, text, point.asked)
        if chances[fact] >= SURE:
            yield fact
    yield from sorted((each for each in chances if 0.5 <= chances[each] < SURE), key=lambda each: -chances[each])


def _alone(point: Point, passages: Sequence[Passage]) -> list[Option]:
    facts = _facts(passages)
    return [(evidence([fact]), fact) for fact in most_like(point.asked, facts)[:FIRST]] if facts else []


def _answer(model: Model, job: Job, point: Point, passages: Sequence[Passage]) -> Told | None:
    """Asked whether a passage holds the answer, a small model often says No. Asked for the answer, it gives it.

    So its answer points at the facts. One with a figure is never shown, since it drops what limits the figure:
    "twice as fast", of a toy case.
    """
    task = f"The subject is: {job.brief.topic}\n{ANSWER.format(point.asked)}"
    if not ((offered := _facts(passages)) and (said := _reply(model, job, passages, task))):
        return None
    if job.once(responds, model, said, point.asked) and (facts := _behind(model, job, as_said(said), offered)):
        own = numerals(said) <= numerals(point.asked) and _as_it_is(model, job, said, facts, point)
        return own or Told("", facts)
    facts = closest(as_said(said), offered)  # it may have garbled the right ones
    return Told("", facts) if job.once(answers, model, evidence(facts), point.asked) else None


def _with_figures(model: Model, job: Job, point: Point, fact: Quote) -> Told | None:
    """A claim's figures may stand around its fact. Asked for some where there are none, a model makes them up."""
    passage = next(each for each in job.evidence[point.text] if fact in facts_in(each))
    known = figures(f"{job.guideline} {fact.heading}")
    if any(numerals(each.plain) - known for each in passage.quotes if each.kind != "code" and each.text != fact.text):
        said = _reply(model, job, [passage], FIGURES.format(point.text))
        if figures(said) - known:
            near = closest(as_said(said), passage.quotes)
            quotes = [each for each in passage.quotes if each in near or figures(each.plain) & figures(said)]
            return _as_it_is(model, job, said, quotes, point)
    return None


def _reply(model: Model, job: Job, passages: Sequence[Passage], task: str) -> str:
    """The first sentence of the model's reply."""
    given = evidence([quote for each in passages for quote in each.quotes])
    reply = job.once(attempt, model, f"{given}\n\n{task} {job.voice_for(given)}".strip(), 200, job.bans)
    reply = re.sub(r'^"([^"]+)"$', r"\1", " ".join(items(reply)))  # it quotes no one
    return "".join(sentences(as_spelt(reply, given))[:1])


def _as_it_is(model: Model, job: Job, said: str, quotes: Sequence[Quote], point: Point) -> Told | None:
    """A reply that may be shown. Never one with a command: it gets its neighbour's job, and the checks miss that.

    It is held against its own few `quotes`. Given a whole passage, the checks approve whatever is made of its words.
    """
    given = f"{evidence(quotes)} {point.text * (point.kind == 'claim')}".strip()
    has_code = re.search(CODE, said) or any(each.kind == "code" for each in quotes)
    if has_code or borrows(said, {ANSWER: ANSWER}, f"{given} {point.asked}") or not holds(model, job, said, given):
        return None
    return Told(said, tuple(quotes), sums_up=True)


def _behind(model: Model, job: Job, sentence: str, facts: Sequence[Quote]) -> tuple[Quote, ...]:
    """The fewest facts that a sentence follows from, or none. Likeness offers them, and the checker decides."""
    kept = list(dict.fromkeys([*closest(sentence, facts), *most_like(sentence, facts)]))[:OFFERED]

    def follows(some: Collection[Quote]) -> bool:
        return bool(some) and job.once(supports, model, evidence([each for each in facts if each in some]), sentence)

    if follows(kept[:1]):
        return (kept[0],)
    if not follows(kept):
        return ()
    for fact in kept[::-1]:
        if follows(fewer := [each for each in kept if each != fact]):
            kept = fewer
    return tuple(kept)


def _facts(passages: Iterable[Passage]) -> list[Quote]:
    return [fact for each in passages for fact in facts_in(each)]
