"""Turn the COURSE_MODEL setting into a model."""

from pathlib import Path

from agentcourse.errors import CourseError
from agentcourse.models.anthropic import Anthropic
from agentcourse.models.base import Model
from agentcourse.models.compatible import Compatible
from agentcourse.models.fallback import Fallback
from agentcourse.models.gemini import Gemini
from agentcourse.models.local import Local
from agentcourse.models.meter import spending_cap
from agentcourse.models.openai import OpenAI
from agentcourse.models.recordings import RECORDINGS, Recorded
from agentcourse.plumbing.settings import KEYS, find, key_name, load_secrets, setting

# The only place where model ids stand: the adapter, the cheap default, and the stronger tier.
PROVIDERS = {
    "openai": (OpenAI, "gpt-6-luna", "gpt-6.2-sol"),
    "gemini": (Gemini, "gemini-3.5-flash-lite", "gemini-3.8-flash"),
    "anthropic": (Anthropic, "claude-haiku-5-5", "claude-sonnet-5-6"),
}
IMAGE_MODELS = {"openai": "gpt-image-2.6-flare", "gemini": "gemini-nano-banana-2.1"}
OFF = ("off", "no", "false", "0")
STARTED_IN = Path.cwd()


def chosen() -> str:
    return setting("COURSE_MODEL") or next((provider for provider in PROVIDERS if key_name(provider)), "local")


def rehearsal_folder() -> Path | None:
    """A relative folder counts from the `.env` that names it, because each lesson works in a folder of its own."""
    where, origin = find("COURSE_RECORDINGS")
    if not where or where.lower() in OFF:
        return None
    return ((Path(origin).parent if origin.endswith(".env") else STARTED_IN) / Path(where).expanduser()).resolve()


def get_model(name: str = "", *, strong: bool = False) -> Model:
    """The model named, or the one that the settings choose. `strong` takes a provider's dearer tier."""
    load_secrets()
    names = [part.strip() for part in (name or chosen()).split(",") if part.strip()] or ["local"]
    off, rehearsal = setting("COURSE_RECORDINGS").lower() in OFF, rehearsal_folder()
    journal = Path(setting("COURSE_JOURNAL")) if setting("COURSE_JOURNAL") else None  # set by `course record`

    def build(name: str) -> Model:
        kind, _, model_id = name.partition(":")
        kind = kind.lower()
        if kind in PROVIDERS:
            adapter, cheap, stronger = PROVIDERS[kind]
            return adapter(model_id or (stronger if strong else cheap))
        if kind == "compatible":
            return Compatible(model_id)
        if kind == "replay" and not off:
            return Recorded(rehearsal or RECORDINGS, None, journal)
        if kind == "replay":
            raise CourseError("COURSE_MODEL=replay needs recordings, but COURSE_RECORDINGS is off. Change one of them.")
        if kind == "local" and not model_id:
            # The bundled recordings are SmolLM3's, so they do not speak for another GGUF.
            return Local() if off or setting("COURSE_GGUF") else Recorded(RECORDINGS, Local(), journal)
        raise CourseError(
            f"{name!r} is not a model. Set COURSE_MODEL to local, replay, compatible:<id>, "
            f"or one of {', '.join(PROVIDERS)}, each with an optional :<id>."
        )

    models = [build(name) for name in names]
    model = models[0] if len(models) == 1 else Fallback(models)
    if rehearsal and "replay" not in map(str.lower, names):
        return Recorded(rehearsal, model, rehearsal / "rehearsal.jsonl")
    return model


def describe_model(model: Model) -> str:
    lines = []
    for name in model.name.split(","):
        provider = name.partition(":")[0]
        if provider in PROVIDERS and (key := key_name(provider)):
            lines.append(
                f"Model: {name}, with {key} from {find(key)[1]}. Spending stops at ${spending_cap():g} an hour."
            )
        elif provider in PROVIDERS:
            lines.append(f"Model: {name}, but {KEYS[provider][-1]} is missing or still a placeholder.")
        elif provider == "local":
            lines.append(f"Model: {setting('COURSE_GGUF', 'SmolLM3-3B')} on this machine. No key is needed.")
        elif provider == "replay":
            lines.append(
                f"Model: recordings{' only' * (model.name == name)}. They are real replies, kept from an earlier run."
            )
        else:
            lines.append(f"Model: {name}.")
    if model.name in ("local", "replay") and (unused := next(filter(None, map(key_name, PROVIDERS)), "")):
        lines.append(f"{unused} is not used, because of COURSE_MODEL in {find('COURSE_MODEL')[1]}.")
    return "\n".join(lines)
