"""`course slides`: the workshop as one HTML file that needs no network."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from agentcourse.errors import CourseError
from agentcourse.files import read_text
from agentcourse.teaching.cells import Cell, joined, notebook_cells
from agentcourse.teaching.lessons import CHECK, lessons
from agentcourse.teaching.pages import render


@dataclass
class Slide:
    part: str
    words: list[Markup] = field(default_factory=list)
    code: list[Markup] = field(default_factory=list)
    outputs: list[Markup] = field(default_factory=list)
    is_answer: bool = False


def slides(notebook: Path) -> str:
    """An exercise's slide shows the stub. Its answer is on the next one, behind a key of its own."""
    if not notebook.exists():
        raise CourseError(
            f"{notebook} does not exist. Slides need a checkout of the course, or a rehearsal's notebook."
        )
    cells = notebook_cells(read_text(notebook).encode())
    stubs = {found[1]: each.source for each in lessons()["workshop"].cells if (found := CHECK.search(each.source))}
    deck: list[Slide] = []
    part = ""
    for cell in cells:
        metadata = cell.saved.get("metadata", {})
        kind = metadata.get("slideshow", {}).get("slide_type")
        if kind is None or not (deck or kind == "slide"):
            raise CourseError(f"{notebook} is not the workshop: {cell.source[:40]!r} belongs to no slide.")
        if kind == "skip":
            continue
        if cell.kind == "markdown" and cell.source.startswith("## "):
            part = cell.source.partition("\n")[0].lstrip("# ")
        if kind == "fragment" and not deck[-1].is_answer:
            if (found := CHECK.search(cell.source)) and found[1] in stubs:
                deck[-1].code.append(_code(stubs[found[1]]))
            deck.append(Slide(part, is_answer=True))
        elif kind in ("slide", "subslide"):
            deck.append(Slide(part))
        _add(deck[-1], cell, hide_code="diagram" in metadata.get("tags", []))
    colours = Markup(HtmlFormatter(style="xcode").get_style_defs(".code"))
    return render("slides.html", script="slides.js", deck=deck, title=lessons()["workshop"].title, colours=colours)


def _add(slide: Slide, cell: Cell, hide_code: bool) -> None:
    if cell.kind == "markdown":
        slide.words.append(Markup(MarkdownIt("js-default", {"html": True}).render(cell.source)))
    elif not hide_code:
        slide.code.append(_code(cell.source))
    slide.outputs += map(_output, cell.saved.get("outputs", []))


def _code(source: str) -> Markup:
    coloured = highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)).rstrip()
    columns = max(map(len, source.split("\n")))
    return Markup(f'<pre class="code" style="--columns:{columns}">{coloured}</pre>')


def _output(output: dict[str, Any]) -> Markup:
    """The course's own displays, which escape what a model wrote."""
    data = output.get("data", {})
    if "image/png" in data:
        return Markup('<img alt="A figure" src="data:image/png;base64,{}">').format(joined(data["image/png"]))
    if "text/html" in data:
        return Markup(f"<div>{joined(data['text/html'])}</div>")
    return Markup(f"<pre>{escape(joined(data.get('text/plain') or output.get('text', '')).rstrip())}</pre>")
