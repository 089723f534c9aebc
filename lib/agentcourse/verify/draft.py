"""`course verify`: check each sentence of anyone's text against a library."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, batched
from typing import Literal

from agentcourse.errors import CourseError
from agentcourse.models import Model
from agentcourse.plumbing.markdown import blocks, plain, table_rows
from agentcourse.sources import Library, Passage, Quote
from agentcourse.sources.library import most_like
from agentcourse.text import brought_in, leans_back, one_line, overlap, sentences
from agentcourse.threads import parallel
from agentcourse.verify.checker import backing, closest, contradicts, evidence, is_claim, supports

MAX_SENTENCES = 2000
PASSAGES, DOCUMENTS, SENTENCES = 5, 2, 3  # of the sources, that are tried for each sentence
ROOM = 1400  # characters of evidence for one question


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

    def check(statement: tuple[str, str, bool]) -> Checked:
        sentence, before, is_code = statement
        return check_code(sentence, library) if is_code else check_sentence(model, sentence, library, before)

    # A few at a time, so that the first verdicts can be shown while the rest are still to come.
    for some in batched(found, 3 * model.at_once if model.is_roomy else 1, strict=False):
        yield from parallel(check, some, model.at_once, "Sentences checked")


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


def check_sentence(model: Model, sentence: str, library: Library, before: str = "", granted: str = "") -> Checked:
    """One sentence, which may lean on the one `before` it, and may repeat what is `granted`."""
    if sentence.endswith("?"):
        return Checked(sentence, "comment")
    found = library.search(query := f"{before} {sentence}".strip(), PASSAGES)
    ranked = most_like(query, [quote for each in found for quote in each.quotes]) if found else []
    groups = list(_views(ranked, found))
    if quotes := backing(model, sentence, groups[:1], granted):
        return Checked(sentence, "supported", quotes)
    if granted and not groups and supports(model, granted, sentence):
        return Checked(sentence, "supported")
    if not is_claim(model, sentence) and not _is_more_than_opinion(model, sentence, groups[0] if groups else ()):
        return Checked(sentence, "comment")
    if quotes := backing(model, sentence, groups[1:], granted):
        return Checked(sentence, "supported", quotes)
    return Checked(sentence, "unsupported", closest(sentence, ranked)[:1] if ranked else ())


def _is_more_than_opinion(model: Model, sentence: str, near: Sequence[Quote]) -> bool:
    """A short fact can sound like a saying. It is none if it brings in a name, or if a source says the opposite."""
    given = evidence(near)
    if brought_in(sentence, given):
        return True
    return bool(near) and contradicts(model, given, sentence)


def _views(ranked: Sequence[Quote], found: Sequence[Passage]) -> Iterator[tuple[Quote, ...]]:
    """A document's likeliest sentences alone, and then its passages. Each finds support that the other misses."""
    for source in list(dict.fromkeys(quote.source for quote in ranked))[:DOCUMENTS]:
        own = [quote for quote in ranked if quote.source == source]
        homes = list(dict.fromkeys(each for quote in own for each in found if quote in each.quotes))
        sizes = accumulate(len(each.text) for each in homes)
        whole = [each for each, size in zip(homes, sizes, strict=True) if size <= ROOM] or homes[:1]
        views = (own[:SENTENCES], [quote for each in whole for quote in each.quotes])
        yield from dict.fromkeys(tuple(sorted(each, key=lambda quote: quote.start)) for each in views)


def check_code(code: str, library: Library) -> Checked:
    """Code is right or wrong to the letter, so no model is asked."""
    wanted = {one_line(line).removeprefix("$ ") for line in code.splitlines()} - {""}
    for passage in library.search(code, 10):
        if all(line in one_line(passage.text) for line in wanted):
            return Checked(code, "supported", (max(passage.quotes, key=lambda quote: overlap(code, quote.text)),))
    return Checked(code, "unsupported")
