"""One loader for the environment, `.env` and Colab's secrets, in that order.

Values are never copied into `os.environ`, so a subprocess cannot inherit a key from `.env`,
and an edited file takes effect at the next lookup.
"""

import logging
import os
import re
import sys
from functools import cache, lru_cache
from pathlib import Path

from dotenv import dotenv_values, set_key

from agentcourse.errors import CourseError
from agentcourse.files import ROOT

log = logging.getLogger("agentcourse")

KEYS = {
    "openai": ("OPENAI_API_KEY",),
    "gemini": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "anthropic": ("ANTHROPIC_API_KEY",),
}
KEY_NAMES = [name for names in KEYS.values() for name in names]
SECRET_NAMES = [*KEY_NAMES, "COURSE_API_KEY", "COURSE_GIT_TOKEN"]
SETTINGS = [
    *(f"COURSE_{name}" for name in ("MODEL", "MAX_COST", "BASE_URL", "WINDOW", "TIMEOUT", "RECORDINGS", "JOURNAL")),
    *(f"COURSE_{name}" for name in ("GGUF", "CACHE", "SEARCH", "CONTACT", "GIT_HOST")),
    *("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"),
    *("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_HEADERS"),
    *SECRET_NAMES,
]
PLACEHOLDER = re.compile(r"(sk-(ant-)?)?(\.\.\.|<.*>|x+|(your|paste|insert|replace|change)[-_ ].*)", re.IGNORECASE)
_loaded_secrets: set[str] = set()


def find(name: str) -> tuple[str, str]:
    """Return a setting's value and where it came from, or two empty strings."""
    if value := _usable(name, os.environ.get(name)):
        return value, "the environment"
    if (path := env_file()) and (value := _usable(name, _parse(path, path.read_bytes()).get(name))):
        return value, str(path)
    if "google.colab" in sys.modules and (value := _usable(name, colab_secrets().get(name))):
        return value, "Colab's secrets"
    return "", ""


def setting(name: str, default: str = "") -> str:
    return find(name)[0] or default


def number(name: str, default: float) -> float:
    value = setting(name, str(default))
    if not re.fullmatch(r"\d+\.?\d*|\.\d+", value):
        raise CourseError(f"{name} is {value!r}. Set it to a plain number such as {default}.")
    return float(value)


def key_name(provider: str) -> str:
    """The name under which this provider's key is set, or an empty string."""
    return next((name for name in KEYS[provider] if setting(name)), "")


def env_file() -> Path | None:
    here = Path.cwd()
    return next((folder / ".env" for folder in (here, *here.parents) if (folder / ".env").is_file()), None)


def save_settings(values: dict[str, str]) -> Path:
    """Write to the `.env` that every lesson reads, and return its path. An empty value unsets a setting."""
    for name, value in values.items():
        if not re.fullmatch(r"[!-~]*", value) or re.search(r"['\\$]", value):
            raise CourseError(f"{name} holds a space or another character that it cannot have. Copy it again.")
        if value and not _usable(name, value):
            raise CourseError(f"That is a placeholder. Give the real {name}.")
    path = env_file() or _course_folder() / ".env"
    path.touch(mode=0o600)
    for name, value in values.items():
        set_key(path.resolve(), name, value, quote_mode="auto")
        if name in os.environ:  # it would beat the file
            log.warning(f"{name} is also set where Jupyter was started, and will win again in the next notebook.")
            del os.environ[name]
    return path


def _course_folder() -> Path:
    here = Path.cwd()
    if here.is_relative_to(ROOT):
        return ROOT
    home = next((folder.parent for folder in here.parents if folder.name == "course-work"), here)
    return home.parent if home.name == "take_home" else home


@lru_cache(maxsize=4)
def _parse(path: Path, content: bytes) -> dict[str, str | None]:
    # `content` is part of the cache key, so an edit is seen at once.
    try:
        return {name.upper(): value for name, value in dotenv_values(path, encoding="utf-8-sig").items()}
    except UnicodeDecodeError:
        raise CourseError(f"{path} is not UTF-8 text. Save it as UTF-8 and try again.") from None


def _usable(name: str, value: str | None) -> str:
    value = (value or "").strip()
    if re.fullmatch(r"\$\{.*\}", value):  # an editor passed on a line of mcp.json without filling it in
        return ""
    if name in SECRET_NAMES and value:
        if PLACEHOLDER.fullmatch(value):
            return ""
        _loaded_secrets.add(value)
    return value


@cache
def colab_secrets() -> dict[str, str]:
    """Ask once per run of the setup cell, because each question is a round trip to the browser."""
    from google.colab import userdata

    found = {}
    for name in SETTINGS:
        try:
            found[name] = userdata.get(name)
        except userdata.SecretNotFoundError:
            continue
        except userdata.NotebookAccessError:
            log.warning(f"The secret {name} is not shared with this notebook. Turn on 'Notebook access' beside it.")
        except userdata.TimeoutException:
            log.warning("Colab's secrets did not answer: they work only in the browser. Put your key in a .env file.")
            return found
    if not found:
        log.info("No key in Colab's secrets. To use one, add it under the key icon and run the setup cell again.")
    return found


def redact(text: str) -> str:
    """Blank out every key that is set. Very short values are dummies, and would match ordinary words."""
    for secret in (*_loaded_secrets, *(os.environ.get(name, "") for name in SECRET_NAMES)):
        if len(secret) >= 12:
            text = text.replace(secret, "[key removed]")
    return text


def load_secrets() -> None:
    """Look every key up, so that `redact` also knows the ones that are not in use."""
    for name in SECRET_NAMES:
        find(name)


def keyless_environment() -> dict[str, str]:
    """What a subprocess needs in order to start, and nothing else."""
    allowed = ("PATH", "LANG", "LC_ALL", "TZ", "SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP")
    return {name: os.environ[name] for name in allowed if name in os.environ}
