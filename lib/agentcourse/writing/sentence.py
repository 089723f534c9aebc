"""One fact of a source in other words, checked against its own quote.

Given two facts, a small model joins them into a false one. Given the topic too, it writes that into every sentence.
"""

import re

from agentcourse.models import Model
from agentcourse.models.choices import as_turns
from agentcourse.plumbing.markdown import plain
from agentcourse.sources import Quote
from agentcourse.text import keywords, one_line, sentences, stem, terms, unsupported
from agentcourse.verify.checker import evidence, supports, surely_supports
from agentcourse.verify.saying import attempt, borrows
from agentcourse.writing.facts import with_context
from agentcourse.writing.job import Job
from agentcourse.writing.lint import as_shown, wording
from agentcourse.writing.reviewer import COPIED, WORD, as_quotation, origins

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
AGAIN = "Try again, with the last part first."
FOOTNOTE = r" \[\d+\]"


def sentence(model: Model, job: Job, quote: Quote, needed: bool, sample: int = 0) -> str:
    """The quote retold, if no check objects. An answer that is `needed` gets a third try, and may be partly quoted."""
    (*before, _), is_code = with_context(job, quote), quote.kind == "code"
    own, given = own_words(quote), evidence([*before, quote])
    length = len(re.findall(WORD, own))
    notes = [
        # A lead-in that comes first is retold with every item of its list.
        f"\n(Listed under: {plain(quote.lead_in).rstrip(':')})" * bool(quote.lead_in and not is_code),
        f"\n(Name what it refers to. The sentence before it: {before[0].plain})" if before else "",
        THEIRS * any(each.kind == "voice" for each in wording(own, job.rules)),
        f"\n({SHORTER})" * (length >= 2 * COPIED),  # or a long one comes back as a copy
    ]
    fact, system = own + "".join(notes), "\n\n".join(filter(None, [job.profile.voice, job.bans, f"{TASK} {job.voice}"]))

    def objection(new: str) -> str:
        if faults := [*wording(new, job.rules), *origins(job, new), *origins(job, as_shown(new, job.rules))]:
            return SHORTER if faults[0].kind == "copied" else faults[0].comment
        if not new or borrows(new, EXAMPLES, given + fact) or unsupported(new.partition(" ")[2], given):
            return CLOSER
        if (new.endswith(":") and not is_code) or not surely_supports(model, given, plain(new)):
            return CLOSER
        # A short fact has no filler, so all of it must follow from its retelling.
        if length < COPIED and not supports(model, plain(new), own):
            lost = [word for word in keywords(own) if stem(word) not in terms(new)]
            return f"Keep these words: {', '.join(lost)}." if lost else CLOSER
        return ""

    # Of code only the lead-in is retold. One as short as "To install it:" is a caption, and comes with its block.
    new = own if is_code and not origins(job, own) and not wording(own, job.rules) else ""
    copies = []
    for _ in range(0 if new else 2 + needed):
        new = one_line(attempt(model, as_turns(EXAMPLES, fact), 150, system, sample))
        if not (hint := objection(new)):
            break
        if hint == SHORTER and needed and not is_code and not before:
            copies.append(as_quotation(job, as_shown(new, job.rules)))
        new, fact = "", f"{fact}\n({AGAIN if hint in fact else hint})"
    new = new or next((each for each in copies if not objection(each)), "")
    if new and is_code:
        new = f"{new.rstrip('.:')}:" + f" `{quote.code.removeprefix('$ ')}`" * (not job.is_article)
    # These checks were stricter than the reviewer's, which need not be paid for as well.
    job.verdicts |= {("fact", plain(each)): True for each in sentences(new)}
    return as_shown(new, job.rules)


def own_words(quote: Quote) -> str:
    return plain(quote.lead_in) if quote.kind == "code" else one_line(re.sub(FOOTNOTE, "", quote.plain))
