import json
import threading
from pathlib import Path

import pytest

from agentcourse.cli import main
from agentcourse.models import ScriptedModel
from agentcourse.sources import Document, Library
from agentcourse.verify.checker import new_figures
from agentcourse.verify.draft import check_sentence, verify
from standins import actor

NOTES = "# Ramp\n\n## Load\n\nThe ramp is blue. It lifts 40 tonnes.\n\n```\nramp up --slow\n```\n"
DRAFT = "# My post\n\nThe ramp can lift **40** tonnes. The ramp is red. What a shame. Is yours blue?\n\n```\nramp up --slow\n```\n\n```\nramp up --fast\n```"


@pytest.fixture(autouse=True)
def files(isolated, monkeypatch):
    Path("notes.md").write_text(NOTES)
    Path("draft.md").write_text(DRAFT)
    model = actor(no=['conclude that ".*(red|shame)'], sentence=lambda said: "report" if "red" in said else "opinion")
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


def test_an_unsupported_sentence_shows_the_closest_words(capsys):
    Path("draft.md").write_text("The ramp is red.")
    assert main(["verify", "draft.md", "--source", "notes.md"]) == 1
    assert "closest: “The ramp is blue.”" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("said", "code"), [("Ramps lift nothing.", 1), ("Ramps come from Skye.", 1), ("Ramps bore.", 0)]
)
def test_what_sounds_like_a_saying_is_checked_if_it_has_a_new_name_or_is_contradicted(said, code, monkeypatch):
    model = actor(no=['conclude that "(?!It is false that: Ramps lift)'], sentence="opinion")
    monkeypatch.setattr("agentcourse.cli.get_model", lambda: model)
    Path("draft.md").write_text(said)
    assert main(["verify", "draft.md", "--source", "notes.md"]) == code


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


def verdict(needs, spoilt_by="nothing", **documents):
    """Of "The red ramp lifts trucks", from a model that agrees when its evidence has all that it `needs`."""

    def reply(request):
        if request.schema:
            return {"kind": "report"}
        return "Yes" if all(each in request.pair[0] for each in needs) and spoilt_by not in request.pair[0] else "No"

    library = Library()
    library.add([Document(name, "", text) for name, text in documents.items()])
    return check_sentence(ScriptedModel(reply), "The red ramp lifts trucks.", library).verdict


RAMP = "The ramp is red. A ramp lifts things. Trucks use the ramp. It came from Holm. Gulls sit there."


def test_support_may_lie_in_a_few_sentences_or_in_their_whole_passage():
    assert verdict(["is red", "lifts"], spoilt_by="Gulls", a=RAMP) == "supported"
    assert verdict(["is red", "Gulls"], a=RAMP) == "supported"
    assert verdict(["is red", "Terns"], a=RAMP) == "unsupported"


def test_a_second_document_is_tried_and_never_joined_to_the_first():
    assert verdict(["Skye"], a=RAMP, b="Skye has a ramp.") == "supported"
    assert verdict(["is red", "Skye"], a=RAMP, b="Skye has a ramp.") == "unsupported"


@pytest.mark.parametrize("source", ["The ramp is old.", "Gulls nest."])
def test_what_the_author_grants_needs_no_source(source):
    model = ScriptedModel(lambda ask: {"kind": "report"} if ask.schema else "Yes" if "mine" in ask.pair[0] else "No")
    library = Library()
    library.add([Document("a", "", source)])
    assert check_sentence(model, "I own a ramp.", library).verdict == "unsupported"
    assert check_sentence(model, "I own a ramp.", library, granted="It is mine.").verdict == "supported"


def test_a_large_window_checks_sentences_together_and_keeps_their_order():
    together = threading.Barrier(4, timeout=20)

    def reply(request):
        together.wait()
        return "Yes"

    library = Library(meaning=False)
    library.add([Document("a.md", "", NOTES)])
    said = [f"The {word} ramp is blue." for word in ("old", "new", "big", "wet", "dry", "low", "top", "far")]
    found = verify(ScriptedModel(reply, window=128_000), " ".join(said), library)
    assert [(each.sentence, each.verdict) for each in found] == [(each, "supported") for each in said]
