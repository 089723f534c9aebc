"""`course review`: the review page on this machine, where points and comments are saved as they are typed."""

import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from pydantic import BaseModel, ValidationError

from agentcourse.errors import CourseError
from agentcourse.plumbing.settings import log
from agentcourse.teaching.grading.review import Review
from agentcourse.teaching.pages import number

MAX_BYTES = 100_000  # for one criterion's comment


class Entry(BaseModel):
    sheet: str
    version: str
    criterion: str
    points: str
    comment: str


class ReviewServer(ThreadingHTTPServer):
    """The folder is read for each request, so an edit to marks.csv, or grading again, is never written over."""

    def __init__(self, out: Path) -> None:
        for note in Review.open(out).write():
            log.warning(note)
        super().__init__(("127.0.0.1", 0), _Handler)
        self.out, self.lock = out, threading.Lock()
        self.secret = f"/{secrets.token_urlsafe(16)}"  # other users of this machine, and other sites, cannot guess it
        self.address = f"http://127.0.0.1:{self.server_port}{self.secret}"

    def page(self) -> str:
        with self.lock:
            return Review.open(self.out).page(live=True)

    def enter(self, entry: Entry) -> str:
        """Save one criterion, and return the new total."""
        with self.lock:
            review = Review.open(self.out)
            sheet = next((each for each in review.marksheet.sheets if each.id == entry.sheet), None)
            if not sheet or sheet.stamp != entry.version:
                raise CourseError("The class was graded again, and this work has changed. Reload the page.")
            sheet.give(entry.criterion, entry.points, entry.comment)
            sheet.marked_stamp = sheet.stamp
            for note in review.write():
                log.warning(note)
            return number(sheet.total)


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer

    def do_GET(self) -> None:
        try:
            if not secrets.compare_digest(self.path.encode(), self.server.secret.encode()):
                self.reply(404, "Open the address that `course review` printed.")
            elif self.command == "GET":
                self.reply(200, self.server.page(), "text/html")
            elif not 0 < (length := int(self.headers.get("Content-Length", 0))) <= MAX_BYTES:
                self.reply(413, f"A comment may have up to {MAX_BYTES // 1000} kB.")
            else:
                self.reply(200, self.server.enter(Entry.model_validate_json(self.rfile.read(length))))
        except (CourseError, OSError, ValidationError, ValueError) as error:
            self.reply(400, str(error))

    do_POST = do_GET

    def reply(self, status: int, text: str, kind: str = "text/plain") -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments: object) -> None:
        """The address is a secret, so requests are not logged."""
