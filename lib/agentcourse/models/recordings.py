"""Real replies, kept by the whole request that produced them."""

import json
import re
import threading
import uuid
from functools import cached_property
from pathlib import Path

from agentcourse.errors import CourseError, NotRecorded
from agentcourse.files import DATA, check_format, read_text
from agentcourse.models.base import Model, OnText
from agentcourse.models.messages import Json, Message, Request, ToolCall, Usage, digest
from agentcourse.plumbing.settings import redact

RECORDINGS = DATA / "recordings"
FORMAT = 1
_writing = threading.Lock()


def load(path: Path) -> dict[str, Json]:
    # Whatever follows the last line end is a write that was cut off.
    entries = {}
    for number, line in enumerate(read_text(path).split("\n")[:-1], 1):
        try:
            entry = json.loads(line)
            check_format(path, entry["format"], FORMAT)
            entries[entry["key"]] = entry
        except (ValueError, KeyError, TypeError):
            raise CourseError(f"Line {number} of {path} is not a recording. Delete it, or record again.") from None
    return entries


def as_line(entry: Json) -> str:
    return redact(json.dumps(entry, ensure_ascii=False)) + "\n"


class Recorded(Model):
    """Answers from a folder of recordings, and passes what is missing to `live` if there is one."""

    def __init__(self, folder: Path, live: Model | None = None, journal: Path | None = None) -> None:
        self.folder, self.live, self.journal = folder, live, journal
        self.name = live.name if live else "replay"
        self._noted: set[str] = set()

    @cached_property
    def window(self) -> int:  # type: ignore[override]
        if self.live and self.folder == RECORDINGS:
            return self.live.window
        # Research and writing shape their requests by the window, so a rehearsal must have the one of its replay.
        return min(self.live.window, Model.window) if self.live else Model.window

    @cached_property
    def entries(self) -> dict[str, Json]:
        return {key: entry for path in sorted(self.folder.glob("*.jsonl")) for key, entry in load(path).items()}

    def key(self, request: Request) -> str:
        # An agent sizes its replies by the window, and a fallback list's window is not the rehearsal's.
        return digest(request.seen() if self.folder == RECORDINGS else {**request.seen(), "max_tokens": 0})

    def parts(self) -> list[Model]:
        return self.live.parts() if self.live else [self]

    def worst_cost(self, request: Request) -> float:
        missing = self.live and self.key(request) not in self.entries
        return self.live.worst_cost(request) if self.live and missing else 0.0

    def complete(self, request: Request, on_text: OnText) -> Message:
        key = self.key(request)
        if entry := self.entries.get(key):
            self._note(entry)
            if on_text:
                for word in re.findall(r"\s*\S+|\s+", entry["text"]):
                    on_text(word)
            calls = tuple(ToolCall(uuid.uuid4().hex[:9], name, arguments) for name, arguments in entry["calls"])
            sent, written, cached = entry["tokens"]
            usage = Usage(sent, written, cached, calls=1, recorded=1)
            finish, chance = entry["finish"], entry.get("chance_of_yes")
            return Message("assistant", entry["text"], calls, usage=usage, finish=finish, chance_of_yes=chance)
        if not self.live:
            raise NotRecorded(
                f"No recording fits the request that ends {request.messages[-1].text[-80:]!r}. "
                "Set COURSE_MODEL=local for a live answer, or run `course record` if you changed a lesson."
            )
        reply = self.live.complete(request, on_text)
        if self.journal:
            entry = self.entries.setdefault(key, _entry(key, self.name, request, reply))
            self._note(entry)
        return reply

    def _note(self, entry: Json) -> None:
        """The journal lists every reply that was used, so `course record` can drop the rest."""
        with _writing:
            if self.journal and entry["key"] not in self._noted:
                self._noted.add(entry["key"])
                self.journal.parent.mkdir(parents=True, exist_ok=True)
                with self.journal.open("a", encoding="utf-8", newline="") as file:
                    file.write(as_line(entry))


def _entry(key: str, model: str, request: Request, reply: Message) -> Json:
    return {
        "format": FORMAT,
        "key": key,
        "model": model,
        "asked": redact(request.messages[-1].text)[-100:],  # for people who read the file; the key does the matching
        "text": reply.text,
        "calls": reply.seen()["calls"],
        "finish": reply.finish,
        "tokens": [reply.usage.input_tokens, reply.usage.output_tokens, reply.usage.cached_tokens],
        **({} if reply.chance_of_yes is None else {"chance_of_yes": reply.chance_of_yes}),
    }
