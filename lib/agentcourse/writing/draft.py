"""The first draft. In a small window it is made a point at a time: each call has one job, and only its evidence."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from pydantic import Field, create_model

from agentcourse.models import Model
from agentcourse.models.choices import as_turns
from agentcourse.plumbing.markdown import fenced
from agentcourse.sources import Passage
from agentcourse.text import as_spelt, one_line, sentences
from agentcourse.verify.checker import evidence
from agentcourse.verify.saying import attempt, borrows
from agentcourse.writing.brief import Point
from agentcourse.writing.citations import marks, with_sources
from agentcourse.writing.frame import frame
from agentcourse.writing.job import Job
from agentcourse.writing.lint import as_shown, wording
from agentcourse.writing.retell import retell
from agentcourse.writing.sentence import SENTENCE, Told
from agentcourse.writing.whole import draft_whole

PARAGRAPH = 85
HEADER = "Give a heading for a text on this subject. Use at most eight of its words, and add none."
HEADINGS = {
    "Why did the old pump fail?": "Why the old pump failed",
    "The new pump halved our water bill, though it runs longer.": "The new pump halved the water bill",
    "How do you bleed a radiator without a key?": "Bleeding a radiator without a key",
    "Ness pier's two fires of 2019.": "Ness pier's two fires of 2019",
}


def draft(model: Model, job: Job, sample: int = 0) -> str:
    if model.is_roomy:
        return draft_whole(model, job, sample)
    words = (job.target_words - 2 * SENTENCE) // len(job.body)  # the opening and the closing have theirs
    body, cited = "", list[str]()
    spare = job.rules.headings - len(job.body)  # the profile may want more headings than there are points
    for point in job.body:
        found = list(laid_out(job, retell(model, job, point, words, body, sample), cited))
        found = [each for each in found if each not in body]  # two points may lead to one block of code
        for number, each in enumerate(found):
            is_spare = bool(number) and spare > 0 and each[0] not in "`#"
            if job.is_article and (not number or is_spare):
                body += f"\n\n## {heading(model, each if number else point.asked)}"
            body, spare = f"{body}\n\n{each}", spare - is_spare
    title = f"# {heading(model, job.brief.topic)}" if job.is_article else ""
    opening, closing = (frame(model, job, kind, body, sample) for kind in ("opening", "closing"))
    return with_sources("\n\n".join(filter(None, [title, opening, body.strip(), closing])), cited)


def heading(model: Model, subject: str) -> str:
    """One to a call. Asked for several, a small model gives them in any order."""
    said = as_spelt(one_line(attempt(model, as_turns(HEADINGS, subject), system=HEADER)), subject).strip('#". ')
    return said if said and not borrows(said, HEADINGS, subject) else subject.rstrip(".")


def laid_out(job: Job, told: Sequence[Told], cited: list[str] | None = None, is_more: bool = False) -> Iterator[str]:
    """A point's pieces as paragraphs. In an article, each further section of a source keeps its heading.

    Without "Planned work" or "October 28" above them, its facts would be taken for more of what came before.
    """
    is_first = not is_more
    for section, group in groupby(told, lambda each: each.section * job.is_marked_up):
        heading = f"### {section.replace(' > ', ': ')}"
        if section and not is_first and not wording(heading, job.rules):
            yield heading
        is_first = is_first and not section
        yield from _paragraphs(job, list(group), cited)


def _paragraphs(job: Job, told: Sequence[Told], cited: list[str] | None) -> Iterator[str]:
    """In an article, code adds the citations to `cited`, and copies the sources' code."""
    longest = job.rules.longest_paragraph or 6 * PARAGRAPH
    held: list[Told] = []
    for each, following in zip(told, [*told[1:], None], strict=False):
        held.append(each)
        text = " ".join(piece.text for piece in held)
        code = [quote for quote in each.quotes if quote.kind == "code" and job.is_marked_up][:2]
        is_full = (
            any(q.kind == "code" for q in each.quotes[-1:])
            or len(f"{text} {following and following.text}[10]") > longest
        )
        if following and not code and not is_full:
            continue
        text = as_shown(text, job.rules)
        if job.is_article and cited is not None:
            text += marks((quote for piece in held for quote in piece.quotes), cited)
        yield from (text, *(fenced(quote.code, quote.language) for quote in code))
        held = []


def paragraph(model: Model, job: Job, point: Point, passages: Sequence[Passage], words: int, sample: int = 0) -> str:
    """One paragraph in the profile's manner. It reads better than a retold one, and nothing has checked it."""
    most = max(1, round(words / SENTENCE))
    about = f"{job.about('audience', 'tone')}\n{job.bans}".strip()
    prompt = (
        f"{about}\n\nFacts:\n{evidence([quote for passage in passages for quote in passage.quotes])}\n\n"
        + f"Write one paragraph of the post. Its job: {point.text}\n"
        + "Use only the facts and figures above that serve that job, in your own words. "
        + f"Work out no new figure. Write at most {most} sentences, each with one fact and under 20 words."
    )
    return write_sentences(model, job, f"{prompt} {job.voice}", most, sample)  # a small model follows what it read last


def write_sentences(model: Model, job: Job, prompt: str, most: int, sample: int = 0, old: str = "") -> str:
    """The schema holds the model to a length, and leaves no room for "Sure, here is your paragraph"."""
    fields: dict[str, Any] = {"sentences": (list[str], Field(min_length=1, max_length=most))}
    schema, system = create_model("Text", **fields), job.profile.manner + job.profile.shown_examples * model.is_roomy
    reply: Any = model.extract(prompt.strip(), schema, system=system, max_tokens=100 + 90 * most, sample=sample)
    said = as_spelt(one_line(" ".join(reply.sentences)), prompt)
    new = " ".join(sentences(said)[:most])  # one item can hold a whole paragraph
    # A quotation mark ends a JSON string, so a sentence that needed one may stop short. It cannot replace a whole one.
    return "" if old.endswith((".", "?", "!", ":")) and new[-1:].isalnum() else new
