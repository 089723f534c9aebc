import json
import re
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import providers
from agentcourse.cli import main
from agentcourse.errors import CourseError, ModelError
from agentcourse.research import research
from agentcourse.threads import parallel
from agentcourse.writing import Review, lint, load_profile, read_job, revise, write
from agentcourse.writing.brief import read_guideline
from agentcourse.writing.draft import draft
from agentcourse.writing.editor import edit, mend
from agentcourse.writing.image import make_image
from agentcourse.writing.length import with_point
from agentcourse.writing.loop import improve, refine
from agentcourse.writing.origins import as_quotation, origins
from agentcourse.writing.profiles import PROFILES
from agentcourse.writing.reviewer import exact, makes_point, missing, review
from agentcourse.writing.sentence import Told
from agentcourse.writing.versions import Version, load_versions
from standins import actor

POINT = "Cutting the tool list reduced wrong picks."
GUIDELINE = f"## Topic\nTools\n## Key points\n- {POINT}\n## Constraints\n- 50 to 400 characters\n"
RESEARCH = "We cut the tool list from 31 to 7, in a long and patient effort that took all spring.\n\nRetries do not help.\n\n## Sources\n- [4] Talk of 99 slides"
MIDDLE = "The team moved from 31 tools to 7."
GOOD = f"Fewer tools can be better.\n\n{MIDDLE}\n\nHow long is your list?"
LONG = "The list is cleared for a single tool when you ask for it."
RULES = load_profile().rules
ROOMY = 32_000  # a window in which a text is written whole


def writer(**replies):
    opening, _, closing = GOOD.split("\n\n")
    restated = replies.get("text", lambda fact: MIDDLE if fact.startswith("We cut") else fact.partition("\n")[0])
    return actor(**{"text": MIDDLE, "restated": restated, "opening": opening, "closing": closing, **replies})


@pytest.fixture(autouse=True)
def job(isolated):
    Path("guideline.md").write_text(GUIDELINE)
    Path("research.md").write_text(RESEARCH)
    return read_job(".", model=actor())


@pytest.mark.parametrize(
    ("text", "comment"),
    [
        ("They are Leveraging it.", "Banned word: leverage"),
        ("It revolutionised support.", "revolutionize"),
        ("A real game changer.", "game-changer"),
        ("It’s not magic. It’s maths.", "Stock pattern"),
        ("Errors fell 99%.", "figure 99%"),
        ("It cost $31.", "currency"),
        ("Fast — and cheap.", "punctuation"),
        ("Go on!Now.", "punctuation"),
        ("See #agents", "hashtags"),
        ("Go 🚀", "emoji"),
        (MIDDLE, "only repeats"),
        ("Our token leaked.", "voice"),
        ("See https://tools.example/guide for more.", "https://tools.example/guide"),
        ("It came in a long and patient effort that took all spring, and so on.", "a source's words"),
        ("Write the error message before you write the code.", "lifted"),
    ],
)
def test_each_fault_is_found_once(job, text, comment):
    (found,) = exact(job, f"{GOOD}\n\n{text}")
    assert comment in found.comment and found.location in text


@pytest.mark.parametrize(
    "text",
    [
        "They had to pivot, and transform the data in C#. Two things stood out in the US.",
        "The team removed 24 of the tools on the list.",
        "“We cut the tool list from 31 to 7, in a long and patient effort”, the team wrote.",
        '"Less is more", as the saying goes.',
        "!ls lists the files, and so does !dir.",
    ],
)
def test_plain_words_sums_and_marked_quotations_raise_no_alarm(job, text):
    assert exact(job, f"{GOOD}\n\n{text}") == []


@pytest.mark.parametrize("name", ["linkedin", "article"])
def test_the_examples_keep_their_own_profile(name):
    profile = load_profile(name)
    assert [r for text in profile.examples for r in lint(text, profile.rules) if r.kind != "too short"] == []


def brief_of(text, model=None):
    return read_guideline(f"## Topic\nTools\n{text}", RULES, model)


@pytest.mark.parametrize(
    ("lines", "length"),
    [
        ("Under 300 characters.", {"characters": (150, 300)}),
        ("LENGTH: AT MOST 2,000 CHARACTERS", {"characters": (300, 2000)}),
        ("At least 1.5k characters", {"characters": (1500, 0)}),
        ("100–150 words", {"words": (100, 150)}),
        ("At least 600 characters\nAt most 700 characters", {"characters": (600, 700)}),
    ],
)
def test_an_exact_rule_needs_no_model(lines, length):
    assert brief_of(f"## Constraints\n{lines}").rules.length == length


@pytest.mark.parametrize(
    ("line", "reading", "length"),
    [
        ("Not shorter than 800 characters", "at least 800 characters", {"characters": (800, 1300)}),
        ("Max. 1,100 chars", "at most 1100 characters", {"characters": (300, 1100)}),
        ("200+ words", "at least 200 words", {"words": (200, 0)}),
        ("Between 80 and 150 words", "80 to 150 words", {"words": (80, 150)}),
        ("Keep each sentence under 20 words", "not about the whole text", RULES.length),
    ],
)
def test_the_reading_that_the_model_picks_is_enforced(line, reading, length):
    brief = brief_of(f"## Constraints\n- {line}", actor(choice=reading))
    assert brief.rules.length == length and brief.constraints == [line] * (length == RULES.length)


def test_each_quoted_word_is_read_by_itself():
    def reading(prompt):
        return "avoid" if prompt.endswith("customers") else "use"

    brief = brief_of('## Constraints\n- Use "passengers", not "customers".', actor(kind=reading))
    assert (
        "customers" in brief.rules.words and "passengers" not in brief.rules.words and 'not "customers"' in str(brief)
    )


@pytest.mark.parametrize(
    "text",
    [
        "## Key takeaways\n·\tOne\n\uf0b7 Two\n### Do not mention\no\tPrices",
        "## Talking points\r\n- One\r\n- Two\r\n\r\n**Do not mention**\r\n- Prices",
        "## Angle\n```\n# a comment\n## Tone\n```\n## Key points\n1. One\n2. Two\n\nDon't include:\n- Prices",
    ],
)
def test_a_guideline_reads_the_same_however_it_is_typed(text):
    brief = brief_of(text)
    assert ([point.text for point in brief.points], brief.exclusions) == (["One", "Two"], ["Prices"])


def test_a_heading_that_is_not_understood_is_named_and_never_merged():
    text = "## Key points\n- One\n### Off limits\n- Prices"
    brief = brief_of(text, actor(no=["Does it list"]))
    assert len(brief.points) == 1 and 'not used: the heading "off limits"' in str(brief)
    assert brief_of(text, actor()).exclusions == ["Prices"]


def test_a_rule_is_written_once_for_the_prompt_and_the_check():
    shutil.copytree(PROFILES / "linkedin", "mine")
    Path("mine/Extra.MD").write_bytes("\ufeff## BANNED WORDS:\r\n\r\n* Moved\r\n".encode())
    post = write(model := writer(window=ROOMY, parts=[{"text": GOOD, "passages": []}]), ".", "mine", rounds=0)
    assert any("Moved" in each.system for each in model.requests) and "Banned word: moved." in str(post.broken)
    Path("mine/Extra.MD").write_text("## Rules\n- Lenght: 5 words")
    with pytest.raises(CourseError, match="Lenght"):
        load_profile("mine")


def test_a_folder_with_a_bundled_profiles_name_is_not_ignored():
    shutil.copytree(PROFILES / "article", "linkedin")
    with pytest.raises(CourseError, match="./linkedin"):
        load_profile("linkedin")
    assert load_profile("./linkedin").rules.headings == 2


def test_a_clean_draft_is_the_post_and_a_rerun_writes_nothing():
    assert write(writer(), ".").text == GOOD
    assert write(writer(text=ModelError("unavailable", "Down.")), ".").text == GOOD
    assert [path.name for path in Path().glob("post_*")] == ["post_0.md"]


SOUND = ["Fine.", MIDDLE, "Why  not?", "\n\n", "\n\n\n", "- A list\n", '"An idiom."']


@given(st.lists(st.sampled_from(SOUND), max_size=6, unique=True), st.integers(0, 6))
def test_an_edit_changes_the_faulted_sentence_and_nothing_else(pieces, place):
    job = read_job(".", model=actor())
    pieces = ["This opening is long enough to keep the least length.", *pieces]
    text, mended = (
        " ".join([*pieces[: place + 1], each, *pieces[place + 1 :]]) for each in ("They delve.", "They dig.")
    )
    faults = [each for each in exact(job, text) if "delve" in each.comment]
    assert (
        edit(
            actor(
                text=lambda prompt: prompt.partition("of the post: ")[2].partition("\n\n")[0].replace("delve", "dig")
            ),
            job,
            text,
            faults,
        ).split()
        == mended.split()
    )
    assert edit(actor(), job, text, []) == text


def improved(model, text):
    return improve(model, read_job(".", model=model), Path(), [Version(0, text)], 2, review, refine)


def test_a_dropped_not_is_corrected():
    model = actor(no=['conclude that "Retries help'], text="Retrying is no help.")
    post = improved(model, GOOD.replace(MIDDLE, f"{MIDDLE} Retries help."))
    assert post.text == GOOD.replace(MIDDLE, f"{MIDDLE} Retrying is no help.") and not post.broken
    assert any("Retries do not help." in each.messages[0].text for each in model.requests if each.schema)


def test_a_false_sentence_goes_unless_a_lead_in_needs_it():
    model = actor(no=["conclude that .*moon"], text="It was on the moon.")
    assert improved(model, GOOD.replace(MIDDLE, f"{MIDDLE} They flew to the moon.")).text == GOOD
    post = improved(model, text := GOOD.replace(MIDDLE, "Here is the reason:\n\nThey flew to the moon."))
    assert post.text == text and [each.location for each in post.broken] == ["They flew to the moon."]


def test_opinion_is_left_alone(job):
    model = actor(no=["conclude"], sentence="opinion")
    assert review(model, job, "Long lists are a shame, and so are the people who defend them.") == []


def test_what_cannot_be_mended_is_listed_and_never_pasted_in(monkeypatch, capsys):
    Path("guideline.md").write_text(GUIDELINE.replace(POINT, order := "Highlight the limits of long lists."))
    monkeypatch.setattr("agentcourse.cli.get_model", lambda: model)
    model = writer(no=["give (the|an) answer"], kind="request")
    assert main(["write", "."]) == 1
    assert f"A key point is missing: {order}" in capsys.readouterr().err
    assert Path("post.md").read_text().strip() == GOOD.replace(f"{MIDDLE}\n\n", "")  # nothing answers it


def test_an_excluded_thing_is_removed():
    Path("guideline.md").write_text(f"{GUIDELINE}## Do not mention\n- Prices")
    assert improved(actor(no=["mention this"]), GOOD.replace(MIDDLE, f"{MIDDLE} Prices fell.")).text == GOOD


def test_a_long_post_is_shortened_by_the_model():
    long = " ".join(
        f"The team cut {word} from its list of tools."
        for word in ["abc", "def", "ghi", "jkl", "mno", "pqr", "stu", "vwx", "yz"]
    )  # noqa: SIM905
    post = improved(actor(text=MIDDLE), GOOD.replace(MIDDLE, long))
    assert len(post.text) <= 400 and post.text.startswith("Fewer tools") and post.text.endswith("your list?")


def test_an_article_has_sections_citations_and_the_sources_code():
    Path("docs").mkdir()
    Path("docs/ramp.md").write_text(
        "# Ramp\n\n## Raising\n\nRaise the ramp with:\n\n```sh\nramp up  --slow\n```\n\n## Locking\n\nA pin locks it."
    )
    Path("guideline.md").write_text(
        "## Topic\nRamps\n## Key points\n- Raising takes a command.\n- Locking takes a pin.\n## Constraints\n- 5 to 90 words"
    )
    Path("research.md").unlink()
    research(actor(), "guideline.md", "docs", ".")

    def said(prompt):
        is_pin = prompt.startswith(("A pin", "Locking"))
        return "A small pin holds it." if is_pin else "One command raises it."

    post = write(writer(text=said), ".", "article")
    assert (
        post.text.startswith("# Ramps\n")
        and re.search(r"## Raising\n\n(One command raises it.|Raise the ramp with:)\[1]", post.text)
        and not post.broken
    )
    assert "```sh\nramp up  --slow\n```" in post.text and "## Sources\n\n1. ramp.md, Raising" in post.text
    job = read_job(".", "article")
    assert {each.kind for each in exact(job, post.text.replace("--slow", "--fast"))} == {"code"} and post.text.count(
        "ramp up"
    ) == 1


def test_a_corrected_report_wins_and_course_run_keeps_it(monkeypatch):
    Path("docs").mkdir()
    Path("docs/a.md").write_text("The tool list had 31 tools. Delays of <5 minutes were 90%, and of >30 minutes 2%.")
    Path("research.md").unlink()
    research(actor(), "guideline.md", "docs", ".")
    Path("research.md").write_text(mine := Path("research.md").read_text().replace("31", "32"))
    monkeypatch.setattr("agentcourse.cli.get_model", lambda: model)
    model = writer(text="The list had 32 tools.")
    assert main(["run", ".", "--source", "docs"]) == 0 and Path("research.md").read_text() == mine
    shown = " ".join(each.messages[0].text for each in model.requests)
    assert "31" not in shown and "Delays of <5 minutes were 90%, and of >30 minutes 2%." in shown


def test_research_that_found_nothing_is_refused():
    Path("docs").mkdir()
    Path("docs/a.md").write_text("The tool shed is locked.")
    Path("research.md").unlink()
    research(actor(no=["help to answer", "conclude"]), "guideline.md", "docs", ".")
    for _ in range(2):
        with pytest.raises(CourseError, match="no findings"):
            write(writer(), ".")
        Path("research.json").unlink(missing_ok=True)


def test_a_draft_survives_a_failing_provider_and_a_rerun_continues():
    down = ModelError("unavailable", "Down.")
    parts = [{"text": GOOD.replace(MIDDLE, "They delve into 31 tools."), "passages": []}]
    with pytest.raises(ModelError):
        write(writer(parts=parts, changes=down, window=ROOMY), ".")
    assert "delve" in Path("post_0.md").read_text()
    post = write(writer(), ".")
    assert (post.number, post.text) == (1, GOOD)


def test_no_run_overwrites_a_persons_edits():
    write(writer(), ".")
    Path("post.md").write_text(mine := GOOD.replace("long", "short"))
    for _ in range(2):
        assert write(writer(), ".").text == Path("post.md").read_text() == mine
    revised = revise(actor(text="It took 12 days."), ".", "Say 12 days.", MIDDLE)
    assert revised.text == mine.replace(MIDDLE, "It took 12 days.") and not revised.broken
    assert [Path(f"post_{n}.md").read_text().strip() for n in range(3)] == [GOOD, mine, revised.text]


def test_a_rule_lasts_and_a_cut_happens_once():
    write(writer(), ".")
    model = actor(choice="remove 3 words", text="Now 7 tools.")
    assert revise(model, ".", "Cut 3 words").text == GOOD.replace(MIDDLE, "Now 7 tools.")
    assert not Path("feedback.md").exists()
    revise(actor(text="Just 7 tools."), ".", "Banned words: now")
    assert "now" in read_job(".").rules.words and "Just 7 tools." in Path("post.md").read_text()


def test_each_request_is_done_or_reported():
    write(writer(), ".")
    model = actor(
        no=["what was asked"],
        requests=["Put the fix first", "Be funny"],
        kind=lambda said: {"Put the fix first": "move to the start", "Be funny": "reword everything"}.get(
            said, "statement"
        ),
        text="Ha.",
    )
    post = revise(model, ".", "Put the fix first, and be funny.")
    assert post.text.startswith(MIDDLE) and [each.comment for each in post.broken] == ["Not done: Be funny"]


def test_edits_at_once_all_apply():
    write(writer(), ".")
    edits = {"Fewer": "Less", "team": "crew", "your": "their"}
    parallel(lambda old: revise(actor(text=edits[old]), ".", "Change it.", old), edits)
    assert all(new in Path("post.md").read_text() for new in edits.values()) and len(load_versions(".")) == 4


def test_the_prompt_does_not_grow_with_the_research():
    Path("research.md").write_text(" ".join(f"The tool list had {n} wrong picks." for n in range(5000)))
    write(model := writer(), ".")
    assert max(each.estimated_tokens() for each in model.requests) < 900


def test_lint_prints_json_and_takes_a_guideline(capsys, monkeypatch):
    monkeypatch.setattr("agentcourse.cli.get_model", actor)
    Path("text.md").write_text("We delve.")
    main(["lint", "text.md", "--json", "--guideline", "guideline.md"])
    found = json.loads(capsys.readouterr().out)
    assert {"profile": "terminology", "location": "We delve.", "comment": "Banned word: delve."} in found
    assert "the least is 50" in found[0]["comment"] and "third person" in found[-1]["comment"]


@pytest.mark.parametrize("kind", [providers.OpenAI, providers.Gemini])
def test_images(start, kind):
    Path("post.md").write_text(GOOD)
    assert Image.open(make_image(".")).convert("RGB").getpixel((0, 0)) == (0x12, 0x34, 0x3B)
    server, _ = start(kind)
    made = Image.open(make_image(".", by=server.model))
    assert (made.format, made.size) == ("PNG", (8, 8)) and "diagram-like" in str(server.bodies)
    assert Path("post_image_0.png").exists()


def test_copied_words_that_cannot_be_reworded_get_quotation_marks():
    copied = "It came in a long and patient effort that took all spring, they say."
    post = improved(actor(text=copied), GOOD.replace(MIDDLE, f"{MIDDLE} {copied}"))
    assert "It came “in a long and patient effort that took all spring”, they say." in post.text and not post.broken


def test_a_correction_must_pass_a_second_check():
    model = actor(no=["conclude that .*moon", "fully supported"], text="They flew to Oslo.")
    assert improved(model, GOOD.replace(MIDDLE, f"{MIDDLE} They flew to the moon.")).text == GOOD


@pytest.mark.parametrize(("closing", "kinds"), [("Lists matter.", ["point"]), ("How long is yours?", [])])
def test_a_closing_question_must_be_a_question(closing, kinds):
    Path("guideline.md").write_text(GUIDELINE.replace(POINT, "End by asking about lists."))
    model = actor(kind="how it ends")
    assert [each.kind for each in review(model, read_job(".", model=model), f"{GOOD}\n\n{closing}")] == kinds


def test_how_something_ended_is_not_taken_for_how_the_post_ends():
    model = actor(kind="how it ends", about="the subject")
    assert [each.kind for each in brief_of("## Key points\n- Say how it ended.", model).points] == ["instruction"]


def test_feedback_deletes_nothing_when_the_model_rules_out_every_paragraph():
    write(writer(), ".")
    model = actor(kind=lambda said: "delete" if "Lose" in said else "statement", no=["mention this"])
    with pytest.raises(CourseError, match="Not done: Lose the part on cats"):
        revise(model, ".", "Lose the part on cats")
    assert Path("post.md").read_text().strip() == GOOD


@pytest.mark.parametrize(
    ("said", "left"),
    [
        ("Lose the second paragraph", [0, 2]),
        ("Lose the last line", [0, 1]),
        ("Lose paragraph 1", [1, 2]),
        ("Lose the fifth paragraph", None),
        ("Lose the last sentence of the first paragraph", None),
    ],
)
def test_feedback_finds_a_part_by_its_place_or_says_that_it_cannot(said, left):
    write(writer(), ".")
    model = actor(kind=lambda text: "delete" if "Lose" in text else "statement")
    if left:
        assert revise(model, ".", said).text.split("\n\n") == [GOOD.split("\n\n")[n] for n in left]
    else:
        with pytest.raises(CourseError, match="Not done"):
            revise(model, ".", said)


def test_a_request_that_lifts_a_ban_is_still_carried_out():
    write(writer(), ".")
    model = actor(
        choice="the text may contain hashtags",
        kind=lambda said: "add" if "#" in said else "statement",
        addition="#ferries",
    )
    post = revise(model, ".", "Finish with the hashtag #ferries")
    assert post.text == f"{GOOD}\n\n#ferries" and not post.broken


def body_of(model, profile="linkedin", sample=0):
    return draft(model, read_job(".", profile, model), sample).split("\n\n")[1:-1]


@pytest.mark.parametrize(
    ("said", "no", "kept"),
    [
        ("By May, wrong picks fell. It took until May.", [], True),
        ("By May, wrong picks fell.", ['conclude that "By'], False),
        ("By May, wrong picks fell.", ["Claim: By"], False),
        ("By May, wrong picks fell at Acme.", [], False),
        ("By May, wrong picks fell with --fast.", [], False),
        ("By May, wrong picks", [], False),
    ],
)
def test_a_retelling_that_fails_a_check_gives_way_to_a_quotation(said, no, kept):
    Path("research.md").write_text("Wrong picks fell by May.")
    model = writer(unless=no, restated=said)
    assert body_of(model) == ["By May, wrong picks fell." if kept else "“Wrong picks fell by May”."]


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("A tool that returns `OFF` sleeps until `wake()`.", "A tool is put to sleep with `wake()`."),
        ("A toy tool ran 2 times faster, and real ones 11%.", "A real tool ran 2 times faster."),
    ],
)
def test_an_answer_only_points_at_a_fact_though_every_check_passes_it(source, said):
    Path("research.md").write_text(f"Rust sets in.\n\n{source}")
    model = writer(text=said, kind="request", restated=lambda fact: fact.partition("\n")[0].replace("A ", "One "))
    assert body_of(model) == [source.replace("A ", "One ").replace("`", "")]


@pytest.mark.parametrize(
    ("source", "doubt", "said"),
    [
        ("Cutting the list reduced wrong picks. They fell by 3%.", [], "Picks that were wrong fell by 3%."),
        ("Cutting the list reduced wrong picks. They fell by 3%.", ["Claim: Picks"], "A cut helped."),
        ("Cutting the list reduced wrong picks. They fell by May.", [], "A cut helped."),
    ],
)
def test_a_claim_is_given_the_figures_around_its_fact_only_where_there_are_some(source, doubt, said):
    Path("research.md").write_text(source)
    model = writer(text="Picks that were wrong fell by 3%.", restated="A cut helped.", unless=doubt)
    assert body_of(model) == [said]
    assert any("its figures" in each.messages[-1].text for each in model.requests) == ("3%" in source)


def test_an_answer_is_checked_against_its_own_sentences_and_not_the_whole_passage():
    Path("research.md").write_text("The tool list grew. Rust set in. Wrong picks rose.")
    model = writer(
        text="Rust grew the tool list.",
        restated="The list got longer.",
        kind="request",
        unless=["(?s)^(?!.*Wrong picks rose).*Claim: Rust"],
    )
    assert body_of(model) == ["The list got longer."]


@pytest.mark.parametrize(("no", "told"), [(["conclude"], True), (["conclude", "give the answer"], False)])
def test_the_facts_behind_a_garbled_answer_are_told_only_if_they_answer(no, told):
    Path("research.md").write_text("The auk tool is old.")
    model = writer(text="Buy auk.", kind="request", no=no)
    assert ("“The auk tool is old”." in draft(model, read_job(".", model=model))) == told


def test_an_answer_is_told_from_all_the_facts_that_it_needs_and_from_no_other():
    needs = '(?s)^(?!.*5 days.*9 euros.*conclude).*conclude that "The tool list'
    model = writer(text="The tool list took 5 days and 9 euros.", restated=str, kind="request", unless=[needs])
    Path("research.md").write_text("The tool list is slow. Work took 5 days. Rust set in. The bill was 9 euros.")
    assert body_of(model) == ["Work took 5 days. The bill was 9 euros."]


def test_the_writers_own_answer_does_not_vouch_for_its_point():
    Path("research.md").write_text("The tool list got a pin.")
    model = writer(text="The crew used a pin.", restated=str, kind="request", no=["give the answer"])
    post = draft(model, job := read_job(".", model=model))
    assert "pin" in post and not makes_point(model, job, post, job.body[0])


@pytest.mark.parametrize(
    ("code", "end"),
    [("$ auk trim\ndone", ": auk trim."), ("$ auk up\n$ auk trim", None), ("$ auk trim \\\n  --all", None)],
)
def test_a_post_gives_a_single_command_after_its_caption(code, end):
    Path("research.md").write_text(f"To trim the tool list:\n\n```\n{code}\n```")
    assert body_of(writer(text="", kind="request")) == ([f"“To trim the tool list”{end}"] if end else [])


@pytest.mark.parametrize(("said", "kept"), [("The new list cut wrong picks.", True), ("It cut wrong picks.", False)])
def test_a_sentence_that_leans_on_another_is_told_only_with_its_subject(said, kept):
    Path("research.md").write_text("A new list came. It cut wrong picks.")
    model = writer(
        restated=lambda fact: said * ("(Said before: A new list came.)" in fact),
        unless=[r"list came\.\n\n.*conclude"],
    )
    assert body_of(model) == [said if kept else POINT]


@pytest.mark.parametrize(
    "item",
    ["A long tool list", "A long tool list.", "raise an error about the wrong tool, if there is no other choice."],
)
def test_an_item_that_only_ends_its_lead_in_is_never_made_into_a_sentence(item):
    Path("research.md").write_text(f"For wrong picks:\n\n- {item}\n- Vague names")
    assert body_of(writer(restated="A long tool list was built.")) == [POINT]


def test_a_caption_in_the_sources_voice_is_quoted():
    Path("research.md").write_text("We trim the tool list:\n\n```\nauk trim\n```")
    model = actor()
    assert "“We trim the tool list”:[1]" in body_of(model, "article")


@pytest.mark.parametrize(("said", "heading"), [("## Slow raising.", "Slow raising"), ("A pump", "Raising is slow")])
def test_a_heading_stands_over_its_own_point_and_takes_nothing_from_an_example(said, heading):
    Path("research.md").write_text("## A\n\nRaising takes a crank.\n\n## B\n\nLocking takes a pin.")
    Path("guideline.md").write_text("## Topic\nRamps\n## Key points\n- Raising is slow.\n- Locking is quick.")
    body = body_of(actor(heading=lambda point: said if "slow" in point else "Pins"), "article")
    assert [each for each in body if each.startswith("## ")][:2] == [f"## {heading}", "## Pins"]


def test_an_article_tells_a_section_in_its_sources_order():
    Path("research.md").write_text("## Tools\n\nRust set in. The list grew. Cutting the list reduced wrong picks.")
    Path("guideline.md").write_text(GUIDELINE.replace("50 to 400 characters", "20 to 200 words"))
    model = actor()
    assert "Rust set in. The list grew. Cutting the list reduced wrong picks.[1]" in body_of(model, "article")


def ramp_article(points, **replies):
    Path("research.md").write_text(
        "## Raising\n\nRaising takes a crank. Raising needs two hands.\n\n"
        "## Locking\n\nLocking takes a pin. The pin is steel. Locking comes after raising.\n\n"
        "## Plans\n\n### Raising by motor\n\nA motor does the raising."
    )
    Path("guideline.md").write_text(f"## Topic\nRamps\n## Key points\n{points}\n## Constraints\n- 20 to 900 words")
    model = actor(**replies)
    return model, read_job(".", "article", model)


def test_each_section_of_a_source_goes_to_one_point_and_a_further_one_keeps_its_heading():
    model, job = ramp_article("- Raising takes a crank.\n- Locking takes a pin.")
    assert draft(model, job).split("\n\n")[2:8] == [
        "## Raising",
        "Raising takes a crank. Raising needs two hands.[1]",
        "### Plans: Raising by motor",
        "A motor does the raising.[2]",
        "## Locking",
        "Locking takes a pin. The pin is steel. Locking comes after raising.[3]",
    ]


@pytest.mark.parametrize("number", [0, 1])
def test_a_missing_point_goes_under_its_own_heading_with_its_citation(number):
    model, job = ramp_article("- Raising takes a crank.\n- Locking takes a pin.")
    text = "# Ramps\n\nWhy?\n\n## Raising\n\nUp.[1]\n\n## Locking\n\nShut.[1]\n\nSo?\n\n## Sources\n\n1. a.md"
    point, heading = job.body[number], ["Raising", "Locking"][number]
    new = mend(model, job, text, missing(point), 0)
    assert f"## {heading}\n\n{point.text}" in new and f"2. research.md, {heading}" in new
    assert all(each in new for each in text.split("\n\n"))


def test_more_on_an_articles_last_point_stands_before_the_closing():
    model, job = ramp_article("- Raising takes a crank.\n- Locking takes a pin.")
    told = [Told("The pin is steel.", job.evidence["Locking takes a pin."][0].quotes[1:2])]
    text = "# Ramps\n\n## Raising\n\nUp.\n\n## Locking\n\nShut.\n\nSo?"
    new = with_point(job, text, job.body[1], told, is_more=True)
    assert new == text.replace("Shut.", "Shut.\n\n### Locking\n\nThe pin is steel.")


def test_a_topic_that_names_its_document_draws_on_no_other():
    Path("docs").mkdir()
    Path("docs/rfc-7.md").write_text("# Ramps\n\nThe cost of the ramp is slow boarding.")
    Path("docs/rfc-8.md").write_text("# Gates\n\nWhat the cost of it is: the cost is high.")
    Path("guideline.md").write_text("## Topic\nRamps (RFC 7)\n## Key points\n- Give the cost of it.")
    Path("research.md").unlink()
    research(actor(), "guideline.md", "docs", ".")
    assert {each.source for each in read_job(".").quotes} == {"rfc-7.md"}


@pytest.mark.parametrize(
    ("plainly", "asked"),
    [("What was changed?", "What was changed?"), ("What did the inspection change?", "Say what was changed.")],
)
def test_a_question_that_takes_words_from_a_worked_example_is_asked_for_again_without_them(plainly, asked):
    def question(prompt):
        return plainly if prompt.startswith("Rewrite") else "What was changed after the inspection?"

    model = actor(kind="request", question=question)
    assert brief_of("## Key points\n- Say what was changed.", model).points[0].asked == asked


@pytest.mark.parametrize("sorted_as", ["request", "leave out"])
def test_a_point_that_is_not_sorted_as_a_claim_is_one_if_it_reads_as_a_statement(sorted_as):
    model = actor(kind=sorted_as, no=["an order to leave"], statements=["that queries were slow."])
    points = brief_of("## Key points\n- Queries were slow.\n- Limits of the cache", model).points
    assert [each.kind for each in points] == ["claim", "instruction"]


def test_a_point_is_written_from_the_documents_on_its_topic():
    Path("docs").mkdir()
    Path("docs/other.md").write_text("# Gates\n\nThe rollback failed twice.")
    sections = "".join(f"## Part {n}\n\nThe Ness ramp jammed on day {n}.\n\n" for n in range(6))
    Path("docs/ness.md").write_text(f"# The Ness ramp\n\n{sections}## Undoing\n\nThe rollback of the Ness ramp failed.")
    Path("guideline.md").write_text("## Topic\nThe jammed Ness ramp\n## Key points\n- The rollback failed.")
    Path("research.md").unlink()
    report = research(actor(), "guideline.md", "docs", ".")
    passages = read_job(".").evidence["The rollback failed."]
    assert {each.source for each in [*report.answers[0].quotes, *passages]} == {"ness.md"}


def test_an_instruction_is_met_by_a_paragraph_that_answers_its_question():
    Path("guideline.md").write_text(GUIDELINE.replace(POINT, "Give the count."))
    model = actor(kind="request", question="How many?", unless=['(?s)^(?!The team).*question "How many'])
    job = read_job(".", model=model)
    assert review(model, job, GOOD) == []
    assert [each.kind for each in review(model, job, GOOD.replace(MIDDLE, "Lists are a trap for anyone."))] == ["point"]


def test_a_post_that_cannot_be_said_more_briefly_loses_a_detail():
    long = GOOD.replace(MIDDLE, f"{MIDDLE} It was {'very ' * 60}slow.")
    Path("guideline.md").write_text(GUIDELINE.replace("400", "300"))
    assert improved(actor(no=["fully supported"], text="No."), long).text == GOOD


def test_feedback_does_not_fault_a_sentence_that_has_passed_and_that_it_left_alone():
    write(writer(), ".")
    doubter = actor(text="Are short lists better?", no=["conclude"])
    post = revise(doubter, ".", "Reword it.", "Fewer tools can be better.")
    assert MIDDLE in post.text and not post.broken


def test_feedback_brings_in_no_sentence_that_the_sources_do_not_support():
    write(writer(), ".")
    with pytest.raises(CourseError, match="Not done"):
        revise(actor(text="Lists shrank in Oslo.", no=["conclude"]), ".", "Reword it.", "Fewer tools can be better.")
    assert Path("post.md").read_text().strip() == GOOD


def test_a_change_of_wording_needs_both_checks():
    write(writer(), ".")
    model, doubter = (actor(text="Less is best.", unless=each) for each in ([], ["Claim: Less"]))
    with pytest.raises(CourseError, match="Not done"):
        revise(doubter, ".", "Simplify the first line")
    assert revise(model, ".", "Simplify the first line").text.startswith("Less is best.")


def test_an_exclusion_takes_out_its_sentence_and_not_its_passage():
    Path("guideline.md").write_text(f"{GUIDELINE}## Do not mention\n- Prices")
    Path("research.md").write_text("The tool list was cut. Prices fell.")
    assert [quote.text for quote in read_job(".").quotes] == ["The tool list was cut."]


@pytest.mark.parametrize("doubt", [[], ["conclude that .*shorter"], ["fully supported"]])
def test_the_authors_claim_is_reworded_only_if_both_checks_agree(doubt):
    lead = "A shorter list reduced wrong picks."
    model = writer(retell=lead, no=["cover this point", *doubt], unless=[f'conclude that "{POINT}'])
    assert (lead in draft(model, read_job(".", model=model))) == (not doubt)


def test_an_articles_code_counts_towards_its_length_and_needs_a_whole_lead_in():
    blocks = [("Raise the ramp:", "up " * 80), ("and it prints:", "done"), ("Lower the ramp:", "down")]
    Path("research.md").write_text("".join(f"{lead}\n\n```\n{code}\n```\n\n" for lead, code in blocks))
    model = writer()
    for most, shown in ((90, ["up"]), (900, ["up", "down"])):
        Path("guideline.md").write_text(
            f"## Topic\nRamps\n## Key points\n- Raise the ramp.\n## Constraints\n- 9 to {most} words"
        )
        assert re.findall(r"```\n(\w+)", draft(model, read_job(".", "article", model))) == shown


def test_nothing_is_deleted_unless_a_second_question_agrees():
    write(writer(), ".")
    model = actor(
        kind=lambda said: "delete" if "Tighten" in said else "statement", no=["to be removed"], text="Why so long?"
    )
    assert revise(model, ".", "Tighten the last line").text == GOOD.replace("How long is your list?", "Why so long?")


@pytest.mark.parametrize("headings", [['headed "Day'], ["headed"]])
def test_an_answer_that_is_not_borne_out_gives_way_to_one_from_a_section_that_only_its_heading_leads_to(headings):
    parts = "".join(f"## Day {n}\n\nNo fix came for the ramp on day {n}.\n\n" for n in range(9))
    Path("research.md").write_text(f"{parts}## Remedy\n\nA new pin went in.")
    Path("guideline.md").write_text(GUIDELINE.replace(POINT, "Describe the fix.").replace("Tools", "The ramp"))
    model = actor(
        kind="request",
        question="What was the fix?",
        no=headings,
        text=lambda prompt: "A pin was fitted." if "new pin" in prompt else "Glue was used.",
        unless=['conclude that "Glue', "give the answer"],
    )
    job = read_job(".", model=model)
    assert "pin" not in str(job.evidence)
    is_found = "A pin was fitted." in draft(model, job)
    assert is_found == ("pin" in str(job.evidence)) == (headings != ["headed"])  # where the reviewer will look


def test_the_editor_does_not_try_other_passages_until_the_reviewer_says_yes():
    Path("research.md").write_text("".join(f"## Day {n}\n\nThe fix was tried on day {n}.\n\n" for n in range(9)))
    doubt = '(?s)^(?!Day).*conclude that "Glue'  # it follows from the sources, and not from the post
    model = actor(kind="request", text="Glue took 2 days.", no=["give the answer"], unless=[doubt])
    Path("guideline.md").write_text(GUIDELINE.replace(POINT, "Describe the fix."))
    assert "point" in [each.kind for each in write(model, ".").broken]
    assert sum("text above alone" in each.messages[-1].text for each in model.requests) == 1


@pytest.mark.parametrize(
    ("subject", "no", "kept"),
    [("same subject", ["is false that"], True), ("another subject", [], True), ("another subject", ["false"], False)],
)
def test_a_false_sentence_is_not_replaced_by_a_fact_about_something_else(job, subject, no, kept):
    fault = Review(kind="fact", profile="research", location="Lists help.", comment="No source says this.")
    model = actor(text="Retries do not help.", subject=subject, no=no)
    new = mend(model, job, GOOD.replace(MIDDLE, f"{MIDDLE} Lists help."), fault, 0)
    assert new == GOOD.replace(MIDDLE, MIDDLE + " Retries do not help." * kept)


def test_the_model_stops_reading_at_a_passage_that_it_is_sure_of():
    Path("research.md").write_text("".join(f"## Day {n}\n\nThe fix was tried on day {n}.\n\n" for n in range(6)))
    model = actor(kind="request", question="What was the fix?")
    draft(model, read_job(".", model=model))
    assert sum("text above alone" in each.messages[-1].text for each in model.requests) == 1


@pytest.mark.parametrize(("follows", "lead"), [(True, ""), (False, f"{POINT} ")])
def test_a_claim_is_stated_unless_it_follows_from_its_fact(follows, lead):
    Path("research.md").write_text("Wrong picks fell by 3%.")
    model = writer(
        restated=(said := "There were 3% fewer wrong picks."), unless=[f"^{said}.*\n\n.*{POINT}"] * (not follows)
    )
    assert body_of(model) == [lead + said]


@pytest.mark.parametrize(("source", "told"), [("We cut wrong picks.", True), ("Jo cut wrong picks.", False)])
def test_the_voice_is_mentioned_only_where_the_source_has_one(source, told):
    Path("research.md").write_text(source)
    draft(model := writer(kind="request"), read_job(".", model=model))
    asked, *_ = [each.messages[-1].text for each in model.requests if "You retell" in each.system]
    assert ('"we"' in asked) == told


def test_a_name_keeps_the_case_that_its_source_gives_it():
    Path("research.md").write_text("Wrong picks fell for us under uv in CI, the old ci job.")
    model = writer(text="With UV in US CI, wrong picks fell.", kind="request")
    assert "With uv in US CI, wrong picks fell." in draft(model, read_job(".", model=model))


def test_a_command_that_the_model_bends_is_left_out():
    Path("research.md").write_text("To trim the tool list:\n\n```\n$ auk trim --unused\ndone\n```")
    model = writer(text="Run auk trim --all.", kind="request")
    assert "--all" not in draft(model, read_job(".", model=model))


def test_the_words_between_two_pieces_of_code_are_not_code():
    Path("research.md").write_text("Run `auk trim` with `--all` to cut the tool list.")
    job = read_job(".", "article")
    found = origins(job, "Use `auk trim`, and then add `--all` or --fast.")
    assert [each.comment for each in found] == ["No source has --fast"]


def test_an_exclusion_in_a_documents_title_leaves_its_sentences():
    Path("docs").mkdir()
    Path("docs/a.md").write_text("# Acme's review\n\nThe tool list was cut.\n\n## Acme's prices\n\nThe list cost more.")
    Path("guideline.md").write_text(f"{GUIDELINE}## Do not mention\n- Acme")
    Path("research.md").unlink()
    research(actor(), "guideline.md", "docs", ".")
    assert [quote.text for quote in read_job(".").quotes] == ["The tool list was cut."]


def test_a_figure_in_the_title_of_the_research_has_a_source():
    Path("research.md").write_text("# The cut of 19 April\n\nThe tool list was cut.")
    assert exact(read_job("."), "The tool list was cut on 19 April, after a long wait.") == []


def test_feedback_finds_the_opening_by_any_name():
    write(writer(), ".")
    model = actor(
        kind=lambda said: "delete" if "Lose" in said else "statement", place="the opening", no=["mention this"]
    )
    assert revise(model, ".", "Lose the intro").text == GOOD.partition("\n\n")[2]


@pytest.mark.parametrize(
    ("source", "said", "marked"),
    [
        (LONG, LONG, f"“{LONG[:-1]}”."),
        (f"{LONG[:-1]} with `auk trim`:", f"{LONG[:-1]} with `auk trim`:", f"“{LONG[:-1]} with `auk trim`”:"),
        (f"So {LONG}", f"By `auk`, {LONG}", f"By `auk`, “{LONG[:-1]}”."),
        (f"{LONG[:-1]} drop <tool-name> now.", f"{LONG[:-1]} drop <tool-name>.", f"“{LONG[:-1]} drop <tool-name>”."),
    ],
)
def test_quotation_marks_enclose_the_copied_words_and_never_split_a_command(source, said, marked):
    Path("research.md").write_text(source)
    assert as_quotation(read_job("."), said) == marked


@pytest.mark.parametrize("window", [8192, ROOMY])
def test_a_copy_is_quoted_by_a_small_model_and_by_one_that_amends_nothing(window):
    copied = "It came in a long and patient effort that took all spring."
    post = improved(actor(text="It was slow work.", window=window), GOOD.replace(MIDDLE, f"{MIDDLE} {copied}"))
    assert "“in a long" in post.text and not post.broken


def test_code_whose_caption_leans_on_something_untold_is_left_out():
    Path("research.md").write_text(
        "Raise the ramp:\n\n```\nup\n```\n\nRust sets in.\n\nFor example, this fails:\n\n```\ndown\n```"
    )
    Path("guideline.md").write_text("## Topic\nRamps\n## Key points\n- Raise the ramp.")
    for said, shown in (("Rust sets in.", ["up", "down"]), ("", ["up"])):
        model = actor(restated=said, unless=["(?s)Rust.*Raise"])
        assert re.findall(r"```\n(\w+)", draft(model, read_job(".", "article", model))) == shown


def test_in_an_article_a_block_of_code_may_be_the_answer():
    Path("guideline.md").write_text("## Topic\nRamps\n## Key points\n- Show how to raise it.")
    model = actor(kind="request", unless=["(?s)^(?!.*ramp up).*give the answer"])
    job, text = read_job(".", "article", model), "# Ramps\n\n## Up\n\nRun:\n\n```\nramp up\n```"
    assert [makes_point(model, job, each, job.body[0]) for each in (text, text.replace("ramp up", "ls"))] == [
        True,
        False,
    ]


def test_a_part_that_already_stands_where_it_should_go_is_reworded():
    write(writer(), ".")
    model = actor(kind=lambda said: "move to the end" if "End" in said else "statement", text="Why?")
    assert revise(model, ".", "End the last line sooner").text == GOOD.replace("How long is your list?", "Why?")


def test_numbered_drafts_of_a_single_fact_are_drawn_afresh():
    Path("research.md").write_text("Wrong picks fell by May.")
    model = writer(text="By May, wrong picks fell.")
    assert "By May, wrong picks fell." in draft(model, read_job(".", model=model), sample=3)
    assert [each.sample for each in model.requests if "You retell" in each.system] == [3]


@pytest.mark.parametrize(("there", "first"), [(True, MIDDLE), (False, "Big news.")])
def test_start_with_moves_a_part_that_the_post_has_and_adds_one_that_it_lacks(there, first):
    write(writer(), ".")
    model = actor(
        kind=lambda said: "move to the start" if "Start" in said else "statement",
        place="the opening",
        addition="Big news.",
        no=["mention this"] * (not there),
    )
    found = revise(model, ".", "Start with the big news").text.split("\n\n")
    assert found[0] == first and set(found) == {first, *GOOD.split("\n\n")}


def test_a_request_that_names_a_place_changes_only_that():
    write(writer(), ".")
    model = actor(kind=lambda said: "shorten" if "Trim" in said else "statement", text="Less is better.")
    assert revise(model, ".", "Trim the first line").text == GOOD.replace(
        "Fewer tools can be better.", "Less is better."
    )


def test_longer_adds_a_new_fact_and_never_the_point_again():
    write(writer(), ".")
    model = writer(kind=lambda said: "lengthen" if "Longer" in said else "statement", restated="Retrying is no use.")
    post = revise(model, ".", "Longer")
    assert post.text == GOOD.replace(MIDDLE, f"{MIDDLE}\n\nRetrying is no use.") and not post.broken


def test_words_that_feedback_dictates_go_in_when_the_models_own_will_not_do():
    write(writer(), ".")
    model = actor(
        kind=lambda said: "use" if "Word:" in said else "add" if "Sign" in said else "statement", addition="@holmferry"
    )
    assert revise(model, ".", 'Sign it "Jo"').text == f"{GOOD}\n\nJo"


def test_a_change_of_wording_may_say_nothing_new():
    write(writer(), ".")
    model = actor(text="Tools are loved.", unless=["^Fewer tools can be better.\n\nBased"])
    with pytest.raises(CourseError, match="Not done"):
        revise(model, ".", "Sharpen the first line")


@pytest.mark.parametrize("said", ["Banned words: team", "Remove: 3 words", "Reword paragraph 2"])
def test_a_sentence_that_stops_short_never_replaces_a_whole_one(said):
    write(writer(), ".")
    with suppress(CourseError):
        revise(writer(text="The crew's", choice="remove 3 words", retell=""), ".", said)
    assert "The crew's\n" not in Path("post.md").read_text()


def test_a_caption_keeps_both_of_its_blocks():
    Path("research.md").write_text("Run a tool:\n\n```\nprint(1)\n```\n\n```\nauk run\n```")
    model = actor()
    assert re.findall(r"```\n(\w+)", draft(model, read_job(".", "article", model))) == ["print", "auk"]


def test_an_opening_question_may_share_a_word_with_a_worked_example():
    model = writer(opening="What do tools teach?")
    assert draft(model, read_job(".", model=model)).startswith("What do tools teach?\n")


@pytest.mark.parametrize(("under", "is_made"), [("Locking", True), ("Raising", False)])
def test_in_an_article_an_answer_counts_only_under_its_own_heading(under, is_made):
    model, job = ramp_article(
        "- Explain raising.\n- Explain locking.", kind="request", unless=["^(?!A pin).*\n.*\n.*give the"]
    )
    text = "# Ramps\n\n## Raising\n\nUp.\n\n## Locking\n\nShut.\n\nSo?".replace(under, f"{under}\n\nA pin holds it.")
    assert makes_point(model, job, text, job.body[1]) == is_made
