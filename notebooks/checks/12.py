from agentcourse.teaching.checks import exercise, expect
from agentcourse.tracing import Span, Trace


def span(name, parent=None, start=0, seconds=1, tokens=0, error=""):
    return Span(name, name, parent, "t", start, seconds, error, {"gen_ai.usage.input_tokens": tokens})


@exercise("12.1")
def _(branch_tokens):
    spans = [span("agent"), span("chat", "agent", tokens=10), span("task", "agent"), span("inner", "task", tokens=5)]
    for each, tokens in zip(spans, [15, 10, 5, 5], strict=True):
        expect(f"In agent > (chat: 10, task > inner: 5), for {each.name}:", branch_tokens(Trace(spans), each), tokens)


@exercise("12.2")
def _(root_cause):
    spans = [span("late", "agent", 5, error="!"), span("search", "task", 2, error="!"), span("fine", "search", 3)]
    spans += [span("task", "agent", 1, error="!"), span("agent", error="!")]
    found = root_cause(Trace(spans))
    expect("When search fails inside task, and another span fails later:", found and found.name, "search")
    expect("With no errors:", root_cause(Trace([span("agent")])), None)


@exercise("12.3")
def _(busy_seconds):
    for times, busy in [([(0, 2), (5, 1)], 3), ([(1, 3), (0, 2)], 4), ([(0, 10), (1, 2), (4, 2)], 10), ([], 0)]:
        spans = [span("s", start=start, seconds=seconds) for start, seconds in times]
        expect(f"For (start, seconds) of {times}:", busy_seconds(spans), busy)
