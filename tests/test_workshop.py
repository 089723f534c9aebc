import subprocess
from pathlib import Path

from bs4 import BeautifulSoup

import providers
from agentcourse import get_model
from agentcourse.cli import main
from agentcourse.teaching import rehearsal
from agentcourse.teaching.lessons import lessons


def test_slides_hold_every_exercise_as_a_stub_and_load_nothing():
    assert main(["slides"]) == 0
    page = BeautifulSoup(Path("dist/slides.html").read_bytes(), "html.parser")
    answers = page.select("section.answer")
    assert len(answers) == len(lessons()["workshop"].exercises)
    assert all("your answer" in each.find_previous_sibling().text for each in answers)
    assert not any(
        "Why it works" in each.text or ": passed" in each.text for each in page.select("section:not(.answer)")
    )
    assert all(each["src"].startswith("data:") for each in page.select("[src]")) and not page.select("link")


def test_a_rehearsal_is_always_fresh_and_a_failed_one_changes_nothing(start, monkeypatch, capsys):
    master = Path("workshop.py").resolve()
    master.write_text("# %%\nfrom agentcourse import get_model\nprint(get_model().chat('Hello').text)")
    monkeypatch.setattr(rehearsal, "masters", lambda only: [master])
    assert main(["rehearse"]) == 1  # recordings alone cannot rehearse
    server, _ = start(providers.Compatible)
    monkeypatch.delenv("COURSE_MODEL")
    Path(".env").write_text(f"COURSE_MODEL={server.model},replay\nCOURSE_RECORDINGS=rehearsal")
    server.script += [providers.Say("First."), providers.Say("Second."), providers.Fail(401)]
    get_model(server.model).chat("Hello")
    assert main(["rehearse"]) == 0
    assert "put replay after your provider in COURSE_MODEL" in capsys.readouterr().out
    assert main(["rehearse"]) == 1
    assert "First." in Path("rehearsal/earlier-1/rehearsal.jsonl").read_text()
    kept = Path("rehearsal/rehearsal.jsonl").read_text()
    assert "Second." in kept and "First." not in kept
    status = subprocess.run("git init -q && git status --porcelain", shell=True, capture_output=True, text=True)
    assert "workshop.py" in status.stdout and "rehearsal" not in status.stdout


def test_doctor_fails_when_the_rehearsal_to_fall_back_on_is_missing(start, monkeypatch, capsys):
    start(providers.OpenAI)
    monkeypatch.setenv("COURSE_RECORDINGS", str(folder := Path("rehearsal").resolve()))
    monkeypatch.setenv("COURSE_MODEL", "openai,replay")
    assert main(["doctor"]) == 1
    assert f"{folder} holds no rehearsal" in capsys.readouterr().out
    get_model("openai").chat("Hello")
    assert main(["doctor"]) == 0


def test_a_build_that_cannot_start_says_why_and_changes_nothing(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr("agentcourse.teaching.build.STAMP", tmp_path / "stamp")
    assert main(["build", "2", "--repo", "https://example.org/course"]) == 1
    assert "checkout" not in capsys.readouterr().err and not list(tmp_path.iterdir())
    monkeypatch.setattr("agentcourse.teaching.master.MASTERS", tmp_path / "installed")
    assert main(["build"]) == 1 and "needs a checkout" in capsys.readouterr().err
