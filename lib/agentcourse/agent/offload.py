"""Keep oversized text out of the context: it goes to a file, and the model gets a preview and a pointer."""

from dataclasses import replace

from agentcourse.agent.middleware import CallModel, CallTool, Middleware
from agentcourse.agent.run import Run
from agentcourse.agent.workspace import PAGE, Workspace
from agentcourse.files import write_text
from agentcourse.models.messages import Message, Request, ToolCall, digest, estimate_tokens
from agentcourse.plumbing.private import hide_secrets

PREVIEW = 200  # characters from each end


class Offload(Middleware):
    """By default the limit is an eighth of the model's window, up to 20,000 tokens. A user gets twice that."""

    def __init__(self, workspace: Workspace, max_tokens: int = 0) -> None:
        self.workspace, self.max_tokens = workspace, max_tokens

    def limit(self, run: Run) -> int:
        return self.max_tokens or min(run.agent.model.window // 8, 20_000)

    def around_tool(self, run: Run, call: ToolCall, call_tool: CallTool) -> Message:
        result = call_tool(call)
        # A page is already bounded, and offloading it would send the model in circles.
        return result if call.name == "read_file" else self.shorten(result, self.limit(run))

    def around_model(self, run: Run, request: Request, call_model: CallModel) -> Message:
        limit = 2 * self.limit(run)
        messages = [self.shorten(each, limit) if each.role == "user" else each for each in request.messages]
        return call_model(replace(request, messages=messages))

    def shorten(self, message: Message, limit: int) -> Message:
        text = message.text
        if estimate_tokens(text) <= limit or len(text) <= 3 * PREVIEW:
            return message
        text = hide_secrets(text)
        path = f"offloaded/{digest(text)[:8]}.txt"  # named by content, so the pointer is the same on every run
        if not (file := self.workspace.resolve(path)).exists():
            write_text(file, text)
        pointer = (
            f"[Too long to show. All of it is in {path}: use grep, or read_file pages 1 to {-(-len(text) // PAGE)}.]"
        )
        return replace(message, text=f"{text[:PREVIEW]}\n{pointer}\n{text[-PREVIEW:]}")
