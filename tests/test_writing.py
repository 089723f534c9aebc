import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import providers
from agentcourse.cli import main
from agentcourse.errors import CourseError, ModelError
from agentcourse.models import Message
from agentcourse.writing import Job, lint, load_profile, read_job, revise, write
from agentcourse.writing.editor import edit, faults
from agentcourse.writing.image import make_image
from agentcourse.writing.loop import draft
from agentcourse.writing.profiles import PROFILES
from agentcourse.writing.reviewer import missing_points, unsupported_claims
from agentcourse.writing.rules import override
from standins import actor

GUIDELINE = "## Topic\nTools\n## Key points\n- Cutting the tool list reduced wrong picks.\n## Constraints\n- 50 to 400 characters\n"
RESEARCH = (
    "We cut the tool list from 31 to 7 [4].\n\nWrong picks fell to one in forty.\n\n## Sources\n- [4] Talk of 99 slides"
)
GOOD = "Cutting the tool list reduced wrong picks.\n\nWe went from 31 tools to 7.\n\nHow long is your list?"
RULES = load_profile().rules


@pytest.fixture(autouse=True)
def job(isolated):
    Path("guideline.md").write_text(GUIDELINE)
    Path("research.md").write_text(RESEARCH)
    return read_job(".")


@pytest.mark.parametrize(
    ("text", "comment"),
    [
        ("We are Leveraging it.", "Banned word: leverage"),
        ("It revolutionised support.", "revolutionize"),
        ("A real game changer.", "game-changer"),
        ("It’s not magic. It’s maths.", "Stock pattern"),
        ("This is not just fast, but cheap.", "Stock pattern"),
        ("Most teams get this wrong.", "Stock pattern"),
        ("Errors fell 99%.", "figure 99%"),
        ("It took 4 days.", "figure 4"),
        ("Speed doubled.", "figure twice"),
        ("Fast — and cheap.", "punctuation"),
        ("See #agents", "hashtags"),
        ("The tool list reduced wrong picks.", "only repeats"),
        ("So it was. Evidence: none.", "label"),
        ("Go 🚀", "emoji"),
        ("Write the error message before you write the code.", "lifted"),
    ],
)
def test_each_fault_is_found_once(job, text, comment):
    (review,) = job.lint(f"{GOOD}\n\n{text}")
    assert comment in review.comment and review.location in text


@pytest.mark.parametrize(
    "start", ["Sure, here it is.\n\n", "Here's a LinkedIn post for you:\n\n", "In today's world, tools matter. "]
)
def test_a_bad_opening_is_found(job, start):
    assert len(job.lint(start + GOOD)) == 1


def test_plain_words_raise_no_alarm(job):
    assert (
        job.lint(f"{GOOD}\n\nWe had to pivot, and transform the data in C#. Two things stood out. Issue #7 is real.")
        == []
    )


@pytest.mark.parametrize("name", ["linkedin", "article"])
def test_the_examples_keep_their_own_profile(name):
    profile = load_profile(name)
    assert [r for text in profile.examples for r in lint(text, profile.rules) if "Too short" not in r.comment] == []


@pytest.mark.parametrize(
    ("constraint", "length"),
    [
        ("Target ~1200 characters for the final post.", {"characters": (900, 1380)}),
        ("Under 300 chars", {"characters": (150, 300)}),
        ("NO MORE THAN 2,000 CHARACTERS", {"characters": (300, 2000)}),
        ("At least 1.5k characters", {"characters": (1500, 0)}),
        ("100–150 words", {"words": (100, 150)}),
        ("At most 2 hashtags and 900 characters", {"characters": (300, 900)}),
        ("At least 600 characters and at most 900 characters", {"characters": (600, 900)}),
        ("Keep each sentence under 20 words", RULES.length),
    ],
)
def test_a_guideline_overrides_the_length(constraint, length):
    assert override(RULES, [constraint]).length == length


def test_a_guideline_bans_and_allows():
    rules = override(RULES, ["Don't say “simply”.", 'You may use "leverage".', "Use hashtags, but no emoji."])
    assert "simply" in rules.words and "leverage" not in rules.words and rules.forbidden == {"emoji", "markdown"}


def test_a_rule_is_written_once_for_the_prompt_and_the_check():
    shutil.copytree(PROFILES / "linkedin", "mine")
    Path("mine/Extra.MD").write_bytes("\ufeff## BANNED WORDS:\r\n\r\n* Went\r\n".encode())
    post = write(model := actor(draft=GOOD), ".", "mine")
    assert "Went" in model.requests[0].system and "went" not in post.text
    Path("mine/Extra.MD").write_text("## Rules\n- Lenght: 5 words")
    with pytest.raises(CourseError, match="Lenght"):
        load_profile("mine")


def test_a_clean_first_review_stops_the_loop_and_a_rerun_is_free():
    assert write(model := actor(draft=GOOD), ".").text == GOOD
    write(model, ".")
    assert len(model.requests) == 3  # the draft, a question on its one reworded sentence, and the open review
    assert [path.name for path in Path().glob("post_*")] == ["post_0.md"]
    assert model.requests[2].messages[0].text.count("from 31 to 7") == len(model.requests[2].messages) == 1


def test_a_reviewer_that_always_objects_is_no_approval_and_stops_at_the_limit():
    def objection(request):
        ending = request.messages[0].text.split("Draft:\n")[1].split("\n\n")[2]
        return {"reviews": [{"profile": "character", "location": ending, "comment": "None of the claims has a source"}]}

    endings = iter(f"Which list is {word}?" for word in ("yours", "longest", "shortest", "oldest"))
    post = write(
        actor(draft=GOOD, reviews=objection, new_text=lambda request: {"new_text": next(endings)}), ".", rounds=3
    )
    assert post.advice and len(list(Path().glob("post_*"))) == 4


def test_a_review_that_misquotes_is_dropped():
    misquote = {"reviews": [{"profile": "research", "location": "Words that are not there", "comment": "Wrong."}]}
    assert write(actor(draft=GOOD, reviews=misquote), ".").advice == []


def test_a_bad_post_is_repaired_or_reported(monkeypatch, capsys, job):
    slop = " ".join(f"Cutting the tool list reduced wrong picks by {n}% as we delve deeper." for n in range(25, 100))
    monkeypatch.setattr("agentcourse.cli.get_model", lambda: actor(draft=slop))
    assert main(["write", ".", "--rounds", "1"]) == 1
    assert "still breaks" in capsys.readouterr().err and job.lint(Path("post.md").read_text())


def test_drafts_survive_a_failing_provider_and_a_rerun_continues():
    with pytest.raises(ModelError):
        write(actor(draft=f"{GOOD} #tools", reviews=ModelError("unavailable", "Down.")), ".")
    assert Path("post_1.md").read_text().strip() == GOOD
    assert write(model := actor(), ".").number == 1 and all(request.schema for request in model.requests)


def test_a_missing_point_is_added():
    post = write(actor(draft="Something happened at work on a grey day.\n\nWhat happened to you?"), ".")
    assert "reduced wrong picks" in post.text and not post.broken


@given(
    st.lists(st.sampled_from(["We delve.", "It fell 93%!", "Most teams nap.", "#tag", "Fine.", "\n\n"]), max_size=6),
    st.sampled_from(["We unlock 88%.", "Plain.", ""]),
)
def test_no_edit_makes_the_checks_worse(pieces, rewritten):
    job = Job(GUIDELINE, RESEARCH, load_profile())
    text = " ".join([GOOD, *pieces])
    edited = edit(actor(new_text={"new_text": rewritten}), job, text, [])
    assert faults(job, edited) <= faults(job, text) and "88" not in edited


def test_no_run_overwrites_a_persons_edits():
    write(actor(draft=GOOD), ".")
    Path("post.md").write_text(mine := GOOD.replace("long", "short"))
    for _ in range(2):
        assert write(actor(), ".").text == Path("post.md").read_text() == mine
    revised = revise(
        actor(new_text={"new_text": "It took 12 days."}), ".", "Say 12 days.", "We went from 31 tools to 7."
    )
    assert revised.text == mine.replace("We went from 31 tools to 7.", "It took 12 days.") and not revised.broken
    assert [Path(f"post_{n}.md").read_text().strip() for n in range(3)] == [GOOD, mine, revised.text]


def test_feedback_outranks_the_guideline_and_lasts():
    write(actor(draft=GOOD), ".")
    longer = GOOD + "".join(f"\n\nWe {word * 30} and {word * 40}." for word in "bcdefg")
    assert (
        revise(actor(paragraphs={"paragraphs": longer.split("\n\n")}), ".", "Make it at least 450 characters.").broken
        == []
    )
    assert read_job(".").lint(longer) == []


def test_the_prompt_does_not_grow_with_the_research():
    Path("research.md").write_text(" ".join(f"The tool list had {n} wrong picks." for n in range(20_000)))
    assert len(read_job(".").brief()) < 3000


def test_lint_prints_json(capsys):
    Path("text.md").write_text("We delve.")
    main(["lint", "text.md", "--json"])
    assert {"profile": "terminology", "location": "We delve.", "comment": "Banned word: delve."} in json.loads(
        capsys.readouterr().out
    )


@pytest.mark.parametrize("kind", [providers.OpenAI, providers.Gemini])
def test_images(start, kind):
    Path("post.md").write_text(GOOD)
    assert Image.open(make_image(".")).convert("RGB").getpixel((0, 0)) == (0x12, 0x34, 0x3B)
    server, _ = start(kind)
    made = Image.open(make_image(".", by=server.model))
    assert (made.format, made.size) == ("PNG", (8, 8)) and "diagram-like" in str(server.bodies)
    assert Path("post_image_0.png").exists()


def test_a_draft_that_copies_the_examples_is_written_again_without_them():
    model = actor(draft=lambda request: load_profile().examples[0] if "<example>" in request.system else GOOD)
    assert write(model, ".").text == GOOD


def test_a_claim_that_the_research_does_not_make_is_cut():
    extra = "The list of tools made customers furious."
    assert write(actor(draft=f"{GOOD}\n\n{extra}"), ".").text == GOOD


def test_a_figure_needs_its_currency_and_one_supports_1():
    job = Job(GUIDELINE, "Wrong picks fell to one in forty. That saved 95 pounds a week.", load_profile())
    assert job.lint("Wrong picks fell to 1 in 40.\n\nThe change saved £95 each week.") == []
    assert [review.comment[-11:] for review in job.lint(f"{GOOD[:43]} It saved $95 a week.")] == ["currency $."]


def test_a_short_post_gets_unused_facts_and_only_a_large_model_rewords_them():
    research = "We cut the tool list from 31 to 7. Wrong picks fell to 3%. It was great.\n\nThe roof leaked for 9 days."
    job = Job(GUIDELINE.replace("50 to", "200 to"), research, load_profile())
    longer = edit(actor(draft="Wrong picks rose."), job, GOOD, [])
    assert longer == GOOD.replace("picks.", "picks. Wrong picks fell to 3%. It was great.")
    (large := actor(draft="The shorter tool list reduced wrong picks, to a mere 3% of them.")).name = "openai:any"
    assert edit(large, job, GOOD, []).startswith("The shorter tool list reduced wrong picks, to a mere 3% of them.")


def test_a_point_about_another_name_is_missing_and_no_repeat():
    guideline = (
        "## Topic\nHosting\n## Key points\n- Gannet runs close to the travel agents.\n## Constraints\n- Under 90 words"
    )
    Path("guideline.md").write_text(guideline.replace("Under 90", "10 to 90"))
    Path("research.md").write_text("Fulmar runs in Bergen. Gannet runs in Rotterdam, close to the travel agents.")
    model = actor(draft="Fulmar runs in Bergen, close to the travel agents.\n\nWhere do you run?", covered="part of it")
    assert "Gannet runs in Rotterdam, close" in write(model, ".", rounds=1).text


def test_a_cut_takes_the_sentences_that_lean_on_it(job):
    text = f"{GOOD}\n\nErrors fell 99%. This pleased us. Nobody minded."
    assert edit(actor(), job, text, []) == f"{GOOD}\n\nNobody minded."


def test_a_draft_that_is_cut_off_or_has_no_sections_is_drawn_again():
    endless = Message("assistant", "And so on", finish="truncated")
    assert write(actor(draft=lambda request: GOOD if request.sample else endless), ".").text == GOOD
    sections = GOOD.replace("We went", "## Tools\n\nWe went").replace("How long", "## You\n\nHow long")
    assert write(actor(draft=lambda request: sections if request.sample else GOOD), ".", "article").text == sections


def test_the_model_finds_evidence_in_other_words():
    research = "Parents dropped out at first.\n\nAn offer now takes 27 days, up from 19."
    job = Job("## Topic\nHiring\n## Key points\n- Recruiting got slower.", research, load_profile())
    job.fill_gaps(actor(passage={"passage": 2}))
    assert job.facts() == "An offer now takes 27 days, up from 19."


def test_numbered_items_are_separate_passages():
    job = Job(GUIDELINE, "1. We cut the tool list. Wrong picks fell.\n2. The lease ends in March.", load_profile())
    assert job.facts() == "We cut the tool list. Wrong picks fell."


@pytest.mark.parametrize(
    ("research", "claim"),
    [
        ("| What | Old | New |\n|---|---|---|\n| Tools | 31 | 7 |", "Tools: Old 31, New 7."),
        ("[ 04:22 ] (A slide appears.) We cut the list down.", "We cut the list down."),
        ('- "• We cut the list down." [3]', "We cut the list down."),
        ('- "Context rot" is a real problem [3].', '"Context rot" is a real problem.'),
    ],
)
def test_research_is_read_as_plain_sentences(research, claim):
    assert Job(GUIDELINE, research, load_profile()).claims == [claim]


def test_a_sentence_gets_its_antecedent_but_not_another_points_finding():
    leaning = "It cut the tool list and the wrong picks."
    for research, evidence in [
        (f"Auk was rebuilt in May. {leaning}", ["Auk was rebuilt in May.", leaning]),
        (
            f"### Other\n- Auk was rebuilt in May.\n### Cutting the tool list reduced wrong picks.\n- {leaning}",
            [leaning],
        ),
    ]:
        assert list(Job(GUIDELINE, research, load_profile()).evidence.values()) == [evidence]


def test_an_examples_heading_is_lifted_text():
    job = Job(GUIDELINE, RESEARCH, load_profile("article"))
    lifted = [each.location for each in job.lint(f"## Test the slow case\n\n{GOOD}") if each.profile == "examples"]
    assert lifted == ["## Test the slow case"]


def test_a_name_that_ends_like_a_label_is_kept(job):
    text = f"{GOOD}\n\nAsk Holm Research: they agree."
    assert job.lint(text) == [] and edit(actor(), job, text, []) == text


def test_a_banned_word_in_a_key_point_is_reworded_and_the_point_stays():
    job = Job(GUIDELINE + '- Never say "cutting" or "reduced".', RESEARCH, load_profile())
    new = "A shorter tool list meant fewer wrong picks."
    assert edit(actor(new_text={"new_text": new}), job, GOOD, []).startswith(new)


def test_long_evidence_is_split_and_not_reworded():
    facts = [
        f"Wrong picks at the {port} fell after the crew there had cut its own tool list, by {n}%."
        for n, port in enumerate(["pier", "quay", "dock", "slip", "yard"], 3)
    ]
    job = Job(GUIDELINE.replace("50 to 400", "400 to 900"), " ".join(facts[:4]), load_profile())
    edited = edit(
        model := actor(draft="Wrong picks fell, and the crew of the tool list wept."),
        job,
        GOOD[:43] + "\n\nAnd yours?",
        [],
    )
    assert facts[3] in edited and model.requests == []


def test_stories_are_no_examples_for_research_that_tells_none(job):
    manual = Job(GUIDELINE, "A short tool list gives fewer wrong picks.", load_profile())
    for each in (job, manual):
        draft(model := actor(draft=GOOD), each)
        assert ("Our slowest test" in model.requests[0].system) == (each is job) and "kettle" in model.requests[
            0
        ].system


def test_a_draft_that_runs_in_circles_is_drawn_again():
    assert (
        write(actor(draft=lambda request: GOOD if request.sample else f"{GOOD[:43]}" * 5 + "And yours?"), ".").text
        == GOOD
    )


def test_fragments_of_the_research_stay_out_of_the_post():
    research = (
        "• Wrong picks fell with the tool list cut to 7\n• meaning that wrong picks are rare. The tool list is this:"
    )
    job = Job(GUIDELINE.replace("50 to", "200 to"), research, load_profile())
    edited = edit(actor(), job, f"{GOOD[:43]}\n\nAnd yours?", [])
    assert edited == "Wrong picks fell with the tool list cut to 7.\n\nAnd yours?"


def test_an_invention_is_cut_and_a_bent_fact_is_put_right():
    job = Job(GUIDELINE, "We cut the tool list from 31 to 7. Wrong picks fell to 3%.", load_profile())
    opening, close = "Cutting the tool list reduced wrong picks.", "\n\nAnd yours?"
    assert edit(actor(), job, f"{opening} Lunch took 45 minutes.{close}", []) == opening + close
    assert "Wrong picks fell to 3%." in edit(actor(), job, f"{opening} Wrong picks fell to 9%.{close}", [])


def test_a_quotation_that_no_source_has_is_cut():
    kept = GOOD.replace("to 7.", 'to 7, and "wrong picks fell".')
    assert write(actor(draft=f'{kept}\n\nOne sailor called it "a joy".'), ".").text == kept


def test_shortening_keeps_the_sentence_that_makes_a_point():
    job = Job(GUIDELINE.replace("50 to 400", "50 to 150"), RESEARCH, load_profile())
    text = f"Here is some news.\n\n{GOOD[:42]}\n\nCutting went well. Our tool list went from 31 to 7. Reduced wrong picks were one in forty.\n\nYours?"
    assert GOOD[:42] in edit(actor(), job, text, [])


def test_of_two_copies_the_one_that_opens_a_paragraph_stays(job):
    text = f"Some news. {GOOD[:42]}\n\n{GOOD[:42]} We went from 31 tools to 7."
    assert edit(actor(), job, text, []) == f"Some news.\n\n{GOOD[:42]} We went from 31 tools to 7."


def test_a_retold_item_keeps_its_number():
    job = Job(GUIDELINE, "We cut the tool list. Wrong picks fell to 3%.", load_profile())
    assert edit(actor(), job, f"1. {GOOD[:42]} Wrong picks fell to 9%.\n\nYours?", []).startswith("1. Cutting")


def test_an_item_keeps_its_number_when_its_first_sentence_is_cut(job):
    text = f"Key points:\n\n1. {GOOD[:42]}\n\n2. Lunch took 45 minutes.\n   We met.\n\nQuestion for the reader: Yours?"
    assert edit(actor(), job, text, []) == f"1. {GOOD[:42]}\n\n2. We met.\n\nYours?"


def test_the_topic_stands_in_for_an_opening_that_is_cut(job):
    assert edit(actor(), job, f"Our tools won 12 prizes.\n\n{GOOD}", []) == f"Tools\n\n{GOOD}"


def test_a_tight_limit_costs_the_closing_question_and_no_key_point():
    job = Job(GUIDELINE.replace("50 to 400", "20 to 70"), RESEARCH, load_profile())
    made = "The tool list gave wrong picks. Cutting it to 7 helped."
    assert edit(actor(), job, f"{made}\n\nHow long is your own?", []) == made


def test_a_post_that_is_said_again_in_a_code_block_is_said_once(job):
    told = GOOD.replace("to 7.", "to 7. It was quick. Nobody minded. Crews cheered. Days passed. Gulls cried.")
    edited = edit(actor(), job, f"{told}\n```plaintext\n{GOOD[:42]}\n```", [])
    assert edited == told


def test_code_in_the_research_is_no_evidence():
    research = "The tool list gave wrong picks.\n\nwrong picks => count(tool list) * 8;\n\n// cut the tool list here"
    assert Job(GUIDELINE, research, load_profile()).claims == ["The tool list gave wrong picks."]


PIECES = [
    GOOD[:42],
    "\n\n1. It began.",
    "\n2) Wrong picks fell to 9%.",
    "\n",
    "\n\n",
    "Wrong picks fell to 9%.",
    "We delve.",
    "This helped.",
    "For example, tools.",
    "\n\n## Tools\n\n",
    "```",
    "Question:",
    "Yours?",
    '"Odd"',
    "x = f(1);",
]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=14), st.sampled_from(["20 to 60", "200 to 400"]))
def test_a_draft_of_any_shape_loses_a_false_figure_and_gains_no_fault(pieces, length):
    job = Job(GUIDELINE.replace("50 to 400", length), "We cut the tool list. Wrong picks fell to 3%.", load_profile())
    text = " ".join(pieces)
    reviews = [*missing_points(actor(), job, text), *unsupported_claims(actor(), job, text)]
    edited = edit(actor(draft="Fine."), job, text, reviews)
    assert faults(job, edited) <= faults(job, text) and edited.count("9%") < max(text.count("9%"), 1)
