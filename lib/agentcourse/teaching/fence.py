"""While an answer is checked it has a scratch folder and nothing else, so that its mark is the same on any machine.

This is for fairness. Code that means to get round it can; the grader's sandbox is what keeps that in.
"""

import os
import sys
import tempfile
import types
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from agentcourse.files import DATA, PACKAGE, ROOT

COURSE = [PACKAGE, DATA, ROOT / "profiles", ROOT / "notebooks" / "checks"]
READS = {"open", "os.listdir", "os.scandir"}
WRITES = {
    "os.chdir",
    "os.mkdir",
    "os.remove",
    "os.rename",
    "os.rmdir",
    "os.truncate",
    "shutil.rmtree",
    "sqlite3.connect",
}
PROGRAMS = {"subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.startfile"}
WATCHED = {*READS, *WRITES, *PROGRAMS, "socket.connect", "socket.getaddrinfo"}
# These look at the machine for reasons of their own, whoever calls them.
HOUSEKEEPING = ("importlib", "linecache", "mimetypes", "platform", "zoneinfo", "IPython.utils", "matplotlib")
_folders: list[Path] = []


@contextmanager
def fenced() -> Iterator[None]:
    """Work in an empty folder, and refuse the notebook's code anything outside it."""
    _watch()
    usual = tempfile.tempdir
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, chdir(scratch):
        _folders.append(Path(scratch).resolve())
        tempfile.tempdir = scratch
        try:
            yield
        finally:
            tempfile.tempdir = usual
            _folders.pop()


@cache
def _watch() -> None:
    sys.addaudithook(_audit)  # a hook cannot be removed, so there is one, idle between checks


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if (
        _folders
        and event in WATCHED
        and _from_notebook(sys._getframe().f_back)
        and (what := _outside(event, arguments))
    ):
        raise PermissionError(f"An answer cannot use {what}, because it is marked on another machine.")


def _from_notebook(frame: types.FrameType | None) -> bool:
    while frame:
        module = frame.f_globals.get("__name__", "")
        if module == "__main__":
            return True
        if module.startswith((*HOUSEKEEPING, "agentcourse.plumbing.settings", "agentcourse.teaching")):
            return False
        frame = frame.f_back
    return False


def _outside(event: str, arguments: tuple[Any, ...]) -> str:
    """What the event reaches for, if the grader's machine need not have it."""
    if event in PROGRAMS:
        return "other programs"
    if event.startswith("socket."):
        address = arguments[1] if event == "socket.connect" else arguments
        return "" if address[0] in ("127.0.0.1", "::1", "localhost", None) else "the network"  # asyncio needs these
    if event == "os.rename":
        return _outside("os.remove", arguments[:1]) or _outside("os.remove", arguments[1:])
    if not isinstance(arguments[0], str | bytes | os.PathLike) or arguments[0] == os.devnull:
        return ""
    path = Path(os.fsdecode(arguments[0])).resolve()
    writes = event in WRITES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
    allowed = [_folders[-1], *([] if writes else [*COURSE, Path(sys.prefix), Path(sys.base_prefix)])]
    return "" if any(path.is_relative_to(folder.resolve()) for folder in allowed) else str(path)
