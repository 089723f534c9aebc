"""What the adapters share: keys, prices and retries."""

import threading
from collections import Counter
from contextvars import ContextVar
from dataclasses import replace
from functools import cached_property
from typing import Any

from agentcourse.errors import CourseError, ModelError
from agentcourse.models.base import Model, OnText
from agentcourse.models.failures import explain
from agentcourse.models.messages import Json, Message, Request, Signed, Usage, digest, estimate_tokens
from agentcourse.models.meter import count
from agentcourse.models.spans import served_by
from agentcourse.models.waiting import Silence, listen
from agentcourse.plumbing import activity
from agentcourse.plumbing.private import hide_secrets
from agentcourse.plumbing.settings import KEYS, find, key_name, log, number, setting
from agentcourse.threads import check_cancelled, sleep
from agentcourse.tracing import annotate

PAUSES = (1.0, 4.0)  # seconds before the second and the third try
QUEUED_TRIES = 7  # enough to outlast a limit by the minute, when the provider names no wait
LONGEST_STALL = 130.0  # seconds of waiting while no call at all gets through
LONGEST_QUEUE = 600.0  # seconds of waiting while other calls do
THINKING_ROOM = 4096  # reasoning counts against a provider's output cap, so it gets room of its own
UNKNOWN_PRICE = (10.0, 50.0)  # per million tokens in and out: dear enough that the spending cap errs early
SEARCH_PRICE = 0.035  # dollars counted for a request that may search; on the high side, for the same reason

patience: ContextVar[float] = ContextVar("seconds of silence before a fallback takes over", default=0)
_answered: Counter[str] = Counter()
_connecting = threading.Lock()


class Hosted(Model):
    provider = ""
    slow = False  # a long silence is normal, so it is no reason to warn or fall back; it streams, to be stoppable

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
        annotate(served_by(self.name))
        waits: list[float] = []  # since any call to this model last got through
        waited, answered = 0.0, _answered[self.name]
        while True:
            outcome, shown = self.attempt(request, on_text)
            if isinstance(outcome, Message):
                _answered[self.name] += 1
                cost = self.price(outcome.usage) + SEARCH_PRICE * request.web
                return replace(outcome, usage=replace(outcome.usage, calls=1, cost=cost))
            if isinstance(outcome, CourseError) or not isinstance(outcome, Exception):
                raise outcome
            failure = explain(outcome)
            if failure.queued and answered != _answered[self.name]:  # others took this minute's share
                waits, answered = [], _answered[self.name]
            pause = max(failure.wait or 0, PAUSES[len(waits)] if len(waits) < len(PAUSES) else 4 * PAUSES[-1])
            tries = QUEUED_TRIES if failure.queued else len(PAUSES) + 1
            spent = len(waits) + 1 >= tries or sum(waits) + pause > LONGEST_STALL or waited > LONGEST_QUEUE
            # Text on screen cannot be taken back, and a silence is not sat through twice if it was long or avoidable.
            silent = isinstance(outcome, Silence) and (patience.get() or self.timeout > LONGEST_STALL)
            if failure.wait is None or spent or shown or silent:
                if self.provider in KEYS:  # the key may be corrected before the next call
                    vars(self).pop("key", None)
                    vars(self).pop("client", None)
                raise self.diagnose(outcome)[0] from None
            log.warning(f"{self.name} {failure.queued or 'did not answer'}. Trying again in {pause:.0f} s.")
            sleep(pause)
            waits.append(pause)
            waited += pause

    @cached_property
    def client(self) -> Any:
        """Made once, however many threads ask. A spare one would close its connections when it was collected."""
        with _connecting:
            if "client" not in vars(self):
                vars(self)["client"] = self.connect()
            return vars(self)["client"]

    def connect(self) -> Any:
        raise NotImplementedError

    def attempt(self, request: Request, on_text: OnText) -> tuple[Message | BaseException, bool]:
        """One try: the reply or the failure, and whether the caller has seen some of its text."""
        check_cancelled()
        hurry = 0 if self.slow else patience.get()
        watched = (self.slow or activity.board()) and not (request.yes_or_no or request.web or request.video)
        streamed = bool(on_text or hurry or watched)  # only a stream tells a long reply from no reply
        pieces: list[str] = []

        def show(piece: str) -> None:
            pieces.append(piece)
            if on_text:
                on_text(piece)
            else:
                task.text += piece

        def ask(hear: OnText) -> Message:
            return self.call(request, hear if streamed else None)

        outcome = None
        try:
            with activity.doing(f"{self.name} · live", slow=True) as task:
                outcome = listen("" if self.slow else self.name, ask, show, hurry or self.timeout)
            return outcome, bool(on_text and pieces)
        finally:
            if not isinstance(outcome, Message) and (pieces or isinstance(outcome, Silence | None)):
                # A call that was cancelled or broke off is billed all the same, so an estimate is counted.
                written = estimate_tokens("".join(pieces)) if streamed else request.max_tokens
                count(Usage(cost=self.price(Usage(request.estimated_tokens(), written))))

    def diagnose(self, error: Exception) -> tuple[ModelError, float | None]:
        """Name the failure, and say how long to wait before a retry: None when waiting cannot help."""
        failure = explain(error)
        key = key_name(self.provider) if self.provider in KEYS else "COURSE_API_KEY"
        if origin := find(key)[1]:
            key += f" in {origin}" + " and run the setup cell again" * origin.startswith("Colab")
        advice = failure.advice.format(key=key, missing=self.missing_advice(), outage=self.outage_advice())
        message = f"{self.name}: {advice} (It said: {hide_secrets(str(error))[:400]})"
        return ModelError(failure.reason, message), failure.wait

    def missing_advice(self) -> str:
        return f"Set COURSE_MODEL={self.provider}:<a current id>."

    def outage_advice(self) -> str:
        advice = f"Try later, or name a fallback, such as COURSE_MODEL={self.name},local."
        return "" if patience.get() else advice  # one is named already

    def sign(self, reply: Message, blocks: list[Json], prefix: str = "") -> Message:
        return replace(reply, signed=Signed(digest(self.name, reply.seen(), prefix), blocks))

    def signed_blocks(self, message: Message, prefix: str = "") -> list[Json]:
        """The provider's own blocks for a message, unless it was edited since or came from another model."""
        if message.signed and message.signed.stamp == digest(self.name, message.seen(), prefix):
            return message.signed.blocks
        return []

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
