"""Formats, structure, the library and its store."""

import gc
import gzip
import io
import sqlite3
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcourse.errors import CourseError
from agentcourse.files import ARCHIVE, DATA
from agentcourse.plumbing import database
from agentcourse.sources import Document, Library, formats, meaning, open_library
from agentcourse.sources.files import Files
from agentcourse.sources.formats import read_document
from agentcourse.sources.library import EMBED_FIRST, EMBED_LATER
from agentcourse.text import figures, sentence_spans, sentences, unsupported


def quotes(content, suffix):
    library = Library(meaning=False)
    library.add([read_document("a", content.encode() if isinstance(content, str) else content, suffix)])
    return [
        quote for (number,) in library.db.run("select id from passages") for quote in library.passage(number).quotes
    ]


def read(content, suffix):
    return [(quote.place, quote.plain) for quote in quotes(content, suffix)]


def pdf(*pages):
    """Each page is a content stream. Byte 1 is the fi ligature."""
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[1/fi]>>>>"
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for n, page in enumerate(pages):
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F {font}>>>>/Contents {4 + 2 * n} 0 R>>"
        )
        objects.append(f"<</Length {len(page)}>>\nstream\n{page}\nendstream")
    body, offsets = "%PDF-1.4\n", ""
    for number, each in enumerate(objects, 1):
        offsets += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    return f"{body}xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{offsets}trailer<</Root 1 0 R/Size {len(objects) + 1}>>\nstartxref\n{len(body)}\n%%EOF".encode()


def word():
    def paragraph(text, style=""):
        return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'

    rows = "".join(
        f"<w:tr>{''.join(f'<w:tc>{paragraph(cell)}</w:tc>' for cell in row)}</w:tr>"
        for row in [["Port", "Gates"], ["Holm", "1"]]
    )
    body = (
        paragraph("Guide", "Heading1")
        + paragraph("Gates", "Heading2")
        + paragraph("Gates open.")
        + f"<w:tbl>{rows}</w:tbl>"
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>')
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "suffix"),
    [
        ("# Guide\n\n## Gates\n\nGates **open**.\n\n| Port | Gates |\n|-|-|\n| Holm | 1 |\n", ".md"),
        (
            "\ufeffGuide\r\n=====\r\n\r\nGates\r\n-----\r\n<!-- hidden -->\r\nGates [open](x.md).\r\n\r\nPort | Gates\r\n-|-\r\nHolm | 1",
            ".md",
        ),
        (
            "<nav>Menu</nav><main><h1>Guide</h1><h2>Gates</h2>Gates\nopen.<table><tr><th>Port<th>Gates<tr><td>Holm<td>1</table></main>",
            ".html",
        ),
        (
            "Guide\n=====\n\nGates\n-----\n\nGates :term:`open <x>`.\n\n==== =====\nPort Gates\n==== =====\nHolm 1\n==== =====\n",
            ".rst",
        ),
        (word(), ".docx"),
    ],
)
def test_every_format_keeps_headings_and_tables(content, suffix):
    assert read(content, suffix) == [("Gates", "Gates open."), ("Gates", "Port: Holm; Gates: 1.")]


def test_a_menu_of_links_is_left_out_and_a_menu_of_dishes_is_not():
    page = (
        "<div class='mainmenu'><a href=a>Home</a> | <a href=b>Docs</a></div><ul id=menu><li><a href=s>Soup</a> is hot."
    )
    assert read(page, ".html") == [("", "Soup is hot.")]


def test_slides_are_cited_by_number():
    from pptx import Presentation

    deck = Presentation()
    for title, body in [("Deck", "Hello."), ("Gates", "Gates open.")]:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    slide.notes_slide.notes_text_frame.text = "Slowly."
    deck.save(file := io.BytesIO())
    assert read(file.getvalue(), ".pptx") == [
        ("slide 1", "Hello."),
        ("Gates, slide 2", "Gates open."),
        ("Gates, slide 2", "Slowly."),
    ]


def test_a_pdf_is_quoted_whole_with_its_page():
    second = (
        "BT /F 14 Tf 50 750 Td (Results) Tj /F 10 Tf 0 -20 Td (The \\001le holds a pro-) Tj 0 -12 Td (tein of the cells.) Tj "
        "/F 6 Tf 3 Ts (12) Tj /F 10 Tf 0 Ts ( It made 10) Tj /F 6 Tf 3 Ts (6) Tj /F 10 Tf 0 Ts ( copies.) Tj ET"
    )
    found = read(pdf("BT /F 10 Tf 50 750 Td (It begins.) Tj ET", second), ".pdf")
    wanted = ["The file holds a protein of the cells.", "It made 10^6 copies."]
    assert found == [("page 1", "It begins."), *(("Results, page 2", each) for each in wanted)]


def test_a_running_header_and_a_page_number_stay_out_of_a_sentence():
    lines = ["The ramp is", "raised at dusk. The gate", "is shut.", "It opens at dawn."]
    page = "BT /F 10 Tf 50 750 Td (Ferry guide {0} / 4) Tj 0 -40 Td ({1}) Tj 0 -600 Td ({0}) Tj ET"
    found = read(pdf(*(page.format(n, line) for n, line in enumerate(lines, 1))), ".pdf")
    assert found == [("page 1", "The ramp is raised at dusk."), ("page 2", "The gate is shut."), ("page 4", lines[3])]


def test_a_header_that_repeats_its_chapter_stays_out_of_a_sentence():
    first = "BT /F 14 Tf 50 750 Td (3. Ramps) Tj /F 10 Tf 0 -20 Td (The ramp at Holm is) Tj ET"
    second = "BT /F 10 Tf 50 750 Td (Ramps) Tj 0 -40 Td (raised at dusk.) Tj ET"
    assert read(pdf(first, second), ".pdf") == [("3. Ramps, page 1", "The ramp at Holm is raised at dusk.")]


def test_pages_that_differ_only_in_their_figures_lose_nothing():
    page = "BT /F 10 Tf 50 750 Td (Invoice {0}.) Tj 0 -40 Td (It is due.) Tj 0 -40 Td (Total: {0}0 euros.) Tj ET"
    text = read_document("a", pdf(*map(page.format, (17, 42, 23, 98))), ".pdf").text
    assert all(f"Invoice {n}." in text and f"Total: {n}0 euros." in text for n in (17, 42, 23, 98))


@pytest.mark.parametrize(
    ("page", "title", "sections"),
    [
        ("<title>Ramps</title><h1>Overview</h1>Up.<h1>Use</h1>Down.", "Ramps", ["Overview", "Use"]),
        ("<title>Ramps | Holm</title><h1>Ramps</h1>Up.<h1>Use</h1>Down.", "Ramps", ["", "Use"]),
        ("<title>Holm</title><h1>Ramps</h1>Up.<h2>Use</h2>Down.", "Ramps", ["", "Use"]),
    ],
)
def test_a_first_section_is_not_taken_for_the_title(page, title, sections):
    assert [(each.title, each.section) for each in quotes(page, ".html")] == [(title, each) for each in sections]


@pytest.mark.filterwarnings("error::bs4.XMLParsedAsHTMLWarning")
def test_xhtml_is_read_without_a_warning():
    page = f'<?xml version="1.0"?><!--{" " * 600}--><html><body><p>Gates open.</p></body></html>'
    assert read(page, ".html") == read(page, ".xhtml") == [("", "Gates open.")]


@pytest.mark.parametrize("mark", [",", ";", "\t"])
def test_a_csv_file_may_have_any_usual_separator(mark):
    table = 'Port|Fare\nHolm|"1,5"\nSkye|2\n'.replace("|", mark)
    assert read(table, ".csv") == [("", "Port: Holm; Fare: 1,5.\nPort: Skye; Fare: 2.")]


@pytest.mark.parametrize("above", ["Fares in May\n\n", "Fares in May,\n,\n", "Fares in May\n  \n"])
def test_a_title_above_a_table_is_not_its_header(above):
    assert read(f"{above}Port,Fare\nHolm,2\n", ".csv") == [("", "Fares in May"), ("", "Port: Holm; Fare: 2.")]


@pytest.mark.parametrize("name", ["NEWS.Debian", "README.source.gz", "doc/README.v2.old", "readme.py", "MANIFEST.in"])
def test_a_readme_is_prose_whatever_its_ending(name):
    content = gzip.compress(b"  Gates open.") if name.endswith(".gz") else b"  Gates open."
    assert (read_document(name, content, Path(name).suffix.lower()).text == "Gates open.") == name.startswith(
        ("README", "doc", "NEWS")
    )


def test_a_compressed_file_is_read_as_what_it_holds(monkeypatch):
    monkeypatch.setattr(formats, "MAX_FILE_BYTES", 1000)
    for name in ("ramp-guide.html.gz", "big.txt.gz", "all.tar.gz", "server.pem.gz"):
        Path(name).write_bytes(gzip.compress(b"<p>Gates open.</p>" * (100 if "big" in name else 1)))
    files = Files(".")
    assert [(each.title, each.text) for each in files.documents()] == [("ramp guide", "Gates open.")]
    assert all(word in said for word, said in zip(("archive", "unpacks", "secrets"), files.problems, strict=True))


@pytest.mark.parametrize(
    ("content", "suffix"),
    [
        ('It took 10<sup>6</sup> requests. <a class="footnote-reference" href="#n">1</a> Then it fell.', ".html"),
        ('It took 10<sup>6</sup> requests.<a role="doc-noteref" href="#n">1</a> Then it fell.', ".html"),
        ("<p>It took 10<sup>6</sup> requests.<sup><a href='#n'>[194]</a></sup> Then it fell.</p>", ".html"),
        ("It took 10<sup>6</sup> requests.[194][195] Then it fell.[^a]", ".md"),
    ],
)
def test_an_exponent_survives_and_a_footnote_mark_does_not(content, suffix):
    assert [text for _, text in read(content, suffix)] == ["It took 10^6 requests.", "Then it fell."]


@pytest.mark.parametrize(
    ("content", "suffix"),
    [
        ("Run:\n\n```sh\n# first\nup\n  --slow\n```", ".md"),
        ("<p>Run:</p><pre># first\nup\n  --slow</pre>", ".html"),
        ("Run:\n\n.. code-block:: sh\n   :linenos:\n\n   # first\n   up\n     --slow\n", ".rst"),
    ],
)
def test_code_keeps_its_lines_and_its_lead_in(content, suffix):
    code = quotes(content, suffix)[-1]
    assert (code.kind, code.plain, code.lead_in, code.place) == ("code", "# first\nup\n  --slow", "Run:", "")


def test_rst_reads_no_other_file_and_loses_no_unknown_directive():
    Path("other.txt").write_text("Private.")
    text = read_document("a", b".. include:: other.txt\n\n.. function:: up(x)\n\n   Raises the ramp.\n", ".rst").text
    assert "Private" not in text and "up(x)" in text and "Raises the ramp." in text


def test_each_piece_of_a_long_table_has_the_header():
    found = quotes("Port,Gates\r\n\r\n" + "".join(f"Port {n},{n}\r\n" for n in range(200)), ".csv")
    assert len(found) > 2 and "\n".join(each.plain for each in found).split("\n") == [
        f"Port: Port {n}; Gates: {n}." for n in range(200)
    ]


def test_captions_give_spoken_words_and_their_time():
    cues = "1\n00:00:01,000 --> 00:00:02,000\nWe sold\n \n2\n00:00:02,000 --> 00:00:03,000\ntickets.\n\t\n3\n01:02:03,000 --> 01:02:04,000\nThen none."
    assert read(cues, ".srt") == [("at 0:01", "We sold tickets."), ("at 1:02:03", "Then none.")]


def test_rolling_captions_are_said_once_and_numbers_survive():
    cues = ["we had\n", "we had\n31<00:00:02.500><c> tools</c>", "31 tools\n7"]
    captions = "WEBVTT\nKind: captions\n\n" + "".join(
        f"00:00:0{n}.000 --> 00:00:09.000 align:start\n{cue}\n\n" for n, cue in enumerate(cues * 2)
    )
    assert read_document("a", captions.encode(), ".vtt").text.strip() == "we had 31 tools 7 we had 31 tools 7"


def test_a_format_that_is_not_read_is_named_and_a_picture_is_passed_over():
    for name in ("a.rtf", "b.doc", "c.png", "d.svg"):
        Path(name).write_text("{\\rtf1 Hello}")
    assert list((files := Files(".")).documents()) == []
    assert [("RTF" in files.problems[0]), ("old Office" in files.problems[1]), len(files.problems)] == [True, True, 2]


@given(
    st.lists(
        st.sampled_from(["Ab c.", " ", "\n", "\n\n", "# ", "- ", "```", "| a |\n|-|\n", "    ", ":", "> ", "é"]),
        max_size=40,
    )
)
def test_a_quote_is_always_a_slice_and_no_sentence_is_lost(pieces):
    text = f"{''.join(pieces)}"
    library = Library(meaning=False)
    library.add([Document("a", "t", text)])
    found = [
        quote for (number,) in library.db.run("select id from passages") for quote in library.passage(number).quotes
    ]
    assert all(quote.text and text.startswith(quote.text, quote.start) for quote in found)
    if "#" not in text and not text.lstrip().startswith("-") and "\n-" not in text and " - " not in text:
        assert sum(quote.text.count("Ab") for quote in found) == text.count("Ab")


@given(st.text(alphabet="aB1 .?!\n#-é", max_size=900))
def test_sentences_are_slices_that_lose_nothing(text):
    assert "".join("".join(text[a:b] for a, b in sentence_spans(text)).split()) == "".join(text.split())


def test_a_long_run_of_one_mark_is_read():
    """In quadratic time this would take many minutes."""
    code = "from agentcourse.sources import *\nfor mark in '.!\\n ': Library().add([Document('a', 't', 'A' + mark * 400_000 + 'b')])"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)


def test_a_sentence_may_begin_with_a_name_from_code():
    assert len(sentences("It packs files. bzip2 is slow. str() is not, i.e. it is quick.")) == 3


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("1,200 or forty-seven", {"1200", "47"}),
        ("5 percent, 5", {"5%", "5"}),
        ("p95 doubled to 2.5x", {"twice", "2.5"}),
        ("1. one", set()),
    ],
)
def test_figures(text, found):
    assert figures(text) == found


def test_unsupported_names_and_figures():
    assert unsupported("Oslo has 4 of Fulmar's servers.", "Fulmar has 47 servers.") == ["4", "Oslo"]


@given(st.text())
def test_any_query_is_only_words(query):
    library = Library()
    library.add([Document("a", "t", "Near the harbour.")])
    assert [each.source for each in library.search(f'harbour NEAR( "{query[:30]}')] == ["a"]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("RFCs 8 and 12", ["rfc-0008.md", "rfc-0012.md"]),
        ("What is in notes.md?", ["notes.md"]),
        ("Who wrote the ramp guide?", ["g.md"]),
        ("Is Cache fast?", ["c.md"]),
        ("Is the cache in the notes, on page 8?", []),
    ],
)
def test_a_document_is_named_by_title_file_or_number(text, named):
    library = Library()
    titles = {
        "rfc-0008.md": "Style",
        "rfc-0012.md": "Form",
        "notes.md": "Jottings",
        "g.md": "Ramp Guide",
        "c.md": "Cache",
    }
    library.add(Document(source, title, "Words.") for source, title in titles.items())
    assert library.named_in(text) == named


def test_a_search_follows_a_name_to_the_next_document():
    library = Library()
    library.add(
        [
            Document("a", "Holm", "The Holm bridge was built by Brandt Works."),
            Document("b", "Brandt Works", "It is owned by Ada."),
        ]
    )
    library.add(Document(f"n{n}", "Roads", f"Bridge {n} was built.") for n in range(9))
    assert "b" in [each.source for each in library.search("Who built the Holm bridge?", 3)]


def test_search_by_meaning_runs_on_recorded_vectors(monkeypatch, tmp_path):
    monkeypatch.delenv("COURSE_SEARCH")
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path / "empty"))
    library = open_library(ARCHIVE, DATA / "handbook")
    assert library.by_keywords("rust from seawater", 3) == []
    assert "Salt" in " ".join(each.text for each in library.search("rust from seawater", 2))
    assert library.db.run("select count(*) from passages")[0][0] <= EMBED_FIRST


@pytest.mark.parametrize("size", [300, 2500])
def test_each_search_embeds_a_few_more_passages_and_the_likeliest_first(monkeypatch, size):
    embedded = []

    def embed(texts):
        embedded.extend(text for text in texts if "\n" in text)
        return [bytes(["rust" in text or "Salt" in text]) * 384 for text in texts]

    monkeypatch.setattr("agentcourse.sources.library.embed", embed)
    library = Library()
    library.add([Document("a", "t", "".join(f"## Part {n}\n\nGate {n}.\n\n" for n in range(size)))])
    library.add([Document("b", "t", "Salt eats steel."), Document("c", "t", "Some rust.")])
    assert library.search("rust", 1)[0].source == "c" and "t\nSome rust." in embedded
    assert len(embedded) == min(size + 2, EMBED_FIRST)
    library.search("rust", 2)
    assert len(embedded) == min(size + 2, EMBED_FIRST + EMBED_LATER)
    for _ in range(4):
        found = library.search("rust", 2)
    assert {each.source for each in found} == {"b", "c"} and len(embedded) == size + 2


def test_without_the_hub_search_says_so_and_uses_keywords(monkeypatch, tmp_path, caplog):
    def offline(*args, **kwargs):
        raise OSError("No route.")

    monkeypatch.delenv("COURSE_SEARCH")
    monkeypatch.setenv("COURSE_MODEL", "local")
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path / "empty"))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    library = Library()
    library.add([Document("a", "t", "An unrecorded sentence on quokkas.")])
    assert [len(library.search("quokkas")) for _ in range(2)] == [1, 1] and caplog.text.count("keywords alone") == 1
    meaning._load.cache_clear()


def test_a_changed_source_does_not_grow_the_store():
    sizes = []
    for n in range(5):
        library = Library("library.db")
        library.add([Document("a", "t", f"Version {n}.\n\n" + "The ferry is late again.\n\n" * 4000)])
        assert [each.text[:9] for each in library.search("version")] == [f"Version {n}"]
        sizes.append(Path("library.db").stat().st_size)
    assert sizes[-1] < 1.3 * sizes[0]


def test_a_store_that_is_dropped_closes_its_file():
    connection = Library("good.db").db.connection
    gc.collect()
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        connection.execute("select 1")


def test_a_damaged_locked_or_full_store_says_so(monkeypatch):
    Path("bad.db").write_text("not a database, though it is long enough to be read as one" * 9)
    with pytest.raises(CourseError, match="bad.db is damaged"):
        Library("bad.db")
    monkeypatch.setattr(database, "WAIT", 0)
    library = Library("good.db")
    (other := sqlite3.connect("good.db")).execute("begin exclusive")
    with pytest.raises(CourseError, match="locked"):
        library.add([Document("a", "t", "Words.")])
    other.close()
    for setting, words in [("max_page_count = 1", "disk is full"), ("query_only = 1", "read-only")]:
        library.db.run(f"pragma {setting}")
        with pytest.raises(CourseError, match=words):
            library.add([Document("a", "t", "Words. " * 9000)])
