"""The open part of a take-home, with its saved outputs, as text and pictures only."""

import base64
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bs4 import BeautifulSoup

from agentcourse.teaching.cells import Cell, encodable, joined
from agentcourse.teaching.lessons import CHECK, Lesson

PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
EMBEDDED = re.compile(r"data:image/(?:png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]+")
BLOCKS = ("div", "p", "br", "li", "tr", "pre", "summary", "h1", "h2", "h3", "h4")


@dataclass(frozen=True)
class Piece:
    kind: str  # markdown, code, output or picture
    content: str  # a picture's is a data address


def open_part(cells: list[Cell], lesson: Lesson) -> list[Piece]:
    """Every cell that the student added or changed, apart from the milestones. Headings and order do not matter."""
    given = {cell.source.strip() for cell in lesson.cells} | {""}
    unseen = set(lesson.exercises)
    pieces: list[Piece] = []
    for cell in cells:
        source = cell.source.strip()
        checks = list(CHECK.finditer(source)) if cell.kind == "code" else []
        is_answer = checks and checks[-1][1] in unseen and "\n" not in source[checks[-1].end() :]
        unseen -= {each[1] for each in checks}
        if source in given and not is_answer:
            continue
        own: list[Piece] = []
        try:
            own += _pieces(cell)
        except (TypeError, AttributeError, KeyError, AssertionError):
            own.append(Piece("output", "[The rest of this cell's saved output is damaged.]"))
        if not (is_answer and all(piece.content.startswith("Exercise ") for piece in own[1:])):
            pieces += own
    return pieces


def _pieces(cell: Cell) -> Iterator[Piece]:
    yield Piece("markdown" if cell.kind == "markdown" else "code", EMBEDDED.sub("", cell.source))
    yield from (Piece("picture", address) for address in EMBEDDED.findall(cell.source))  # as Colab pastes them
    for bundle in (cell.saved.get("attachments") or {}).values():
        yield from _shown(bundle)
    for output in cell.saved.get("outputs") or []:
        if "data" in output:
            yield from _shown(output["data"])
        elif "ename" in output:
            yield _text("\n".join(output.get("traceback") or [f"{output['ename']}: {output['evalue']}"]))
        else:
            yield _text(joined(output["text"]))


def _shown(bundle: dict[str, Any]) -> Iterator[Piece]:
    """An output comes in several forms. Take the fullest."""
    if kind := next((kind for kind in PICTURES if kind in bundle), ""):
        data = joined(bundle[kind])
        encoded = base64.b64encode(data.encode()).decode() if "<svg" in data else "".join(data.split())
        yield Piece("picture", f"data:{kind};base64,{encoded}")
    elif "text/html" in bundle:
        html = joined(bundle["text/html"])
        yield _text(_words(html) or joined(bundle.get("text/plain", html)))
        yield from (Piece("picture", address) for address in EMBEDDED.findall(html))
    elif "text/markdown" in bundle:
        yield Piece("markdown", joined(bundle["text/markdown"]))
    elif "application/vnd.jupyter.widget-view+json" in bundle:
        yield _text("[A widget stood here. A saved notebook does not keep what it showed.]")
    else:
        yield _text(joined(bundle.get("text/plain") or json.dumps(bundle, indent=1)))


def _text(text: str) -> Piece:
    return Piece("output", re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", encodable(text)).rstrip())


def _words(html: str) -> str:
    """What a reader would see of some HTML, with every fold open."""
    page = BeautifulSoup(f"<body>{html}", "lxml")
    for row in page.find_all("tr"):
        row.string = " | ".join(cell.get_text().strip() for cell in row.find_all(("td", "th"), recursive=False))
    for block in page.find_all(BLOCKS):
        block.insert(0, "\n")
        block.append("\n")
    return re.sub(r"\n\s*\n", "\n", page.get_text()).strip()
