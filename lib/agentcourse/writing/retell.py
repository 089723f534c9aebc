"""A paragraph for a small window, one fact at a time.

Given two facts, a small model joins them into a false one. Given the topic too, it writes that into every sentence.
"""

import re
from dataclasses import replace
from typing import NamedTuple

from agentcourse.models import Model
from agentcourse.models.choices import as_turns
from agentcourse.plumbing.markdown import plain
from agentcourse.sources import Quote
from agentcourse.text import keywords, one_line, overlap, sentences, stem, terms, unsupported
from agentcourse.verify.checker import evidence, supports, surely_supports
from agentcourse.verify.saying import attempt
from agentcourse.writing.brief import Point
from agentcourse.writing.facts import facts_for, with_context
from agentcourse.writing.job import Job
from agentcourse.writing.lint import prose_sentences, wording
from agentcourse.writing.reviewer import COPIED, WORD, makes_point, origins, says_again

# Told to use its own words, it loses the ones that matter: "wrong replies fell" becomes "replies fell".
TASK = (
    "You retell one fact from a source, for a post. Put its parts in another order, and cut filler. "
    "Keep its nouns, adjectives, figures and commands. Add nothing."
)
THEIRS = '\n(Write "the team" or "its", never "we" or "our".)'
EXAMPLES = {
    "Our crew had been instructed to log coolant pressure once per shift, which meant that a slow leak went unnoticed "
    "for roughly 9 hours.": "A slow leak went unnoticed for roughly 9 hours, because the crew logged coolant pressure "
    "once per shift.",
    "To remove every snapshot that is older than the retention period, run `tarn sweep --old`.\n"
    "(Listed under: tarn has three ways to free up space)": "`tarn sweep --old` removes every snapshot older than the "
    "retention period.",
    "14:20 - Pump restart attempted, fails due to seized bearing": "At 14:20, a pump restart failed because of a "
    "seized bearing.",
    f"It is important to note that we saw our late deliveries fall from 40 to 6 a month.{THEIRS}": "The team's late "
    "deliveries fell from 40 a month to 6.",
    "All 4 stations have step-free access.\n(Listed under: The old line will be closed once)": "Once all 4 stations "
    "have step-free access, the old line will close.",
}
SHORTER, CLOSER = "Do not copy it. Turn it round, and make it shorter.", "Keep closer to what it says."
FOOTNOTE = r" \[\d+\]"
LEAD = "Write that note as one complete sentence. Change as little as you can, and reply with the sentence alone."


class Told(NamedTuple):
    text: str
    quotes: tuple[Quote, ...] = ()


def retell(model: Model, job: Job, point: Point, words: int, so_far: str = "", sample: int = 0) -> list[Told]:
    """The point's facts in their source's order, as many as fit. If they do not make the point, it goes first."""
    told: dict[Quote, str] = {}
    failed = 0
    for quote in facts_for(model, job, point, so_far):
        shown = [*told.values(), *(each.code for each in told if each.kind == "code" and job.is_article)]
        room = words - sum(len(each.split()) for each in shown)
        if (told and room < len(_own_words(quote).split()) / 2) or failed > 2 + len(told):
            break
        if quote in told or job.told.get(quote, "\0") in so_far:
            continue
        # A list's lead-in is told once.
        is_led = quote.kind == "sentence" and any(other.lead_in == quote.lead_in for other in told)
        new = sentence(model, job, replace(quote, lead_in="") if is_led else quote, sample, needed=not told)
        if new and (quote.kind == "code" or not _repeats(model, job, [*prose_sentences(so_far), *told.values()], new)):
            told[quote] = new
        else:
            failed += 1
    job.told |= told
    found = [Told(told[quote], (quote,)) for quote in sorted(told, key=lambda each: each.start)]
    said = " ".join(each.text for each in found)
    if point.kind == "claim" and not (said and makes_point(model, job, said, point)):
        lead = one_line(attempt(model, f"{point.text}\n\n{LEAD}", sample=sample)).strip('"“”')
        # Twice as long, it is no rewording: the model has taken the note for a question, and answered from memory.
        is_close = 0 < len(lead) < 2 * len(point.text) and (lead == point.text or supports(model, point.text, lead))
        found[:0] = [Told(lead)] * is_close
    return found


def sentence(model: Model, job: Job, quote: Quote, sample: int, needed: bool) -> str:
    """The quote retold, if no check objects. One that is `needed` gets a third try, and then quotation marks."""
    (*before, _), is_code = with_context(job, quote), quote.kind == "code"
    own, given = _own_words(quote), evidence([*before, quote])
    notes = [
        # A lead-in that comes first is retold with every item of its list.
        f"\n(Listed under: {plain(quote.lead_in).rstrip(':')})" * bool(quote.lead_in and not is_code),
        f"\n(Name what it refers to. The sentence before it: {before[0].plain})" if before else "",
        THEIRS * any(each.kind == "voice" for each in wording(own, job.rules)),
    ]
    fact, system = own + "".join(notes), "\n\n".join(filter(None, [job.profile.voice, job.bans, f"{TASK} {job.voice}"]))

    def objection(new: str) -> str:
        if faults := [*wording(new, job.rules), *origins(job, new)]:
            return SHORTER if faults[0].kind == "copied" else faults[0].comment
        # A short fact has no filler. And stuck for a noun, a small model takes one from the examples.
        if len(re.findall(WORD, own)) < COPIED and (lost := [w for w in keywords(own) if stem(w) not in terms(new)]):
            return f"Keep these words: {', '.join(lost)}."
        lifted = any((terms(new) & terms(old) & terms(told)) - terms(given + fact) for old, told in EXAMPLES.items())
        if lifted or len(sentences(new)) != 1 or unsupported(new.partition(" ")[2], given):
            return CLOSER
        return "" if (is_code or not new.endswith(":")) and surely_supports(model, given, plain(new)) else CLOSER

    # Of code only the lead-in is retold. One as short as "To install it:" is a caption, and comes with its block.
    new = own if is_code and not origins(job, own) and not wording(own, job.rules) else ""
    for _ in range(0 if new else 2 + needed):
        new = one_line(attempt(model, as_turns(EXAMPLES, fact), 150, system, sample))
        if not (hint := objection(new)):
            break
        new, fact = "", f"{fact}\n({hint})"
    if not new and needed and quote.kind == "sentence" and not (before or quote.lead_in):
        new = f"“{own.rstrip('.')}”" + f" ({quote.title})" * bool(quote.title and not job.is_article) + "."
    if new and is_code:
        new = f"{new.rstrip('.:')}:" + f" `{quote.code.removeprefix('$ ')}`" * (not job.is_article)
    job.verdicts["fact", plain(new)] = True  # the reviewer need not pay for it again
    return new


def _own_words(quote: Quote) -> str:
    return plain(quote.lead_in) if quote.kind == "code" else one_line(re.sub(FOOTNOTE, "", quote.plain))


def _repeats(model: Model, job: Job, earlier: list[str], new: str) -> bool:
    like = max(earlier, key=lambda each: overlap(new, each), default="")
    return bool(like) and says_again(model, job, like, new)
