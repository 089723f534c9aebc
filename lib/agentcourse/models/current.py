"""The model that a notebook holds. It stands for whichever one the settings choose now."""

from typing import Any

from agentcourse.errors import CourseError
from agentcourse.models.base import Model, OnText
from agentcourse.models.choose import describe_model, get_model
from agentcourse.models.compatible import Compatible
from agentcourse.models.messages import Message, Request
from agentcourse.plumbing.settings import KEYS, SETTINGS, colab_secrets, key_name, save_settings, setting


class Current(Model):
    def __init__(self) -> None:
        self._settings: list[str] = []
        self._model: Model | CourseError = CourseError("No model is chosen yet. Run the setup cell.")

    def refresh(self) -> bool:
        """Look at the settings, and say whether they changed. It is done between cells, so no run changes models."""
        before = self._settings
        try:
            self._settings = [setting(name) for name in SETTINGS]
            if self._settings != before:
                self._model = get_model()
        except CourseError as error:  # it is raised by the next call, so that cells with no model still run
            self._model = error
            self._settings = []
        return self._settings != before

    @property
    def model(self) -> Model:
        if isinstance(self._model, CourseError):
            raise self._model
        return self._model

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.model.name

    @property
    def window(self) -> int:
        return self.model.window

    @window.setter
    def window(self, tokens: int) -> None:
        self.model.window = tokens

    def parts(self) -> list[Model]:
        return self.model.parts()

    def worst_cost(self, request: Request) -> float:
        return self.model.worst_cost(request)

    def complete(self, request: Request, on_text: OnText) -> Message:
        return self.model.complete(request, on_text)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.model, name)


current = Current()


def use_model(name: str = "", key: str = "", address: str = "") -> str:
    """Choose the model for this lesson and the next ones, in `.env`. With no name, a key that is set decides."""
    kind = name.partition(":")[0].partition(",")[0].lower()
    values = {"COURSE_MODEL": name} | ({"COURSE_BASE_URL": address} if address else {})
    if key and kind not in (*KEYS, "compatible"):
        raise CourseError("Choose the provider that this key is for.")
    if key:
        values[(key_name(kind) or KEYS[kind][-1]) if kind in KEYS else "COURSE_API_KEY"] = key
    elif kind in KEYS and not key_name(kind):
        raise CourseError(f"There is no key for {kind} yet. Give one too.")
    if kind == "compatible":
        Compatible(name.partition(":")[2], address)  # a bad choice fails here, before it is saved
    elif name:
        get_model(name)
    path = save_settings(values)
    colab_secrets.cache_clear()
    current.refresh()
    return f"{describe_model(current)}\nIt answers from the next cell on. The choice is saved in {path}."
