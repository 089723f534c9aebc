import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

import providers
from agentcourse import Agent, get_model
from agentcourse.agent import Subagent, Subagents
from agentcourse.models import ScriptedModel, call
from agentcourse.tracing import load_traces, trace
from agentcourse.ui.html import waterfall
from contract import BOTH, QUESTION, wind


def test_spans_nest_across_threads_and_are_saved(tmp_path):
    worker = Subagent("worker", "", "", [], ScriptedModel(lambda request: "<b>done</b>"))
    model = ScriptedModel([call("task", agent="worker", job=job) for job in "ab"] + [call("missing")], "ok")
    with trace("job", thread="t") as found:
        run = Agent(model, middleware=[Subagents([worker])]).run("Go")

    def shape(span):
        return span.name, sorted(map(shape, found.children(span)))

    chat = ("chat scripted", [])
    task = ("execute_tool task", [("invoke_agent worker", [chat])])
    assert [*map(shape, found.children(None))] == [
        ("job", [("invoke_agent agent", [chat, chat, ("execute_tool missing", []), task, task])])
    ]
    assert sum(span.tokens for span in found.spans) == run.usage.tokens
    assert [span.name for span in found.spans if span.error] == ["execute_tool missing"]
    assert sorted(span.id for span in load_traces()[0].spans) == sorted(span.id for span in found.spans)
    assert "<b>done" not in waterfall(found)


def test_spans_reach_an_otlp_endpoint_with_its_headers(monkeypatch):
    received = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            batch = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["content-length"])))
            received.append(
                (self.path, self.headers["project"], [s.name for s in batch.resource_spans[0].scope_spans[0].spans])
            )
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Collector) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "project=course")
        with trace("job"):
            ScriptedModel("ok").chat("Hi")
    assert received == [("/v1/traces", "course", ["chat scripted", "job"])]


def test_attributes_follow_the_conventions_and_name_the_model_that_answered(start):
    (down, _), (server, gemini) = start(providers.OpenAI), start(providers.Gemini)
    down.script, server.script = [providers.Fail(401)], [BOTH, "Windy."]
    with trace("job") as found:
        run = Agent(get_model("openai,gemini"), [wind]).run(QUESTION)
    first, last = [span.attributes for span in found.spans if span.name.startswith("chat")]
    assert (first["gen_ai.provider.name"], first["gen_ai.request.model"]) == ("gcp.gemini", gemini.model_id)
    assert [each["gen_ai.response.finish_reasons"] for each in (first, last)] == [["tool_call"], ["stop"]]
    ids = [call.id for call in run.calls]
    assert [part["id"] for part in json.loads(first["gen_ai.output.messages"])[0]["parts"]] == ids
    assert [each["parts"][0]["id"] for each in json.loads(last["gen_ai.input.messages"])[2:]] == ids
    assert {span.attributes.get("gen_ai.tool.call.id") for span in found.spans} == {None, *ids}


def test_a_trace_grows_in_step_with_its_run_and_holds_every_message(tmp_path):
    def size(steps):
        model = ScriptedModel(lambda request: call("wind", harbour=f"Port {len(request.messages)} " + "x" * 200))
        with trace("job", tmp_path / str(steps)) as found:
            run = Agent(model, [wind], max_steps=steps, max_tokens=10**9).run("Go")
        sent = "".join(span.attributes.get("gen_ai.input.messages", "") for span in found.spans)
        assert all(each.id in sent for each in run.calls[:-1])
        return sum(path.stat().st_size for path in (tmp_path / str(steps)).rglob("*.jsonl"))

    assert size(120) < 3.3 * size(40)


def test_a_trace_that_was_cut_short_costs_only_its_last_span(tmp_path):
    for name in "ab":
        with trace(name):
            ScriptedModel("ok").chat("Hi")
    cut = next((tmp_path / ".traces").iterdir())
    cut.write_bytes(cut.read_bytes()[:-20])
    cut.with_name("empty.jsonl").touch()
    assert sorted(len(each.spans) for each in load_traces()) == [1, 2]
    assert all("chat scripted" in waterfall(each) for each in load_traces())


def test_a_trace_stays_in_its_folder_when_the_work_moves(tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    with trace("job"):
        monkeypatch.chdir("elsewhere")
    assert len(load_traces(tmp_path)) == 1
