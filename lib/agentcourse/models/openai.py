"""OpenAI, through the Responses API."""

from typing import Any

from agentcourse.models.base import OnText
from agentcourse.models.failures import CODES, Reported
from agentcourse.models.hosted import THINKING_ROOM, Hosted
from agentcourse.models.messages import (
    Json,
    Message,
    Request,
    ToolCall,
    Usage,
    arguments_text,
    parse_arguments,
)
from agentcourse.models.schema import closed
from agentcourse.plumbing.settings import setting

ASIDE = "commentary"  # the phase of a message that says what the model is about to do, and is no answer


class OpenAI(Hosted):
    provider = "openai"

    def connect(self) -> Any:
        import openai

        base_url = setting("OPENAI_BASE_URL", "https://api.openai.com/v1")
        return openai.OpenAI(api_key=self.key, base_url=base_url, timeout=self.timeout, max_retries=0)

    def call(self, request: Request, on_text: OnText) -> Message:
        from openai import Stream

        body: Json = {
            "model": self.model_id,
            "input": [item for message in request.messages for item in self.encode(message)],
            "max_output_tokens": request.max_tokens + THINKING_ROOM,
            "store": False,
        }
        if request.system:
            body["instructions"] = request.system
        if request.tools:
            body["tools"] = [{"type": "function", "strict": False, **spec} for spec in request.tools]
        if request.web:
            body |= {"tools": [{"type": "web_search"}], "max_tool_calls": 2}
        if request.schema:
            shape = {"type": "json_schema", "name": "out", "strict": True, "schema": closed(request.schema)}
            body["text"] = {"format": shape}
        if not on_text:
            return self.decode(self.client.post("/responses", body=body, cast_to=object))
        options = {"cast_to": object, "stream": True, "stream_cls": Stream[object]}
        items, phase = [], None
        with self.client.post("/responses", body={**body, "stream": True}, **options) as events:
            for event in events:
                on_text(event["delta"] if event["type"] == "response.output_text.delta" and phase != ASIDE else "")
                if event["type"] == "response.output_item.added":
                    phase = event["item"].get("phase")
                elif event["type"] == "error":
                    raise Reported(event)
                elif event["type"] == "response.output_item.done":  # only this event has the final reasoning
                    items.append(event["item"])
                elif event["type"] in ("response.completed", "response.incomplete", "response.failed"):
                    return self.decode({**event["response"], "output": items or event["response"].get("output")})
        raise ConnectionError("the stream ended before the reply did")

    def encode(self, message: Message) -> list[Json]:
        if message.answers:
            return [{"type": "function_call_output", "call_id": message.answers.id, "output": message.text}]
        if blocks := self.signed_blocks(message):
            return blocks
        calls = [
            {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments_text(call)}
            for call in message.tool_calls
        ]
        return [{"type": "message", "role": message.role, "content": message.text}] * bool(message.text) + calls

    def decode(self, data: Json) -> Message:
        if data["status"] == "failed":
            error = data.get("error") or {"code": "server_error"}
            raise Reported(error, CODES.get(error.get("code", ""), 400))
        items, used = data["output"], data["usage"]
        messages = [item for item in items if item["type"] == "message"]
        parts = [part for item in messages if item.get("phase") != ASIDE for part in item["content"]]
        asides = [part.get("text", "") for item in messages if item.get("phase") == ASIDE for part in item["content"]]
        calls = tuple(
            ToolCall(item["call_id"], item["name"], parse_arguments(item["arguments"]))
            for item in items
            if item["type"] == "function_call"
        )
        cache = used.get("input_tokens_details") or {}
        usage = Usage(
            used["input_tokens"],
            used["output_tokens"],
            cache.get("cached_tokens") or 0,
            cache.get("cache_write_tokens") or 0,
        )
        cut = (data.get("incomplete_details") or {}).get("reason")
        finish: Any = "truncated" if data["status"] == "incomplete" else "done"
        if cut == "content_filter" or any(part["type"] == "refusal" for part in parts):
            finish = "refused"
        text = "".join(part.get("text") or part.get("refusal") or "" for part in parts)
        reply = Message("assistant", text, calls, usage=usage, finish=finish, thinking="\n".join(asides))
        return self.sign(reply, items)
