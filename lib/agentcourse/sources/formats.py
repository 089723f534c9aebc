"""From a file's bytes to a document. Every format becomes Markdown, so that headings, tables and code survive."""

import csv
import gzip
import io
import json
import mimetypes
import re
from collections.abc import Callable
from pathlib import PurePosixPath

from agentcourse.errors import CourseError
from agentcourse.plumbing.markdown import as_table, blocks, escaped, fenced, plain
from agentcourse.plumbing.private import hide_secrets
from agentcourse.sources import converters
from agentcourse.sources.captions import read_captions
from agentcourse.sources.document import Document, in_places
from agentcourse.sources.pdf import read_pdf

MAX_FILE_BYTES = 50_000_000
Pieces = list[tuple[str, str]]  # a text in pieces, each with the name of its page, slide or time
PAGED: dict[str, Callable[[bytes], Pieces]] = {".pdf": read_pdf, ".pptx": converters.read_slides}
MARKED_UP: dict[str, Callable[[bytes], str]] = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), converters.read_html),
    ".docx": converters.read_word,
}
PROSE = (".txt", ".text", ".log", ".debian", "")
MARKDOWN = (".md", ".markdown", ".mdx", ".qmd", ".adoc", ".org", ".tex", ".pod")
REFUSED = {
    "an RTF file": ".rtf",
    "an old Office file": ".doc .ppt .xls",
    "an Excel workbook": ".xlsx",
    "an OpenDocument file": ".odt .odp .ods",
    "an EPUB book": ".epub",
    "an archive": ".zip .tgz .tar .7z",
}


def is_media(name: str) -> bool:
    kind = mimetypes.guess_type(name)[0] or ""
    return kind.startswith(("image/", "audio/", "video/", "font/")) and not name.endswith(".ts")  # TypeScript


def read_document(source: str, content: bytes, suffix: str) -> Document:
    file = PurePosixPath(source)
    if suffix == ".gz":  # one file, as a system keeps its manuals and logs
        file, content = PurePosixPath(file.stem), gzip.open(io.BytesIO(content)).read(MAX_FILE_BYTES + 1)  # noqa: SIM115
        suffix = file.suffix.lower()
        if len(content) > MAX_FILE_BYTES:
            raise CourseError(f"it unpacks to over {MAX_FILE_BYTES // 10**6} MB")
    for kind in (kind for kind, suffixes in REFUSED.items() if suffix in suffixes.split()):
        raise CourseError(f"it is {kind}; save what it holds as .docx, .pptx, .pdf, .csv or text")
    pieces = [(name, hide_secrets(text)) for name, text in _read(content, suffix, file.name)]
    if not any(text.strip() for _, text in pieces):
        raise CourseError("it holds no text; a scan needs OCR first" if suffix == ".pdf" else "it holds no text")
    title, opening = _title(pieces[0][1])
    text, places = in_places([(pieces[0][0], opening), *pieces[1:]])
    title = title or re.sub(r"[-_]+", " ", file.stem)
    return Document(source, title[:150], text if text.strip() else title, places=places if places[0][1] else ())


def _read(content: bytes, suffix: str, name: str) -> Pieces:
    if suffix in PAGED:
        return PAGED[suffix](content)
    if suffix in MARKED_UP:
        return [("", MARKED_UP[suffix](content))]
    text = _decode(content)
    if suffix in (".vtt", ".srt") or text.lstrip().startswith("WEBVTT"):
        return read_captions(text)
    if suffix == ".rst":
        text = converters.read_rst(text)
    elif suffix == ".ipynb":
        cells = [(cell.get("cell_type"), "".join(cell["source"])) for cell in json.loads(text)["cells"]]
        text = "\n\n".join(fenced(source) if kind == "code" else source for kind, source in cells)
    elif suffix in (".csv", ".tsv"):
        text = _read_table(text, suffix)
    elif suffix in PROSE or (name.startswith("README.") and suffix not in MARKDOWN):  # its ending names its subject
        text = re.sub(r"(?m)^[ \t]+", "", text)  # to Markdown, an indented paragraph is code
    elif suffix not in MARKDOWN and text.strip():
        text = fenced(text, suffix[1:])
    return [("", text.strip())]


def _read_table(text: str, suffix: str) -> str:
    try:  # where the decimal mark is a comma, a spreadsheet saves its CSV with semicolons
        separator = "\t" if suffix == ".tsv" else csv.Sniffer().sniff(text[:5000], ",;\t").delimiter
    except csv.Error:
        separator = ","
    rows = [row for row in csv.reader(io.StringIO(text), delimiter=separator) if any(map(str.strip, row))]
    header = next((number for number, row in enumerate(rows) if any(row[1:])), 0)  # a title may stand above it
    return "\n\n".join([*(escaped(row[0]) for row in rows[:header]), as_table(rows[header:])]) if rows else ""


def _title(text: str) -> tuple[str, str]:
    """A heading at the very top is the title, and not a section. Failing that, front matter may name one."""
    first = next(blocks(text[:5000]), None)
    if first and first.kind == "heading" and first.level == 1:
        return plain(first.content), text[first.end :].lstrip()
    named = re.match(r"---\n(?:.+\n){0,20}?title: *[\"']?(.+?)[\"']?\n", text)
    return named[1] if named else "", text


def _decode(content: bytes) -> str:
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError:
        raise CourseError("it is not UTF-8 text") from None
    if "\0" in text:
        raise CourseError("it is not UTF-8 text")
    return text
