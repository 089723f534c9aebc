import io
import json
import re
import sqlite3
from pathlib import Path

import pytest

from agentcourse.cli import main
from agentcourse.errors import CourseError, ModelError
from agentcourse.files import ARCHIVE, DATA
from agentcourse.models import call
from agentcourse.research import Brief, open_library, read_brief, research
from agentcourse.research.findings import Part
from agentcourse.research.limits import Limits
from agentcourse.research.picking import pick
from agentcourse.research.planner import plan_parts
from agentcourse.research.researcher import investigate
from agentcourse.research.run import compile_research, find_answers
from agentcourse.research.tools import Desk
from agentcourse.sources import Quote
from agentcourse.threads import parallel
from standins import actor

HANDBOOK = DATA / "handbook"
QUESTIONS = ["How many minutes could nobody book a crossing?", "Who owns Skua?", "What does Fulmar send?"]
COMPARISON = {"side_by_side": True, "subjects": ["proposal 12", "proposal 14"], "aspects": ["performance", "rollout"]}


def run(model, questions=QUESTIONS, sources=(ARCHIVE,), **options):
    return research(model, Brief("Ferries", questions), sources, "out", **options)


def write(**files):
    Path("src").mkdir(exist_ok=True)
    for name, text in files.items():
        Path("src", f"{name}.md").write_text(text)
    return ["src"]


def test_every_sentence_has_a_number_that_opens_its_quote():
    report = run(actor(retell=lambda prompt: re.sub(r"(?m)\.$", ", they say.", prompt.partition("\n\n")[0])))
    body, listed = Path("out/research.md").read_text().split("## Sources")
    sources = dict(re.findall(r"(?m)^\[(\d+)\] .*: (\S+\.\w+)", listed))
    assert len(sources) >= 3 and set(re.findall(r"\[(\d+)\]", body)) == set(sources)
    assert not re.search(r"(?m)^[^#\n].*[.”] (?!\[)|[.”]$", body.partition("## Where")[0])
    findings = report.as_json()["findings"]
    assert findings and all(each["quote"] in (ARCHIVE / each["source"]).read_text() for each in findings)


def test_a_comparison_reads_the_documents_that_it_names_and_gets_a_table():
    model = actor(plan=COMPARISON, no=["how they differ"])
    report = research(model, "Compare proposal 12 with proposal 14.", HANDBOOK, "out")
    places = [{quote.cited_as for each in part.findings for quote in each.quotes} for part in report.parts]
    wanted = [f"proposal-{n}.md, {section}" for n in (12, 14) for section in ("Performance", "Rollout")]
    shown = [quote.cited_as for part in report.parts for quote in part.answer.quotes]
    assert all(place.partition(",")[0] in " ".join(found) for place, found in zip(wanted, places, strict=True)), shown
    assert re.search(
        r"(?m)^\|  \| proposal 12 \| proposal 14 \|\n.*\n\| performance \| .*\[\d+\] \| ", report.markdown()
    )
    assert re.findall(r"(?m)^## (Proposal.*)", report.markdown()) == [
        f"Proposal {n}: {aspect}" for n in (12, 14) for aspect in COMPARISON["aspects"]
    ]


def test_a_strong_model_follows_ten_hops():
    names = ["Alder", "Birch", "Cedar", "Damson", "Elm", "Fir", "Gorse", "Hazel", "Ivy", "Juniper", "Kelp"]
    files = {
        f"n{n}": f"{name} hands over to {following}."
        for n, (name, following) in enumerate(zip(names, names[1:], strict=False))
    }
    files["z"] = "Kelp keeps the key."
    leads = iter(names[1:])
    model = actor(
        step=lambda prompt: call("search", query=next(leads)),
        answer=lambda prompt: "Kelp keeps the key." if "Kelp keeps" in prompt else ModelError("empty", "No idea."),
        window=128_000,
    )
    report = run(model, ["Where does the chain from Alder end?"], write(**files))
    assert report.answers[0].short == "Kelp keeps the key." and next(leads, None) is None


def test_the_budget_ends_a_model_that_would_search_for_ever():
    queries = iter(range(1000))
    model = actor(no=["give the answer"], step=lambda prompt: call("search", query=f"ferry gate {next(queries)}"))
    report = run(model, ["Why?"], [HANDBOOK], budget=8000)
    assert not report.answered and next(queries) > 2 and sum(each.estimated_tokens() for each in model.requests) < 9000


def test_an_answer_from_memory_is_no_answer():
    report = run(actor(pick=[], step="It was 47 minutes."), QUESTIONS[:1])
    assert report.as_json()["unanswered"] == QUESTIONS[:1] and "It was 47" not in report.markdown()


def test_what_does_not_answer_is_unanswered_with_what_was_found():
    report = run(actor(no=["give the answer"]), ["Which version added ramps?"], write(a="Ramps exist."))
    assert report.as_json()["answers"] == [] and "closest that was found: “Ramps exist.” [1]" in report.markdown()


def test_facts_of_two_events_are_never_joined():
    sources = write(
        a="# Acme theft\nA token was stolen from customers.", b="# Acme bug\nAt least 6 customers saw a bug."
    )
    model = actor(answer="At least 6 customers had tokens stolen.")
    script = model.script[0]
    # This checker is fooled by the two together, and only then.
    model.script = [
        lambda request: (
            ("Yes" if "A token was" in (text := request.messages[0].text) and "saw a bug" in text else "No")
            if "conclude" in request.messages[0].text
            else script(request)
        )
    ]
    assert not run(model, ["How many customers had tokens stolen?"], sources).answered


def test_a_name_leads_from_one_document_to_the_next():
    sources = write(a="Passes are sent by Fulmar.", b="Bergen hosts Fulmar.")
    model = actor(answer="Passes are sent from Bergen.")
    script = model.script[0]
    model.script = [
        lambda request: (
            "No"
            if "conclude" in (text := request.messages[0].text) and not ("Bergen hosts" in text and "by Fulmar" in text)
            else script(request)
        )
    ]
    answer = run(model, ["Which city hosts what sends passes?"], sources).answers[0]
    assert answer.short == "Passes are sent from Bergen." and {each.source for each in answer.quotes} == {
        "a.md",
        "b.md",
    }


@pytest.mark.parametrize(
    ("again", "shown"),
    [("The trip is short.", "The trip is short. [1]"), ("It is fun.", "“The trip is 5 minutes long.” [1]")],
)
def test_a_sentence_that_fails_is_written_again_once_and_then_quoted(again, shown):
    model = actor(
        no=['conclude that ".*fun'],
        retell=lambda prompt: again if "only sentence 1" in prompt else "1. The trip is fun.",
    )
    text = run(model, ["How long is the trip?"], write(a="The trip is 5 minutes long.")).markdown()
    assert f"\n\n{shown}\n\n" in text and "fun" not in text


def test_an_invented_figure_fails_whatever_the_checker_says():
    assert not run(
        actor(answer="It is 48 minutes."), ["How long is the trip?"], write(a="The trip takes 47 minutes.")
    ).answered


def test_a_right_answer_is_kept_however_it_begins():
    said = "Initially, it took 47 minutes."
    assert (
        run(actor(answer=said), ["How long is the trip?"], write(a="The trip took 47 minutes.")).answers[0].short
        == said
    )


def aspect_report(write_up, **doubts):
    ramps = "# Ramps\n\nThe ramp cost 40 euros. The ramp is steel.\n\nRaise the ramp:\n\n```\nramp up\n```"
    plan = {"side_by_side": False, "subjects": ["ramp"], "aspects": ["ramp cost", "ramp use"]}

    def written(prompt):
        numbers = {line: int(number) for number, line in re.findall(r"(?m)^\[(\d+)] (.*)", prompt)}
        named = [[next(n for line, n in numbers.items() if each in line) for each in words] for _, words in write_up]
        return [{"text": text, "quotes": [*each, 99]} for (text, _), each in zip(write_up, named, strict=True)]

    model = actor(window=128_000, plan=plan, write_up=written, **doubts)
    return run(model, ["Tell me of the ramp."], write(a=ramps, b="# Gates\n\nIts ramp is slow."))


def test_in_a_large_window_the_models_own_answer_leads_and_brings_the_code_that_it_names():
    report = aspect_report([("A steel ramp for 40 euros.", ["40", "steel"]), ("One command raises it.", ["up"])])
    assert report.answers[0].short == "A steel ramp for 40 euros."
    assert [each.plain for each in report.parts[0].answer.quotes] == ["The ramp cost 40 euros.", "The ramp is steel."]
    assert "One command raises it. [1]\n\n“Raise the ramp:” [1]\n\n```\nramp up\n```" in report.markdown()


@pytest.mark.parametrize(
    ("text", "quotes", "no"),
    [
        ("A cheap one.", ["40"], ["conclude"]),
        ("A cheap one.", ["40"], ["fully supported"]),
        ("A cheap one, at 4 euros.", ["40"], []),
        ("A cheap one, and slow.", ["40", "slow"], []),
        ("A cheap one.", [], []),
    ],
)
def test_a_written_sentence_that_its_own_quotes_do_not_support_is_never_shown(text, quotes, no):
    shown = aspect_report([(text, quotes)], no=no).markdown()
    assert "cheap" not in shown and "The ramp cost 40 euros." in shown


def test_tables_code_and_conditions_keep_their_shape():
    manual = "# Ramp\n\nThe ramp ships once:\n\n- All ramp tests pass.\n\nRun:\n\n```sh\nramp up\n  --slow\n```\n\n| Ramp | Tonnes |\n|---|---|\n| Holm | 40 |"
    text = run(actor(window=15_000), ["What about the ramp?"], write(a=manual)).markdown()
    assert "“The ramp ships once:”\n\n- “All ramp tests pass.” [1]" in text
    assert (
        "```\nramp up\n  --slow\n```" in text
        and "| Ramp | Tonnes |\n| --- | --- | \n".replace(" \n", "\n") + "| Holm | 40 |" in text
    )


@pytest.mark.parametrize(("no", "listed"), [([], True), (["different figures"], False)])
def test_the_model_says_whether_two_figures_disagree(no, listed):
    sources = write(a="We charged 212 passengers twice.", b="Support says 340 passengers were charged twice.")
    text = run(actor(no=no, answer="It was 212."), ["How many passengers were charged twice?"], sources).markdown()
    assert bool(re.search(r"disagree\n\n.*(212.*against.*340|340.*against.*212)", text)) == listed


def test_source_text_stays_text_in_the_report():
    from agentcourse.ui.html import report

    sources = write(a="The ferry is <script>x</script> \\[late\\](http://x.example/p.png) today [7].")
    made = run(actor(), ["Is the ferry late today?"], sources)
    assert not re.search(r"(?<!\\)<script|(?<!\\)\[(7|late)", made.markdown()) and "script" in made.markdown()
    assert not re.search("<script|<a |<img", report(made))


def test_an_interrupted_run_resumes_and_changed_sources_are_read_again():
    def down_for_skua(prompt):
        return ModelError("unavailable", "Down.") if "Who owns" in prompt else prompt.split("\n")[1]

    with pytest.raises(CourseError, match="is saved"):
        run(actor(answer=down_for_skua))
    assert len(run(second := actor()).answered) == 3
    assert not any(QUESTIONS[0] in request.messages[-1].text for request in second.requests)
    run(third := actor())
    assert third.requests == []
    for minutes in ("5", "9"):
        assert (
            minutes
            in run(actor(), ["How long is the trip?"], write(a=f"The trip is {minutes} minutes long.")).answers[0].text
        )


def test_a_follow_up_builds_on_the_folder():
    research(actor(), "What does Fulmar send?", ARCHIVE, "out")
    model = actor(no=["name the thing"], question="Where does Fulmar run?")
    answer = research(model, "And where does it run?", folder="out").answers[0]
    assert answer.question == "And where does it run?" and "hosting.md" in {each.source for each in answer.quotes}
    assert any("First question: What does Fulmar send?" in each.messages[-1].text for each in model.requests)


def test_compiling_cites_current_sources_only():
    def ask(question):
        find_answers(actor(), Brief(question), ["src"], Path("out"))

    write(b="The cafe is shut.")
    ask("Is the cafe shut?")
    for share in ("14%", "41%"):
        write(a=f"Fares rose {share}.")
        ask("How much did fares rise? Fares!")
    write(a="Fares rose 14%.")
    Path("src/b.md").unlink()
    text = compile_research(Path("out")).markdown()
    assert "14%" in text and "41%" not in text and "b.md" not in text and "sources have changed" in text


def test_three_runs_at_once_on_one_folder_all_count():
    parallel(lambda question: find_answers(actor(), Brief("t", [question]), [ARCHIVE], Path("out")), QUESTIONS)
    assert sorted(answer.question for answer in compile_research(Path("out")).answered) == sorted(QUESTIONS)


def test_compiling_nothing_is_an_error():
    with pytest.raises(CourseError, match="Nothing has been researched"):
        compile_research(Path("out"))
    assert not Path("out/research.md").exists()


def test_a_correction_stands_until_something_new_is_found_and_is_then_kept():
    run(actor(), ["Is the ferry late?"], write(a="The ferry is late."))
    Path("out/research.md").write_text(mine := "My notes: the ferry is early.")
    run(actor(), ["Is the ferry late?"], ["src"])
    assert Path("out/research.md").read_text() == mine
    run(actor(), ["Is the ferry very late?"], ["src"])
    assert Path("out/research_0.md").read_text() == mine


def test_a_brief_and_what_was_made_from_it_are_never_sources():
    write(
        a="The ferry is late.",
        guideline="## Topic\nThe ferry is pink.",
        mine="# Late ferries\n## Key points\n- It is pink.",
    )
    Path("src/old").mkdir()
    for name in ("guideline.md", "research.md", "post.md", "post_0.md", "feedback.md"):
        Path("src/old", name).write_text("The ferry is pink.")
    assert research(actor(), "src/mine.md", "src", "out").library.sources() == ["a.md"]


def test_a_budget_names_what_it_left_out():
    assert [answer.gap for answer in run(actor(), budget=5000).answers] == ["", "", "The token budget ran out."]
    with pytest.raises(CourseError, match="at least 2,500"):
        run(actor(), budget=100)


def test_a_key_point_gets_quotes_and_is_never_repeated_back():
    brief = Brief("Ferries", points=["The trip is free."])
    report = research(actor(), brief, write(a="The trip costs 5 euros."), "out")
    assert report.answers[0].text == "“The trip costs 5 euros.”"
    assert (
        research(actor(no=["help to answer", "conclude"]), brief, "src", "other").as_json()["unanswered"]
        == brief.points
    )


def test_a_key_point_for_which_nothing_is_picked_is_held_against_each_passage():
    brief = Brief("Ferries", points=["The trip is free."])
    assert research(actor(pick=[]), brief, write(a="The trip costs nothing."), "out").answers[0].quotes


def test_a_key_point_keeps_what_bears_it_out_before_what_only_helps():
    sources = write(a="The trip is free for all, some say.", b="The trip costs nothing." + " Do come along." * 10)
    report = research(
        actor(unless=["(?s)some say.*conclude"]), Brief("Ferries", points=["The trip is free."]), sources, "o"
    )
    assert {quote.source for quote in report.answers[0].quotes} == {"b.md"}


@pytest.mark.parametrize("window", [8192, 128_000])
def test_an_instruction_is_never_taken_for_a_claim_and_a_large_window_reads_all_at_once(window):
    Path("guideline.md").write_text("## Topic\nFerries\n## Key points\n- Give the fare.")
    sources = write(
        a="".join(f"## Day {n}\n\nThe fare was {n} euros. It rose. It fell. It held.\n\n" for n in range(12))
    )
    model = actor(kind="request", window=window)
    assert research(model, "guideline.md", sources, "o").answers[0].quotes
    asked = [each.messages[-1].text for each in model.requests if "fare was" in each.messages[-1].text]
    assert len(asked) == 2 and not any("conclude" in each or "What shows" in each for each in asked)
    assert asked[0].count("The fare was") == (1 if window == 8192 else 12)


def test_a_first_hop_that_was_seen_and_not_kept_completes_a_chain():
    sources = write(
        a="The keeper of the job Dawnlist is Ingrid.", b="A list is paper. The printing job is named Dawnlist."
    )
    model = actor(
        pick=["The keeper of the job Dawnlist is Ingrid."],
        answer="Ingrid keeps the printing job.",
        unless=["(?s)^(?!.*is Ingrid.*named Dawnlist|.*named Dawnlist.*is Ingrid).*conclude"],
    )
    answer = run(model, ["Who is the keeper of the printing job?"], sources).answers[0].parts[0].answer
    assert {quote.text for quote in answer.quotes} == {
        "The keeper of the job Dawnlist is Ingrid.",
        "The printing job is named Dawnlist.",
    }


def test_an_order_is_researched_like_a_question():
    assert not research(actor(), "Explain the March outage", ARCHIVE, "out").parts[0].is_point


def test_a_plan_can_be_changed_and_is_never_approved_by_silence(monkeypatch, capsys):
    monkeypatch.setattr("agentcourse.cli.get_model", actor)
    command = ["research", "Ferries", "--source", str(ARCHIVE), "--out", "out", "--json", "--approve-plan"]
    monkeypatch.setattr("sys.stdin", io.StringIO("Which team owns Gannet?\n\n"))
    assert main(command) == 0
    assert [each["question"] for each in json.loads(capsys.readouterr().out)["answers"]] == ["Which team owns Gannet?"]
    assert main(command) == 1


@pytest.mark.parametrize(
    "seed",
    [
        "# Research Topic: Tides\n\n## Key Questions\n1. Why?\n2. How high\n   today?\n\n## References\n- [a](http://a.example/x_(y)).",
        "# Research Topic: Tides\n\nSome words.\n\n## Key Questions\n1. Why?\n2. How high today?\n\n## References\nhttp://a.example/x_(y)",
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


def test_a_library_of_version_1_opens_whole():
    Path("out/.memory").mkdir(parents=True)
    quote = {"text": "The trip is short.", "source": "a.md", "title": "a", "document": 1, "start": 0, "summary": False}
    answer = {"question": "How long?", "text": "Short.", "quotes": [quote], "gap": "", "queries": [], "read": []}
    video = {"source": "https://youtu.be/x", "title": "Terns", "text": "Terns fly south.", "summary": False}
    with sqlite3.connect("out/.memory/library.db") as old:
        old.executescript("""
            create table documents (id integer primary key, source text, hash text, title text, summary integer, text text, unique (source, hash));
            create table passages (id integer primary key, document integer, start integer, text text);
            create virtual table words using fts5(title, text, content='', tokenize='porter unicode61');
            create table notes (key text primary key, value text);
            insert into documents values (1, 'a.md', 'h', 'a', 0, 'The trip is short.');
            pragma user_version = 1;""")
        old.executemany(
            "insert into notes values (?, ?)", [("answer:1", json.dumps(answer)), ("video:x", json.dumps(video))]
        )
    old.close()
    for _ in range(2):
        assert "Short. [1]" in compile_research(Path("out")).markdown()
    assert run(actor(), ["Where do terns fly?"], write(a="The trip is short.")).answers[0].short == "Terns fly south."


@pytest.mark.parametrize(
    ("said", "meant"),
    [("Ingrid Saxby", [1]), ("In 2026 the", [0]), ("The keeper is Ingrid.", [1]), ("Nobody knows", []), ("", [])],
)
def test_a_pick_finds_the_sentence_that_the_model_means(said, meant):
    quotes = [Quote(text, "notes", "Notes") for text in ("In 2026 the link failed.", "Its keeper is Ingrid Saxby.")]
    assert pick(actor(pick=[said]), "Who?", quotes, 2) == [quotes[n] for n in meant]


def test_only_key_points_that_need_evidence_are_researched():
    kinds = {"Explain it.": "request", "End well.": "how it ends", "Skip Ann.": "leave out", "Ann left.": "leave out"}
    Path("guideline.md").write_text("## Topic\nX\n## Key points\n- " + "\n- ".join(kinds))
    model = actor(kind=kinds.get, no=["^Is this an order"])
    assert read_brief("guideline.md", model).points == ["Explain it.", "Skip Ann.", "Ann left."]
    assert read_brief("guideline.md", actor(kind=kinds.get)).points == ["Explain it."]


def test_a_comparison_keeps_the_question_of_how_they_differ():
    parts = plan_parts(actor(plan=COMPARISON), "How do they differ, and what of performance and rollout?")
    assert [part.aspect for part in parts] == ["how it works", "performance", "rollout"] * 2
    parts = plan_parts(actor(plan={**COMPARISON, "aspects": ["how they work", "cost"]}), "How do they differ?")
    assert [part.aspect for part in parts] == ["how they work", "cost"] * 2


@pytest.mark.parametrize(("first", "short"), [("The Holm Line runs it.", "Oslo."), ("A firm runs it.", "")])
def test_a_two_hop_answer_is_a_sources_own_words_and_needs_a_link_between_the_documents(first, short):
    docs = write(
        a=f"# Ness ferry\n\nThe Ness ferry is red. {first}", b="# Holm Line\n\nIt is a ferry firm, based in Oslo."
    )
    question = ["Where is the firm that runs the red Ness ferry based?"]
    assert run(actor(no=["give the answer"], words="Oslo"), question, docs).answers[0].short == short


@pytest.mark.parametrize("fault", [{"words": "Bergen"}, {"words": "Oslo", "no": ["give the answer", "answer correct"]}])
def test_a_short_answer_that_no_source_has_or_that_is_not_confirmed_is_dropped(fault):
    docs = write(
        a="# Ness ferry\n\nThe Holm Line runs the Ness ferry.", b="# Holm Line\n\nIt is a ferry firm, based in Oslo."
    )
    model = actor(**{"no": ["give the answer"], **fault})
    assert not run(model, ["Where is the firm that runs the Ness ferry based?"], docs).answered


@pytest.mark.parametrize(("said", "looks"), [("Ada signed the paperwork.", 2), ("The ramp is steel.", 1)])
def test_an_answer_that_an_unread_passage_is_closer_to_becomes_a_second_search(said, looks):
    filler = "".join(f"## Part {n}\n\nThe ramp is steel, number {n}.\n\n" for n in range(2))
    library = open_library(*write(a=f"# Notes\n\n{filler}## Papers\n\nAda signed the paperwork."), meaning=False)
    part = Part("About the ramp: who took it on?", "the ramp", "who took it on")
    ran = investigate(actor(answer=said), part, library)
    assert [each.name for each in ran.calls].count("search") == looks
    assert part.answer.text.startswith(said[:-1])


def test_a_kept_list_is_whole_though_it_runs_past_its_passage():
    conditions = [f"Condition {n} is that the ramp {'stays level and ' * 12}dry." for n in range(4)]
    library = open_library(*write(a="The ferry sails once:\n\n" + "".join(f"- {each}\n" for each in conditions)))
    desk = Desk(library, Limits(passages=1), "ferry")
    assert conditions[-1] not in desk.search("ferry sails")
    desk.keep([1])
    assert [quote.plain for quote in desk.kept] == conditions


def test_an_aspects_lead_is_the_quote_closest_to_the_models_answer_and_never_that_answer():
    docs = write(a="# Ramp\n\nThe ramp is steel. The ramp cost 9 euros.")
    plan = {"side_by_side": False, "subjects": ["the ramp"], "aspects": ["price", "size"]}
    report = run(actor(plan=plan, answer="A bargain at 9 euros."), ["What of the ramp?"], docs)
    assert report.parts[0].answer.text == "The ramp cost 9 euros."


def test_a_lead_that_the_model_says_is_no_answer_gives_way_to_one_that_is():
    docs = write(a="# Ramp\n\nThe ramp is steel. The ramp cost 9 euros.")
    plan = {"side_by_side": False, "subjects": ["the ramp"], "aspects": ["price", "size"]}
    model = actor(plan=plan, answer="It is steel.", unless=["(?s)is steel.*give the answer"])
    assert run(model, ["What of the ramp?"], docs).parts[0].answer.text == "The ramp cost 9 euros."


@pytest.mark.parametrize("doubt", [[], ["conclude that .In short"]])
def test_each_subject_of_a_comparison_is_summed_up_from_its_own_parts(doubt):
    model = actor(plan=COMPARISON, no=["how they differ", *doubt], retell="In short, it works.")
    (answer,) = research(model, "Compare proposal 12 with proposal 14.", HANDBOOK, "out").answers
    shown = [each.messages[-1].text for each in model.requests if "sum up" in each.messages[-1].text]
    assert [set(re.findall(r"(?m)^Proposal (\d+):", each)) for each in shown] == [{"12"}, {"14"}]
    assert [each.text == "In short, it works." for each in answer.summary] == [not doubt] * 2
