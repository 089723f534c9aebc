"""Compile the answers into `research.md`. Code numbers the citations, and checks each quote once more."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

from agentcourse.errors import CourseError
from agentcourse.models.messages import Json
from agentcourse.research.library import Library
from agentcourse.research.researcher import Answer, Quote
from agentcourse.text import figures, one_line, terms


@dataclass(repr=False)
class Report:
    topic: str
    answers: list[Answer]
    library: Library
    problems: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not self.answers:
            raise CourseError("Nothing has been researched in this folder yet.")
        for quote in (quote for answer in self.answers for quote in answer.quotes):
            if not self.library.text_of(quote.document).startswith(quote.text, quote.start):
                raise CourseError(f"A quote is not in the stored copy of {quote.source}. Delete .memory and run again.")

    @property
    def answered(self) -> list[Answer]:
        return [answer for answer in self.answers if answer.text]

    @cached_property
    def cited(self) -> dict[str, Quote]:
        """One quote from each source, in the order of first mention."""
        return {quote.source: quote for answer in self.answered for quote in answer.quotes}

    def number(self, quote: Quote) -> int:
        return list(self.cited).index(quote.source) + 1

    def context(self, quote: Quote, size: int = 300) -> tuple[str, str]:
        text, end = self.library.text_of(quote.document), quote.start + len(quote.text)
        return text[max(0, quote.start - size) : quote.start], text[end : end + size]

    def sources(self) -> list[str]:
        second_hand = " (a provider's summary, not the source's own words)"
        return [f"[{self.number(q)}] {q.title}: {q.source}{second_hand * q.summary}" for q in self.cited.values()]

    def summary(self, answer: Answer) -> str:
        disputed = any(disagree(a, b) for a, b in combinations(answer.quotes, 2))
        return f"{answer.text} (The sources disagree; see below.)" if disputed else answer.text

    def caveats(self) -> dict[str, list[str]]:
        disagreements = [
            f'"{one_line(a.text)}" [{self.number(a)}] against "{one_line(b.text)}" [{self.number(b)}]'
            for answer in self.answered
            for a, b in combinations(answer.quotes, 2)
            if disagree(a, b)
        ]
        sections = {
            "Where the sources disagree": list(dict.fromkeys(disagreements)),
            "Unanswered": [f"{answer.question} ({answer.gap})" for answer in self.answers if not answer.text],
            "Not read": list(dict.fromkeys(self.problems)),
        }
        return {heading: lines for heading, lines in sections.items() if lines}

    def markdown(self) -> str:
        lines = [f"# {as_text(self.topic)}", "", "## Summary", ""]
        for answer in self.answered:
            numbers = "".join(f"[{number}]" for number in sorted(set(map(self.number, answer.quotes))))
            lines.append(f"- {as_text(self.summary(answer))} {numbers}")
        lines += ["", "## Findings"] if self.answered else ["The sources answer none of the questions."]
        for answer in self.answered:
            lines += ["", f"### {as_text(answer.question)}", ""]
            lines += [f'- "{as_text(quote.text)}" [{self.number(quote)}]' for quote in answer.quotes]
        for heading, entries in {**self.caveats(), "Sources": self.sources()}.items():
            if entries:
                lines += ["", f"## {heading}", "", *(f"- {as_text(entry, citations=True)}" for entry in entries)]
        return "\n".join(lines) + "\n"

    def as_json(self) -> Json:
        return {
            "answers": [{"question": answer.question, "answer": self.summary(answer)} for answer in self.answered],
            "findings": [
                {"text": one_line(q.text), "quote": q.text, "source": q.source, "question": answer.question}
                for answer in self.answered
                for q in answer.quotes
            ],
            "unanswered": [answer.question for answer in self.answers if not answer.text],
            "problems": self.problems,
        }

    def __repr__(self) -> str:
        return self.markdown()


def as_text(text: str, citations: bool = False) -> str:
    """A source's words must not turn into a tag, a link, an image or a citation number of ours."""
    brackets = r"\[(?!\d+\](?!\())" if citations else r"[\[\]]"
    return re.sub(rf"[\\<`]|{brackets}", r"\\\g<0>", one_line(text))


def disagree(a: Quote, b: Quote) -> bool:
    """Two sources give different figures for the same unit, in sentences that share most of their words."""

    def amounts(text: str) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for amount, unit in re.findall(r"(\d[\d,.]*) ?([a-z%]+)", text):
            found.setdefault(unit, set()).update(figures(amount))
        return {unit: values for unit, values in found.items() if terms(unit) or unit == "%"}

    ours, theirs = amounts(a.text), amounts(b.text)
    clash = any(ours[unit].isdisjoint(theirs[unit]) for unit in ours.keys() & theirs.keys())
    words = [{term for term in terms(quote.text) if term.isalpha()} for quote in (a, b)]
    return a.source != b.source and clash and len(words[0] & words[1]) >= max(2, 0.6 * min(map(len, words)))
