"""`COURSE_MODEL=a,b,c`: go on with the next model when one is down."""

import time

from agentcourse.errors import ModelError, NotRecorded
from agentcourse.models.base import Model, OnText
from agentcourse.models.hosted import patience
from agentcourse.models.messages import Message, Request
from agentcourse.plumbing.settings import log, number

REST = 120  # seconds before a model that failed is asked again
PATIENCE = 20  # seconds of silence before the next model is asked


class Fallback(Model):
    def __init__(self, models: list[Model]) -> None:
        self.models = models
        self.name = ",".join(model.name for model in models)
        self.patience = number("COURSE_TIMEOUT", PATIENCE)
        self._resting_until: dict[Model, float] = {}

    @property
    def window(self) -> int:  # type: ignore[override]
        return min(model.window for model in self.models)  # a history must fit whichever model takes over

    def parts(self) -> list[Model]:
        return [part for model in self.models for part in model.parts()]

    def worst_cost(self, request: Request) -> float:
        return max(model.worst_cost(request) for model in self.models)

    def complete(self, request: Request, on_text: OnText) -> Message:
        shown = False

        def show(piece: str) -> None:
            nonlocal shown
            shown = True
            if on_text:
                on_text(piece)

        for model, following in zip(self.models, self.models[1:], strict=False):
            if time.monotonic() < self._resting_until.get(model, 0):
                continue
            token = patience.set(self.patience)
            try:
                return model.complete(request, show if on_text else None)
            except NotRecorded:
                continue
            except ModelError as error:
                if error.reason != "unavailable":
                    raise
                self._resting_until[model] = time.monotonic() + REST
                if shown:  # a second answer would be glued to half of the first
                    raise
                log.warning(f"{error}\nGoing on with {following.name}.")
            finally:
                patience.reset(token)
        return self.models[-1].complete(request, on_text)
