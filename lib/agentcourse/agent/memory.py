"""Long-term memory: a Markdown file that every thread reads, and that people can edit."""

import threading
from dataclasses import replace
from pathlib import Path

from agentcourse.agent.middleware import CallModel, Middleware, with_instructions
from agentcourse.agent.run import Run
from agentcourse.agent.tool import tool
from agentcourse.errors import CourseError
from agentcourse.files import read_text, write_text
from agentcourse.models.messages import Message, Request
from agentcourse.plumbing.private import hide_secrets

MAX_CHARACTERS = 8000  # it is sent with every request


class Memory(Middleware):
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).resolve()
        self.tools = [replace(tool(self.remember), lane="files", repeatable=True)]
        self._lock = threading.Lock()

    def facts(self) -> str:
        return read_text(self.path).strip() if self.path.exists() else ""

    def remember(self, fact: str) -> str:
        """Save a lasting fact about the user for later conversations."""
        line = f"- {' '.join(hide_secrets(fact).split())}"
        with self._lock:
            facts = self.facts()
            if len(facts) + len(line) > MAX_CHARACTERS:
                raise CourseError(f"The memory is full. Shorten {self.path.name} first.")
            if line not in facts.splitlines():
                write_text(self.path, f"{facts}\n{line}\n".lstrip())
        return "Saved."

    def before_agent(self, run: Run) -> None:
        # Read once for the run: a system prompt that changed midway would spoil the prompt cache.
        run.state["memory"] = self.facts()

    def around_model(self, run: Run, request: Request, call_model: CallModel) -> Message:
        facts = run.state["memory"]
        return call_model(with_instructions(request, f"What you know about the user:\n{facts}") if facts else request)
