"""Anthropic, through the Messages API."""

from dataclasses import replace
from itertools import groupby
from typing import Any

from agentcourse.models.base import OnText
from agentcourse.models.hosted import THINKING_ROOM, Hosted
from agentcourse.models.messages import Json, Message, Request, ToolCall, Usage, arguments_object, digest
from agentcourse.models.schema import closed
from agentcourse.plumbing.settings import setting

FINISHES: dict[str, Any] = {
    "end_turn": "done",
    "tool_use": "done",
    "stop_sequence": "done",
    "refusal": "refused",
    "pause_turn": "paused",
    "schema_enforcement_failed": "invalid",
    "model_context_window_exceeded": "too_large",
}


class Anthropic(Hosted):
    provider = "anthropic"

    def connect(self) -> Any:
        import anthropic

        base_url = setting("ANTHROPIC_BASE_URL", "https://api.anthropic.com")
        return anthropic.Anthropic(api_key=self.key, base_url=base_url, timeout=self.timeout, max_retries=0)

    def call(self, request: Request, on_text: OnText) -> Message:
        from anthropic import transform_schema

        # A reply that Claude paused goes back as it came, and what follows is joined to it.
        last = request.messages[-1]
        begun = last.signed.blocks if last.finish == "paused" and last.signed else []
        turns, prefix = self.encode(replace(request, messages=request.messages[:-1]) if begun else request)
        body: Json = {
            "model": self.model_id,
            "messages": turns + [{"role": "assistant", "content": begun}] * bool(begun),
            "max_tokens": request.max_tokens + THINKING_ROOM,
            "cache_control": {"type": "ephemeral"},  # caching is opt-in here, unlike at the other two
        }
        if request.system:
            body["system"] = request.system
        if request.tools:
            body["tools"] = [
                {"name": spec["name"], "description": spec["description"], "input_schema": spec["parameters"]}
                for spec in request.tools
            ]
        if request.web:
            body["tools"] = [{"type": "web_search_20250305", "name": "web_search", "max_uses": 2}]
        if request.schema:
            shape = {"type": "json_schema", "schema": transform_schema(closed(request.schema))}
            body["output_config"] = {"format": shape}
        if not on_text:
            return self.decode(self.client.messages.create(**body).to_dict(), prefix, begun)
        with self.client.messages.stream(**body) as stream:
            for event in stream:
                on_text(event.text if event.type == "text" else "")
            return self.decode(stream.get_final_message().to_dict(), prefix, begun)

    def encode(self, request: Request) -> tuple[list[Json], str]:
        """Claude signs its thinking over everything before it, so a running digest says which may go back."""
        turns = []
        prefix = digest(request.system, list(request.tools))
        for from_model, group in groupby(request.messages, lambda message: message.role == "assistant"):
            content = [block for each in group for block in self.signed_blocks(each, prefix) or _blocks(each)]
            turns.append({"role": "assistant" if from_model else "user", "content": content})
            prefix = digest(prefix, content)
        return turns, prefix

    def decode(self, data: Json, prefix: str, begun: list[Json]) -> Message:
        if not data.get("stop_reason"):
            raise ConnectionError("the stream ended before the reply did")
        # Claude rejects an empty text block, even one of its own.
        blocks = [block for block in begun + data["content"] if block["type"] != "text" or block["text"].strip()]
        blocks = [{key: value for key, value in block.items() if key != "parsed_output"} for block in blocks]
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        calls = tuple(ToolCall(b["id"], b["name"], b["input"]) for b in blocks if b["type"] == "tool_use")
        used = data["usage"]
        read, written = used.get("cache_read_input_tokens") or 0, used.get("cache_creation_input_tokens") or 0
        usage = Usage(used["input_tokens"] + read + written, used["output_tokens"], read, written)
        finish = FINISHES.get(data["stop_reason"], "truncated")
        return self.sign(Message("assistant", text, calls, usage=usage, finish=finish), blocks, prefix)


def _blocks(message: Message) -> list[Json]:
    if asked := message.answers:
        return [{"type": "tool_result", "tool_use_id": asked.id, "content": message.text, "is_error": message.is_error}]
    calls = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": arguments_object(call)}
        for call in message.tool_calls
    ]
    return [{"type": "text", "text": message.text}] * bool(message.text.strip()) + calls
