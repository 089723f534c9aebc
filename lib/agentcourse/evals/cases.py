"""A case is an input, and what must be true of the result: of its answer, and of the path that led there."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from agentcourse.agent import Run
from agentcourse.errors import CourseError
from agentcourse.models import Model, ToolCall
from agentcourse.models.messages import arguments_object


@dataclass(frozen=True)
class Check:
    """A test of a result, with the name that reports give it. A plain function serves as well."""

    name: str
    test: Callable[[Any], object]

    def __call__(self, result: Any) -> object:
        return self.test(result)


@dataclass(frozen=True)
class Case:
    """An input, and what must be true of the result."""

    input: Any  # an agent's prompt, or whatever a function under test takes
    checks: Sequence[Callable[[Any], object]]
    context: Any = None  # the context of the agent's run

    def __post_init__(self) -> None:
        if not isinstance(self.checks, Sequence) or not self.checks or not all(map(callable, self.checks)):
            raise CourseError(f"The case {self.input!r} needs a list of checks, such as [contains('Holm')].")


def text_of(result: Any) -> str:
    return str(getattr(result, "text", result))


def contains(words: str) -> Check:
    """The answer holds these words, in any letter case. 47 is not found in 147, or in 47.5."""
    if not words.strip():
        raise CourseError("`contains` needs some words to look for.")
    pattern = re.compile(rf"(?<!\w)(?<!\d[.,](?=\d)){re.escape(words)}(?!\w|(?<=\d)[.,]\d*[1-9])", re.IGNORECASE)
    return Check(f"contains {words!r}", lambda result: pattern.search(text_of(result)))


def output_is(**fields: Any) -> Check:
    """The agent's typed output has these values."""
    return Check(f"output is {fields}", lambda run: all(getattr(run.output, key) == fields[key] for key in fields))


def judged(model: Model, question: str) -> Check:
    """A model says yes to one narrow question about the answer. Measure a judge before you trust it."""
    return Check(question, lambda result: model.agrees(f"Answer:\n{text_of(result)}\n\n{question}"))


def paused(name: str) -> Check:
    """The run waits for a person to decide on this tool."""
    return Check(f"paused at {name}", lambda run: any(call.name == name for call in run.pending))


def called(name: str, /, **arguments: Any) -> Check:
    """The model asked for this tool, with at least these arguments. A function tests an argument's value."""
    return Check(f"called {_shown(name, arguments)}", lambda run: _asked(run, name, arguments))


def not_called(name: str, /, **arguments: Any) -> Check:
    """The agent never asked for this tool with these arguments."""
    return Check(f"did not call {_shown(name, arguments)}", lambda run: not _asked(run, name, arguments))


def called_in_order(*names: str) -> Check:
    """Each was asked for in a later reply than the one before it. Other calls may come between."""

    def test(run: Run) -> bool:
        remaining = replies(run)
        return all(any(name in [call.name for call in calls] for calls in remaining) for name in names)

    return Check(f"called {', then '.join(names)}", test)


def replies(run: Run) -> Iterator[list[ToolCall]]:
    """The calls of each reply, subagents' too, with their arguments as the tool would get them."""
    if not isinstance(run, Run):
        raise CourseError("A check of the path needs the run. Evaluate the agent, or a function that returns its run.")
    for message in run.messages:
        yield [_as_received(run, call) for call in message.tool_calls]
        for call in message.tool_calls:
            if call.id in run.children:
                yield from replies(run.children[call.id])


def _as_received(run: Run, call: ToolCall) -> ToolCall:
    try:
        return run.agent.tools[call.name].received(call)
    except (KeyError, ValueError):  # a tool that it invented, or arguments that do not fit
        return call


def _asked(run: Run, name: str, wanted: dict[str, Any]) -> bool:
    calls = [arguments_object(call) for calls in replies(run) for call in calls if call.name == name]
    # With a misspelt name, `not_called` could never fail.
    known = {each.name: each for each in run.agent.all_tools()}
    if name not in known and not calls:
        raise CourseError(f"A check names the tool {name}, but the agent has only: {', '.join(known)}.")
    if name in known and (unknown := wanted.keys() - known[name].parameters.get("properties", wanted)):
        raise CourseError(f"A check names the argument {min(unknown)}, but {name} has none of that name.")
    return any(all(key in given and _fits(given[key], wanted[key]) for key in wanted) for given in calls)


def _fits(value: Any, wanted: Any) -> bool:
    return bool(wanted(value) if callable(wanted) else value == wanted)


def _shown(name: str, arguments: dict[str, Any]) -> str:
    plain = {key: "…" if callable(value) else value for key, value in arguments.items()}
    return str(ToolCall("", name, plain)) if arguments else name
