from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from agentcourse.cli import main
from agentcourse.errors import CourseError
from agentcourse.evals.dataset import check_leaks, load_posts, save_label
from agentcourse.evals.experiments import experiment
from agentcourse.evals.judge import always_fail, whole_judge
from agentcourse.evals.metrics import Agreement
from agentcourse.models import ScriptedModel
from agentcourse.writing import lint


def test_metrics_match_a_worked_example():
    found = Agreement("", ["fail"] * 25 + ["pass"] * 25, ["fail"] * 20 + ["pass"] * 5 + ["fail"] * 10 + ["pass"] * 15)
    assert (found.precision, found.recall, found.f1, found.kappa) == pytest.approx((2 / 3, 0.8, 8 / 11, 0.4))
    low, high = found.interval()
    assert 0.5 < low < found.f1 < high < 0.9


@pytest.mark.parametrize("verdict", ["pass", "fail"])
def test_a_judge_that_does_not_read_has_no_kappa(verdict):
    assert Agreement("", ["fail", "fail", "pass"], [verdict] * 3).kappa == pytest.approx(0)


def test_incorrect_is_a_fail_and_unreadable_verdicts_are_unscored():
    readable = [{"critique": "Wrong.", "verdict": "Incorrect"}] * 8
    found = experiment(
        "", partial(whole_judge, ScriptedModel(*readable, lambda request: "Hmm."), []), load_posts("dev")[:10]
    )
    assert found.verdicts == ["fail"] * 8 + [None] * 2 and (found.scored, found.unscored) == (8, 2)


def test_leaks_are_refused():
    post = load_posts("dev")[0]
    for leaked in (replace(post, split="test", text="Other."), replace(post, text=post.job.profile.examples[0])):
        with pytest.raises(CourseError):
            check_leaks([post, leaked])
    with pytest.raises(ValueError, match="train"):
        whole_judge(ScriptedModel(), [post], post.job, post.text)


def test_the_dataset_is_large_enough_and_each_split_has_both_labels():
    posts = load_posts()
    assert len(posts) >= 60 and len({post.brief for post in posts}) >= 20
    assert len({(post.split, post.label) for post in posts}) == 6
    assert [
        post.id for post in posts if post.label == "pass" and (post.planted or lint(post.text, post.job.rules))
    ] == []


def test_own_labels_replace_ours():
    first, second = [post for post in load_posts("dev") if post.label == "pass"][:2]
    for post in (first, second):
        save_label("mine.json", post.id, "fail", "Dull.")
    assert [post.id for post in load_posts("dev", "mine.json") if post.critique == "Dull."] == [first.id, second.id]
    Path("mine.json").write_text("oops")
    with pytest.raises(CourseError, match="not a file of labels"):
        save_label("mine.json", first.id, "pass")
    assert Path("mine.json").read_text() == "oops"


def test_eval_is_a_regression_gate(capsys, monkeypatch):
    monkeypatch.delenv("COURSE_SEARCH")  # the recordings hold the vectors
    assert [main(["eval", "--split", "dev", "--min-f1", line]) for line in ("0.6", "0.99")] == [0, 1]
    assert "kappa" in capsys.readouterr().out


def test_a_judge_that_fails_every_post_does_not_pass_the_gate(monkeypatch, capsys):
    monkeypatch.setattr("agentcourse.evals.experiments.narrow_judge", lambda model, job, text: always_fail(job, text))
    assert main(["eval", "--split", "dev", "--min-f1", "0.6"]) == 1
    assert "F1 is 0.77 and kappa 0.00" in capsys.readouterr().err
