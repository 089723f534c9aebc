"""A source's facts in the writer's words, as far as the source bears them out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from agentcourse.models import Model
from agentcourse.models.choices import as_turns
from agentcourse.plumbing.markdown import plain
from agentcourse.sources import Passage, Quote
from agentcourse.text import as_spelt, brought_in, leans_back, one_line, sentences
from agentcourse.verify.checker import evidence, fully_supports, support, supports
from agentcourse.verify.saying import attempt, borrows
from agentcourse.writing.job import UNNAMED, Job
from agentcourse.writing.lint import as_said, as_shown, wording
from agentcourse.writing.origins import COPIED, origins

SENTENCE = 17  # words, in an ordinary one
SURE = 0.9  # a doubted sentence has a plainer stand-in, so the writer asks more of its own than a reviewer does
# Told to use its own words, it loses the ones that matter: "wrong replies fell" becomes "replies fell".
RESTATE = (
    "You retell one fact from a source, for a post. Put its parts in another order, and cut filler. "
    "Keep its nouns, adjectives, figures and commands. Add nothing."
)
EXAMPLES = {
    "Our crew had been instructed to log coolant pressure once per shift, which meant that a slow leak went unnoticed "
    "for roughly 9 hours.": "A slow leak went unnoticed for roughly 9 hours, because the crew logged coolant pressure "
    "once per shift.",
    "To remove every snapshot that is older than the retention period, run `tarn sweep --old`.\n"
    "(Listed under: tarn has three ways to free up space)": "`tarn sweep --old` removes every snapshot older than the "
    "retention period.",
    "14:20 - Pump restart attempted, fails due to seized bearing": "At 14:20, a pump restart failed because of a "
    "seized bearing.",
    f"It is important to note that we saw our late deliveries fall from 40 to 6 a month.\n({UNNAMED})": "The team's "
    "late deliveries fell from 40 a month to 6.",
    f"We propose to add a second berth for the night ferry.\n({UNNAMED})": "The proposal gives the night ferry a "
    "second berth.",
    "Instead, this design cools the seals with seawater.\n(Said before: The new Ness pump has no fan.)": "The new Ness "
    "pump cools its seals with seawater.",
    "Seal upgrade: Fitting a second seal to each pump, to stop leaks.": "To stop leaks, a second seal is being fitted "
    "to each pump.",
    "Duration: 09:00 to 11:30 (150 minutes)": "It lasted 150 minutes, from 09:00 to 11:30.",
    "All 4 stations have step-free access.\n(Listed under: The old line will be closed once)": "Once all 4 stations "
    "have step-free access, the old line will close.",
}
SHORTER = "Do not copy it. Turn it round, and make it shorter."
FOOTNOTE = r" \[\d+\]"


class Told(NamedTuple):
    text: str
    quotes: tuple[Quote, ...] = ()
    sums_up: bool = False  # an answer or a claim, and not one fact retold

    @property
    def section(self) -> str:
        return self.quotes[0].section if self.quotes and not self.sums_up else ""


def length(told: Sequence[Told]) -> int:
    code = [quote.code for each in told for quote in each.quotes if quote.kind == "code"]
    return len(" ".join([*(each.text for each in told), *code]).split())


def facts_in(passage: Passage) -> Iterator[Quote]:
    """What can be told by itself: a sentence, or code with its caption."""
    for before, each in zip([None, *passage.quotes], passage.quotes, strict=False):
        if each.kind == "code":
            yield from [each] * (bool(each.lead_in) and not each.lead_in[0].islower())  # not "which prints:"
        elif _is_statement(each) and leans_back(each.plain) and before and _is_statement(before):
            yield replace(each, lead_in=before.text)  # which says what "it" is
        elif _is_statement(each) and not _opens_on_another(each.plain):
            yield each


def _opens_on_another(sentence: str) -> bool:
    """As "This fails" does. In "When a tool is old, it fails", the subject is the sentence's own."""
    return leans_back(sentence.partition(" ")[0])


def _is_statement(quote: Quote) -> bool:
    """A label is none, nor is an item that only ends its lead-in: retold alone, one of three cases becomes the rule."""
    text = quote.plain
    is_short = len(text.split()) < COPIED and quote.kind == "sentence"
    is_phrase = (is_short and not text.endswith(".")) or (quote.lead_in and (is_short or text[:1].islower()))
    return quote.kind != "code" and not is_phrase and not text.endswith((":", "?"))


def own_words(fact: Quote) -> str:
    """Of code, its caption, and then the command if there is just one."""
    if fact.kind != "code":
        return one_line(re.sub(FOOTNOTE, "", fact.plain))
    lines = fact.code.strip().splitlines()
    typed = [each.removeprefix("$ ") for each in lines if each.startswith("$ ")] or lines
    is_whole = len(typed) == 1 and not typed[0].endswith("\\")
    return one_line(plain(fact.lead_in)) + (f" `{typed[0]}`" if is_whole else "")


def restated(model: Model, job: Job, fact: Quote, is_led: bool, sample: int) -> str:
    """One fact in other words, or nothing. Asked to sum up several, a small model turns causes round.

    If it `is_led`, what introduces it has just been told.
    """
    asked = own = own_words(fact)
    given = evidence([fact])
    if (lead_in := plain(fact.lead_in)) and fact.kind != "code" and not is_led:
        asked += f"\n(Listed under: {lead_in[:-1]})" if lead_in.endswith(":") else f"\n(Said before: {lead_in})"
    asked += f"\n({voice})" if (voice := job.voice_for(own)) else ""
    for prompt in (asked, f"{asked}\n({SHORTER})"):
        reply = job.once(_restating, model, prompt, f"{job.bans}\n\n{RESTATE}".strip(), sample)
        new = "".join(sentences(as_spelt(one_line(reply), given))[:1])
        is_adrift = not is_led and (_opens_on_another(new) or (bool(lead_in) and leans_back(own) and leans_back(new)))
        if is_adrift or borrows(new, EXAMPLES, given + asked) or not holds(model, job, new, given):
            continue
        # A short fact has no filler, so all of it must follow from its retelling.
        if len(own.split()) >= COPIED or job.once(supports, model, plain(new), own):
            return new
    return ""


def _restating(model: Model, fact: str, system: str, sample: int) -> str:
    return attempt(model, as_turns(EXAMPLES, fact), 150, system, sample)


def holds(model: Model, job: Job, sentence: str, given: str) -> bool:
    """Whether it is a whole sentence that keeps the rules, copies nothing, and says only what was `given`."""
    if sentence[-1:] in ":" or sentence[-1].isalnum() or brought_in(sentence, f"{given} {job.guideline}"):
        return False
    if wording(sentence, job.rules) or origins(job, as_shown(sentence, job.rules)):
        return False
    said = as_said(sentence)  # two different models judge it, since each passes some false sentences
    return job.once(support, model, given, said) >= SURE and job.once(fully_supports, model, given, said)
