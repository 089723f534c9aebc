"""A person's feedback: split it into requests, apply each, check each, and say which were not done."""

import re
from dataclasses import replace
from itertools import chain

from pydantic import Field

from agentcourse.errors import unless_bad_reply
from agentcourse.models import Model, Schema
from agentcourse.models.choices import as_turns, sort
from agentcourse.text import one_line, sentences
from agentcourse.verify.checker import surely_supports
from agentcourse.verify.saying import attempt, borrows
from agentcourse.writing.draft import write_sentences
from agentcourse.writing.editor import TRIES, edit, evidence_near
from agentcourse.writing.job import Job
from agentcourse.writing.lint import MARKS, Review, lint, paragraphs, size
from agentcourse.writing.places import PLACE, by_subject, find, insert
from agentcourse.writing.reviewer import is_sound
from agentcourse.writing.whole import amend
from agentcourse.writing.wording import QUOTED, exact_forms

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
    action = "reword everything" if job.rules.voice != before.voice else _action(model, request)
    if action in ("shorten", "lengthen"):
        new, _ = _resize(model, job, text, size(text, "words") // (-6 if action == "shorten" else 6), "words")
        return new, new != text, False  # no amount was named, so any will do
    new = text
    if model.is_roomy:
        new = _amended(model, job, text, request)
    elif action == "reword everything":
        for old in (re.sub(MARKS, "", each, count=1) for each in paragraphs(text)):
            new = new.replace(old, rewrite(model, job, old, request, facts=False), 1)
    elif action == "add":
        at_end = model.agrees(f'An editor says: "{request}"\n\nShould it go at the very end?')
        new = insert(text, added, last=at_end) if (added := _addition(model, text, request)) else text
    else:
        new = _change(model, job, text, request, action)
    return new, new != text, new != text and (action == "reword everything" or bool(forms))


def _amended(model: Model, job: Job, text: str, request: str) -> str:
    """The model finds the parts itself. A try stands if it did what was asked, and what is new passes the checks."""
    for sample in range(TRIES):
        with unless_bad_reply():
            new = amend(model, job, text, f"The author asks for this, which outranks all else: {request}", sample)
            written = "\n\n".join(each for each in paragraphs(new) if each not in text)
            if new != text and _did(model, text, new, request) and is_sound(model, job, written, text):
                return new
    return text


def _action(model: Model, request: str) -> str:
    action = sort(model, request, SORTER, ACTIONS)
    removes = f'An editor says: "{request}"\n\nDo they ask for a part to be removed?'
    is_doubtful = action == "delete" and not model.agrees(removes)  # nothing is deleted on one opinion
    is_local = action in ("shorten", "lengthen", "reword everything") and re.search(PLACE, request)
    return "reword one part" if is_doubtful or is_local else action


def _change(model: Model, job: Job, text: str, request: str, action: str) -> str:
    """Move, delete or rewrite the one part that a request is about."""
    if not (part := find(model, text, request)):
        return text
    if action not in ("reword one part", "correct a fact") and (moved := _move(text, part, action)) != text:
        return moved
    if action.startswith("move") and not re.search(PLACE, request):
        # "Start with…" names where it goes. What goes there is a part of the post, or else new.
        if other := by_subject(model, text, request):
            return _move(text, other, action)
        if added := _addition(model, text, request):
            return _move(insert(text, added), added, action)
    if action == "delete":
        return text
    old = re.sub(MARKS, "", part, count=1)
    return text.replace(old, rewrite(model, job, old, request, facts=action == "correct a fact"), 1)


def _addition(model: Model, text: str, request: str) -> str:
    """The author's own statement, as it should stand in the post."""
    tries = (one_line(attempt(model, as_turns(ADDITIONS, request), system=ADDER, sample=n)) for n in range(TRIES))
    fresh = (each for each in tries if each not in text and not borrows(each, ADDITIONS, request))
    dictated = re.findall(QUOTED, request)
    return next((each for each in chain(fresh, dictated) if _did(model, "", each, request)), "")


def _did(model: Model, old: str, new: str, request: str) -> bool:
    change = f"Before: {old}\nAfter: {new}" if old else f"Added to a post: {new}"
    question = f'{change}\n\nThe editor asked: "{request}"\nDoes the new text do what was asked?'
    return model.agrees(question)


def rewrite(model: Model, job: Job, old: str, request: str, facts: bool = True) -> str:
    """A passage as the request would have it, or as it was if no try both did that and passed the checks.

    A matter of wording is shown no `facts`, since a model drifts towards them, and may say nothing new.
    """
    given = f"Facts:\n{evidence_near(job, '', f'{request} {old}')}\n\n" if facts else ""
    prompt = (
        f"{given}A passage of the post: {old}\n\nRewrite it as the editor asks: {request} {job.voice_for(given + old)}"
    )
    for sample in range(TRIES):
        new = write_sentences(model, job, prompt, len(sentences(old)) + facts, sample, old)
        if not new or new == one_line(old) or not _did(model, old, new, request) or not is_sound(model, job, new, old):
            continue
        if facts or new.endswith("?") or (not old.endswith("?") and surely_supports(model, old, new)):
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


def _move(text: str, part: str, where: str) -> str:
    before, _, after = text.partition(part)
    gap = "\n\n" if before.endswith("\n") or after.startswith("\n") else " "
    rest = f"{before.rstrip()}{gap}{after.lstrip()}".strip()
    if not paragraphs(rest):
        return text
    if where == "move to the start":
        return rest.replace(anchor := paragraphs(rest)[0], f"{part}\n\n{anchor}", 1)
    return rest if where == "delete" else insert(rest, part, last=True)
