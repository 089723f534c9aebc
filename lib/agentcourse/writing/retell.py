"""A point for a small window: one fact to a call, and each sentence checked against its fact.

Given two passages, a small model joins them into a false fact. Given the topic, it writes that into every sentence.
"""

from collections.abc import Sequence
from itertools import chain, islice

from agentcourse.models import Model
from agentcourse.plumbing.markdown import plain
from agentcourse.sources import Quote
from agentcourse.text import leans_back, one_line
from agentcourse.verify.checker import supports
from agentcourse.writing.brief import Point
from agentcourse.writing.facts import best_facts, serving
from agentcourse.writing.frame import from_note
from agentcourse.writing.job import Job
from agentcourse.writing.lint import as_said, prose_sentences, wording
from agentcourse.writing.origins import origins
from agentcourse.writing.reviewer import is_repeat
from agentcourse.writing.sections import further
from agentcourse.writing.sentence import SENTENCE, Told, facts_in, length, own_words, restated

CHOICES = 3  # facts that are tried for a point, until one can be put into words
MISSES = 3  # it gives up when this many more sentences have failed than were retold
SECTION = 120  # words, that can be had from an ordinary one
SECTIONS = 6  # at most, for a point


def retell(
    model: Model, job: Job, point: Point, words: int, so_far: str, choice: int, is_made: bool = False
) -> list[Told]:
    """About so many words: the point, unless it `is_made`, and then more on it for an article or too short a post."""
    if is_made:
        return _go_on(model, job, point, [], words, so_far, SECTIONS)
    found = _make(model, job, point, words, choice)
    if not job.is_article:
        return found
    # Each further section is less to the point, so a draft opens few.
    found = _go_on(model, job, point, found, words, so_far, min(1 + words // SECTION, SECTIONS))
    facts = [each for each in found if not each.sums_up]  # these read best in the order that their source has them
    sections = [each.quotes[0].cited_as for each in facts]
    facts.sort(key=lambda each: (sections.index(each.quotes[0].cited_as), each.quotes[0].start))
    return [*(each for each in found if each.sums_up), *facts]


def _make(model: Model, job: Job, point: Point, words: int, choice: int) -> list[Told]:
    """From the best facts, or a later `choice`. When those run out, the words are drawn at random.

    A claim that does not follow from its fact is stated before it.
    """
    options = serving(model, job, point)
    first = list(islice(options, choice + 1))
    sample, place = divmod(choice, len(first) or 1)
    tried = islice(chain(first[place:], options), CHOICES)
    most = max(2, words // SENTENCE)
    told = ([each] if each.text else _worded(model, job, each.quotes[:most], sample) for each in tried)
    found = next(filter(None, told), [])
    said = "".join(as_said(each.text) for each in found)
    if point.kind == "claim" and not (said and job.once(supports, model, said, point.text)):
        found = [each for each in found if not each.text.startswith("“")]  # as a mere detail, a quotation is too much
        found[:0] = [Told(lead, sums_up=True)] if (lead := from_note(model, point.text)) else []
    return _note(job, found)


def _go_on(
    model: Model, job: Job, point: Point, found: list[Told], words: int, so_far: str, sections: int
) -> list[Told]:
    """What was `found`, and then the untold sentences and code of the point's best sections."""
    own = [quote for each in found for quote in each.quotes]
    earlier, misses = prose_sentences(so_far), 0
    body = " ".join(map(as_said, earlier))
    told = [quotes for said, quotes in job.checked.items() if said in body]
    best = {each: job.once(best_facts, model, job, each) for each in (*job.body, point)}
    kept = [facts for each, facts in best.items() if each != point]  # for those other points
    used = {(each.source, each.start) for each in chain(own, *told, *kept)}
    for fact in (each for passage in further(job, point, best, sections) for each in facts_in(passage)):
        is_full = found and words - length(found) < SENTENCE
        if is_full or misses > MISSES + len(found):
            break
        if (fact.source, fact.start) not in used:
            said, before = _said(model, job, fact, found), [*earlier, *(each.text for each in found)]
            is_new = said and said not in before and (said.endswith(":") or not is_repeat(model, job, before, said))
            found = found + _note(job, [Told(said, _shown(job, fact))] if is_new else [])
            misses += not is_new
    return found


def _said(model: Model, job: Job, fact: Quote, found: Sequence[Told], sample: int = 0) -> str:
    """A fact as it can stand after what was `found`, or nothing."""
    told = [quote for each in found for quote in each.quotes]
    if fact.kind != "code" or not job.is_article:
        is_led = any(fact.lead_in in (each.lead_in, each.text) for each in told[-1:] if fact.lead_in)
        return restated(model, job, fact, is_led, sample)
    if leans_back(caption := one_line(plain(fact.lead_in))):  # "For example, this fails:" needs what stood before it
        before = [each.start for each in _section(job, fact) if each.start < fact.start and each.text != fact.lead_in]
        if not any([each.start] == before[-1:] for each in told if each.source == fact.source):
            return ""
    # The code itself will follow. Told to reword a source's "we", a small model makes somebody up.
    is_theirs = any(each.kind in ("copied", "voice") for each in (*origins(job, caption), *wording(caption, job.rules)))
    return f"“{caption.removesuffix(':')}”:" if is_theirs else caption


def _worded(model: Model, job: Job, facts: Sequence[Quote], sample: int) -> list[Told]:
    """In their sources' order. One that cannot be retold is quoted."""
    found: list[Told] = []
    for fact in sorted(facts, key=lambda each: (each.source, each.start)):
        if said := _said(model, job, fact, found, sample) or _quoted(job, fact):
            found.append(Told(said, _shown(job, fact)))
    return found


def _quoted(job: Job, fact: Quote) -> str:
    """Nothing for an item of a list. Without "It will ship once:", "All tests pass" would read as a fact."""
    if fact.kind == "code":
        caption, _, command = own_words(fact).partition(": `")
        return f"“{caption}”{job.credit(fact)}: `{command}." * bool(command and not leans_back(caption))
    return f"“{own_words(fact).removesuffix('.')}”{job.credit(fact)}." * (not fact.lead_in)


def _shown(job: Job, fact: Quote) -> tuple[Quote, ...]:
    """One caption may serve a script and then the command that runs it."""
    if fact.kind != "code":
        return (fact,)
    return tuple(each for each in _section(job, fact) if each.kind == "code" and each.lead_in == fact.lead_in)


def _section(job: Job, fact: Quote) -> list[Quote]:
    return [each for passage in job.allowed(job.library.section(fact.source, fact.section)) for each in passage.quotes]


def _note(job: Job, found: list[Told]) -> list[Told]:
    job.checked |= {as_said(each.text): each.quotes for each in found}
    return found
