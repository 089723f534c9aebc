"""A SQLite file that threads can share, with the version of its format inside."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from agentcourse.errors import CourseError
from agentcourse.files import check_format

WAIT = 20  # seconds, for another process to finish writing
ADVICE = {
    sqlite3.SQLITE_BUSY: "is locked by another program. Wait for that to finish, or close it",
    sqlite3.SQLITE_READONLY: "is read-only. Allow writing to it and its folder, or choose another folder",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Allow writing to it and its folder, or choose another folder",
    sqlite3.SQLITE_FULL: "cannot grow, because the disk is full. Free some space and run this again",
    sqlite3.SQLITE_IOERR: "could not be read or written. Check that its disk is there and has free space",
    **dict.fromkeys((sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB), "is damaged. Move it away to start afresh"),
}


class Database:
    def __init__(self, path: str | Path, version: int, tables: str, upgrades: Mapping[int, str] = {}) -> None:
        """`upgrades` holds, for each older version, the statements that make it the next."""
        self.path, self.lock = path, threading.RLock()
        with self.explained():
            self.connection = sqlite3.connect(path, check_same_thread=False, timeout=WAIT)
            # Its owners have no `close` for a user to call. At exit, a thread may still be using it.
            weakref.finalize(self, self.connection.close).atexit = False
            found = self.run("pragma user_version")[0][0]
            check_format(path, found, version)
            for old in range(found or version, version):
                self.connection.executescript(f"begin; {upgrades[old]} pragma user_version = {old + 1}; commit;")
            self.connection.executescript(f"{tables}\npragma user_version = {version};")

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if advice := ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
                raise CourseError(f"{self.path} {advice}.") from None
            raise

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All of the block's statements are saved, or none."""
        with self.lock, self.explained(), self.connection:
            yield

    def run(self, statement: str, *values: Any) -> list[Any]:
        with self.lock, self.explained():
            return self.connection.execute(statement, values).fetchall()

    def save(self, statement: str, *values: Any) -> list[Any]:
        """Run a statement and commit it."""
        with self.writing():
            return self.run(statement, *values)
