"""Every version of a post is kept as `post_N.md`, with its reviews. `post.md` is the chosen one."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from agentcourse.errors import CourseError
from agentcourse.files import check_format, read_text, write_text
from agentcourse.models.messages import digest
from agentcourse.plumbing.settings import log
from agentcourse.writing.lint import Review

FORMAT = 1


@dataclass
class Version:
    """One draft of a post, with its reviews."""

    number: int
    text: str = field(repr=False)
    job: str = field(default="", repr=False)  # a digest of what it was written from; empty for a person's edit
    reviewed: bool = field(default=False, repr=False)
    broken: list[Review] = field(default_factory=list)  # what keeps it from being published
    advice: list[Review] = field(default_factory=list)  # what would only make it better


def choose(folder: str | Path, version: Version) -> Version:
    """Make a version the post."""
    keep_edits(Path(folder))
    write_text(Path(folder) / "post.md", version.text + "\n")
    return version


def chosen(folder: Path, versions: list[Version]) -> Version | None:
    """What post.md holds, if it comes from this job or from a person's work on it."""
    if not (folder / "post.md").exists():
        return None
    text = read_text(folder / "post.md").strip()
    later = [each for each in load_versions(folder) if each.number >= versions[0].number]
    return next((each for each in later if each.text == text and each.job in ("", versions[0].job)), None)


def keep_edits(folder: Path) -> None:
    """If a person has changed post.md, save it as a version before anything can replace it."""
    post = folder / "post.md"
    if post.exists() and (text := read_text(post).strip()) not in [each.text for each in load_versions(folder)]:
        kept = save(folder, Version(next_number(folder), text))
        log.info(f"Your edits are kept as post_{kept.number}.md.")


def save(folder: Path, version: Version) -> Version:
    if not (path := folder / f"post_{version.number}.md").exists():
        write_text(path, version.text + "\n")
    notes = {"format": FORMAT, "job": version.job, "text": digest(version.text), "reviewed": version.reviewed}
    reviews = {kind: [each.model_dump() for each in getattr(version, kind)] for kind in ("broken", "advice")}
    write_text(folder / f"reviews_{version.number}.json", json.dumps(notes | reviews, indent=2, ensure_ascii=False))
    return version


def load_versions(folder: str | Path) -> list[Version]:
    versions = []
    for number in _numbers(Path(folder)):
        version = Version(number, read_text(Path(folder, f"post_{number}.md")).strip())
        path = Path(folder, f"reviews_{number}.json")
        try:
            notes = json.loads(read_text(path)) if path.exists() else {}
            check_format(path, notes.get("format", FORMAT), FORMAT)
            if notes.get("text") == digest(version.text):  # otherwise a person has edited it
                version.job, version.reviewed = notes["job"], notes["reviewed"]
                version.broken = [Review(**each) for each in notes["broken"]]
                version.advice = [Review(**each) for each in notes["advice"]]
        except (ValueError, KeyError, TypeError, AttributeError):
            raise CourseError(f"{path} is damaged. Delete it; the post itself is safe.") from None
        versions.append(version)
    return versions


def _numbers(folder: Path) -> list[int]:
    return sorted(
        int(match[1]) for path in folder.iterdir() if (match := re.fullmatch(r"post_(0|[1-9]\d*)\.md", path.name))
    )


def next_number(folder: Path) -> int:
    return max(_numbers(folder), default=-1) + 1
