"""The first cell of every notebook."""

import os
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from agentcourse.models import Model, get_model
from agentcourse.settings import colab_secrets
from agentcourse.teaching.doctor import describe_model
from agentcourse.ui.notebook import connect, show_progress


@dataclass
class Session:
    home: Path | None = None  # where the notebook was opened


session = Session()


def setup(lesson: str, fresh: bool = True) -> Model:
    """Choose the model, and move to an empty folder under `course-work/`. `fresh=False` returns to the last one."""
    session.home = session.home or Path.cwd()
    # Earlier runs are kept: they may hold a learner's work.
    folders = (session.home / "course-work" / lesson / f"run-{number}" for number in count(1))
    last = folder = next(folders)
    while folder.exists() and any(folder.iterdir()):
        last, folder = folder, next(folders)
    folder = folder if fresh else last
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    colab_secrets.cache_clear()
    show_progress()
    connect()
    model = get_model()
    print(describe_model(model))
    return model
