"""What turns the library into a course: setup, checks, the notebook builder and the grader."""

from agentcourse.teaching.checks import check, todo
from agentcourse.teaching.setup import setup

__all__ = ["check", "setup", "todo"]
