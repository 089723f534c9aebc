"""A document is cut into passages, which are searched. A passage holds quotes, which are cited."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from textwrap import dedent
from typing import Literal, Self

from agentcourse.plumbing.markdown import plain, table_rows

Kind = Literal["sentence", "code", "table"]


@dataclass(frozen=True)
class Document:
    """One file, page or video, as text."""

    source: str  # a file name or a URL
    title: str
    text: str = field(repr=False)  # Markdown, whatever the file was
    summary: bool = False  # a provider's words about the page, not the page's own
    places: tuple[tuple[int, str], ...] = field(default=(), repr=False, compare=False)  # where each page or time begins
    original: str = field(default="", repr=False, compare=False)  # a digest of the file, so it is converted once


def in_places(pieces: Iterable[tuple[str, str]]) -> tuple[str, tuple[tuple[int, str], ...]]:
    """Join pieces such as ("page 2", "…") into one text, and note where each begins. A sentence may span two."""
    pieces = list(pieces)
    starts = accumulate((len(text) for _, text in pieces), initial=0)
    return "".join(text for _, text in pieces), tuple(zip(starts, (name for name, _ in pieces), strict=False))


@dataclass(frozen=True)
class Quote:
    """A sentence, a block of code or some rows of a table. Its text is always a slice of the document."""

    text: str
    source: str
    title: str = field(repr=False)
    section: str = ""
    page: str = ""  # or slide, or time
    start: int = field(default=0, repr=False)
    kind: Kind = field(default="sentence", repr=False)
    header: str = field(default="", repr=False)  # of a table, for rows that are not its first
    lead_in: str = field(default="", repr=False)  # the sentence that introduces its list, code or table
    summary: bool = field(default=False, repr=False)

    @property
    def plain(self) -> str:
        """As a reader sees it: a sentence without its markup, rows with their columns' names, code as it is."""
        if self.kind == "table":
            return "\n".join(table_rows(self.header + self.text))
        return self.code if self.kind == "code" else plain(self.text)

    @property
    def told(self) -> str:
        """Code and tables say little without the sentence that introduces them."""
        return f"{plain(self.lead_in) * (self.kind != 'sentence')} {self.plain}".strip()

    @property
    def code(self) -> str:
        """A block of code without its fences."""
        return dedent(re.sub(r"\A\s*(```|~~~).*\n|\n\s*(`{3,}|~{3,})\Z", "", self.text))

    def follows(self, other: Self) -> bool:
        """Whether it comes straight after the other, in one paragraph."""
        return other.source == self.source and 0 < self.start - other.start - len(other.text) < 2

    @property
    def language(self) -> str:
        return "".join(re.findall(r"\A\s*(?:`{3,}|~{3,})(\w*)", self.text))

    @property
    def heading(self) -> str:
        return " > ".join(filter(None, [self.title, self.section]))

    @property
    def place(self) -> str:
        return ", ".join(filter(None, [self.section, self.page]))

    @property
    def cited_as(self) -> str:
        return ", ".join(filter(None, [self.source, self.place]))


@dataclass(frozen=True)
class Passage:
    """A few sentences of a document: what a search finds."""

    source: str
    title: str
    text: str
    section: str = ""  # the headings above it, such as "Rollout > Costs"
    quotes: tuple[Quote, ...] = field(default=(), repr=False, compare=False)
    start: int = field(default=0, repr=False)

    def __str__(self) -> str:
        heading = " > ".join(filter(None, [self.title, self.section]))
        return f"[{self.source}] {heading}: {' '.join(quote.plain for quote in self.quotes)}"
