"""The real embedded model. The first run downloads it."""

import asyncio
import json
import subprocess
import sys

import psutil
import pytest

from agentcourse import Agent, Context, get_model, tool
from agentcourse.models.engine import connect
from agentcourse.models.entailment import load
from agentcourse.models.weights import fetch_checker
from agentcourse.verify.checker import support
from contract import CONTRACT, parallel_calls, streaming, text


def test_two_processes_share_one_server_which_then_stops(monkeypatch):
    monkeypatch.setenv("COURSE_WINDOW", "1024")  # a server of its own, whatever else is running
    code = """
import json, sys
from agentcourse import get_model
from agentcourse.models.engine import connect
reply = get_model("local").chat(f"Reply with only this word: {sys.argv[1]}")
print(json.dumps([reply.text, connect(1024)["pid"]]))
"""
    words = ["anchor", "lantern"]
    users = [subprocess.Popen([sys.executable, "-c", code, word], stdout=subprocess.PIPE) for word in words]
    replies, servers = zip(*(json.loads(user.communicate()[0]) for user in users), strict=True)
    assert all(word in reply.lower() for word, reply in zip(words, replies, strict=True)) and servers[0] == servers[1]
    for server in [psutil.Process(servers[0])] if psutil.pid_exists(servers[0]) else []:
        psutil.wait_procs([server], timeout=8)
        assert not server.is_running() or server.status() == psutil.STATUS_ZOMBIE


def test_an_unrecorded_tool_call():
    ticket = "KX7Q21"

    @tool
    def seat(ticket: str) -> str:
        """Find the seat that belongs to a ticket."""
        return "Seat 412"

    run = Agent(get_model("local"), [seat]).run(f"Use your tool to find the seat for ticket {ticket}.")
    assert run.calls[0].arguments == {"ticket": ticket} and "412" in run.text and run.usage.recorded == 0


def test_a_streamed_async_run():
    async def seat(passenger: Context[str]) -> str:
        """Find the passenger's seat."""
        return {"Ines": "Seat 412"}[passenger]

    pieces, events = [], []
    agent = Agent(get_model("local"), [seat])
    run = asyncio.run(
        agent.arun("Use your tool to find my seat.", context="Ines", on_text=pieces.append, on_event=events.append)
    )
    assert "412" in run.text and len(pieces) > 1 and "".join(pieces).endswith(run.text)
    assert [event.kind for event in events] == ["call", "result"]


@pytest.mark.parametrize("case", CONTRACT)
def test_contract(case, monkeypatch):
    monkeypatch.setenv("COURSE_RECORDINGS", "off")
    case(get_model("local"), lambda *lines: None)


@pytest.mark.parametrize("case", [text, streaming, parallel_calls])
@pytest.mark.parametrize(("provider", "path"), [("openai", "/v1"), ("anthropic", "")])
def test_hosted_adapters_against_llama_cpp(case, provider, path, monkeypatch):
    address = connect(8192)
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", address["key"])
    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", address["url"] + path)
    case(get_model(provider), lambda *lines: None)


MAST, CREW = "The mast fell at 06:12. ", "The crew telephoned the support desk at 11:40."
OFFICE = "The harbour office opens at nine, and sells tickets for the islands. "
LATER = "The crew rang more than five hours after the mast fell."


@pytest.mark.parametrize(
    ("passage", "claim", "chance"),
    [
        ("The old pump used 900 litres a day. The new one uses 600.", "We now get by on less water.", 0.070),
        (MAST + CREW, LATER, 0.741),
        (MAST + OFFICE * 24 + CREW, LATER, 0.987),  # far enough apart for the coarse distances
    ],
    ids=["pump", "near", "far"],
)
def test_the_checker_agrees_with_its_publishers_code(passage, claim, chance):
    """The chances are those of transformers on torch."""
    assert support(get_model("local"), passage, claim) == pytest.approx(chance, abs=0.015)


def test_a_pair_too_long_for_the_checker_is_not_cut():
    assert load(fetch_checker()).answer(MAST + OFFICE * 40 + CREW, LATER) is None
