"""The lessons as they were handed out: their cells, exercises and rubrics.

They come from `data/lessons/`, which `course build` writes. The files in `notebooks/` would not do, since people
solve those in place.
"""

import json
import re
from dataclasses import dataclass, field
from functools import cache, cached_property

from agentcourse.files import DATA
from agentcourse.teaching.cells import Cell, code_of, notebook_cells
from agentcourse.teaching.checks import all_checks, answer_names

HANDED_OUT = DATA / "lessons"
# The backslash is for the raw text of a notebook that is too damaged to parse.
CHECK = re.compile(r"""\bcheck\(\s*\\?["']([\w.]+)""")
SETUP = re.compile(r"""\bsetup\(\s*\\?["'](\w+)""")
HEADING = re.compile(r"(?:Exercise|Milestone) (\w+\.\d+)")


@dataclass(frozen=True)
class Exercise:
    name: str
    title: str
    task: str
    points: float


@dataclass(frozen=True)
class Criterion:
    name: str
    points: float
    full_marks: str


@dataclass(frozen=True)
class Lesson:
    name: str  # 01, T1 or workshop
    notebook: str  # its path under notebooks/ and solutions/
    cells: list[Cell]
    answers: dict[str, str] = field(default_factory=dict)  # worked cells, where the library has no twin of one

    @cached_property
    def title(self) -> str:
        return self.cells[0].source.partition("\n")[0].lstrip("# ")

    @cached_property
    def rubric(self) -> list[Criterion]:
        table = "".join(cell.source for cell in self.cells if cell.source.startswith("## Rubric"))
        rows = re.findall(r"(?m)^\| (.+?) \| ([\d.]+) \| (.+) \|$", table)
        return [Criterion(name, float(points), full_marks) for name, points, full_marks in rows]

    @cached_property
    def criteria(self) -> list[Criterion]:
        """What a person marks."""
        return [each for each in self.rubric if each.name != "Milestones"]

    @cached_property
    def exercises(self) -> dict[str, Exercise]:
        """Milestones share the rubric's points for them equally. Any other exercise is worth one point."""
        names = list(dict.fromkeys(CHECK.findall("\n".join(code_of(self.cells)))))
        total = next((each.points for each in self.rubric if each.name == "Milestones"), len(names))
        return {name: Exercise(name, *self._wording(name), total / len(names)) for name in names}

    @cached_property
    def points(self) -> float:
        return sum(each.points for each in self.exercises.values()) + sum(each.points for each in self.criteria)

    def _wording(self, exercise: str) -> tuple[str, str]:
        """An exercise's title and its task, without the hints."""
        heading = re.compile(rf"(?m)^#+ (.*\b{re.escape(exercise)}\b.*?)(?: \([^(]*\))?$")
        for cell in self.cells:
            if cell.kind == "markdown" and (found := heading.search(cell.source)):
                return found[1], cell.source[found.end() :].partition("<details>")[0].strip()
        return f"Exercise {exercise}", ""


@cache
def lessons() -> dict[str, Lesson]:
    found = {}
    for path in sorted(HANDED_OUT.glob("*.json")):
        content = path.read_bytes()
        saved = json.loads(content)
        found[path.stem] = Lesson(path.stem, saved["notebook"], notebook_cells(content), saved.get("answers", {}))
    return found


def lessons_in(text: str) -> list[Lesson]:
    """Which lessons a notebook's text answers. Its name and metadata cannot say: files get renamed."""
    known = lessons()
    found = [known[name] for name in SETUP.findall(text) if name in known][:1]
    left = set(CHECK.findall(text) or HEADING.findall(text) or _defined_in(text))
    left.difference_update(*(lesson.exercises for lesson in found))
    while covering := [lesson for lesson in known.values() if left & lesson.exercises.keys()]:
        # On a tie the first wins, so a lesson comes before the workshop, which borrows its exercises.
        found.append(max(covering, key=lambda lesson: len(left & lesson.exercises.keys())))
        left -= found[-1].exercises.keys()
    return found


def _defined_in(text: str) -> list[str]:
    """The exercises whose answers are defined. One alone could be any script's function, so it takes two."""
    defined = set(re.findall(r"(?m)^(?:def|class) (\w+)", text))
    found = [name for name in all_checks() if defined.issuperset(answer_names(name))]
    return found if len(found) > 1 else []
