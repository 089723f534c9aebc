"""`course grade`: mark a folder or a zip of notebooks with the official checks."""

import json
import os
import re
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from agentcourse.errors import CourseError
from agentcourse.files import DATA, PACKAGE, ROOT
from agentcourse.sandbox import run_limited, sandbox_works
from agentcourse.teaching.checks import CHECKS, all_checks
from agentcourse.threads import parallel

MAX_BYTES = 50_000_000  # for one notebook
MAX_SUBMISSIONS = 5000
STATUSES = ("passed", "failed", "not attempted", "error")


@dataclass(frozen=True)
class Mark:
    submission: str
    exercise: str
    status: str
    student: str
    message: str = ""
    answer: str = ""


@dataclass(frozen=True)
class Submission:
    name: str
    student: str
    lesson: str  # empty when nothing in it says which
    code: list[str]
    open_part: str = ""
    problem: str = ""


def cells_of(content: bytes) -> list[tuple[str, str]]:
    return [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(content)["cells"]]


@cache
def notebook_cells(folder: str, lesson: str) -> list[tuple[str, str]]:
    """A lesson as the course ships it. An installed wheel has no solutions."""
    pattern = f"take_home/{lesson[1:]}_*.ipynb" if lesson.startswith("T") else f"{lesson}_*.ipynb"
    return next((cells_of(path.read_bytes()) for path in (ROOT / folder).glob(pattern)), [])


def exercises_of(lesson: str) -> list[str]:
    return sorted(name for name in all_checks() if name.partition(".")[0] == lesson)


def read_submission(name: str, student: str, content: bytes) -> Submission:
    """The lesson is told from the notebook's text, since files get renamed and Colab drops metadata."""
    try:
        if len(content) > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES // 10**6} MB")
        cells, problem = cells_of(content), ""
        text = "\n".join(source for _, source in cells)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        cells, problem, text = [], f"The file is not a readable notebook: {error}", content.decode(errors="replace")
    found = re.findall(r"""(?:check\(\\?["']|setup\(\\?["']|Exercise |Milestone )(\d\d|T\d)\b""", text)
    found = [each for each in found or re.findall(r"(?<!\d)(\d\d)_", name) if exercises_of(each)]
    lesson = Counter(found).most_common(1)[0][0] if found else ""
    start = next((n for n, (_, source) in enumerate(cells) if source.startswith("## The open part")), len(cells))
    open_part = "\n\n".join(source for _, source in cells[start + 1 :] if not source.startswith("## Rubric"))
    problem = problem or ("" if lesson else "Nothing in it says which lesson it is.")
    return Submission(name, student, lesson, [source for kind, source in cells if kind == "code"], open_part, problem)


def submissions(given: Path) -> Iterator[Submission]:
    """A zip is read in place, never unpacked, so no name in it can write anywhere."""
    if given.is_dir():
        root, archive = given, None
        names = [
            path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file() and not path.is_symlink()
        ]
    elif zipfile.is_zipfile(given):
        archive = zipfile.ZipFile(given)
        names = archive.namelist()
    elif given.is_file():
        root, archive, names = given.parent, None, [given.name]
    else:
        raise CourseError(f"{given} does not exist.")
    junk = r"(^|/)(\.|__MACOSX|course-work/)"
    names = sorted(
        {name for name in names if re.search(r"(?i)\.ipynb(\.json|\.txt)?$", name) and not re.search(junk, name)}
    )
    if not 0 < len(names) <= MAX_SUBMISSIONS:
        raise CourseError(f"{given} holds {len(names)} notebooks. Give between 1 and {MAX_SUBMISSIONS:,}.")
    shared = len(PurePosixPath(os.path.commonpath([PurePosixPath(name.lstrip("/")).parent for name in names])).parts)
    for name in names:
        try:
            with archive.open(name) if archive else (root / name).open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except (OSError, RuntimeError, zipfile.BadZipFile):
            content = b""
        yield read_submission(name, _student(name, shared), content)


def _student(name: str, shared: int) -> str:
    """The student's folder, or else the file's name without the lesson's."""
    parts = PurePosixPath(name.lstrip("/")).parts
    if len(parts) > shared + 1:
        return parts[shared]
    lessons = "|".join(path.stem for path in (ROOT / "notebooks").rglob("*.ipynb"))
    stem = re.sub(rf"(?i)\.ipynb.*|copy.of|\(\d+\)|{lessons}", "", parts[-1]).strip(" _-")
    return stem or (parts[-2] if len(parts) > 1 else parts[-1])


def mark(submission: Submission, seconds: float) -> list[Mark]:
    exercises = exercises_of(submission.lesson) or ["unknown"]
    marks, problem = {}, submission.problem
    if not problem:
        official = [source for kind, source in notebook_cells("notebooks", submission.lesson) if kind == "code"]
        job = {"cells": submission.code, "official": official, "exercises": exercises, "seconds": seconds}
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            Path(folder, "job.json").write_text(json.dumps(job))
            done = run_limited(
                [sys.executable, "-m", "agentcourse.teaching.marking"],
                Path(folder),
                seconds * len(exercises) + 30,
                keep=1_000_000,
                read_only=[PACKAGE, CHECKS, DATA, ROOT / "profiles"],
                settings={"COURSE_MODEL": "replay", "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": str(PACKAGE.parent)},
            )
        for line in done.output.splitlines():
            if line.startswith('{"exercise"') and (found := json.loads(line))["status"] in STATUSES:
                marks[found["exercise"]] = Mark(submission.name, student=submission.student, **found)
        problem = f"The marking stopped. {done.problem} {done.output[-300:]}"
    return [marks.get(name) or Mark(submission.name, name, "error", submission.student, problem) for name in exercises]


def grade(given: Path, *, no_sandbox: bool = False, seconds: float = 10) -> tuple[list[Submission], list[Mark]]:
    if os.name == "nt":
        raise CourseError("Grading needs Linux or macOS. On Windows, run it under WSL.")
    if not sandbox_works() and not no_sandbox:
        raise CourseError(
            "Students' code would run as you, because bubblewrap does not work here. Install it (Linux), "
            "or pass --no-sandbox if you trust every notebook."
        )
    found = list(submissions(given))
    marked = parallel(lambda submission: mark(submission, seconds), found, workers=os.cpu_count() or 2)
    return found, [each for marks in marked for each in marks]
