"""OpenTelemetry spans for model calls, tool calls and agents. Outside `trace()`, nothing is recorded."""

import json
import uuid
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agentcourse.files import check_format
from agentcourse.plumbing.private import hide_secrets
from agentcourse.plumbing.settings import log, setting

FORMAT = 1
_active: ContextVar[tuple[Any, str] | None] = ContextVar("tracer and thread", default=None)
_kept: ContextVar[set[Hashable]] = ContextVar("what the trace already holds")
_attributes: ContextVar[dict[str, Any]] = ContextVar("the open span's attributes")


@dataclass
class Span:
    name: str
    id: str
    parent: str | None
    trace: str
    start: float
    seconds: float
    error: str
    attributes: dict[str, Any] = field(repr=False)

    @property
    def tokens(self) -> int:
        return sum(self.attributes.get(f"gen_ai.usage.{side}_tokens", 0) for side in ("input", "output"))


@dataclass(repr=False)
class Trace:
    spans: list[Span] = field(default_factory=list)

    def __repr__(self) -> str:
        def lines(parent: Span | None, indent: str) -> Iterator[str]:
            for child in self.children(parent):
                yield f"{indent}{child.name} {child.error}".rstrip()
                yield from lines(child, indent + "  ")

        return "\n".join(lines(None, ""))

    def children(self, parent: Span | None) -> list[Span]:
        if parent:
            found = [span for span in self.spans if span.parent == parent.id]
        else:  # a parent ends last, so a trace that was cut short has spans without theirs
            ids = {span.id for span in self.spans}
            found = [span for span in self.spans if span.parent not in ids]
        return sorted(found, key=lambda span: span.start)


@contextmanager
def span(name: str, describe: Callable[[], dict[str, Any]] = dict) -> Iterator[dict[str, Any]]:
    """Time a block. Attributes come from `describe`, called only when tracing, and from the yielded dict."""
    attributes: dict[str, Any] = {}
    if not (active := _active.get()):
        yield attributes
        return
    from opentelemetry.trace import StatusCode

    tracer, thread = active
    # The SDK would copy an exception's text as it is; ours goes through `hide_secrets` first.
    with tracer.start_as_current_span(name, record_exception=False, set_status_on_exception=False) as current:
        attributes.update({"gen_ai.conversation.id": thread, **describe()})
        token = _attributes.set(attributes)
        try:
            yield attributes
        except BaseException as error:
            attributes["error"] = f"{type(error).__name__}: {error}"
            attributes["error.type"] = getattr(error, "reason", type(error).__name__)
            raise
        finally:
            _attributes.reset(token)
            if problem := attributes.pop("error", ""):
                current.set_status(StatusCode.ERROR, hide_secrets(problem))
            current.set_attributes({key: _attribute(value) for key, value in attributes.items()})


def _attribute(value: Any) -> Any:
    """OpenTelemetry takes numbers, strings and tuples of strings. All else goes as JSON."""
    if isinstance(value, int | float):
        return value
    if isinstance(value, tuple) and all(isinstance(each, str) for each in value):
        return tuple(map(hide_secrets, value))
    return hide_secrets(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str))


def annotate(attributes: dict[str, Any]) -> None:
    """Add to the span that is open, if there is one."""
    _attributes.get({}).update(attributes)


def is_new(content: Hashable) -> bool:
    """Whether this trace meets `content` for the first time."""
    new = content not in _kept.get()
    _kept.get().add(content)
    return new


@contextmanager
def trace(name: str, folder: str | Path = ".", thread: str = "") -> Iterator[Trace]:
    """Record a block as one trace in `folder/.traces/`. Traces with the same `thread` form a conversation."""
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import SpanProcessor, TracerProvider

    found = Trace()
    path = Path(folder).resolve() / ".traces" / f"{uuid.uuid4().hex}.jsonl"

    class Keep(SpanProcessor):
        def on_end(self, span: Any) -> None:
            done = Span(
                name=span.name,
                id=f"{span.context.span_id:016x}",
                parent=f"{span.parent.span_id:016x}" if span.parent else None,
                trace=f"{span.context.trace_id:032x}",
                start=span.start_time / 1e9,
                seconds=(span.end_time - span.start_time) / 1e9,
                error=span.status.description or "",
                attributes=json.loads(json.dumps(dict(span.attributes))),
            )
            found.spans.append(done)
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab", buffering=0) as file:
                file.write(json.dumps({"format": FORMAT, **vars(done)}).encode() + b"\n")

    provider = TracerProvider(resource=Resource.create({"service.name": "agent-course"}))
    provider.add_span_processor(Keep())
    if endpoint := setting("OTEL_EXPORTER_OTLP_ENDPOINT"):
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
        from opentelemetry.util.re import parse_env_headers

        headers = dict(parse_env_headers(setting("OTEL_EXPORTER_OTLP_HEADERS"), liberal=True))
        exporter = OTLPSpanExporter(endpoint=f"{endpoint.rstrip('/')}/v1/traces", headers=headers)
        provider.add_span_processor(BatchSpanProcessor(exporter))

    from opentelemetry import context

    token = _active.set((provider.get_tracer("agentcourse"), thread or path.stem))
    kept = _kept.set(set())
    outer = context.attach(context.Context())  # start a new root, whatever span the caller is in
    try:
        with span(name):
            yield found
    finally:
        context.detach(outer)
        _active.reset(token)
        _kept.reset(kept)
        provider.shutdown()


def load_traces(folder: str | Path = ".") -> list[Trace]:
    """The traces saved in a working folder, oldest first. A damaged line costs only its own span."""
    traces = []
    for path in (Path(folder) / ".traces").glob("*.jsonl"):
        lines = [line for line in path.read_bytes().splitlines() if line.strip()]
        spans = [span for line in lines if (span := _read_span(path, line))]
        if len(spans) < len(lines):
            log.warning(f"{len(lines) - len(spans)} of the {len(lines)} spans in {path.name} could not be read.")
        if spans:
            traces.append(Trace(spans))
    return sorted(traces, key=lambda found: min(span.start for span in found.spans))


def _read_span(path: Path, line: bytes) -> Span | None:
    try:
        saved = dict(json.loads(line))
        check_format(path, saved.pop("format", 1), FORMAT)
        return Span(**saved)
    except (ValueError, TypeError):
        return None
