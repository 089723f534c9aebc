"""The embedded model: SmolLM3-3B on llama.cpp, with no key."""

import json
import threading

from agentcourse.models.base import Model, OnText
from agentcourse.models.compatible import Compatible
from agentcourse.models.messages import Json, Message, Request
from agentcourse.models.weights import fetch_checker
from agentcourse.models.windows import Window
from agentcourse.plumbing.activity import doing
from agentcourse.plumbing.settings import number, setting
from agentcourse.threads import check_cancelled

_one_at_a_time = threading.Lock()  # the server has one slot; waiting here cannot run into a timeout


class _Server(Compatible):
    thinking_share = 0
    slow = True

    @property
    def served(self) -> Window:
        return Window(self.chosen_window or Model.window, sure=True)  # we started it, so there is no need to ask

    stops_at_repeat = True  # once this model repeats a call, it goes on repeating it until it is cut off

    def outage_advice(self) -> str:
        return "It may have run out of memory. Close other programs and try again, and it will start afresh."

    def body(self, request: Request) -> Json:
        # The likeliest token every time makes a lesson repeatable. A numbered sample draws at random.
        sampling = {"temperature": 0.8, "seed": request.sample} if request.sample else {"temperature": 0}
        # llama.cpp reads <|im_start|> in a message as a change of speaker. An invisible space keeps it text.
        body = json.loads(json.dumps(super().body(request)).replace("<|", "<\\u200b|"))
        if request.yes_or_no:  # one token, and nothing else is allowed
            body |= {"max_tokens": 2, "grammar": 'root ::= "Yes" | "No"'}
        return {**body, **sampling}


class Local(Model):
    name = "local"

    def __init__(self) -> None:
        self.window = int(number("COURSE_WINDOW", 8192))
        self._server: _Server | None = None

    def complete(self, request: Request, on_text: OnText) -> Message:
        from agentcourse.models.engine import connect

        with _one_at_a_time:
            check_cancelled()
            if request.pair and not setting("COURSE_GGUF") and (reply := _entails(*request.pair)):
                return reply
            with doing("Getting the embedded model ready", slow=True):
                address = connect(self.window)
            if not self._server or self._server.key != address["key"]:
                self._server = _Server("local", f"{address['url']}/v1", address["key"])
                self._server.name = self.name
            return self._server.complete(request, None if request.yes_or_no else on_text)


def _entails(passage: str, claim: str) -> Message | None:
    """A 3B chat model takes a paraphrase for an invention. A far smaller model that knows only this job does not."""
    from agentcourse.models.entailment import load

    return load(fetch_checker()).answer(passage, claim)
