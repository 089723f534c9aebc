"""Get the embedded model's files, once."""

import io
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context
from pathlib import Path
from typing import Any

from agentcourse.errors import CourseError, ModelError
from agentcourse.plumbing.activity import board, doing
from agentcourse.plumbing.settings import log, setting
from agentcourse.threads import check_cancelled

READY = ("ggml-org/SmolLM3-3B-GGUF", "SmolLM3-Q4_K_M.gguf")
PUBLISHER = "HuggingFaceTB/SmolLM3-3B"
CONVERTED = "SmolLM3-3B-Q4_0.gguf"
CHECKER = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
CHECKER_FILES = ("config.json", "tokenizer.json", "model.safetensors")


def cache_folder() -> Path:
    return Path(setting("COURSE_CACHE", "~/.cache/agentcourse")).expanduser().resolve()


def find_weights() -> Path | None:
    if chosen := setting("COURSE_GGUF"):
        path = Path(chosen).expanduser().resolve()
        if not path.is_file():
            raise CourseError(f"COURSE_GGUF points to {path}, which is not a file. Correct it or remove it.")
        return path
    return next((path for name in (READY[1], CONVERTED) if (path := cache_folder() / name).is_file()), None)


def fetch_weights() -> Path:
    """Download the ready file, or convert the publisher's. A file gets its name only when it is whole."""
    if path := find_weights():
        return path
    from huggingface_hub import hf_hub_download, snapshot_download

    folder = cache_folder()
    log.warning(
        "No recording fits this request, so the embedded model is needed. Fetching it once (1.9 GB).\n"
        "You can stop this, and undo your edit or add a provider's key instead."
    )
    try:
        with _bar() as shown:
            return Path(hf_hub_download(*READY, local_dir=folder, **shown))
    except Exception as error:
        # A dropped connection or a full disk would only strike a download three times the size.
        if _status(error) not in (401, 403, 404, 410):
            raise _failed(error) from error
        log.warning("The ready file is not on offer. Fetching the publisher's weights (6.2 GB) to convert them.")
    try:
        source = snapshot_download(PUBLISHER, allow_patterns=["*.json", "*.safetensors"])
    except Exception as error:
        raise _failed(error) from error
    from agentcourse.models.convert import convert

    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        convert(Path(source), Path(scratch, CONVERTED))
        os.replace(Path(scratch, CONVERTED), folder / CONVERTED)
    return folder / CONVERTED


def fetch_checker() -> Path:
    """The folder of the model that checks sentences."""
    folder = cache_folder() / CHECKER
    if missing := [name for name in CHECKER_FILES if not (folder / name).is_file()]:
        from huggingface_hub import hf_hub_download

        log.warning("With no key, sentences are checked by a second embedded model. Fetching it once (0.9 GB).")
        try:
            with _bar() as shown:
                for name in missing:
                    hf_hub_download(CHECKER, name, local_dir=folder, **shown)
        except Exception as error:
            raise _failed(error) from error
    return folder


@contextmanager
def _bar() -> Iterator[dict[str, Any]]:
    """In a notebook the hub's progress goes to the cell or panel that waits, and Stop reaches the download."""
    from tqdm import tqdm

    caller = copy_context()  # the hub may report from a thread of its own

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            caller.copy().run(check_cancelled)
            super().update(n)
            task.total, task.done = max(task.total, (self.total or 0) // 10**6), max(task.done, int(self.n) // 10**6)

    with doing("Downloading", 1, "MB", slow=True) as task:
        yield {"tqdm_class": Bar} if board() else {}


def _status(error: BaseException | None) -> int:
    """The HTTP status behind an error. huggingface_hub wraps most of them in an error about its cache."""
    if error is None:
        return 0
    return getattr(getattr(error, "response", None), "status_code", 0) or _status(error.__cause__)


def _failed(error: Exception) -> ModelError:
    return ModelError(
        "unavailable",
        f"The embedded model could not be downloaded ({type(error).__name__}). Check the connection to huggingface.co "
        f"and the free space in {cache_folder()}, and try again. Or set COURSE_GGUF to a model file that you have.",
    )
