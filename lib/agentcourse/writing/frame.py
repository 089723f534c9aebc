"""The first line and the last. They are written from the author's words alone, so that they bring no new fact."""

from functools import partial

from agentcourse.models import Model
from agentcourse.models.base import Prompt
from agentcourse.models.choices import as_turns
from agentcourse.plumbing.markdown import plain
from agentcourse.sources.guidelines import kind_of, sections
from agentcourse.text import as_spelt, brought_in, one_line, sentences
from agentcourse.verify.checker import surely_supports
from agentcourse.verify.saying import attempt
from agentcourse.writing.brief import Point, as_question
from agentcourse.writing.job import Job
from agentcourse.writing.lint import prose_sentences
from agentcourse.writing.reviewer import is_sound, makes_point

LEAD = "Write an author's note as plain sentences for a post. Change as little as you can, and drop its label."
AS_IT_IS = "Write that note as one complete sentence. Change as little as you can, and reply with the sentence alone."
NOTES = {
    "The valve failed at the end of May.": "The valve failed at the end of May.",
    "Key lesson: spares are cheap -> stock them": "Spares are cheap, so stock them.",
    'The "dry run" problem: pump w/o water = lost seals': 'In a "dry run", a pump without water loses its seals.',
}
ASK, ADVISE = "Rule: End with one question for the reader.", "Rule: Close with what the reader should do."
EXAMPLES = {
    "opening": {
        "Topic: The Ness pump failure.\nAngle: Spare parts are cheaper than downtime.\n"
        "Rule: State the finding.": "Spare parts cost less than downtime, as the Ness pump failure shows.",
    },
    "closing": {
        f"Topic: What the Holm bridge closure of May 2019 teaches about inspections.\n{ASK}": "How do you handle "
        "inspections in your own work?",
        f"Topic: Backing up with tarn.\n{ADVISE}": "Try a backup with tarn on one of your own projects.",
        "Topic: The Ness pump failure.\nRule: Ask which spares readers keep.": "Which spares do you keep in stock?",
        f"Topic: Ness pier's two fires of 2019.\n{ADVISE}": "Check whether the same could happen to you.",
        f"Topic: Why night ferries became cheaper (report 4).\n{ASK}": "Have you noticed the difference on "
        "your own trips?",
        f"Topic: Keeping tarn's logs small (RFC 12).\n{ASK}": "What has worked for your own logs?",
    },
}


def frame(model: Model, job: Job, kind: str, body: str, sample: int = 0) -> str:
    """The opening or the closing: the first of two tries that is sound. A post can do without one."""
    asked, known = [point for point in job.brief.points if point.kind == kind], f"{job.guideline} {body}"
    # With only a topic to go on, a small model invents a moral for it. A question claims nothing.
    is_question = kind == "opening" and not asked
    ask = partial(as_question, model, job.brief.topic) if is_question else partial(_line, model, job, kind, asked)
    for number in (2 * sample, 2 * sample + 1):
        said = prose_sentences(ask(number))
        line = as_spelt("".join([plain(each).strip('"“”') for each in said if not each.endswith(":")][:1]), known)
        if not line or line in body or brought_in(line, known):
            continue
        if is_sound(model, job, line) and all(makes_point(model, job, line, point) for point in asked):
            return f"{line} {_angle(model, job) if is_question else ''}".strip()
    return ""


def _line(model: Model, job: Job, kind: str, asked: list[Point], sample: int) -> str:
    shape = sentences(one_line(sections(job.profile.files.get("structure", "")).get("", "")))
    # A structure is told in order, so its last sentence is about the closing.
    rule = " ".join([point.text for point in asked] or shape[-1:])
    about = job.about("angle") if kind == "opening" else job.about()
    task = f"Write only the {kind} line of a post, in under 20 words. Add no fact. {job.voice}"
    system = "\n\n".join(filter(None, [job.profile.voice, job.bans, task]))
    return attempt(model, as_turns(EXAMPLES[kind], f"{about}\nRule: {rule}"), 150, system, sample)


def _angle(model: Model, job: Job) -> str:
    """An angle that states something answers the opening question. One that gives orders does not."""
    angle = "".join(sentences(job.brief.about.get("angle", ""))[:1])
    return from_note(model, angle) if angle and kind_of(angle, model) == "claim" else ""


def from_note(model: Model, note: str) -> str:
    """The author's note as a sentence. Nothing, if the model took it for a question and answered from memory."""
    asks: list[tuple[Prompt, str]] = [(as_turns(NOTES, note), LEAD), (f"{note}\n\n{AS_IT_IS}", "")]
    tries = (as_spelt(one_line(attempt(model, prompt, system=system)), note) for prompt, system in asks)
    own = (note, note.partition(": ")[2])  # with its label, or without
    return next((each for each in tries if each and (each in own or surely_supports(model, note, each))), "")
