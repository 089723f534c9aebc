"""`course build` and `course record`."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from agentcourse.errors import CourseError
from agentcourse.files import ROOT, read_text, write_text
from agentcourse.models.recordings import RECORDINGS, as_line, load
from agentcourse.plumbing.settings import log
from agentcourse.teaching.lessons import HANDED_OUT, HEADING
from agentcourse.teaching.master import answered, masters, notebook, read_cells, relative, tags

STAMP = ROOT / "solutions" / "source" / "repository.txt"


def repository() -> str:
    """The address that `--repo` stamped, or else the checkout's GitHub remote."""
    if STAMP.exists():
        return read_text(STAMP).strip()
    try:
        remote = subprocess.run(["git", "remote", "get-url", "origin"], cwd=ROOT, capture_output=True, text=True).stdout
    except FileNotFoundError:
        return ""
    # Only the owner and the name are taken, so a token in the remote's URL is left behind.
    match = re.search(r"(?:^|[@/])github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$", remote.strip())
    return f"https://github.com/{match[1]}" if match else ""


def execute(book: Any, under: Path | None = None, /, **settings: str) -> Any:
    """Run a notebook in a new kernel and an empty folder, which is made `under` another if a `.env` should apply."""
    outer = {
        name: value for name, value in os.environ.items() if not name.startswith("COURSE_") or name == "COURSE_CACHE"
    }
    with tempfile.TemporaryDirectory(dir=under, ignore_cleanup_errors=True) as folder:
        # Joining printed lines moves the outputs after them, and nbclient then loses a live call's display.
        is_replay = settings.get("COURSE_MODEL") == "replay"
        client = NotebookClient(book, record_timing=False, store_widget_state=False, coalesce_streams=is_replay)
        client.extra_arguments = ["--IPKernelApp.log_level=ERROR"]
        try:
            client.execute(cwd=folder, env={**outer, **settings})
        except CellExecutionError as error:
            raise CourseError(re.sub(r"\x1b\[[\d;]*m", "", str(error))) from None
    return book


def build(only: str = "", repo: str | None = None) -> None:
    if repo and not re.fullmatch(r"(https?|file)://[\w.:~-]*/[\w./:~-]+(@[\w./-]+)?", repo):
        raise CourseError(
            f"{repo!r} is not a public git address. Give one such as https://github.com/you/agent-course."
        )
    wanted = masters(only)  # first, so that a mistyped name changes nothing
    address = repository() if repo is None else repo
    if address or repo is not None:
        write_text(STAMP, address + "\n")
    for master in wanted:
        log.info(f"Building {relative(master)}")
        solution, learner = notebook(master, True, address), notebook(master, False, address)
        write_text(*handed_out(master, learner))
        metadata = solution.metadata.copy()
        execute(solution, COURSE_MODEL="replay").metadata = metadata
        for cell in solution.cells:
            if "widget" in tags(cell):
                cell.outputs = []  # a widget is dead without its kernel
        pictures = {cell.source: cell.outputs for cell in solution.cells if "diagram" in tags(cell)}
        for cell in learner.cells:
            if cell.source in pictures:
                cell.outputs = pictures[cell.source]
        write_text(ROOT / "solutions" / relative(master), nbformat.writes(solution) + "\n")
        write_text(ROOT / "notebooks" / relative(master), nbformat.writes(learner) + "\n")


def handed_out(master: Path, learner: Any) -> tuple[Path, str]:
    """The path and text of the copy of a lesson that the grader trusts."""
    is_take_home = master.parent.name == "take_home"
    name = "T" * is_take_home + master.stem.partition("_")[0]
    # Of a lesson's prose it needs the title and the tasks. Of a take-home's it needs all, to tell what a student added.
    cells = [
        {"cell_type": cell.cell_type, "source": cell.source}
        for number, cell in enumerate(learner.cells)
        if is_take_home or number == 0 or cell.cell_type == "code" or HEADING.search(cell.source)
    ]
    content = {"notebook": relative(master).as_posix(), "cells": cells} | _worked_answers(master)
    return HANDED_OUT / f"{name}.json", json.dumps(content, indent=1, ensure_ascii=False) + "\n"


def _worked_answers(master: Path) -> dict[str, dict[str, str]]:
    """The answered cell of each exercise that the lesson takes through `yours` with no reference."""
    cells = [cell.source for cell in read_cells(master) if cell.cell_type == "code"]
    wanted = re.findall(r'\byours\("([\w.]+)", \w+\)', "\n".join(cells))
    parts = (answered(cell).partition(f'\ncheck("{name}"') + (name,) for name in wanted for cell in cells)
    found = {name: code for code, is_checked, _, name in parts if is_checked}
    return {"answers": found} if found else {}


def stale() -> list[str]:
    """The generated files that do not match their masters. Whether outputs still hold is for nbval to say."""
    address = read_text(STAMP).strip() if STAMP.exists() else ""
    found = []
    for folder in ("notebooks", "solutions"):
        solution = folder == "solutions"
        wanted = {ROOT / folder / relative(master): notebook(master, solution, address) for master in masters()}
        present = {*(ROOT / folder).glob("*.ipynb"), *(ROOT / folder).glob("take_home/*.ipynb")}
        for path in sorted(present | wanted.keys()):
            if path not in wanted or path not in present or not _matches(path, wanted[path], solution):
                found.append(path.relative_to(ROOT).as_posix())
    copies = dict(handed_out(master, notebook(master, False, address)) for master in masters())
    for path in sorted({*HANDED_OUT.glob("*.json"), *copies}):
        if not path.exists() or read_text(path) != copies.get(path):
            found.append(f"data/lessons/{path.name}")
    return found


def _matches(path: Path, wanted: Any, solution: bool) -> bool:
    try:
        saved = nbformat.reads(read_text(path), as_version=4)
    except ValueError:
        return False
    code = [cell for cell in saved.cells if cell.cell_type == "code"]
    ran = all(cell.execution_count for cell in code)
    clean = all(bool(cell.outputs) == ("diagram" in tags(cell)) for cell in code)

    def essence(book: Any) -> str:
        return json.dumps([book.metadata, [(cell.source, cell.metadata) for cell in book.cells]], sort_keys=True)

    return essence(saved) == essence(wanted) and (ran if solution else clean)


def record(only: str = "") -> None:
    """Run lessons on the embedded model. It is asked only what no recording holds, and unused replies are dropped."""
    jobs: list[Path | None] = [None] if only == "demo" else [*masters(only), *([] if only else [None])]
    for master in jobs:
        name = master.stem if master else "demo"
        log.info(f"Recording {name}")
        target, journal = RECORDINGS / f"{name}.jsonl", RECORDINGS / f"{name}.partial.jsonl"
        if journal.exists():  # an earlier attempt was cut short: keep what it got
            _save(target, {**(load(target) if target.exists() else {}), **load(journal)})
            journal.unlink()
        settings = {"COURSE_MODEL": "local", "COURSE_JOURNAL": str(journal)}
        if master:
            execute(notebook(master, True), **settings)
        else:
            with tempfile.TemporaryDirectory() as folder:
                command = [sys.executable, "-m", "agentcourse.cli", "demo"]
                if subprocess.run(command, cwd=folder, env={**os.environ, **settings}).returncode:
                    raise CourseError("The demo failed, so its recording is unchanged.")
        _save(target, load(journal) if journal.exists() else {})
        journal.unlink(missing_ok=True)


def _save(path: Path, entries: dict[str, Any]) -> None:
    if entries:
        write_text(path, "".join(as_line(entries[key]) for key in sorted(entries)))
    else:
        path.unlink(missing_ok=True)
