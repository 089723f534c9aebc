"""Hook into the notebook: rich display, progress, the choice of model, and a meter under each cell that called one."""

import logging
import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from agentcourse.agent import Run
from agentcourse.errors import CourseError
from agentcourse.models import Message, Usage
from agentcourse.models.choose import describe_model
from agentcourse.models.current import current
from agentcourse.models.meter import total
from agentcourse.plumbing import activity
from agentcourse.plumbing.settings import log, redact
from agentcourse.ui import html
from agentcourse.ui.live import CellView


class _Lines(logging.Handler):
    def __init__(self, stream: str) -> None:
        super().__init__()
        self.stream = stream

    def emit(self, record: logging.LogRecord) -> None:
        if activity.panel.get():
            activity.happened(record.getMessage())
            return
        stream = getattr(sys, self.stream)  # looked up each time, because a kernel swaps its streams
        stream.write(redact(record.getMessage()) + "\n")
        stream.flush()


def show_progress(stream: str = "stdout") -> None:
    log.handlers, log.propagate = [_Lines(stream)], False
    log.setLevel(logging.INFO)


def running_shell() -> Any:
    """IPython's shell, or None in a script, which need not have IPython installed."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def cells_run() -> list[str]:
    """The code that this kernel has run, up to and with the present cell."""
    return list(shell.history_manager.input_hist_raw) if (shell := running_shell()) else []


@dataclass
class _Cells:
    counted: Usage = Usage()
    view: CellView | None = None

    def before(self, info: Any = None) -> None:
        self._close()
        if current.refresh():
            with suppress(CourseError):  # the cell's first call will raise it
                print(describe_model(current))
        self.view = CellView()
        activity.cell.append(self.view.board)

    def after(self, result: Any = None) -> None:
        from IPython.display import display

        self._close()
        if panels := sys.modules.get("agentcourse.ui.panel"):
            panels.refresh_panels()
        now = total.usage
        used = Usage(**{key: value - getattr(self.counted, key) for key, value in vars(now).items()})
        self.counted = now
        if used.calls:
            line = f"{used}" + (f" (${now.cost:.4f} since the kernel started)" if now.cost else "")
            display({"text/plain": f"[{line}]", "text/html": html.note(line)}, raw=True)

    def _close(self) -> None:
        activity.cell.clear()
        if self.view:
            self.view.close()


_cells = _Cells()


def _stopped(shell: Any, kind: Any, error: Any, traceback: Any, tb_offset: Any = None) -> None:
    shell._showtraceback(kind, error, ["Stopped. You can run this cell again, or go on with another."])


def connect() -> None:
    if not (shell := running_shell()) or not shell.display_formatter:
        return
    rich, plain = (shell.display_formatter.formatters[kind] for kind in ("text/html", "text/plain"))
    rich.for_type(Run, html.transcript)
    rich.for_type(Message, html.message)
    plain.for_type(Message, lambda message, printer, cycle: printer.text(str(message)))
    rich.for_type_by_name("agentcourse.research.report", "Report", html.report)
    rich.for_type_by_name("agentcourse.writing.versions", "Version", html.version)
    plain.for_type_by_name("agentcourse.writing.versions", "Version", lambda post, printer, _: printer.text(post.text))
    rich.for_type_by_name("agentcourse.tracing", "Trace", html.waterfall)
    if _cells.after not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("pre_run_cell", _cells.before)
        shell.events.register("post_run_cell", _cells.after)
        shell.set_custom_exc((KeyboardInterrupt,), _stopped)
        _cells.before()  # for the rest of this cell
