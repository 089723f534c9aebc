import re
from pathlib import Path

import pytest

from agentcourse import Agent, deep_agent
from agentcourse.agent import Skills, Summarise, Workspace
from agentcourse.agent.summarise import safe_cut
from agentcourse.models import ScriptedModel, call

BIG = "\n".join(f"row {n}" for n in range(5000))


def dump(size: int) -> str:
    """Give some text."""
    return BIG[:size]


def test_a_large_result_and_a_large_prompt_can_be_paged_back_whole():
    model = ScriptedModel(call("dump", size=len(BIG)), "ok")
    assert deep_agent(model, "w", [dump]).run(BIG).messages[0].text == BIG
    for message in model.requests[-1].messages[::2]:
        assert len(message.text) < 600
        path, pages = re.search(r"in (\S+): .* to (\d+)", message.text).groups()
        read = [Workspace("w").read_file(path, page) for page in range(1, int(pages) + 1)]
        assert "".join(page.rpartition("\n[Page")[0] for page in read) == BIG


def test_no_cut_parts_a_call_from_its_results():
    three = [call("dump", size=size) for size in (40, 80, 120)]
    messages = Agent(ScriptedModel(three, three, "ok"), [dump]).run("Go and dump some text.").messages
    for end in range(1, len(messages) + 1):
        cuts = {safe_cut(messages[:end], keep) for keep in range(300)}
        assert cuts == {index for index in range(end) if messages[index].role != "tool"}


@pytest.mark.parametrize("window", [400, 700, 1500])
def test_summaries_repeat_keep_the_window_and_lose_nothing_on_disk(window):
    steps = iter(range(40))

    def reply(request):
        if not request.tools:
            return "Notes."
        step = next(steps, None)
        return "ok" if step is None else [call("dump", size=100 + 3 * step + n) for n in range(3)]

    model = ScriptedModel(reply, window=window)
    run = Agent(model, [dump], middleware=[Summarise(Workspace("w"))], max_steps=50).run("The first words")
    asked = [request for request in model.requests if request.tools]
    assert run.text == "ok" and len(run.messages) == 162
    assert max(request.estimated_tokens() for request in asked) <= window
    assert asked[-1].messages[-4:] == run.messages[-5:-1]
    history = [path.read_text() for path in Path("w/history").iterdir()]
    assert len(history) > 2 and any("The first words" in text for text in history)


def skill(name, text):
    Path("skills", name).mkdir(parents=True)
    Path("skills", name, "SKILL.md").write_bytes(text.encode())


def test_a_skill_is_loaded_only_when_asked_for():
    skill("tea", "\ufeff---\r\nname: tea\r\ndescription: >\r\n  Use for\r\n  tea.\r\n---\r\nSteep it. See kinds.md.")
    Path("skills/tea/kinds.md").write_text("Green.")
    files = [call("read_skill_file", name="tea", path=file) for file in ("kinds.md", "../../x")]
    model = ScriptedModel([call("load_skill", name="tea"), *files], "ok")
    run = deep_agent(model, "w", skills="skills").run("Go")
    assert "tea: Use for tea." in model.requests[0].system and "Steep" not in model.requests[1].system
    assert [message.text for message in run.messages[2:4]] == ["Steep it. See kinds.md.", "Green."]
    assert run.messages[4].is_error


@pytest.mark.parametrize(
    "text", ["No header", "---\nname: [\n---\n", "---\nname: x\n---\n", "---\nname: a\ndescription: b\n---"]
)
def test_a_broken_skill_is_named_and_the_others_load(text, caplog):
    skill("a", "---\nname: a\ndescription: Fine.\n---\nBody")
    skill("broken", text)
    assert list(Skills("skills").skills) == ["a"]
    assert "broken/ was not loaded" in caplog.text


def test_a_figure_from_the_user_outlives_a_forgetful_summariser():
    model = ScriptedModel(lambda request: call("dump", size=300) if request.tools else "Nothing happened.", window=400)
    Agent(model, [dump], middleware=[Summarise(Workspace("w"))], max_steps=20).run("Hello. My code is 7291.")
    assert model.requests[-1].messages[0].text.endswith("Nothing happened.\nThe user said: My code is 7291.")
