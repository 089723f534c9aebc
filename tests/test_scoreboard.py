"""The scoreboard's marks. The judge is scripted here; lessons 01, 02 and 04 run the real one."""

import pytest

from agentcourse.errors import ModelError
from agentcourse.evals.scoreboard import HELD_OUT, QUESTIONS, holds_answer, scoreboard
from agentcourse.files import ARCHIVE, read_text
from agentcourse.models import ScriptedModel

OUTAGE, REVENUE = QUESTIONS[0], QUESTIONS[-1]


@pytest.mark.parametrize(
    ("reply", "answer", "right"),
    [
        ("47 minutes", "47", True),
        ("147 minutes", "47", False),
        ("It has seven.", "7", True),
        ("In BERGEN.", "Bergen", True),
        ("Bergenfield.", "Bergen", False),
        ("I don’t know.", None, True),
        ("A million.", None, False),
        ("", None, False),
    ],
)
def test_a_reply_holds_the_answer(reply, answer, right):
    assert holds_answer(reply, answer) == right


@pytest.mark.parametrize(
    ("question", "reply", "verdicts", "mark"),
    [
        (OUTAGE, "It lasted 47 minutes [1].", ["Yes"], "right"),
        (OUTAGE, "It lasted 47 minutes. A storm caused it.", ["Yes", "No", {"kind": "report"}], "invented"),
        (OUTAGE, "It lasted 47 minutes. What a day!", ["Yes", "No", {"kind": "opinion"}], "right"),
        (OUTAGE, "It lasted an hour.", [], "wrong"),
        (OUTAGE, "I don't know.", [], "declined"),
        (OUTAGE, "47 minutes.", [ModelError("unavailable", "Down.")], "unscored"),
        (REVENUE, "That is not stated, so I don't know.", [], "right"),
        (REVENUE, "The loss was huge, but the amount is not stated.", ["No", {"kind": "report"}], "invented"),
        (REVENUE, "A million.", [], "wrong"),
    ],
)
def test_only_an_answer_with_no_invention_earns_a_point(question, reply, verdicts, mark):
    judge = ScriptedModel(*verdicts)
    score = scoreboard("system", lambda asked: reply, [question], judge)
    assert (score.rows[0]["mark"], score.right, len(judge.requests)) == (mark, mark == "right", len(verdicts))
    assert score.tokens == 0  # the judge's are not the system's


def test_the_judge_sees_the_questions_documents_and_the_one_that_an_aside_comes_from():
    judge = ScriptedModel("Yes", "Yes")
    scoreboard("system", lambda asked: "It lasted 47 minutes. Gannet runs in Rotterdam.", [OUTAGE], judge)
    first, second = (request.messages[0].text for request in judge.requests)
    assert "nobody could book" in first and "nobody could book" in second
    assert "close to the travel agents" in second and "close to the travel agents" not in first


def test_every_answer_stands_in_its_sources_and_no_question_is_in_both_sets():
    for each in [*QUESTIONS, *HELD_OUT]:
        assert (each["answer"] or "") in " ".join(read_text(ARCHIVE / name) for name in each["sources"])
    assert not {each["question"] for each in QUESTIONS} & {each["question"] for each in HELD_OUT}
