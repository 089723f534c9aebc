"""Stop before chosen tools, and let a person approve, edit, reject or answer the call."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json as dump

from agentcourse.agent.bridge import awaited
from agentcourse.agent.middleware import CallTool, Middleware
from agentcourse.agent.run import Decision, Pause, Run, result_of
from agentcourse.agent.tool import Tool, tool
from agentcourse.errors import CourseError
from agentcourse.models.messages import Json, Message, ToolCall, arguments_object
from agentcourse.models.schema import explain
from agentcourse.plumbing.settings import log

Gates = Sequence[str] | Mapping[str, bool | Callable[[ToolCall], object]]


def approve(call: ToolCall) -> Decision:
    """Run the call as it is."""
    return Decision(call, "approve")


def edit(call: ToolCall, arguments: Json | None = None, /, **changes: Any) -> Decision:
    """Run the call with some arguments changed. Given a dict, it runs with exactly those arguments and no others."""
    return Decision(call, "edit", arguments={**(arguments_object(call) if arguments is None else arguments), **changes})


def reject(call: ToolCall, reason: str = "") -> Decision:
    """Do not run the call, and tell the model why."""
    return Decision(call, "reject", reason)


def respond(call: ToolCall, answer: str) -> Decision:
    """Answer in the tool's place."""
    return Decision(call, "respond", answer)


def to_json(items: Iterable[ToolCall | Decision]) -> str:
    """Pending calls, or decisions about them, as text for another process."""
    return dump(list(items)).decode()


def from_json(text: str | bytes) -> list[Any]:
    """The calls or decisions that `to_json` wrote."""
    try:
        return TypeAdapter(list[Decision | ToolCall]).validate_json(text)
    except ValidationError as error:
        raise CourseError(f"This is not a list of calls or decisions. {explain(error)}") from None


@tool
def ask_user(question: str) -> str:
    """Ask the user for something that only they can know."""
    raise CourseError("The user gave no answer.")


ask_user = replace(ask_user, needs_approval=True)


class Approval(Middleware):
    """Gates the tools named here, and those marked `needs_approval`. A dict gives each a rule: ask when it is true."""

    def __init__(self, tools: Gates = ()) -> None:
        names = [tools] if isinstance(tools, str) else tools
        self.gates = dict(names) if isinstance(names, Mapping) else dict.fromkeys(names, True)
        for name, rule in self.gates.items():
            if not isinstance(name, str) or not (isinstance(rule, bool) or callable(rule)):
                raise CourseError(
                    f"Approval takes a tool's name, with True or a function of the call. Not {name!r}: {rule!r}."
                )

    def before_agent(self, run: Run) -> None:
        # A misspelt name would leave the real tool unguarded.
        names = {each.name for each in run.agent.all_tools()}
        if not run.depth and (unknown := self.gates.keys() - names):
            raise CourseError(f"Approval is set for {', '.join(sorted(unknown))}, but the agent has no such tool.")

    def must_ask(self, run: Run, call: ToolCall) -> bool:
        """Override this to stop more calls, for a reason that depends on the run."""
        return False

    def is_gated(self, known: Tool, call: ToolCall) -> bool:
        rule = self.gates.get(call.name, known.needs_approval)
        if isinstance(rule, bool):
            return rule
        try:
            return bool(awaited(rule(known.received(call))))
        except Exception as error:
            log.warning(f"The rule for {call.name} could not judge a call ({type(error).__name__}), so it waits.")
            return True

    def around_tool(self, run: Run, call: ToolCall, call_tool: CallTool) -> Message:
        decision = next((each for each in run.decisions if each.call == call), None)
        if not decision:
            known = run.agent.tools.get(call.name)
            if known and (self.is_gated(known, call) or self.must_ask(run, call)):
                raise Pause(call)
            return call_tool(call)
        run.decisions.remove(decision)  # one yes, one call
        if decision.kind == "approve":
            return call_tool(call)
        if decision.kind == "edit":
            edited = replace(call, arguments=decision.arguments)
            result = call_tool(edited)
            return replace(result, text=f"The user changed the call to {edited}. Result: {result.text}")
        if decision.kind == "respond":
            return result_of(call, decision.text.strip() or "The user gave no answer.")
        return result_of(call, f"The user rejected this call. Do not retry it. {decision.text}".strip(), is_error=True)
