"""Show what a cell or a panel is waiting for: replies as they are written, tool calls, and a bar for each batch."""

import threading
import time
from contextlib import suppress
from typing import Any

from agentcourse.plumbing.activity import Board, Task
from agentcourse.plumbing.settings import redact
from agentcourse.threads import start
from agentcourse.ui.html import COLOURS, block, card, note, safe

FRAME = 0.2  # seconds between two drawings
MOST = 3  # bars, and replies, on show at once
TAIL = 1200  # characters of a reply


def draw(board: Board) -> str:
    tasks = list(board.tasks)
    replies = sorted((task for task in tasks if not task.total), key=lambda task: not task.text)
    parts = [note(f"Working, for {_duration(time.monotonic() - board.started)}.")]
    parts += [_bar(task) for task in tasks if task.total][:MOST]
    parts += [note(line if len(line := redact(each)) < 200 else line[:200] + "…") for each in list(board.lines)]
    for task in replies[:MOST]:
        text = redact(task.text)
        text = "…" * (len(text) > TAIL) + text[-TAIL:]
        parts.append(card(note(task.label) + block(safe(text + "▍")), COLOURS["assistant"]))
    return "".join(parts)


def _bar(task: Task) -> str:
    said = f"{task.label}: {task.done:,} of {task.total:,} {task.unit}".strip()
    if 0 < task.done < task.total:
        said += f", about {_duration((time.monotonic() - task.started) * (task.total / task.done - 1))} left"
    bar = f'<progress value="{task.done}" max="{task.total}" style="width:12em;vertical-align:middle"></progress>'
    return f"<div>{bar} {safe(said)}</div>"


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"


class CellView:
    """It opens at a cell's first live call, and is blank again when the cell ends, so nothing of it is saved."""

    def __init__(self) -> None:
        self.board = Board(self.open)
        self._handle: Any = None
        self._turn, self._closed = threading.Lock(), threading.Event()

    def open(self) -> None:
        from IPython.display import display

        with self._turn:
            if not self._handle and not self._closed.is_set():
                self._handle = display(_output(draw(self.board)), raw=True, display_id=True)
                start(self._animate)

    def _animate(self) -> None:
        shown = ""
        while not self._closed.wait(FRAME):
            with self._turn, suppress(RuntimeError):  # a list changed while it was read: the next frame will do
                if not self._closed.is_set() and shown != (shown := draw(self.board)):
                    self._handle.update(_output(shown), raw=True)

    def close(self) -> None:
        with self._turn:
            self._closed.set()
            if self._handle:
                self._handle.update(_output(""), raw=True)


def _output(html: str) -> dict[str, str]:
    return {"text/html": html, "text/plain": ""}
