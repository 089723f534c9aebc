"""The changes to a text that need no model."""

import re
from collections.abc import Iterator

from agentcourse.text import figures, keywords, leans_back, overlap, sentence_runs, sentences, stem, terms
from agentcourse.writing.job import Job
from agentcourse.writing.lint import LIST_NUMBER, MARKUP, PLACEHOLDER, PREAMBLE, REPEATED, paragraphs, size


def tidy(job: Job, text: str) -> str:
    """Remove a preamble, labels and forbidden marks, and split long paragraphs."""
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
    text = re.sub(r"(?m)^ *(?:\d+[.)]|[-*•]) *(?:\n|\Z)", "", text)  # a list item with nothing in it
    text = re.sub(r"(?m)^## .*\s*(?=^## |\Z)", "", text)  # a heading with nothing under it
    return "\n\n".join(part for each in paragraphs(text) for part in _split(each, job.rules.longest_paragraph))


def _split(paragraph: str, limit: int) -> Iterator[str]:
    found = paragraph.split("\n") if "\n" in paragraph else sentences(paragraph)  # a list is split between items
    if not limit or len(paragraph) <= limit or len(found) < 2:
        yield paragraph
        return
    # Near the middle, and not before "This…", which belongs with what it points at.
    middle = min(range(1, len(found)), key=lambda n: abs(n - len(found) / 2) + 1.5 * leans_back(found[n]))
    cut = paragraph.index(found[middle], sum(map(len, found[:middle])))
    yield from _split(paragraph[:cut].strip(), limit)
    yield from _split(paragraph[cut:], limit)


def without(text: str, sentence: str) -> str:
    before, found, after = text.rpartition(sentence)
    if (number := re.match(LIST_NUMBER, sentence)) and re.match(r" *\n? *[^\s\d]", after):
        before, after = before + number[0], after.lstrip()  # the rest of a list's item keeps its number
    return "\n\n".join(paragraphs(before + after.lstrip(" "))) if found else text


def cut(text: str, sentence: str) -> str:
    """Remove a sentence, and the ones after it that make no sense alone."""
    found = next((sentences(each) for each in reversed(paragraphs(text)) if sentence in sentences(each)), [sentence])
    for each in found[found.index(sentence) :]:
        if each != sentence and not leans_back(each):
            break
        text = without(text, each)
    return text


def without_repeats(job: Job, text: str) -> str:
    for review in job.lint(text):
        if review.comment != REPEATED:
            continue
        sentence = review.location
        # A paragraph needs its opening sentence, so there it is the earlier copy that goes.
        if f"\n\n{sentence} " in text and text.partition(sentence)[0].endswith(" "):
            text = "\n\n".join(paragraphs(re.sub(f"{re.escape(sentence)} *", "", text, count=1)))
        else:
            text = without(text, sentence)
    return text


def keeps_points(job: Job, before: str, after: str) -> bool:
    """Whether the key points' words are still there, apart from banned ones, which have to go."""
    points = [_allowed_words(job, point) for point in job.points]

    def best(point: str, text: str, size: int) -> float:
        return max(overlap(point, run) for run in sentence_runs(text, size))

    # Words that are left scattered over the post do not make up for the sentences that made the point.
    return all(best(point, after, n) >= min(best(point, before, n) - 0.1, 0.7) for point in points for n in (1, 3))


def _allowed_words(job: Job, point: str) -> str:
    # A ban on "cutting-edge" is no ban on "cutting".
    banned = {term for phrase in job.rules.words if terms(phrase) <= terms(point) for term in terms(phrase)}
    return " ".join(word for word in keywords(point) if stem(word) not in banned)


def too_short(job: Job, text: str) -> bool:
    return any(size(text, unit) < least for unit, (least, _) in job.rules.length.items())


def too_long(job: Job, text: str) -> bool:
    return any(most and size(text, unit) > most for unit, (_, most) in job.rules.length.items())


def shorten(job: Job, text: str) -> str:
    """Models cannot count, so code cuts the sentences that say least for their length."""
    wanted = terms(" ".join([*job.evidence, job.facts()]))

    def worth(sentence: str) -> float:
        rest = cut(text, sentence)
        lost = len((terms(text) - terms(rest)) & wanted) + 3 * len(figures(text) - figures(rest))
        opens = any(each.startswith(sentence) and each != sentence for each in paragraphs(text))
        return (lost + 3 * opens + len(terms(sentence) & wanted) / 2) / (len(text) - len(rest) or 1)

    while too_long(job, text):
        spare = sorted((each for each in sentences(text)[1:-1] if each[0] != "#"), key=worth)
        cuts = (cut(text, each) for each in [*spare, sentences(text)[-1]])  # the close goes before a key point does
        if (shorter := next((each for each in cuts if keeps_points(job, text, each)), text)) == text:
            break
        text = shorter
    return text
