"""Wait for a server's reply in a way that can be shown, timed and cancelled, which a blocked socket cannot."""

import time
from collections.abc import Callable
from queue import Empty, SimpleQueue

from agentcourse.models.messages import Message
from agentcourse.plumbing.settings import log
from agentcourse.threads import TICK, cancellable, check_cancelled, start

NOTICE = 10.0  # seconds of silence before the wait is shown; it is shown again each time it has doubled


class Silence(TimeoutError):
    """The server took the request, and then sent nothing for too long."""


def listen(
    name: str, ask: Callable[[Callable[[str], None]], Message], on_text: Callable[[str], object], patience: float
) -> Message | BaseException:
    """Run `ask` on a thread and pass its pieces on. An empty piece is a sign of life, such as hidden thinking.

    The server's failure is returned. What is raised comes from our side: a cancelled run, or a fault in `on_text`.
    """
    pieces: SimpleQueue[str | None] = SimpleQueue()

    def hear(piece: str) -> None:
        check_cancelled()  # once nobody listens, this closes the stream, and the server stops writing
        pieces.put(piece)

    with cancellable() as stop:
        reply = start(lambda: ask(hear))
    reply.add_done_callback(lambda _: pieces.put(None))
    heard, notice = time.monotonic(), NOTICE
    try:
        while True:
            check_cancelled()
            try:
                piece = pieces.get(timeout=TICK)
            except Empty:
                if (silent := time.monotonic() - heard) > patience:
                    return Silence(f"nothing for {patience:g} s")
                if silent > notice and name:
                    log.warning(f"Still waiting for {name}, after {silent:.0f} s.")
                    notice *= 2
                continue
            if piece is None:
                return reply.exception() or reply.result()
            if piece:
                on_text(piece)
            heard = time.monotonic()
    finally:
        stop.set()
