"""Where documents are kept: SQLite, with their passages, a keyword index (FTS5) and notes about them."""

import hashlib
import json
from bisect import bisect_right
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from agentcourse.plumbing.database import Database
from agentcourse.plumbing.settings import redact
from agentcourse.sources.document import Document, Passage, Quote
from agentcourse.sources.structure import passages

FORMAT = 2
TABLES = """
create table if not exists documents (
    id integer primary key, source text, hash text, title text, summary integer, text text,
    places text default '[]', original text default '', unique (source, hash));
create table if not exists passages (
    id integer primary key, document integer, start integer, section text, heading text, text text, quotes text);
create index if not exists by_document on passages (document);
create virtual table if not exists words using fts5(
    heading, text, content=passages, content_rowid=id, tokenize='porter unicode61');
create table if not exists vectors (passage integer primary key, vector blob);
create table if not exists notes (key text primary key, value text);
create temp table open (document integer primary key, source text unique, title text, summary integer);
"""
# Version 1 cut passages without regard to headings. A document is cut again when it is next added.
UPGRADES = {
    1: """drop table words; drop table passages;
    alter table documents add places text default '[]'; alter table documents add original text default '';"""
}


class Store:
    """It may hold documents of earlier runs. Only those added since it was opened are `open`."""

    def __init__(self, path: str | Path = ":memory:") -> None:
        self.db = Database(path, FORMAT, TABLES, UPGRADES)

    def add(self, documents: Iterable[Document]) -> None:
        documents = iter(documents)
        while batch := list(islice(documents, 100)):  # a commit costs more than indexing a page
            with self.db.writing():
                for document in batch:
                    self._add(document)

    def _add(self, document: Document) -> None:
        run, source, places = self.db.run, document.source, json.dumps(document.places)
        text = redact(document.text.replace("\0", " ")).encode(errors="replace").decode()
        version = hashlib.sha256(json.dumps([document.title, text, places]).encode()).hexdigest()
        # A finding holds its own quote, so nothing needs an older version.
        for (old,) in run("delete from documents where source = ? and hash != ? returning id", source, version):
            run(
                """insert into words (words, rowid, heading, text)
                select 'delete', id, heading, text from passages where document = ?""",
                old,
            )
            run("delete from vectors where passage in (select id from passages where document = ?)", old)
            run("delete from passages where document = ?", old)
        about = (document.title, document.summary)
        if found := run("select id, original from documents where source = ?", source):
            number, original = found[0]
            if original != document.original:
                run("update documents set original = ? where id = ?", document.original, number)
        else:
            row = (source, version, *about, text, places, document.original)
            number = run("insert into documents values (null, ?, ?, ?, ?, ?, ?, ?) returning id", *row)[0][0]
            self._cut(number, document, text)
        run("insert or replace into open values (?, ?, ?, ?)", number, source, *about)

    def _cut(self, number: int, document: Document, text: str) -> None:
        starts, names = [0, *(start for start, _ in document.places)], ["", *(name for _, name in document.places)]
        rows = []
        for section, spans in passages(text):
            first, heading = spans[0].start, " > ".join(filter(None, [document.title, section]))
            quotes = [[*span, names[bisect_right(starts, span.start) - 1]] for span in spans]
            rows.append((number, first, section, heading, text[first : spans[-1].end], json.dumps(quotes)))
        self.db.connection.executemany("insert into passages values (null, ?, ?, ?, ?, ?, ?)", rows)
        self.db.run(
            "insert into words (rowid, heading, text) select id, heading, text from passages where document = ?", number
        )

    def passage(self, number: int) -> Passage:
        source, title, summary, first, section, text, spans = self.db.run(
            """select source, title, summary, start, section, text, quotes
            from passages join open using (document) where id = ?""",
            number,
        )[0]
        quotes = []
        for start, end, kind, header, lead_in, page in json.loads(spans):
            words = text[start - first : end - first]
            quotes.append(Quote(words, source, title, section, page, start, kind, header, lead_in, bool(summary)))
        return Passage(source, title, text, section, tuple(quotes), first)

    def holding(self, source: str, start: int) -> Passage | None:
        """The passage in which a quote begins."""
        rows = self.db.run(
            """select id from passages join open using (document) where source = ? and start <= ?
            order by start desc limit 1""",
            source,
            start,
        )
        return self.passage(rows[0][0]) if rows else None

    def contains(self, words: str) -> bool:
        return bool(
            self.db.run("select 1 from documents join open on id = document where instr(text, ?) limit 1", words)
        )

    def stored(self, source: str, original: str = "") -> Document | None:
        """The copy kept of a source; with `original`, only if it was made from that file."""
        for title, text, summary, places, made_from in self.db.run(
            "select title, text, summary, places, original from documents where source = ? and ? in ('', original)",
            source,
            original,
        )[-1:]:
            return Document(source, title, text, bool(summary), tuple(map(tuple, json.loads(places))), made_from)
        return None

    def titles(self) -> dict[str, str]:
        return dict(self.db.run("select source, title from open order by source"))

    def sources(self) -> list[str]:
        return list(self.titles())

    def versions(self) -> list[tuple[str, str]]:
        """Each open document's source and hash: this changes whenever the documents do."""
        return self.db.run("select open.source, hash from open join documents on id = document order by 1")

    def note(self, key: str, value: str) -> None:
        self.db.save("insert or replace into notes values (?, ?)", key, redact(value))

    def notes(self, prefix: str) -> list[str]:
        rows = self.db.run("select value from notes where substr(key, 1, ?) = ? order by rowid", len(prefix), prefix)
        return [value for (value,) in rows]
