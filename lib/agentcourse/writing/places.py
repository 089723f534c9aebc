"""Places in a post: which part a request or a point is about, and how to put a part in or take one out."""

import re

from agentcourse.models import Model
from agentcourse.models.choices import as_turns, sort
from agentcourse.plumbing.markdown import blocks, plain
from agentcourse.text import leans_back, one_line, overlap, sentences
from agentcourse.verify.checker import mentioning
from agentcourse.verify.saying import attempt
from agentcourse.writing.brief import Point
from agentcourse.writing.job import Job
from agentcourse.writing.lint import MARKS, paragraphs, prose_sentences, words

PLACER = "An editor comments on a post. Say which part the comment is about, as the post stands now."
PLACES = {
    "Lead with the price": "some subject",
    "Lose the sign-off": "the ending",
    "The hook is weak": "the opening",
    "The bit on the old pump belongs at the bottom": "some subject",
    "Finish on a warning": "the ending",
    "Give the exact date of the flood": "some subject",
    "The start drags": "the opening",
}
FINDER = "An editor comments on a post. Copy the subject of the part that is meant."
SUBJECTS = {
    "Lead with the price": "the price",
    "The bit on the old pump belongs at the bottom": "the old pump",
    "Give the exact date of the flood": "the flood",
}
ORDINALS = {"first": 0, "opening": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "last": -1}
ORDINALS |= {"final": -1, "closing": -1}
PLACE = rf"(?i)\b({'|'.join(ORDINALS)}) (paragraph|sentence|line)|\b(paragraph|sentence) ([1-9]\d*)"


def find(model: Model, text: str, request: str) -> str:
    """The paragraph or sentence that a request is about. Nothing, if that is in doubt."""
    if named := re.findall(PLACE, request):  # counting is code's job: a small model takes "last" for "second"
        ordinal, unit, numbered, number = named[0]
        found = prose_sentences(text) if "sentence" in (unit + numbered).lower() else paragraphs(text)
        index = ORDINALS[ordinal.lower()] if ordinal else int(number) - 1
        return "".join(found[index:][:1]) * (len(named) == 1)  # one place inside another needs --passage
    if (place := sort(model, request, PLACER, PLACES)) != "some subject":
        return "".join(paragraphs(text)[:1] if place == "the opening" else paragraphs(text)[-1:])
    return by_subject(model, text, request)


def by_subject(model: Model, text: str, request: str) -> str:
    """Asked to choose from a list, a small model takes the first. So it sees one paragraph at a time."""
    subject = one_line(attempt(model, as_turns(SUBJECTS, request), system=FINDER))
    body = paragraphs(text)[1:-1] or paragraphs(text)  # an opening and a closing touch on every subject
    chances = {each: mentioning(model, plain(each), subject) for each in body}
    best = max(chances, key=chances.__getitem__, default="")
    return best if chances.get(best, 0) >= 0.5 else ""


def home(job: Job, text: str, point: Point) -> str:
    """The paragraph that is most like a point and its evidence."""
    facts = " ".join(each.text for each in job.evidence.get(point.text, [])[:2])
    middle = paragraphs(text)[1:-1] or paragraphs(text) or [""]
    return max(middle, key=lambda each: overlap(point.text, each) + overlap(each, facts))


def section_of(job: Job, body: str, point: Point) -> tuple[int, int]:
    """Where the text under a point's heading starts and ends. The closing belongs to no section."""
    headings = [each for each in blocks(body) if each.kind == "heading" and each.level == 2]
    closing = len(insert(body, "\0").partition("\0")[0].rstrip())
    ends = [*(len(body[: each.start].rstrip()) for each in headings[1:]), closing]
    spans = [(each.end, max(each.end, end)) for each, end in zip(headings, ends, strict=False)]
    likeness = [(overlap(each.content, point.text), job.body.index(point) == n) for n, each in enumerate(headings)]
    return spans[likeness.index(max(likeness))] if headings else (closing, closing)


def insert(text: str, new: str, last: bool = False) -> str:
    before, closing, after = text.rpartition("".join(paragraphs(text)[-1:]) or "\0")
    return f"{before}{closing}\n\n{new}{after}" if last or not before else f"{before}{new}\n\n{closing}{after}"


def drop(text: str, sentence: str) -> str:
    """Remove the last copy of a sentence, unless its neighbours need it."""
    before, _, after = text.rpartition(old := re.sub(MARKS, "", sentence, count=1))
    following = "".join(sentences(after.partition("\n\n")[0])[:1])
    alone = not before.rpartition("\n")[2].strip() and not words(re.sub(MARKS, "", following))
    if before.rstrip().endswith(":") and alone or old.endswith(":") or leans_back(following):
        return text
    if alone:
        return f"{before.rstrip()}\n\n{after.partition(following)[2].lstrip() if following else after.lstrip()}".strip()
    return before + after.lstrip(" ") if words(re.sub(MARKS, "", following)) else before.rstrip(" ") + after
