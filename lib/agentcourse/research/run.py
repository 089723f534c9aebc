"""The whole job: read the sources, plan, send out the researchers, and save what they found."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from agentcourse.errors import CourseError
from agentcourse.files import set_aside, write_text
from agentcourse.models import Model
from agentcourse.plumbing.settings import log
from agentcourse.research.brief import Brief, read_brief
from agentcourse.research.findings import Answer, Part
from agentcourse.research.floor import Floor
from agentcourse.research.limits import limits_for
from agentcourse.research.memory import Memory
from agentcourse.research.report import Report
from agentcourse.research.team import Team
from agentcourse.sources import Document, Source
from agentcourse.sources.handover import FORMAT, is_edited, saved_findings, stamp
from agentcourse.sources.opening import Given, as_sources, fill, name_of
from agentcourse.tracing import span

Review = Callable[[list[str]], list[str]]


def research(
    model: Model,
    topic: str | Path | Brief,
    sources: Given | Sequence[Given] = (),
    folder: str | Path = "research",
    *,
    budget: int | None = None,
    review: Review | None = None,
    floor: Floor | None = None,
) -> Report:
    """Write `folder/research.md`. With no `sources`, use the folder's earlier ones, or the brief's links and the web.

    `review` gets the planned questions, and returns the ones to research.
    """
    brief = topic if isinstance(topic, Brief) else read_brief(topic, model)
    report = find_answers(model, brief, sources, Path(folder), budget, review, floor)
    save(report, Path(folder))
    return report


def find_answers(
    model: Model,
    brief: Brief,
    given: Given | Sequence[Given],
    folder: Path,
    budget: int | None = None,
    review: Review | None = None,
    floor: Floor | None = None,
) -> Report:
    limits_for(model, budget=budget)  # too small a budget should fail before anything is read
    sources = as_sources(given, model, never=brief.file)
    with span("research"):
        memory = Memory(folder)
        sources = sources or _earlier_sources(memory, model, brief.file) or _web(brief, model)
        memory.note("sources", json.dumps([name_of(source) for source in sources]))
        memory.reopen("video")
        fill(memory, sources)
        log.info(f"Documents read: {len(memory.sources())}. Researching.")
        team = Team(model, memory, sources, floor)
        if team.searchable:
            memory.reopen("page")
        plans = [team.plan(question) for question in brief.questions]
        for point in brief.points:
            part = Part(point, is_point=True, topic=brief.topic, is_instruction=point in brief.instructions)
            plans.append(Answer(point, [part]))
        plans = plans or [team.plan(brief.topic, may_follow_up=True)]
        answers = team.answer(_reviewed(plans, review) if review else plans, budget)
    return Report(brief.topic, answers, memory, [problem for source in sources for problem in source.problems])


def _reviewed(plans: list[Answer], review: Review) -> list[Answer]:
    planned = [part.heading for plan in plans for part in plan.parts]
    wanted = list(dict.fromkeys(review(planned)))
    kept = [Answer(plan.question, [part for part in plan.parts if part.heading in wanted]) for plan in plans]
    own = [Answer(question, [Part(question)]) for question in wanted if question not in planned]
    if not wanted:
        raise CourseError("The review left no question, so nothing was researched.")
    return [plan for plan in kept if plan.parts] + own


def _earlier_sources(memory: Memory, model: Model | None, never: Path | None = None) -> list[Source]:
    names = [name for saved in memory.notes("sources") for name in json.loads(saved)]
    if not names or not all(names):  # a search has no name to be opened by
        return []
    log.info(f"Using this folder's earlier sources: {', '.join(Path(name).name or name for name in names)}")
    return as_sources(names, model, never)


def _web(brief: Brief, model: Model) -> list[Source]:
    from agentcourse.sources.websearch import WebSearch

    return [*as_sources(brief.links, model), WebSearch(model)]


def keep_video(model: Model, url: str, folder: Path) -> Document:
    """Read a video once. Later research in the folder includes it."""
    from agentcourse.sources.web import Video

    Memory(folder).keep("video", [document := next(Video(url, model).documents())])
    return document


def compile_research(folder: Path, given: Sequence[Given] = ()) -> Report:
    """Write research.md from every question that was asked in the folder, as far as its sources still stand."""
    memory = Memory(folder)
    if not memory.answers():
        raise CourseError("Nothing has been researched in this folder yet.")
    if sources := as_sources(given) or _earlier_sources(memory, None):
        for source in sources:
            source.stored = memory.stored
            memory.add(source.readable())
    else:  # what a search found cannot be read again, so the stored copies speak for it
        memory.add(filter(None, (memory.stored(q.source) for each in memory.answers() for q in each.quotes)))
    memory.reopen("video")
    save(report := Report("Research", memory.standing(), memory), folder)
    return report


def save(report: Report, folder: Path) -> None:
    """research.md is for people, and research.json for the writer."""
    path, data, text = folder / "research.md", folder / "research.json", report.markdown()
    if is_edited(folder) and saved_findings(folder).get("stamp") == stamp(text):
        log.info("Nothing new was found, so research.md stays as you edited it.")
        return
    if kept := set_aside(path, text.encode()):
        log.info(f"The earlier research.md is kept as {kept.name}.")
    saved = {"format": FORMAT, "stamp": stamp(text), "documents": report.library.sources(), **report.as_json()}
    write_text(data, json.dumps(saved, indent=1, ensure_ascii=False))
    write_text(path, text)
