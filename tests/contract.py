"""What every adapter must do. Each function gets a model, and `script`, which only a loopback server obeys."""

from pydantic import Field

from agentcourse import Agent, tool
from agentcourse.agent import Checkpoints, Run
from agentcourse.models import Schema, user
from providers import Say


@tool
def wind(harbour: str) -> str:
    """Get the wind speed at one harbour."""
    return {"Skerry": "34 knots", "Holm": "21 knots"}[harbour]


BOTH = Say(calls=[("wind", {"harbour": "Skerry"}), ("wind", {"harbour": "Holm"})])
QUESTION = "What is the wind at Skerry and at Holm?"


def text(model, script):
    script("Paris")
    reply = model.chat("What is the capital of France?", system="Answer in one word.")
    assert "Paris" in reply.text
    assert reply.usage.input_tokens > 0 and reply.usage.output_tokens > 0


def streaming(model, script):
    script("one two three four five")
    pieces = []
    reply = model.chat("Count from one to five in words.", on_text=pieces.append)
    assert len(pieces) > 1 and "".join(pieces) == reply.text
    assert reply.usage.output_tokens > 0


def parallel_calls(model, script):
    script(BOTH, "34 and 21 knots.")
    run = Agent(model, [wind]).run(QUESTION)
    assert sorted(call.arguments["harbour"] for call in run.calls) == ["Holm", "Skerry"]
    assert "34" in run.text and "21" in run.text


def streamed_calls_can_be_answered(model, script):
    script(BOTH, "34 and 21 knots.")
    reply = model.chat(QUESTION, tools=[wind], on_text=lambda piece: None)
    agent = Agent(model, [wind])
    run = agent.resume(Run(agent, messages=[user(QUESTION), reply]))
    assert "34" in run.text


def structured(model, script):
    class Port(Schema):
        name: str
        berths: int = Field(ge=1, le=9)

    class Ports(Schema):
        ports: list[Port] = Field(min_length=2, max_length=2)
        note: str = ""

    script('{"ports": [{"name": "Holm", "berths": 2}, {"name": "Skerry", "berths": 3}], "note": ""}')
    found = model.extract("Holm has 2 berths and Skerry has 3.", Ports)
    assert {port.name: port.berths for port in found.ports} == {"Holm": 2, "Skerry": 3}


def saved_and_edited_history(model, script):
    script(BOTH, "34 and 21 knots.", "Holm.", "Holm.")
    assert Agent(model, [wind], middleware=[Checkpoints("t.db")], max_steps=1).run(QUESTION, thread="t").calls
    again = Agent(model, [wind], middleware=[Checkpoints("t.db")])
    assert "34" in again.resume("t").text
    run = again.run("Which is calmer?", thread="t")
    assert "Holm" in run.text
    edited = [user("How windy are Skerry and Holm?"), *run.messages[1:]]
    assert "Holm" in Agent(model, [wind], system="Be brief.").run("Name it again.", history=edited).text


CONTRACT = [text, streaming, parallel_calls, streamed_calls_can_be_answered, structured, saved_and_edited_history]
