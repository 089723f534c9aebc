"""Web search: the provider's own where there is one, and a keyless engine otherwise."""

import json
import threading

from agentcourse.errors import CourseError, ModelError
from agentcourse.files import check_format, read_text, write_text
from agentcourse.models import Message, Model, Request, user
from agentcourse.models.choose import PROVIDERS, rehearsal_folder
from agentcourse.models.messages import Json, digest
from agentcourse.plumbing.settings import log, redact
from agentcourse.sources.document import Document
from agentcourse.sources.files import Source
from agentcourse.sources.web import fetch
from agentcourse.text import sentences
from agentcourse.threads import parallel

RESULTS = 4
FORMAT = 1  # of a rehearsal's saved pages


class WebSearch(Source):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.provider = model.parts()[0] if model.parts()[0].name.partition(":")[0] in PROVIDERS else None
        self._pages: dict[str, Document] = {}
        self._one_at_a_time = threading.Lock()  # keyless engines throttle bursts

    def search(self, query: str) -> list[Document]:
        rehearsal = rehearsal_folder()
        kept = rehearsal and rehearsal / "searches" / f"{digest(query)}.json"
        try:
            pages = [page for page in parallel(self.read, self.hits(query)[:RESULTS]) if page]
        except CourseError as error:
            if not kept or not kept.exists():
                raise
            log.warning(f"{error} Going on with the rehearsal's recorded results.")
            saved = json.loads(read_text(kept))
            for page in saved:
                check_format(kept, page.pop("format", 1), FORMAT)
            return [Document(**page) for page in saved]
        if kept and not kept.exists():
            write_text(kept, redact(json.dumps([{"format": FORMAT, **vars(page)} for page in pages])))
        return pages

    def hits(self, query: str) -> list[tuple[str, str, str]]:
        """The URL, title and snippet of each result."""
        if self.provider:
            try:
                reply = self.provider.send(Request([user(f"Search the web and report: {query}")], web=True))
                if found := cited_pages(reply):
                    return found
            except ModelError as error:
                if error.reason in ("max_cost", "max_tokens"):
                    raise
                self.provider = None  # Gemini's free tier, for one, has no search
                log.warning(f"The provider's search failed, so the keyless one takes over. {error}")
        from ddgs import DDGS

        try:
            with self._one_at_a_time:
                return [(hit["href"], hit["title"], hit["body"]) for hit in DDGS().text(query, max_results=RESULTS)]
        except Exception as error:
            # ddgs drops the reply of an engine that refuses, and then says only that it found nothing.
            refused = "no results" in str(error).lower() or "429" in str(error)
            cause = "got no results from any engine, as when it is throttled" if refused else f"failed ({error})"
            raise CourseError(f"Web search {cause}, so some pages may be missing. Run it again later.") from None

    def read(self, hit: tuple[str, str, str]) -> Document | None:
        """Prefer the page's own words. Fetching it also replaces a redirect with the real URL."""
        url, title, snippet = hit
        try:
            if url not in self._pages:
                self._pages[url] = fetch(url)
            return self._pages[url]
        except CourseError as error:
            self.problems.append(str(error))
            usable = snippet.strip() and "grounding-api-redirect" not in url and "private address" not in str(error)
            return Document(url, title, snippet, summary=True) if usable else None


def cited_pages(reply: Message) -> list[tuple[str, str, str]]:
    """Each page that a provider's answer cites, with the words that it is cited for."""
    pages: dict[str, tuple[str, str, str]] = {}
    for block in reply.signed.blocks if reply.signed else []:
        inner = block.get("content") if block["type"] in ("message", "model_output") else [block]
        for part in inner or []:
            for note in part.get("annotations") or part.get("citations") or []:
                if url := note.get("url"):
                    words = note.get("cited_text") or _cited_for(part["text"], note, block["type"] == "model_output")
                    earlier = pages[url][2] if url in pages else ""
                    pages[url] = (url, note.get("title") or url, f"{earlier} {words}".strip())
    return list(pages.values())


def _cited_for(text: str, note: Json, gemini: bool) -> str:
    start, end = note.get("start_index", 0), note.get("end_index", 0)
    if gemini:  # marks the claim itself, and counts in bytes
        return text.encode()[start:end].decode(errors="ignore")
    return "".join(sentences(text[:start])[-1:])  # OpenAI marks the link that follows the claim
