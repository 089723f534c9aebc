"""The learner's own package, `course-work/my_agent/`: a module for each answer that has passed."""

import ast
import io
import linecache
import sys
import types
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from agentcourse.errors import CourseError
from agentcourse.files import read_text, write_text
from agentcourse.teaching.checks import answer_names, judge
from agentcourse.teaching.folders import put_away, work_folder
from agentcourse.teaching.lessons import lessons
from agentcourse.teaching.statements import Statement, parse

INIT = '''"""Your own agent. Each answer that passes its check is saved here, with what it needs.

    from my_agent import estimate_tokens

That works in any lesson, and in a program of yours that has this folder beside it.
"""

from importlib import import_module
from pathlib import Path


def __getattr__(name):
    # Only the part that is asked for is loaded. If two lessons define a name, the later one wins.
    for path in sorted(Path(__file__).parent.glob("ex*.py"), reverse=True):
        if path.stem.split("_", 2)[-1] == name:
            return getattr(import_module(f"{__name__}.{path.stem}"), name)
    raise AttributeError(f"my_agent has no {name} yet. An answer is added when it passes its check.")
'''
# What a notebook provides. Importing a module must not clear anyone's files, so `fresh` only names them.
PROVIDED = {
    "model": "from agentcourse import get_model\nmodel = get_model()",
    "todo": "from agentcourse.teaching import todo",
    "fresh": "from pathlib import Path\ndef fresh(first, *others):\n    return Path(first)",
}


def package_folder() -> Path:
    work = work_folder()
    return (work.parent.parent / work.name if work.parent.name == "take_home" else work) / "my_agent"


def module_path(name: str) -> Path:
    return package_folder() / f"ex{name.replace('.', '_')}_{answer_names(name)[0]}.py"


def save(name: str, cells: list[str]) -> None:
    """Write the answer that the last cell checks. `cells` is all the code that the kernel has run, in order."""
    statements = [each for cell in cells for each in parse(cell).statements]
    if not any(each.checked(name) for each in parse(cells[-1]).statements):
        return
    place = max(n for n, each in enumerate(statements) if each.checked(name))
    given = zip(answer_names(name), map(ast.unparse, statements[place].checked(name) or []), strict=False)
    renames = parse("\n".join(f"{wanted} = {written}" for wanted, written in given if wanted != written)).statements
    text = f'"""Your answer to exercise {name}."""\n\n{_module([*statements[:place], *renames], answer_names(name))}\n'
    path = module_path(name)
    if path.exists() and path.read_bytes() != text.encode():
        put_away([path])
    write_text(path, text)
    if not (init := path.with_name("__init__.py")).exists():
        write_text(init, INIT)


def _module(statements: list[Statement], names: list[str]) -> str:
    """The statements that give these names their present values. Earlier tries are left out."""
    chosen: dict[int, set[str]] = {}  # a statement's place, and the names that it is needed for
    wanted, seen, provided = [(name, len(statements)) for name in names], set(), []
    while wanted:
        if (need := wanted.pop()) in seen:
            continue
        seen.add(need)
        name, before = need
        for place in reversed(range(before)):
            if name in (each := statements[place]).defines and not (each.is_import and name in PROVIDED):
                chosen.setdefault(place, set()).add(name)
                # The body of a function looks its names up when it is called, so it gets their latest values.
                wanted += [(used, place) for used in each.uses_at_once]
                wanted += [(used, len(statements)) for used in each.uses - each.uses_at_once]
                if name in each.binds:
                    break
        else:
            provided += parse(PROVIDED.get(name, "")).statements
    kept = provided + [each for each in statements if each.affects_all] + [statements[n] for n in sorted(chosen)]
    needed = {name for name, _ in seen} | {"get_model", "Path"}
    imports = sorted({_import(each, needed) for each in kept if each.is_import}, key=_import_order)
    return "\n\n\n".join(filter(None, ["\n".join(imports), *(each.text for each in kept if not each.is_import)]))


def _import(statement: Statement, needed: set[str]) -> str:
    node = statement.node
    if isinstance(node, ast.ImportFrom) and not statement.affects_all:
        node = ast.ImportFrom(node.module, [each for each in node.names if (each.asname or each.name) in needed], 0)
    return ast.unparse(node)


def _import_order(line: str) -> tuple[bool, bool, bool, str]:
    return "__future__" not in line, "agentcourse" in line, line.startswith("from"), line


def yours(name: str, answer: Any, reference: Any = None) -> Any:
    """For a later cell: the learner's answer if it passes, and otherwise ours."""
    if judge(name, answer).status == "passed":
        print(f"Using your answer to {name}.")
        return answer
    return _ours(name, reference)


def _ours(name: str, reference: Any) -> Any:
    print(f"Using the reference answer to {name}.")
    return _worked_answer(name) if reference is None else reference


def _worked_answer(exercise: str) -> Any:
    """Run the master's answered cell beside the notebook's names, and change none of them."""
    for lesson in lessons().values():
        if code := lesson.answers.get(exercise):
            file, names = f"<reference answer to {exercise}>", dict(vars(sys.modules["__main__"]))
            linecache.cache[file] = (len(code), None, code.splitlines(True), file)  # `Schema` reads its own source
            exec(compile(code, file, "exec"), names)
            return names[answer_names(exercise)[0]]
    raise CourseError(f"There is no reference answer to {exercise}. If you changed a lesson, run `course build`.")


def mine(name: str, reference: Any = None) -> Any:
    """For a later lesson: the answer that the learner saved, if it still passes, and otherwise ours."""
    path = module_path(name)
    if path.exists():
        try:
            answers = _load(path, answer_names(name))
            problem = "" if (outcome := judge(name, *answers)).status == "passed" else outcome.message or outcome.status
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"
        if not problem:
            print(f"Using your answer to {name}, from my_agent/{path.name}.")
            return answers[0] if len(answers) == 1 else answers
        print(f"my_agent/{path.name} does not pass its check. {problem}")
    return _ours(name, reference)


def _load(path: Path, names: list[str]) -> tuple[Any, ...]:
    """Run the file as it is now. An import would give the one from before an edit."""
    module = sys.modules[f"my_agent.{path.stem}"] = types.ModuleType(f"my_agent.{path.stem}")
    module.__file__ = str(path)
    with redirect_stdout(io.StringIO()):
        exec(compile(read_text(path), path, "exec"), vars(module))
    return tuple(getattr(module, name) for name in names)
