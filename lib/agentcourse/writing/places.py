"""Which part of a post a request is about."""

import re

from agentcourse.models import Model
from agentcourse.models.choices import as_turns, sort
from agentcourse.plumbing.markdown import plain
from agentcourse.text import one_line
from agentcourse.verify.saying import attempt
from agentcourse.writing.lint import paragraphs, prose_sentences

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
    question = f'Does the text above mention this: "{subject}"?'
    chances = {each: model.chance_of_yes(f"{plain(each)}\n\n{question}") for each in body}
    best = max(chances, key=chances.__getitem__, default="")
    return best if chances.get(best, 0) >= 0.5 else ""
