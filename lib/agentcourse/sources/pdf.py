"""A PDF holds placed letters and no structure. Their sizes tell headings, exponents and footnote marks apart."""

import io
import math
import re
import unicodedata
from collections import Counter
from typing import Any

Run = tuple[str, float]  # some letters, and their size


def read_pdf(content: bytes) -> list[tuple[str, str]]:
    import pypdf

    pages = [_runs(page) for page in pypdf.PdfReader(io.BytesIO(content)).pages]
    sizes: Counter[float] = Counter()
    for text, size in (run for page in pages for run in page):
        sizes[size] += len(text)
    usual = max(sizes, key=lambda size: sizes[size], default=0)
    texts = _without_headers([[_line(line, usual) for line in _lines(page)] for page in pages])
    compounds = set(re.findall(r"\b\w+-\w+", " ".join(texts).lower()))

    def joined(broken: re.Match[str]) -> str:  # "well-known" keeps its hyphen if it has one elsewhere
        return f"{broken[1]}{'-' * (f'{broken[1]}-{broken[2]}'.lower() in compounds)}{broken[2]}"

    return [(f"page {n}", re.sub(r"\b(\w+)[-\xad] ?\n([a-z]\w*)", joined, text)) for n, text in enumerate(texts, 1)]


def _without_headers(pages: list[list[str]]) -> list[str]:
    """A header or footer would land inside a sentence that crosses the page. It repeats a heading, or counts pages."""
    headings: set[str] = set()  # of earlier pages only: a list of contents comes before its headings
    seen: dict[tuple[str, int, str], list[tuple[int, int]]] = {}
    for page, lines in enumerate(pages, 1):
        filled = [row for row, line in enumerate(lines) if line.strip()]
        for row in {*filled[:1], *filled[-1:]}:
            if (line := lines[row]).strip() in headings:
                lines[row] = ""
            for number in re.finditer(r"\b\d{1,5}\b", line):
                unnumbered = page - int(number[0])  # a cover and contents may come before page 1
                if unnumbered >= 0 and not line.startswith("\n#"):
                    seen.setdefault((line[: number.start()], unnumbered, line[number.end() :]), []).append((page, row))
        headings |= {line.strip().lstrip("#0123456789. ") for line in lines if line.startswith("\n#")}
    for places in seen.values():
        if len(places) > max(2, len(pages) / 2):
            for page, row in places:
                pages[page - 1][row] = ""
    return ["".join(lines) for lines in pages]


def _runs(page: Any) -> list[Run]:
    runs: list[Run] = []

    def visit(text: str, outer: list[float], inner: list[float], font: Any, size: float) -> None:
        text = re.sub("[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
        runs.append((text, round(size * math.hypot(*outer[2:4]) * math.hypot(*inner[2:4]), 1)))

    page.extract_text(visitor_text=visit)
    return runs


def _lines(runs: list[Run]) -> list[list[Run]]:
    lines: list[list[Run]] = [[]]
    for text, size in runs:
        for number, piece in enumerate(text.split("\n")):
            lines += [[]] * bool(number)
            lines[-1] += [(piece, size)] * bool(piece)
    return lines


def _line(runs: list[Run], usual: float) -> str:
    sizes = [size for text, size in runs if text.strip()]
    line = ""
    for text, size in runs:
        if line.strip() and re.fullmatch(r" ?[-−]?\d[\d,– ]*", text) and size < 0.85 * max(sizes):
            # Small digits: after a figure or a unit they are a power, and after a word or a stop a footnote's mark.
            if re.search(r"(\d|\b[a-z]{1,2}) ?$", line):
                line, text = line.rstrip(), f"^{text.lstrip()}"
            elif re.search(r"[a-z.,;:)”] ?$", line):
                text = " " * text.endswith(" ")
        line += text
    line = line.strip()
    if sizes and min(sizes) > 1.15 * usual and len(line) < 100:
        return f"\n{'#' if min(sizes) > 1.6 * usual else '##'} {line}\n\n"
    return re.sub(r"^(#|```|~~~|===|---)", r"\\\1", line).replace("•", "-", line.startswith("•")) + "\n"
