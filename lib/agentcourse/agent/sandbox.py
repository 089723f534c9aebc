"""Run a command that you did not write: with limits everywhere, and in bubblewrap where that works."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from agentcourse.plumbing.settings import keyless_environment
from agentcourse.threads import start, wait_for

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/fonts")
MAX_OUTPUT_BYTES = 10_000_000


@dataclass(frozen=True)
class Finished:
    output: str
    problem: str  # empty when the command succeeded


def _bubblewrap() -> list[str]:
    command = ["bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    command += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    for path in (*SYSTEM, sys.base_prefix, sys.prefix):
        command += ["--ro-bind-try", path, path]
    return command


@cache
def sandbox_works() -> bool:
    if not shutil.which("bwrap"):
        return False
    return subprocess.run([*_bubblewrap(), sys.executable, "-c", ""], capture_output=True).returncode == 0


def run_limited(
    command: list[str] | str,
    folder: Path,
    seconds: float,
    *,
    keep: int = 4000,
    read_only: Sequence[Path] = (),
    hidden: Sequence[Path] = (),
    settings: dict[str, str] | None = None,
) -> Finished:
    """Run in `folder`, the only place that a sandboxed command can write. Keeps `keep` bytes of its output.

    A string goes to the system's shell as it is typed. In a list, Windows would have its quotes escaped.
    """
    if sandbox_works():
        walls = [*_bubblewrap(), "--bind", str(folder), str(folder), "--chdir", str(folder)]
        for path in read_only:
            walls += ["--ro-bind", str(path), str(path)]
        for path in hidden:
            walls += ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", os.devnull, str(path)]
        command = [*walls, *(["sh", "-c", command] if isinstance(command, str) else command)]
    process = subprocess.Popen(
        command,
        shell=isinstance(command, str),
        cwd=folder,
        env={**keyless_environment(), "HOME": str(folder), "PYTHONDONTWRITEBYTECODE": "1", **(settings or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
        start_new_session=True,
    )
    output, problem = bytearray(), ""

    def stop() -> None:
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
            else:
                os.killpg(process.pid, signal.SIGKILL)

    def read() -> None:
        assert process.stdout
        with process.stdout as pipe:
            while len(output) <= MAX_OUTPUT_BYTES and (piece := pipe.read(65536)):
                output.extend(piece)
        if len(output) > MAX_OUTPUT_BYTES:
            stop()

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    try:
        if wait_for(start(lambda: process.wait(seconds))):  # so that a cancelled run stops its command
            problem = f"It ended with exit code {process.returncode}."
    except subprocess.TimeoutExpired:
        problem = f"It was stopped after {seconds:g} seconds."
    finally:
        stop()  # also ends whatever it left running in the background
        process.wait()
        reader.join(2)
    if len(output) > MAX_OUTPUT_BYTES:
        problem = "It was stopped for printing too much."
    if len(output) > keep:
        output[keep // 2 : -keep // 2] = b"\n[...]\n"
    return Finished(output.decode(errors="replace").replace("\r\n", "\n"), problem)
