"""What an instructor gets: two spreadsheets, one page to read, and feedback for each student."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from agentcourse.files import set_aside, write_text
from agentcourse.models.messages import digest
from agentcourse.teaching.grade import STATUSES, Mark, Submission, notebook_cells

SYMBOLS = dict(zip(STATUSES, "✓✗·!", strict=True))
STYLE = """
body{font:15px/1.45 system-ui,sans-serif;max-width:75em;margin:2em auto;padding:0 1em;color:#1f2933}
table{border-collapse:collapse}td,th{border:1px solid #fff;padding:2px 9px;text-align:left}
thead th{position:sticky;top:0;background:#fff}td a{display:block;color:inherit;text-decoration:none;text-align:center}
.passed{background:#bbf7d0}.failed{background:#fecaca}.error{background:#fde68a}.not{background:#e5e7eb}
pre{white-space:pre-wrap;overflow-wrap:anywhere;background:#f6f8fa;padding:.7em;margin:.3em 0;font-size:13px}
.pair{display:grid;grid-template-columns:1fr 1fr;gap:1em}summary{cursor:pointer;padding:2px 0}span{padding:1px 6px}
"""


def spreadsheet(rows: Iterable[Sequence[object]]) -> str:
    """An apostrophe keeps a spreadsheet from running a cell as a formula."""
    text = io.StringIO()
    csv.writer(text).writerows([re.sub(r"^(?=\s*[=+\-@]|[\t\r])", "'", str(value)) for value in row] for row in rows)
    return text.getvalue()


def reference(exercise: str) -> tuple[str, str]:
    """The official answer, and the note that explains it."""
    cells = notebook_cells("solutions", exercise.partition(".")[0])
    for (_, code), (_, note) in zip(cells, cells[1:], strict=False):
        if f'check("{exercise}"' in code:
            return code.partition(f'check("{exercise}"')[0].strip(), note.replace("**", "")
    return "The solutions are only in a checkout of the course.", ""


def write_review(submissions: list[Submission], marks: list[Mark], out: Path) -> None:
    exercises = sorted({mark.exercise for mark in marks})
    by_student: dict[str, list[Mark]] = defaultdict(list)
    for mark in marks:
        by_student[mark.student].append(mark)
    # A student who handed a lesson in twice gets the better mark for each exercise.
    order = ("not attempted", "error", "failed", "passed")
    best = {
        student: {mark.exercise: mark for mark in sorted(own, key=lambda mark: order.index(mark.status))}
        for student, own in sorted(by_student.items())
    }
    grades = [(m.submission, m.exercise, m.status, m.student, m.message) for m in marks]
    book = [
        [student, sum(mark.status == "passed" for mark in own.values()), len(own)]
        + [own[name].status if name in own else "" for name in exercises]
        for student, own in best.items()
    ]
    files = {
        "grades.csv": spreadsheet([("submission", "exercise", "status", "student", "message"), *grades]),
        "gradebook.csv": spreadsheet([["student", "passed", "out of", *exercises], *book]),
    }
    names = Counter(student.lower() for student in best)
    for student, own in best.items():
        plain = re.fullmatch(r"\w[\w -]{0,60}", student) and names[student.lower()] == 1
        name = student if plain else re.sub(r"\W+", "_", student)[:40] + digest(student)[:6]
        parts = [f"Exercise {key}: {own[key].status}\n{own[key].message}".strip() for key in sorted(own)]
        files[f"feedback/{name}.txt"] = "\n\n".join([f"Feedback for {student}", *parts]) + "\n"
    for name, text in files.items():
        set_aside(out / name, text.encode())
        write_text(out / name, text)
    write_text(out / "review.html", page(submissions, best, exercises))


def page(submissions: list[Submission], best: dict[str, dict[str, Mark]], exercises: list[str]) -> str:
    marks = [mark for own in best.values() for mark in own.values()]

    def anchor(mark: Mark) -> str:
        return digest(mark.student, mark.exercise)

    def cell(mark: Mark | None) -> str:
        if not mark:
            return "<td></td>"
        return (
            f'<td class="{mark.status}"><a href="#{anchor(mark)}" title="{mark.status}">{SYMBOLS[mark.status]}</a></td>'
        )

    handed = Counter(mark.exercise for mark in marks)
    missed = Counter(mark.exercise for mark in marks if mark.status != "passed")
    html = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>Class review</title>',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
        f"<style>{STYLE}</style><h1>Class review</h1><p>{len(best)} students, {len(submissions)} notebooks. ",
        *(f'<span class="{status}">{symbol} {status}</span> ' for status, symbol in SYMBOLS.items()),
        "</p><h2>Most missed</h2><ol>",
        *(f"<li>Exercise {name}: missed by {count} of {handed[name]}</li>" for name, count in missed.most_common(5)),
        "</ol><h2>The class</h2><table><thead><tr><th>Student</th>",
        *(f"<th>{name}</th>" for name in exercises),
        "</tr></thead>",
        *(
            f"<tr><td>{escape(who)}</td>{''.join(cell(own.get(name)) for name in exercises)}</tr>"
            for who, own in best.items()
        ),
        "</table>",
    ]
    for name in exercises:
        code, note = reference(name)
        html.append(f"<h2>Exercise {name}</h2><p>{escape(note)}</p>")
        for mark in sorted((mark for mark in marks if mark.exercise == name), key=lambda mark: mark.status == "passed"):
            html.append(
                f'<details><summary><span class="{mark.status}">{mark.status}</span> {escape(mark.student)}</summary>'
                f'<div id="{anchor(mark)}">{escape(mark.submission)}<pre>{escape(mark.message or mark.status)}</pre>'
                f'<div class="pair"><div><b>Answer</b><pre>{escape(mark.answer)}</pre></div>'
                f"<div><b>Reference</b><pre>{escape(code)}</pre></div></div></div></details>"
            )
    for each in (each for each in submissions if each.open_part):
        rubric = "".join(text for _, text in notebook_cells("notebooks", each.lesson) if text.startswith("## Rubric"))
        html.append(
            f'<h2>Open part: {escape(each.student)}, {each.lesson}</h2><div class="pair">'
            f"<pre>{escape(each.open_part)}</pre><pre>{escape(rubric)}</pre></div>"
        )
    return "\n".join(html)
