"""File tools that cannot leave one folder."""

import hashlib
import os
import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path, PurePosixPath

from agentcourse.agent.middleware import Middleware
from agentcourse.agent.tool import tool
from agentcourse.errors import CourseError
from agentcourse.files import write_text
from agentcourse.plumbing.private import hide_secrets, is_private

PAGE = 4000  # characters that read_file gives at a time
MAX_BYTES = 50_000_000
MAX_MATCHES = 100
BLANKED = re.compile(r"\[(?:secret|key) removed\]")
MAX_PATTERNS = 256  # that one glob's braces may stand for


class Workspace(Middleware):
    """`read_only` and `hidden` are patterns such as "notes/*". One that names a folder covers what is in it."""

    def __init__(self, root: str | Path, read_only: Sequence[str] = (), hidden: Sequence[str] = ()) -> None:
        self.root = Path(root).expanduser().resolve()
        self.root.mkdir(parents=True, exist_ok=True)
        self.read_only, self.hidden = _patterns(read_only), _patterns(hidden)
        readers = [replace(tool(each), repeatable=True) for each in (self.ls, self.glob, self.grep, self.read_file)]
        # One lane: a read that follows a write in the same reply sees what was written.
        self.tools = [replace(each, lane="files") for each in (*readers, tool(self.write_file), tool(self.edit_file))]
        self._editing = threading.Lock()  # subagents share a workspace, and lanes do not reach across them

    def locate(self, path: str) -> Path:
        """Follow every link and `..` first, and only then ask whether the place is inside."""
        given = Path(path.replace("\\", "/"))
        if not given.is_relative_to(self.root):
            given = self.root / given.as_posix().lstrip("/")  # to a model, "/" is the workspace
        real = given.resolve()
        if not real.is_relative_to(self.root):
            raise CourseError(f"{path} is outside the workspace.")
        return real

    def resolve(self, path: str, writing: bool = False) -> Path:
        """Where a path leads, if the permissions allow it."""
        real = self.locate(path)
        relative = real.relative_to(self.root)
        # Patterns ignore letter case, because the disks of macOS and Windows do.
        places = [place.as_posix().lower() for place in (relative, *relative.parents)]
        if is_private(relative) or any(fnmatchcase(place, pattern) for place in places for pattern in self.hidden):
            raise CourseError(f"You have no permission for {path}.")
        if writing and any(fnmatchcase(place, pattern) for place in places for pattern in self.read_only):
            raise CourseError(f"{path} is read-only.")
        return real

    def ls(self, path: str = ".") -> str:
        """List a folder."""
        folder = self.resolve(path)
        if not folder.is_dir():
            raise CourseError(f"{path} is not a folder.")
        names = (each.name + "/" * each.is_dir() for each in sorted(folder.iterdir()) if self._allowed(each))
        return _listing(names) or "The folder is empty."

    def glob(self, pattern: str) -> str:
        """Find files by name, such as *.md."""
        forms = []
        for each in _without_braces(pattern.replace("\\", "/").removeprefix(self.root.as_posix())):
            anywhere = [] if each.startswith(("/", "./")) else ["**"]  # models write *.md and mean in any folder
            forms.append([*anywhere, *PurePosixPath(each.lower().lstrip("/")).parts])
        found = (name for name in self._files() if any(_matches(name.lower().split("/"), form) for form in forms))
        return _listing(found) or "No match."

    def grep(self, text: str) -> str:
        """Find the lines that contain some text, in any file."""

        def matches() -> Iterator[str]:
            for name in self._files():
                try:
                    lines = hide_secrets(self.text_of(name)).split("\n")
                except CourseError:
                    continue  # not text
                for number, line in enumerate(lines, 1):
                    if (at := line.lower().find(text.lower())) >= 0:
                        yield f"{name}:{number}: {line[max(0, at - 100) : at + 200].rstrip()}"

        return _listing(matches()) or "No match."

    def read_file(self, path: str, page: int = 1) -> str:
        """Read a text file."""
        text = hide_secrets(self.text_of(path)).removeprefix("\ufeff").replace("\r\n", "\n")
        pages = max(1, -(-len(text) // PAGE))
        if not 1 <= page <= pages:
            raise CourseError(f"{path} has pages 1 to {pages}.")
        return text[(page - 1) * PAGE : page * PAGE] + (f"\n[Page {page} of {pages}.]" if pages > 1 else "")

    def write_file(self, path: str, content: str) -> str:
        """Create a file, or replace all of it."""
        target = self.resolve(path, writing=True)
        if target.is_dir():
            raise CourseError(f"{path} is a folder.")
        with self._editing:
            self._save(target, content)
        return f"Wrote {path}."

    def edit_file(self, path: str, old: str, new: str) -> str:
        """Replace one exact piece of text in a file."""
        target = self.resolve(path, writing=True)
        with self._editing:
            text = self.text_of(path)
            if "\r\n" in text:  # the model saw plain line ends, and the file keeps its own
                old, new = (each.replace("\r\n", "\n").replace("\n", "\r\n") for each in (old, new))
            if not old or text.count(old) != 1:
                raise CourseError(f"`old` must occur once in {path}, not {text.count(old)} times. Read the file first.")
            self._save(target, text.replace(old, new))
        return f"Edited {path}."

    def text_of(self, path: str) -> str:
        file = self.resolve(path)
        if not file.is_file():
            raise CourseError(f"There is no file {path}.")
        if file.stat().st_size > MAX_BYTES:
            raise CourseError(f"{path} is over {MAX_BYTES // 10**6} MB.")
        try:
            return file.read_bytes().decode()
        except UnicodeDecodeError:
            raise CourseError(f"{path} is not UTF-8 text.") from None

    def _save(self, target: Path, text: str) -> None:
        """Keep what is being replaced: models overwrite a file when they mean to add to it."""
        if target.is_file():
            before = target.read_bytes()
            if len(BLANKED.findall(text)) > len(BLANKED.findall(before.decode(errors="replace"))):
                raise CourseError("That would overwrite a secret that you cannot see. Edit the lines around it.")
            kept = self.root / ".agent" / "replaced" / f"{hashlib.sha256(before).hexdigest()[:12]}-{target.name}"
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(before)
        write_text(target, text)

    def restricted(self) -> tuple[list[Path], list[Path]]:
        """The hidden and the read-only paths that exist now, so that a sandbox can keep the same rules."""
        hidden: list[Path] = []
        read_only: list[Path] = []
        for folder, folders, names in os.walk(self.root):
            for path in (Path(folder, name) for name in (*folders, *names)):
                if not path.is_symlink() and not self._allowed(path, writing=True):
                    (read_only if self._allowed(path) else hidden).append(path)
            folders[:] = [name for name in folders if self._allowed(Path(folder, name))]
        return hidden, read_only

    def _allowed(self, path: Path, writing: bool = False) -> bool:
        try:
            return bool(self.resolve(str(path), writing))
        except CourseError:
            return False

    def _files(self) -> Iterator[str]:
        for folder, folders, names in os.walk(self.root):
            folders[:] = sorted(name for name in folders if self._allowed(Path(folder, name)))
            for path in (Path(folder, name) for name in sorted(names)):
                if self._allowed(path):
                    yield path.relative_to(self.root).as_posix()


def _patterns(given: Sequence[str]) -> list[str]:
    patterns = [given] if isinstance(given, str) else given
    cleaned = [pattern.replace("\\", "/").lower().removeprefix("./").strip("/") for pattern in patterns]
    return cleaned + [pattern.replace("**/", "") for pattern in cleaned]


def _without_braces(pattern: str) -> list[str]:
    """*.{md,txt} stands for *.md and *.txt."""
    if not (braces := re.search(r"\{([^{}]*,[^{}]*)\}", pattern)):
        return [pattern]
    found = []
    for choice in braces[1].split(","):
        found += _without_braces(pattern[: braces.start()] + choice.strip() + pattern[braces.end() :])
        if len(found) > MAX_PATTERNS:
            raise CourseError(f"The braces stand for over {MAX_PATTERNS} patterns. Use fewer.")
    return found


def _matches(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    """As in a shell: * stays within one name, and ** stands for any number of folders."""
    if not parts or not pattern:
        return not parts and not pattern
    if pattern[0] == "**":
        return len(pattern) == 1 or any(_matches(parts[skip:], pattern[1:]) for skip in range(len(parts)))
    return fnmatchcase(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])


def _listing(lines: Iterator[str]) -> str:
    found = list(islice(lines, MAX_MATCHES + 1))
    if len(found) > MAX_MATCHES:
        found[-1] = "[There are more. Narrow the search.]"
    return "\n".join(found)
