"""What research finds, as plain data."""

import re
from dataclasses import dataclass, field

from agentcourse.plumbing.markdown import plain
from agentcourse.sources import Quote
from agentcourse.text import names, one_line

NOT_SAID = "The sources that were read do not say."


@dataclass(frozen=True)
class Finding:
    """One sentence of the report, and the quotes that it was checked against."""

    text: str
    quotes: tuple[Quote, ...]
    quoted: bool = False  # the source's own words

    def __str__(self) -> str:
        return f"“{self.text}”" if self.quoted and self.quotes[0].kind == "sentence" else self.text


def quotation(quote: Quote) -> Finding:
    is_item = quote.lead_in and quote.kind == "sentence"
    return Finding(f"{plain(quote.lead_in)} … {quote.plain}" if is_item else quote.plain, (quote,), quoted=True)


@dataclass
class Part:
    """One researcher's job, and what came of it."""

    question: str
    subject: str = ""  # when it is one aspect of a broad question
    aspect: str = ""
    is_point: bool = False  # a claim of the author's, for which only quotes are gathered
    topic: str = ""  # what such a claim is about
    first: bool = False  # the first aspect of its subject
    answer: Finding | None = None
    findings: list[Finding] = field(default_factory=list)  # without an answer: the closest that was found
    disagreements: list[tuple[Quote, Quote]] = field(default_factory=list)
    gap: str = NOT_SAID  # why there is no answer
    is_instruction: bool = False  # a point such as "Explain the fix", which nothing can bear out

    @property
    def is_narrow(self) -> bool:
        """Whether it has one answer, which can be tested."""
        return not self.subject and not self.is_point

    @property
    def query(self) -> str:
        """The first search. A key point seldom repeats the names and numbers that its topic gives."""
        if self.subject:
            return f"{self.subject} {self.aspect}"
        return " ".join([self.question, *names(self.topic[1:]), *re.findall(r"\d+(?:\.\d+)*", self.topic)])

    @property
    def asked(self) -> str:
        return f"What shows this? {self.question}" if self.is_point and not self.is_instruction else self.question

    @property
    def heading(self) -> str:
        return f"{self.subject[0].upper()}{self.subject[1:]}: {self.aspect}" if self.subject else self.question


@dataclass
class Answer:
    """One question of the user's."""

    question: str
    parts: list[Part]
    summary: list[Finding] = field(default_factory=list)  # the short answer

    @property
    def findings(self) -> list[Finding]:
        answered = [part for part in self.parts if part.answer]
        found = [finding for part in answered for finding in (part.answer, *part.findings) if finding]
        return list(dict.fromkeys([*self.summary, *found]))

    @property
    def text(self) -> str:
        """All of its prose. Empty when the sources do not answer it."""
        return " ".join(dict.fromkeys(map(str, self.findings)))

    @property
    def short(self) -> str:
        return one_line(" ".join(map(str, self.summary)))

    @property
    def quotes(self) -> list[Quote]:
        return list(dict.fromkeys(quote for finding in self.findings for quote in finding.quotes))

    @property
    def gap(self) -> str:
        return "" if self.findings else self.parts[0].gap
