"""When the context nears the window, fold the older turns into a summary and keep the recent ones as they are."""

from collections.abc import Sequence
from dataclasses import replace

from agentcourse.agent.middleware import CallModel, Middleware
from agentcourse.agent.run import Run
from agentcourse.agent.workspace import Workspace
from agentcourse.files import write_text
from agentcourse.models.messages import Message, Request, digest, estimate_tokens, user
from agentcourse.plumbing.private import hide_secrets
from agentcourse.text import sentences

INSTRUCTIONS = (
    "Summarise all of the above, from its beginning, in at most {words} words. "
    "Keep what the user wants, what they asked you to remember, and what is still to do."
)


class Summarise(Middleware):
    """`at` and `keep` are shares of the window. The transcript stays whole: only the request is shortened."""

    def __init__(self, workspace: Workspace, at: float = 0.75, keep: float = 0.2, window: int = 0) -> None:
        self.workspace, self.at, self.keep, self.window = workspace, at, keep, window

    def around_model(self, run: Run, request: Request, call_model: CallModel) -> Message:
        window = self.window or run.agent.model.window
        start, summary = run.state.get("summary", (0, ""))
        shortened = _shortened(request, start, summary)
        # The estimate can run low, so the size that the model reported for its last reply counts too.
        recent = request.messages[max(start, run.state.get("summarised_at", 0)) :]
        reported = next((each.usage.tokens for each in reversed(recent) if each.usage.tokens), 0)
        if max(shortened.estimated_tokens(), reported) > self.at * window:
            cut = safe_cut(request.messages, int(self.keep * window))
            if cut > start:
                summary = self.fold(run, summary, request.messages[start:cut], window)
                run.state["summary"], run.state["summarised_at"] = (cut, summary), len(request.messages)
                shortened = _shortened(request, cut, summary)
        return call_model(shortened)

    def fold(self, run: Run, summary: str, old: Sequence[Message], window: int) -> str:
        text = hide_secrets("\n\n".join([summary, *(f"{message.role}: {message}" for message in old)]).strip())
        path = f"history/{digest(text)[:8]}.md"
        write_text(self.workspace.resolve(path), text)
        instructions = INSTRUCTIONS.format(words=min(max(window // 20, 60), 600))
        notes, size = "", 2 * run.agent.model.window  # characters: about half the window
        for start in range(0, len(text), size):
            piece = f"{notes}\n\n{text[start : start + size]}".strip()
            notes = run.agent.model.chat(f"{piece}\n\n{instructions}").text
        # Models drop figures from a summary and later invent them, so code keeps the user's own words.
        said = [each for message in old if message.role == "user" for each in sentences(message.text)]
        pinned = [*run.state.get("pinned", []), *(each for each in said if any(map(str.isdigit, each)))]
        while sum(map(estimate_tokens, pinned)) > window // 10:
            pinned.pop(0)
        run.state["pinned"] = pinned
        notes += "".join(f"\nThe user said: {each}" for each in pinned)
        return f"Notes on our conversation so far (its full text is in {path}):\n{notes}"


def safe_cut(messages: Sequence[Message], keep_tokens: int) -> int:
    """Where the kept part begins. It never begins at a tool result, which would part the result from its call."""
    cut, size = len(messages), 0
    for index in range(len(messages) - 1, -1, -1):
        size += estimate_tokens(str(messages[index]))
        if size > keep_tokens and cut < len(messages):
            break
        if messages[index].role != "tool":
            cut = index
    return cut


def _shortened(request: Request, start: int, summary: str) -> Request:
    return replace(request, messages=[user(summary), *request.messages[start:]]) if summary else request
