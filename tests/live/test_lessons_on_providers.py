"""Every lesson through every adapter. The servers improvise, so no cell can lean on a recorded wording."""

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


def test_the_workshop_survives_its_provider_dying_halfway(start, tmp_path):
    def run(model):
        book = nbformat.read(ROOT / "notebooks/workshop.ipynb", as_version=4)
        return nbformat.writes(execute(book, COURSE_MODEL=model, COURSE_RECORDINGS=str(tmp_path / "rehearsal")))

    server, _ = start(providers.OpenAI)
    run("openai")
    server.stop_after = len(server.bodies) * 3 // 2
    shown = run("openai,replay")
    assert all(words in shown for words in ("live repl", "Going on with replay", "recorded repl"))
    assert "agent stopped" not in shown
