"""The course's model behind the APIs of OpenAI, Gemini and Anthropic, so that their SDKs can run with no key.

It knows text, function calls and JSON schemas, which is what lesson 17 sends. It does not stream.
"""

import json
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from agentcourse.agent.bridge import in_thread
from agentcourse.errors import CourseError
from agentcourse.models.base import Model, OnText
from agentcourse.models.messages import Json, Message, Request, ToolCall, Usage, parse_arguments, user
from agentcourse.models.openai import OpenAI
from agentcourse.models.schema import tidy
from agentcourse.teaching.serving import serving


@dataclass
class Api:
    """What a client needs, and what the endpoint has seen."""

    url: str = ""
    key: str = field(default_factory=secrets.token_hex, repr=False)  # the model behind it may cost money
    model: str = "course"
    requests: list[Json] = field(default_factory=list, repr=False)
    times: list[tuple[float, float]] = field(default_factory=list, repr=False)  # when each came, and was answered


@contextmanager
def endpoint(model: Model, max_requests: int = 8) -> Iterator[Api]:
    """Serve `model` to this machine for the length of a `with` block. The limit ends a client's endless loop."""
    api = Api()

    async def handle(http: Any) -> JSONResponse:
        came = time.perf_counter()
        if not any(api.key in value for value in http.headers.values()):
            return _error(401, "Give the client `api.key` as its key.")
        if not (write := WRITERS.get(http.url.path.rpartition("/")[2])):
            return _error(404, f"This endpoint has only {', '.join(WRITERS)}.")
        try:
            request = _read(body := await http.json())
        except (LookupError, TypeError, ValueError, AttributeError, CourseError) as error:
            return _error(400, f"This endpoint takes text and function calls, with no streaming ({error!r}).")
        if len(api.requests) >= max_requests:
            return _error(400, f"This endpoint has answered its {max_requests} requests. Raise its max_requests.")
        api.requests.append(body)
        try:
            reply = await in_thread(lambda: _answer(model, request))
        except CourseError as error:
            return _error(400, str(error))
        api.times.append((came, time.perf_counter()))
        return _reply({"id": f"reply_{len(request.messages)}", "model": api.model, **write(reply)})

    with serving(Starlette(routes=[Route("/{path:path}", handle, methods=["POST"])])) as api.url:
        yield api


class Through(OpenAI):
    """The course's own OpenAI adapter, as a client of the endpoint. The model behind that does the counting."""

    def __init__(self, api: Api) -> None:
        import openai

        super().__init__(api.model)
        self.client = openai.OpenAI(base_url=f"{api.url}/v1", api_key=api.key)

    def worst_cost(self, request: Request) -> float:
        return 0.0

    def complete(self, request: Request, on_text: OnText) -> Message:
        return replace(self.call(request, None), usage=Usage())


def _reply(body: Json, status: int = 200) -> JSONResponse:
    # An async client that nobody closes would close an idle connection when it is collected. By then its event
    # loop may be gone, and a traceback lands in whichever cell is running.
    return JSONResponse(body, status, {"Connection": "close"})


def _error(status: int, message: str) -> JSONResponse:
    return _reply({"error": {"code": status, "message": message}}, status)


def _answer(model: Model, request: Request) -> Message:
    if request.tools and request.schema:  # a small model that is held to a schema cannot call tools, so ask in turn
        reply = model.send(replace(request, schema=None))
        if not reply.tool_calls:
            again = [*request.messages, reply, user("Give that answer as JSON.")]
            typed = model.send(replace(request, messages=again, tools=()))
            reply = replace(typed, usage=reply.usage + typed.usage)
    else:
        reply = model.send(request)
    calls = [replace(call, id=f"call_{len(request.messages)}_{n}") for n, call in enumerate(reply.tool_calls)]
    return replace(reply, tool_calls=tuple(calls))


def _text(content: Any) -> str:
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def _items(body: Json) -> Iterator[Json]:
    """The history as one flat list. Anthropic nests calls and results in messages, and the others do not."""
    if "messages" not in body:
        yield from [{"role": "user", "content": body["input"]}] if isinstance(body["input"], str) else body["input"]
    for message in body.get("messages", []):
        for block in [message] if isinstance(message["content"], str) else message["content"]:
            yield {**message, "content": [block]} if block.get("type") == "text" else block


def _read(body: Json) -> Request:
    if body.get("stream"):
        raise ValueError("stream")
    system = [_text(body[name]) for name in ("instructions", "system_instruction", "system") if body.get(name)]
    messages: list[Message] = []
    calls: dict[str, ToolCall] = {}
    for item in _items(body):
        kind = item.get("role") or item["type"]
        link = item.get("call_id") or item.get("tool_use_id") or item.get("id", "")
        if kind in ("function_call", "tool_use"):
            given = item["input" if kind == "tool_use" else "arguments"]
            calls[link] = ToolCall(link, item["name"], parse_arguments(given) if isinstance(given, str) else given)
            said = messages.pop() if messages[-1].role == "assistant" else Message("assistant")
            messages.append(replace(said, tool_calls=(*said.tool_calls, calls[link])))
        elif kind in RESULTS:
            messages.append(Message("tool", _text(item[RESULTS[kind]]), answers=calls[link]))
        elif kind in ("system", "developer"):
            system.append(_text(item["content"]))
        else:
            messages.append(Message(ROLES[kind], _text(item["content"])))
    tools = [
        {
            "name": each["name"],
            "description": each.get("description") or "",
            "parameters": tidy(each.get("input_schema") or each["parameters"]),
        }
        for each in body.get("tools", [])
    ]
    shape = body.get("response_format") or (body.get("text") or body.get("output_config") or {}).get("format") or {}
    return Request(messages, "\n\n".join(system), tools, tidy(shape["schema"]) if "schema" in shape else None)


def _tokens(reply: Message) -> Json:
    return {"input_tokens": reply.usage.input_tokens, "output_tokens": reply.usage.output_tokens}


def _openai(reply: Message) -> Json:
    content = [{"type": "output_text", "text": reply.text, "annotations": []}]
    items: list[Json] = [{"type": "message", "id": "msg", "role": "assistant", "content": content}] * bool(reply.text)
    for call in reply.tool_calls:
        arguments = call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)
        items.append({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments})
    usage = _tokens(reply) | {"total_tokens": reply.usage.tokens}
    return {"object": "response", "created_at": 0, "status": "completed", "output": items, "usage": usage}


def _gemini(reply: Message) -> Json:
    steps: list[Json] = [{"type": "model_output", "content": [{"type": "text", "text": reply.text}]}] * bool(reply.text)
    for call in reply.tool_calls:
        steps.append({"type": "function_call", "id": call.id, "name": call.name, "arguments": json.loads(call.as_json)})
    usage = {f"total_{name}": count for name, count in _tokens(reply).items()}
    return {"status": "requires_action" if reply.tool_calls else "completed", "steps": steps, "usage": usage}


def _anthropic(reply: Message) -> Json:
    blocks: list[Json] = [{"type": "text", "text": reply.text}] * bool(reply.text)
    for call in reply.tool_calls:
        blocks.append({"type": "tool_use", "id": call.id, "name": call.name, "input": json.loads(call.as_json)})
    stop = "tool_use" if reply.tool_calls else "end_turn"
    return {"type": "message", "role": "assistant", "content": blocks, "stop_reason": stop, "usage": _tokens(reply)}


WRITERS = {"responses": _openai, "interactions": _gemini, "messages": _anthropic}
RESULTS = {"function_call_output": "output", "function_result": "result", "tool_result": "content"}
ROLES: dict[str, Any] = {"user": "user", "user_input": "user", "assistant": "assistant", "model_output": "assistant"}
