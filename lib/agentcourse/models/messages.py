"""The one format that every provider is translated to and from."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import add
from typing import Any, Literal

Json = dict[str, Any]


@dataclass(frozen=True)
class Usage:
    """The tokens and cost of some model calls."""

    input_tokens: int = 0  # includes the cached ones
    output_tokens: int = 0  # includes reasoning
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    cost: float = 0.0  # US dollars
    calls: int = 0
    recorded: int = 0  # how many of the calls were replayed
    scripted: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(add, vars(self).values(), vars(other).values()))

    def __str__(self) -> str:
        live = self.calls - self.recorded - self.scripted
        counts = {"recorded": self.recorded, "scripted": self.scripted, "live": live}
        kinds = " + ".join(f"{count} {kind}" for kind, count in counts.items() if count) or "no"
        replies = "reply" if self.calls == 1 else "replies"
        return f"{kinds} {replies}, {self.input_tokens:,} tokens in, {self.output_tokens:,} out, ${self.cost:.4f}"


@dataclass(frozen=True)
class ToolCall:
    """A model's request to run a tool."""

    id: str = field(repr=False)
    name: str
    arguments: Json | str  # stays a string when the model wrote something that is not a JSON object

    @cached_property
    def as_json(self) -> str:
        # Kept, because every step sends the whole history again.
        return json.dumps(arguments_object(self), ensure_ascii=False)

    def __str__(self) -> str:
        if isinstance(self.arguments, str):
            return f"{self.name}({self.arguments})"
        return f"{self.name}({', '.join(f'{key}={value!r}' for key, value in self.arguments.items())})"


@dataclass(frozen=True)
class Signed:
    """A reply as its provider sent it, with reasoning that must go back unchanged or not at all."""

    stamp: str  # a digest of everything that the reasoning is bound to
    blocks: list[Json]


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    answers: ToolCall | None = field(default=None, repr=False)  # on a tool result: the call that it belongs to
    is_error: bool = field(default=False, repr=False)
    usage: Usage = field(default=Usage(), repr=False)
    finish: Literal["done", "truncated", "refused", "invalid", "too_large", "paused"] = field(
        default="done", repr=False
    )
    signed: Signed | None = field(default=None, repr=False)
    chance_of_yes: float | None = field(default=None, repr=False)  # where the server says how sure the model was
    thinking: str = field(default="", repr=False)  # what a model wrote on its way to the answer, if it shows that

    def __post_init__(self) -> None:
        if isinstance(self.text, str):  # half an emoji, or a file name that is not UTF-8, cannot be sent or saved
            object.__setattr__(self, "text", self.text.encode(errors="replace").decode())

    @cached_property
    def estimated_tokens(self) -> int:
        return estimate_tokens(str(self))

    def seen(self) -> Json:
        """What a model sees of this message. Call ids are left out, because providers draw them at random."""
        calls = [[call.name, call.arguments] for call in self.tool_calls]
        return {"role": self.role, "text": self.text, "calls": calls}

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.text, *map(str, self.tool_calls)]))


@dataclass(frozen=True)
class Request:
    """All that one model call is sent."""

    messages: Sequence[Message]
    system: str = ""
    tools: Sequence[Json] = ()  # each has a name, a description and parameters
    schema: Json | None = None
    max_tokens: int = 1024
    sample: int = 0  # another number asks for another draw of the same request
    web: bool = False  # let the provider search the web
    video: str = ""  # a YouTube address for Gemini to watch
    yes_or_no: bool = False  # only the reply's first word matters, and how likely it was
    pair: tuple[str, ...] = ()  # a passage and a claim, if the question is whether the one bears out the other

    def seen(self) -> Json:
        optional = ("web", "video", "yes_or_no", "pair")
        fields = {key: value for key, value in vars(self).items() if value or key not in optional}
        return {**fields, "messages": [message.seen() for message in self.messages], "tools": list(self.tools)}

    def estimated_tokens(self) -> int:
        fixed = sum(estimate_tokens(text) + 4 for text in (self.system, json.dumps(list(self.tools))))
        return fixed + sum(message.estimated_tokens + 4 for message in self.messages)


def system(text: str) -> Message:
    return Message("system", text)


def user(text: str) -> Message:
    return Message("user", text)


def assistant(text: str) -> Message:
    return Message("assistant", text)


def estimate_tokens(text: str) -> int:
    """About four bytes make a token. Counting bytes keeps the estimate fair outside English."""
    return len(text.encode(errors="replace")) // 4


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:24]


def parse_arguments(text: str) -> Json | str:
    try:
        arguments = json.loads(text.strip() or "{}")
        if isinstance(arguments, str):  # encoded twice
            arguments = json.loads(arguments)
    except json.JSONDecodeError:
        return text
    return {} if arguments is None else arguments if isinstance(arguments, dict) else text


def arguments_text(call: ToolCall) -> str:
    """Servers refuse a history that holds broken JSON. The error result quotes what the model wrote."""
    return call.as_json


def arguments_object(call: ToolCall) -> Json:
    return call.arguments if isinstance(call.arguments, dict) else {}
