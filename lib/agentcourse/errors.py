"""The errors that the course raises on purpose. Each message names the cause and the next step."""


class CourseError(Exception):
    """Something the user can put right. The command prints it without a traceback."""


class ModelError(CourseError):
    """A model call gave no usable reply. `reason` becomes the agent's stop reason."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason

    @property
    def is_bad_reply(self) -> bool:
        """The model answered, but not usably. The next request may well work, unlike after an outage or a limit."""
        return self.reason in ("invalid", "truncated", "empty", "refused")


class NotRecorded(CourseError):
    """Replay was asked for a request that nobody has recorded."""
