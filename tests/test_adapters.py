import itertools
import json
import re
import time
from dataclasses import replace

import pytest

import providers
from agentcourse import Agent, get_model
from agentcourse.agent import Checkpoints, Subagents
from agentcourse.errors import ModelError
from agentcourse.files import ROOT
from agentcourse.models import Usage
from agentcourse.models.choose import PROVIDERS
from agentcourse.models.meter import total
from agentcourse.threads import parallel
from contract import BOTH, CONTRACT, QUESTION, wind
from providers import CACHED, KEY, PROMPT, THOUGHT, VISIBLE, Fail, Say

HOSTED = providers.ALL[:3]


@pytest.mark.parametrize("case", CONTRACT)
def test_contract(served, case):
    server, model = served
    case(model, lambda *lines: server.script.extend(lines))
    assert server.rejected == [] and server.script == []


@pytest.mark.parametrize("on_text", [None, len])
def test_usage_means_the_same_everywhere(served, on_text):
    usage = served[1].chat("Hi", on_text=on_text).usage
    assert (usage.input_tokens, usage.cached_tokens, usage.output_tokens) == (PROMPT, CACHED, VISIBLE + THOUGHT)
    assert (usage.cost == 0) == served[1].name.startswith("compatible")


def test_every_default_model_has_a_listed_price():
    for provider, strong in itertools.product(PROVIDERS, [False, True]):
        assert get_model(provider, strong=strong).listing(Usage(1000, 1000)).total_price > 0
    assert get_model("openai").price(Usage(10_000, 10_000)) == pytest.approx(0.006)
    assert get_model("openai:unheard-of").price(Usage(10_000, 10_000)) == pytest.approx(0.6)


@pytest.mark.parametrize("kind", HOSTED)
def test_signed_reasoning_survives_saving_and_resuming(start, kind):
    server, model = start(kind)
    server.script = [BOTH, "Done."]
    first = Agent(model, [wind], middleware=[Checkpoints("t.db")], max_steps=1).run(QUESTION, thread="t")
    assert Agent(model, [wind], middleware=[Checkpoints("t.db")]).resume("t").text == "Done."
    thought = first.messages[1].signed.blocks[0]
    assert (thought.get("signature") or thought["encrypted_content"]) in json.dumps(server.bodies[-1])


@pytest.mark.parametrize("kind", HOSTED)
def test_an_edited_reply_is_sent_as_edited(start, kind):
    server, model = start(kind)
    server.script = ["The old words."]
    run = Agent(model).run("Hi")
    Agent(model).run("Go on", history=[run.messages[0], replace(run.messages[1], text="The new words.")])
    assert "new words" in str(server.bodies[-1]) and "old words" not in str(server.bodies[-1])
    assert server.rejected == []


def test_the_strict_servers_do_reject(start):
    server, model = start(providers.Anthropic)
    reply = model.chat("Hi")
    model.signed_blocks = lambda message, prefix="": message.signed.blocks if message.signed else []
    with pytest.raises(ModelError, match="Invalid signature"):
        model.chat(
            [replace(reply, role="user", text="Edited", signed=None), reply, replace(reply, role="user", signed=None)]
        )


@pytest.mark.parametrize(("first", "second"), list(itertools.permutations(providers.ALL, 2)))
def test_a_conversation_moves_to_another_provider_between_call_and_result(start, first, second):
    (one, _), (two, _) = start(first), start(second)
    one.script, two.script = [BOTH, *[Fail(503)] * 3], ["Done."]
    assert Agent(get_model(f"{one.model},{two.model}"), [wind]).run(QUESTION).text == "Done."
    assert "34 knots" in str(two.bodies[-1])


def test_a_fallback_is_announced_and_the_dead_provider_is_left_alone(start, caplog):
    (one, _), _ = start(providers.OpenAI), start(providers.Gemini)
    one.script = [Fail(401)]
    model = get_model("openai,gemini")
    model.chat("a"), model.chat("b")
    assert len(one.bodies) == 1 and "Going on with gemini" in caplog.text


def test_nobody_is_told_to_name_a_fallback_who_has_one(start, caplog):
    (one, _), _ = start(providers.OpenAI), start(providers.Gemini)
    one.script = [Fail(503)] * 9
    get_model("openai,gemini").chat("a")
    assert "is down" in caplog.text and "name a fallback" not in caplog.text


@pytest.mark.parametrize(
    ("say", "reason"),
    [(Say("Half a", finish="truncated"), "truncated"), (Say(finish="refused"), "refused"), (Say(""), "empty")],
)
def test_a_non_answer_is_named_and_still_paid_for(served, say, reason):
    served[0].script = [say]
    run = Agent(served[1]).run("Hi")
    assert (run.stop_reason, run.text, run.usage.input_tokens) == (reason, "", PROMPT)


def test_a_broken_stream_is_no_answer(served):
    served[0].script = [Say("Half a reply", cut_stream=True)]
    with pytest.raises(ModelError):
        served[1].chat("Hi", on_text=len)
    assert len(served[0].bodies) == 1


@pytest.mark.parametrize(
    ("failure", "advice"),
    [
        (Fail(401), "key was refused"),
        (Fail(400, "API key not valid"), "key was refused"),
        (Fail(404), "COURSE_MODEL="),
        (Fail(429, "insufficient_quota"), "no credit"),
        (Fail(400, "Your credit balance is too low"), "no credit"),
        (Fail(429, details=[{"quotaId": "GenerateRequestsPerDayPerProject"}]), "today's quota"),
        (Fail(429, "Request too large for model on tokens per min"), "too large"),
        (Fail(429, headers={"retry-after": "3600"}), "rate limit"),
    ],
)
def test_a_lasting_failure_is_not_retried_and_keeps_the_work(served, failure, advice):
    server, model = served
    server.script = [BOTH, failure]
    run = Agent(model, [wind]).run(QUESTION)
    assert advice in run.error
    assert (len(server.bodies), len(run.messages)) == (2, 4)


def test_a_passing_failure_is_retried_a_bounded_number_of_times(served):
    server, model = served
    server.script = [Fail(503), Fail(429), "Fine.", *[Fail(500)] * 9]
    assert model.chat("Hi").text == "Fine."
    with pytest.raises(ModelError, match="down"):
        model.chat("Hi")
    assert len(server.bodies) == 6


@pytest.mark.parametrize(
    "failure", [Fail(429, headers={"retry-after": "7"}), Fail(429, details=[{"retryDelay": "7s"}])]
)
def test_the_wait_that_a_provider_asks_for_is_kept(served, failure, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    served[0].script = [failure]
    served[1].chat("Hi")
    assert waits == [7]


@pytest.mark.parametrize("kind", providers.ALL)
def test_a_silent_server_times_out(start, kind, monkeypatch):
    monkeypatch.setenv("COURSE_TIMEOUT", "0.05")
    server, model = start(kind)
    server.respond = lambda path, body: time.sleep(0.5) or {}
    with pytest.raises(ModelError, match="cannot be reached"):
        model.chat("Hi")


def test_a_key_that_the_server_echoes_is_removed(served, monkeypatch):
    server, _ = served
    for name, value in server.settings().items():
        if value == KEY:
            monkeypatch.setenv(name, "a-wrong-key-0123456789")
    with pytest.raises(ModelError) as error:
        get_model(server.model).chat("Hi")
    assert "0123456789" not in str(error.value) and error.value.__suppress_context__


def test_parallel_calls_cannot_pass_the_spending_cap_together(start, monkeypatch):
    server, model = start(providers.OpenAI)
    monkeypatch.setenv("COURSE_MAX_COST", "0.05")
    model.price = lambda usage: 0.01
    runs = parallel(Agent(model).run, ["Hi"] * 20)
    assert sorted({run.stop_reason for run in runs}) == ["done", "max_cost"]
    assert len(server.bodies) == 5 and total.usage.cost <= 0.0500001


def test_the_default_cap_covers_subagents(start):
    server, model = start(providers.OpenAI)
    model.price = lambda usage: 0.5
    server.script = [Say(calls=[("task", {"agent": "general", "job": str(n)}) for n in range(8)])]
    assert Agent(model, middleware=[Subagents()]).run("Go").stop_reason == "max_cost"
    assert len(server.bodies) == 4


def test_claude_is_asked_to_cache(start):
    server, model = start(providers.Anthropic)
    model.chat("Hi")
    assert server.bodies[0]["cache_control"] == {"type": "ephemeral"}


def test_a_call_written_without_its_tags_counts_only_when_it_is_the_whole_reply(start):
    server, model = start(providers.Compatible)
    bare = '{"name": "wind", "arguments": {"harbour": "Holm"}}'
    server.script = [bare, f"You could send\n{bare}"]
    assert [len(model.chat("Hi", tools=[wind]).tool_calls) for _ in range(2)] == [1, 0]


@pytest.mark.parametrize("kind", HOSTED)
def test_the_raw_sdk_examples_of_lesson_01_work(start, kind):
    server, model = start(kind)
    lesson = (ROOT / "solutions/source/01_vanilla_llm.py").read_text(encoding="utf-8")
    exec(re.search(r"(?s)def ask_openai.*?(?=# %%)", lesson)[0], scope := {})
    text, tokens = scope[f"ask_{server.model}"](model.model_id, KEY, "Be brief.", "Hi")
    assert text == "The ferry leaves on time." and tokens > 0


def test_the_embedded_model_is_stopped_when_it_repeats_a_call(start):
    server, model = start(providers.Compatible)
    model.stops_at_repeat = True
    server.script = [Say(calls=BOTH.calls * 40, finish="truncated")]
    assert [call.arguments["harbour"] for call in model.chat("Hi", tools=[wind], on_text=len).tool_calls] == [
        "Skerry",
        "Holm",
    ]


def test_an_error_inside_a_stream_is_named(start):
    server, model = start(providers.Compatible)
    server.respond = lambda path, body: [{"error": {"message": "the request exceeds the available context size"}}]
    with pytest.raises(ModelError, match="too large"):
        model.chat("Hi", on_text=len)


def test_a_server_on_this_machine_is_reached_without_the_proxy(start, monkeypatch):
    (server, model), (proxy, _) = start(providers.Compatible), start(providers.OpenAI)
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "elsewhere.invalid")
    model.chat("Hi")
    assert (len(server.bodies), len(proxy.bodies)) == (1, 0)
