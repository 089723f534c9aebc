"""`course rehearse`: run the workshop on the instructor's model, and keep its replies for the day."""

import os
import tempfile
from itertools import count
from pathlib import Path

import nbformat

from agentcourse.errors import CourseError
from agentcourse.files import write_text
from agentcourse.models.choose import chosen, rehearsal_folder
from agentcourse.plumbing.settings import env_file, log
from agentcourse.teaching.build import execute
from agentcourse.teaching.master import masters, notebook

KEPT = ("rehearsal.jsonl", "searches", "workshop.ipynb")


def rehearse() -> Path:
    """Record into an empty folder, so that nothing is replayed, and replace the last rehearsal only on success."""
    model = next((name.strip() for name in chosen().split(",") if name.strip().lower() != "replay"), "")
    if not model:
        raise CourseError("A rehearsal needs a model that can answer. Set COURSE_MODEL to your provider.")
    home = settings.parent if (settings := env_file()) else Path.cwd()
    folder = rehearsal_folder() or home / "rehearsal"
    folder.mkdir(parents=True, exist_ok=True)
    if all(path.name in KEPT for path in folder.iterdir()):  # a folder with anything else in it is not ours to hide
        write_text(folder / ".gitignore", "*\n")
    log.info(f"Rehearsing on {model}")
    own = {name: value for name, value in os.environ.items() if name.startswith("COURSE_")}
    with tempfile.TemporaryDirectory(prefix=".", dir=folder) as fresh:
        book = execute(
            notebook(masters("workshop")[0], True), home, **own | {"COURSE_MODEL": model, "COURSE_RECORDINGS": fresh}
        )
        write_text(Path(fresh, "workshop.ipynb"), nbformat.writes(book) + "\n")
        earlier = next(path for number in count(1) if not (path := folder / f"earlier-{number}").exists())
        for name in KEPT:
            if (folder / name).exists():
                earlier.mkdir(exist_ok=True)
                (folder / name).rename(earlier / name)
            if Path(fresh, name).exists():
                Path(fresh, name).rename(folder / name)
    return folder
