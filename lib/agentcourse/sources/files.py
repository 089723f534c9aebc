"""Where documents come from. A new kind of source overrides one of two methods."""

import base64
import hashlib
import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from agentcourse.errors import CourseError
from agentcourse.plumbing.private import is_private
from agentcourse.plumbing.settings import redact, setting
from agentcourse.sources.document import Document
from agentcourse.sources.formats import MAX_FILE_BYTES, is_media, read_document

MAX_FILES = 50_000
NOT_SOURCES = ("node_modules", "__pycache__", "site-packages", "course-work")
BRIEFS = ("guideline.md", "seed.md")
OUR_FILES = r"(research|post|reviews)(_\d+)?\.(md|json)|feedback\.md"


class Source:
    """Where documents come from. A new kind overrides `documents` or `search`."""

    stored: Callable[[str, str], Document | None] | None = None  # the library's copy of a file, if it has one

    def __init__(self) -> None:
        self.problems: list[str] = []  # what could not be read; the report lists these

    def documents(self) -> Iterator[Document]:
        """Everything that can be read up front."""
        return iter(())

    def search(self, query: str) -> list[Document]:
        """What a query finds, for a source too large to read whole. Raise CourseError when it cannot answer."""
        return []

    @property
    def searchable(self) -> bool:
        return type(self).search is not Source.search

    def readable(self) -> Iterator[Document]:
        """The documents, as far as they can be read."""
        try:
            yield from self.documents()
        except CourseError as error:
            self.problems.append(str(error))


class Files(Source):
    """A file, or a folder and all that is under it."""

    def __init__(self, path: str | Path, prefix: str = "", never: Path | None = None) -> None:
        super().__init__()
        self.path, self.prefix, self.never = Path(path).expanduser().resolve(), prefix, never and never.resolve()
        if not self.path.exists():
            raise CourseError(f"The source {path} does not exist.")

    def documents(self) -> Iterator[Document]:
        root = self.path if self.path.is_dir() else self.path.parent
        for path in (path for path in self._paths() if path != self.never):
            name = self.prefix + path.relative_to(root).as_posix()
            try:
                if not path.is_file() or not path.resolve().is_relative_to(root):
                    raise CourseError("it is a link to somewhere else, or no ordinary file")
                if is_private(path.relative_to(root)) or is_private(path.resolve().relative_to(root)):
                    raise CourseError("its name suggests that it holds secrets")
                if is_media(path.name):
                    raise CourseError("it is a picture, a sound or a film")
                if path.stat().st_size > MAX_FILE_BYTES:
                    raise CourseError(f"it is over {MAX_FILE_BYTES // 10**6} MB")
                original = hashlib.sha256(content := path.read_bytes()).hexdigest()
                known = self.stored(name, original) if self.stored else None
                yield known or replace(read_document(name, content, path.suffix.lower()), original=original)
            except Exception as error:  # each parser has errors of its own, and one bad file must not end the run
                self.problems.append(f"{name} was not read: {error}.")

    def _paths(self) -> list[Path]:
        if not self.path.is_dir():
            return [self.path]
        found: list[Path] = []
        for folder, folders, names in os.walk(self.path, onerror=lambda error: self.problems.append(str(error))):
            # A report must never cite a brief, or what was made from one.
            is_ours = ".memory" in folders or any(name.lower() in (*BRIEFS, "reviews_0.json") for name in names)
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in NOT_SOURCES)
            found += [
                Path(folder, name)
                for name in sorted(names)
                if not (name.startswith((".", "~$")) or name.lower() in BRIEFS or is_media(name))
                and not (is_ours and re.fullmatch(OUR_FILES, name))
            ]
            if len(found) > MAX_FILES:
                raise CourseError(f"{self.path} holds over {MAX_FILES:,} files. Choose a smaller folder.")
        return found


class Repository(Source):
    """The latest commit of a git repository. COURSE_GIT_TOKEN opens a private one on COURSE_GIT_HOST."""

    def __init__(self, url: str) -> None:
        super().__init__()
        self.url = url

    def documents(self) -> Iterator[Document]:
        address = urlsplit(self.url)
        environment = {**os.environ, "GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "https:http:ssh:file"}
        host = setting("COURSE_GIT_HOST", "https://github.com").rstrip("/")
        if (token := setting("COURSE_GIT_TOKEN")) and f"{address.scheme}://{address.netloc}" == host:
            # In the environment and bound to one host: never in the URL, the process list or another site's log.
            header = f"Authorization: Basic {base64.b64encode(f'x-access-token:{token}'.encode()).decode()}"
            environment |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": f"http.{host}/.extraHeader"}
            environment["GIT_CONFIG_VALUE_0"] = header
        shown = address._replace(netloc=address.netloc.rpartition("@")[2]).geturl()
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            command = ["git", "clone", "--quiet", "--depth", "1", "--", self.url, folder]
            try:
                done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
            except (OSError, subprocess.TimeoutExpired) as error:
                raise CourseError(f"{shown} was not cloned ({type(error).__name__}). Is git installed?") from None
            if done.returncode:
                said = redact(done.stderr.strip().replace(self.url, shown))
                raise CourseError(f"{shown} was not cloned. A private one needs COURSE_GIT_TOKEN. ({said})")
            files = Files(folder, prefix=f"{shown.removesuffix('.git')}/")
            yield from files.documents()
            self.problems += files.problems
