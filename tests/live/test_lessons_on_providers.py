"""Every lesson through every adapter. The servers improvise, so no cell can lean on a recorded wording."""

import re

import nbformat
import pytest

import providers
from agentcourse.files import ROOT
from agentcourse.teaching.build import execute
from agentcourse.teaching.master import masters, relative


@pytest.mark.parametrize("kind", providers.ALL[:3], ids=lambda kind: kind.__name__)
@pytest.mark.parametrize("master", masters(), ids=lambda path: path.stem)
def test_a_lesson_runs_unchanged(master, kind, start):
    server, _ = start(kind)
    book = execute(nbformat.read(ROOT / "notebooks" / relative(master), as_version=4), COURSE_MODEL=server.model)
    assert server.rejected == [] and providers.KEY not in nbformat.writes(book)
    assert server.bodies or "take_home" in master.parts


# Time passes only while the course waits, as if the model answered at once: the hardest case for a limit.
FAST_CLOCK = """
def _speed_up(clock):
    import threading, time
    from agentcourse.files import write_text
    from agentcourse.models import hosted

    def sleep(seconds):
        until = float(clock.read_text()) + seconds + 0.001
        time.sleep(0.05)
        with lock:
            write_text(clock, str(max(until, float(clock.read_text()))))

    lock, hosted.sleep = threading.Lock(), sleep

_speed_up(__import__("pathlib").Path({!r}))
"""


@pytest.mark.parametrize("master", masters(), ids=lambda path: path.stem)
def test_a_lesson_runs_on_the_free_tier(master, start, tmp_path):
    server, _ = start(providers.FreeGemini)
    (clock := tmp_path / "clock").write_text("0")
    server.clock = lambda: float(clock.read_text())
    book = nbformat.read(ROOT / "notebooks" / relative(master), as_version=4)
    book.cells.insert(0, nbformat.v4.new_code_cell(FAST_CLOCK.format(str(clock))))
    shown = nbformat.writes(execute(book, COURSE_MODEL="gemini"))
    print(
        f"{master.stem}: {len(server.admitted)} requests, {server.throttled} refused, {server.clock():.0f} s of waiting"
    )
    assert server.rejected == [] and "(It said" not in shown
    assert bool(server.throttled) == (len(server.admitted) > 15) == ("reached its rate limit" in shown)


def test_the_workshop_survives_its_provider_dying_halfway(start, tmp_path):
    def run(model):
        book = nbformat.read(ROOT / "notebooks/workshop.ipynb", as_version=4)
        return nbformat.writes(execute(book, COURSE_MODEL=model, COURSE_RECORDINGS=str(tmp_path / "rehearsal")))

    server, _ = start(providers.OpenAI)
    run("openai")
    server.stop_after = len(server.bodies) * 3 // 2
    shown = run("openai,replay")
    assert "live repl" in shown and "Going on with replay" in shown
    assert re.search(r"\[\d+ recorded", shown)  # the cell in which it dies counts both kinds
    assert "agent stopped" not in shown
