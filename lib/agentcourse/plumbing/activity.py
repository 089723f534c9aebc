"""What is under way just now, for a notebook to show. Where nobody watches, reporting it does nothing."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field


@dataclass(eq=False)
class Task:
    """A live reply and its `text` so far, or a batch or download with `done` out of `total`."""

    label: str
    total: int = 0
    done: int = 0
    unit: str = ""
    text: str = ""
    started: float = field(default_factory=time.monotonic)


@dataclass(eq=False)
class Board:
    """All that one cell or one panel is waiting for."""

    on_slow: Callable[[], None] = lambda: None  # replayed work is over at once, so only a slow task calls this
    tasks: list[Task] = field(default_factory=list)
    lines: deque[str] = field(default_factory=lambda: deque(maxlen=6))  # the latest things that happened
    started: float = field(default_factory=time.monotonic)


cell: list[Board] = []  # the board of the cell that is running, if one is
panel: ContextVar[Board | None] = ContextVar("a panel's board", default=None)


def board() -> Board | None:
    return panel.get() or next(iter(cell), None)


@contextmanager
def doing(label: str, total: int = 0, unit: str = "", slow: bool = False) -> Iterator[Task]:
    task, watching = Task(label, total, unit=unit), board() or Board()
    watching.tasks.append(task)
    try:
        if slow:
            watching.on_slow()
        yield task
    finally:
        watching.tasks.remove(task)


def happened(what: object) -> None:
    if watching := board():
        watching.lines.append(str(what))
