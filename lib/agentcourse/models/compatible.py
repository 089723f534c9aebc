"""Any server that speaks Chat Completions: Ollama, vLLM, LM Studio, and the embedded model."""

import ipaddress
import json
import math
import re
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from agentcourse.errors import CourseError, ModelError
from agentcourse.models.base import Model, OnText
from agentcourse.models.completions import alternating, chunks_of, decode, encode, extras_of, gather
from agentcourse.models.failures import Reported
from agentcourse.models.hosted import THINKING_ROOM, Hosted
from agentcourse.models.markup import AnswerOnly
from agentcourse.models.messages import Json, Message, Request, Usage
from agentcourse.models.schema import describe
from agentcourse.models.windows import Window, ask_window
from agentcourse.plumbing.settings import number, setting

OPTIONAL = ("stream_options", "parallel_tool_calls", "logprobs", "top_logprobs")  # dropped if the server objects
LEAST_REPLY = 200  # tokens that a prompt must leave free


class Compatible(Hosted):
    provider = "compatible"
    thinking_share = 0.25  # of the window, on top of the reply, for a model that reasons first
    stops_at_repeat = False  # end a streamed reply when it makes the same call twice

    def __init__(self, model_id: str, base_url: str = "", key: str = "") -> None:
        super().__init__(model_id)
        self.base_url = base_url or setting("COURSE_BASE_URL")
        if not model_id or not self.base_url.startswith(("http://", "https://")):
            raise CourseError(
                "Set COURSE_MODEL=compatible:<model id> and COURSE_BASE_URL, such as http://localhost:11434/v1."
            )
        self.key = key or setting("COURSE_API_KEY", "none")
        self.chosen_window = int(number("COURSE_WINDOW", 0))
        self.timeout = number("COURSE_TIMEOUT", 900)  # a laptop can take minutes over a long prompt
        self._has_answered = self._thinks_unopened = False

    @cached_property
    def served(self) -> Window:
        return ask_window(self.client, self.base_url, self.model_id)

    @property
    def window(self) -> int:
        """COURSE_WINDOW cannot make a server hold more than it does."""
        if self.chosen_window and self.served.sure:
            return min(self.chosen_window, self.served.tokens)
        return self.chosen_window or self.served.tokens or Model.window

    @window.setter
    def window(self, tokens: int) -> None:
        self.chosen_window = tokens

    def connect(self) -> Any:
        # One POST needs no SDK, and importing OpenAI's takes longer than all the rest of a command.
        import httpx2

        return httpx2.Client(
            headers={"Authorization": f"Bearer {self.key}"},
            timeout=self.timeout,
            follow_redirects=True,
            limits=httpx2.Limits(max_connections=None),
            mounts={"all://localhost": None, "all://127.0.0.1": None},  # a proxy cannot reach this machine
        )

    @cached_property
    def free(self) -> bool:
        """A server on your own machine or network sends no bill. Any other may, so the cap covers it."""
        host = urlsplit(self.base_url).hostname or ""
        try:
            return ipaddress.ip_address(host).is_private
        except ValueError:
            return host == "localhost" or host.endswith(".local")

    def price(self, usage: Usage) -> float:
        return 0.0 if self.free else super().price(usage)

    def worst_cost(self, request: Request) -> float:
        return 0.0 if self.free else super().worst_cost(request)

    def body(self, request: Request) -> Json:
        instructions = request.system
        thinking = min(int(self.thinking_share * self.window), 32_768 if self.free else THINKING_ROOM)
        body: Json = {"model": self.model_id, "max_tokens": request.max_tokens + thinking}
        if request.schema:
            instructions = f"{instructions}\n\nReply in JSON with these fields:\n{describe(request.schema)}".strip()
            body["response_format"] = {"type": "json_schema", "json_schema": {"name": "out", "schema": request.schema}}
        if request.tools:
            body["tools"] = [{"type": "function", "function": spec} for spec in request.tools]
            body["parallel_tool_calls"] = True
        if request.yes_or_no and self.free:  # some hosted gateways refuse a request that asks for probabilities
            body |= {"logprobs": True, "top_logprobs": 10}
        opening = [{"role": "system", "content": instructions}] if instructions else []
        turns = [encode(message, self.signed_blocks(message)) for message in request.messages]
        return {**body, "messages": opening + turns}

    def call(self, request: Request, on_text: OnText) -> Message:
        self.check_fit(request)
        body = self.body(request) | ({"stream": True, "stream_options": {"include_usage": True}} if on_text else {})
        answer = AnswerOnly(on_text or len, bool(request.tools), self._thinks_unopened)
        data = self.post(body, answer)
        reply, extras = decode(data, request), extras_of(data)
        if not self._has_answered and not self.served.sure:
            vars(self).pop("served", None)  # the model is loaded now, so the server may know more
        self._has_answered = True
        self.check_fit(request, reply.usage.input_tokens)
        written = data["choices"][0]["message"].get("content")
        if reply.thinking and str(written).lstrip().startswith(reply.thinking):
            self._thinks_unopened = True  # so the next stream is held back until its thinking ends
        answer.finish(reply.text)
        if any(extras) and request.tools:  # reasoning is wanted back only where tools are in play
            return self.sign(reply, extras)
        return reply

    def post(self, body: Json, on_text: AnswerOnly) -> Json:
        with self.client.stream("POST", self.url, json=body) as response:
            if response.is_success and "event-stream" in response.headers.get("content-type", ""):
                return gather(chunks_of(response.iter_bytes()), on_text, self.stops_at_repeat)
            said = response.read().decode(errors="replace")
        if response.is_success:
            return dict(json.loads(said))
        if response.status_code in (400, 422, 500) and (simpler := _without_objection(body, said)) != body:
            return self.post(simpler, on_text)
        raise Reported(said, response.status_code, response.headers)

    @cached_property
    def url(self) -> Any:
        import httpx2

        return httpx2.URL(f"{self.base_url.rstrip('/')}/chat/completions")

    def check_fit(self, request: Request, read: int = 0) -> None:
        """Ollama and LM Studio cut a prompt that is too long, and answer as if nothing had happened."""
        size = request.estimated_tokens()

        def overflows() -> bool:
            knows = self.served.enlarge and (self.served.sure or (read and not self.chosen_window))
            return bool(knows) and max(size + LEAST_REPLY, read + 1) >= self.served.tokens

        if overflows():
            vars(self).pop("served", None)  # it may have been restarted with a larger window since we asked
        # A cut prompt is counted as the window or half of it, give or take a few tokens, and those are powers of two.
        cut = read > 1000 and abs(read - 2 ** round(math.log2(read))) <= 4 and size > 1.5 * read
        if (cut and (self.served.enlarge or not self.served.sure)) or overflows():
            held = f"{self.served.tokens:,}" if self.served.tokens else "fewer"
            problem = f"the request is too large: about {size:,} tokens, and the server's context window holds {held}."
            advice = self.served.enlarge or "Give the model a larger window on the server."
            raise ModelError("too_large", f"{self.name}: {problem} It would be cut in silence. {advice}")

    def missing_advice(self) -> str:
        return "Pull or load it, or set COURSE_MODEL=compatible:<its id>. COURSE_BASE_URL usually ends in /v1."

    def outage_advice(self) -> str:
        return f"Check that the server runs at COURSE_BASE_URL. {super().outage_advice()}"


def _without_objection(body: Json, said: str) -> Json:
    """The request without what the server named in its refusal, where we can do without it."""
    if re.search(r"use .?max_completion_tokens", said, re.IGNORECASE):
        return {"max_completion_tokens" if key == "max_tokens" else key: value for key, value in body.items()}
    if re.search("roles must alternate|system role not supported", said, re.IGNORECASE):  # Gemma's and Mistral's
        return {**body, "messages": alternating(body["messages"])}
    # vLLM refuses a reply limit that the window has no room for. Without one, it takes the room that is left.
    no_room = "context length" in said and re.search(r"max_tokens|in the completion|output tokens", said)
    named = [key for key in OPTIONAL if key.removeprefix("top_") in said] + ["max_tokens"] * bool(no_room)
    return {key: value for key, value in body.items() if key not in named}
