"""The errors that the course raises on purpose. Each message names the cause and the next step."""


class CourseError(Exception):
    """Something the user can put right. The command prints it without a traceback."""


class ModelError(CourseError):
    """A model call gave no usable reply. `reason` becomes the agent's stop reason."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class NotRecorded(CourseError):
    """Replay was asked for a request that nobody has recorded."""
