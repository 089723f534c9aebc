"""A person's feedback: split it into requests, apply each, check each, and say which were not done."""

import re
from dataclasses import replace

from pydantic import Field

from agentcourse.models import Model, Schema
from agentcourse.models.choices import as_turns, sort
from agentcourse.plumbing.markdown import plain
from agentcourse.text import one_line, sentences
from agentcourse.verify.checker import supports
from agentcourse.verify.saying import attempt, borrows
from agentcourse.writing.draft import write_sentences
from agentcourse.writing.editor import TRIES, edit, evidence_near, insert
from agentcourse.writing.job import Job
from agentcourse.writing.lint import MARKS, Review, lint, paragraphs, prose_sentences, size
from agentcourse.writing.reviewer import is_sound
from agentcourse.writing.wording import exact_forms

SORTER = "Say what an editor's request asks you to do with a post."
ACTIONS = {
    "Way too wordy": "shorten",
    "Say that it was on a Monday": "add",
    "Needs more detail overall": "lengthen",
    "Lead with the price": "move to the start",
    "The history belongs at the bottom": "move to the end",
    "Lose the closing question": "delete",
    "The second sentence is clumsy": "reword one part",
    "Sound more confident": "reword everything",
    "Give the exact date of the flood": "correct a fact",
    "The ending would work better up front": "move to the start",
    "Finish on a warning": "reword one part",
    "Avoid the passive": "reword everything",
    "Pick plainer words": "reword everything",
    "Thank the night shift": "add",
}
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
ORDINALS = {"first": 0, "opening": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "last": -1, "closing": -1}
PLACE = rf"(?i)\b({'|'.join(ORDINALS)}) (paragraph|sentence|line)|\b(paragraph|sentence) ([1-9]\d*)"
ADDER = "An editor asks for something to be added to a post. Write only the words to add."
ADDITIONS = {
    "Say that it was on a Monday": "It was on a Monday.",
    "Sign off with @holmferry": "@holmferry",
    "mention that the slides are coming soon": "The slides are coming soon.",
}


class Requests(Schema):
    requests: list[str] = Field(min_length=1, max_length=8)
    """Each separate change that is asked for, in the same words."""


def split(model: Model, feedback: str) -> list[str]:
    if not re.search(r"[.,;\n] *\S| and ", feedback.strip()):
        return [one_line(feedback)]
    asked = model.extract(f"Feedback on a post: {feedback}\n\nList the changes that it asks for.", Requests)
    return list(dict.fromkeys(map(one_line, asked.requests)))


def apply(model: Model, job: Job, text: str, request: str) -> tuple[str, bool, bool]:
    """The new text, whether the request was carried out, and whether it is a preference that lasts."""
    forms, before = exact_forms(model, request), job.rules
    for form in forms:
        if once := re.fullmatch(r"(Remove|Add): (\d+) (\w+)", form):
            return *_resize(model, job, text, int(once[2]) * (1 if once[1] == "Add" else -1), once[3]), False
    for form in forms:
        job.brief.constrain(None, form)
    # A rule that only allows something changes no word, so the request that brought it must still be carried out.
    allows = forms != [request] and all(re.fullmatch(r".*: yes|Allowed.*|Voice: (we|I)", form) for form in forms)
    if forms and not allows:
        for sample in range(TRIES):
            text = edit(model, job, text, _broken(job, text), sample)
        return text, not _broken(job, text), True
    action = "reword everything" if job.rules.voice != before.voice else sort(model, request, SORTER, ACTIONS)
    removes = f'An editor says: "{request}"\n\nDo they ask for a part to be removed?'
    if action == "delete" and model.chance_of_yes(removes) < 0.5:  # nothing is deleted on one opinion
        action = "reword one part"
    if action in ("shorten", "lengthen"):
        return *_resize(model, job, text, size(text, "words") // (-6 if action == "shorten" else 6), "words"), False
    new = text
    if action == "reword everything":
        for old in (re.sub(MARKS, "", each, count=1) for each in paragraphs(text)):
            reworded = rewrite(model, job, old, request, facts=False)
            # A change of style says nothing new, and leaves a question a question.
            if reworded.endswith("?") if old.endswith("?") else reworded != old and supports(model, old, reworded):
                new = new.replace(old, reworded, 1)
    elif action == "add":
        new = _add(model, text, request)
    elif part := _about(model, text, request):
        new = text if action in ("reword one part", "correct a fact") else _move(text, part, action)
        if new == text and action != "delete":  # a part that already stands where it should go needs other words
            old = re.sub(MARKS, "", part, count=1)
            new = text.replace(old, rewrite(model, job, old, request, facts=action == "correct a fact"), 1)
    return new, new != text, new != text and (action == "reword everything" or bool(forms))


def _add(model: Model, text: str, request: str) -> str:
    """The author's own statement, as a paragraph: at the end if they say so, or else before the closing."""
    new = one_line(attempt(model, as_turns(ADDITIONS, request), system=ADDER))
    if not new or new in text or borrows(new, ADDITIONS, request) or not _did(model, "", new, request):
        return text
    at_end = model.chance_of_yes(f'An editor says: "{request}"\n\nShould it go at the very end?') >= 0.5
    return insert(text, new, last=at_end)


def _did(model: Model, old: str, new: str, request: str) -> bool:
    change = f"Before: {old}\nAfter: {new}" if old else f"Added to a post: {new}"
    question = f'{change}\n\nThe editor asked: "{request}"\nDoes the new text do what was asked?'
    return model.chance_of_yes(question) >= 0.5


def rewrite(model: Model, job: Job, old: str, request: str, facts: bool = True) -> str:
    """A passage as the request would have it, or as it was if no try both did that and passed the checks.

    Shown the `facts` for a matter of wording, a model drifts towards them.
    """
    given = f"Facts:\n{evidence_near(job, '', f'{request} {old}')}\n\n" if facts else ""
    prompt = f"{given}A passage of the post: {old}\n\nRewrite it as the editor asks: {request}"
    for sample in range(TRIES):
        new = write_sentences(model, job, prompt, len(sentences(old)) + 1, sample)
        if new and new != one_line(old) and _did(model, old, new, request) and is_sound(model, job, new):
            return new
    return old


def _broken(job: Job, text: str) -> list[Review]:
    return [each for each in lint(text, job.rules) if each.kind != "paragraph"]


def _resize(model: Model, job: Job, text: str, change: int, unit: str) -> tuple[str, bool]:
    """A limit that holds for this edit only."""
    wanted = max(1, size(text, unit) + change)
    rules = replace(job.rules, length={unit: (wanted, 0) if change > 0 else (0, wanted)})
    once = replace(job, brief=replace(job.brief, rules=rules))
    for sample in range(TRIES):
        wrong = [each for each in lint(text, rules) if each.kind in ("too long", "too short")]
        text = edit(model, once, text, wrong, sample)
    return text, size(text, unit) >= wanted if change > 0 else size(text, unit) <= wanted


def _about(model: Model, text: str, request: str) -> str:
    """The paragraph or sentence that a request is about. Nothing, if that is in doubt."""
    if named := re.findall(PLACE, request):  # counting is code's job: a small model takes "last" for "second"
        ordinal, unit, numbered, number = named[0]
        found = prose_sentences(text) if "sentence" in (unit + numbered).lower() else paragraphs(text)
        index = ORDINALS[ordinal.lower()] if ordinal else int(number) - 1
        return "".join(found[index:][:1]) * (len(named) == 1)  # one place inside another needs --passage
    if (place := sort(model, request, PLACER, PLACES)) != "some subject":
        return "".join(paragraphs(text)[:1] if place == "the opening" else paragraphs(text)[-1:])
    subject = one_line(attempt(model, as_turns(SUBJECTS, request), system=FINDER))
    # Asked to choose from a list, a small model takes the first.
    question = f'Is the text above about this: "{subject}"?'
    chances = {each: model.chance_of_yes(f"{plain(each)}\n\n{question}") for each in paragraphs(text)}
    best = max(chances, key=chances.__getitem__, default="")
    return best if chances.get(best, 0) >= 0.5 else ""


def _move(text: str, part: str, where: str) -> str:
    before, _, after = text.partition(part)
    gap = "\n\n" if before.endswith("\n") or after.startswith("\n") else " "
    rest = f"{before.rstrip()}{gap}{after.lstrip()}".strip()
    if not paragraphs(rest):
        return text
    if where == "move to the start":
        return rest.replace(anchor := paragraphs(rest)[0], f"{part}\n\n{anchor}", 1)
    return rest if where == "delete" else insert(rest, part, last=True)
