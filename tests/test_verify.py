import json
from pathlib import Path

import pytest

from agentcourse.cli import main
from agentcourse.verify.checker import new_figures
from standins import actor

NOTES = "# Ramp\n\n## Load\n\nThe ramp is blue. It lifts 40 tonnes.\n\n```\nramp up --slow\n```\n"
DRAFT = "# My post\n\nThe ramp can lift **40** tonnes. The ramp is red. What a shame. Is yours blue?\n\n```\nramp up --slow\n```\n\n```\nramp up --fast\n```"


@pytest.fixture(autouse=True)
def files(isolated, monkeypatch):
    Path("notes.md").write_text(NOTES)
    Path("draft.md").write_text(DRAFT)
    model = actor(
        no=['conclude that ".*(red|shame|never)'],
        sentence=lambda said: "what happened" if "red" in said else "a saying",
        clash=lambda pair: (
            "conflict" if pair == "Source: The ramp is blue.\nPost: Ramps are never blue." else "no conflict"
        ),
    )
    monkeypatch.setattr("agentcourse.cli.get_model", lambda: model)


def test_each_sentence_gets_a_verdict_and_the_draft_is_not_its_own_source(capsys):
    assert main(["verify", "draft.md", "--source", ".", "--json"]) == 1
    found = json.loads(capsys.readouterr().out)
    assert [each["verdict"] for each in found] == [
        "supported",
        "unsupported",
        "comment",
        "comment",
        "supported",
        "unsupported",
    ]
    assert found[0] == {
        "sentence": "The ramp can lift 40 tonnes.",
        "verdict": "supported",
        "quote": "It lifts 40 tonnes.",
        "source": "notes.md",
        "place": "Load",
    }


def test_a_saying_that_a_source_contradicts_is_unsupported(capsys):
    Path("draft.md").write_text("Ramps are never blue.")
    assert main(["verify", "draft.md", "--source", "notes.md"]) == 1
    assert "closest: “The ramp is blue.”" in capsys.readouterr().out


def test_a_sound_draft_exits_0_and_shows_its_quotes(capsys):
    Path("draft.md").write_text("The ramp can lift 40 tonnes. What a shame.")
    assert main(["verify", "draft.md", "--source", "notes.md"]) == 0
    assert "“It lifts 40 tonnes.” (notes.md, Load)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [("draft.md", "--source"), ("gone.md --source .", "gone.md"), ("draft.md --source draft.md", "no text")],
)
def test_bad_input_names_its_cause(arguments, words, capsys):
    assert main(["verify", *arguments.split()]) == 1 and words in capsys.readouterr().err


@pytest.mark.parametrize(
    ("sentence", "new"),
    [("We removed 24.", []), ("That is 77% fewer.", []), ("We removed 25 of 31.", ["25"]), ("Two things.", [])],
)
def test_a_figure_is_new_unless_one_sum_gives_it(sentence, new):
    assert new_figures(sentence, "The list went from 31 tools to seven.") == new
