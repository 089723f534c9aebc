"""Count what model calls use, and stop them at a limit."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from agentcourse.errors import ModelError
from agentcourse.models.messages import Usage
from agentcourse.plumbing.settings import number
from agentcourse.threads import TICK, check_cancelled

HOUR = 3600


@dataclass(eq=False)
class Meter:
    max_tokens: int | None = None
    max_cost: float | None = None
    usage: Usage = Usage()
    outage: str = ""  # why a call in the block got no reply, through no fault of its own
    reserved: list[float] = field(default_factory=list)  # the worst costs of the calls under way


total = Meter()  # everything since this process or kernel started
_totals: deque[tuple[float, float]] = deque([(float("-inf"), 0.0)])  # a time, and the total cost just then
_open: ContextVar[tuple[Meter, ...]] = ContextVar("meters", default=())
_unmetered: ContextVar[bool] = ContextVar("unmetered", default=False)
_changed = threading.Condition()


@contextmanager
def meter(max_tokens: int | None = None, max_cost: float | None = None) -> Iterator[Meter]:
    """Add up every model call in the block, including those of its threads and subagents."""
    new = Meter(max_tokens, max_cost)
    token = _open.set((*_open.get(), new))
    try:
        yield new
    finally:
        _open.reset(token)


@contextmanager
def unmetered() -> Iterator[None]:
    """Keep a block's scripted calls off the meters. A paid call still counts towards the spending cap."""
    meters, flag = _open.set(()), _unmetered.set(True)
    try:
        yield
    finally:
        _open.reset(meters)
        _unmetered.reset(flag)


def spending_cap() -> float:
    """Dollars that this process may spend in any hour."""
    return number("COURSE_MAX_COST", 2.0)


def spent_this_hour() -> float:
    with _changed:
        while len(_totals) > 1 and _totals[1][0] <= time.monotonic() - HOUR:
            _totals.popleft()
        return total.usage.cost - _totals[0][1]


def check_limits() -> None:
    check_cancelled()
    for each in _open.get():
        if each.max_tokens is not None and each.usage.tokens >= each.max_tokens:
            raise ModelError("max_tokens", f"The run reached its limit of {each.max_tokens:,} tokens.")


def count(usage: Usage) -> None:
    with _changed:
        for each in _open.get():
            each.usage += usage
        if not (usage.scripted and _unmetered.get()):
            total.usage += usage
            if usage.cost:
                _totals.append((time.monotonic(), total.usage.cost))


def count_outage(error: ModelError) -> None:
    for each in _open.get():
        each.outage = str(error)


@contextmanager
def reserve(worst_cost: float) -> Iterator[None]:
    """Set a call's worst cost aside before it is sent, so that parallel calls cannot pass a cap together."""
    meters = (total, *_open.get())
    with _changed:
        while not _affordable(worst_cost):
            check_cancelled()
            _changed.wait(TICK)  # the others usually cost less than was set aside
        for each in meters:
            each.reserved.append(worst_cost)
    try:
        yield
    finally:
        with _changed:
            for each in meters:
                each.reserved.remove(worst_cost)
            _changed.notify_all()


def _affordable(cost: float) -> bool:
    """Whether a call fits under every cap now. It raises if the call would not fit once the others have ended."""
    caps = [(each, each.usage.cost, each.max_cost) for each in _open.get() if each.max_cost is not None]
    if cost:
        caps.insert(0, (total, spent_this_hour(), spending_cap()))
    for each, spent, cap in caps:
        if spent + cost > cap:
            problem = f"The next call could cost up to ${cost:.4f}, and ${spent:.4f} is spent."
            if each is not total:
                advice = f"The run's spending cap is ${cap:g}. Raise its max_cost, or lower max_reply_tokens."
                raise ModelError("max_cost", f"{problem} {advice}")
            advice = f"The spending cap is ${cap:g} in any hour. Wait, or raise COURSE_MAX_COST."
            raise ModelError("max_cost", f"{problem} {advice}", is_outage=True)
    return all(spent + sum(each.reserved) + cost <= cap for each, spent, cap in caps)
