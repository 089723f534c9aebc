"""Where research and writing meet: research.md for people, and research.json, which holds the same as data."""

import json
from pathlib import Path
from typing import Any

from agentcourse.errors import CourseError
from agentcourse.files import check_format, read_text
from agentcourse.models.messages import digest

FORMAT = 1


def stamp(report: str) -> str:
    """The same for a report that an editor has only saved again."""
    return digest(report.split())


def saved_findings(folder: Path) -> dict[str, Any]:
    if not (path := folder / "research.json").exists():
        return {}
    try:
        saved = dict(json.loads(read_text(path)))
        check_format(path, saved["format"], FORMAT)
    except (ValueError, KeyError, TypeError):
        raise CourseError(f"{path} is damaged. Delete it; research.md is then used by itself.") from None
    return saved


def is_edited(folder: Path) -> bool:
    """Whether a person wrote or corrected research.md. If so, it wins over the data."""
    report = folder / "research.md"
    return report.exists() and saved_findings(folder).get("stamp") != stamp(read_text(report))
