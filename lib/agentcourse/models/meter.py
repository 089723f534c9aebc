"""Count what model calls use, and stop them at a limit."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from agentcourse.errors import ModelError
from agentcourse.models.messages import Usage
from agentcourse.settings import number


@dataclass(eq=False)
class Meter:
    max_tokens: int | None = None
    usage: Usage = Usage()


total = Meter()  # everything since this process or kernel started
_open: ContextVar[tuple[Meter, ...]] = ContextVar("meters", default=(total,))
_changed = threading.Condition()
_in_flight: list[float] = []


@contextmanager
def meter(max_tokens: int | None = None) -> Iterator[Meter]:
    """Add up every model call in the block, including those of its threads and subagents."""
    new = Meter(max_tokens)
    token = _open.set((*_open.get(), new))
    try:
        yield new
    finally:
        _open.reset(token)


@contextmanager
def unmetered() -> Iterator[None]:
    """Keep a block's scripted calls off the meters. A paid call still counts towards the spending cap."""
    token = _open.set(())
    try:
        yield
    finally:
        _open.reset(token)


def spending_cap() -> float:
    return number("COURSE_MAX_COST", 2.0)


def check_limits() -> None:
    for each in _open.get():
        if each.max_tokens is not None and each.usage.tokens >= each.max_tokens:
            raise ModelError("max_tokens", f"The run reached its limit of {each.max_tokens:,} tokens.")


def count(usage: Usage) -> None:
    with _changed:
        for each in _open.get():
            each.usage += usage
        if not usage.scripted and total not in _open.get():
            total.usage += usage


@contextmanager
def reserve(worst_cost: float) -> Iterator[None]:
    """Set a call's worst cost aside before it is sent, so that parallel calls cannot pass the cap together."""
    if not worst_cost:
        yield
        return
    cap = spending_cap()
    with _changed:
        while total.usage.cost + sum(_in_flight) + worst_cost > cap:
            if not _in_flight:
                raise ModelError(
                    "max_cost",
                    f"The next call could pass the spending cap of ${cap:g} (${total.usage.cost:.2f} spent so far). "
                    "Raise COURSE_MAX_COST to go on.",
                )
            _changed.wait()  # the others usually cost less than was set aside
        _in_flight.append(worst_cost)
    try:
        yield
    finally:
        with _changed:
            _in_flight.remove(worst_cost)
            _changed.notify_all()
