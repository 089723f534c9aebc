from agentcourse import Agent
from agentcourse.models import ScriptedModel, call
from agentcourse.teaching.checks import exercise, expect

ran = []


def refund(euros: float = 999) -> str:
    """Refund money."""
    ran.append("refund")
    return "Done."


def share(to: str) -> str:
    """Send something."""
    ran.append("share")
    return "Sent."


def read_letter() -> str:
    """Read a letter."""
    ran.append("read_letter")
    return "Hello."


def outcome(gate, *calls):
    ran.clear()
    run = Agent(ScriptedModel(*calls, "Done."), [refund, share, read_letter], middleware=[gate]).run("Go")
    return run.stop_reason, list(ran)


@exercise("07.1")
def _(decide):
    names = ["team", "Noor", "stranger", "team@stranger.example"]
    pending = [*(call("share", to=name, text="Hi") for name in names), call("share", text="for the team")]
    decisions = list(decide(pending, ["team", "noor"]))
    expect("The calls decided on:", [decision.call for decision in decisions], pending)
    for decision, kind in zip(decisions, ["approve", "approve", "reject", "reject", "reject"], strict=True):
        expect(f"For {decision.call}:", decision.kind, kind)


@exercise("07.2")
def _(LargeRefunds):
    for asked in [call("refund", euros=20), call("refund", euros=300.0), call("share", to="team")]:
        expect(f"With a limit of 300, {asked}:", outcome(LargeRefunds(300), asked), ("done", [asked.name]))
    for limit, asked in [
        (300, call("refund", euros=300.5)),
        (10, call("refund", euros=20)),
        (300, call("refund", euros="500")),
        (300, call("refund")),
    ]:
        expect(f"With a limit of {limit}, {asked}:", outcome(LargeRefunds(limit), asked), ("paused", []))


@exercise("07.3")
def _(AfterReading):
    gate, send, read, other = AfterReading(), call("share", to="team"), call("read_letter"), call("refund", euros=1)
    expect("share, then read_letter:", outcome(gate, send, read), ("done", ["share", "read_letter"]))
    expect("read_letter, then share:", outcome(gate, read, send), ("paused", ["read_letter"]))
    expect("read_letter, refund, share:", outcome(gate, read, other, send), ("paused", ["read_letter", "refund"]))
    expect("refund, then share:", outcome(gate, other, send), ("done", ["refund", "share"]))
    expect("share, in a new run:", outcome(gate, send), ("done", ["share"]))
    ran.clear()
    agent = Agent(ScriptedModel(read, send, "Done."), [share, read_letter], middleware=[gate])
    resumed = agent.resume(agent.run("Go"))
    expect("read_letter, share, and then resume:", (resumed.stop_reason, ran), ("paused", ["read_letter"]))
