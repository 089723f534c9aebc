"""The whole job: read the sources, plan, send out the researchers, and compile what they found."""

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from pathlib import Path

from agentcourse.errors import CourseError, ModelError
from agentcourse.files import set_aside, write_text
from agentcourse.models import Model, meter
from agentcourse.research.brief import Brief, is_question, read_brief
from agentcourse.research.desk import ANSWER, Desk
from agentcourse.research.library import Document, Library
from agentcourse.research.report import Report
from agentcourse.research.researcher import Answer
from agentcourse.research.sources import Files, Repository, Source
from agentcourse.settings import log
from agentcourse.threads import parallel
from agentcourse.tracing import span

BUDGET = 25_000  # tokens
LEAST_PER_QUESTION = 2500
PER_POINT = 1200  # a key point takes one call
REPOSITORY = r"\w+://.+\.git/?|https://(github\.com|gitlab\.com|codeberg\.org)/[\w.-]+/[\w.-]+/?|git@.+:.+"
Review = Callable[[list[str]], list[str]]
Given = str | Path | Source


def as_source(given: Given, model: Model, output: Path | None = None) -> Source:
    if isinstance(given, Source):
        return given
    if re.fullmatch(REPOSITORY, str(given)):
        return Repository(str(given))
    if re.match(r"https?://", str(given)):
        from agentcourse.research.web import VIDEO, Page, Video

        return Video(str(given), model) if VIDEO.match(str(given)) else Page(str(given))
    return Files(given, output=output)


def open_memory(folder: Path) -> Library:
    (folder / ".memory").mkdir(parents=True, exist_ok=True)
    return Library(folder / ".memory" / "library.db")


def research(
    model: Model,
    topic: str | Path | Brief,
    sources: Sequence[Given] = (),
    folder: str | Path = "research",
    *,
    budget: int = BUDGET,
    review: Review | None = None,
) -> Report:
    """Write `folder/research.md`. With no `sources`, read the brief's links and search the web.

    `review` gets the planned questions, and returns the ones to research.
    """
    brief = topic if isinstance(topic, Brief) else read_brief(topic)
    report = find_answers(
        model, brief, [sources] if isinstance(sources, Given) else sources, Path(folder), budget, review
    )
    save(report, Path(folder))
    return report


def find_answers(
    model: Model,
    brief: Brief,
    sources: Sequence[Given],
    folder: Path,
    budget: int = BUDGET,
    review: Review | None = None,
) -> Report:
    if budget < LEAST_PER_QUESTION:
        raise CourseError(f"The budget must be at least {LEAST_PER_QUESTION:,} tokens.")
    opened = _open_sources(sources, brief, model, folder.resolve())
    with span("research"):
        desk = Desk(model, open_memory(folder), opened)
        with meter() as planning:
            questions = brief.questions or desk.plan(brief.topic)
        questions = list(dict.fromkeys(review(questions))) if review else questions
        affordable, share = _afford(questions, max(budget - planning.usage.tokens, LEAST_PER_QUESTION))
        answers = []
        size = 1 if model.name == "local" else 4  # the embedded model answers one request at a time
        for start in range(0, len(affordable), size):
            for found in parallel(
                partial(desk.answer, budget=share, topic=brief.topic),
                affordable[start : start + size],
            ):
                # Quotes that bear on a key point need not bear it out.
                words = ("No answer", "Answered") if is_question(found.question) else ("No quotes", "Quotes found")
                log.info(f"  {words[bool(found.text)]}: {found.question}")
                answers.append(found)
        answers += [Answer(question, gap="The token budget ran out.") for question in questions[len(affordable) :]]
    for error in desk.failures:
        if error.reason in ("unavailable", "max_cost") or not any(answer.text for answer in answers):
            raise ModelError(error.reason, f"{error} What was found is saved; run the same command to go on.")
    return Report(brief.topic, answers, desk.library, [problem for source in opened for problem in source.problems])


def _afford(questions: list[str], budget: int) -> tuple[list[str], int]:
    """Those that fit, and each question's share. Equal shares keep one researcher's speed from limiting another."""
    costs = accumulate(LEAST_PER_QUESTION if is_question(each) else PER_POINT for each in questions)
    fitting = [each for each, so_far in zip(questions, costs, strict=True) if so_far <= budget]
    asked = sum(map(is_question, fitting))
    return fitting, (budget - PER_POINT * (len(fitting) - asked)) // max(asked, 1)


def keep_video(model: Model, url: str, folder: Path) -> Document:
    """Read a video once. Later research in the folder includes it."""
    from agentcourse.research.web import Video

    document = next(Video(url, model).documents())
    open_memory(folder).note(f"video:{document.source}", json.dumps(vars(document)))
    return document


def compile_research(folder: Path) -> Report:
    """Write research.md from the latest saved answer to each question that was ever asked in the folder."""
    library = open_memory(folder)
    latest = {answer.question: answer for answer in map(ANSWER.validate_json, library.notes("answer:"))}
    save(report := Report("Research", list(latest.values()), library), folder)
    return report


def _open_sources(given: Sequence[Given], brief: Brief, model: Model, folder: Path) -> list[Source]:
    if not given:
        from agentcourse.research.search import WebSearch

        return [*(as_source(link, model) for link in brief.links), WebSearch(model)]
    sources = [as_source(each, model, folder) for each in given]
    files = [source for source in sources if isinstance(source, Files)]
    for source in files if len(files) > 1 else []:  # two folders may each hold a notes.md
        home = source.path if source.path.is_dir() else source.path.parent
        clash = [other for other in files if other is not source and other.path.name == source.path.name]
        source.prefix = source.prefix or f"{home.as_posix() if clash else home.name}/"
    return sources


def save(report: Report, folder: Path) -> None:
    path, text = folder / "research.md", report.markdown()
    if kept := set_aside(path, text.encode()):
        log.info(f"The earlier research.md is kept as {kept.name}.")
    write_text(path, text)
