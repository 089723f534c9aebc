"""The editor changes one passage at a time, and keeps a change only if the checks do not get worse."""

import re
from collections.abc import Iterator
from itertools import pairwise

from agentcourse.errors import ModelError
from agentcourse.models import Model, Schema
from agentcourse.text import figures, overlap, sentences, terms
from agentcourse.writing.job import Job
from agentcourse.writing.lint import MARKUP, PLACEHOLDER, PREAMBLE, REPEATED, Review, paragraphs, size
from agentcourse.writing.reviewer import MISSING, by_priority

EDITS = 4  # passages rewritten by the model in one round


class Rewrite(Schema):
    new_text: str


def faults(job: Job, text: str) -> int:
    """Broken rules other than length, which is put right last."""
    return len([review for review in job.lint(text) if not review.comment.startswith("Too ")])


def tidy(job: Job, text: str) -> str:
    """The repairs that need no judgement."""
    text = re.sub(PLACEHOLDER, "", re.sub(PREAMBLE, "", text), flags=re.MULTILINE).strip()
    if text[:1] in '"“' and text[-1:] in '"”' and len(re.findall('["“”]', text)) == 2:
        text = text[1:-1]
    if "hashtags" in job.rules.forbidden:  # a row of tags goes; a tag inside a sentence is a word of it
        text = re.sub(rf"(?m)(?:{MARKUP['hashtags']}[ \t]*)+$", "", text)
        text = re.sub(MARKUP["hashtags"], lambda tag: tag[0][1:], text)
    for kind in sorted(job.rules.forbidden - {"hashtags"}):
        text = re.sub(MARKUP[kind], "", text)
    for mark, pattern, plain in [("—", r" *— *", ", "), ("!", r"!+", ".")]:
        text = re.sub(pattern, plain, text) if mark in job.rules.punctuation else text
    return "\n\n".join(part for each in paragraphs(text) for part in _split(each, job.rules.longest_paragraph))


def _split(paragraph: str, limit: int) -> Iterator[str]:
    found = paragraph.split("\n") if "\n" in paragraph else sentences(paragraph)  # a list is split between items
    if not limit or len(paragraph) <= limit or len(found) < 2:
        yield paragraph
        return
    cut = paragraph.index(found[len(found) // 2], len(found[0]))
    yield from _split(paragraph[:cut].strip(), limit)
    yield from _split(paragraph[cut:], limit)


def rewrite(model: Model, job: Job, passage: str, instruction: str, facts: list[str]) -> str:
    known = "".join(f"Fact: {fact}\n" for fact in facts)
    try:
        reply = model.extract(
            f"{known}Text: {passage}\n\n{instruction}",
            Rewrite,
            system="You are an editor. Use plain words and short sentences. Add no new facts.",
            max_tokens=200 + len(passage) // 2,
        )
    except ModelError as error:
        if error.reason not in ("invalid", "truncated"):
            raise
        return passage
    return tidy(job, reply.new_text) or passage


def edit(model: Model, job: Job, text: str, reviews: list[Review]) -> str:
    """Act on the reviews, the most important first."""
    text = tidy(job, text)
    passages: dict[str, list[Review]] = {}
    for review in by_priority([*reviews, *job.lint(text)]):
        if review.comment.startswith(MISSING):
            text = add_point(model, job, text, review.comment.removeprefix(MISSING))
        elif review.location in sentences(text) and review not in passages.setdefault(review.location, []):
            passages[review.location].append(review)
    for passage, found in list(passages.items())[:EDITS]:
        text = mend(model, job, text, passage, found)
    return fit(job, text)


def mend(model: Model, job: Job, text: str, passage: str, reviews: list[Review]) -> str:
    """Put one sentence right: with the source's own words, by a rewrite, or by cutting it."""
    hard = [review for review in job.lint(text) if review.location == passage]
    cut = without(text, passage)
    if any(review.profile == "examples" or review.comment == REPEATED for review in reviews):
        options = [cut]
    elif reviews[0].profile == "research":
        # Asked to correct a fact, a small model invents another. A key point that is lost here is added next round.
        claim = max(job.claims, key=lambda claim: overlap(passage, claim))
        usable = overlap(passage, claim) >= 0.3 and overlap(claim, cut) < 0.7
        options = [text.replace(passage, claim, 1)] * usable + [cut]
    else:
        problems = " ".join(review.comment for review in reviews)
        new = rewrite(model, job, passage, f"Rewrite the text to remove this fault. {problems}", [])
        rewritten = text.replace(passage, new, 1)
        options = [rewritten] * keeps_points(job, text, rewritten) + [cut] * bool(hard)
    return next((each for each in options if faults(job, each) <= faults(job, text) - bool(hard)), text)


def add_point(model: Model, job: Job, text: str, point: str) -> str:
    """Write a paragraph for a missing point. If the model's breaks a rule, the author's own sentence goes in."""
    written = rewrite(
        model, job, point, "Say this in one or two sentences, with the facts' figures.", job.evidence[point]
    )
    for paragraph in (written, tidy(job, point)):
        if overlap(point, paragraph) >= 0.5 and faults(job, longer := _insert(text, paragraph)) <= faults(job, text):
            return longer
    return text


def _insert(text: str, paragraph: str) -> str:
    found = paragraphs(text)
    if len(found) == 1 and len(all_of := sentences(text)) > 1:
        found = [text.rpartition(all_of[-1])[0].strip(), all_of[-1]]
    found.insert(max(1, len(found) - 1), paragraph)  # before the close
    return "\n\n".join(found)


def without(text: str, sentence: str) -> str:
    before, _, after = text.rpartition(sentence)
    return "\n\n".join(paragraphs(before + after.lstrip(" ")))


def keeps_points(job: Job, before: str, after: str) -> bool:
    return all(overlap(point, after) >= min(overlap(point, before) - 0.1, 0.7) for point in job.points)


def too_short(job: Job, text: str) -> bool:
    return any(size(text, unit) < least for unit, (least, _) in job.rules.length.items())


def too_long(job: Job, text: str) -> bool:
    return any(most and size(text, unit) > most for unit, (_, most) in job.rules.length.items())


def fit(job: Job, text: str) -> str:
    """Models cannot count. Code cuts the sentences that say least, or adds evidence that went unused."""
    wanted = " ".join([*job.evidence, *(claim for claims in job.evidence.values() for claim in claims)])

    def worth(sentence: str) -> float:
        rest = without(text, sentence)
        lost = len((terms(sentence) - terms(rest)) & terms(wanted)) + 3 * len(figures(sentence) - figures(rest))
        opens = any(each.startswith(sentence) and each != sentence for each in paragraphs(text))
        # What follows an opening sentence often leans on it.
        return (lost + 3 * opens + len(terms(sentence) & terms(wanted)) / 2) / len(sentence)

    while too_long(job, text):
        spare = [
            each for each in sentences(text)[1:-1] if each[0] != "#" and keeps_points(job, text, without(text, each))
        ]
        if not spare:
            break
        text = without(text, min(spare, key=worth))
    # A sentence of research is added only straight after the one that it follows there, so it keeps its meaning.
    for before, claim in pairwise(job.claims) if too_short(job, text) else ():
        anchor = next((each for each in sentences(text) if overlap(before, each) >= 0.6 and each[-1] == "."), "")
        if anchor and overlap(claim, text) < 0.7 and too_short(job, text):
            longer = tidy(job, text.replace(anchor, f"{anchor} {claim}", 1))
            text = longer if not too_long(job, longer) and faults(job, longer) <= faults(job, text) else text
    return text
