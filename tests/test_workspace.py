import socket
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agentcourse import Agent, deep_agent
from agentcourse.agent import Shell, Workspace
from agentcourse.agent.sandbox import sandbox_works
from agentcourse.errors import CourseError
from agentcourse.models import ScriptedModel, call


@pytest.fixture
def files():
    Path("w-outside").mkdir()
    Path("w-outside/secret.txt").write_text("treasure")
    files = Workspace("w", read_only=["Archive/"], hidden=["**/private"])
    Path("w/out").symlink_to(Path("w-outside").resolve())
    Path("w/leak.txt").symlink_to(Path("w-outside/secret.txt").resolve())
    Path("w/dangling").symlink_to(Path("w-outside/new.txt").resolve())
    for name in (".env", "private/a.txt", "archive/old.txt"):
        Path("w", name).parent.mkdir(exist_ok=True)
        Path("w", name).write_text("old" if "old" in name else "treasure")
    Path("w/alias").symlink_to("private")
    return files


PARTS = [
    "..",
    ".",
    "",
    "out",
    "leak.txt",
    "dangling",
    "alias",
    "a.txt",
    "w",
    "w-outside",
    "secret.txt",
    ".env",
    "private",
]


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=4), st.sampled_from("/\\"))
def test_no_path_or_link_escapes(files, parts, separator):
    path = separator.join(parts)
    calls = [call("read_file", path=path), call("ls", path=path), call("write_file", path=path, content="x")]
    assert "treasure" not in repr(Agent(ScriptedModel(calls, "ok"), middleware=[files]).run("Go"))
    assert [(each.name, each.read_text()) for each in Path("w-outside").iterdir()] == [("secret.txt", "treasure")]
    assert Path("w/private/a.txt").read_text() == Path("w/.env").read_text() == "treasure"


def test_searches_skip_what_is_forbidden(files):
    assert (files.grep("treasure"), files.glob("**/*.txt"), files.ls()) == ("No match.", "archive/old.txt", "archive/")
    with pytest.raises(CourseError, match="read-only"):
        files.edit_file("archive/old.txt", "old", "new")


def test_an_edit_keeps_line_ends_mark_and_mode_and_a_copy(files):
    path = Path("w/a.txt")
    path.write_bytes(before := "\ufeffone\r\ntwo\r\n".encode())
    path.chmod(0o755)
    assert files.read_file("a.txt") == "one\ntwo\n"
    files.edit_file("a.txt", "one\ntwo", "1\n2")
    assert path.read_bytes() == "\ufeff1\r\n2\r\n".encode() and path.stat().st_mode & 0o777 == 0o755
    assert [kept.read_bytes() for kept in Path("w/.agent/replaced").iterdir()] == [before]
    with pytest.raises(CourseError, match="not 2 times"):
        files.edit_file("a.txt", "\n", "")


def test_file_calls_in_one_reply_all_land_in_order(files):
    edits = [call("edit_file", path="n", old=f"<{n}>", new="x") for n in range(20)]
    calls = [
        call("write_file", path="n", content="".join(f"<{n}>" for n in range(20))),
        *edits,
        call("read_file", path="n"),
    ]
    assert Agent(ScriptedModel(calls, "ok"), middleware=[files]).run("Go").messages[-2].text == "x" * 20


def test_the_shell_waits_for_approval():
    assert (
        deep_agent(ScriptedModel(call("shell", command="touch a")), "w", shell=True).run("Go").stop_reason == "paused"
    )
    assert not Path("w/a").exists()


@pytest.mark.parametrize("sandboxed", [True, False])
def test_the_shell_has_limits_and_no_keys(files, monkeypatch, sandboxed):
    if not sandboxed:
        monkeypatch.setattr("agentcourse.agent.sandbox.sandbox_works", lambda: False)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789abcdef")
    assert "0123456789" not in Shell(files).shell("env")
    assert len(Shell(files).python("print('x' * 100_000)")) < 4100
    with pytest.raises(CourseError, match="stopped after 0.3 seconds"):
        Shell(files, seconds=0.3).shell("sleep 30 & sleep 30")
    with pytest.raises(CourseError, match="printing too much"):
        Shell(files).shell("yes")


@pytest.mark.skipif(not sandbox_works(), reason="needs bubblewrap")
def test_the_sandbox_keeps_the_workspace_rules_and_has_no_network(files):
    said = Shell(files).shell("cat leak.txt .env private/a.txt ../w-outside/*; echo new > archive/old.txt; echo hi > a")
    assert "treasure" not in said
    assert (Path("w/archive/old.txt").read_text(), Path("w/a").read_text()) == ("old", "hi\n")
    with socket.create_server(("127.0.0.1", 0)) as server, pytest.raises(CourseError, match="refused"):
        Shell(files).python(f"import socket; socket.create_connection({server.getsockname()})")


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("./*.py", "a.py"),
        ("*.py", "a.py src/deep/b.py"),
        ("*.{md,txt}", "c.md src/d.TXT"),
        ("./src/**/*.{py,txt}", "src/d.TXT src/deep/b.py"),
        ("{a,{c,d}}.*", "a.py c.md src/d.TXT"),
        ("src\\deep\\*.py", "src/deep/b.py"),
        ("src/**", "src/d.TXT src/deep/b.py"),
        ("**/*.rs", "No match."),
    ],
)
def test_glob_takes_the_forms_that_models_write(pattern, found):
    files = Workspace("globbed")
    for name in ("a.py", "c.md", "src/d.TXT", "src/deep/b.py"):
        files.write_file(name, "x")
    assert files.glob(pattern).split() == found.split()


def test_a_command_with_quotes_reaches_the_shell_as_typed(monkeypatch):
    command = f'"{sys.executable}" -c "print(\'a  b\')"'
    assert Shell("w").shell(command) == "a  b\n"
    # Windows quotes each item of a list again, so without a sandbox the command must stay one string.
    monkeypatch.setattr("agentcourse.agent.sandbox.sandbox_works", lambda: False)
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda given, **more: started.append(given) or popen(given, **more))
    assert (Shell("w").shell(command), started) == ("a  b\n", [command])
