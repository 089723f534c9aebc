"""Parallel work on threads, which acts the same in a script, Jupyter and Colab, and a way to stop it."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import partial
from queue import SimpleQueue

from agentcourse.plumbing.activity import doing

TICK = 0.05  # seconds between two looks at whether waiting work was cancelled
GRACE = 0.4  # seconds that stopped work gets to tidy up; less than an async caller gives the whole run
MAX_IDLE = 4
_stops: ContextVar[tuple[threading.Event, ...]] = ContextVar("stops", default=())
_idle: list[SimpleQueue[Callable[[], None]]] = []  # the inboxes of threads that wait for another job
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # a forked process has none of those threads


class Cancelled(BaseException):
    """The caller no longer wants this work. Like KeyboardInterrupt, it passes through `except Exception`."""


@contextmanager
def cancellable() -> Iterator[threading.Event]:
    """Python cannot kill a thread. Set this event, and work begun in the block stops at its next check."""
    stop = threading.Event()
    token = _stops.set((*_stops.get(), stop))
    try:
        yield stop
    finally:
        _stops.reset(token)


def check_cancelled() -> None:
    if any(stop.is_set() for stop in _stops.get()):
        raise Cancelled


def sleep(seconds: float) -> None:
    naps = int(seconds / TICK) + 1 if _stops.get() else 1
    for _ in range(naps):
        check_cancelled()
        time.sleep(seconds / naps)


def wait_for[Result](future: futures.Future[Result]) -> Result:
    """The future's result. If this work is cancelled first, so is the future."""
    try:
        while not future.done():
            check_cancelled()
            futures.wait([future], TICK)
        return future.result()
    finally:
        future.cancel()


def start[Result](job: Callable[[], Result]) -> futures.Future[Result]:
    """Run a job on a thread of its own, which does not keep the program from ending."""
    future: futures.Future[Result] = futures.Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(job())
        except BaseException as error:
            future.set_exception(error)

    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = SimpleQueue()
        threading.Thread(target=_serve, args=(inbox,), daemon=True).start()
    inbox.put(partial(copy_context().run, work))
    return future


def _serve(inbox: SimpleQueue[Callable[[], None]]) -> None:
    """A few threads stay on, because starting one costs a good part of a step."""
    while True:
        inbox.get()()
        if len(_idle) >= MAX_IDLE:
            return
        _idle.append(inbox)


def parallel[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], workers: int = 8, label: str = "In parallel"
) -> list[Result]:
    """Apply `function` to every item at once, and return the results in the items' order. `label` names its bar."""
    items = list(items)
    if len(items) < 2:
        return [function(item) for item in items]
    results: dict[int, Result] = {}
    failures: dict[int, BaseException] = {}
    waiting = deque(enumerate(items))

    def work() -> None:
        while not failures:
            try:
                place, item = waiting.popleft()
            except IndexError:
                return
            try:
                check_cancelled()
                # Each item gets the caller's context, so its model calls count towards the caller's budget and trace.
                results[place] = copy_context().run(function, item)
                task.done = len(results)
            except BaseException as error:
                failures[place] = error

    with doing(label, len(items)) as task, cancellable() as stop:
        jobs = []
        try:
            if workers == 1:
                work()
            else:
                for _ in range(min(workers, len(items))):
                    jobs.append(start(work))
                for job in jobs:
                    wait_for(job)
        except (KeyboardInterrupt, Cancelled):
            stop.set()
            futures.wait(jobs, GRACE)  # a tool that never looks up is left to end by itself
            raise
    if failures:
        raise failures[min(failures)]
    return [results[place] for place in range(len(items))]
