"""Stop before chosen tools, and let a person approve, edit, reject or answer the call."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from agentcourse.agent.middleware import CallTool, Middleware
from agentcourse.agent.run import Decision, Pause, Run, result_of
from agentcourse.agent.tool import tool
from agentcourse.errors import CourseError
from agentcourse.models.messages import Message, ToolCall, arguments_object


def approve(call: ToolCall) -> Decision:
    return Decision(call, "approve")


def edit(call: ToolCall, /, **changes: Any) -> Decision:
    """Run the call with some of its arguments changed."""
    return Decision(call, "edit", changes=changes)


def reject(call: ToolCall, reason: str = "") -> Decision:
    return Decision(call, "reject", reason)


def respond(call: ToolCall, answer: str) -> Decision:
    """Answer in the tool's place."""
    return Decision(call, "respond", answer)


@tool
def ask_user(question: str) -> str:
    """Ask the user for something that only they can know."""
    raise CourseError("The user gave no answer.")


ask_user = replace(ask_user, needs_approval=True)


class Approval(Middleware):
    """Gates the tools named here, and every tool that is marked `needs_approval`."""

    def __init__(self, tools: Sequence[str] = ()) -> None:
        self.gated = {tools} if isinstance(tools, str) else set(tools)

    def before_agent(self, run: Run) -> None:
        # A misspelt name would leave the real tool unguarded.
        names = {*run.agent.tools, *(each.name for layer in run.agent.middleware for each in layer.subagent_tools)}
        if not run.depth and (unknown := self.gated - names):
            raise CourseError(f"Approval is set for {', '.join(sorted(unknown))}, but the agent has no such tool.")

    def around_tool(self, run: Run, call: ToolCall, call_tool: CallTool) -> Message:
        known = run.agent.tools.get(call.name)
        if not known or not (call.name in self.gated or known.needs_approval):
            return call_tool(call)
        decision = next((each for each in run.decisions if each.call == call), None)
        if not decision:
            raise Pause(call)
        run.decisions.remove(decision)  # one yes, one call
        if decision.kind == "approve":
            return call_tool(call)
        if decision.kind == "edit":
            edited = replace(call, arguments={**arguments_object(call), **decision.changes})
            result = call_tool(edited)
            return replace(result, text=f"The user changed the call to {edited}. Result: {result.text}")
        if decision.kind == "respond":
            return result_of(call, decision.text.strip() or "The user gave no answer.")
        return result_of(call, f"The user rejected this call. Do not retry it. {decision.text}".strip(), is_error=True)
