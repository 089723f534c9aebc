"""What the adapters share: keys, prices, retries, and one plain message for each kind of failure."""

import re
import time
from dataclasses import replace
from functools import cached_property
from typing import Any

from agentcourse.errors import CourseError, ModelError
from agentcourse.models.base import Model, OnText
from agentcourse.models.messages import Json, Message, Request, Signed, Usage, digest
from agentcourse.settings import KEYS, key_name, log, number, redact, setting

PAUSES = (1.0, 4.0)  # seconds before the second and the third try
LONGEST_PAUSE = 65.0
THINKING_ROOM = 4096  # reasoning counts against a provider's output cap, so it gets room of its own
UNKNOWN_PRICE = (10.0, 50.0)  # per million tokens in and out: dear enough that the spending cap errs early
SEARCH_PRICE = 0.035  # dollars counted for a request that may search; on the high side, for the same reason
TOO_LARGE = r"request too large|context.{0,20}(length|window|size)|prompt is too long|token count.{0,40}exceeds"


class Hosted(Model):
    provider = ""

    def __init__(self, model_id: str) -> None:
        self.model_id = model_id
        self.name = f"{self.provider}:{model_id}"
        self.timeout = number("COURSE_TIMEOUT", 120)

    @cached_property
    def window(self) -> int:  # type: ignore[override]
        listing = self.listing(Usage())
        return int(number("COURSE_WINDOW", (listing and listing.model.context_window) or 128_000))

    def call(self, request: Request, on_text: OnText) -> Message:
        raise NotImplementedError

    @cached_property
    def key(self) -> str:
        if name := key_name(self.provider):
            return setting(name)
        raise ModelError(
            "unavailable",
            f"There is no key for {self.provider}. Put {KEYS[self.provider][-1]} in .env or in Colab's secrets, "
            "or set COURSE_MODEL=local.",
        )

    def complete(self, request: Request, on_text: OnText) -> Message:
        shown = False

        def show(text: str) -> None:
            nonlocal shown
            shown = True
            if on_text:
                on_text(text)

        pauses = iter(PAUSES)
        while True:
            try:
                reply = self.call(request, show if on_text else None)
                cost = self.price(reply.usage) + SEARCH_PRICE * request.web
                return replace(reply, usage=replace(reply.usage, calls=1, cost=cost))
            except CourseError:
                raise
            except Exception as error:
                failure, asked_wait = self.diagnose(error)
                pause = next(pauses, None)
                # Text that is already on screen cannot be taken back, so a broken stream is not retried.
                if asked_wait is None or pause is None or asked_wait > LONGEST_PAUSE or shown:
                    raise failure from None
                log.warning(f"{self.name} did not answer. Trying again in {max(pause, asked_wait):.0f} s.")
                time.sleep(max(pause, asked_wait))

    def diagnose(self, error: Exception) -> tuple[ModelError, float | None]:
        """Name the failure, and say how long to wait before a retry: None when waiting cannot help."""
        response = getattr(error, "response", None)
        status = getattr(response, "status_code", None)
        said = redact(f"{error} {getattr(error, 'body', None) or ''}")

        def failure(reason: str, advice: str) -> ModelError:
            return ModelError(reason, f"{self.name}: {advice} (It said: {redact(str(error))[:300]})")

        def mentions(pattern: str) -> bool:
            return bool(re.search(pattern, said, re.IGNORECASE))

        if status in (401, 403) or mentions(r"API key not valid|API_KEY_INVALID"):
            name = key_name(self.provider) if self.provider in KEYS else "COURSE_API_KEY"
            return failure("unavailable", f"the key was refused. Correct {name}; `course doctor` finds it."), None
        if status == 402 or mentions(r"insufficient_quota|credit balance"):
            return failure("unavailable", "the account has no credit. Add some, or set COURSE_MODEL=local."), None
        if status == 429 and mentions(r"per.?day"):
            return failure("unavailable", "today's quota is used up. Wait, or change COURSE_MODEL."), None
        if status == 404:
            return failure("unavailable", f"no such model. Set COURSE_MODEL={self.provider}:<a current id>."), None
        if status == 413 or mentions(TOO_LARGE):
            return failure("too_large", "the request is too large. Send less, or summarise the history."), None
        if status and 400 <= status < 500 and status not in (408, 409, 429):
            return failure("rejected", "the request was rejected."), None
        headers = getattr(response, "headers", {})
        asked = re.search(r"(?:^|retryDelay\W+)(\d+\.?\d*)", f"{headers.get('retry-after', '')} {said}")
        problem = "the rate limit was reached" if status == 429 else "it is down or cannot be reached"
        return failure("unavailable", f"{problem}. {self.outage_advice()}"), float(asked[1]) if asked else 0.0

    def outage_advice(self) -> str:
        return f"Try later, or name a fallback, such as COURSE_MODEL={self.name},local."

    def sign(self, reply: Message, blocks: list[Json], prefix: str = "") -> Message:
        return replace(reply, signed=Signed(digest(self.name, reply.seen(), prefix), blocks))

    def signed_blocks(self, message: Message, prefix: str = "") -> list[Json]:
        """The provider's own blocks for a message, unless it was edited since or came from another model."""
        intact = message.signed and message.signed.stamp == digest(self.name, message.seen(), prefix)
        return message.signed.blocks if message.signed and intact else []

    def listing(self, usage: Usage) -> Any:
        import genai_prices

        tokens = genai_prices.Usage(
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cache_read_tokens=usage.cached_tokens,
            cache_write_tokens=usage.cache_write_tokens,
        )
        try:
            provider = {"gemini": "google", "compatible": None}.get(self.provider, self.provider)
            return genai_prices.calc_price(tokens, self.model_id, provider_id=provider)
        except LookupError:
            return None

    def price(self, usage: Usage) -> float:
        if listing := self.listing(usage):
            return float(listing.total_price)
        return (usage.input_tokens * UNKNOWN_PRICE[0] + usage.output_tokens * UNKNOWN_PRICE[1]) / 1e6

    def worst_cost(self, request: Request) -> float:
        # Twice the estimate, because code and figures take more tokens than prose.
        unseen = 30_000 * request.web + 400_000 * bool(request.video)  # search results; about an hour of video
        usage = Usage(2 * request.estimated_tokens() + unseen, request.max_tokens + THINKING_ROOM)
        return self.price(usage) + SEARCH_PRICE * request.web
