"""Shell and Python tools: approved first, limited in time and output, and without your keys."""

import sys
from dataclasses import replace
from pathlib import Path

from agentcourse.agent.middleware import Middleware
from agentcourse.agent.sandbox import run_limited, sandbox_works
from agentcourse.agent.tool import tool
from agentcourse.agent.workspace import Workspace
from agentcourse.errors import CourseError
from agentcourse.plumbing.private import hide_secrets


class Shell(Middleware):
    """Inside bubblewrap, code sees only the workspace and has no network. Elsewhere, approval is the only wall."""

    def __init__(self, workspace: Workspace | str | Path, seconds: float = 30, approval: bool = True) -> None:
        self.workspace = workspace if isinstance(workspace, Workspace) else Workspace(workspace)
        self.seconds = seconds
        self.tools = [replace(tool(each), lane="files", needs_approval=approval) for each in (self.shell, self.python)]

    def shell(self, command: str) -> str:
        """Run a shell command in the workspace."""
        return self._run(command)

    def python(self, code: str) -> str:
        """Run Python code in the workspace. Print what you want to see."""
        return self._run([sys.executable, "-X", "utf8", "-c", code])

    def _run(self, command: list[str] | str) -> str:
        hidden, read_only = self.workspace.restricted() if sandbox_works() else ([], [])
        done = run_limited(command, self.workspace.root, self.seconds, hidden=hidden, read_only=read_only)
        if done.problem:
            raise CourseError(f"{done.problem}\n{hide_secrets(done.output)}".strip())
        return hide_secrets(done.output)
