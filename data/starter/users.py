"""Who may use the server, and what each has spent today. `python users.py NAME` gives someone a new token."""

import hashlib
import re
import secrets
import sys
from datetime import UTC, date, datetime
from pathlib import Path

from agentcourse.models import Usage
from agentcourse.plumbing.database import Database

STATE = Path(__file__).parent / "state"
NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")  # of a user or a thread: it has no slash, so user/thread is unambiguous
TABLES = """
pragma journal_mode = wal;
pragma synchronous = normal;
create table if not exists users (name text primary key, token_hash text unique);
create table if not exists spent (name text, day text, tokens integer, dollars real);
create index if not exists by_day on spent (name, day);
"""


class Users:
    def __init__(self, folder: Path = STATE) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.db = Database(folder / "users.db", 1, TABLES)

    def names(self) -> list[str]:
        return [name for (name,) in self.db.run("select name from users order by name")]

    def new_token(self, name: str) -> str:
        """It replaces the user's old one. Only its hash is kept, so a copy of the file signs nobody in."""
        if not NAME.fullmatch(name):
            raise ValueError(f"{name!r} is not a name. Use up to 64 letters, digits, - and _.")
        token = secrets.token_urlsafe(24)
        self.db.save("insert or replace into users values (?, ?)", name, hashed(token))
        return token

    def owner(self, token: str) -> str | None:
        found = self.db.run("select name from users where token_hash = ?", hashed(token))
        return found[0][0] if found else None

    def spent_today(self, name: str) -> tuple[int, float]:
        sums = "select total(tokens), total(dollars) from spent where name = ? and day = ?"
        tokens, dollars = self.db.run(sums, name, str(today()))[0]
        return int(tokens), dollars

    def charge(self, name: str, usage: Usage) -> None:
        self.db.save("insert into spent values (?, ?, ?, ?)", name, str(today()), usage.tokens, usage.cost)


def hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def today() -> date:
    return datetime.now(UTC).date()


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit("Usage: python users.py NAME")
    try:
        print(Users().new_token(sys.argv[1]))
    except ValueError as error:
        sys.exit(str(error))
