"""The whole job: read the sources, plan, send out the researchers, and compile what they found."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from pydantic import TypeAdapter

from agentcourse.errors import CourseError, ModelError
from agentcourse.files import numbered, write_text
from agentcourse.models import Model, meter
from agentcourse.models.messages import digest
from agentcourse.research.brief import Brief, read_brief
from agentcourse.research.library import Library
from agentcourse.research.planner import plan_questions
from agentcourse.research.report import Report
from agentcourse.research.researcher import Answer, investigate
from agentcourse.research.sources import Files, Repository, Source, fill
from agentcourse.settings import log
from agentcourse.threads import parallel
from agentcourse.tracing import span

LEAST_PER_QUESTION = 2000  # tokens
REPOSITORY = r"\w+://.+\.git/?|https://(github\.com|gitlab\.com|codeberg\.org)/[\w.-]+/[\w.-]+/?|git@.+:.+"
ANSWER = TypeAdapter(Answer)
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
    budget: int = 25_000,
    review: Callable[[list[str]], list[str]] | None = None,
) -> Report:
    """Write `folder/research.md`. With no `sources`, read the brief's links and search the web.

    `review` gets the planned questions, and returns the ones to research.
    """
    brief = topic if isinstance(topic, Brief) else read_brief(topic)
    folder = Path(folder).resolve()
    if budget < LEAST_PER_QUESTION:
        raise CourseError(f"The budget must be at least {LEAST_PER_QUESTION:,} tokens.")
    opened = _open_sources([sources] if isinstance(sources, Given) else sources, brief, model, folder)
    with span("research"):
        library = open_memory(folder)
        fill(library, opened)
        searchable = [source for source in opened if type(source).search is not Source.search]
        if not library.sources() and not searchable:
            problems = " ".join(problem for source in opened for problem in source.problems[:3])
            raise CourseError(f"The sources hold no text that can be read. {problems}".strip())
        log.info(f"Read {len(library.sources())} documents.")

        with meter() as planning:
            questions = brief.questions or _planned(model, brief.topic, library)
        questions = list(dict.fromkeys(review(questions))) if review else questions
        left = max(budget - planning.usage.tokens, LEAST_PER_QUESTION)
        affordable = questions[: left // LEAST_PER_QUESTION]
        # A saved answer holds only while the model, the sources and the question stay the same.
        setting = digest(model.name, library.contents(), [type(source).__name__ for source in searchable])
        failures: list[ModelError] = []

        def answer(question: str) -> Answer:
            key = f"answer:{digest(setting, question)}"
            if saved := library.notes(key):
                return ANSWER.validate_json(saved[0])
            trouble: list[str] = []

            def gather(query: str) -> None:
                for source in searchable:
                    try:
                        library.add(source.search(query))
                    except ModelError:
                        raise
                    except CourseError as error:
                        trouble.append(str(error))
                        source.problems.append(str(error))

            try:
                with span("invoke_agent researcher", lambda: {"course.question": question}):
                    found = investigate(model, question, library, gather, left // len(affordable))
            except ModelError as error:
                failures.append(error)
                return Answer(question, gap=f"Its researcher stopped: {error}")
            if trouble:  # not saved, so that the next run searches again
                found.gap = found.gap and trouble[0]
            else:
                library.note(key, ANSWER.dump_json(found).decode())
            return found

        log.info(f"Researching {len(affordable)} question{'s' * (len(affordable) != 1)}.")
        answers = []
        # In small groups, so that progress shows and is always reported in the same order.
        for start in range(0, len(affordable), size := 1 if model.name == "local" else 4):
            for found in parallel(answer, affordable[start : start + size]):
                log.info(f"  {'Answered' if found.text else 'No answer'}: {found.question}")
                answers.append(found)
        answers += [Answer(question, gap="The token budget ran out.") for question in questions[len(affordable) :]]
        report = Report(brief.topic, answers, library, [problem for source in opened for problem in source.problems])
        if report.answered or not failures:
            save(report, folder)
        if stop := next((error for error in failures if error.reason in ("unavailable", "max_cost")), None):
            raise CourseError(f"{stop} What was found is saved; run the same command to go on.")
        if failures and not report.answered:
            raise failures[0]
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


def _planned(model: Model, topic: str, library: Library) -> list[str]:
    """The plan is saved too, so that a resumed run asks the same questions."""
    key = f"plan:{digest(model.name, topic)}"
    if not library.notes(key):
        library.note(key, json.dumps(plan_questions(model, topic)))
    return list(json.loads(library.notes(key)[0]))


def save(report: Report, folder: Path) -> None:
    """An earlier, different report is kept under a number: it may hold someone's edits."""
    path, text = folder / "research.md", report.markdown()
    if path.exists() and path.read_bytes() != text.encode():
        path.rename(kept := numbered(path))
        log.info(f"The earlier research.md is kept as {kept.name}.")
    write_text(path, text)
