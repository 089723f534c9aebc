"""What a working folder remembers, in `.memory/`: its sources, what was read, and each part as it is finished."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from agentcourse.models.messages import digest
from agentcourse.research.findings import Answer, Finding, Part
from agentcourse.sources import Document, Library, Quote

ANSWER = TypeAdapter(Answer)
CHANGED = "Its sources have changed since it was answered. Ask it again."


class Memory(Library):
    def __init__(self, folder: Path) -> None:
        (folder / ".memory").mkdir(parents=True, exist_ok=True)
        super().__init__(folder / ".memory" / "library.db")
        for old in self.notes("answer:"):
            self.file(_from_version_1(json.loads(old)))
            self.db.save("delete from notes where key like 'answer:%' and value = ?", old)

    def once[Value](self, key: Sequence[Any], kind: type[Value], make: Callable[[], Value]) -> Value:
        """Work something out, unless an earlier run has. This is how a killed run resumes."""
        adapter, name = TypeAdapter(kind), f"done:{digest(*key)}"
        if saved := self.notes(name):
            return adapter.validate_json(saved[0])
        self.note(name, adapter.dump_json(value := make()).decode())
        return value

    def keep(self, kind: str, documents: Iterable[Document]) -> None:
        """Add documents that cannot simply be read again: a "video", or a "page" that a search found."""
        self.add(documents := list(documents))
        for document in documents:
            self.note(f"{kind}:{document.source}", json.dumps({"source": document.source}))

    def reopen(self, kind: str) -> None:
        noted = map(json.loads, self.notes(f"{kind}:"))
        found = (Document(**each) if "text" in each else self.stored(each["source"]) for each in noted)
        self.add(filter(None, found))

    def file(self, answer: Answer) -> None:
        saved = ANSWER.dump_json(answer).decode()
        self.note(f"asked:{digest(saved)}", saved)

    def answers(self) -> list[Answer]:
        return list(map(ANSWER.validate_json, self.notes("asked:")))

    def standing(self) -> list[Answer]:
        """For each question that was ever asked, the latest answer whose quotes are all in the open documents."""
        texts = dict.fromkeys(self.sources(), "")
        latest: dict[str, Answer] = {}
        for answer in self.answers():
            found = [*answer.summary, *(each for part in answer.parts for each in part.findings)]
            quotes = [quote for each in found for quote in each.quotes]
            for source in {quote.source for quote in quotes} & texts.keys():
                texts[source] = texts[source] or getattr(self.stored(source), "text", "")
            if all(quote.text in texts.get(quote.source, "") for quote in quotes):
                latest[answer.question] = answer
            else:
                latest.setdefault(answer.question, Answer(answer.question, [Part(answer.question, gap=CHANGED)]))
        return list(latest.values())


def _from_version_1(old: dict[str, Any]) -> Answer:
    quotes = [
        Quote(each["text"], each["source"], each["title"], start=each["start"], summary=each["summary"])
        for each in old["quotes"]
    ]
    answer = Finding(old["text"], tuple(quotes)) if old["text"] else None
    findings = [Finding(quote.plain, (quote,), quoted=True) for quote in quotes]
    part = Part(old["question"], answer=answer, findings=findings, gap=old["gap"])
    return Answer(old["question"], [part], [answer] if answer else [])
