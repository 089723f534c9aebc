"""Markdown, read with a parser: its blocks, and its words without the markup."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from agentcourse.text import one_line

KINDS = {"heading_open": "heading", "paragraph_open": "prose", "table_open": "table", "fence": "code"}
TAG = r"(?i)</?(a|b|br|center|details|div|em|i|img|kbd|li|ol|p|span|strong|sub|summary|sup|u|ul)(\s[^<>]*)?/?>"
FOOTNOTE = r"\[\^\w+\]|(?<=[.,;:!?”\"])(\[\d+\])+"


@dataclass(frozen=True)
class Block:
    kind: str  # heading, prose, table or code
    start: int
    end: int
    content: str  # without the block's own marks; empty for a table
    level: int = 0  # of a heading, or how deep in lists a paragraph stands


@cache
def _parser(inline: bool) -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.admon import admon_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    # With HTML off, "<5 minutes" and "List<int>" stay text.
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").use(admon_plugin).use(front_matter_plugin)
    return parser if inline else parser.disable("inline")


def blocks(text: str) -> Iterator[Block]:
    """Each heading, paragraph, table and piece of code, with its place in the text."""
    lines = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text)), len(text)]
    # Blanked and not removed, so that every place stays what it was.
    shown = re.sub(r"(?s)<!--.{0,5000}?-->", lambda comment: re.sub(r"[^\r\n]", " ", comment[0]), text)
    tokens, depth = _parser(inline=False).parse(shown), 0
    for number, token in enumerate(tokens):
        depth += token.nesting * (token.tag == "li")
        kind = "code" if token.type == "code_block" else KINDS.get(token.type)
        if not kind or not token.map:
            continue
        start = lines[token.map[0]]
        end = start + len(shown[start : lines[token.map[1]]].rstrip())
        content = token.content if kind in ("code", "table") else tokens[number + 1].content
        if kind == "prose":  # begin after the bullet
            start = max(start, shown.find(content.partition("\n")[0], start, end))
        yield Block(kind, start, end, content, int(token.tag[1]) if kind == "heading" else depth)


@lru_cache(maxsize=20_000)
def plain(text: str) -> str:
    """One line of words, without links, images, emphasis and footnote marks. Code keeps its backticks."""
    words = []
    for token in _parser(inline=True).parseInline(re.sub(r"\n[ \t>]*", " ", text))[0].children or []:
        if token.type == "code_inline":
            words.append(f"`{token.content}`")
        elif token.type == "text":
            words.append(re.sub(f"{TAG}|{FOOTNOTE}", "", token.content.replace("<sup>", "^")))
        elif token.markup == "__":  # as in __init__
            words.append("__")
    return one_line("".join(words))


def table_cells(table: str) -> list[list[str]]:
    """The header and then each row."""
    rows: list[list[str]] = []
    for token in _parser(inline=False).parse(re.sub(r"(?m)^[ \t>]+", "", table)):
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline" and rows:
            rows[-1].append(plain(token.content))
    return rows or [[]]


def table_rows(table: str) -> list[str]:
    """A row means nothing without its header, so each cell gets its column's name."""
    header, *rows = table_cells(table)
    named = [[f"{name}: {cell}".strip(": ") for name, cell in zip(header, row, strict=True) if cell] for row in rows]
    return ["; ".join(cells) + "." for cells in named] or [" ".join(header)]


def escaped(text: str) -> str:
    """Words from a source or a model must not become a tag, a link, an image or a citation of ours."""
    code_or_mark = r"(?<!`)`[^`\n]+`(?!`)|[\\<`\[\]]|^[#>]"
    return re.sub(code_or_mark, lambda found: found[0] if len(found[0]) > 1 else f"\\{found[0]}", one_line(text))


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([2, *map(len, re.findall("`+", code))]) + "`"
    return f"{fence}{language}\n{code.rstrip()}\n{fence}"


def as_table(rows: list[list[str]]) -> str:
    """The first row is the header."""
    width = max(map(len, rows))
    cells = [[one_line(cell).replace("|", "\\|") for cell in row] + [""] * (width - len(row)) for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in [cells[0], ["---"] * width, *cells[1:]])
