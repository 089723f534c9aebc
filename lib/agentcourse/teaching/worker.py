"""The process that runs one notebook's answers. It reads `job.json`, and prints a line for each exercise."""

import __future__

import ast
import asyncio
import inspect
import json
import linecache
import multiprocessing
import os
import shlex
import signal
import sys
import types
from pathlib import Path
from typing import Any

from agentcourse.models import get_model
from agentcourse.teaching.checks import Outcome, check_of, judge, todo
from agentcourse.teaching.fence import fenced

MEMORY = 2 * 2**30  # bytes
LARGEST_FILE = 20 * 2**20


class Shell:
    """Stands in for IPython. `%%writefile` writes its file; other magics and shell lines do nothing."""

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name == "writefile":
            *options, file = shlex.split(line)
            with Path(Path(file).name).open("a" if options else "w", encoding="utf-8") as opened:
                opened.write(cell)

    def __getattr__(self, name: str) -> Any:
        return lambda *arguments: []


def define(statements: list[str], scope: dict[str, Any]) -> list[str]:
    """Run the statements, and return what went wrong. One that stands above what it needs is tried again."""
    model, flags = get_model("replay"), ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    problems: dict[int, str] = {}
    queue = list(enumerate(statements))
    for number, text in queue:
        scope.update(model=model, todo=todo, get_ipython=Shell)
        scope.update(check=lambda *answers: None, setup=lambda *arguments, **options: model)
        name = f"<statement {number}>"
        linecache.cache[name] = (len(text), None, text.splitlines(True), name)  # `Schema` reads docstrings here
        try:
            code = compile(text, name, "exec", flags)
            flags |= code.co_flags & __future__.annotations.compiler_flag
            if inspect.iscoroutine(waiting := eval(code, scope)):
                asyncio.run(waiting)
            problems.pop(number, None)
        except (Exception, SystemExit) as error:
            if isinstance(error, NameError) and number not in problems:
                queue.append((number, text))
            problems[number] = f"`{text.splitlines()[0][:100]}` raised {type(error).__name__}: {error}"
    return list(problems.values())


def run(exercise: str, statements: list[str], answers: list[str], seconds: float, results: Any) -> None:
    """The life of a child process: define one answer, and check it."""
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_FILE, LARGEST_FILE))
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    check_of(exercise)
    results.send_bytes(b"started")
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)  # ends the process once it has had this much processor time
    sys.modules["__main__"] = module = types.ModuleType("__main__")
    with fenced():
        sys.path.insert(0, os.getcwd())
        problems = define([*statements, f"_answers = [{', '.join(answers)}]"], vars(module))
        if hasattr(module, "_answers"):
            outcome = judge(exercise, *module._answers)
        else:
            outcome = Outcome("error", "The answer could not be defined.")
    message = "\n".join([outcome.message, *problems[:3]]) if outcome.message else ""
    results.send_bytes(json.dumps([outcome.status, message[:2000]]).encode())


def outcome_of(exercise: str, attempt: dict[str, Any], job: dict[str, Any]) -> tuple[Outcome, bool]:
    """The outcome of one attempt, and whether its process lived to report it."""
    context: Any = multiprocessing.get_context(job["start"])
    reader, writer = context.Pipe(duplex=False)
    arguments = (exercise, attempt["statements"], attempt["answers"], job["seconds"], writer)
    child = context.Process(target=run, args=arguments)
    child.start()
    writer.close()
    too_slow = Outcome("error", f"It did not finish within {job['seconds']:g} seconds.")
    try:
        reader.recv_bytes()  # the clock starts once Python has
        if reader.poll(job["patience"]):
            return Outcome(*json.loads(reader.recv_bytes(100_000))), True
        return too_slow, False
    except (EOFError, OSError, ValueError, TypeError):
        child.join(5)
        if sys.platform != "win32" and child.exitcode == -signal.SIGPROF:
            return too_slow, False
        return Outcome("error", "It crashed Python, or used too much memory."), False
    finally:
        child.kill()
        child.join()


def main() -> None:
    job = json.loads(Path("job.json").read_bytes())
    for exercise, attempts in job["exercises"].items():
        check_of(exercise)  # loaded here, so that a forked child starts with it
        best, best_number, finished = Outcome("not attempted"), 0, True
        for number, attempt in enumerate(attempts):
            if attempt["if"] == "not attempted" and best.status != "not attempted":
                continue
            if attempt["if"] == "finished" and not finished:
                continue
            outcome, finished = outcome_of(exercise, attempt, job)
            if outcome.status == "passed" or (best.status == "not attempted" and attempt["if"] != "finished"):
                best, best_number = outcome, number
            if best.status == "passed":
                break
        print(json.dumps({"exercise": exercise, "attempt": best_number, **vars(best)}), flush=True)
