"""The optimizer. The model rewrites what was faulted, given the fault and the evidence, and each try is checked."""

import re
from collections.abc import Sequence

from agentcourse.errors import unless_bad_reply
from agentcourse.models import Model
from agentcourse.models.choices import sort
from agentcourse.text import overlap, sentences
from agentcourse.verify.checker import contradicts, evidence, fully_supports
from agentcourse.writing.brief import Point
from agentcourse.writing.draft import PARAGRAPH, laid_out, write_sentences
from agentcourse.writing.frame import frame
from agentcourse.writing.job import FIRST, Job
from agentcourse.writing.length import fit, with_point
from agentcourse.writing.lint import MARKS, MARKUP, Review, paragraphs, prose_sentences, words
from agentcourse.writing.origins import as_quotation, origins
from agentcourse.writing.places import drop, home, insert
from agentcourse.writing.retell import retell
from agentcourse.writing.reviewer import is_repeat, is_sound, makes_point
from agentcourse.writing.whole import amend

TRIES = 2  # for one fault, in one round
PRIORITY = ("feedback", "guideline", "research")  # and then the profiles
TASKS = {
    "fact": "Correct the sentence, so that it says only what the source says.",
    "voice": "Say the same thing, and name who is meant.",
}
SUBJECT = "Say whether the second sentence is on the subject of the first. They may disagree."
SUBJECTS = {
    "1. The pump failed in May.\n2. The pump failed in June, after a leak.": "same subject",
    "1. The pier crew grew wiser.\n2. The night crew is paid weekly.": "another subject",
    "1. Ferries got dearer.\n2. Fares fell by a tenth.": "same subject",
    "1. Salt harms the seals.\n2. The bridge has two lanes.": "another subject",
}


def edit(model: Model, job: Job, text: str, reviews: Sequence[Review], sample: int = 0) -> str:
    """Whatever no review points at stays byte for byte. Length comes last, since every other edit changes it."""
    unique = {str(each): each for each in reviews}.values()
    ranked = sorted(unique, key=lambda each: (*PRIORITY, each.profile).index(each.profile))
    if model.is_roomy and (amended := _all_at_once(model, job, text, ranked, sample)) != text:
        return amended
    # One edit for each place. The next review says whether that was enough.
    firsts = {each.location or each.comment: each for each in reversed(ranked)}
    for review in (each for each in ranked if each in firsts.values() and each.location in text):
        with unless_bad_reply():  # the fault stays, and the next review finds it again
            text = mend(model, job, text, review, sample)
    return fit(model, job, text, sample) if reviews else text


def _all_at_once(model: Model, job: Job, text: str, reviews: Sequence[Review], sample: int) -> str:
    """Code needs no help to remove a mark. A model that changes nothing gets one fault at a time instead."""
    if any(each.kind not in (*MARKUP, "preamble") for each in reviews):
        task = "A reviewer found these faults. Mend each one.\n" + "\n".join(map(str, reviews))
        with unless_bad_reply():  # a fault of the whole has an empty place, which every part holds
            return amend(model, job, text, task, sample, only=[each.location for each in reviews])
    return text


def mend(model: Model, job: Job, text: str, review: Review, sample: int) -> str:
    if review.kind in MARKUP:  # only marks go, and a tag inside a sentence stays as a word
        text = re.sub(rf"(?m)(?:[ \t]*{MARKUP['hashtags']})+[ \t]*$", "", text) if review.kind == "hashtags" else text
        return re.sub(MARKUP[review.kind], lambda mark: mark[0][1:] * (review.kind == "hashtags"), text).strip()
    if review.kind == "preamble":
        return text.replace(review.location, "", 1).strip()
    if review.kind == "paragraph" and len(found := sentences(review.location)) > 1:
        middle = review.location.index(found[len(found) // 2], len(found[0]))
        return text.replace(review.location, f"{review.location[:middle].rstrip()}\n\n{review.location[middle:]}", 1)
    if review.kind == "point":
        return add_point(model, job, text, next(p for p in job.brief.points if p.text == review.evidence), sample)
    if review.kind == "repeat":
        return drop(text, review.location)
    if review.kind in ("too long", "too short", "headings", "code") or not review.location:
        return text
    return reword(model, job, text, review, sample)


def reword(model: Model, job: Job, text: str, review: Review, sample: int) -> str:
    old = re.sub(MARKS, "", review.location, count=1)
    # Only a fact needs the source. Shown one for a fault of wording, or even the topic, the model drifts towards it.
    is_fact = review.kind == "fact"
    basis = evidence_near(job, text, old) if is_fact else old
    topic = f"Topic: {job.brief.topic}\n\n" * (review.kind in ("fact", "voice"))
    task = f"{review.comment} {TASKS.get(review.kind, 'Say the same thing without that.')}"
    task += f" {job.voice if review.kind == 'voice' else job.voice_for(basis)}"
    prompt = topic + f"The source says:\n{basis}\n\n" * is_fact + f"A sentence of the post: {old}\n\n{task}"
    others = [each for each in prose_sentences(text) if each != review.location]
    # A copied sentence is at least true. A small model often garbles it when it turns it round.
    for attempt in range(0 if review.kind in ("excluded", "copied") else TRIES):
        new = write_sentences(model, job, prompt, 1, TRIES * sample + attempt, old)
        new = f"{new.rstrip('.:')}:" if old.endswith(":") else new  # a lead-in stays one
        if words(new) and new != old and new.endswith("?") == old.endswith("?") and is_sound(model, job, new):
            if is_fact and not fully_supports(model, basis, new):
                continue  # with enough tries, some false sentence gets past one question
            if is_fact and not _corrects(model, old, new):
                break  # the evidence is about something else
            if is_fact and is_repeat(model, job, others, new):
                break  # the true version stands in the post already
            return text.replace(old, new, 1)
    if review.kind == "copied" and (quoted := as_quotation(job, old)) != old:
        return text.replace(old, quoted, 1)
    # A paragraph that is only this sentence is written afresh, where it stands.
    for point in (
        point for point in job.body if review.kind != "excluded" and home(job, text, point) == review.location
    ):
        if (afresh := add_point(model, job, text, point, sample)) != text and review.location not in afresh:
            return afresh
    # What is false or forbidden may go. What is only badly worded stays, and is reported.
    return drop(text, review.location) if review.kind in ("fact", "excluded") else text


def _corrects(model: Model, old: str, new: str) -> bool:
    """Any fact of the source would pass the checks, however little it has to do with the sentence that it replaces."""
    is_on_it = sort(model, f"1. {old}\n2. {new}", SUBJECT, SUBJECTS) == "same subject"
    return is_on_it or contradicts(model, new, old)


def evidence_near(job: Job, text: str, words: str) -> str:
    """The key points' passage that is most like these words and their paragraph. A wider search strays off topic."""
    around = next((each for each in paragraphs(text) if words in each), "")
    found = [passage for passages in job.evidence.values() for passage in passages[:FIRST]]
    found.sort(key=lambda each: -overlap(words, str(each)) - overlap(around, str(each)))
    return evidence([quote for passage in found[:1] for quote in passage.quotes])


def add_point(model: Model, job: Job, text: str, point: Point, sample: int) -> str:
    """Write the point's paragraph afresh. In a post, it replaces the one that failed to make the point."""
    found = paragraphs(text) or [""]
    others = range(1 + TRIES * sample, 1 + TRIES * (sample + 1))
    for attempt in (0, *others):  # the likeliest text first, and then another fact or another draw
        if point.kind in ("opening", "closing"):
            new, old = frame(model, job, point.kind, text, attempt), found[0 if point.kind == "opening" else -1]
        else:
            length = min(job.target_words // (len(job.body) + 1), PARAGRAPH)
            old = home(job, text, point)
            told = retell(model, job, point, length, text.replace(old, ""), attempt)
            new = "\n\n".join(laid_out(job, told))
        if new and not origins(job, new) and makes_point(model, job, new, point):
            if job.is_article and point in job.body:
                return with_point(job, text, point, told, is_more=False)
            if len(found) > 2 and all(home(job, text, other) != old for other in job.body if other != point):
                return text.replace(re.sub(MARKS, "", old, count=1), new, 1)
            return f"{new}\n\n{text}" if point.kind == "opening" else insert(text, new, point.kind == "closing")
    return text
