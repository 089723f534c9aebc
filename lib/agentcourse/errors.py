"""The errors that the course raises on purpose. Each message names the cause and the next step."""

from collections.abc import Iterator
from contextlib import contextmanager


class CourseError(Exception):
    """Something the user can put right. The command prints it without a traceback."""

    def _render_traceback_(self) -> list[str]:
        """Nor does a notebook show one: IPython looks for this method."""
        return [f"{type(self).__name__}: {self}"]


class ModelError(CourseError):
    """A model call gave no usable reply. `reason` becomes the agent's stop reason."""

    def __init__(self, reason: str, message: str, is_outage: bool = False) -> None:
        super().__init__(message)
        self.reason = reason
        self.is_outage = is_outage or reason == "unavailable"  # it says nothing about the agent that made the call

    @property
    def is_bad_reply(self) -> bool:
        """The model answered, but not usably. The next request may well work, unlike after an outage or a limit."""
        return self.reason in ("invalid", "truncated", "empty", "refused")


class StillWaiting(CourseError):
    """A new message came for a conversation whose tool calls still wait for a decision."""


class ScriptEnded(AssertionError):
    """A scripted model was asked for more than its script holds. No agent may take that for a reply."""


class NotRecorded(CourseError):
    """Replay was asked for a request that nobody has recorded."""


@contextmanager
def unless_bad_reply() -> Iterator[None]:
    """Leave the block if a reply is cut off, empty or refused. An outage or a limit still stops the caller."""
    try:
        yield
    except ModelError as error:
        if not error.is_bad_reply:
            raise
