from agentcourse import Agent
from agentcourse.models import Message, ScriptedModel, call
from agentcourse.teaching.checks import exercise, expect


@exercise("08.1")
def _(preview):
    cases = [("a\nb\nc\nd\ne", 1, "a\n[3 more lines]\ne"), ("1\n2\n3\n4\n5\n6", 2, "1\n2\n[2 more lines]\n5\n6")]
    for text, n, wanted in [*cases, ("a\nb\nc\nd", 2, "a\nb\nc\nd"), ("a", 3, "a")]:
        expect(f"preview({text!r}, {n})", preview(text, n), wanted)


@exercise("08.2")
def _(recent):
    roles = ["user", "assistant", "tool", "tool", "tool", "assistant", "user"]
    messages = [Message(role, str(number)) for number, role in enumerate(roles)]
    for keep, start in [(1, 6), (2, 5), (3, 1), (4, 1), (5, 1), (6, 1), (7, 0), (9, 0)]:
        kept = [message.role for message in recent(list(messages), keep)]
        expect(f"Of {roles}, with keep={keep}:", kept, roles[start:])


@exercise("08.3")
def _(ClearOldResults):
    def echo(text: str) -> str:
        """Repeat a text."""
        return text

    gone = "[cleared]"
    for keep, wanted in [(1, [gone, gone, "c"]), (2, [gone, "b", "c"]), (5, ["a", "b", "c"]), (0, [gone] * 3)]:
        model = ScriptedModel([call("echo", text="a"), call("echo", text="b")], call("echo", text="c"), "Done.")
        run = Agent(model, [echo], middleware=[ClearOldResults(keep)]).run("Go")
        sent = model.requests[-1].messages
        expect(
            f"The results in the last request, with keep={keep}:", [each.text for each in sent if each.answers], wanted
        )
        expect("Its first message:", sent[0].text, "Go")
        expect("The results in the transcript:", [each.text for each in run.messages if each.answers], ["a", "b", "c"])
