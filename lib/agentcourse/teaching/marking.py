"""Mark notebooks. `course grade`, `course check`, `course progress` and `check_notebook` all come through here."""

import json
import os
import site
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentcourse.agent.sandbox import run_limited
from agentcourse.files import PACKAGE
from agentcourse.teaching.answers import Answers, Attempt
from agentcourse.teaching.cells import code_of, encodable
from agentcourse.teaching.fence import COURSE
from agentcourse.teaching.lessons import Lesson
from agentcourse.threads import parallel

SECONDS = 10  # of processor time, for one answer
# By the clock it gets this many times as long, so that a busy machine costs no marks. Windows has only the clock.
PATIENCE = 1 if sys.platform == "win32" else 6
STATUSES = ("not attempted", "error", "failed", "passed")  # from worst to best
START = "spawn" if sys.platform == "win32" else "fork"


@dataclass(frozen=True)
class Mark:
    exercise: str
    status: str
    message: str = ""
    answer: str = ""
    shape: str = ""  # the same for answers that read the same


# The attempts to try in turn. Each runs "always", if the one before "finished", or if all were "not attempted".
Plan = list[tuple[str, Attempt]]


def mark(notebooks: Iterable[tuple[Lesson, list[str]]], seconds: float = SECONDS) -> list[list[Mark]]:
    """The marks of each notebook, given as its lesson and its code cells."""
    found = [[Answers(name, cells, code_of(each.cells)) for name in each.exercises] for each, cells in notebooks]
    plans = [{each.exercise: plan(each, [*each.checks(), None]) for each in answers} for answers in found]
    # More workers than this process has cores would only starve each other.
    reports = parallel(lambda each: run(each, seconds), plans, workers=os.process_cpu_count() or 2)
    return [
        [_mark(each, planned[each.exercise], report[each.exercise]) for each in answers]
        for answers, planned, report in zip(found, plans, reports, strict=True)
    ]


def plan(answers: Answers, places: list[int | None]) -> Plan:
    """An answer passes if it does at any of its checks. Where none has an answer, the notebook's end counts."""
    attempts: Plan = []
    for place in places:
        attempt = answers.at(place)
        untouched = not attempt.own and attempt.answers == answers.names
        if untouched or any(attempt == earlier for _, earlier in attempts):
            continue
        attempts.append(("not attempted" if place is None else "always", attempt))
        # A cell can matter in ways that its names do not show: it may write a file, or call a helper that fills a list.
        wider = answers.at(place, everything=True)
        known = {each.dump for each in attempt.own}
        if any(not each.is_definition and each.dump not in known for each in wider.own):
            attempts.append(("finished", wider))
    return attempts


def run(plans: dict[str, Plan], seconds: float) -> dict[str, dict[str, Any]]:
    """The worker's report on each exercise: a status, a message and the number of the attempt that they are about."""
    reports = {name: {"status": "not attempted", "message": "", "attempt": 0} for name in plans}
    exercises = {
        name: [
            {"if": when, "statements": [each.text for each in attempt.statements], "answers": attempt.answers}
            for when, attempt in attempts
        ]
        for name, attempts in plans.items()
        if attempts
    }
    if not exercises:
        return reports
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        job = {"exercises": exercises, "seconds": seconds, "patience": PATIENCE * seconds, "start": START}
        Path(folder, "job.json").write_text(json.dumps(job))
        settings = {"COURSE_MODEL": "replay", "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
        places = {"PYTHONPATH": str(PACKAGE.parent), "PYTHONUSERBASE": site.getuserbase(), "USERPROFILE": folder}
        done = run_limited(
            [sys.executable, "-c", "from agentcourse.teaching.worker import main; main()"],
            Path(folder),
            (PATIENCE * seconds + 5) * sum(map(len, exercises.values())) + 30,
            keep=1_000_000,
            read_only=COURSE,
            settings=settings | places,
        )
    for name in exercises:
        reports[name].update(status="error", message=f"The marking stopped. {done.problem} {done.output[-300:]}")
    for line in done.output.splitlines():
        if line.startswith('{"exercise"') and (report := json.loads(line))["status"] in STATUSES:
            reports[report["exercise"]] = report
    return reports


def _mark(answers: Answers, planned: Plan, report: dict[str, Any]) -> Mark:
    if report["status"] != "not attempted":
        attempt = planned[report["attempt"]][1]
        return Mark(answers.exercise, report["status"], encodable(report["message"]), attempt.text, attempt.shape)
    if broken := answers.unreadable():
        error, cell = broken
        return Mark(answers.exercise, "error", error, cell, shape=cell)
    return Mark(answers.exercise, "not attempted")
