"""Grade a download, and hold what came of it."""

from dataclasses import dataclass, field
from pathlib import Path

from agentcourse.agent.sandbox import sandbox_works
from agentcourse.errors import CourseError
from agentcourse.teaching.checks import RETIRED
from agentcourse.teaching.grading.download import File, read_download
from agentcourse.teaching.grading.open_part import Piece
from agentcourse.teaching.grading.roster import read_roster
from agentcourse.teaching.grading.students import owners
from agentcourse.teaching.lessons import CHECK, Lesson, lessons
from agentcourse.teaching.marking import STATUSES, Mark, mark


@dataclass
class Work:
    """One lesson in one file."""

    path: str
    lesson: str
    version: str  # empty if the file could not be read
    marks: list[Mark]
    open_part: list[Piece]


@dataclass
class Student:
    name: str
    ids: dict[str, str]
    works: list[Work]
    doubts: list[str]  # about who this is
    late: bool = False
    notes: list[str] = field(default_factory=list)  # about what they handed in

    def handed_in(self, lesson: str) -> list[Work]:
        return [work for work in self.works if work.lesson == lesson]

    def marks(self, lesson: str) -> dict[str, Mark]:
        """If a lesson came in twice, each exercise gets its better mark."""
        marks = [mark for work in self.handed_in(lesson) for mark in work.marks]
        best = {mark.exercise: mark for mark in sorted(marks, key=lambda mark: STATUSES.index(mark.status))}
        return {mark.exercise: best[mark.exercise] for mark in marks}


@dataclass(frozen=True)
class Account:
    """What became of one file."""

    path: str
    student: str
    kind: str
    problem: str


@dataclass
class Results:
    students: list[Student]
    files: list[Account]
    format: int = 1

    def lessons(self) -> list[Lesson]:
        handed_in = {work.lesson for student in self.students for work in student.works}
        return [lesson for lesson in lessons().values() if lesson.name in handed_in]

    def assigned(self) -> list[Lesson]:
        """A repository holds every lesson. One that nobody has touched was not set, and must not cost anyone a zero."""
        works = [work for student in self.students for work in student.works]
        begun = {
            each.lesson for each in works if each.open_part or any(m.status != "not attempted" for m in each.marks)
        }
        return [lesson for lesson in self.lessons() if lesson.name in begun or not begun]

    def missing(self) -> list[Student]:
        seen = {file.student for file in self.files}
        return [student for student in self.students if student.name not in seen]


def grade(given: Path, out: Path, roster: Path | None, *, no_sandbox: bool, seconds: float) -> Results:
    if not sandbox_works() and not no_sandbox:
        raise CourseError(
            "Students' code would run as you, because bubblewrap does not work here. Install it (Linux), "
            "or pass --no-sandbox if you trust every notebook."
        )
    if out.resolve() == given.resolve():
        raise CourseError("The results would be mixed up with the submissions. Give --out a folder of its own.")
    people = read_roster(roster) if roster else None
    files = read_download(given, leave_out=[out, *filter(None, [roster])])
    if not any(file.kind == "work" for file in files):
        raise CourseError(f"{given} holds no notebook. Give the folder or the zip that has the submissions.")
    found = owners(files, given.resolve().name, people)

    readable = [(file, lesson) for file in files if not file.problem for lesson in file.lessons]
    marked = mark([(lesson, file.code) for file, lesson in readable], seconds)
    marks = {(file.path, lesson.name): each for (file, lesson), each in zip(readable, marked, strict=True)}

    def work(file: File, lesson: Lesson) -> Work:
        own = marks.get((file.path, lesson.name)) or [Mark(name, "error", file.problem) for name in lesson.exercises]
        return Work(file.path, lesson.name, file.version, own, file.open_parts.get(lesson.name, []))

    students = []
    for owner in found:
        works = [work(file, lesson) for file in owner.files for lesson in file.lessons]
        students.append(Student(owner.name, owner.ids, works, owner.doubts, owner.late, _notes(owner.files)))
    names = {file.path: owner.name for owner in found for file in owner.files}
    return Results(students, [Account(file.path, names.get(file.path, ""), file.kind, file.problem) for file in files])


def _notes(files: list[File]) -> list[str]:
    """What a person should know about one student's files."""
    nothing_marked = all(file.problem for file in files)
    notes = [
        f"{file.path} was not marked. {file.problem}"
        for file in files
        if file.problem and (file.kind == "work" or (nothing_marked and file.kind == "other"))
    ]
    for lesson in lessons().values():
        paths = [file.path for file in files if lesson in file.lessons and not file.problem]
        if len(paths) > 1:
            notes.append(
                f"{lesson.name} came in {len(paths)} times, and each exercise has its best mark: {', '.join(paths)}."
            )
    for file in files:
        unknown = set(CHECK.findall("\n".join(file.code))).difference(*(each.exercises for each in file.lessons))
        if retired := sorted(unknown & RETIRED):
            notes.append(f"{file.path} checks {', '.join(retired)}: retired from the course, so not marked.")
        if unknown := unknown.difference(retired):
            notes.append(f"{file.path} checks {', '.join(sorted(unknown))}, which this version of the course lacks.")
    return notes
