import json
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import pytest
from pydantic import Field

from agentcourse import Agent, deep_agent, tool
from agentcourse.agent import (
    Approval,
    Checkpoints,
    Middleware,
    Subagent,
    Subagents,
    Workspace,
    approve,
    edit,
    reject,
    respond,
)
from agentcourse.agent.approval import ask_user
from agentcourse.errors import CourseError
from agentcourse.models import ScriptedModel, ToolCall, assistant, call, user
from agentcourse.ui.html import transcript


@tool
def add(a: int, b: int = 1) -> int:
    """Add two integers."""
    return a + b


@tool
def send(text: str) -> str:
    """Send a message."""
    with open("sent.txt", "a") as file:
        print(text, file=file)
    return "Sent."


def sent():
    return Path("sent.txt").read_text().split() if Path("sent.txt").exists() else []


def results(run):
    return [message.text for message in run.messages if message.answers]


def test_a_schema_comes_from_the_signature_and_the_docstring():
    @tool
    def export(json: bool, size: Literal["s", "l"] = "s") -> dict:
        """Export the data.

        Args:
            json: Whether to use JSON.
        """
        return {"json": json, "size": size}

    assert export.description == "Export the data."
    assert export.parameters["properties"]["json"] == {"type": "boolean", "description": "Whether to use JSON."}
    assert export.parameters["required"] == ["json"]
    assert export.run({"json": "true"}) == '{"json": true, "size": "s"}'


def test_a_field_gives_its_description_bounds_and_default():
    @tool
    def book(
        city: str = Field(description="Where."), nights: int = Field(2, le=9), beds: Annotated[int, Field(ge=1)] = 1
    ) -> list:
        """Book a room."""
        return [city, nights, beds]

    assert book.parameters["properties"]["city"] == {"type": "string", "description": "Where."}
    assert book.parameters["properties"]["nights"] == {"type": "integer", "default": 2, "maximum": 9}
    assert (book.parameters["required"], book.run({"city": "Holm"})) == (["city"], '["Holm", 2, 1]')
    for wrong in ({}, {"city": "Holm", "nights": 10}, {"city": "Holm", "beds": 0}):
        with pytest.raises(CourseError, match="Wrong arguments"):
            book.run(wrong)


@pytest.mark.parametrize("script", [[], [call("add", a=1)], [call("task", agent="general", job="Go")]])
def test_a_script_that_runs_out_raises_even_in_a_subagent(script):
    model = ScriptedModel(*script)
    with pytest.raises(AssertionError, match="more often than its script"):
        Agent(model, [add], middleware=[Subagents()]).run("Go")
    assert len(model.requests) == len(script) + 1


def test_an_argument_deleted_in_an_edit_is_not_sent():
    agent = Agent(ScriptedModel(call("add", a=1, b=50), "ok"), [add], middleware=[Approval(["add"])])
    run = agent.run("Go")
    assert results(agent.resume(run, edit(run.pending[0], {"a": 5})))[0].endswith("add(a=5). Result: 6")


def test_a_function_that_cannot_be_a_tool_is_refused():
    def undocumented(a: int): ...

    def untyped(a):
        """Do it."""

    for function, why in [(undocumented, "docstring"), (untyped, "type hint"), (lambda: 1, "cannot name")]:
        with pytest.raises(CourseError, match=why):
            tool(function)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (call("subtract"), "The tools are: add, leave"),
        (call("add", a="two"), "a: Input should be a valid integer"),
        (call("add", a=1, c=2), "c: Extra inputs"),
        (ToolCall("", "add", '{"a": '), "not a JSON object"),
        (call("leave"), "SystemExit"),
    ],
)
def test_a_mistake_goes_back_to_the_model(mistake, words):
    def leave() -> str:
        """Exit."""
        sys.exit(3)

    run = Agent(ScriptedModel(mistake, call("add", a=2), "3"), [add, leave]).run("Go")
    assert words in results(run)[0] and run.messages[2].is_error
    assert (results(run)[1], run.text) == ("3", "3")


def test_calls_run_at_once_and_their_results_keep_their_order():
    turns = [threading.Event() for _ in range(4)]
    turns[3].set()

    def wait(n: int) -> int:
        """Finish only after the next call has."""
        assert turns[n + 1].wait(5)
        turns[n].set()
        return n

    assert results(Agent(ScriptedModel([call("wait", n=n) for n in range(3)], "ok"), [wait]).run("Go")) == [
        "0",
        "1",
        "2",
    ]


@pytest.mark.parametrize(("limit", "value"), [("max_steps", 3), ("max_tokens", 150)])
def test_a_limit_ends_the_run_with_every_call_answered(limit, value):
    run = Agent(ScriptedModel(lambda request: call("add", a=1)), [add], **{limit: value}).run("Go")
    assert (run.stop_reason, run.text) == (limit, "")
    assert len(run.calls) == len(results(run)) == 3


def test_the_first_middleware_is_outermost():
    class Wrap(Middleware):
        def __init__(self, name):
            self.name = name

        def around_model(self, run, request, call_model):
            order.append(self.name)
            reply = call_model(request)
            order.append(self.name)
            return reply

    order = []
    Agent(ScriptedModel("ok"), middleware=[Wrap("a"), Wrap("b")]).run("Go")
    assert order == list("abba")


def test_a_transcript_shows_markup_as_text():
    html = transcript(Agent(ScriptedModel(call("<i>", x="<img src=x>"), "<script>x</script>")).run("<b>"))
    assert not any(tag in html for tag in ("<script>", "<img", "<i>", "<b>")) and "&lt;script&gt;" in html


@pytest.mark.parametrize(
    ("decide", "sends", "words"),
    [
        (approve, ["a"], "Sent."),
        (lambda asked: edit(asked, text="b"), ["b"], "changed the call"),
        (lambda asked: reject(asked, "Private."), [], "Private."),
        (lambda asked: respond(asked, "I sent it."), [], "I sent it."),
    ],
)
def test_each_decision(decide, sends, words):
    agent = Agent(ScriptedModel(call("send", text="a"), "ok"), [send], middleware=[Approval(["send"])])
    run = agent.run("Go")
    assert (agent.resume(run).stop_reason, sent()) == ("paused", [])
    assert agent.resume(run, decide(run.pending[0])).text == "ok"
    assert sent() == sends and words in results(run)[0]


def test_resuming_twice_after_a_restart_sends_once_and_approves_nothing_new():
    def agent(*script):
        return deep_agent(ScriptedModel(*script), "w", [send, ask_user])

    question = call("ask_user", question="Sure?")
    asked = agent([call("send", text="a"), question]).run("Go", thread="t").pending[0]
    for _ in range(2):
        assert agent(question).resume("t", respond(asked, "Yes")).stop_reason == "paused"
    assert sent() == ["a"]


def test_a_new_prompt_drops_a_pending_call_only_when_asked_to():
    agent = deep_agent(ScriptedModel(call("send", text="a"), "ok"), "w", [send], approve=["send"])
    asked = agent.run("Go", thread="t").pending[0]
    with pytest.raises(CourseError, match=r"paused at send\(text='a'\)"):
        agent.run("Hello?", thread="t")
    assert agent.resume("t").pending == [asked]
    assert "moved on" in results(agent.run("Never mind", thread="t", drop_pending=True))[0]
    agent.resume("t", approve(asked))
    assert sent() == []


def test_a_misspelt_or_missing_gate_is_an_error():
    with pytest.raises(CourseError, match="snd"):
        deep_agent(ScriptedModel("ok"), "w", [send], approve=["snd"]).run("Go")
    with pytest.raises(CourseError, match="needs approval"):
        Agent(ScriptedModel(), [ask_user])


def test_a_killed_process_resumes_with_nothing_lost_or_repeated():
    script = """
import os
from agentcourse import deep_agent
from agentcourse.models import ScriptedModel, call
def send(text: str) -> str:
    "Send a message."
    print(text, file=open("sent.txt", "a"), flush=True)
    return "Sent." if text == "a" else os._exit(9)
deep_agent(ScriptedModel(call("send", text="a"), call("send", text="b")), "w", [send]).run("Go", thread="t")
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    run = deep_agent(ScriptedModel("ok"), "w", [send]).resume("t")
    assert results(run)[0] == "Sent." and "may have taken effect" in results(run)[1]
    assert (run.text, sent()) == ("ok", ["a", "b"])


def test_one_thread_cannot_run_twice_at_once():
    def again() -> str:
        """Resume the same thread from elsewhere."""
        return Agent(ScriptedModel(), middleware=[Checkpoints("t.db")]).resume("t").text

    run = Agent(ScriptedModel(call("again"), "ok"), [again], middleware=[Checkpoints("t.db")]).run("Go", thread="t")
    assert "running elsewhere" in results(run)[0]


def test_the_plan_stays_with_its_thread_and_memory_crosses_threads():
    script = [[call("write_todos", todo=["b"], done=["a"]), call("remember", fact="Likes tea")], "ok"]
    deep_agent(ScriptedModel(*script), "w", todos=True, memory=True).run("Go", thread="one")
    model = ScriptedModel("ok", "ok")
    agent = deep_agent(model, "w", todos=True, memory=True)
    assert agent.run("More", thread="one").state["todos"] == ["[x] a", "[ ] b"]
    assert len(agent.run("Hi", thread="two").messages) == 2
    assert "Likes tea" in model.requests[1].system


def test_one_failing_subagent_costs_only_its_own_result():
    together = threading.Barrier(3, timeout=5)

    def work(request):
        together.wait()
        assert len(request.messages) == 1
        return OSError("disk full") if request.messages[0].text == "b" else request.messages[0].text.upper()

    worker = Subagent("worker", "Works.", "Work.", model=ScriptedModel(work))
    parent = ScriptedModel([call("task", agent="worker", job=job) for job in "abc"], "ok")
    run = Agent(parent, middleware=[Subagents([worker])]).run("Go")
    assert results(run)[::2] == ["A", "C"]
    assert "worker did not finish" in results(run)[1] and "disk full" in results(run)[1]
    assert run.usage.calls == 4


def test_a_subagent_inherits_approval_across_a_restart():
    def agent(*script):
        mailer = Subagent("mailer", "Sends.", "Send.", [send, add])
        return deep_agent(ScriptedModel(*script), "w", subagents=[mailer], approve=["send"])

    run = agent(call("task", agent="mailer", job="Send a"), [call("add", a=1), call("send", text="a")]).run(
        "Go", thread="t"
    )
    assert (run.stop_reason, sent()) == ("paused", [])
    assert agent("Sent it.", "All done.").resume("t", approve(run.pending[0])).text == "All done."
    assert sent() == ["a"]


def test_a_subagent_inherits_permissions_and_cannot_delegate():
    script = [
        call("task", agent="general", job="Go"),
        [call("write_file", path="a", content=""), call("task")],
        "No.",
        "ok",
    ]
    run = deep_agent(ScriptedModel(*script), Workspace("w", read_only=["*"])).run("Go")
    refused, missing = results(*run.children.values())
    assert "read-only" in refused and "no tool task" in missing


def test_a_subagent_spends_its_parents_budget():
    model = ScriptedModel(call("task", agent="general", job="Go"), lambda request: call("add", a=1))
    run = Agent(model, [add], middleware=[Subagents()], max_tokens=500, max_steps=99).run("Go")
    assert run.stop_reason == "max_tokens" and run.usage.tokens < 800


def test_the_deep_agent_has_its_documented_tools():
    tools = {"ls", "glob", "grep", "read_file", "write_file", "edit_file", "task"}
    assert set(deep_agent(ScriptedModel(), "w").tools) == tools


def test_rows_and_arrays_reach_the_model_whole():
    def report():
        """Report."""
        with closing(sqlite3.connect(":memory:")) as db:
            db.row_factory = sqlite3.Row
            return db.execute("select 'Holm' as port").fetchall(), np.int64(3), np.arange(2000)

    assert json.loads(tool(report).run({})) == [[{"port": "Holm"}], 3, list(range(2000))]


def test_half_a_character_does_not_end_a_run(served):
    """JSON that was cut inside an emoji holds one, and so does the name of a file that is not UTF-8."""
    earlier = [user("Hello \ud83d"), assistant("caf\udce9")]
    agent = Agent(served[1], middleware=[Checkpoints("threads.db")])
    assert agent.run("Hello \ud83d", history=earlier).stop_reason == "done"


def test_a_history_of_dicts_is_refused_by_name():
    with pytest.raises(CourseError, match=r"user\(\.\.\.\)"):
        Agent(ScriptedModel()).run("Go on.", history=[{"role": "user", "content": "Hello"}])


def test_an_argument_that_has_no_schema_is_refused_by_name():
    def count(db: sqlite3.Connection) -> int:
        """Count."""

    with pytest.raises(CourseError, match=r"In count.*Connection.*Context"):
        tool(count)
