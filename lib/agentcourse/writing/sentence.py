"""What the model says of one passage, as far as that passage bears it out."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentcourse.models import Model
from agentcourse.models.choices import as_turns
from agentcourse.plumbing.markdown import plain
from agentcourse.sources import Passage, Quote
from agentcourse.sources.guidelines import items
from agentcourse.sources.library import most_like
from agentcourse.text import as_spelt, brought_in, numerals, one_line, sentences
from agentcourse.verify.checker import closest, evidence, fully_supports, supports, surely_supports
from agentcourse.verify.draft import SENTENCES
from agentcourse.verify.saying import attempt, borrows
from agentcourse.writing.brief import Point
from agentcourse.writing.job import UNNAMED, Job
from agentcourse.writing.lint import as_said, as_shown, wording
from agentcourse.writing.reviewer import COPIED, origins

SENTENCE = 17  # words, in an ordinary one
COUNTS = ("one short sentence", "two short sentences")
# Asked for details where there are none, it invents them, and the checks miss that.
TASKS = {
    "claim": 'What exactly does the text above say about this? "{point}" Answer in one short sentence, and give only '
    "the fact.",
    "figures": 'What evidence does the text above give for this? "{point}" Answer in one short sentence. State only '
    "the fact, with its figures, and do not refer to the text.",
    "instruction": "Answer in {count}, from the text above alone: {point}",
    "more": "From the text above alone, sum it up in {count}.",
}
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
    "Duration: 09:00 to 11:30 (150 minutes)": "It lasted 150 minutes, from 09:00 to 11:30.",
    "All 4 stations have step-free access.\n(Listed under: The old line will be closed once)": "Once all 4 stations "
    "have step-free access, the old line will close.",
}
SHORTER = "Do not copy it. Turn it round, and make it shorter."
PREAMBLE = r"^The text [\w ]{1,30}? that (.)"  # "states that", "provides evidence that"
FOOTNOTE = r" \[\d+\]"


class Told(NamedTuple):
    text: str
    quotes: tuple[Quote, ...] = ()


def length(told: Sequence[Told]) -> int:
    code = [quote.code for each in told for quote in each.quotes if quote.kind == "code"]
    return len(" ".join([*(each.text for each in told), *code]).split())


def words_for_a_point(job: Job) -> int:
    return (job.target_words - 2 * SENTENCE) // len(job.body)  # the opening and the closing have theirs


def answer(model: Model, job: Job, passage: Passage, words: int, point: Point, sample: int) -> list[Told]:
    """A sentence or two on a point."""

    def said(task: str, count: int = 0) -> list[Told]:
        prompt = TASKS[task].format(count=COUNTS[count], point=point.asked)
        return list(_said(model, job, passage.quotes, prompt, words, sample))

    if point.kind != "claim":
        return said("instruction", words_for_a_point(job) >= 2 * SENTENCE)
    if any(numerals(each.plain) for each in passage.quotes if each.kind != "code"):
        found = said("figures")
        return [] if [each.text for each in found] == [point.text] else found  # a bare echo has left them out
    gist = said("more")  # without it, the paragraph would only echo the claim
    if any(job.once(surely_supports, model, each.text, point.text) for each in gist):
        return gist
    found = said("claim")
    return found + gist * (length(found + gist) <= words)


def _said(model: Model, job: Job, quotes: Sequence[Quote], task: str, words: int, sample: int) -> Iterator[Told]:
    """The reply's sentences, as far as they fit and are borne out."""
    given, prose = evidence(quotes), [each for each in quotes if each.kind != "code"]
    prompt = f"{given}\n\n{task} {job.voice_for(given)}".strip()
    reply = as_spelt(" ".join(items(job.once(attempt, model, prompt, 200, job.bans, sample))), given)
    reply = re.sub(PREAMBLE, lambda found: found[1].upper(), re.sub(r'^"([^"]+)"$', r"\1", reply))  # it quotes no one
    for number, sentence in enumerate(sentences(reply)):
        words, said = words - len(sentence.split()), as_said(sentence)
        if (number and words < 0) or not _is_whole(said) or _is_invented(job, sentence, given):
            return
        # Two different models, since each passes some false sentences, and a true one that fails has a stand-in.
        checks = [(supports, given), (fully_supports, evidence(_behind(said, quotes)))]
        if not all(job.once(check, model, against, said) for check, against in checks):
            return
        yield Told(sentence, closest(said, prose) if prose else ())


def _behind(sentence: str, quotes: Sequence[Quote]) -> list[Quote]:
    """Given the whole passage, a small model approves whatever is made of its words. Given one sentence, too little."""
    likeliest = {*most_like(sentence, quotes)[:SENTENCES], *closest(sentence, quotes)}
    return [each for each in quotes if each in likeliest]


def restated(model: Model, job: Job, quote: Quote, is_led: bool) -> str:
    """One sentence in other words, or nothing. Asked to sum up several, a small model turns causes round."""
    own, given = own_words(quote), evidence([quote])
    fact = own + f"\n(Listed under: {plain(quote.lead_in).rstrip(':')})" * bool(quote.lead_in and not is_led)
    fact += f"\n({voice})" if (voice := job.voice_for(own)) else ""
    for prompt in (fact, f"{fact}\n({SHORTER})"):
        new = as_spelt(one_line(job.once(_restating, model, prompt, f"{job.bans}\n\n{RESTATE}".strip())), given)
        if not _is_whole(new) or borrows(new, EXAMPLES, given + fact) or _is_invented(job, new, given):
            continue
        if wording(new, job.rules) or origins(job, as_shown(new, job.rules)):
            continue
        # A short fact has no filler, so all of it must follow from its retelling.
        is_kept = len(own.split()) >= COPIED or job.once(supports, model, plain(new), own)
        if is_kept and job.once(surely_supports, model, given, plain(new)):
            return new
    return ""


def own_words(quote: Quote) -> str:
    return one_line(re.sub(FOOTNOTE, "", quote.plain))


def _restating(model: Model, fact: str, system: str) -> str:
    return attempt(model, as_turns(EXAMPLES, fact), 150, system)


def _is_whole(sentence: str) -> bool:
    return not (sentence[-1:] in ":" or sentence[-1].isalnum())


def _is_invented(job: Job, sentence: str, given: str) -> bool:
    strangers = brought_in(sentence, f"{given} {job.guideline}")
    is_aside = "the text" in sentence.lower() and "the text" not in given.lower()  # the prompt's name for the passage
    return bool(strangers) or is_aside or any(each.kind == "fact" for each in origins(job, sentence))
