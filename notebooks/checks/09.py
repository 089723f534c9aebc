from agentcourse import Agent, tool
from agentcourse.models import Message, ScriptedModel
from agentcourse.teaching.checks import exercise, expect, require


@exercise("09.1")
def _(historian):
    @tool
    def reader() -> str:
        """Read the journal."""
        return "Monday: rain."

    cheap = ScriptedModel()
    made = historian(reader, cheap)
    expect("Its name:", made.name, "historian")
    require(made.description.startswith("Use when "), "a description that begins with 'Use when'", made.description)
    require(made.system.strip(), "a system prompt", made.system)
    expect("Its tools:", made.tools and list(made.tools), [reader])
    expect("Its model:", made.model, cheap)


@exercise("09.2")
def _(fan_out):
    def reply(request):
        job = request.messages[0].text
        staged = {"crash": OSError("disk full"), "ramble": Message("assistant", "Well", finish="truncated")}
        return staged.get(job, job.upper())

    agent = Agent(ScriptedModel(reply))
    expect("When all jobs work:", tuple(fan_out(agent, ["a", "b"])), ({"a": "A", "b": "B"}, []))
    found = tuple(fan_out(agent, ["a", "crash", "ramble", "b"]))
    expect("When one raises and one is cut off:", found, ({"a": "A", "b": "B"}, ["crash", "ramble"]))


@exercise("09.3")
def _(swarm):
    billing = ScriptedModel("Refunded.")
    agents = {"desk": Agent(ScriptedModel("HANDOFF billing", "Deck 3.")), "billing": Agent(billing)}
    expect("After one handoff:", swarm(agents, "desk", "I paid twice.", 2), "Refunded.")
    seen = [message.text for message in billing.requests[0].messages]
    expect("What billing saw:", seen, ["I paid twice.", "HANDOFF billing", "Please take over."])
    expect("With no handoff:", swarm(agents, "desk", "Where is the cafe?", 1), "Deck 3.")
    stubborn = ScriptedModel(*["HANDOFF desk"] * 20)
    expect("When the handoffs never end:", swarm({"desk": Agent(stubborn)}, "desk", "Help.", 3), None)
    expect("Agents run with max_turns=3:", len(stubborn.requests), 3)
