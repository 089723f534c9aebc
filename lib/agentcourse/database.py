"""A SQLite file that threads can share, with the version of its format inside."""

import sqlite3
import threading
from pathlib import Path
from typing import Any

from agentcourse.errors import CourseError


class Database:
    def __init__(self, path: str | Path, version: int, tables: str) -> None:
        self.connection = sqlite3.connect(path, check_same_thread=False, timeout=60)
        self.lock = threading.RLock()
        if self.run("pragma user_version")[0][0] > version:
            raise CourseError(f"{path} was written by a newer Agent Course. Upgrade to open it.")
        self.connection.executescript(f"{tables}\npragma user_version = {version};")

    def run(self, statement: str, *values: Any) -> list[Any]:
        with self.lock:
            return self.connection.execute(statement, values).fetchall()

    def save(self, statement: str, *values: Any) -> list[Any]:
        """Run a statement and commit it."""
        with self.lock, self.connection:
            return self.run(statement, *values)
