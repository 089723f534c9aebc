import csv
import json
import os
import shutil
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from agentcourse.cli import main
from agentcourse.files import ROOT
from agentcourse.sandbox import sandbox_works
from agentcourse.teaching.checks import all_checks
from classroom import KINDS, hand_in


def graded(given, *options):
    assert main(["grade", str(given), "--out", "out", "--no-sandbox", *options]) == 0
    with open("out/grades.csv", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(("folder", "status"), [("solutions", "passed"), ("notebooks", "not attempted")])
def test_solutions_pass_and_untouched_notebooks_are_not_attempted(folder, status):
    shutil.copytree(ROOT / folder, "class", ignore=shutil.ignore_patterns("workshop*", "course-work"))
    assert {row["exercise"]: row["status"] for row in graded("class")} == dict.fromkeys(all_checks(), status)


def test_a_mixed_class_in_a_zip():
    with zipfile.ZipFile("class.zip", "w") as archive:
        for kind in KINDS:
            archive.writestr(f"week 1/{kind}/Copy of my work (2).ipynb", hand_in(kind))
        archive.writestr("__MACOSX/._junk.ipynb", "x")
    rows = graded("class.zip", "--seconds", "2")
    assert {kind: [row["status"] for row in rows if row["student"] == kind] for kind in KINDS} == KINDS
    assert "expected: 0.0114" in Path("out/feedback/wrong.txt").read_text()
    assert "wrong,2,3,passed,failed,passed" in Path("out/gradebook.csv").read_text()


def test_names_and_answers_stay_text_and_a_regrade_keeps_the_instructors_edits():
    Path("class").mkdir()
    Path("class/=1+1 <img src=x>.ipynb").write_text(
        hand_in("right").replace("messages = []", "messages = []  # <script>")
    )
    assert graded("class")[0]["submission"].startswith("'=")
    page = Path("out/review.html").read_text(encoding="utf-8")
    assert "<script>" not in page and "<img" not in page and "&lt;script&gt;" in page and "Usual mistake" in page
    Path("out/gradebook.csv").write_text("my marks")
    graded("class")
    assert Path("out/gradebook_0.csv").read_text() == "my marks"


def test_without_a_sandbox_grading_needs_the_flag(monkeypatch, capsys):
    monkeypatch.setattr("agentcourse.teaching.grade.sandbox_works", lambda: False)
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


def test_a_learner_checks_a_notebook_and_sees_progress(tmp_path, monkeypatch, capsys):
    for kind, code in [("right", 0), ("wrong", 1)]:
        Path("mine.ipynb").write_text(hand_in(kind))
        assert main(["check", "mine.ipynb"]) == code
    monkeypatch.setattr("agentcourse.teaching.checks.session.home", tmp_path / "notebooks")
    from agentcourse.teaching import check

    check("00.1", lambda text: -(-len(text) // 4))
    main(["progress"])
    assert "00  passed         not attempted" in capsys.readouterr().out


def test_the_marking_uses_the_copy_of_the_course_that_is_running():
    for name in ("lib", "data", "profiles", "notebooks"):
        shutil.copytree(ROOT / name, Path("copy", name), ignore=shutil.ignore_patterns("course-work"))
    Path("mine.ipynb").write_text(hand_in("right"))
    command = [sys.executable, "-m", "agentcourse.cli", "check", "mine.ipynb"]
    done = subprocess.run(command, env={**os.environ, "PYTHONPATH": "copy/lib"}, capture_output=True, text=True)
    assert done.stdout.count("passed") == 3, done.stdout
