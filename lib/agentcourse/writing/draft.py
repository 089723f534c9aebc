"""The first draft, a point at a time: each call has one job, and only the evidence for it."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import batched, groupby
from typing import Any

from pydantic import Field, create_model

from agentcourse.models import Model
from agentcourse.plumbing.markdown import escaped, fenced
from agentcourse.sources import Passage
from agentcourse.text import as_spelt, one_line, overlap, sentences
from agentcourse.verify.checker import evidence
from agentcourse.writing.brief import Point
from agentcourse.writing.frame import frame, is_roomy
from agentcourse.writing.job import Job
from agentcourse.writing.lint import SOURCES, as_shown, wording
from agentcourse.writing.retell import retell
from agentcourse.writing.sentence import SENTENCE, Told

PARAGRAPH = 85


def draft(model: Model, job: Job, sample: int = 0) -> str:
    words = (job.target_words - 2 * SENTENCE) // len(job.body)  # the opening and the closing have theirs
    title, headings = _outline(model, job, sample) if job.is_article else ("", [])
    body, cited = "", list[str]()
    for point in job.body:
        found = list(laid_out(job, tell(model, job, point, words, body, sample), cited))
        found = [each for each in found if each not in body]  # two points may lead to one block of code
        for number, each in enumerate(found):
            # A heading for each point, and any that the profile wants besides for the first point's paragraphs.
            is_due = not number or (len(headings) > len(job.body) - 1 - job.body.index(point) and each[0] not in "`#")
            body += f"\n\n## {headings.pop(0)}" if headings and is_due else ""
            body += f"\n\n{each}"
        del headings[: not found]
    opening, closing = (frame(model, job, kind, body, sample) for kind in ("opening", "closing"))
    return "\n\n".join(filter(None, [title, opening, body.strip(), closing])) + sources(cited)


def sources(cited: Sequence[str]) -> str:
    return SOURCES * bool(cited) + "".join(f"\n{number}. {escaped(place)}" for number, place in enumerate(cited, 1))


def tell(
    model: Model, job: Job, point: Point, words: int, so_far: str = "", sample: int = 0, is_made: bool = False
) -> list[Told]:
    """About so many words on a point, or more on one that `is_made`. Each piece has the quotes behind it."""
    if not is_roomy(model):
        return retell(model, job, point, words, so_far, sample, is_made)
    passages, found = job.evidence[point.text], list[Told]()
    count = max(1, min(math.ceil(words / PARAGRAPH), len(passages)))
    for some in list(batched(passages, len(passages) // count or 1, strict=False))[:count] or [()]:
        task = Point(f"Add what this source says about: {point.text}", "instruction") if found or is_made else point
        before = "\n\n".join([so_far, *(each.text for each in found)])
        text = paragraph(model, job, task, some, min(words // count, PARAGRAPH), before, sample)
        found.append(Told(text, tuple(quote for each in some for quote in each.quotes)))
    return found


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
    is_article, longest = job.is_article, job.rules.longest_paragraph or 6 * PARAGRAPH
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
        for place in dict.fromkeys(quote.cited_as for piece in held for quote in piece.quotes):
            if is_article and cited is not None:
                cited += [place] * (place not in cited)
                text += f"[{cited.index(place) + 1}]"
        yield from (text, *(fenced(quote.code, quote.language) for quote in code))
        held = []


def paragraph(
    model: Model, job: Job, point: Point, passages: Sequence[Passage], words: int, so_far: str = "", sample: int = 0
) -> str:
    """A whole paragraph in one call. It reads better than a retold one, if the model can keep to the facts."""
    most, roomy = max(1, round(words / SENTENCE)), is_roomy(model)
    about = f"{job.about('audience', 'tone', *['angle'] * roomy)}\n{job.bans}".strip()
    prompt = (
        f"{about}\n\nFacts:\n{evidence([quote for passage in passages for quote in passage.quotes])}\n\n"
        + f"The post so far:\n{so_far.strip()}\n\n" * bool(so_far.strip() and roomy)
        + f"Write one paragraph of the post. Its job: {point.text}\n"
        + "Use only the facts and figures above that serve that job, in your own words. "
        + f"Work out no new figure. Write at most {most} sentences, each with one fact and under 20 words."
    )
    return write_sentences(model, job, f"{prompt} {job.voice}", most, sample)  # a small model follows what it read last


def write_sentences(model: Model, job: Job, prompt: str, most: int, sample: int = 0, old: str = "") -> str:
    """The schema holds the model to a length, and leaves no room for "Sure, here is your paragraph"."""
    fields: dict[str, Any] = {"sentences": (list[str], Field(min_length=1, max_length=most))}
    schema, system = create_model("Text", **fields), job.profile.style(is_roomy(model))
    reply: Any = model.extract(prompt.strip(), schema, system=system, max_tokens=100 + 90 * most, sample=sample)
    said = as_spelt(one_line(" ".join(reply.sentences)), prompt)
    new = " ".join(sentences(said)[:most])  # one item can hold a whole paragraph
    # A quotation mark ends a JSON string, so a sentence that needed one may stop short. It cannot replace a whole one.
    return "" if old.endswith((".", "?", "!", ":")) and new[-1:].isalnum() else new


def _outline(model: Model, job: Job, sample: int) -> tuple[str, list[str]]:
    count = max(len(job.body), job.rules.headings)
    fields: dict[str, Any] = {"title": (str, ...), "headings": (list[str], Field(min_length=count, max_length=count))}
    listed = "\n".join(f"{number}. {point.text}" for number, point in enumerate(job.body, 1))
    task = "Give the article a title, and each section a heading of at most six words."
    prompt = f"{job.about()}\n{job.bans}".strip() + f"\n\n{listed}\n\n{task}"
    outline: Any = model.extract(prompt, create_model("Outline", **fields), max_tokens=100 + 30 * count, sample=sample)
    lines = (outline.title, *outline.headings)
    title, *headings = (as_spelt(one_line(each).lstrip("# "), job.guideline) for each in lines)
    ordered = []  # a small model gives them in any order
    for point in job.body:
        ordered.append(best := max(headings, key=partial(overlap, text=point.text)))
        headings.remove(best)
    return f"# {title}", [*ordered, *headings]
