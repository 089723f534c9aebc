"""Gemini, through the Interactions API."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from agentcourse.models.base import OnText
from agentcourse.models.failures import Reported
from agentcourse.models.hosted import THINKING_ROOM, Hosted
from agentcourse.models.messages import Json, Message, Request, ToolCall, Usage, parse_arguments
from agentcourse.plumbing.settings import setting


class Gemini(Hosted):
    provider = "gemini"

    def connect(self) -> Any:
        from google import genai
        from google.genai.types import HttpOptions, HttpRetryOptions

        options = HttpOptions(
            base_url=setting("GOOGLE_GEMINI_BASE_URL") or None,
            timeout=int(self.timeout * 1000),
            retry_options=HttpRetryOptions(attempts=1),
        )
        return genai.Client(api_key=self.key, http_options=options)

    def call(self, request: Request, on_text: OnText) -> Message:
        body: Json = {
            "model": self.model_id,
            "input": self.encode(request.messages),
            "generation_config": {"max_output_tokens": request.max_tokens + THINKING_ROOM},
            "store": False,
            "automatic_continuation": False,  # each continuation is billed again, outside the spending cap
        }
        if request.system:
            body["system_instruction"] = request.system
        if request.tools:
            body["tools"] = [{"type": "function", **spec} for spec in request.tools]
        if request.web:
            body["tools"] = [{"type": "google_search"}]
        if request.video:
            body["input"][-1]["content"].insert(0, {"type": "video", "uri": request.video})
        if request.schema:
            body["response_format"] = {"type": "text", "mime_type": "application/json", "schema": request.schema}
        if not on_text:
            return self.decode(plain(self.client.interactions.create(**body)))
        with self.client.interactions.create(**body, stream=True) as events:
            return self.decode(_gather(map(plain, events), on_text))

    def encode(self, messages: Sequence[Message]) -> list[Json]:
        """Gemini refuses a function call without its signature, so any other model's calls go in as text."""
        steps, own_calls = [], set()
        for message in messages:
            if blocks := self.signed_blocks(message):
                steps += blocks
                own_calls |= {call.id for call in message.tool_calls}
            elif (asked := message.answers) and asked.id in own_calls:
                result = {"call_id": asked.id, "name": asked.name, "result": message.text, "is_error": message.is_error}
                steps.append({"type": "function_result", **result})
            else:
                text = f"Result of {asked}:\n{message.text}" if asked else str(message)
                kind = "model_output" if message.role == "assistant" else "user_input"
                steps.append({"type": kind, "content": [{"type": "text", "text": text}]})
        return steps

    def decode(self, data: Json) -> Message:
        steps, used = data.get("steps", []), data.get("usage", {})
        parts = [part for step in steps if step["type"] == "model_output" for part in step.get("content", [])]
        text = "".join(part.get("text", "") for part in parts)
        calls = tuple(ToolCall(s["id"], s["name"], s["arguments"]) for s in steps if s["type"] == "function_call")
        output = used.get("total_output_tokens", 0) + used.get("total_thought_tokens", 0)
        usage = Usage(used.get("total_input_tokens", 0), output, used.get("total_cached_tokens", 0))
        finish: Any = "done" if data["status"] in ("completed", "requires_action") else "truncated"
        errors = str([*data.get("errors", []), *(step["error"] for step in steps if "error" in step)])
        if re.search("safety|block|prohibit|recitation", errors, re.IGNORECASE):
            text, finish = errors, "refused"
        elif data["status"] == "failed":
            raise Reported(next(iter(data.get("errors", [])), errors))
        return self.sign(Message("assistant", text, calls, usage=usage, finish=finish), steps)


def plain(reply: Any) -> Json:
    return dict(reply.model_dump(mode="json", by_alias=True, exclude_none=True))


def _gather(events: Iterable[Json], on_text: Callable[[str], object]) -> Json:
    """Put a stream together into the shape of a whole interaction."""
    steps: dict[int, Json] = {}
    arguments: dict[int, str] = {}
    for event in events:
        on_text("")
        match event:
            case {"event_type": "step.start", "index": index, "step": step}:
                steps[index] = step
                for part in step.get("content", []):
                    on_text(part.get("text", ""))
            case {"index": index, "delta": {"type": "text", "text": text}}:
                content = steps[index].setdefault("content", [])
                content[:] = [{"type": "text", "text": "".join(part["text"] for part in content) + text}]
                on_text(text)
            case {"index": index, "delta": {"type": "thought_signature", "signature": signature}}:
                steps[index]["signature"] = signature
            case {"index": index, "delta": {"type": "arguments_delta", "arguments": piece}}:
                arguments[index] = arguments.get(index, "") + piece
            case {"event_type": "error"}:
                return {"status": "failed", "errors": [event.get("error")]}
            case {"event_type": "interaction.completed", "interaction": interaction}:
                for index, text in arguments.items():
                    steps[index]["arguments"] = parse_arguments(text)
                return {"steps": list(steps.values()), **interaction}
    raise ConnectionError("the stream ended before the reply did")
