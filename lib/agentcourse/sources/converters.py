"""HTML, Word, PowerPoint and reStructuredText as Markdown. The converters are slow to import, so each waits."""

import io
import re
import threading
import warnings
import zipfile
from collections.abc import Iterator
from email.parser import HeaderParser
from typing import Any

from agentcourse.errors import CourseError
from agentcourse.plumbing.markdown import as_table
from agentcourse.text import one_line

FRAME = "script, style, noscript, template, svg, nav, footer, button, [role=navigation], .headerlink, #comments"
MENUS = ":is(div, ul):is([class*=menu], [id*=menu], [class*=nav], [id*=nav])"  # as older sites mark theirs
NOTE_MARKS = "a:is([role=doc-noteref], .footnote-reference):not(:-soup-contains('['))"  # a bare one reads as a figure
MAX_UNPACKED = 500_000_000  # bytes inside a Word or PowerPoint file
_docutils = threading.Lock()  # it keeps its roles and directives in globals


def read_html(content: bytes | str) -> str:
    from bs4 import BeautifulSoup, XMLParsedAsHTMLWarning
    from markdownify import MarkdownConverter

    warnings.simplefilter("ignore", XMLParsedAsHTMLWarning)  # XHTML reads well as HTML
    page = BeautifulSoup(content, "lxml")
    for part in page.select(f"{FRAME}, {NOTE_MARKS}"):
        part.extract()
    for part in page.select(MENUS):  # a restaurant's menu has words of its own, and a site's has only links
        if all(words.find_parent("a") for words in part(string=re.compile(r"\w"))):
            part.extract()
    main = next((found[0] for name in ("main, [role=main]", "article") if len(found := page.select(name)) == 1), None)
    main = main or page.body or page
    for raised in main.select("sup"):  # a footnote's mark, or else an exponent
        is_note = raised.a or raised.parent and raised.parent.name == "a" or "[" in raised.text
        raised.replace_with("" if is_note else f"^{raised.text}")
    main.smooth()
    for literal in main.select("span.literal"):  # how docutils marks code
        literal.name = "code"
    heading = main.h1 or page.title
    if heading and page.title and len(main("h1")) > 1 and one_line(heading.text) not in one_line(page.title.text):
        heading = page.title  # each section has an h1, and the first is only "Overview"
    title = f"# {one_line(heading.extract().text)}\n\n" if heading else ""
    for part in page.select("head"):
        part.extract()
    options: dict[str, Any] = {
        "strip": ["a", "img", "b", "strong", "i", "em"],
        "escape_asterisks": False,
        "escape_underscores": False,
    }
    converter = MarkdownConverter(heading_style="atx", table_infer_header=True, wrap=True, wrap_width=None, **options)
    return title + str(converter.convert_soup(main)).strip()


def read_word(content: bytes) -> str:
    import mammoth

    styles = "p[style-name='Title'] => h1:fresh"
    html = mammoth.convert_to_html(_office_file(content), style_map=styles, convert_image=lambda image: [])
    return read_html(html.value)


def read_slides(content: bytes) -> list[tuple[str, str]]:
    from pptx import Presentation

    def texts(shapes: Any, title: Any) -> Iterator[str]:
        for shape in shapes:
            if getattr(shape, "has_table", False):
                yield as_table([[cell.text for cell in row.cells] for row in shape.table.rows])
            elif shape.has_text_frame and shape != title:
                yield from (one_line(paragraph.text) for paragraph in shape.text_frame.paragraphs)
            yield from texts(getattr(shape, "shapes", ()), title)  # a group

    slides = []
    for number, slide in enumerate(Presentation(_office_file(content)).slides, 1):
        title = slide.shapes.title
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        heading = f"{'#' if number == 1 else '##'} {one_line(title.text) if title is not None else ''}"
        parts = [heading, *texts(slide.shapes, title), notes.text if notes else ""]
        slides.append((f"slide {number}", "".join(f"{part}\n\n" for part in parts if part)))
    return slides


def _office_file(content: bytes) -> io.BytesIO:
    if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()) > MAX_UNPACKED:
        raise CourseError(f"it unpacks to over {MAX_UNPACKED // 10**6} MB")
    return io.BytesIO(content)


def read_rst(text: str) -> str:
    from docutils.core import publish_parts

    # Proposals such as PEPs open with headers, as a letter does: "PEP: 8", "Title: …".
    letter, title = HeaderParser().parsestr(text), ""
    if letter["title"]:
        kind, number = letter.items()[0]
        title = "# " + f"{kind} {number}: " * number.isdecimal() + f"{one_line(letter['title'])}\n\n"
        text = "".join(f"{name}: {one_line(value)}\n\n" for name, value in letter.items()) + str(letter.get_payload())
    # Sphinx adds roles and directives that docutils does not know. Their words count, so they become plain ones.
    text = re.sub(r"(?i):(pep|rfc):`(\d+)[^`]*`", lambda link: f"{link[1].upper()} {link[2]}", text)
    text = re.sub(r":[\w:-]+:`[~!]?([^`<]+?)\s*<[^`]*>`", r"\1", text)
    text = re.sub(r":[\w:+-]+:`[~!]?([^`]+)`", r"``\1``", text)
    text = re.sub(r"(?m)^( *)\.\. (?:code|code-block|sourcecode|doctest|testcode)::.*(?:\n +:.*)*", r"\1::", text)
    text = re.sub(r"(?m)^( *)\.\. (?!(?:list-|csv-)?table)([\w:-]+):: *(.*)(?:\n +:.*)*", r"\n\1\2: \3\n", text)
    settings = {"report_level": 5, "halt_level": 5, "file_insertion_enabled": False, "raw_enabled": False}
    settings |= {"doctitle_xform": False, "initial_header_level": 2 if title else 1}
    with _docutils:
        page = publish_parts(text, writer="html5", settings_overrides={**settings, "_disable_config": True})
    return title + read_html(re.sub(r"</?blockquote[^<>]*>", "", page["html_body"]))
