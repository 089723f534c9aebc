"""Rate limits, silence, and the ways in which a hosted reply can end."""

import threading
import time

import pytest

import providers
from agentcourse import Agent, get_model
from agentcourse.errors import ModelError
from agentcourse.models import Request, user
from agentcourse.threads import parallel
from providers import Fail, Say

QUOTA = "Quota exceeded for metric: generate_content_free_tier_requests, limit: {}, model: m\nPlease retry in {}."


@pytest.fixture
def waits(monkeypatch):
    monkeypatch.setattr(time, "sleep", (waited := []).append)
    return waited


@pytest.mark.parametrize(
    ("message", "seconds"),
    [
        (QUOTA.format(15, "43.5s"), 43.5),
        ("Rate limit reached. Please try again in 1m3s.", 63),
        ("Please try again in 820ms.", 0.82),
        ("Please retry after 20 seconds.", 20),
    ],
)
def test_a_wait_that_only_the_message_names_is_kept(served, waits, message, seconds):
    served[0].script = [Fail(429, message), "Fine."]
    assert (served[1].chat("Hi").text, waits) == ("Fine.", [pytest.approx(seconds)])


@pytest.mark.parametrize(
    ("limit", "wait", "tries"), [(500, "43s", 1), (0, "9s", 1), (15, "13h2m5s", 1), (15, "50s", 3)]
)
def test_a_spent_quota_is_told_apart(start, waits, limit, wait, tries):
    server, model = start(providers.Gemini)
    server.script = [Fail(429, QUOTA.format(limit, wait))] * 9
    with pytest.raises(ModelError, match="quota (is|may be) used up"):
        model.chat("Hi")
    assert len(server.bodies) == tries


def test_many_threads_all_get_through_the_free_tier(start, monkeypatch):
    server, model = start(providers.FreeGemini)
    now, server.clock = 0.0, lambda: now

    def sleep(seconds):  # the server's clock moves only when a caller waits, however slow this machine is
        nonlocal now
        until = now + seconds
        time.sleep(seconds / 60)
        now = max(now, until)

    monkeypatch.setattr("agentcourse.models.hosted.sleep", sleep)
    assert all(reply.text for reply in parallel(model.chat, ["Hi"] * 47, workers=47))
    assert server.throttled > 0


def test_threads_share_one_client(served, monkeypatch):
    made, connect = [], served[1].connect
    monkeypatch.setattr(served[1], "connect", lambda: made.append(time.sleep(0.05)) or connect())
    assert len(set(parallel(lambda _: served[1].client, range(8), workers=8))) == len(made) == 1


@pytest.mark.parametrize(
    ("failure", "advice"),
    [
        (Fail(400, "You have reached your specified API usage limits."), "spend limit"),
        (Fail(400, "You have reached your specified workspace API usage limits."), "spend limit"),
        (Fail(403, "Your API key does not have permission to use the specified resource."), "no permission"),
        (Fail(403, "Country, region, or territory not supported"), "where you are"),
        (Fail(403, "Your API key was reported as leaked."), "key was refused"),
    ],
)
def test_advice_fits_and_a_fallback_may_take_over(served, failure, advice):
    served[0].script = [failure]
    run = Agent(served[1]).run("Hi")
    assert advice in run.error.partition("(It said")[0] and (run.stop_reason, len(served[0].bodies)) == (
        "unavailable",
        1,
    )


@pytest.mark.parametrize("on_text", [None, len])
@pytest.mark.parametrize(
    ("code", "stop"), [("invalid_prompt", "rejected"), ("bio_policy", "refused"), ("server_error", "done")]
)
def test_openais_failed_status_is_retried_only_when_that_can_help(start, code, stop, on_text):
    server, model = start(providers.OpenAI)
    failed = {"status": "failed", "error": {"code": code, "message": "No."}, "output": []}
    server.script = [[{"type": "response.failed", "response": failed}] if on_text else failed, "Fine."]
    assert Agent(model).run("Hi", on_text=on_text).stop_reason == stop


def test_openais_commentary_is_no_part_of_the_answer_but_goes_back(start):
    server, model = start(providers.OpenAI)
    reply = server.reply({}, Say("Seat 4."))
    aside = {**reply["output"][1], "phase": "commentary", "content": [{"type": "output_text", "text": "I will look."}]}
    reply["output"].insert(1, aside)
    server.script, pieces = [reply, server.events(reply)], []
    assert model.chat("Hi", on_text=None).text == "Seat 4."
    run = Agent(model).run("Hi", on_text=pieces.append)
    assert run.text == "".join(pieces) == "Seat 4."
    Agent(model).run("Thanks", history=run.messages)
    assert aside in server.bodies[-1]["input"]


def stopping(server, *reasons):
    """Make Claude's next replies end for these reasons."""
    reply, reasons = server.reply, list(reasons)
    server.reply = lambda body, say: {**reply(body, say), **({"stop_reason": reasons.pop(0)} if reasons else {})}


@pytest.mark.parametrize("on_text", [None, len])
def test_claudes_paused_turn_is_continued_and_paid_for(start, on_text):
    server, model = start(providers.Anthropic)
    stopping(server, "pause_turn", "pause_turn")
    server.script = ["One. ", "Two. ", "Three."]
    reply = model.send(Request([user("Hi")]), on_text)
    assert (reply.text, reply.usage.calls) == ("One. Two. Three.", 3)
    assert model.chat([user("Hi"), reply, user("Thanks")]).text and server.rejected == []


@pytest.mark.parametrize(
    ("reasons", "stop"),
    [
        (["schema_enforcement_failed"], "invalid"),
        (["model_context_window_exceeded"], "too_large"),
        (["pause_turn"] * 9, "truncated"),
    ],
)
def test_claudes_other_stops_are_named_and_run_no_tool(start, reasons, stop):
    server, model = start(providers.Anthropic)
    stopping(server, *reasons)
    server.script = [Say("Hmm.", calls=[("wind", {})])] * (stop == "invalid")
    run = Agent(model).run("Hi")
    assert (run.stop_reason, run.calls) == (stop, []) and len(server.bodies) <= 6


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("agentcourse.models.fallback.PATIENCE", 0.6)
    monkeypatch.setattr("agentcourse.models.waiting.NOTICE", 0.1)


@pytest.mark.parametrize(("kind", "pings"), [(providers.OpenAI, False), (providers.Compatible, True)])
def test_a_silent_provider_is_shown_and_left_after_one_wait(start, impatient, caplog, kind, pings):
    def keep_alive():
        while not over.wait(0.05):
            yield b": still here\n\n"

    (silent, first), (spare, _), over = start(kind), start(providers.Anthropic), threading.Event()
    assert first.chat("Load the SDK first.").text
    silent.respond = lambda path, body: keep_alive() if pings else over.wait(30) and {}
    assert get_model(f"{silent.model},{spare.model}").chat("Hi").text
    over.set()
    assert len(silent.bodies) == 2 and f"Still waiting for {first.name}" in caplog.text


def test_a_slow_provider_that_keeps_thinking_is_not_left(start, impatient):
    def thinking():
        for _ in range(16):
            time.sleep(0.05)
            yield b'data: {"choices": [{"delta": {"reasoning": "hmm"}}]}\n\n'
        yield b'data: {"choices": [{"delta": {"content": "Mine."}, "finish_reason": "stop"}]}\n\n'

    (slow, _), (spare, _) = start(providers.Compatible), start(providers.OpenAI)
    slow.script = [thinking()]
    assert (get_model(f"{slow.model},{spare.model}").chat("Hi").text, spare.bodies) == ("Mine.", [])


def test_a_fallbacks_answer_is_not_glued_to_half_of_another(start):
    (broken, _), (spare, _), pieces = start(providers.Compatible), start(providers.OpenAI), []
    broken.script, spare.script = [Say("Half a reply", cut_stream=True)], ["Whole."]
    agent = Agent(get_model(f"{broken.model},{spare.model}"))
    run = agent.run("Hi", on_text=pieces.append)
    assert (run.stop_reason, "".join(pieces)) == ("unavailable", "Half a reply")
    assert agent.resume(run).text == "Whole."
