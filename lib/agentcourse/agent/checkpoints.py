"""Threads in SQLite. Each message is saved as it arrives, so a killed process loses nothing."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from agentcourse.agent.middleware import CallTool, Middleware
from agentcourse.agent.run import Pause, Run, result_of
from agentcourse.errors import CourseError
from agentcourse.models.messages import Message, ToolCall, digest
from agentcourse.plumbing.database import Database
from agentcourse.plumbing.private import hide_secrets
from agentcourse.plumbing.settings import redact

FORMAT = 1
TABLES = """
pragma journal_mode = wal;
pragma synchronous = normal;
create table if not exists messages (id integer primary key, thread text, message text);
create index if not exists by_thread on messages (thread);
create table if not exists states (thread text primary key, state text);
create table if not exists started (thread text, call text, primary key (thread, call));
"""


@cache
def _adapter() -> TypeAdapter[Message]:
    return TypeAdapter(Message)


class Checkpoints(Middleware):
    """List it first, so that the thread is loaded before other middleware looks at the run."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).resolve()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._db = Database(self.path, FORMAT, TABLES)
        self._claims: dict[Run, Any] = {}

    def threads(self) -> list[str]:
        return [thread for (thread,) in self._db.run("select thread from messages group by thread order by min(id)")]

    def before_agent(self, run: Run) -> None:
        from filelock import FileLock, Timeout

        claim = FileLock(self.path.parent / "locks" / digest(self.path.name, run.thread), thread_local=False)
        try:
            claim.acquire(timeout=0)
        except Timeout:
            raise CourseError(f"The thread {run.thread!r} is running elsewhere. Wait for it to stop.") from None
        self._claims[run] = claim
        if saved := self._db.run("select message from messages where thread = ? order by id", run.thread):
            run.messages = []  # what is on disk wins over a copy that may be stale
            for (message,) in saved:
                run.add(_adapter().validate_json(message))
            for (state,) in self._db.run("select state from states where thread = ?", run.thread):
                run.state = json.loads(state)
        else:
            for message in run.messages:
                self.on_message(run, message)

    def on_message(self, run: Run, message: Message) -> None:
        self._save_state(run)
        if any(hide_secrets(words) != words for words in (message.text, message.thinking)):
            # Only the words: a signature is random enough to look like a key, and a pending call must stay exact.
            message = replace(message, text=hide_secrets(message.text), thinking="", signed=None)
        saved = redact(_adapter().dump_json(message, exclude_defaults=True).decode())
        self._db.save("insert into messages (thread, message) values (?, ?)", run.thread, saved)

    def around_tool(self, run: Run, call: ToolCall, call_tool: CallTool) -> Message:
        """Note that a call has begun, so that after a crash its side effect is not repeated."""
        known = run.agent.tools.get(call.name)
        if not known or known.repeatable:
            return call_tool(call)
        # The number of the reply tells two calls apart on a server that reuses ids.
        reply = next(n for n in range(len(run.messages) - 1, -1, -1) if run.messages[n].tool_calls)
        mark = (run.thread, f"{reply}:{call.id}")
        if not self._db.save("insert or ignore into started values (?, ?) returning call", *mark):
            problem = "This call was interrupted and may have taken effect. Check before you repeat it."
            return result_of(call, problem, is_error=True)
        try:
            return call_tool(call)
        except Pause:
            self._db.save("delete from started where thread = ? and call = ?", *mark)
            raise

    def after_agent(self, run: Run) -> None:
        try:
            if run.messages:
                self._save_state(run)
        finally:
            self._claims.pop(run).release()

    def _save_state(self, run: Run) -> None:
        self._db.save("insert or replace into states values (?, ?)", run.thread, hide_secrets(json.dumps(run.state)))
