"""Where documents come from. A new kind of source overrides one of two methods."""

import base64
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from urllib.parse import urlsplit

from agentcourse.errors import CourseError
from agentcourse.research.formats import read_document
from agentcourse.research.library import Document, Library
from agentcourse.settings import log, redact, setting

MAX_FILE_BYTES = 50_000_000
MAX_FILES = 50_000
SECRET_FILES = ("*.pem", "*.key", "*.p12", "*.pfx", "*.env", "id_rsa*", "id_ed25519*", "id_ecdsa*", "*.tfstate")
SECRET_DATA = r"(.*[-_.])?(secrets?|credentials?|passwords?|tokens?|service.account)(\.(json|ya?ml|toml|ini|csv|txt))?"
SECRET_TEXT = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*|\b(?:sk-|ghp_|github_pat_|AIza|AKIA|xox[bp]-)[\w-]{16,}"
)
NOT_SOURCES = ("node_modules", "__pycache__", "site-packages", "course-work")
OUR_FILES = r"(research(_\d+)?|guideline|seed|post(_\d+)?|reviews_\d+|post_image(_\d+)?)\.(md|json|png)"


class Source:
    def __init__(self) -> None:
        self.problems: list[str] = []  # what could not be read; the report lists these

    def documents(self) -> Iterator[Document]:
        """Everything that can be read up front."""
        return iter(())

    def search(self, query: str) -> list[Document]:
        """What a query finds, for a source too large to read whole. Raise CourseError when it cannot answer."""
        return []


class Files(Source):
    """A file, or a folder and all that is under it."""

    def __init__(self, path: str | Path, prefix: str = "", output: Path | None = None) -> None:
        super().__init__()
        self.path, self.prefix, self.output = Path(path).expanduser().resolve(), prefix, output
        if not self.path.exists():
            raise CourseError(f"The source {path} does not exist.")

    def documents(self) -> Iterator[Document]:
        root = self.path if self.path.is_dir() else self.path.parent
        for path in self._paths():
            name = self.prefix + path.relative_to(root).as_posix()
            try:
                if not path.is_file() or not path.resolve().is_relative_to(root):
                    raise CourseError("it is a link to somewhere else, or no ordinary file")
                if any(fnmatch(path.name.lower(), each) for each in SECRET_FILES) or (
                    re.fullmatch(SECRET_DATA, path.name.lower())
                ):
                    raise CourseError("its name suggests that it holds secrets")
                if path.stat().st_size > MAX_FILE_BYTES:
                    raise CourseError(f"it is over {MAX_FILE_BYTES // 10**6} MB")
                found = read_document(name, path.read_bytes(), path.suffix.lower())
                yield Document(name, found.title, SECRET_TEXT.sub("[secret removed]", found.text))
            except Exception as error:  # each parser has errors of its own, and one bad file must not end the run
                self.problems.append(f"{name} was not read: {error}.")

    def _paths(self) -> list[Path]:
        if not self.path.is_dir():
            return [self.path]
        found: list[Path] = []
        for folder, folders, names in os.walk(self.path, onerror=lambda error: self.problems.append(str(error))):
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in NOT_SOURCES)
            # A report must never cite the brief that asked for it, or an earlier report.
            ours = Path(folder) == self.output
            found += [
                Path(folder, name)
                for name in sorted(names)
                if not name.startswith(".") and not (ours and re.fullmatch(OUR_FILES, name))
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


def fill(library: Library, sources: list[Source]) -> None:
    """Read every source into the library. One that fails is named, and the rest go on."""
    for source in sources:
        try:
            library.add(source.documents())
        except CourseError as error:
            source.problems.append(str(error))
        for problem in source.problems[:10]:
            log.warning(problem)


def open_library(folder: str | Path) -> Library:
    """A library in memory that holds one folder."""
    library = Library()
    fill(library, [Files(folder)])
    return library
