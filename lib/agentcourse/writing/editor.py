"""The editor changes one passage at a time, and keeps a change only if the checks do not get worse."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from agentcourse.errors import ModelError
from agentcourse.models import Model, Schema
from agentcourse.text import figures, overlap, sentences
from agentcourse.writing.job import Job
from agentcourse.writing.lint import LIST_NUMBER, REPEATED, Review, paragraphs, statements
from agentcourse.writing.retell import home, put, retell, untold
from agentcourse.writing.reviewer import MISSING, by_priority
from agentcourse.writing.tidy import cut, keeps_points, shorten, tidy, too_short, without_repeats

EDITS = 4  # passages mended in one round


class Rewrite(Schema):
    new_text: str


class Paragraphs(Schema):
    paragraphs: list[str]  # asked for one string, a small model runs them all together


def faults(job: Job, text: str) -> int:
    """Broken rules that point at a passage. Length points at none, and is put right last."""
    return len([review for review in job.lint(text) if review.location])


def edit(model: Model, job: Job, text: str, reviews: list[Review]) -> str:
    """Act on the reviews, the most important first."""
    text = without_repeats(job, tidy(job, text))
    passages: dict[str, list[Review]] = {}
    for review in by_priority([each for each in (*reviews, *job.lint(text)) if each.comment != REPEATED]):
        if review.comment.startswith(MISSING):
            text = add_point(model, job, text, review.comment.removeprefix(MISSING))
        elif review.location in sentences(text) and review not in passages.setdefault(review.location, []):
            passages[review.location].append(review)
    for passage, found in list(passages.items())[:EDITS]:
        text = mend(model, job, text, passage, found) if passage in sentences(text) else text
    return tidy(job, shorten(job, lengthen(model, job, text)))


def mend(model: Model, job: Job, text: str, sentence: str, reviews: list[Review]) -> str:
    """Take the first repair that removes a sentence's fault and adds none."""
    breaks_a_rule = any(review.location == sentence for review in job.lint(text))
    if any(review.profile == "examples" for review in reviews):
        repairs = ask_afresh(model, job, text, sentence)
    elif reviews[0].profile == "research":
        repairs = correct(model, job, text, sentence)
    else:
        repairs = restyle(model, job, text, sentence, reviews)
    # The last resort for a broken rule is to cut. A key point that is lost that way is added next round.
    for changed in chain(repairs, [cut(text, sentence)] if breaks_a_rule else []):
        changed = without_repeats(job, tidy(job, changed))  # a cut can lay bare a label, or join two alike sentences
        if faults(job, changed) <= faults(job, text) - breaks_a_rule:
            return changed
    return text


def ask_afresh(model: Model, job: Job, text: str, sentence: str) -> Iterator[str]:
    """Of the words lifted from an example, only a question to the reader is worth replacing."""
    if sentence.endswith("?"):
        ask = "Write one short question that asks the reader about their own experience of this."
        yield text.replace(sentence, rewrite(model, job, job.topic, ask), 1)


def correct(model: Model, job: Job, text: str, sentence: str) -> Iterator[str]:
    """A bent fact has its paragraph told again. An invention or an idle remark is cut, if the key points survive."""
    paragraph, shorter = next(each for each in paragraphs(text) if sentence in each), cut(text, sentence)
    point = next((each for each in job.evidence if home(job, text, each) == paragraph), "")
    # A paragraph that only sums up the others has no facts of its own to be told from.
    can_retell = point and untold(job, [point], text.replace(paragraph, "", 1))
    # It is a bent fact if it resembles some evidence that the rest of the post does not give.
    lost = untold(job, [point] if point else [], shorter)
    is_bent = any(overlap(sentence, fact) >= 0.5 or figures(sentence) & figures(fact) for fact in lost)
    if can_retell and (is_bent or not keeps_points(job, text, shorter)):
        yield retell(model, job, text, point, paragraph)
    if not (can_retell and is_bent):
        if text.startswith(sentence) and overlap(job.topic, sentence) >= 0.3:  # the reader must still learn the subject
            yield f"{job.topic}\n\n{shorter}"
        yield shorter


def restyle(model: Model, job: Job, text: str, sentence: str, reviews: list[Review]) -> Iterator[str]:
    problems = " ".join(review.comment for review in reviews)
    new = rewrite(model, job, sentence, f"Rewrite the text to remove this fault. {problems}")
    if keeps_points(job, text, changed := text.replace(sentence, new, 1)):
        yield changed


def add_point(model: Model, job: Job, text: str, point: str) -> str:
    """If the model's paragraph misses the point again, or breaks a rule, the author's own sentence goes in."""
    paragraph = home(job, text, point)
    new = retell(model, job, text, point, paragraph)
    if new != text and overlap(point, home(job, new, point)) >= 0.5 and faults(job, new) <= faults(job, text):
        return new
    new = put(job, text, point, paragraph, " ".join([point, *statements(re.sub(LIST_NUMBER, "", paragraph))]))
    return new if faults(job, new) <= faults(job, text) else text


def lengthen(model: Model, job: Job, text: str) -> str:
    """A short post tells more of its evidence, starting with the key point that has most left over."""
    left_over = {point: len(" ".join(untold(job, [point], text))) for point in job.evidence}
    for point in sorted(filter(left_over.get, left_over), key=lambda point: -left_over[point])[:EDITS]:
        paragraph = home(job, text, point)
        is_the_close = sentences(paragraph) == sentences(text)[-1:]
        if too_short(job, text) and not is_the_close:
            new = retell(model, job, text, point, paragraph)
            if len(new) > len(text) and faults(job, new) <= faults(job, text) and keeps_points(job, text, new):
                text = new
    return text


def rewrite(model: Model, job: Job, passage: str, instruction: str) -> str:
    try:
        reply: Any = model.extract(
            f"Text: {passage}\n\n{instruction}",
            Paragraphs if "\n\n" in passage else Rewrite,
            system="You are an editor. Use plain words and short sentences. Add no new facts.",
            max_tokens=200 + len(passage) // 2,
        )
    except ModelError as error:
        if not error.is_bad_reply:
            raise
        return passage
    return tidy(job, reply.new_text if isinstance(reply, Rewrite) else "\n\n".join(reply.paragraphs)) or passage
