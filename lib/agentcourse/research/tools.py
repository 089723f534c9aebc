"""A researcher's four tools. The model points at numbered sentences and code copies them, so none is misquoted."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

from agentcourse.agent import Tool, tool
from agentcourse.errors import CourseError
from agentcourse.research.limits import Limits
from agentcourse.sources import Library, Passage, Quote
from agentcourse.text import leans_back

Gather = Callable[[str], None]  # fetches pages into the library, when the sources include the web


class Desk:
    """What one researcher has been shown, and what it has kept."""

    def __init__(self, library: Library, limits: Limits, about: str, gather: Gather | None = None) -> None:
        self.library, self.limits, self.about, self.gather = library, limits, about, gather
        self.passages: list[Passage] = []
        self.shown: list[Quote] = []  # a sentence's number is its place here, counting from 1
        self.kept: list[Quote] = []
        self.sifted = 0  # how many of the shown sentences have been kept or passed over
        self.listed: list[tuple[str, str]] = []  # documents and their sections, from `contents`
        self.answered = False  # once it is, a search only fills a gap
        self.within: list[str] = []  # if any, the only documents to search

    @property
    def tools(self) -> list[Tool]:
        # One lane, so that sentences get the same numbers in every run.
        return [replace(tool(each), lane="desk") for each in (self.search, self.contents, self.read, self.keep)]

    def search(self, query: str) -> str:
        """Search the documents. Shows passages that you have not seen yet."""
        if self.gather:
            self.gather(query)
        # Sections that are being opened at the same time get most of the room, and a gap needs little.
        room = self.limits.passages // 2 if self.listed or self.answered else self.limits.passages
        return self.show(self.library.search(query, room, self.passages, self.within))

    def contents(self, document: str) -> str:
        """List a document's sections, the likeliest first."""
        sections = self.library.sections(self.known(document), self.about, 2 * self.limits.passages + 3)
        self.listed += [(document, section) for section in sections]
        return "\n".join(f"- {section}" for section in sections) or "It has no sections."

    def read(self, document: str, section: str) -> str:
        """Read a section of a document. Call it again for more of a long one."""
        if not (whole := self.library.section(self.known(document), section, self.about)):
            raise CourseError(f"{document} has no section {section!r}. Call contents to see them.")
        best = [passage for passage in whole if passage not in self.passages][: self.limits.passages // 2]
        return self.show(sorted(best, key=lambda passage: passage.start))

    def keep(self, sentences: list[int]) -> str:
        """Keep numbered sentences as evidence. Only what you keep can be used in the answer."""
        if wrong := [number for number in sentences if not 0 < number <= len(self.shown)]:
            raise CourseError(f"There is no sentence {wrong[0]}.")
        wanted = dict.fromkeys(quote for number in sentences for quote in self.whole(number - 1))
        new = [quote for quote in wanted if quote not in self.kept]
        self.kept += new
        self.sifted = len(self.shown)
        return "\n".join(f"Kept from {quote.source}: {quote.plain}" for quote in new) or "Nothing new was kept."

    def whole(self, index: int) -> list[Quote]:
        """A lead-in stands for what it introduces, and "It failed" brings the sentence that says what did."""
        quote, before = self.shown[index], self.shown[max(index - 1, 0)]
        if introduced := self.library.introduced(quote):
            return introduced[: 2 * self.limits.keep]
        return [quote, before] if quote.follows(before) and not quote.lead_in and leans_back(quote.plain) else [quote]

    def around_kept(self) -> list[Quote]:
        """The first search's best passage, where a chain begins, and those of the first and the latest kept quotes."""
        kept = [p for quote in self.kept for p in self.passages if quote in p.quotes]
        homes = list(dict.fromkeys([*self.passages[:1], *kept]))
        return [quote for p in dict.fromkeys([*homes[:2], *homes[2:][-self.limits.keep // 2 :]]) for quote in p.quotes]

    def in_view(self) -> list[Quote]:
        """The latest look, after the first search's best passage."""
        passages = dict.fromkeys([*self.passages[:1], *self.passages[-self.limits.passages :]])
        return [quote for passage in passages for quote in passage.quotes if quote.plain]

    def known(self, document: str) -> str:
        if document not in self.library.sources():
            raise CourseError(f"There is no document {document!r}. Use the name that a search shows in brackets.")
        return document

    def show(self, passages: Sequence[Passage]) -> str:
        start = len(self.shown)
        self.passages += passages
        self.shown += [quote for passage in passages for quote in passage.quotes if quote.plain]
        return numbered(self.shown[start:], start + 1) or "Nothing new was found."


def numbered(quotes: Sequence[Quote], start: int = 1) -> str:
    lines = []
    for (source, heading), group in groupby(enumerate(quotes, start), lambda each: (each[1].source, each[1].heading)):
        lines += [f"\n{heading} ({source})", *(f"[{number}] {quote.plain}" for number, quote in group)]
    return "\n".join(lines).strip()
