"""A run: the transcript so far, and how it ended."""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from pydantic import BaseModel

from agentcourse.agent.events import Listener
from agentcourse.agent.tool import Tool
from agentcourse.errors import CourseError
from agentcourse.models.base import Model, OnText
from agentcourse.models.messages import Json, Message, ToolCall, Usage
from agentcourse.models.schema import parse
from agentcourse.plumbing.settings import redact


@dataclass(frozen=True)
class Decision:
    """A person's answer to one exact call."""

    call: ToolCall
    kind: Literal["approve", "edit", "reject", "respond"]
    text: str = ""
    arguments: Json = field(default_factory=dict)  # of an edit: all that the call is to run with


class Pause(Exception):
    """Raised around a tool call to stop the run until a person has decided."""

    def __init__(self, *calls: ToolCall) -> None:
        super().__init__("waiting for a person")
        self.calls = calls


class Runner(Protocol):
    """What middleware may ask of the `Agent` that it serves. The loop imports middleware, and never the reverse."""

    name: str
    model: Model
    tools: dict[str, Tool]
    output: type[BaseModel] | None

    def all_tools(self) -> list[Tool]: ...
    def resume(self, run: "Run", *decisions: Decision) -> "Run": ...


@dataclass(repr=False, eq=False)
class Run:
    agent: Runner
    thread: str = field(default_factory=lambda: uuid.uuid4().hex)
    messages: list[Message] = field(default_factory=list)
    usage: Usage = Usage()
    stop_reason: str = ""  # done, paused, cancelled, max_steps, or the reason of a ModelError
    error: str = ""
    pending: list[ToolCall] = field(default_factory=list)  # calls that wait for a decision
    decisions: list[Decision] = field(default_factory=list)
    state: Json = field(default_factory=dict)  # what middleware keeps between steps, as plain JSON
    children: dict[str, "Run"] = field(default_factory=dict)  # subagents' runs, by the id of the call
    depth: int = 0  # how many agents stand above this one
    context: Any = None  # for tools and middleware; never sent to the model, and never saved
    on_text: OnText = None
    listener: Listener = field(default_factory=Listener)
    _busy: threading.Lock = field(default_factory=threading.Lock)

    @property
    def text(self) -> str:
        """The final answer. A run that stopped early has none."""
        return self.messages[-1].text if self.stop_reason == "done" else ""

    @property
    def output(self) -> Any:
        """The final answer as the agent's `output` type. A run that stopped early has none."""
        return parse(self.text, self.agent.output) if self.agent.output and self.text else None

    @property
    def calls(self) -> list[ToolCall]:
        return [call for message in self.messages for call in message.tool_calls]

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """A double click must not resume a run twice at once, and so make an approved call twice."""
        if not self._busy.acquire(blocking=False):
            raise CourseError("This run is running elsewhere. Wait for it to stop.")
        try:
            yield
        finally:
            self._busy.release()

    def unanswered(self) -> list[ToolCall]:
        """The calls of the latest reply that have no result yet."""
        answered = set()
        for message in reversed(self.messages):
            if not message.answers:
                return [call for call in message.tool_calls if call.id not in answered]
            answered.add(message.answers.id)
        return []

    def add(self, message: Message) -> None:
        """Append a message. Results go in the order of their calls, whichever thread finished first."""
        self.messages.append(message)
        if message.answers:
            start = len(self.messages) - 1
            while self.messages[start - 1].answers:
                start -= 1
            order = [call.id for call in self.messages[start - 1].tool_calls]
            self.messages[start:] = sorted(
                self.messages[start:], key=lambda result: order.index(result.answers.id) if result.answers else 0
            )

    def __repr__(self) -> str:
        lines = [f"{message.role}: {message}" for message in self.messages]
        return redact("\n".join([*lines, f"[{self.stop_reason}] {self.error}".strip()]))


def result_of(call: ToolCall, text: str, is_error: bool = False) -> Message:
    return Message("tool", f"Error: {text}" if is_error else text, answers=call, is_error=is_error)


# Lets a tool find the run and the call that it is serving.
current: ContextVar[tuple[Run, ToolCall]] = ContextVar("run and call")
