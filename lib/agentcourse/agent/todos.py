"""A plan that the model writes down and the user can see."""

from dataclasses import replace

from agentcourse.agent.middleware import Middleware
from agentcourse.agent.run import current
from agentcourse.agent.tool import tool


@tool
def write_todos(todo: list[str], done: list[str]) -> str:
    """Write down your plan for a job of several steps, and again whenever a step is done."""
    run, _ = current.get()
    plan = [f"[x] {step}" for step in done] + [f"[ ] {step}" for step in todo if step not in done]
    run.state["todos"] = plan
    return "\n".join(plan)


class Todos(Middleware):
    """The latest plan is in `run.state["todos"]`, and shows above the transcript."""

    tools = (replace(write_todos, lane="todos", repeatable=True),)
