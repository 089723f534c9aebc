"""The subcommands for learners, instructors and authors. Each imports what it needs, so that starting is quick."""

import shutil
import threading
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import click

from agentcourse.errors import CourseError
from agentcourse.files import ROOT, write_text

PATH, POSITIVE = click.Path(path_type=Path), click.IntRange(min=1)
FOLDER = click.argument("folder", type=PATH, metavar="DIR")
FILE = click.argument("file", type=PATH)
OUT = click.option("--out", type=PATH, required=True, metavar="DIR")
LESSON = click.argument("lesson", default="")
commands = click.Group()


@commands.command()
@FOLDER
def init(folder: Path) -> None:
    """Copy the notebooks to a folder of your own."""
    notebooks = ROOT / "notebooks"
    for source in sorted([*notebooks.glob("*.ipynb"), *notebooks.glob("take_home/*.ipynb")]):
        target = folder / source.relative_to(notebooks)
        if target.exists():
            print(f"Kept your {target}")
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
    print(f"The notebooks are in {folder}. Begin with 00_start_here.ipynb.")


@commands.command()
@FOLDER
def new(folder: Path) -> None:
    """Start an agent project of your own, with tests, evals and a server."""
    from agentcourse.teaching.starter import new_project

    new_project(folder)
    print(f"Your project is in {folder}. There, run `make test` and `make serve`, and read README.md.")


@commands.command()
@click.option("--live", is_flag=True, help="Also send each model a tiny request.")
def doctor(live: bool) -> None:
    """Say which model will answer, and what to fix."""
    from agentcourse.teaching.doctor import doctor

    if not doctor(live):
        raise CourseError("Fix the above, then run `course doctor` again.")


@commands.command()
@LESSON
@click.option("--check", is_flag=True, help="Only fail if a generated file is stale.")
@click.option("--repo", metavar="URL", help="The address for Colab badges and the install line.")
def build(lesson: str, check: bool, repo: str | None) -> None:
    """Generate the notebooks from their masters. LESSON is the start of a name, such as 02."""
    from agentcourse.teaching.build import build, stale

    if not check:
        build(lesson, repo)
    elif found := stale():
        raise CourseError(f"These do not match their masters: {', '.join(found)}. Run `course build`.")


@commands.command()
@LESSON
def record(lesson: str) -> None:
    """Refresh the recordings on the embedded model."""
    from agentcourse.teaching.build import record

    record(lesson)


@commands.command()
@FOLDER
@OUT
@click.option("--roster", type=PATH, metavar="CSV", help="The class list.")
@click.option("--no-sandbox", is_flag=True, help="Run students' code even where bubblewrap does not work.")
@click.option("--seconds", type=POSITIVE, default=10, help="The processor time that an answer may take.")
def grade(folder: Path, out: Path, roster: Path | None, no_sandbox: bool, seconds: int) -> None:
    """Mark a folder or a zip of submissions, and write the gradebook and the feedback."""
    from agentcourse.teaching.grading.results import grade
    from agentcourse.teaching.grading.review import Review

    results = grade(folder, out, roster, no_sandbox=no_sandbox, seconds=seconds)
    review = Review(results, out)
    print("\n".join([review.summary(), *review.save()]))
    print(f"Open {out / 'review.html'}. To give points and comments, run `course review {out}`.")


@commands.command()
@FOLDER
def review(folder: Path) -> None:
    """Open a graded class in the browser, to give points and comments."""
    import webbrowser

    from agentcourse.teaching.grading.server import ReviewServer

    with ReviewServer(folder) as server, suppress(KeyboardInterrupt):
        print(f"{server.address}\nWhat you type there is saved in {folder}. Press Ctrl+C to stop.", flush=True)
        threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()  # opening it can block
        server.serve_forever()


@commands.command()
@FILE
def check(file: Path) -> None:
    """Mark your own saved notebook, as an instructor would."""
    from agentcourse.teaching.learner import check_file

    marks = check_file(file)
    print("\n".join(f"Exercise {mark.exercise}: {mark.status}. {mark.message}".strip() for mark in marks))
    if any(mark.status not in ("passed", "retired") for mark in marks):
        raise CourseError("Not every exercise passes yet.")


@commands.command()
def progress() -> None:
    """Mark the notebooks that are saved under this folder, and show how far you are."""
    from agentcourse.teaching.learner import progress

    found = progress(Path.cwd())
    for _, names in groupby(found, lambda name: name.partition(".")[0]):
        print("  ".join(f"{name} {found[name]:<13}" for name in names).rstrip())
    print(f"{list(found.values()).count('passed')} of {len(found)} passed.")


@commands.command()
@click.option("--notebook", type=PATH, default=ROOT / "solutions/workshop.ipynb", help="Such as a rehearsal's.")
@click.option("--to", type=PATH, default="dist/slides.html", metavar="FILE")
def slides(notebook: Path, to: Path) -> None:
    """Make the workshop's slides: one HTML file that needs no network."""
    from agentcourse.teaching.slides import slides

    write_text(to, slides(notebook))
    print(f"Open {to}. The arrow keys turn the slides, A shows an answer, and F fills the screen.")


@commands.command()
def rehearse() -> None:
    """Run the workshop afresh on your model, and keep its replies for the day."""
    from agentcourse.teaching.rehearsal import rehearse

    folder = rehearse()
    print(f"Read {folder / 'workshop.ipynb'}. To fall back on it, set COURSE_RECORDINGS={folder} in .env,")
    print("and put replay after your provider in COURSE_MODEL, as in openai,replay,local.")
