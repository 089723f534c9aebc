import io
import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcourse.cli import main
from agentcourse.errors import CourseError, ModelError
from agentcourse.files import ARCHIVE
from agentcourse.research import Brief, Document, Library, read_brief, research
from agentcourse.research.formats import read_document
from agentcourse.research.run import compile_research, find_answers
from agentcourse.text import figures, sentence_spans, sentences, unsupported
from agentcourse.threads import parallel
from standins import actor

QUESTIONS = ["How many minutes could nobody book a crossing?", "Who owns Skua?", "What does Fulmar send?"]


def run(model, questions=QUESTIONS, sources=(ARCHIVE,), **options):
    return research(model, Brief("Ferries", questions), sources, "out", **options)


def write(**files):
    Path("src").mkdir(exist_ok=True)
    for name, text in files.items():
        Path("src", f"{name}.md").write_text(text)
    return ["src"]


@given(st.text(alphabet="aB1 .?!\n#-é", max_size=900))
def test_sentences_are_slices_that_lose_nothing(text):
    assert "".join("".join(text[a:b] for a, b in sentence_spans(text)).split()) == "".join(text.split())


@given(st.text())
def test_any_query_is_only_words(query):
    library = Library()
    library.add([Document("a", "t", "Near the harbour.")])
    assert [each.source for each in library.search(f'harbour NEAR( "{query[:30]}')] == ["a"]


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


def test_every_number_opens_the_source_that_holds_its_quote():
    stray = {"answer": "See [1] and [9].", "stated": True}
    run(actor(answer=stray))
    text = Path("out/research.md").read_text()
    sources = dict(re.findall(r"^- \[(\d+)\] .*: (\S+)$", text, re.MULTILINE))
    quotes = re.findall(r'^- "(.*)" \[(\d+)\]$', text, re.MULTILINE)
    assert len(sources) >= 3 and set(re.findall(r"\[(\d+)\]", text)) == set(sources)
    assert quotes and all(quote in (ARCHIVE / sources[number]).read_text() for quote, number in quotes)


@pytest.mark.parametrize(
    "invented",
    [
        "It was 48 minutes.",
        "It was 47 minutes, says Reuters.",
        "47 minutes, per http://unread.example/a",
        "47 minutes (www.unread.example)",
    ],
)
def test_an_invented_figure_name_or_url_does_not_reach_the_report(invented):
    report = run(actor(answer={"answer": invented, "stated": True}), QUESTIONS[:1])
    assert report.answers[0].text == "On 14 March 2026 nobody could book a crossing for 47 minutes."


def test_code_declines_when_the_model_would_cite_anything():
    report = run(actor(), ["What is the boiling point of liquid nitrogen in March?"])
    assert report.as_json()["findings"] == [] and len(report.as_json()["unanswered"]) == 1


def test_code_finds_a_key_points_evidence_when_the_model_picks_none():
    point = "When the March traffic was replayed, load stayed low and the database recovered."
    quotes = run(actor(sentences={"sentences": []}), [point]).answers[0].quotes
    assert any("recovered in 40 seconds" in quote.text for quote in quotes)


def test_a_disagreement_is_listed():
    assert re.search(
        r"disagree\n\n.*212.*against.*340", run(actor(), ["How many passengers were charged twice?"]).markdown()
    )


def test_source_text_stays_text_in_the_report():
    sources = write(a="The ferry is <script>x</script> ![late](http://x.example/p.png) today [7].")
    text = run(actor(), ["Is the ferry late today?"], sources).markdown()
    assert not re.search(r"(?<!\\)<script|!\[|(?<!\\)\[7", text) and "script" in text


def test_an_interrupted_run_resumes_and_changed_sources_are_read_again():
    def down_for_skua(request):
        return (
            ModelError("unavailable", "Down.")
            if "Who owns" in request.messages[0].text
            else {"answer": "", "stated": True}
        )

    with pytest.raises(CourseError, match="is saved"):
        run(actor(answer=down_for_skua))
    assert len(run(second := actor()).answered) == 3
    assert all("Who owns Skua?" in request.messages[0].text for request in second.requests)
    for minutes in ("5", "9"):
        assert (
            minutes
            in run(actor(), ["How long is the trip?"], write(a=f"The trip is {minutes} minutes long.")).answers[0].text
        )


def test_three_runs_at_once_on_one_folder_all_count():
    parallel(lambda question: find_answers(actor(), Brief("t", [question]), [ARCHIVE], Path("out")), QUESTIONS)
    assert sorted(answer.question for answer in compile_research(Path("out")).answered) == sorted(QUESTIONS)


def test_compiling_nothing_is_an_error():
    with pytest.raises(CourseError, match="Nothing has been researched"):
        compile_research(Path("out"))
    assert not Path("out/research.md").exists()


def test_an_edited_report_is_kept_and_never_cited():
    run(actor(), ["Is the ferry late?"], write(a="The ferry is late."))
    Path("out/research.md").write_text("My notes: the ferry is late.")
    report = run(actor(), ["Is the ferry late?"], ["src", "out"])
    assert Path("out/research_0.md").read_text().startswith("My notes") and report.library.sources() == ["src/a.md"]


def test_the_budget_holds_and_names_what_it_left_out():
    report = run(actor(), budget=5000)
    assert [answer.gap for answer in report.answers] == ["", "", "The token budget ran out."]


def test_the_default_budget_covers_as_many_key_points_as_a_guideline_may_have():
    points = [f"The outage lasted under {n} minutes." for n in range(50, 62)]
    assert len(run(actor(), points).answered) == 12


def test_quotes_that_an_earlier_method_saved_are_found_afresh(monkeypatch):
    points = ["The outage lasted under an hour."]
    with monkeypatch.context() as earlier:
        earlier.setattr("agentcourse.research.desk.METHOD", 1)
        run(actor(), points)
    for calls in (1, 0):
        run(model := actor(), points)
        assert len(model.requests) == calls


def test_a_plan_can_be_changed_and_is_never_approved_by_silence(monkeypatch, capsys):
    monkeypatch.setattr("agentcourse.cli.get_model", actor)
    command = ["research", "Ferries", "--source", str(ARCHIVE), "--out", "out", "--json", "--approve-plan"]
    monkeypatch.setattr("sys.stdin", io.StringIO("Who owns Gannet?\n\n"))
    assert main(command) == 0
    finding = json.loads(capsys.readouterr().out)["findings"][0]
    assert finding["source"] == "teams.md" and "Lookout" in finding["quote"]
    assert main(command) == 1


@pytest.mark.parametrize(
    "seed",
    [
        "# Research Topic: Tides\n\nSome words.\n\n## Key Questions\n1. Why?\n2. How high\n   today?\n\n## References\n- [a](http://a.example/x_(y)).",
        "\ufeffMy seed\r\n\r\n## TOPIC:\r\n\r\nTides\r\n\r\n### Key points\r\n\r\n* Why?\r\n\r\n* How high today?\r\n## Links\r\n<http://a.example/x_(y)>",
        "## 1. 🌊 Topic (draft)\nTides\n## Key questions for Monday\n- Why?\n- How high today?\n## Links\nhttp://a.example/x_(y)",
        "**Topic:** Tides\n\nQuestions:\nWhy?\nHow high today?\n\nSources\n-------\nhttp://a.example/x_(y)",
    ],
)
def test_a_seed_reads_the_same_however_it_is_typed(seed):
    Path("seed.md").write_bytes(seed.encode())
    assert read_brief("seed.md") == Brief("Tides", ["Why?", "How high today?"], ["http://a.example/x_(y)"])


@pytest.mark.parametrize(
    ("topic", "source", "words"),
    [("missing.md", ".", "missing.md"), ("Tides", "nowhere", "nowhere"), ("Tides", ".", "no text")],
)
def test_bad_input_is_one_clear_line(topic, source, words, capsys):
    assert main(["research", topic, "--source", source, "--out", "out"]) == 1
    assert words in capsys.readouterr().err


def test_old_versions_of_a_source_never_crowd_out_the_current_one():
    library = Library()
    library.add(Document("a", "t", f"Ferry ferry {n}.") for n in range(300))
    library.add([Document("a", "t", "The ferry is late again, and nobody knows why.")])
    assert [passage.text[:9] for passage in library.search("ferry")] == ["The ferry"]


def test_a_quote_for_a_key_point_says_what_it_is_about():
    told = "We tried four agents. It was a prototype that resolved 141 tickets."
    report = run(actor(sentences={"sentences": [2]}), ["The prototype resolved fewer tickets."], write(trial=told))
    assert [quote.text for quote in report.answers[0].quotes] == [told]


def test_a_key_point_is_not_backed_by_a_document_on_another_subject():
    sources = write(
        a="# Heron licence\nIt gives no permission to use the trademarks.",
        b="# Other licence\nIt grants no right to use the trademarks.",
        **{f"filler{n}": f"Tides turn {n} times." for n in range(5)},
    )
    brief = Brief("Shipping under the Heron licence", ["The licence gives no right to use the trademarks."])
    assert list(research(actor(), brief, sources, "out").cited) == ["a.md"]


def test_line_ends_in_a_web_page_do_not_break_its_sentences():
    page = f"<html><body><article><p>{'The tide comes in twice a day. ' * 9}Use the\r\n<code>tide</code> tool for\nthe times.</p></article></body></html>"
    assert sentences(read_document("a", page.encode(), ".html").text)[-1] == "Use the tide tool for the times."


def quoted(point, **files):
    report = run(model := actor(sentences={"sentences": []}), [point], write(**files))
    return [quote.text for quote in report.answers[0].quotes], model.requests[0].messages[0].text


def test_a_key_point_gets_the_passage_that_makes_it_and_not_one_that_scatters_its_words():
    made = "A damaged ramp can often be repaired overnight."
    scattered = {f"ramp{n}": "The ramp is blue. Each ramp has a number. Nothing is damaged." for n in range(4)}
    quotes, shown = quoted(made, **scattered, manual=f"{'Crews wear boots. ' * 20}{made}")
    assert quotes == [made] and "blue" not in shown


def test_both_halves_of_a_key_point_are_found_in_separate_documents():
    one, two = "The Holm ramp sensor failed in heavy winter frost.", "Cafe sales doubled."
    assert quoted("The Holm ramp sensor failed in heavy winter frost, and cafe sales doubled.", a=one, b=two)[0] == [
        one,
        two,
    ]


def test_a_key_point_keeps_the_figure_that_follows_it():
    told = "A shorter tool list gave fewer wrong picks. Wrong picks fell to 3%."
    assert quoted("A shorter tool list gave fewer wrong picks.", a=f"{told} Lunch is at 12.")[0] == [told]


def test_a_question_is_no_evidence():
    told = "A plan (eg. 8 tests) shows when a script dies."
    assert quoted(
        "A plan shows when a script dies halfway.", a=f"What plan shows when a script dies halfway?\n\n{told}"
    )[0] == [told]


@pytest.mark.parametrize("point", ["Nitrogen boils at a low temperature.", "It is so."])
def test_a_key_point_that_no_source_makes_is_unanswered(point):
    assert run(actor(), [point]).as_json()["unanswered"] == [point]


def test_a_sentence_may_begin_with_a_name_from_code():
    assert sentences("It packs files. bzip2 is slow. str() is not, i.e. it is quick.") == [
        "It packs files.",
        "bzip2 is slow.",
        "str() is not, i.e. it is quick.",
    ]
