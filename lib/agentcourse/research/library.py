"""Everything that was read, kept whole and indexed for keyword search (SQLite FTS5, ranked by BM25)."""

import hashlib
import math
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from agentcourse.database import Database
from agentcourse.settings import redact
from agentcourse.text import keywords, names, one_line, sentence_spans

FORMAT = 1
PASSAGE = 600  # characters
TABLES = """
create table if not exists documents (
    id integer primary key, source text, hash text, title text, summary integer, text text, unique (source, hash));
create table if not exists passages (id integer primary key, document integer, start integer, text text);
create virtual table if not exists words using fts5(title, text, content='', tokenize='porter unicode61');
create table if not exists notes (key text primary key, value text);
create temp table open (document integer primary key, source text unique, title text, summary integer);
"""


@dataclass(frozen=True)
class Document:
    source: str  # a file name or a URL: what a citation shows
    title: str
    text: str = field(repr=False)
    summary: bool = False  # a search provider's words about the page, not the page's own


@dataclass(frozen=True)
class Passage:
    source: str
    title: str
    text: str
    start: int = field(repr=False)
    document: int = field(repr=False)
    summary: bool = field(repr=False)

    def __str__(self) -> str:
        return f"[{self.source}] {self.title}: {one_line(self.text)}"


class Library:
    """Searches cover the documents added since it was opened. Older versions stay stored for older citations."""

    def __init__(self, path: str | Path = ":memory:") -> None:
        self._db = Database(path, FORMAT, TABLES)

    def add(self, documents: Iterable[Document]) -> None:
        try:
            for document in documents:
                with self._db.lock:
                    self._add(document)
        finally:
            with self._db.lock:
                self._db.connection.commit()  # once, because a commit costs more than indexing a page

    def _add(self, document: Document) -> None:
        text = redact(document.text.replace("\0", " ")).encode(errors="replace").decode()
        key, about = (document.source, hashlib.sha256(text.encode()).hexdigest()), (document.title, document.summary)
        run = self._db.run
        new = run("insert or ignore into documents values (null, ?, ?, ?, ?, ?) returning id", *key, *about, text)
        number = (new or run("select id from documents where source = ? and hash = ?", *key))[0][0]
        for start, end in _passage_spans(text) if new else ():
            passage = text[start:end]
            run("insert into passages values (null, ?, ?, ?)", number, start, passage)
            run("insert into words (rowid, title, text) values (last_insert_rowid(), ?, ?)", document.title, passage)
        run("insert or replace into open values (?, ?, ?, ?)", number, document.source, *about)

    def search(self, query: str, limit: int = 3, skip: Collection[Passage] = ()) -> list[Passage]:
        """The passages that best match any of the query's words."""
        found = self._match("title text", query, limit + len(skip))
        return [passage for passage in found if passage not in skip][:limit]

    def named_in(self, text: str, skip: Collection[Passage] = ()) -> list[Passage]:
        """The opening of each document whose title `text` mentions, as one wiki page links to the next."""
        found = []
        for passage in self._match("title", " ".join(names(text)), 50):
            title = re.sub(r" \(.*\)$", "", passage.title)
            if passage.start == 0 and passage not in skip and re.search(rf"(?<!\w){re.escape(title)}(?!\w)", text):
                found.append(passage)
        return found

    def _match(self, columns: str, query: str, limit: int) -> list[Passage]:
        if not (words := keywords(query)[:40]):
            return []
        either = " OR ".join(f'"{word}"' for word in words)  # quoted, so that no word acts as an operator
        # Looking up only the best hits is quicker. If old versions of documents may have filled them, look at all.
        has_old = self._db.run("select (select max(id) from documents) > (select count(*) from open)")[0][0]
        for best in (limit + 200, -1) if has_old else (limit + 200,):
            rows = self._db.run(
                """select source, open.title, passages.text, start, document, summary
                from (select rowid, bm25(words, 2, 1) as score from words where words match ? order by 2 limit ?) hits
                join passages on passages.id = hits.rowid join open using (document)
                order by round(score, 6), source, start limit ?""",
                f"{{{columns}}}: ({either})",
                best,
                limit,
            )
            if len(rows) == limit:
                break
        return [
            Passage(source, title, text, start, document, bool(summary))
            for source, title, text, start, document, summary in rows
        ]

    def rarity(self, word: str) -> float:
        """High for a word that few passages have, and highest for one that none has."""
        having = self._db.run("select count(*) from words where words match ?", f'"{word}"')[0][0]
        return math.log(1 + (self._db.run("select max(id) from passages")[0][0] or 0) / (having + 1))

    def text_of(self, document: int) -> str:
        return str(self._db.run("select text from documents where id = ?", document)[0][0])

    def sources(self) -> list[str]:
        return [source for (source,) in self._db.run("select source from open order by source")]

    def contents(self) -> list[tuple[str, str]]:
        """Each open document's source and hash: this changes whenever the documents do."""
        return self._db.run("select open.source, hash from open join documents on id = document order by 1")

    def note(self, key: str, value: str) -> None:
        self._db.save("insert or replace into notes values (?, ?)", key, redact(value))

    def notes(self, prefix: str) -> list[str]:
        rows = self._db.run("select value from notes where substr(key, 1, ?) = ? order by rowid", len(prefix), prefix)
        return [value for (value,) in rows]


def _passage_spans(text: str) -> Iterator[tuple[int, int]]:
    first = last = None
    for start, end in sentence_spans(text):
        if first is not None and last and end - first > PASSAGE:
            yield first, last
            first = None
        first, last = start if first is None else first, end
    if first is not None and last:
        yield first, last
