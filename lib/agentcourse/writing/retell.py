"""Write one paragraph afresh from its evidence.

Asked to correct a fact, a model may invent another, and one true sentence pasted in breaks the flow.
So a paragraph with a false claim, a missing point or too little in it is told again, without sight of the old one.
"""

import re

from agentcourse.errors import ModelError
from agentcourse.models import Model
from agentcourse.text import figures, is_whole, one_line, overlap, sentences
from agentcourse.writing.job import Job
from agentcourse.writing.lint import LIST_NUMBER, paragraphs, statements
from agentcourse.writing.tidy import tidy, without_repeats

ROUGH = r"(?i)[`|*>]|: \w+ \d|\b(um|uh|okay|you know)\b"  # markup, a table's row, or the fillers of speech


def home(job: Job, text: str, point: str) -> str:
    """The paragraph that tells a key point, or nothing."""
    facts = " ".join(job.evidence[point])

    def closeness(paragraph: str) -> float:
        said = " ".join(statements(paragraph))
        return overlap(point, said) + overlap(facts, said)

    best = max(paragraphs(text), key=closeness, default="")
    return best if closeness(best) >= 0.6 else ""


def untold(job: Job, points: list[str], text: str) -> list[str]:
    """The evidence for some key points that a text does not give."""
    facts = list(dict.fromkeys(fact for point in points for fact in job.evidence[point]))
    facts = list(filter(is_whole, facts)) or facts
    told, given = statements(text), figures(text)
    return [fact for fact in facts if figures(fact) - given or all(overlap(fact, each) < 0.5 for each in told)]


def retell(model: Model, job: Job, text: str, point: str, paragraph: str) -> str:
    """The text with a new paragraph for `point`, and for any other key point that `paragraph` told."""
    points = [each for each in job.evidence if each == point or (paragraph and home(job, text, each) == paragraph)]
    groups: dict[str, list[str]] = {}  # points that rest on the same passage are told together
    for each in points:
        groups.setdefault(" ".join(job.evidence[each]), []).append(each)
    rest, written = text.replace(paragraph, "", 1), []
    for group in groups.values():
        facts = untold(job, group, rest)
        written.append(_write(model, job, group, facts) if facts else " ".join(map(_closed, group)))
    return put(job, text, point, paragraph, "\n\n".join(written)) if all(written) else text


def put(job: Job, text: str, point: str, paragraph: str, new: str) -> str:
    """Replace a paragraph, keeping its heading or number, and the post's close. A new one goes in the points' order."""
    found = paragraphs(text)
    if paragraph:
        before = paragraph.partition(re.sub(LIST_NUMBER, "", statements(paragraph)[0]))[0]
        close = paragraph.rpartition(statements(paragraph)[-1])[2] if paragraph == found[-1] else ""
        found[found.index(paragraph)] = f"{before}{new}\n\n{close}"
    else:
        homes = [home(job, text, each) for each in list(job.evidence)[: list(job.evidence).index(point)]]
        found.insert(max((found.index(each) for each in homes if each), default=0) + 1, new)
    return without_repeats(job, tidy(job, "\n\n".join(found)))


def _write(model: Model, job: Job, points: list[str], facts: list[str]) -> str:
    """A small model bends the facts that it rewords, so it rewords only what cannot stand in a post as it is."""
    new = " ".join(map(_closed, facts))
    faulty = any(review.location for review in job.lint(tidy(job, new)))  # a long paragraph only needs splitting
    rough = faulty or not all(map(is_whole, facts)) or re.search(ROUGH, " ".join([*facts, *points]))
    if rough or model.is_large:
        reworded = _reword(model, job, points[0], new, count=min(len(facts), 3 * len(points)) + 1)
        if overlap(new, reworded) >= 0.2:  # it may have ignored the facts
            new = reworded
        elif rough:
            new = ""
    unsaid = [_closed(point) for point in points if not any(_says(point, each) for each in sentences(new))]
    return " ".join([*unsaid[:1], new, *unsaid[1:]]).strip()


def _says(point: str, sentence: str) -> bool:
    """A long sentence can have all of a point's words and be about something else."""
    return overlap(point, sentence) >= 0.75 and overlap(sentence, point) >= 0.35


def _closed(sentence: str) -> str:
    """An item of a list often has no full stop."""
    return f"{sentence}." if sentence[-1].isalnum() or sentence[-1] == "%" else sentence


def _reword(model: Model, job: Job, point: str, facts: str, count: int) -> str:
    task = f"Rewrite this as one paragraph of {count} short sentences. Keep its facts and figures, and add none."
    voice = one_line(f"{job.profile.files.get('character', '')} {job.parts.get('tone', '')}")[:600]
    try:
        reply = model.chat(
            f"{facts}\n\n{task} Begin by saying: {point}", system=voice, max_tokens=250 + len(facts) // 2
        )
    except ModelError as error:
        if not error.is_bad_reply:
            raise
        return ""
    return " ".join(statements(tidy(job, reply.text)))
