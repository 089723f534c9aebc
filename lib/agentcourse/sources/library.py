"""Search by keywords and by meaning, and find a document or a section by its name."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import batched, takewhile
from pathlib import Path, PurePosixPath
from typing import Any

from agentcourse.plumbing.markdown import plain
from agentcourse.sources.document import Passage, Quote
from agentcourse.sources.meaning import NoEmbeddings, as_matrix, embed
from agentcourse.sources.store import Store
from agentcourse.text import keywords, overlap

DEPTH = 50  # how far down each ranking is read
EMBED_FIRST = 2000  # passages. In a library no larger, results do not depend on earlier searches.
EMBED_LATER = 128  # for each ranking after those
MAX_HEADINGS = 500  # of one document, that are compared by meaning
OPEN = "passages join open using (document)"


def fuse(*rankings: Sequence[int]) -> list[int]:
    """Reciprocal rank fusion. Scores of different kinds cannot be added, but places can."""
    scores: Counter[int] = Counter()
    for ranking in rankings:
        for place, item in enumerate(ranking):
            scores[item] += 10**6 // (place + 10)
    return [item for item, _ in scores.most_common()]


def most_like(text: str, quotes: Sequence[Quote]) -> list[Quote]:
    """Single quotes in order, by their words and by their meaning."""
    told = [each.told for each in quotes]
    rankings = [sorted(range(len(told)), key=lambda index: -overlap(text, told[index]))]
    with suppress(NoEmbeddings):
        scores = as_matrix(embed(told)) @ as_matrix(embed([text]))[0]
        rankings.insert(0, (-scores).argsort(kind="stable").tolist())
    return [quotes[index] for index in fuse(*rankings)]


class Library(Store):
    def __init__(self, path: str | Path = ":memory:", meaning: bool = True) -> None:
        super().__init__(path)
        self.meaning = meaning

    def search(
        self, query: str, limit: int = 3, skip: Collection[Passage] = (), within: Collection[str] = ()
    ) -> list[Passage]:
        """The best passages for a query, from all documents or from the sources `within`."""
        ranked = self._rank(query, max(DEPTH, limit + len(skip)), within)
        if self.meaning and ranked and not within:
            named = self._best_of(self.named_in(query), query)
            ranked = list(dict.fromkeys([*named[:2], *ranked]))
            # The best passage may name the document that has the rest, as one wiki page links to the next.
            best = self.passage(ranked[0])
            linked = [source for source in self.named_in(best.text) if source != best.source]
            ranked = list(dict.fromkeys([*ranked[:2], *named, *self._best_of(linked, query)[:2], *ranked]))
        found = map(self.passage, ranked[: limit + len(skip)])
        return [passage for passage in found if passage not in skip][:limit]

    def about(self, topic: str, detail: str) -> list[str]:
        """The sources on a topic. "The rollback failed" is in many postmortems, and only one of them is meant."""
        if self.named_in(topic):  # "What does it cost?" has an answer in many others, and each would be wrong
            return self.named_in(f"{topic} {detail}")
        found = [each.source for each in self.search(topic, 5)]
        if len(found) < 5 or len(set(found)) > 1:  # no one document owns the topic, so the detail may lead to another
            found += [each.source for each in self.search(detail, 2)]
        return list(dict.fromkeys([*self.named_in(f"{topic} {detail}"), *found]))

    def _rank(self, query: str, limit: int, within: Collection[str]) -> list[int]:
        by_keywords = self.by_keywords(query, limit, within)
        return (
            fuse(by_keywords, self.by_meaning(query, limit, within)) if self.meaning and query.strip() else by_keywords
        )

    def _best_of(self, sources: Sequence[str], query: str) -> list[int]:
        """The best passage of each of these documents, best first."""
        best: dict[str, int] = {}
        for number in self._rank(query, DEPTH, sources) if sources else []:
            best.setdefault(self.passage(number).source, number)
        for source in (source for source in sources if source not in best):  # it has none of the query's words
            best |= dict(self.db.run(f"select source, id from {OPEN} where source = ? order by start limit 1", source))
        return list(best.values())

    def by_keywords(self, query: str, limit: int, within: Collection[str] = ()) -> list[int]:
        """Ranked by BM25: a word counts for more the fewer passages have it."""
        either = " OR ".join(f'"{word}"' for word in keywords(query)[:40])  # quoted, so that none acts as an operator
        # Looking up only the best hits is quicker, and is enough unless some hits are to be left out.
        some_closed = self.db.run("select (select count(*) from documents) > (select count(*) from open)")[0][0]
        rows = either and self.db.run(
            f"""select id from (select rowid, bm25(words, 2, 1) as score from words where words match ? order by 2
            limit ?) hits join {OPEN} where id = hits.rowid and {_among(within)}
            order by round(score, 6), source, start limit ?""",
            either,
            -1 if within or some_closed else limit + 200,
            *within,
            limit,
        )
        return [number for (number,) in rows or []]

    def by_meaning(self, query: str, limit: int, within: Collection[str] = ()) -> list[int]:
        try:
            asked = as_matrix(embed([query]))[0]
            self._embed_missing(query, within)
        except NoEmbeddings:
            return []
        rows = self.db.run(
            f"select id, vector from {OPEN} join vectors on id = passage where {_among(within)} order by source, start",
            *within,
        )
        scores: Any = as_matrix([vector for _, vector in rows]) @ asked
        return [rows[index][0] for index in (-scores).argsort(kind="stable")[:limit]]

    def _embed_missing(self, query: str, within: Collection[str]) -> None:
        """The best by keywords first, and only so many, so that no search waits for the whole of a large library."""
        with self.db.lock:
            [(done,)] = self.db.run(f"select count(*) from {OPEN} join vectors on id = passage")
            count = max(EMBED_LATER, EMBED_FIRST - done)
            likeliest = ",".join(map(str, self.by_keywords(query, count, within)))
            rows = self.db.run(
                f"""select id, heading, text from {OPEN} where id not in (select passage from vectors)
                and {_among(within)} order by id not in ({likeliest}), source, start limit {count}""",
                *within,
            )
            for batch in batched(rows, 200, strict=False):  # saved as it goes, so an interrupted run keeps its work
                vectors = embed([f"{heading}\n{plain(text)}" for _, heading, text in batch])
                with self.db.writing():
                    for (number, _, _), vector in zip(batch, vectors, strict=True):
                        self.db.run("insert or replace into vectors values (?, ?)", number, vector)

    def named_in(self, text: str) -> list[str]:
        """The sources that `text` names: by title, by file name, or by a numbered name such as "PEP 8"."""
        lower, asked = text.lower(), set(_name_parts(text))
        found = {}
        for source, title in self.titles().items():
            file, short = source.rpartition("/")[2].lower(), re.sub(r" \([^()]*\)$", "", title)
            # One word is a title only if it is written as one: "Cache", and not "the cache".
            where, name = (lower, short.lower()) if " " in short else (text[1:], short)
            if name and name in where and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", where):
                found[source] = short
            elif "." in file and file in lower and re.search(rf"(?<![\w-]){re.escape(file)}(?!\w)", lower):
                found[source] = file
            elif re.search(r"[a-z].*\d", stem := PurePosixPath(file).stem) and asked.issuperset(_name_parts(stem)):
                found[source] = stem
        # "New York" is not named by "New York Times".
        return [s for s, name in found.items() if not any(name != other and name in other for other in found.values())]

    def sections(self, source: str, about: str = "", limit: int = 10) -> list[str]:
        """A document's headings in order. With `about`, the likeliest: by their text, and by the headings alone."""
        rows = self.db.run(f"select section from {OPEN} where source = ? and section != '' order by start", source)
        names = list(dict.fromkeys(section for (section,) in rows))
        if not about or not names:
            return names
        by_text = [self.passage(number).section for number in self._rank(about, DEPTH, [source])]
        by_heading = []
        with suppress(NoEmbeddings):
            scores = as_matrix(embed(names[:MAX_HEADINGS])) @ as_matrix(embed([about]))[0]
            by_heading = [names[index] for index in (-scores).argsort(kind="stable")[: limit // 3 + 1]]
        by_text = list(filter(None, dict.fromkeys(by_text)))[: limit - len(by_heading)]
        return list(dict.fromkeys([*by_text, *by_heading, *names]))[:limit]

    def section(self, source: str, name: str, about: str = "") -> list[Passage]:
        """Its passages: the one that opens it, and then the closest to `about`."""
        rows = self.db.run(f"select id from {OPEN} where source = ? and section = ? order by start", source, name)
        numbers = [number for (number,) in rows]
        ranked = [n for n in self._rank(about, 1000, [source]) if n in numbers] if about and len(numbers) > 2 else []
        return [self.passage(number) for number in dict.fromkeys([*numbers[:1], *ranked, *numbers])]

    def introduced(self, lead_in: Quote) -> list[Quote]:
        """The list, code or table after a lead-in. It may run on past the end of a passage."""
        after = f"select id from {OPEN} where source = ? and start + length(text) > ? order by start limit {DEPTH}"
        rows = self.db.run(after, lead_in.source, lead_in.start) if lead_in.text.endswith(":") else []
        later = (each for (number,) in rows for each in self.passage(number).quotes if each.start > lead_in.start)
        return list(takewhile(lambda each: each.lead_in == lead_in.text, later))


def _among(sources: Collection[str]) -> str:
    return f"source in ({','.join('?' * len(sources))})" if sources else "true"


def _name_parts(text: str) -> list[str]:
    return [part.lstrip("0").removesuffix("s") for part in re.findall(r"[^\W\d_]+|\d+", text.lower())]
