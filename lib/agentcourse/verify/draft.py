"""`course verify`: check each sentence of anyone's text against a library."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from agentcourse.errors import CourseError
from agentcourse.models import Model
from agentcourse.plumbing.markdown import blocks, plain, table_rows
from agentcourse.sources import Library, Quote
from agentcourse.text import leans_back, one_line, overlap, sentences
from agentcourse.verify.checker import backing, is_claim

MAX_SENTENCES = 2000
PASSAGES = 3  # tried for each sentence


@dataclass(frozen=True)
class Checked:
    """A sentence, its verdict, and the quotes behind that."""

    sentence: str
    verdict: Literal["supported", "unsupported", "comment"]
    quotes: tuple[Quote, ...] = ()  # of an unsupported sentence: the closest that was found

    def as_json(self) -> dict[str, str]:
        quote = self.quotes[0] if self.quotes else Quote("", "", "")
        words = " … ".join(each.header + each.text for each in sorted(self.quotes, key=lambda each: each.start))
        about = {"quote": words, "source": quote.source, "place": quote.place}
        return {"sentence": self.sentence, "verdict": self.verdict, **about}

    def __str__(self) -> str:
        closest = "closest: " * (self.verdict == "unsupported")
        shown = [f"\n    {closest}“{one_line(quote.plain)}” ({quote.cited_as})" for quote in self.quotes]
        return f"{self.verdict}: {self.sentence}{''.join(shown)}"


def verify(model: Model, text: str, library: Library) -> Iterator[Checked]:
    """Check each sentence of a text against a library."""
    found = list(statements(text))
    if not 0 < len(found) <= MAX_SENTENCES:
        raise CourseError(f"The text has {len(found):,} sentences. Give one with 1 to {MAX_SENTENCES:,}.")
    for sentence, before, is_code in found:
        yield check_code(sentence, library) if is_code else check_sentence(model, sentence, library, before)


def statements(text: str) -> Iterator[tuple[str, str, bool]]:
    """Each sentence, row and block of code, with the sentence that it leans on, and whether it is code."""
    before = ""
    for block in blocks(text):
        if block.kind == "code":
            yield block.content.rstrip(), "", True
        elif block.kind == "table":
            yield from ((row, "", False) for row in table_rows(text[block.start : block.end]))
        elif block.kind == "prose":
            for sentence in filter(None, map(plain, sentences(block.content))):
                yield sentence, before * leans_back(sentence), False
                before = sentence


def check_sentence(model: Model, sentence: str, library: Library, before: str = "") -> Checked:
    if sentence.endswith("?"):
        return Checked(sentence, "comment")
    found = library.search(f"{before} {sentence}".strip(), PASSAGES + 2)
    found.sort(key=lambda passage: -overlap(sentence, str(passage)))
    # Each passage alone, and then the best two together if they come from one document.
    groups = [passage.quotes for passage in found[:PASSAGES]]
    groups += [found[0].quotes + each.quotes for each in found[1:PASSAGES] if each.source == found[0].source][:1]
    if quotes := backing(model, sentence, groups):
        return Checked(sentence, "supported", quotes)
    near = groups[0] if groups else ()
    if not is_claim(model, sentence, near):
        return Checked(sentence, "comment")
    nearest = sorted(near, key=lambda quote: -overlap(sentence, quote.plain))
    return Checked(sentence, "unsupported", tuple(nearest[:1]))


def check_code(code: str, library: Library) -> Checked:
    """Code is right or wrong to the letter, so no model is asked."""
    wanted = {one_line(line).removeprefix("$ ") for line in code.splitlines()} - {""}
    for passage in library.search(code, 10):
        if all(line in one_line(passage.text) for line in wanted):
            return Checked(code, "supported", (max(passage.quotes, key=lambda quote: overlap(code, quote.text)),))
    return Checked(code, "unsupported")
