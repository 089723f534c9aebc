"""How a learner checks their work: one answer, the open notebook, a saved one, or all of them."""

import ast
import os
import re
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from agentcourse.errors import CourseError
from agentcourse.teaching import marking, package
from agentcourse.teaching.answers import Answers
from agentcourse.teaching.cells import code_of, joined, notebook_cells
from agentcourse.teaching.checks import RETIRED, Outcome, judge
from agentcourse.teaching.folders import session
from agentcourse.teaching.grading.download import read_download
from agentcourse.teaching.lessons import CHECK, Lesson, lessons, lessons_in
from agentcourse.teaching.marking import Mark
from agentcourse.teaching.statements import Statement
from agentcourse.ui.notebook import cells_run, running_shell


def check(name: str, *answers: Any) -> None:
    """Test an answer, and say whether it passed. One that passes is saved in `my_agent`."""
    outcome = judge(name, *answers)
    if outcome.status == "passed":
        outcome = _on_a_clean_machine(name) or outcome
    session.outcomes[name] = outcome.status
    print(f"Exercise {name}: {outcome.status}. {outcome.message}".strip())
    if outcome.status == "passed" and session.home and (cells := cells_run()):
        try:
            package.save(name, cells)
        except OSError as error:
            print(f"It could not be saved in my_agent: {error}")


def _on_a_clean_machine(name: str) -> Outcome | None:
    """An answer may lean on what a cell fetched from this machine. If it could, ask the grader."""
    lesson = lessons().get(name.partition(".")[0])
    if not lesson or not (cells := cells_run()):
        return None
    answers = Answers(name, cells, code_of(lesson.cells))
    if not any(each.checked(name) for each in answers.cells[-1].statements):
        return None
    place = answers.checks()[0]
    if not any(map(_may_reach_outside, answers.at(place).own)):
        return None
    report = marking.run({name: marking.plan(answers, [place])}, marking.SECONDS)[name]
    why = f"It works here, but not in the empty folder where it is marked.\n{report['message']}"
    return None if report["status"] == "passed" else Outcome(report["status"], why)


def _may_reach_outside(statement: Statement) -> bool:
    nodes = list(ast.walk(statement.node))
    modules = [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [each.name for node in nodes if isinstance(node, ast.Import) for each in node.names]
    if any(each.partition(".")[0] not in {*sys.stdlib_module_names, "agentcourse"} for each in modules):
        return True
    if re.search(r"\b(get_ipython|environ|getenv)\b", statement.text):
        return True
    return not statement.is_definition and any(isinstance(node, ast.Call) for node in nodes)


def check_notebook() -> None:
    """Mark the notebook that this is called from, as an instructor would."""
    cells, what = _open_notebook()
    found = lessons_in("\n".join(cells))
    if not found:
        raise CourseError(f"There is no exercise in {what}.")
    print(f"The marks for {what}:")
    for mark in _marks((lesson, cells) for lesson in found) + _retired(cells):
        print(f"{mark.exercise}  {mark.status}  {mark.message}".strip())


def _marks(notebooks: Iterable[tuple[Lesson, list[str]]]) -> list[Mark]:
    return [mark for marks in marking.mark(notebooks) for mark in marks]


def _retired(cells: list[str]) -> list[Mark]:
    names = dict.fromkeys(CHECK.findall("\n".join(cells)))
    return [Mark(name, **vars(judge(name))) for name in names if name in RETIRED]


def _open_notebook() -> tuple[list[str], str]:
    """Its code cells, and words for where they came from."""
    if not (shell := running_shell()):
        raise CourseError("check_notebook() works in a notebook. In a terminal, run `course check FILE`.")
    if "google.colab" in sys.modules:
        from google.colab import _message

        if reply := _message.blocking_request("get_ipynb", timeout_sec=30):
            cells = reply["ipynb"]["cells"]
            return [joined(each["source"]) for each in cells if each["cell_type"] == "code"], "this notebook"
    # VS Code and JupyterLab tell the kernel which file it serves.
    named = shell.user_ns.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
    if (path := Path(session.home or "", named)).is_file():
        saved = time.strftime("%H:%M", time.localtime(path.stat().st_mtime))
        return code_of(notebook_cells(path.read_bytes())), f"{path.name}, as saved at {saved}"
    return cells_run(), "the cells that you have run"


def check_file(path: Path) -> list[Mark]:
    files = read_download(path)
    if not any(file.lessons and not file.problem for file in files):
        raise CourseError(f"{path}: {files[0].problem if files else 'It holds no notebook.'}")
    marks = _marks((lesson, file.code) for file in files if not file.problem for lesson in file.lessons)
    return marks + _retired([cell for file in files for cell in file.code])


def progress(folder: Path) -> dict[str, str]:
    """Each exercise's best status in the notebooks that are saved under `folder`."""
    files = read_download(folder, only_notebooks=True)
    marks = _marks((lesson, file.code) for file in files if not file.problem for lesson in file.lessons)
    marks.sort(key=lambda mark: marking.STATUSES.index(mark.status))
    names = [name for lesson in lessons().values() for name in lesson.exercises]
    return dict.fromkeys(names, "not attempted") | {mark.exercise: mark.status for mark in marks}
