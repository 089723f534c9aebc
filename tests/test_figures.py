import pytest

from agentcourse import Agent
from agentcourse.agent import Approval, Subagent, Subagents, Todos
from agentcourse.models import ScriptedModel, call
from agentcourse.models.messages import Request, user
from agentcourse.ui import html, plot_grid, plot_layers, plot_messages, plot_tree, plot_window, table


@pytest.fixture
def described(monkeypatch):
    """The alternative text of each picture that is shown."""
    shown = []
    monkeypatch.setattr("IPython.display.display", lambda _, metadata: shown.append(metadata["image/png"]["alt"]))
    return shown


def test_figures_describe_the_run_that_they_are_given(described):
    helpers = [Subagent(name, "", "", [], ScriptedModel("Found it.")) for name in ("a", "b")]
    model = ScriptedModel([call("task", agent=name, job="Look.") for name in "ba"], "Done.")
    agent = Agent(model, middleware=[Approval(), Todos(), Subagents(helpers)])
    run = agent.run("Go")
    plot_messages(run.messages)
    plot_layers(agent)
    plot_tree(run)
    plot_window({"one": Request([user("u" * 40)], "s" * 400)}, limit=200)
    plot_grid({"a": {"x": True, "y": False}, "b": {"x": True, "y": True}}, "fixed", "broken")
    assert described == [
        "call 1 is sent 1 of the messages; call 2 is sent 4 of the messages",
        "From the outside in: Approval, Todos, Subagents",
        "agent has 5 messages; b has 2 messages; a has 2 messages",
        "one: 114 tokens",
        "a: 1 of 2 fixed; b: 2 of 2 fixed",
    ]


def test_a_name_that_the_model_made_up_is_drawn_as_text(described):
    plot_messages(Agent(ScriptedModel(call(r"$\nosuch{$"), "Done.")).run("Go").messages)
    assert len(described) == 1


def test_a_table_puts_each_value_under_its_own_key():
    rows = [{"a": 1, "b": 2}, {"b": 3, "a": 4}, {"b": 5, "c": 6}]
    assert table(rows).text.splitlines() == ["a | b | c", "1 | 2 | ", "4 | 3 | ", " | 5 | 6"]


def test_a_comparison_marks_only_the_words_that_changed():
    before, after = html.differences("It fell to 1.\n\nWhy?", "It fell to 1.")
    assert "It fell to 1.\n\n<span" in before and "It fell to 1." in after
