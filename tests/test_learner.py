"""What a learner meets in a kernel: their folder, their package, failed checks, waiting, Stop, keys and panels."""

import gc
import json
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub
import pytest
from jupyter_client.manager import start_new_kernel

import providers
from agentcourse import threads
from agentcourse.errors import CourseError, ModelError
from agentcourse.evals.dataset import load_labels, load_posts
from agentcourse.files import PACKAGE
from agentcourse.models import Schema, ScriptedModel, weights
from agentcourse.models.current import use_model
from agentcourse.plumbing import activity
from agentcourse.plumbing.settings import SETTINGS, setting
from agentcourse.teaching import fresh, todo
from agentcourse.teaching.checks import judge
from agentcourse.teaching.learner import check_file
from agentcourse.threads import parallel
from agentcourse.ui import live, panel, studio
from agentcourse.writing.versions import Version, choose, save

START = 'from agentcourse.teaching import *\nmodel = setup("00")'


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """A real kernel, and a provider for it on loopback. `run` returns all that a cell showed, updates included."""
    home, server = tmp_path_factory.mktemp("home"), providers.OpenAI()
    environment = {name: value for name, value in os.environ.items() if name not in [*SETTINGS, "COURSE_WORK"]}
    (home / ".env").write_text(f"# Mine\nCOURSE_MODEL=replay\nOPENAI_BASE_URL={server.url}/v1\n")
    manager, client = start_new_kernel(cwd=str(home), env=environment)

    def run(code, interrupt_at=None):
        shown = []

        def hear(message):
            content = message["content"]
            said = content.get("text") or content.get("traceback") or content.get("data", {}).values()
            shown.append("".join(map(str, said)))
            if interrupt_at and interrupt_at in shown[-1] and not hasattr(run, "interrupted"):
                run.interrupted = time.monotonic()
                manager.interrupt_kernel()

        client.execute_interactive(code, output_hook=hear, timeout=60, stop_on_error=False)
        return "\n".join(filter(None, shown))

    run(START)
    yield SimpleNamespace(run=run, home=home, work=home / "course-work", server=server)
    client.stop_channels()
    manager.shutdown_kernel(now=True)
    server.close()


def test_setup_returns_to_the_same_folder_and_old_runs_stay_reachable(kernel):
    for name in ("run-2", "run-10"):
        (kernel.work / "07" / name).mkdir(parents=True)
    kernel.run('setup("07"); open("labels.txt", "w").write("mine")')
    said = kernel.run('setup("07"); print(open("labels.txt").read())')
    assert "course-work/07/" in said and "run-10" in said and "mine" in said
    assert "course-work/07/run-10/" in kernel.run('setup("07", fresh=False)')
    kernel.run('setup("07", fresh=True)')
    assert sorted(path.name for path in (kernel.work / "07").iterdir()) == ["run-10", "run-2"]
    assert [path.read_text() for path in kernel.work.glob("earlier/07/*/labels.txt")] == ["mine"]


def test_a_copy_from_another_version_says_so(kernel):
    current = re.search(r'edition="\w+"', (PACKAGE.parents[1] / "data/lessons/00.json").read_text().replace("\\", ""))
    assert "out of date" not in kernel.run(f'setup("00", {current[0]})')
    assert "out of date" in kernel.run('setup("00", edition="0a0a0a")')
    assert "out of date" in kernel.run('import importlib\nimportlib.util.find_spec("agentcourse") is None\nsetup("00")')


def test_fresh_keeps_one_copy_of_each_state_and_stays_in_its_folder(tmp_path):
    for text in ("given", "edited", "given"):
        (journal := fresh("journal", "threads.db")).mkdir()
        (journal / "monday.md").write_text(text)
        Path("threads.db-wal").write_text("latest")
    fresh("journal", "threads.db")
    assert [path.name for path in tmp_path.iterdir()] == ["course-work"]
    assert sorted(path.read_text() for path in tmp_path.rglob("monday.md")) == ["edited", "given"]
    for outside in (".", "..", "../other", "a/../..", tmp_path.parent):
        with pytest.raises(CourseError, match="inside the lesson's folder"):
            fresh(outside)


def test_a_passing_answer_is_saved_with_what_it_needs_and_no_more(kernel):
    kernel.run(START)
    kernel.run(
        "from math import ceil, floor\nSIZE = 3\nnoise = print('loud')\ndef count(text):\n    return 'first try'"
    )
    kernel.run("def count(text):\n    return up(len(text) / SIZE)  # my note")
    assert "passed" in kernel.run('SIZE = 4\ndef up(n):\n    return ceil(n)\ncheck("00.1", count)')
    saved = (file := kernel.work / "my_agent/ex00_1_estimate_tokens.py").read_text()
    assert not re.search("first try|floor|loud|SIZE = 3", saved)
    program = "from my_agent import estimate_tokens; print(estimate_tokens('all aboard'))"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=kernel.work, text=True) == "3\n"

    assert "1 of" in kernel.run("progress()") and "01_" in kernel.run("progress()")
    assert "failed" in kernel.run('check("00.1", len)') and file.read_text() == saved
    assert re.search(r"Using your answer(?s:.*)\n2", kernel.run('setup("01"); mine("00.1", len)("ferry")'))
    file.write_text(saved.replace("SIZE = 4", "SIZE = 2  # by hand"))
    assert re.search(r"does not pass(?s:.*)the reference(?s:.*)\n5", kernel.run('mine("00.1", len)("ferry")'))
    kernel.run('check("00.1", count)')
    assert any("by hand" in path.read_text() for path in kernel.work.glob("earlier/*/*/ex00_1*"))


def test_a_retired_exercise_is_not_failed(monkeypatch):
    for module in ("checks", "learner"):
        monkeypatch.setattr(f"agentcourse.teaching.{module}.RETIRED", {"00.9"})
    assert judge("00.9", len).status == "retired"
    with pytest.raises(CourseError, match="no exercise 00.8"):
        judge("00.8", len)
    Path("old.py").write_text('setup("00")\ncheck("00.9", len)\n')
    assert {mark.exercise: mark.status for mark in check_file(Path("old.py"))}["00.9"] == "retired"


def test_a_failed_check_names_the_call_and_a_missing_return():
    def printed(quote, source):
        print(quote in source)

    def forgotten(text):
        len(text)

    def whole_message(model, question):
        return model.chat(question)

    assert judge("00.3", printed).message.startswith("It returned nothing. Printing")
    assert judge("00.1", forgotten).message.startswith("It returned nothing. Is `return` missing?")
    said = judge("00.2", whole_message).message
    assert re.search(r"expected: 'No.'\n  actual: .*\n  last call: whole_message\(.*question='Is it far\?'", said)
    assert "nothing" not in said + judge("00.1", lambda text: 1 / 0).message


def test_an_answer_that_leans_on_a_stub_is_told_which():
    def estimate_tokens(text):
        todo()

    def is_quoted(quote, source):
        return estimate_tokens(quote) and quote in source

    assert vars(judge("00.1", estimate_tokens)) == {"status": "not attempted", "message": ""}
    assert judge("00.3", is_quoted).message == "There is still a todo() in estimate_tokens."


def test_a_key_applies_to_the_next_cell_and_is_never_shown(kernel):
    kernel.run("from agentcourse.models.current import use_model")
    said = kernel.run('print(use_model("openai", "a-wrong-key-1234"))') + kernel.run('model.chat("Hi")')
    assert "the key was refused" in said and "Traceback" not in said and "1234" not in said
    assert f"Correct OPENAI_API_KEY in {kernel.home / '.env'}" in said
    kernel.run('from agentcourse import get_model\nheld = get_model()\nheld.chat("Hi")')
    settings = kernel.home / ".env"
    settings.write_text(settings.read_text().replace("a-wrong-key-1234", providers.KEY))
    assert "on time" in kernel.run('model.chat("Hi")') and "on time" in kernel.run('held.chat("Hi")')
    assert settings.read_text().startswith("# Mine\nCOURSE_MODEL=openai\n")
    assert "OPENAI_API_KEY is not used" in kernel.run('print(use_model("replay"))')


@pytest.mark.parametrize(
    "choice", [("opnai",), ("openai",), ("local", "sk-1"), ("openai", "a\nCOURSE_X=1"), ("compatible:x",)]
)
def test_a_bad_choice_of_model_saves_nothing(choice):
    with pytest.raises(CourseError):
        use_model(*choice)
    assert not Path(".env").exists() and setting("COURSE_MODEL") == "replay"


def test_live_text_and_a_bar_show_and_stop_ends_parallel_work(kernel):
    kernel.run(f'from agentcourse.models.current import use_model\nuse_model("openai", "{providers.KEY}")')
    over = threading.Event()

    def half_a_reply():
        event = {"type": "response.output_text.delta", "delta": "Half <b>"}
        yield f"data: {json.dumps(event)}\n\n".encode()
        over.wait(30)

    kernel.server.script += [half_a_reply()]
    jobs = '[lambda: model.chat("Hi"), lambda: time.sleep(30), int]'
    code = f"import time\nfrom agentcourse.threads import parallel\nparallel(lambda job: job(), {jobs})"
    said = kernel.run(code, interrupt_at="Half &lt;b&gt;")
    assert time.monotonic() - kernel.run.interrupted < 2
    over.set()
    assert re.search(r"1 of 3, about \d+ s left", said) and "Stopped." in said and "Traceback" not in said
    assert "on time" in kernel.run('model.chat("Hi")')


def test_tool_calls_and_results_are_shown_as_they_happen(start):
    from agentcourse import Agent

    def look(place: str) -> str:
        """Look."""
        seen.append(live.draw(board))
        return "Calm"

    seen, board, (server, model) = [], activity.Board(), start(providers.Compatible)
    server.script += [providers.Say(calls=[("look", {"place": place})]) for place in ("Bergen", "Oslo")]
    token = activity.panel.set(board)
    Agent(model, [look]).run("Go")
    activity.panel.reset(token)
    assert "Bergen" in seen[0] and "Calm" not in seen[0] and "Calm" in seen[1] and not board.tasks


def test_a_download_is_announced_has_a_bar_and_can_be_stopped(tmp_path, monkeypatch, caplog):
    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200)
            for name, value in {"ETag": "a" * 64, "X-Repo-Commit": "b" * 40, "Content-Length": 90 * 10**6}.items():
                self.send_header(name, value)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            with suppress(ConnectionError):
                for _ in range(9000):
                    self.wfile.write(bytes(10**4))
                    time.sleep(0.002 if "left" in live.draw(board) else 0)

    server, board = ThreadingHTTPServer(("127.0.0.1", 0), Hub), activity.Board()
    threads.start(server.serve_forever)
    download = partial(huggingface_hub.hf_hub_download, endpoint=f"http://127.0.0.1:{server.server_port}", token=False)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path))
    monkeypatch.setattr(activity, "cell", [board])
    with threads.cancellable() as stop:
        work = threads.start(weights.fetch_weights)
    while not work.done() and not (bar := re.search(r"\d+ of 90 MB, about \d+ s left", live.draw(board))):
        time.sleep(0.01)
    stop.set()
    assert isinstance(work.exception(timeout=10), threads.Cancelled) and bar
    assert "No recording fits" in caplog.text and "1.9 GB" in caplog.text and not weights.find_weights()
    server.shutdown()


def test_parallel_raises_the_first_failure_and_starts_no_more():
    def work(n):
        begun.append(n)
        time.sleep(0.1 * (n == 0))
        raise ValueError(n)

    begun = []
    with pytest.raises(ValueError, match="0"):
        parallel(work, range(20), workers=2)
    assert len(begun) <= 2


def test_a_schema_can_be_defined_on_several_threads_at_once():
    def define(depth):
        if depth:
            return define(depth - 1)

        class Plan(Schema):
            query: str
            """What to look for."""

        return Plan.model_fields["query"].description

    gc.callbacks.append(lambda *_: time.sleep(0.001))  # lets another thread in while a syntax tree is being built
    try:
        assert parallel(define, range(8)) == ["What to look for."] * 8
    finally:
        gc.callbacks.pop()


def test_colab_is_asked_for_every_setting():
    code = "".join(path.read_text() for path in PACKAGE.rglob("*.py"))
    assert set(re.findall(r'\b(?:setting|number|find)\("([A-Z_]+)"', code)) <= set(SETTINGS)


def widgets(box):
    return [box, *(each for child in getattr(box, "children", ()) for each in widgets(child))]


def named(box, label):
    return next(each for each in widgets(box) if getattr(each, "description", "") == label)


def text_in(box):
    return re.sub("<[^>]*>", "", "".join(each.value for each in widgets(box) if type(each).__name__ == "HTML"))


def test_a_double_click_labels_one_post_and_a_label_can_be_undone():
    box = studio.labelling_panel(posts := load_posts("dev"), "labels.json")
    assert load_posts("dev", labels="labels.json") == posts
    named(box, "Pass").click()
    named(box, "Pass").click()
    named(box, "Critique").value = "Wrong name."
    named(box, "Fail").click()
    assert list(load_labels(Path("labels.json"))) == [posts[0].id, posts[1].id]
    named(box, "Undo").click()
    assert list(load_labels(Path("labels.json"))) == [posts[0].id] and named(box, "Critique").value == "Wrong name."
    assert f"{len(posts) - 1} to go" in text_in(box)


def test_a_failed_revision_changes_nothing_and_a_hand_edit_is_shown(tmp_path):
    Path("guideline.md").write_text("## Topic\nFerries\n\n## Key points\n- They float.\n")
    Path("research.md").write_text("Ferries float.\n")
    for number, text in enumerate(["The first.", "The second."]):
        choose(tmp_path, save(tmp_path, Version(number, text)))
    box = studio.versions_panel(ScriptedModel(ModelError("unavailable", "It is down.")), ".")
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*") if path.is_file()}
    named(box, "Right").value, named(box, "Feedback").value = "post_0.md", "Put the fix first."
    named(box, "Revise").click()
    assert "It is down." in text_in(box) and not named(box, "Revise").disabled
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*") if path.is_file()} == before
    Path("post.md").write_text("In my words.")
    panel.refresh_panels()
    assert "post.md (your edit) · currentIn my words." in text_in(box)


def test_each_topic_has_a_folder_of_its_own(tmp_path):
    def make(model, folder, sources, profile):
        (folder / "post.md").write_text((folder / "guideline.md").read_text())
        return SimpleNamespace(report=None, verdict=SimpleNamespace(verdict="pass", critique=""))

    for topic in ("../C++ or C#", "../C or C", "渡轮"):
        box = studio.capstone_form(None, "posts", make)
        named(box, "Topic").value = topic
        named(box, "Research and write").click()
        assert topic in Path(re.search("The files are in (.*?-[0-9a-f]{6})", text_in(box))[1], "post.md").read_text()
    assert len(list(tmp_path.glob("posts/*/post.md"))) == 3
