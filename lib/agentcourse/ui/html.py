"""HTML for notebooks. Every piece of text is escaped, and colours work on light and dark themes."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

from agentcourse.agent import Run
from agentcourse.models import Message
from agentcourse.plumbing.settings import redact
from agentcourse.tracing import Span, Trace

if TYPE_CHECKING:
    from agentcourse.research import Report
    from agentcourse.writing import Version

COLOURS = {"user": "#3b82f6", "assistant": "#10b981", "tool": "#f59e0b", "system": "#94a3b8", "error": "#ef4444"}
FOLD = 600  # characters of a tool result or a prompt that show unfolded


@dataclass
class Shown:
    """Something to look at: HTML in a notebook, text elsewhere."""

    html: str
    text: str

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return self.text


def safe(text: object) -> str:
    # Each dollar sign gets an element of its own, or the notebook would set the text between two as maths.
    return escape(redact(str(text))).replace("$", "<span>$</span>")


def block(inner: str, wrap: str = "anywhere") -> str:
    style = f"white-space:pre-wrap;overflow-wrap:{wrap};line-height:1.4"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{inner}</div>'


def note(text: str) -> str:
    return f'<div style="opacity:.65;font-size:.85em;line-height:1.6;overflow-wrap:anywhere">{safe(text)}</div>'


def heading(text: str) -> str:
    return f'<div style="margin:1em 0 .3em"><b>{safe(text)}</b></div>'


def card(inner: str, colour: str) -> str:
    style = f"border-left:3px solid {colour};background:{colour}14;padding:4px 10px;margin:4px 0;max-width:52em"
    return f'<div style="{style}">{inner}</div>'


def folded(summary: str, inner: str) -> str:
    body = f'<div style="margin-left:1.2em">{inner}</div>'
    return f'<details><summary style="cursor:pointer">{summary}</summary>{body}</details>'


def mark(text: str, colour: str = COLOURS["tool"]) -> str:
    return f'<span style="background:{colour}55">{safe(text)}</span>'


def message(shown: Message, inside: str = "") -> str:
    label: str = shown.answers.name if shown.answers else shown.role
    if shown.usage.calls:
        label += " · " + ("recorded" if shown.usage.recorded else "scripted" if shown.usage.scripted else "live")
    body = block(safe(shown.text))
    if shown.role != "assistant" and len(shown.text) > FOLD:
        body = folded(f"{safe(shown.text[:120])}… ({len(shown.text):,} characters)", body)
    calls = "".join(block(f"<code>{safe(call)}</code>") for call in shown.tool_calls)
    return card(note(label) + inside + body + calls, COLOURS["error" if shown.is_error else shown.role])


def version(shown: "Version") -> str:
    broken = "".join(note(f"{review.comment} {review.location}") for review in shown.broken)
    colour = COLOURS["error" if broken else "assistant"]
    return card(note(f"post_{shown.number}.md") + block(safe(shown.text)) + broken, colour)


def transcript(run: Run) -> str:
    parts = [block("<b>Plan</b>\n" + safe("\n".join(run.state["todos"])))] if run.state.get("todos") else []
    for each in run.messages:
        child = run.children.get(each.answers.id) if each.answers else None
        parts.append(message(each, folded(f"What {safe(child.agent.name)} did", transcript(child)) if child else ""))
    waiting = "".join(f" Waiting for a decision on {call}." for call in run.pending)
    return "".join(parts) + note(f"Stop reason: {run.stop_reason}. {run.error}{waiting}")


def table(rows: Iterable[Mapping[str, Any]]) -> Shown:
    """Show a list of dicts, with a column for each key."""
    rows = list(rows)
    header = list(dict.fromkeys(key for row in rows for key in row))
    values = [[row.get(key, "") for key in header] for row in rows]
    cells = [[f"{value:.2f}" if isinstance(value, float) else str(value) for value in row] for row in values]

    def line(tag: str, values: Sequence[str]) -> str:
        style = "text-align:left;vertical-align:top;max-width:36em;padding:.4em .6em"
        texts = [block(safe(value), "break-word") for value in values]  # or a narrow column would split its words
        return "<tr>" + "".join(f'<{tag} style="{style}">{text}</{tag}>' for text in texts) + "</tr>"

    body = line("th", header) + "".join(line("td", row) for row in cells)
    return Shown(f"<table>{body}</table>", "\n".join(" | ".join(row) for row in [header, *cells]))


def highlight(text: str, pieces: Iterable[str]) -> Shown:
    """Show a text with some pieces of it marked."""
    wanted = sorted(filter(None, set(pieces)), key=lambda piece: (-len(piece), piece))
    parts = re.split(f"({'|'.join(map(re.escape, wanted))})", text) if wanted else [text]
    return Shown(block("".join(mark(part) if n % 2 else safe(part) for n, part in enumerate(parts))), text)


def differences(before: str, after: str) -> tuple[str, str]:
    """Both texts, with what was removed and what was added marked."""
    old, new = re.findall(r"\S+\s*", before), re.findall(r"\S+\s*", after)
    left = right = ""
    for kind, a, b, c, d in difflib.SequenceMatcher(None, before.split(), after.split(), autojunk=False).get_opcodes():
        removed, added = "".join(old[a:b]), "".join(new[c:d])
        left += safe(removed) if kind == "equal" else mark(removed, COLOURS["error"])
        right += safe(added) if kind == "equal" else mark(added, COLOURS["assistant"])
    return block(left), block(right)


def report(shown: "Report") -> str:
    """A report in which each citation opens to its quotes, in the words around them."""
    from markdown_it import MarkdownIt

    # The report escapes all that came from a source or a model, and the parser lets no HTML through.
    body = MarkdownIt("commonmark", {"html": False}).enable("table").render(redact(shown.body()))
    body = re.sub(r"<(/?)h([12])>", lambda tag: f"<{tag[1]}h{int(tag[2]) + 2}>", body).replace("$", "<span>$</span>")
    parts = [f'<div class="tex2jax_ignore mathjax_ignore" style="max-width:52em">{body}</div>']
    for label, quotes in zip(shown.sources(), shown.cited.values(), strict=True):
        passages = dict.fromkeys(shown.library.holding(quote.source, quote.start) for quote in quotes)
        texts = [passage.text for passage in passages if passage] or [quote.text for quote in quotes]
        parts.append(folded(safe(label), highlight("\n\n".join(texts), [quote.text for quote in quotes]).html))
    return "".join(parts)


def waterfall(trace: Trace) -> str:
    """One bar for each span, placed by time. Each opens to its inputs and outputs."""
    begin = min((span.start for span in trace.spans), default=0)
    length = max((span.start + span.seconds - begin for span in trace.spans), default=0) or 1

    def row(span: Span, depth: int) -> str:
        kind = {"chat": "assistant", "execute_tool": "tool"}.get(
            span.attributes.get("gen_ai.operation.name", ""), "user"
        )
        left, width = 100 * (span.start - begin) / length, max(100 * span.seconds / length, 0.5)
        bar = f"display:block;height:.8em;margin:.4em 0 0 {left:.1f}%;width:{width:.1f}%"
        facts = [f"{span.seconds:.3f} s" + " (replayed)" * bool(span.attributes.get("course.replayed"))]
        facts += [f"{span.tokens:,} tokens"] * bool(span.tokens) + ["error"] * bool(span.error)
        colour = COLOURS["error" if span.error else kind]
        summary = (
            '<span style="display:inline-grid;grid-template-columns:4fr 3fr 4fr;gap:.5em;width:min(92%,58em)">'
            f'<span style="margin-left:{depth}em;overflow-wrap:anywhere">{safe(span.name)}</span>'
            f'<span><span style="{bar};background:{colour}"></span></span><span>{safe(", ".join(facts))}</span></span>'
        )
        details = {**({"error": span.error} if span.error else {}), **span.attributes}
        inner = "".join(block(f"<b>{safe(key)}</b> {safe(value)}") for key, value in details.items())
        return folded(summary, inner) + "".join(row(child, depth + 1) for child in trace.children(span))

    return "".join(row(root, 0) for root in trace.children(None))
