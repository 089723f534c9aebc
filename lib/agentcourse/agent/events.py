"""Hear of a run while it goes on: its text piece by piece, and each tool call and result."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from agentcourse.agent.bridge import call_back
from agentcourse.models.messages import Message, ToolCall
from agentcourse.plumbing.activity import happened


@dataclass(frozen=True)
class Event:
    """A tool call or its result, as `on_event` hears of it."""

    kind: Literal["call", "result"]
    agent: str  # the name of the agent or subagent
    depth: int  # how many agents stand above it
    call: ToolCall
    text: str = ""  # of a result
    is_error: bool = False

    def __str__(self) -> str:
        said = f"calls {self.call}" if self.kind == "call" else f"gets from {self.call.name}: {self.text}"
        return f"{'  ' * self.depth}{self.agent} {said}"


OnEvent = Callable[[Event], object] | None


@dataclass
class Listener:
    """One for a run and all its subagents. Tools finish on several threads, and the caller hears one at a time."""

    on_event: OnEvent = None
    _turn: threading.Lock = field(default_factory=threading.Lock)

    def tell(self, agent: str, depth: int, message: Message) -> None:
        events = [Event("call", agent, depth, call) for call in message.tool_calls]
        if message.answers:
            events.append(Event("result", agent, depth, message.answers, message.text, message.is_error))
            happened(events[-1])
        if self.on_event:
            with self._turn:
                for event in events:
                    call_back(self.on_event, event)
