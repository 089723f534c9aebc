import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from agentcourse import Agent
from agentcourse.agent import Subagent, Subagents
from agentcourse.models import ScriptedModel, call
from agentcourse.tracing import load_traces, trace
from agentcourse.ui.html import waterfall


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
