"""From a file's bytes to its title and its plain text."""

import html
import io
import json
import re
import warnings
from pathlib import PurePosixPath

from agentcourse.errors import CourseError
from agentcourse.research.library import Document
from agentcourse.text import one_line

TIMING = r"(?:\d+:)?\d\d:\d\d[.,]\d{3}\s*-->\s*(?:\d+:)?\d\d:\d\d[.,]\d{3}(?: +[a-z]+:\S+)*"


def read_document(source: str, content: bytes, suffix: str) -> Document:
    title = ""
    if suffix == ".pdf":
        import pypdf

        text = "\n\n".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(content)).pages)
        # A numbered heading has no full stop, so it would run into the sentence below it.
        text = re.sub(r"(?m)^\d+(?:\.\d+)+\.? [A-Z][^.\n]{2,50}\n(?=[A-Z])", r"\n\g<0>\n", text)
    elif suffix in (".html", ".htm"):
        warnings.filterwarnings("ignore", "SOCKS support")  # trafilatura looks for an optional package
        import trafilatura

        # Outside <pre>, a line end means nothing, and would be taken for the end of a paragraph.
        content = re.sub(rb"(?is)(<pre\b.*?(?:</pre>|\Z))|[\r\n]+", lambda found: found[1] or b" ", content)
        # By default it drops whatever it is unsure of, which can be a fifth of a manual.
        page = trafilatura.extract(
            content, favor_recall=True, include_comments=False, output_format="json", with_metadata=True
        )
        found = json.loads(page or "{}")
        title, text = (found.get("title") or "").rstrip("¶"), (found.get("text") or "").replace("\n", "\n\n")
    else:
        text = _decode(content)
        if suffix == ".ipynb":
            text = "\n\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
        if suffix in (".vtt", ".srt") or text.lstrip().startswith("WEBVTT"):
            text = spoken_words(text)
        elif suffix in (".md", ".markdown", ".ipynb") and (heading := re.match(r"\s*#[ \xa0]+(.+)\n", text)):
            title, text = heading[1], text[heading.end() :].strip() or heading[1]
    if not text.strip():
        raise CourseError("it holds no text; a scan needs OCR first" if suffix == ".pdf" else "it holds no text")
    return Document(source, one_line(title)[:150] or re.sub(r"[-_]+", " ", PurePosixPath(source).stem), text.strip())


def _decode(content: bytes) -> str:
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError:
        raise CourseError("it is not UTF-8 text") from None
    if "\0" in text:
        raise CourseError("it is not UTF-8 text")
    return text


def spoken_words(captions: str) -> str:
    """Drop the timings, and the lines that rolling captions show twice. Copes with captions pasted as one line."""
    lines: list[str] = []
    # A word alone on the line above a timing is the cue's number or name.
    for cue in re.split(rf"(?:\n\n\S+[ \t]*\n)?{TIMING}", captions)[1:]:
        spoken = re.split(r"\n\s*\n(?:NOTE|STYLE)\b", cue)[0]
        new = [one_line(html.unescape(re.sub(r"<[^<>]*>", "", line))) for line in spoken.splitlines()]
        new = [line for line in new if line]
        repeated = next((size for size in range(len(new), 0, -1) if lines[-size:] == new[:size]), 0)
        lines += new[repeated:]
    return " ".join(lines)
