"""Where the course's own files are, and how any text file is read and written."""

import os
import shutil
import uuid
from itertools import count
from pathlib import Path

from agentcourse.errors import CourseError

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the course's folders inside the package; a checkout has them beside lib/.
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]
DATA = ROOT / "data"
ARCHIVE = DATA / "archive"


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise CourseError(f"{path} does not exist.") from None
    except UnicodeDecodeError:
        raise CourseError(f"{path} is not UTF-8 text. Save it as UTF-8 and try again.") from None


def write_text(path: Path, text: str) -> None:
    """Replace the file in one step, so that a crash never leaves half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_text(text, encoding="utf-8", newline="")
        if path.exists():
            shutil.copymode(path, draft)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def numbered(path: Path) -> Path:
    """The first free name of the form post_0.md, post_1.md and so on."""
    return next(free for n in count() if not (free := path.with_stem(f"{path.stem}_{n}")).exists())
