"""What every panel shares: one action at a time, its progress and errors, Stop, and keeping up with the disk."""

import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent import futures
from typing import Any

import ipywidgets as w
from IPython.core.getipython import get_ipython

from agentcourse.errors import CourseError
from agentcourse.models.current import current
from agentcourse.plumbing import activity
from agentcourse.threads import Cancelled, cancellable, start
from agentcourse.ui import html, live

WIDE = {"width": "95%"}
ROW = {"flex_flow": "row wrap"}
BUTTON = {"width": "fit-content", "min_width": "7em"}
DOUBLE_CLICK = 0.5  # seconds
_panels: deque["Panel"] = deque(maxlen=20)  # the latest; each run of a cell makes another


class Panel:
    """`refresh` brings the widgets up to date. It is called after each action, and about once a second."""

    def __init__(self, refresh: Callable[[], None] = lambda: None) -> None:
        self._refresh, self._refreshing = refresh, threading.Lock()
        self._is_busy, self._last = False, ("", 0.0)
        self._buttons: list[Any] = []
        self._stop = threading.Event()
        self._status, self._problem = w.HTML(), w.HTML()
        self._stopper = w.Button(description="Stop", layout={"display": "none"})
        self._stopper.on_click(lambda _: self._stop.set())

    def box(self, *children: Any) -> Any:
        if not _panels and _has_threads():
            start(_watch)
        _panels.append(self)
        kernel: Any = getattr(get_ipython(), "kernel", None)
        if _has_threads() and hasattr(kernel, "saved_sigint_handler"):
            kernel.saved_sigint_handler = _stop_all  # between cells, the notebook's own Stop would do nothing
        self.refresh()
        return w.VBox([*children, self._problem, self._stopper, self._status])

    def refresh(self) -> None:
        try:
            with self._refreshing:
                self._refresh()
            self._problem.value = ""
        except Exception as error:
            self._problem.value = _error(error)

    def button(self, label: str, action: Callable[[], object]) -> Any:
        made = w.Button(description=label, disabled=self._is_busy, layout=BUTTON)
        made.on_click(lambda _: self._click(label, action))
        self._buttons.append(made)
        return made

    def _click(self, label: str, action: Callable[[], object]) -> None:
        # Without threads, the second half of a double click waits in a queue, and arrives as the first one ends.
        if self._last[0] == label and time.monotonic() - self._last[1] < DOUBLE_CLICK:
            return
        if self._is_busy:
            return
        self._set_busy(True)
        if _has_threads():
            start(lambda: self._act(action, DOUBLE_CLICK))
        else:
            self._act(action, 0)
            self._last = (label, time.monotonic())

    def _act(self, action: Callable[[], object], shortest: float) -> None:
        board = activity.Board()
        token = activity.panel.set(board)
        try:
            if not activity.cell:
                current.refresh()
            with cancellable() as self._stop:
                work = start(action)
            while not work.done():
                try:
                    self._status.value = html.note("Stopping.") if self._stop.is_set() else live.draw(board)
                    futures.wait([work], live.FRAME)
                except KeyboardInterrupt:
                    self._stop.set()
            said = html.block(html.safe(work.result() or ""))
        except Cancelled:
            said = html.block("Stopped.")
        except (Exception, SystemExit) as error:  # a notebook would send it to a log that nobody reads
            said = _error(error)
        try:
            self.refresh()
            self._status.value, self._stopper.layout.display = said, "none"
            time.sleep(max(0, board.started + shortest - time.monotonic()))
        finally:
            activity.panel.reset(token)
            self._set_busy(False)

    def _set_busy(self, busy: bool) -> None:
        self._is_busy, self._stopper.layout.display = busy, None if busy else "none"
        for each in self._buttons:
            each.disabled = busy


def _error(error: BaseException) -> str:
    said = str(error) if isinstance(error, CourseError) else f"{type(error).__name__}: {error}"
    return html.card(html.block(html.safe(said)), html.COLOURS["error"])


def _has_threads() -> bool:
    """Colab shows a widget's changes only while its kernel is busy, so there an action keeps it busy."""
    return hasattr(get_ipython(), "kernel") and "google.colab" not in sys.modules


def _stop_all(*_: object) -> None:
    for panel in list(_panels):
        panel._stop.set()


def refresh_panels() -> None:
    for panel in list(_panels):
        if not panel._is_busy:
            panel.refresh()


def _watch() -> None:
    while True:
        time.sleep(1)
        if not activity.cell:  # a cell may be halfway through changing the files
            refresh_panels()
