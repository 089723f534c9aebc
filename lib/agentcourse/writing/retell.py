"""A point for a small window: one passage to a call, and each sentence checked against that passage.

Given two passages, a small model joins them into a false fact. Given the topic, it writes that into every sentence.
"""

from collections.abc import Sequence
from itertools import chain, islice

from agentcourse.models import Model
from agentcourse.plumbing.markdown import plain
from agentcourse.sources import Passage, Quote
from agentcourse.text import leans_back, one_line
from agentcourse.writing.brief import Point
from agentcourse.writing.facts import best_sentence, further, serving
from agentcourse.writing.frame import from_note
from agentcourse.writing.job import Job
from agentcourse.writing.lint import as_said, as_shown, prose_sentences
from agentcourse.writing.reviewer import is_repeat, makes_point
from agentcourse.writing.sentence import SENTENCE, Told, answer, length, own_words, restated

MISSES = 3  # it gives up when this many more sentences have failed than were retold
SECTION = 120  # words, that can be had from an ordinary one
SECTIONS = 6  # at most, for a point


def retell(model: Model, job: Job, point: Point, words: int, so_far: str, choice: int, is_made: bool) -> list[Told]:
    """The point, unless it `is_made`. Then more on it, for an article or for a post that is too short."""
    if is_made:
        return _go_on(model, job, point, [], words, so_far, SECTIONS)
    found = _make(model, job, point, words, choice)
    # Each further section is less to the point, so a draft opens few.
    sections = min(1 + words // SECTION, SECTIONS)
    return _go_on(model, job, point, found, words, so_far, sections) if job.is_article else found


def _go_on(
    model: Model, job: Job, point: Point, found: list[Told], words: int, so_far: str, sections: int
) -> list[Told]:
    """What was `found`, and then the untold sentences and code of the point's best sections."""
    own = [quote for each in found for quote in each.quotes]
    told = [quotes for said, quotes in job.told.items() if said in so_far]
    # The best passage of each other point is kept for that point.
    kept = [passage.quotes for each in job.body if each != point for passage in islice(serving(model, job, each), 1)]
    used, earlier, misses = set(chain(own, *told, *kept)), prose_sentences(so_far), 0
    for quote in (each for passage in further(job, point, own, sections) for each in passage.quotes):
        is_full = found and words - length(found) < SENTENCE
        if is_full or misses > MISSES + len(found):
            break
        if quote not in used and _can_follow(job, quote, found):
            said = _more(model, job, quote, found, [*earlier, *(each.text for each in found)])
            found = found + _note(job, [Told(said, (quote,))] if said else [])
            misses += not said
    return found


def _more(model: Model, job: Job, quote: Quote, found: Sequence[Told], earlier: Sequence[str]) -> str:
    if quote.kind == "code":
        return _caption(quote)
    is_led = any(each.lead_in == quote.lead_in for told in found for each in told.quotes)  # a lead-in is told once
    said = restated(model, job, quote, is_led)
    return "" if not said or said in earlier or is_repeat(model, job, earlier, said) else said


def _make(model: Model, job: Job, point: Point, words: int, choice: int) -> list[Told]:
    """From the best passage, or a later `choice`. When those run out, the words are drawn at random."""
    found: list[Told] = []
    if passages := list(islice(serving(model, job, point), choice + 1)):
        sample, place = divmod(choice, len(passages))
        found = _note(job, _told(model, job, passages[place], words, point, sample))
    # A second draw of a failed reply is seldom true. One sentence, restated, nearly always is.
    if not found and (quote := best_sentence(model, job, point)):
        said = restated(model, job, quote, is_led=False) or _quoted(job, quote)
        found = _note(job, [Told(said, (quote,))] if said else [])
    said = " ".join(each.text for each in found)
    if point.kind == "claim" and not (said and makes_point(model, job, said, point)):
        found[:0] = _note(job, [Told(lead)] if (lead := from_note(model, point.text)) else [])
    return found


def _quoted(job: Job, quote: Quote) -> str:
    """Nothing for an item of a list. Without "It will ship once:", "All tests pass" would read as a fact."""
    return "" if quote.lead_in else f"“{own_words(quote).removesuffix('.')}”{job.credit(quote)}."


def _told(model: Model, job: Job, passage: Passage, words: int, point: Point, sample: int) -> list[Told]:
    """What a passage says on a point. An article then copies its code."""
    code = [each for each in passage.quotes if _has_caption(each)] * job.is_article
    is_shown = code and code[0].lead_in == passage.quotes[0].text  # its code is the answer
    found = [] if is_shown else answer(model, job, passage, words, point, sample)
    for block in code:
        if not found or (length(found) < words and _can_follow(job, block, found)):
            found.append(Told(_caption(block), (block,)))
    return found


def _can_follow(job: Job, quote: Quote, told: Sequence[Told]) -> bool:
    """A lead-in is told with what it introduces. "For example, this fails:" needs what stood before it."""
    is_code = quote.kind == "code"
    if not (job.is_article and _has_caption(quote) if is_code else quote.plain and not quote.text.endswith(":")):
        return False
    if not leans_back(plain(quote.lead_in) if is_code else quote.plain):
        return True
    section = (each for passage in job.library.section(quote.source, quote.section) for each in passage.quotes)
    before = [each for each in section if each.start < quote.start and each.text != quote.lead_in]
    return bool(before and told) and before[-1] in told[-1].quotes


def _has_caption(quote: Quote) -> bool:
    return quote.kind == "code" and bool(quote.lead_in) and not quote.lead_in[0].islower()  # not "which prints:"


def _caption(code: Quote) -> str:
    return one_line(plain(code.lead_in))


def _note(job: Job, found: list[Told]) -> list[Told]:
    job.passed |= {as_said(each.text) for each in found}
    job.told |= {as_shown(each.text, job.rules): each.quotes for each in found}
    return found
