"""The first cell of every notebook."""

import os
import sys
from pathlib import Path

from agentcourse.models import Model
from agentcourse.models.choose import describe_model
from agentcourse.models.current import current
from agentcourse.plumbing.settings import colab_secrets
from agentcourse.teaching import folders
from agentcourse.teaching.folders import session, work_folder
from agentcourse.teaching.lessons import lessons
from agentcourse.teaching.package import package_folder
from agentcourse.ui.notebook import cells_run, connect, show_progress

OUT_OF_DATE = """
This notebook is out of date: it was made for another version of the course than the one installed.
Its cells may fail, or find no recording and start a 1.9 GB download. Open the lesson afresh from the course,
and copy your answers over. If the notebook is the newer of the two, upgrade the course."""


def setup(lesson: str, fresh: bool | None = None, edition: str = "") -> Model:
    """Choose the model, and move to the lesson's folder under `course-work/`, which is the same every time.

    `fresh=True` empties it first, and keeps a copy. `fresh=False` takes the last of its `run-N` folders, if it has any.
    `edition` is put in by the builder, and tells a saved copy from the lesson as it is now.
    """
    session.home, session.lesson = session.home or Path.cwd(), lesson
    folder = work_folder() / lesson
    folder.mkdir(parents=True, exist_ok=True)
    runs = sorted((path for path in folder.glob("run-*") if path.name[4:].isdecimal()), key=lambda p: int(p.name[4:]))
    os.chdir(runs[-1] if runs and fresh is False else folder)
    if fresh and (made := [path.name for path in folder.iterdir() if path not in runs]):
        folders.fresh(*made)
    if (packages := str(package_folder().parent)) not in sys.path:
        sys.path.append(packages)  # so that `import my_agent` works
    colab_secrets.cache_clear()
    show_progress()
    current.refresh()
    connect()
    print(describe_model(current))
    here, home = Path.cwd(), session.home.resolve()
    print(f"Your files: {here.relative_to(home).as_posix() if here.is_relative_to(home) else here}/")
    if runs and fresh is not False:
        print(f'Older work is in {runs[-1].name}/ there. setup("{lesson}", fresh=False) goes on with it.')
    if _is_out_of_date(lesson, edition):
        print(OUT_OF_DATE)
    return current


def _is_out_of_date(lesson: str, edition: str) -> bool:
    if not edition:  # the first notebooks had none, and are known by their install lines
        return 'importlib.util.find_spec("agentcourse") is None' in "".join(cells_run()[-1:])
    return lesson not in lessons() or not any(edition in cell.source for cell in lessons()[lesson].cells)
