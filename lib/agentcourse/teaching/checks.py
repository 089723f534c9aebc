"""Exercise checks. They test behaviour, say what they expected, and never stop Run All."""

import inspect
import logging
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn

from agentcourse.errors import CourseError
from agentcourse.files import ROOT, read_text
from agentcourse.models.meter import unmetered
from agentcourse.teaching.calls import Call, watching
from agentcourse.teaching.fence import fenced

CHECKS = ROOT / "notebooks" / "checks"
RETIRED: set[str] = set()  # the ids of deleted checks, which saved notebooks still call
Check = Callable[..., None]
_checks: dict[str, Check] = {}
_stubs_reached: list[str] = []  # the functions that called todo()


@dataclass(frozen=True)
class Outcome:
    status: str  # passed, failed, not attempted, retired; the grader adds error
    message: str = ""


class Mismatch(AssertionError):
    pass


def todo() -> NoReturn:
    """Stands where an answer belongs."""
    # An agent would turn the error into a tool result, so it is noted here too.
    _stubs_reached.append(sys._getframe(1).f_code.co_name)
    raise NotImplementedError("Replace todo() with your answer.")


def exercise(name: str) -> Callable[[Check], Check]:
    """Register a check. Its parameters are named after what the learner defines."""
    return lambda function: _checks.setdefault(name, function)


def expect(what: str, actual: Any, expected: Any) -> None:
    if actual != expected:
        raise Mismatch(f"{what}\n  expected: {expected!r}\n  actual:   {actual!r}")


def require(condition: object, expected: str, actual: Any) -> None:
    if not condition:
        raise Mismatch(f"Not yet.\n  expected: {expected}\n  actual:   {actual!r}")


def raises(what: str, kind: type[Exception], action: Callable[[], Any]) -> Exception:
    try:
        actual = action()
    except kind as error:
        return error
    raise Mismatch(f"{what}\n  expected: {kind.__name__}\n  actual:   {actual!r}")


@contextmanager
def quietly() -> Iterator[None]:
    """A check stages failures on purpose, so their warnings would only confuse."""
    logging.disable()
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


@cache
def check_of(name: str) -> Check:
    """Only its own file is loaded. All of them would import most of the library, again for each notebook."""
    for path in CHECKS.glob("*.py"):
        if name not in _checks and f'@exercise("{name}")' in read_text(path):
            runpy.run_path(str(path))
    if name not in _checks:
        raise CourseError(f"There is no exercise {name}. Check the number against the exercise's heading.")
    return _checks[name]


@cache
def all_checks() -> dict[str, Check]:
    for path in sorted(CHECKS.glob("*.py")):
        runpy.run_path(str(path))
    return dict(sorted(_checks.items()))


def answer_names(name: str) -> list[str]:
    return list(inspect.signature(check_of(name)).parameters)


def judge(name: str, *answers: Any) -> Outcome:
    if name in RETIRED:
        return Outcome("retired", "The course no longer has it, so it counts neither for you nor against you.")
    if len(answers) != len(names := answer_names(name)):
        raise CourseError(f'The check needs your answer: check("{name}", {", ".join(names)}).')
    _stubs_reached.clear()
    try:
        with fenced(), unmetered(), quietly(), watching(answers) as calls:
            check_of(name)(*answers)
    except (Exception, SystemExit) as error:
        if not _stubs_reached:
            return Outcome("failed", _explain(error, answers, calls))
    if _stubs_reached and (stub := _stubs_reached[0]) not in names:  # one method of several, or an earlier exercise
        return Outcome("not attempted", f"There is still a todo() in {stub}.")
    return Outcome("not attempted" if _stubs_reached else "passed")


def _explain(error: BaseException, answers: tuple[Any, ...], calls: list[Call]) -> str:
    """Say what was called, and whether the learner's code raised, gave the wrong thing or gave nothing."""
    said = str(error) if isinstance(error, Mismatch) else f"{type(error).__name__}: {error}"
    if not isinstance(error, Mismatch):
        modules = {getattr(getattr(answer, "function", answer), "__module__", None) for answer in answers}
        for frame, _ in traceback.walk_tb(error.__traceback__):
            if frame.f_globals.get("__name__") in modules:
                return f"Your code raised {said}\n  in: {Call.of(frame)}"
        said = f"The check could not use your answer. It met {said}"
    for last in calls[-1:]:
        if f"{last.code.co_name}(" not in said:
            said += f"\n  last call: {last}"
        if last.gave_none and ("None" in said or last.prints):
            advice = (
                "Printing only shows a value: hand it back with `return`." if last.prints else "Is `return` missing?"
            )
            said = f"It returned nothing. {advice}\n{said}"
    return said
