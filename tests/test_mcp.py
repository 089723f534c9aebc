import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import anyio
import psutil
import pytest
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, ResourceLink, TextContent

from agentcourse import Agent
from agentcourse.agent.mcp import Servers, _with_data
from agentcourse.agent.tool import PORTABLE_NAME
from agentcourse.errors import CourseError
from agentcourse.files import DATA
from agentcourse.models import ScriptedModel, call

SERVER = """
import os, sys, anyio
from mcp.server import MCPServer
server = MCPServer("test", log_level="ERROR")

@server.tool()
def variable(name: str) -> str:
    return str(os.getpid()) if name == "pid" else os.environ.get(name, "unset")

@server.tool()
async def hang() -> str:
    await anyio.sleep(60)

@server.tool()
def die() -> str:
    os._exit(1)

server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1])) if sys.argv[1:] else server.run()
"""


def stdio(code=SERVER, **entry):
    return {"s": {"command": "python", "args": ["-c", code], **entry}}


def test_stdio_passes_only_named_settings_times_out_and_leaves_no_process(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789abcdef")
    Path(".env").write_text("PORT_NAME=Holm")
    config = {**stdio(env={"A": "${PORT_NAME}", "B": "${NOPE:-none}"}), "off": {"command": "x", "disabled": True}}
    Path("mcp.json").write_text("\ufeff" + json.dumps({"mcpServers": config}), encoding="utf-8")
    with Servers("mcp.json") as servers:
        assert [servers.call("s", "variable", name=name) for name in ("A", "B", "OPENAI_API_KEY")] == [
            "Holm",
            "none",
            "unset",
        ]
        servers.timeout = 0.3
        with pytest.raises(CourseError, match="in time"):
            servers.call("s", "hang")
        servers.timeout = 30
        pid = int(servers.call("s", "variable", name="pid"))
    assert not psutil.pid_exists(pid)


def test_a_server_that_dies_on_import_shows_its_stderr():
    with pytest.raises(CourseError, match="No module named 'missing_package'"):
        Servers(stdio("import missing_package"))


def test_a_server_that_never_speaks_is_stopped():
    before = psutil.Process().children()
    with pytest.raises(CourseError, match="in time"):
        Servers(stdio("import time; time.sleep(60)"), timeout=0.5)
    assert set(psutil.Process().children()) <= set(before)


def test_a_server_that_dies_in_a_call_gives_an_error_result():
    with Servers(stdio()) as servers:
        run = Agent(ScriptedModel(call("die"), "ok"), servers.tools).run("Go")
    assert run.messages[2].is_error and run.text == "ok"


def test_streamable_http():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([sys.executable, "-c", SERVER, str(port)]) as process:
        try:
            while not psutil.Process(process.pid).net_connections() and process.poll() is None:
                time.sleep(0.1)
            with Servers({"web": {"type": "http", "url": f"http://127.0.0.1:{port}/mcp"}}) as servers:
                assert servers.call("web", "variable", name="pid") == str(process.pid)
        finally:
            process.kill()


def test_clashing_and_odd_names_each_reach_their_own_tool():
    def server(label, *names):
        made = MCPServer(label, log_level="ERROR")
        for name in names:
            made.add_tool((lambda said: lambda: said)(f"{label}:{name}"), name=name)
        return made

    with Servers({"one": server("one", "read", "a.b", "a/b"), "2 nd": server("two", "read", "9" * 90)}) as servers:
        names = [each.name for each in servers.tools]
        assert len(set(names)) == 5 and all(map(PORTABLE_NAME.fullmatch, names))
        assert [each.run({}) for each in servers.tools] == [
            "one:read",
            "one:a.b",
            "one:a/b",
            "two:read",
            "two:" + "9" * 90,
        ]


@pytest.mark.parametrize(
    ("text", "words"), [("{", "not valid JSON"), ("[]", "mcpServers"), ('{"mcpServers": {"a": {}}}', "command")]
)
def test_a_faulty_configuration_is_explained(text, words):
    Path("mcp.json").write_text(text)
    with pytest.raises(CourseError, match=words):
        Servers("mcp.json")


LINK = ResourceLink(name="Timetable", uri="file:///holm.csv", description="Winter sailings")


@pytest.mark.parametrize(
    ("content", "structured", "text"),
    [
        ([], {"seats": 0}, '{"seats": 0}'),
        ([TextContent(text="")], {"to": "Åland"}, '{"to": "Åland"}'),
        ([TextContent(text="Found one.")], {"seats": 40}, 'Found one.\n{"seats": 40}'),
        ([TextContent(text="40")], {"result": 40}, "40"),
        ([TextContent(text="40")], {"seats": 4}, '40\n{"seats": 4}'),
        ([TextContent(text="3.1 to 4.5")], {"km": 3.5}, '3.1 to 4.5\n{"km": 3.5}'),
        ([TextContent(text="Open, not late.")], {"is": "not Open"}, 'Open, not late.\n{"is": "not Open"}'),
        ([TextContent(text="40 seats to Holm Pier.")], {"to": "Holm Pier", "seats": 40}, "40 seats to Holm Pier."),
        ([LINK], None, "[Timetable](file:///holm.csv) Winter sailings"),
    ],
)
def test_all_of_a_result_reaches_the_model_once(content, structured, text):
    server = MCPServer("s", log_level="ERROR")
    server.add_tool(lambda: CallToolResult(content=content, structured_content=structured), name="look")
    with Servers({"s": server}) as servers:
        assert servers.call("s", "look") == text


def test_a_large_result_takes_time_in_step_with_its_size():
    def seconds(count):
        rows = [{"to": f"Åland\n{n}", "open": True} for n in range(count)]
        text, start = json.dumps(rows[::-1]), time.thread_time()
        assert _with_data(text, {"result": rows}) == text
        return time.thread_time() - start

    assert seconds(16_000) < 4 * 16 * seconds(1000)


def test_progress_puts_the_deadline_off():
    server = MCPServer("s", log_level="ERROR")

    @server.tool()
    async def work(beats: int, then: float, context: Context) -> str:
        for beat in range(beats):
            await context.report_progress(beat)
            await anyio.sleep(0.05)
        await anyio.sleep(then)
        return "Done."

    with Servers({"s": server}) as servers:
        servers.timeout = 0.5
        assert servers.call("s", "work", beats=14, then=0) == "Done."
        with pytest.raises(CourseError, match="in time"):
            servers.call("s", "work", beats=1, then=30)


def test_the_bundled_configuration_hands_on_an_exported_key(monkeypatch):
    monkeypatch.delenv("COURSE_MODEL")
    monkeypatch.setenv("GEMINI_API_KEY", "exported-0123456789")
    entries = json.loads((DATA / "examples/mcp.json").read_text())["mcpServers"]
    assert entries["research"]["env"] == entries["writer"]["env"]
    with Servers({"writer": entries["writer"]}) as servers:
        assert json.loads(servers.read("writer", "course://settings"))["model"].startswith("gemini:")
