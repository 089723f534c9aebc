"""Cut a document into passages: at each heading, and never inside a sentence, a line of code or a row."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentcourse.plumbing.markdown import Block, blocks, plain
from agentcourse.sources.document import Kind
from agentcourse.text import sentence_spans

PASSAGE = 600  # characters
PIECE = 900  # longer code and tables are quoted in pieces


class Span(NamedTuple):
    start: int
    end: int
    kind: Kind = "sentence"
    header: str = ""
    lead_in: str = ""


def passages(text: str) -> Iterator[tuple[str, list[Span]]]:
    """Each passage's section, and the spans that can be quoted from it."""
    headings: dict[int, str] = {}
    section = lead_in = ""
    lead_level = 0
    spans: list[Span] = []
    for block in blocks(text):
        if block.kind == "heading":
            if spans:
                yield section, spans
            headings = {level: name for level, name in headings.items() if level < block.level}
            headings[block.level] = plain(block.content)[:100]
            section, lead_in, spans = " > ".join(filter(None, headings.values())), "", []
            continue
        if block.kind == "prose" and block.level <= lead_level:
            lead_in = ""
        for span in _spans(text, block):
            # Without "It will ship once:" above it, "All tests pass" would read as a fact.
            span = span._replace(lead_in=lead_in)
            # Code and tables stay with the sentence that introduces them.
            introduced = span.kind != "sentence" and spans and spans[-1].kind == "sentence"
            if spans and span.end - spans[0].start > PASSAGE and not introduced:
                yield section, spans
                spans = []
            spans.append(span)
        if block.kind == "prose" and spans and text.endswith(":", 0, block.end):
            lead_in, lead_level = text[spans[-1].start : spans[-1].end], block.level
    if spans:
        yield section, spans


def _spans(text: str, block: Block) -> Iterator[Span]:
    own = text[block.start : block.end]
    if block.kind == "prose":
        yield from (Span(block.start + start, block.start + end) for start, end in sentence_spans(own))
        return
    header = "".join(own.splitlines(keepends=True)[:2]) if block.kind == "table" else ""
    start = block.start
    for line in re.finditer(rf"[^\n]{{1,{2 * PIECE}}}", own):
        end = block.start + line.end()
        # Code breaks at a blank line if it can, and a table between any two rows.
        may_break = end - start > (PIECE if header or text.startswith("\n\n", end) else 2 * PIECE)
        if end == block.end or (may_break and block.end - end > 10):
            yield Span(start, end, "table" if header else "code", header * (start > block.start))
            start = end + text.startswith("\n", end)
