"""The grader's worker. It runs inside the sandbox, and marks one notebook.

It does not run the notebook. For each exercise it runs only the statements that the answer depends on,
so an edited prompt costs nothing, and a broken cell costs only the exercises that need it.
"""

import ast
import dis
import json
import multiprocessing
import os
import re
import sys
import types
from collections.abc import Iterator
from dataclasses import dataclass
from linecache import cache as source_cache
from pathlib import Path
from typing import Any

from agentcourse.models import get_model
from agentcourse.teaching.checks import Outcome, answer_names, judge, todo

MEMORY = 2 * 2**30  # bytes
LARGEST_FILE = 20 * 2**20
OURS = {"model", "todo", "check", "setup"}  # names that a notebook does not get to redefine


@dataclass(eq=False)
class Statement:
    code: types.CodeType
    text: str
    dump: str
    defines: set[str]
    uses: set[str]
    is_import: bool


def statements(cells: list[str], label: str) -> Iterator[Statement | tuple[str, str]]:
    """Each top-level statement; or, for a cell that does not parse, its text and the error."""
    for number, cell in enumerate(cells):
        cell = re.sub(r"(?m)^( *)(?:%%?[a-z]|![a-z]).*", r"\1pass", cell)  # magics and shell lines
        name = f"<{label} cell {number}>"
        source_cache[name] = (len(cell), None, cell.splitlines(keepends=True), name)  # `Schema` reads docstrings here
        try:
            for node in ast.parse(cell).body:
                code = compile(ast.Module([node], []), name, "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
                defines = {
                    each.argval for each in dis.get_instructions(code) if each.opname in ("STORE_NAME", "STORE_GLOBAL")
                }
                first = min(each.lineno for each in (node, *getattr(node, "decorator_list", [])))
                text = "\n".join(cell.split("\n")[first - 1 : node.end_lineno])
                is_import = isinstance(node, ast.Import | ast.ImportFrom)
                yield Statement(code, text, ast.dump(node), (defines | _changed(node)) - OURS, _used(code), is_import)
        except (SyntaxError, ValueError, RecursionError) as error:
            yield cell, f"{type(error).__name__}: {error}"


def _used(code: types.CodeType) -> set[str]:
    here = {each.argval for each in dis.get_instructions(code) if each.opname in ("LOAD_NAME", "LOAD_GLOBAL")}
    return here.union(*(_used(inner) for inner in code.co_consts if isinstance(inner, types.CodeType)))


def _changed(node: ast.AST) -> set[str]:
    """The objects that a statement changes in place, as in `table[key] = 1` and `items.append(1)`."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return set()
    found = set()
    for inner in ast.walk(node):
        match inner:
            case (
                ast.Subscript(value=ast.Name(id=name), ctx=ast.Store())
                | ast.Attribute(value=ast.Name(id=name), ctx=ast.Store())
            ):
                found.add(name)
            case ast.Attribute(
                value=ast.Name(id=name), attr="append" | "extend" | "add" | "update" | "setdefault" | "insert"
            ):
                found.add(name)
    return found


def needed(names: list[str], own: list[Statement], official: list[Statement]) -> list[Statement]:
    """What the answer depends on. The official notebook stands in for a given cell that was deleted."""
    stubs = {each.dump for each in official if each.defines & set(names)}
    answered = {name for each in own if each.dump not in stubs for name in each.defines}
    own = [each for each in own if not (each.dump in stubs and each.defines & answered)]  # a leftover copy of the stub
    chosen = {each for each in own if each.is_import and "*" in each.text}
    wanted, seen = list(names), set()
    while wanted:
        if (name := wanted.pop()) not in seen:
            seen.add(name)
            found = [each for each in own if name in each.defines] or [
                each for each in official if name in each.defines
            ]
            chosen.update(found)
            wanted += [used for each in found for used in each.uses]
    return sorted((each for each in (*official, *own) if each in chosen), key=lambda each: not each.is_import)


def mark(exercise: str, chosen: list[Statement], results: Any) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_FILE, LARGEST_FILE))
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    sys.modules["notebook_under_test"] = module = types.ModuleType("notebook_under_test")
    scope, problem = vars(module), ""
    for _ in range(2):  # a cell that was moved above what it needs works the second time
        failed = []
        for statement in chosen:
            scope.update(todo=todo, model=get_model("replay"), check=lambda *answers: None)
            try:
                exec(statement.code, scope)
            except Exception as error:
                failed.append(statement)
                problem = f"{type(error).__name__}: {error}"
        if not failed:
            break
    names = answer_names(exercise)
    if all(name in scope for name in names):
        outcome = judge(exercise, *(scope[name] for name in names))
    else:
        outcome = Outcome("error", f"The answer could not be defined. {problem}")
    results.send_bytes(json.dumps([outcome.status, outcome.message[:2000]]).encode())


def main() -> None:
    job = json.loads(Path("job.json").read_bytes())
    parsed = list(statements(job["cells"], "student"))
    own = [each for each in parsed if isinstance(each, Statement)]
    official = [each for each in statements(job["official"], "official") if isinstance(each, Statement)]
    context: Any = multiprocessing.get_context("fork")
    for exercise in job["exercises"]:
        names = answer_names(exercise)
        chosen = needed(names, own, official)
        answer = "\n\n".join(each.text for each in chosen if each in own and not each.is_import)
        reader, writer = context.Pipe(duplex=False)
        (child := context.Process(target=mark, args=(exercise, chosen, writer))).start()
        writer.close()
        status, message = "error", f"It did not finish within {job['seconds']:g} seconds."
        try:
            if reader.poll(job["seconds"]):
                status, message = json.loads(reader.recv_bytes(100_000))
        except (EOFError, OSError, ValueError):
            message = "It crashed Python, or used too much memory."
        child.kill()
        child.join()
        for cell, error in (each for each in parsed if isinstance(each, tuple)):
            if status == "not attempted" and any(
                re.search(rf"(def|class) +{name}\b|\b{name} *=", cell) for name in names
            ):
                status, message, answer = "error", error, cell
        print(
            json.dumps({"exercise": exercise, "status": status, "message": message, "answer": answer[:20_000]}),
            flush=True,
        )


if __name__ == "__main__":
    main()
