"""A paragraph for a small window, one fact at a time.

Given two facts, a small model joins them into a false one. Given the topic too, it writes that into every sentence.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from agentcourse.models import Model
from agentcourse.models.choices import as_turns
from agentcourse.plumbing.markdown import plain
from agentcourse.sources import Quote
from agentcourse.text import one_line, overlap, sentences, unsupported
from agentcourse.verify.checker import evidence, supports, surely_supports
from agentcourse.verify.saying import attempt
from agentcourse.writing.brief import Point
from agentcourse.writing.facts import facts_for, leaned_on
from agentcourse.writing.job import Job
from agentcourse.writing.lint import prose_sentences, wording
from agentcourse.writing.reviewer import as_quotation, makes_point, origins, says_again

TASK = (
    "You retell one fact from a source, for a post. Write one short, plain sentence in your own words. "
    "Keep the meaning, and spell every figure, name and command as it is given. Add nothing."
)
EXAMPLES = {
    "Our crew had been instructed to log coolant pressure once per shift, which meant that a slow leak went unnoticed "
    "for roughly 9 hours.": "The crew logged coolant pressure only once a shift, so a slow leak went unseen for about "
    "9 hours.",
    "To remove every snapshot that is older than the retention period, run `tarn sweep --old`.\n"
    "(Listed under: tarn has three ways to free up space)": "`tarn sweep --old` deletes the snapshots that have "
    "outlived the retention period.",
    "14:20 - Pump restart attempted, fails due to seized bearing": "At 14:20, a seized bearing kept the pump from "
    "restarting.",
    "Battery life: It is important to note that these meters can last up to 15 years, although in our trials cold "
    "sites reduced this by as much as 20%.": "These meters last up to 15 years, but in the team's trials the cold "
    "cut that by up to 20%.",
    "All 4 stations have step-free access.\n(Listed under: The old line will be closed once)": "The old line closes "
    "only when all 4 stations are step-free.",
}


class Told(NamedTuple):
    text: str
    quotes: tuple[Quote, ...] = ()


def retell(model: Model, job: Job, point: Point, words: int, so_far: str = "", sample: int = 0) -> list[Told]:
    """The point's facts in their source's order, as many as fit. If they do not make the point, it goes first."""
    told: dict[Quote, str] = {}
    failed = 0
    for quote in facts_for(model, job, point):
        room = words - sum(len(each.split()) for each in told.values())
        if (told and room < len(_fact(quote).split()) / 2) or failed > 2 + len(told):
            break
        if quote in told or job.told.get(quote, "\0") in so_far:
            continue
        before = leaned_on(job, quote)
        both = [each for each in (before, quote) if each and each not in told]
        new: dict[Quote, str] = {}
        for each in both:  # a list's lead-in is told once
            is_led = each.kind == "sentence" and any(other.lead_in == each.lead_in for other in (*told, *new))
            new[each] = sentence(model, job, replace(each, lead_in="") if is_led else each, sample, needed=not told)
        earlier = [*prose_sentences(so_far), *told.values()]
        if all(new.values()) and (quote.kind == "code" or not _repeats(model, job, earlier, new[quote])):
            told |= new
        else:
            failed += 1
    job.told |= told
    found = [Told(told[quote], (quote,)) for quote in sorted(told, key=lambda each: each.start)]
    said = " ".join(each.text for each in found)
    if point.kind == "claim" and not (said and makes_point(model, job, said, point)):
        lead = (each for each in _tries(model, job, point.text, sample) if supports(model, point.text, each))
        found[:0] = [Told(each) for each in [next(lead, "")] if each]
    return found


def sentence(model: Model, job: Job, quote: Quote, sample: int, needed: bool) -> str:
    """The quote in other words, if two checks agree that it says no more. One that is `needed` may keep its words."""
    is_code, given, fact, marked = quote.kind == "code", evidence([quote]), _fact(quote), ""
    # Of code only the lead-in is retold. One as short as "To install it:" is a caption, and comes with its block.
    is_caption = is_code and not origins(job, fact) and not wording(fact, job.rules)
    for new in [fact] if is_caption else _tries(model, job, fact, sample):
        faults = {each.kind for each in origins(job, new)}
        if faults - {"copied"} or unsupported(new.partition(" ")[2], given) or (faults and (marked or not needed)):
            continue
        if (is_code or not new.endswith(":")) and (new == fact or surely_supports(model, given, plain(new))):
            marked = as_quotation(job, new) if faults else new
            if not faults:
                break
    if marked and is_code:
        marked = f"{marked.rstrip('.:')}:" + f" `{quote.code.removeprefix('$ ')}`" * (not job.is_article)
    job.verdicts["fact", plain(marked)] = True  # the reviewer need not pay for it again
    return marked


def _fact(quote: Quote) -> str:
    lead_in = plain(quote.lead_in)
    # A lead-in that comes first is retold with every item of its list.
    under = f"\n(Listed under: {lead_in.rstrip(':')})" * bool(lead_in)
    return lead_in if quote.kind == "code" else one_line(quote.plain) + under


def _tries(model: Model, job: Job, fact: str, sample: int) -> Iterator[str]:
    for number in range(2):
        # Code checks the banned words, so their long lists are sent only with a second try.
        manner = job.profile.manner if number else job.profile.voice
        system = "\n\n".join(filter(None, [manner, job.bans, f"{TASK} {job.voice}"]))
        said = one_line(attempt(model, as_turns(EXAMPLES, fact), 150, system, 2 * sample + number))
        if len(sentences(said)) == 1 and not wording(said, job.rules):
            yield said


def _repeats(model: Model, job: Job, earlier: list[str], new: str) -> bool:
    like = max(earlier, key=lambda each: overlap(new, each), default="")
    return bool(like) and says_again(model, job, like, new)
