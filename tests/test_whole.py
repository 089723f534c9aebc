"""The writer in a large window, where the model writes and amends a whole text."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcourse.errors import CourseError
from agentcourse.writing import read_job, revise, write
from agentcourse.writing.draft import draft
from agentcourse.writing.editor import edit
from agentcourse.writing.reviewer import review
from agentcourse.writing.whole import amend
from standins import actor

RESEARCH = (
    "## Raising\n\nRaise the ramp with:\n\n```sh\nramp up\n\nramp hold\n```\n\n"
    "## Locking\n\nA pin locks the ramp in 9 seconds.\n\n## Price\n\nThe ramp was bought from Acme."
)
GUIDELINE = (
    "## Topic\nRamps\n## Key points\n- Raising takes a command.\n- Locking takes a pin.\n"
    "## Constraints\n- 5 to 90 words\n"
)
CODE = "```sh\nramp up\n\nramp hold\n```"
PARTS = [
    ("# Ramps", [1]),
    ("## Pins", []),
    ("One pin holds it. That is quick.", [2, 99, 0]),
    ("## Commands", []),
    ("Two commands raise it, as in `a[1]`:[7]", [1, 2]),
    (CODE, [1]),
]
ARTICLE = (
    "# Ramps\n\n## Pins\n\nOne pin holds it. That is quick.[1]\n\n## Commands\n\n"
    f"Two commands raise it, as in `a[1]`:[1][2]\n\n{CODE}\n\n"
    "## Sources\n\n1. research.md, Locking\n2. research.md, Raising"
)


def large(parts=PARTS, changes=(), window=128_000, **replies):
    drafted = [{"text": text, "passages": passages} for text, passages in parts]
    changed = [{"replaces": number, "text": text, "passages": passages} for number, text, passages in changes]
    return actor(window=window, parts=drafted, changes=changed, **replies)


def prompts(model, words):
    return [each.messages[-1].text for each in model.requests if words in each.messages[-1].text]


@pytest.fixture(autouse=True)
def job(isolated):
    Path("guideline.md").write_text(f"{GUIDELINE}## Angle\nUse `a[1]`")
    Path("research.md").write_text(RESEARCH)
    return read_job(".", "article", large())


def test_an_article_keeps_the_models_headings_and_code_and_cites_only_what_it_names():
    post = write(model := large(), ".", "article")
    assert (post.text, post.broken) == (ARTICLE, [])
    assert CODE in prompts(model, "Write it")[0] and len(prompts(model, "fully supported")) == 2


def test_a_paragraph_does_not_cite_what_only_earlier_ones_used(job):
    text = draft(large([("Pins hold.", [2]), ("Acme sold it.", [3]), ("Pins are quick.", [2])]), job)
    assert text.startswith("Pins hold.[1]\n\nAcme sold it.[2]\n\nPins are quick.[1]\n\n")


def test_a_post_has_no_citations_or_markup():
    model = large([("Run **`ramp up`**.", [1]), ("Pins hold.\n\n## Sources\n\n1. Mine", [2])])
    assert draft(model, read_job(".", "linkedin", model)) == "Run ramp up.\n\nPins hold."


def test_the_writer_is_given_each_rule_and_nothing_that_is_excluded():
    Path("guideline.md").write_text(f"{GUIDELINE}- Two hashtags, please\n- Be kind\n## Do not mention\n- Acme")
    model = large(choice="the text may contain hashtags")
    draft(model, read_job(".", "article", model))
    (prompt,) = prompts(model, "Write it")
    assert all(each in prompt for each in ("Two hashtags, please", "Be kind", "mention: Acme", "5 to 90 words"))
    assert "bought" not in prompt


def test_the_evidence_grows_with_the_window_and_fits_it():
    sections = (f"## Part {n}\n\nStep {100 + n % 12} of the ramp is {'long and ' * 40}hard." for n in range(300))
    Path("research.md").write_text("\n\n".join(sections))
    points = "".join(f"- Step {n} is long.\n" for n in range(100, 112))
    Path("guideline.md").write_text(f"## Topic\nRamps\n## Key points\n{points}## Constraints\n- About 9000 words")
    shown = []
    for window in (16_000, 128_000):
        model = large(window=window)
        draft(model, read_job(".", "article", model))
        shown.append(prompts(model, "Write it")[0])
        assert all(f"Step {n} of" in shown[-1] for n in range(100, 112))
    assert len(shown[0]) < 4 * 16_000 / 2 and len(shown[0]) < len(shown[1])


def test_a_table_is_checked_like_prose(job):
    model = large([("| Part | Seconds |\n|---|---|\n| Pin | 77 |", [2])])
    assert "No source has the figure 77." in [each.comment for each in review(model, job, draft(model, job))]


def test_one_false_sentence_in_a_paragraph_is_found_and_the_rest_stand(job):
    model = large(unless=['(?s)(Claim: |conclude that ").*quick'])
    assert [each.location for each in review(model, job, draft(model, job))] == ["That is quick.[1]"]


@pytest.mark.parametrize("doubt", ["fully supported", "conclude"])
def test_a_paragraph_passes_at_once_only_on_two_opinions(job, doubt):
    model = large(no=[doubt])
    review(model, job, draft(model, job))
    assert prompts(model, 'conclude that "That is quick."')


def test_a_paragraph_is_held_against_the_passages_that_it_cites(job):
    model = large([("A pin locks it.", [3])])
    review(model, job, draft(model, job))
    (asked,) = prompts(model, "fully supported")
    assert "Acme" in asked and "9 seconds" not in asked


def test_a_figure_from_another_passage_does_not_pass_with_its_paragraph(job):
    model = large([("It was bought in 9 seconds.", [3])], unless=["(?s)pin locks.*conclude"])
    assert [each.comment for each in review(model, job, draft(model, job)) if each.kind == "fact"] == [
        "No source says this."
    ]


def test_a_missing_point_is_asked_about_once_and_mended_in_its_place(job):
    changes = [(3, "One pin holds it. That is quick.", []), (3, "Acme sold it.", [3])]
    model = large(changes=changes, unless=['(?s)^(?!.*Acme sold).*cover this point: "Locking'])
    post = write(model, ".", "article")
    assert post.text == ARTICLE.replace("quick.[1]", "quick.[1]\n\nAcme sold it.[3]") + "\n3. research.md, Price"
    assert len(prompts(model, 'this point: "Locking')) == 2 and not post.broken


def test_an_edit_may_change_only_the_parts_that_were_faulted(job):
    text = ARTICLE.replace("That is quick", "They delve")
    model = large(changes=[(1, "# Mine", []), (3, "One pin holds it. That is quick.", [2]), (6, "", [])])
    assert edit(model, job, text, review(model, job, text)) == ARTICLE


@given(st.lists(st.sampled_from(["Fine.", "- One\n- Two", CODE, "## Up  "]), min_size=2, max_size=5), st.data())
def test_the_parts_that_a_change_does_not_name_stay_byte_for_byte(parts, data):
    job = read_job(".", "article")
    number = data.draw(st.integers(1, len(parts)))
    gap = data.draw(st.sampled_from(["\n\n", "\n \n\n"]))
    changed = [*parts[: number - 1], "New.", *parts[number:]]
    assert amend(large(changes=[(number, "New.", []), (77, "Lost.", [])]), job, gap.join(parts), "") == (
        gap.join(changed).rstrip()
    )


def test_feedback_moves_a_part_with_its_citations_and_says_when_it_was_not_done():
    write(large(), ".", "article")
    changes = [(3, "", []), (6, CODE, []), (6, "One pin holds it. That is quick.", [])]
    for doubts in ({"no": ["what was asked"]}, {"unless": ["Claim: .*moon", "conclude.*moon"]}):
        model = large(changes=[*changes, (6, "It flew to the moon.", [])], **doubts)
        with pytest.raises(CourseError, match="Not done: Put the pin last"):
            revise(model, ".", "Put the pin last", profile="article")
    post = revise(large(changes=changes), ".", "Put the pin last", profile="article")
    assert re.search(r"## Pins\n\n## Commands.*```\n\nOne pin holds it. That is quick.\[1]\n\n## S", post.text, re.S)


def test_an_article_whose_list_of_sources_was_removed_gets_no_new_citation(job):
    text = ARTICLE.partition("\n\n## Sources")[0]
    new = amend(large(changes=[(3, "Acme sold it.", [3])]), job, text, "")
    assert new == text.replace("One pin holds it. That is quick.[1]", "Acme sold it.")
