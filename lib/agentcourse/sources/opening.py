"""From what a user names (a path, an address or a `Source`) to a library that holds it."""

import re
from collections.abc import Sequence
from pathlib import Path

from agentcourse.errors import CourseError
from agentcourse.models import Model
from agentcourse.plumbing.settings import log
from agentcourse.sources.files import Files, Repository, Source
from agentcourse.sources.library import Library

REPOSITORY = r"\w+://.+\.git/?|https://(github\.com|gitlab\.com|codeberg\.org)/[\w.-]+/[\w.-]+/?|git@.+:.+"
Given = str | Path | Source


def as_sources(given: Given | Sequence[Given], model: Model | None = None, never: Path | None = None) -> list[Source]:
    """`never` is the file that is being checked or researched, which cannot be its own source."""
    sources = [_as_source(each, model, never) for each in ([given] if isinstance(given, Given) else given)]
    files = [source for source in sources if isinstance(source, Files)]
    for source in files if len(files) > 1 else []:  # two folders may each hold a notes.md
        home = source.path if source.path.is_dir() else source.path.parent
        clash = [other for other in files if other is not source and other.path.name == source.path.name]
        source.prefix = source.prefix or f"{home.as_posix() if clash else home.name}/"
    return sources


def _as_source(given: Given, model: Model | None, never: Path | None) -> Source:
    if isinstance(given, Source):
        return given
    if re.fullmatch(REPOSITORY, str(given)):
        return Repository(str(given))
    if re.match(r"https?://", str(given)):
        from agentcourse.sources.web import VIDEO, Page, Video

        return Video(str(given), model) if VIDEO.match(str(given)) else Page(str(given))
    return Files(given, never=never)


def name_of(source: Source) -> str:
    """What opens the same source again. A search has no such name."""
    name = getattr(source, "path", "") or getattr(source, "url", "")
    return "" if source.searchable else re.sub(r"//[^/]*@", "//", str(name))


def fill(library: Library, sources: Sequence[Source]) -> None:
    """Read every source into the library. One that fails is named, and the rest go on."""
    for source in sources:
        source.stored = library.stored
        library.add(source.readable())
        for problem in source.problems[:10]:
            log.warning(problem)
    if not library.sources() and not any(source.searchable for source in sources):
        problems = " ".join(problem for source in sources for problem in source.problems[:3])
        raise CourseError(f"The sources hold no text that can be read. {problems}".strip())


def open_library(*sources: Given, meaning: bool = True) -> Library:
    """A library in memory. With `meaning=False` it searches by keywords alone."""
    fill(library := Library(meaning=meaning), as_sources(sources))
    return library
