"""Web pages and YouTube videos."""

import ipaddress
import re
import socket
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from importlib.metadata import version
from pathlib import PurePosixPath

import httpx2

from agentcourse.errors import CourseError
from agentcourse.models import Model, Request, user
from agentcourse.models.gemini import Gemini
from agentcourse.plumbing.settings import setting
from agentcourse.sources.captions import clock
from agentcourse.sources.document import Document, in_places
from agentcourse.sources.files import Source
from agentcourse.sources.formats import read_document

MAX_BYTES = 20_000_000
MAX_SECONDS = 30.0
MAX_REDIRECTS = 5
SUFFIXES = {"text/html": ".html", "application/xhtml+xml": ".html", "application/pdf": ".pdf", "text/markdown": ".md"}
VIDEO = re.compile(
    r"https?://(?:(?:www\.|m\.)?youtube\.com/(?:watch\?(?:.*&)?v=|shorts/|live/|embed/)|youtu\.be/)([\w-]{11})"
)


def user_agent() -> str:
    """Wikipedia, for one, asks a program for its name, its version and a way to reach whoever runs it."""
    contact = setting("COURSE_CONTACT")
    return f"agent-course-bot/{version('agent-course')}{f' ({contact})' * bool(contact)} httpx2/{httpx2.__version__}"


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_global and not parsed.is_multicast


def fetch(url: str, trusted: bool = False) -> Document:
    """Read a page. Only a `trusted` URL, one that the user typed, may name a private address."""
    deadline = time.monotonic() + MAX_SECONDS
    try:
        target = httpx2.URL(url)
        own_host = target.netloc if trusted else None
        with httpx2.Client(timeout=MAX_SECONDS / 2, headers={"User-Agent": user_agent()}, trust_env=False) as client:
            for _ in range(MAX_REDIRECTS + 1):
                with _open(client, target, target.netloc == own_host) as response:
                    if response.is_redirect:
                        target = target.join(response.headers["location"])
                        continue
                    if response.status_code != 200:
                        nameless = response.status_code in (403, 429) and not setting("COURSE_CONTACT")
                        advice = "; some sites want a contact, so set COURSE_CONTACT to your email address" * nameless
                        raise CourseError(f"the server answered {response.status_code}{advice}")
                    content = bytearray()
                    for piece in response.iter_bytes():
                        content += piece
                        if len(content) > MAX_BYTES or time.monotonic() > deadline:
                            raise CourseError(f"it is over {MAX_BYTES // 10**6} MB or took over {MAX_SECONDS:g} s")
                    kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
                    suffix = SUFFIXES.get(kind, PurePosixPath(target.path).suffix.lower())
                    return read_document(str(target.copy_with(userinfo=b"")), bytes(content), suffix)
        raise CourseError(f"it redirects more than {MAX_REDIRECTS} times")
    except Exception as error:  # the network and each parser have errors of their own
        raise CourseError(f"{re.sub(r'//[^/]*@', '//', url)} was not read: {error}.") from None


def _open(client: httpx2.Client, url: httpx2.URL, trusted: bool) -> AbstractContextManager[httpx2.Response]:
    if url.scheme not in ("http", "https"):
        raise CourseError("it is not a web address")
    if trusted:
        return client.stream("GET", url)
    host = url.raw_host.decode()
    addresses = [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    if not all(map(is_public, addresses)):
        raise CourseError("it leads to a private address")
    # Connect to the address that was checked. A second lookup could give another.
    headers = {"Host": url.netloc.decode()}
    return client.stream("GET", url.copy_with(host=addresses[0]), headers=headers, extensions={"sni_hostname": host})


class Page(Source):
    def __init__(self, url: str) -> None:
        super().__init__()
        self.url = url

    def documents(self) -> Iterator[Document]:
        yield fetch(self.url, trusted=True)


class Video(Source):
    """Gemini watches the video. With any other model, its captions are read."""

    def __init__(self, url: str, model: Model | None = None) -> None:
        super().__init__()
        if not (match := VIDEO.match(url)):
            raise CourseError(f"{url} is not the address of a YouTube video.")
        self.video, self.model = match[1], model
        self.url = f"https://www.youtube.com/watch?v={self.video}"

    def documents(self) -> Iterator[Document]:
        from youtube_transcript_api import YouTubeTranscriptApi

        if self.model and isinstance(gemini := self.model.parts()[0], Gemini):
            try:
                request = Request([user("Write down what is said in this video.")], video=self.url, max_tokens=16_000)
                yield Document(self.url, f"YouTube video {self.video}", gemini.send(request).text, summary=True)
                return
            except CourseError as error:
                self.problems.append(f"Gemini could not watch {self.url}, so its captions were tried. {error}")
        try:
            # Any kind of English first, and then a person's captions before a machine's.
            tracks = YouTubeTranscriptApi().list(self.video)
            lines = min(tracks, key=lambda each: (not each.language_code.startswith("en"), each.is_generated)).fetch()
        except Exception as error:
            blocked = "Blocked" in type(error).__name__
            cause = "YouTube blocks caption requests from this machine" if blocked else type(error).__name__
            raise CourseError(
                f"{self.url} was not read: {cause}. Save its captions as a .vtt or .srt file and pass that as a source."
            ) from None
        text, places = in_places((f"at {clock(line.start)}", " ".join([*line.text.split(), ""])) for line in lines)
        yield Document(self.url, f"YouTube video {self.video}", text, places=places)
