"""The report. Code numbers the citations, so every number opens the quote that its sentence was checked against."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from agentcourse.models.messages import Json
from agentcourse.plumbing.markdown import as_table, escaped, fenced, plain, table_cells
from agentcourse.research.findings import Answer, Finding, Part, quotation
from agentcourse.sources import Library, Quote


@dataclass(repr=False)
class Report:
    topic: str
    answers: list[Answer]
    library: Library
    problems: list[str] = field(default_factory=list)

    @property
    def answered(self) -> list[Answer]:
        return [answer for answer in self.answers if answer.findings]

    @property
    def parts(self) -> list[Part]:
        return [part for answer in self.answers for part in answer.parts]

    @cached_property
    def cited(self) -> dict[str, list[Quote]]:
        """The quotes from each section, page or time, in the order of first mention."""
        asked = [answer for answer in self.answers if not answer.parts[0].is_point]
        found = [
            each for answer in asked for each in (*answer.summary, *(part.answer for part in answer.parts)) if each
        ]
        found += [each for part in self.parts if part.answer for each in part.findings]
        quotes = [quote for each in found for quote in each.quotes]
        quotes += [quote for part in self.parts for pair in part.disagreements for quote in pair]
        quotes += [quote for part in self.parts for each in part.findings for quote in each.quotes]
        places: dict[str, list[Quote]] = {}
        for quote in dict.fromkeys(quotes):
            places.setdefault(quote.cited_as, []).append(quote)
        return places

    def marks(self, *quotes: Quote) -> str:
        return "".join(f"[{n}]" for n, place in enumerate(self.cited, 1) if any(q.cited_as == place for q in quotes))

    def sources(self) -> list[str]:
        second_hand = " (a provider's summary, not the source's own words)"
        firsts = [quotes[0] for quotes in self.cited.values()]
        return [f"{self.marks(each)} {each.title}: {each.cited_as}{second_hand * each.summary}" for each in firsts]

    def markdown(self) -> str:
        return "\n\n".join([self.body(), *self._sources()]) + "\n"

    def body(self) -> str:
        """Everything above the list of sources."""
        return "\n\n".join([f"# {escaped(self.topic)}", *self._summary(), *self._sections(), *self._caveats()])

    def _summary(self) -> Iterator[str]:
        asked = [answer for answer in self.answered if not answer.parts[0].is_point]
        if not self.answered:
            yield "The sources that were read do not answer this."
        for answer in asked:
            yield f"**{escaped(answer.question)}** " * (len(self.answers) > 1) + self._line(answer.summary)
            if len(subjects := list(dict.fromkeys(part.subject for part in answer.parts))) > 1:
                cells = {(p.aspect, p.subject): self._line([p.answer]) for p in answer.parts if p.answer}
                aspects = dict.fromkeys(part.aspect for part in answer.parts)
                rows = [[escaped(a), *(cells.get((a, s), "Not found.") for s in subjects)] for a in aspects]
                yield as_table([["", *map(escaped, subjects)], *rows])

    def _sections(self) -> Iterator[str]:
        shown: set[Finding] = set()
        for part in (part for part in self.parts if part.answer):
            # Key points often share a passage. Only each one's closest quote is worth showing twice.
            new = [each for each in part.findings if not part.is_point or each not in shown or each == part.answer]
            shown.update(new)
            yield "## Evidence" if part.heading == self.topic else f"## {escaped(part.heading)}"
            # A paragraph for each section that is cited. Lists, code and tables keep their lines.
            for (shape, *_), group in groupby(new, _shape):
                findings = list(group)
                if shape == "list":
                    yield from (f"“{escaped(plain(each))}”" for each in [findings[0].quotes[0].lead_in] if each)
                    yield "\n".join(
                        f"- “{escaped(each.quotes[0].plain)}” {self.marks(*each.quotes)}" for each in findings
                    )
                else:
                    yield from [self._line(findings)] if shape == "sentence" else map(self._block, findings)

    def _caveats(self) -> Iterator[str]:
        sections = {
            "Where the sources disagree": [
                f"“{escaped(a.plain)}” {self.marks(a)} against “{escaped(b.plain)}” {self.marks(b)}"
                for part in self.parts
                for a, b in part.disagreements
            ],
            "Unanswered": [
                f"**{escaped(part.heading)}** {escaped(part.gap)}"
                + f" The closest that was found: {self._line(part.findings)}" * bool(part.findings)
                for part in self.parts
                if not part.answer
            ],
            "Not read": list(map(escaped, self.problems)),
        }
        for heading, lines in sections.items():
            yield from [f"## {heading}", "\n".join(f"- {line}" for line in dict.fromkeys(lines))] * bool(lines)

    def _sources(self) -> Iterator[str]:
        shown = {each.quotes[0] for part in self.parts for each in part.findings if each.quoted}
        yield from ["## Sources"] * bool(self.cited)
        for line, quotes in zip(self.sources(), self.cited.values(), strict=True):
            number, _, name = line.partition(" ")
            yield f"{number} {escaped(name)}"
            # A quote that stands above is not repeated, so that a person who corrects it has one place to do so.
            rest = sorted((quote for quote in quotes if quote not in shown), key=lambda quote: quote.start)
            yield from ["\n>\n".join(f"> {escaped(quotation(quote).text)}" for quote in rest)] * bool(rest)

    def _line(self, findings: Sequence[Finding]) -> str:
        return " ".join(f"{escaped(str(each))} {self.marks(*each.quotes)}" for each in findings)

    def _block(self, finding: Finding) -> str:
        quote = finding.quotes[0]
        if quote.kind == "table":
            shown = as_table([list(map(escaped, row)) for row in table_cells(quote.header + quote.text)])
        else:
            shown = fenced(quote.code)
        lead_in = f"“{escaped(plain(quote.lead_in))}”" if quote.lead_in else f"From {escaped(quote.cited_as)}:"
        return f"{lead_in} {self.marks(quote)}\n\n{shown}"

    def as_json(self) -> Json:
        return {
            "answers": [
                {"question": each.question, "answer": each.text, "short": each.short} for each in self.answered
            ],
            "findings": [
                {"text": each.text, "quote": quote.header + quote.text, "source": quote.source, "place": quote.place}
                | {"question": answer.question, "start": quote.start}
                for answer in self.answered
                for each in answer.findings
                for quote in each.quotes
            ],
            "unanswered": [
                part.heading if answer.findings else answer.question
                for answer in self.answers
                for part in (answer.parts if answer.findings else answer.parts[:1])
                if not part.answer
            ],
            "problems": self.problems,
        }

    def __repr__(self) -> str:
        return self.markdown()


def _shape(finding: Finding) -> tuple[str, ...]:
    quote = finding.quotes[0]
    # Quotes with no full stop, such as the entries of a timeline, would run together in a paragraph.
    if finding.quoted and quote.kind == "sentence" and (quote.lead_in or quote.plain[-1:].isalnum()):
        return "list", quote.cited_as, quote.lead_in
    return quote.kind if finding.quoted else "sentence", quote.source, quote.section
