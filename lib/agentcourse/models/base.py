"""What every model offers: `chat` for text and tool calls, `extract` for an object, `chance_of_yes` for a test."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Literal, Protocol

from pydantic import BaseModel

from agentcourse.errors import CourseError, ModelError
from agentcourse.models.messages import Json, Message, Request, user
from agentcourse.models.meter import check_limits, count, count_outage, reserve
from agentcourse.models.schema import Schema, ask_for, parse
from agentcourse.models.spans import answered, asked
from agentcourse.plumbing.activity import happened
from agentcourse.plumbing.settings import redact
from agentcourse.tracing import span

OnText = Callable[[str], object] | None
Prompt = str | Sequence[Message]
MAX_CONTINUATIONS = 5
UNFINISHED = {
    "invalid": ("invalid", "could not keep its reply to the schema. Try again, or simplify the schema."),
    "too_large": ("too_large", "filled its context window before it had finished. Send less."),
    "paused": ("truncated", f"had still not finished after {MAX_CONTINUATIONS} continuations. Ask for less at once."),
}
_sample: ContextVar[int] = ContextVar("sample", default=0)


@contextmanager
def resampled(number: int) -> Iterator[None]:
    """Ask for another draw of every request in the block. The embedded model would otherwise repeat itself."""
    token = _sample.set(number)
    try:
        yield
    finally:
        _sample.reset(token)


class HasSpec(Protocol):
    @property
    def spec(self) -> Json: ...


class YesOrNo(Schema):
    answer: Literal["yes", "no"]


class Model:
    name = "model"
    window = 8192  # how many tokens a request and its reply may hold together

    def complete(self, request: Request, on_text: OnText) -> Message:
        """Get one reply. This is the only method that an adapter must write."""
        raise NotImplementedError

    def parts(self) -> list["Model"]:
        """The models that really answer, when this one only stands in front of them."""
        return [self]

    @property
    def is_roomy(self) -> bool:
        """Whether one call has room for all of the evidence, the instructions and a whole text."""
        return self.window >= 16_000

    @property
    def at_once(self) -> int:
        """How many requests are worth sending together.

        The embedded model answers one at a time, and is quickest when each follows from the last. Its replays keep that
        order, because what one researcher fetches, the next can find.
        """
        return 1 if self.name in ("local", "replay") else 4

    def worst_cost(self, request: Request) -> float:
        return 0.0

    def chat(
        self,
        prompt: Prompt,
        *,
        system: str = "",
        tools: Sequence[HasSpec | Json] = (),
        max_tokens: int = 1024,
        sample: int = 0,
        on_text: OnText = None,
    ) -> Message:
        """Send a question or a list of messages. `on_text` receives the reply piece by piece."""
        specs = [each if isinstance(each, dict) else each.spec for each in tools]
        return self.send(replace(_request(prompt, system), tools=specs, max_tokens=max_tokens, sample=sample), on_text)

    def extract[Output: BaseModel](
        self, prompt: Prompt, output: type[Output], *, system: str = "", max_tokens: int = 1024, sample: int = 0
    ) -> Output:
        """Ask for an instance of a pydantic model. An invalid reply goes back with its error, twice at most."""
        request = replace(_request(prompt, system), max_tokens=max_tokens, sample=sample)
        return parse(ask_for(output, request, self.send).text, output)

    def chance_of_yes(self, question: str, *, system: str = "", pair: tuple[str, ...] = ()) -> float:
        """Ask a yes-or-no question. The answer is a probability where the server gives one, and otherwise 1 or 0.

        If it asks whether a claim follows from a passage, give those two as `pair`, for a model that is made for that.
        """
        request = _request(f"{question} Answer Yes or No.", system)
        reply = self.send(replace(request, max_tokens=200, yes_or_no=True, pair=pair))
        if reply.chance_of_yes is not None:
            return reply.chance_of_yes
        first = re.match(r"\W*(yes|no)\b", reply.text.lower())
        return float((first[1] if first else self.extract(question, YesOrNo, system=system).answer) == "yes")

    def agrees(self, question: str) -> bool:
        """Whether Yes is the likelier answer."""
        return self.chance_of_yes(question) >= 0.5

    def send(self, request: Request, on_text: OnText = None) -> Message:
        """Every call passes here: it is checked against the limits, counted and traced."""
        if _sample.get():
            request = replace(request, sample=1000 * request.sample + _sample.get())
        with span(f"chat {self.name.split(':', 1)[-1]}", lambda: asked(self.name, request)) as traced:
            reply = self._metered(request, on_text)
            for _ in range(MAX_CONTINUATIONS):
                if reply.finish == "paused":  # the provider wants its reply back, in order to go on with it
                    longer = self._metered(replace(request, messages=[*request.messages, reply]), on_text)
                    reply = replace(longer, usage=reply.usage + longer.usage)
            for call in reply.tool_calls:
                happened(call)
            if traced:
                traced.update(answered(reply))
            return self.whole(reply)

    def _metered(self, request: Request, on_text: OnText) -> Message:
        check_limits()
        try:
            with reserve(self.worst_cost(request)):
                reply = self.complete(request, on_text)
                count(reply.usage)
                return reply
        except ModelError as error:
            if error.is_outage:
                count_outage(error)
            raise

    def whole(self, reply: Message) -> Message:
        """Half an answer must not pass for an answer."""
        if reply.finish == "truncated":
            cause = f"{self.name} was cut off after {reply.usage.output_tokens:,} tokens."
            raise ModelError("truncated", f"{cause} Ask for a shorter reply, or raise max_tokens.")
        if reply.finish == "refused":
            raise ModelError("refused", f"{self.name} refused the request. {redact(reply.text)}".strip())
        if reply.finish in UNFINISHED:
            reason, cause = UNFINISHED[reply.finish]
            raise ModelError(reason, f"{self.name} {cause}")
        if not reply.text.strip() and not reply.tool_calls:
            raise ModelError("empty", f"{self.name} sent an empty reply. Try again, or reword the request.")
        return reply

    def __repr__(self) -> str:
        return f"<model {self.name}>"


def _request(prompt: Prompt, system: str) -> Request:
    messages = [user(prompt)] if isinstance(prompt, str) else list(prompt)
    if not all(isinstance(message, Message) for message in messages):
        raise CourseError("A prompt is a string or a list of messages. Make those with user(...) and assistant(...).")
    instructions = [system, *(message.text for message in messages if message.role == "system")]
    turns = [message for message in messages if message.role != "system"]
    if not turns or turns[-1].role == "assistant" or (turns[-1].role == "user" and not turns[-1].text.strip()):
        raise CourseError("There is nothing to answer: end the prompt with a user message or a tool result.")
    return Request(turns, "\n\n".join(filter(None, instructions)))
