"""The mark itself: the same from the cell, `course check`, `course progress` and `course grade`."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace as Thing

import nbformat
import pytest

from agentcourse.agent.sandbox import sandbox_works
from agentcourse.cli import main
from agentcourse.files import ROOT
from agentcourse.teaching import check_notebook, marking
from agentcourse.teaching.build import execute
from agentcourse.teaching.cells import Cell
from agentcourse.teaching.checks import all_checks
from agentcourse.teaching.lessons import Lesson, lessons, lessons_in
from classroom import KINDS, LINE, as_notebook, code_cells, graded, hand_in, put

RIGHT = "def estimate_tokens(text):\n    return -(-len(text) // SIZE)"
CHECK = "check('00.1', estimate_tokens)"


def statuses(*notebooks, lesson=None):
    """Of exercise 00.1, in each list of cells."""
    return [marks[0].status for marks in marking.mark((lesson or lessons()["00"], cells) for cells in notebooks)]


@pytest.mark.parametrize(("folder", "status"), [("solutions", "passed"), ("notebooks", "not attempted")])
def test_solutions_pass_and_untouched_notebooks_are_not_attempted(folder, status):
    shutil.copytree(ROOT / folder, "class", ignore=shutil.ignore_patterns("source", "course-work"))
    assert {(row["exercise"], row["status"]) for row in graded("class")} == {(name, status) for name in all_checks()}


def test_no_more_notebooks_are_marked_at_once_than_the_process_has_cores(monkeypatch):
    asked = []
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 3)
    monkeypatch.setattr(marking, "parallel", lambda work, items, workers: asked.append(workers) or [])
    marking.mark([])
    assert asked == [3]


def test_marking_loads_only_the_checks_that_it_needs():
    program = "from agentcourse.teaching import checks; checks.judge('00.1', len); print(*checks._checks)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert loaded.split() == list(lessons()["00"].exercises)


@pytest.mark.parametrize(
    ("delay", "status"),
    [("time.sleep(1)", "passed"), ("time.sleep(99)", "error"), ("while time.process_time() < 1: pass", "error")],
)
def test_the_time_limit_counts_work_and_is_patient_with_waiting_as_on_a_busy_machine(delay, status):
    cells = [f"import time\ndef size():\n    {delay}\n    return 4\nSIZE = size()", RIGHT, CHECK]
    mark = marking.mark([(lessons()["00"], cells)], seconds=0.5)[0][0]
    assert mark.status == status and ("did not finish" in mark.message) == (status == "error")


def test_a_mixed_class_in_a_zip():
    with zipfile.ZipFile("class.zip", "w") as archive:
        for kind in KINDS:
            archive.writestr(f"week 1/{kind}/Copy of my work (2).ipynb", hand_in(kind))
        archive.writestr("__MACOSX/._junk.ipynb", "x")
    rows = graded("class.zip", "--seconds", "2")
    assert {kind: [row["status"] for row in rows if row["student"] == kind] for kind in KINDS} == KINDS
    assert "expected: 0.0114" in Path("out/feedback/wrong.txt").read_text()
    assert "wrong,4,5,passed,failed,passed" in Path("out/gradebook.csv").read_text()


@pytest.mark.parametrize(
    ("expected", "cells"),
    [
        ("passed", ["SIZE = 4", RIGHT, CHECK, "SIZE = 5\nestimate_tokens = None\nlen = 3"]),
        ("failed", ["SIZE = 5", RIGHT, CHECK, "SIZE = 4"]),
        ("passed", ["SIZE = 5", RIGHT, CHECK, "SIZE = 4", CHECK, "SIZE = 6", CHECK]),
        ("passed", ["%%time\ny = 'é'; N = len('''\n%a\n''')", f"x = !ls\nlen?\n!echo it's\n%time SIZE = N\n{RIGHT}\n{CHECK}"]),
        ("passed", ["%%writefile mine.py\nSIZE = 4", "from mine import SIZE", RIGHT, CHECK]),
        ("passed", ["async def four():\n    return 4\nSIZE = await four()", "check('00.1', lambda t: -(-len(t) // SIZE))"]),
    ],
    ids=["redefined later", "mended too late", "checked again", "IPython", "own module", "another name"],
)  # fmt: skip
def test_an_answer_is_marked_as_it_stood_at_its_check(expected, cells):
    assert statuses(cells) == [expected]


def test_a_lesson_that_falls_back_on_its_own_answer_gives_no_mark():
    stub = f"def estimate_tokens(text):\n    todo()\n{CHECK}"
    lesson = Lesson("00", "", [Cell("code", each) for each in ("SIZE = 4", stub, RIGHT)])
    assert statuses(["SIZE = 2 + 2", stub, RIGHT], ["SIZE = 2 + 2", RIGHT], lesson=lesson) == ["not attempted"] * 2


def test_marking_works_without_fork_or_bubblewrap_as_on_windows(monkeypatch):
    monkeypatch.setattr(marking, "START", "spawn")
    monkeypatch.setattr("agentcourse.agent.sandbox.sandbox_works", lambda: False)
    assert statuses(["SIZE = 4", RIGHT, CHECK]) == ["passed"]


def test_an_answer_that_reads_this_machine_gets_one_mark_everywhere(tmp_path, monkeypatch):
    put("size.txt", "4")
    read = f"int(open({str(tmp_path / 'size.txt')!r}).read())"
    notebooks = [
        [RIGHT.replace("SIZE", read), CHECK],
        [f"SIZE = {read}", RIGHT, CHECK],
        ["open('s', 'w').write('4')", "SIZE = int(open('s').read())", RIGHT, CHECK],
    ]
    expected = ["failed", "failed", "passed"]
    put("saved.ipynb", as_notebook(notebooks[-1]))
    cells = ["from agentcourse.teaching import check, check_notebook", *sum(notebooks, []), "check_notebook()"]
    book = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(each) for each in cells])
    execute(book, COURSE_MODEL="replay", JPY_SESSION_NAME=str(tmp_path / "saved.ipynb"))
    shown = "".join(output.get("text", "") for cell in book.cells for output in cell.outputs)
    assert re.findall(r"Exercise 00.1: (\w+)", shown) == expected and shown.count("cannot use") == 2
    assert "saved.ipynb, as saved at" in shown and "00.1  passed" in shown
    assert statuses(*notebooks) == expected
    monkeypatch.setattr("agentcourse.agent.sandbox.sandbox_works", lambda: False)
    assert statuses(*notebooks) == expected


def test_a_learner_checks_the_open_notebook_in_colab(monkeypatch, capsys):
    def blocking_request(kind, timeout_sec):
        return {"get_ipynb": {"ipynb": json.loads(as_notebook([["SIZE = 4"], [RIGHT], [CHECK]]))}}[kind]

    monkeypatch.setitem(sys.modules, "google.colab", Thing(_message=Thing(blocking_request=blocking_request)))
    monkeypatch.setattr("IPython.get_ipython", object)
    check_notebook()
    assert "00.1  passed\n00.2  not attempted" in capsys.readouterr().out


def test_each_notebook_is_known_by_its_own_exercises():
    for lesson in lessons().values():
        text = "\n".join(code_cells("notebooks", lesson.notebook.removesuffix(".ipynb")))
        assert lessons_in(text) == lessons_in(text.replace("setup(", "(")) == [lesson]
        assert all(each.task and each.name in each.title for each in lesson.exercises.values())
    assert [each.name for each in lessons_in('setup("T1")\ncheck("T1.1", a)\ncheck("05.2", b)')] == ["T1", "05"]


def test_milestones_carry_the_rubrics_points():
    assert [each.points for each in lessons()["T1"].exercises.values()] == [2, 2, 2, 2]
    assert [lessons()[name].points for name in ("T1", "T2", "T3")] == [20, 20, 20]


def test_without_a_sandbox_grading_needs_the_flag(monkeypatch, capsys):
    monkeypatch.setattr("agentcourse.teaching.grading.results.sandbox_works", lambda: False)
    assert main(["grade", ".", "--out", "out"]) == 1
    assert "--no-sandbox" in capsys.readouterr().err


@pytest.mark.skipif(not sandbox_works(), reason="needs bubblewrap")
def test_an_answer_sees_no_key_solution_classmate_or_network(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789abcdef")
    Path(".env").write_text("A=1")
    with socket.create_server(("127.0.0.1", 0)) as server:
        paths = [str(ROOT / "solutions"), str(tmp_path / "a.ipynb"), str(tmp_path / ".env")]
        looks = f"[*map(os.path.exists, {paths}), 'OPENAI_API_KEY' in os.environ, not socket.socket().connect_ex({server.getsockname()})]"
        code = f"import os, socket\ndef few_shot(pairs, text):\n    raise ValueError({looks})\ncheck('01.1', few_shot)"
        Path("a.ipynb").write_text(json.dumps({"cells": [{"cell_type": "code", "source": code}]}))
        assert graded("a.ipynb")[0]["message"].splitlines()[0].endswith(str([False] * 5))


def test_progress_follows_the_saved_notebook(capsys):
    put("notebooks/checks/01.py", "")
    put("solutions/01.ipynb", hand_in("right"))
    for kind, line in ((kind, " ".join(KINDS[kind])) for kind in ("wrong", "untouched")):
        put("notebooks/mine.ipynb", hand_in(kind))
        assert main(["check", "notebooks/mine.ipynb"]) == 1
        assert " ".join(re.findall(r"Exercise 01.\d: ([\w ]+)", capsys.readouterr().out)) == line
        assert main(["progress"]) == 0
        listed = " ".join(f"01.{number} {status}" for number, status in enumerate(KINDS[kind], 1))
        assert listed in re.sub(" +", " ", capsys.readouterr().out)


def test_solving_the_checkouts_notebook_gives_nobody_else_marks():
    for name in ("lib", "data", "profiles", "notebooks"):
        shutil.copytree(ROOT / name, Path("copy", name), ignore=shutil.ignore_patterns("course-work"))
    shutil.copy(ROOT / "solutions/01_vanilla_llm.ipynb", "copy/notebooks")
    answer = next(each for each in code_cells("solutions") if LINE in each)
    put("mine.ipynb", as_notebook([*code_cells("notebooks"), answer]))
    command = [sys.executable, "-m", "agentcourse.cli", "check", "mine.ipynb"]
    done = subprocess.run(command, env={**os.environ, "PYTHONPATH": "copy/lib"}, capture_output=True, text=True)
    assert re.findall(r": ([\w ]+)\.", done.stdout) == ["not attempted", "passed", *["not attempted"] * 3], done
