"""An article's citations, and its list of sources. Code numbers them, and no model does."""

from collections.abc import Iterable, Sequence

from agentcourse.plumbing.markdown import escaped, plain
from agentcourse.sources import Quote
from agentcourse.sources.guidelines import items
from agentcourse.writing.lint import SOURCES


def marks(quotes: Iterable[Quote], cited: list[str]) -> str:
    """Such as "[1][3]". A place that is new is added to `cited`."""
    places = dict.fromkeys(each.cited_as for each in quotes)
    cited += [each for each in places if each not in cited]
    return "".join(f"[{number}]" for number, each in enumerate(cited, 1) if each in places)


def split_sources(text: str) -> tuple[str, list[str]]:
    body, _, listed = text.partition(SOURCES)
    return body, [plain(each) for each in items(listed)]


def with_sources(body: str, cited: Sequence[str]) -> str:
    return body + SOURCES * bool(cited) + "".join(f"\n{n}. {escaped(place)}" for n, place in enumerate(cited, 1))
