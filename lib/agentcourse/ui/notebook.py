"""Hook into the notebook: rich display, progress lines, and a meter under each cell that called a model."""

import logging
import sys
from dataclasses import dataclass
from typing import Any

from agentcourse.agent import Run
from agentcourse.models import Message, Usage
from agentcourse.models.meter import total
from agentcourse.settings import log, redact
from agentcourse.ui import html


class _Lines(logging.Handler):
    def __init__(self, stream: str) -> None:
        super().__init__()
        self.stream = stream

    def emit(self, record: logging.LogRecord) -> None:
        stream = getattr(sys, self.stream)  # looked up each time, because a kernel swaps its streams
        stream.write(redact(record.getMessage()) + "\n")
        stream.flush()


def show_progress(stream: str = "stdout") -> None:
    log.handlers, log.propagate = [_Lines(stream)], False
    log.setLevel(logging.INFO)


@dataclass
class _CellMeter:
    shown: Usage = Usage()

    def after_cell(self, result: Any) -> None:
        from IPython.display import display

        now = total.usage
        used, self.shown = Usage(**{key: value - getattr(self.shown, key) for key, value in vars(now).items()}), now
        if used.calls:
            line = f"{used}" + (f" (${now.cost:.4f} since the kernel started)" if now.cost else "")
            display({"text/plain": f"[{line}]", "text/html": html.note(line)}, raw=True)


_meter = _CellMeter()


def connect() -> None:
    from IPython.core.getipython import get_ipython

    if not (shell := get_ipython()) or not shell.display_formatter:
        return
    rich, plain = (shell.display_formatter.formatters[kind] for kind in ("text/html", "text/plain"))
    rich.for_type(Run, html.transcript)
    rich.for_type(Message, html.message)
    plain.for_type(Message, lambda message, printer, cycle: printer.text(str(message)))
    rich.for_type_by_name("agentcourse.research.report", "Report", html.report)
    rich.for_type_by_name("agentcourse.writing.versions", "Version", html.version)
    plain.for_type_by_name("agentcourse.writing.versions", "Version", lambda post, printer, _: printer.text(post.text))
    rich.for_type_by_name("agentcourse.tracing", "Trace", html.waterfall)
    if _meter.after_cell not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", _meter.after_cell)
