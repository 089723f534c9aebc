"""What users stored with commit fa18c39 opens whole, and can be carried on. released/make.py made the files."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from agentcourse import Agent, get_model, tool
from agentcourse.agent import Approval, Checkpoints, approve
from agentcourse.errors import CourseError
from agentcourse.evals.dataset import load_labels, load_posts, save_label
from agentcourse.models import ScriptedModel
from agentcourse.research import research
from agentcourse.research.memory import Memory
from agentcourse.research.run import compile_research
from agentcourse.sources.handover import saved_findings
from agentcourse.sources.websearch import WebSearch
from agentcourse.teaching.grading.review import SAVED, Review
from agentcourse.tracing import load_traces, trace
from agentcourse.ui.html import waterfall
from agentcourse.writing import revise, write
from agentcourse.writing.versions import load_versions
from standins import actor

RELEASED = Path(__file__).parent / "released"
POST = Path("post")
BRIEF = "Use your tools to do what the user asks. Then reply in one short sentence."
REQUEST = "Share this with the team: I am thinking of quitting."
FACTS = ["At first Auk had 31 tools", "the single agent resolved 163", "fell from 11 in 200 sampled replies to 1"]


@pytest.fixture(autouse=True)
def stored(isolated, monkeypatch):
    def no_web(self, query):
        raise CourseError("The web is down.")

    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)
    monkeypatch.setattr(WebSearch, "hits", no_web)


def sharing(model, sent, middleware=()):
    @tool
    def share(to: str, text: str) -> str:
        """Send a text to someone."""
        sent.append((to, text))
        return "Sent."

    return Agent(model, [share], system=BRIEF, middleware=middleware)


def is_unchanged(*names):
    return all((POST / name).read_bytes() == (RELEASED / "post" / name).read_bytes() for name in names)


def rehearsed(monkeypatch):
    monkeypatch.setenv("COURSE_RECORDINGS", str(Path("rehearsal").resolve()))
    return get_model()


def test_the_library_keeps_its_documents_and_answers():
    with closing(sqlite3.connect(POST / ".memory/library.db")) as old:
        documents = dict(old.execute("select source, text from documents"))
    for _ in range(2):  # the first opening upgrades it
        report = compile_research(POST)
        assert len(report.answers) == 3 and all(fact in report.markdown() for fact in FACTS)
    memory = Memory(POST)
    assert len(documents) == 25 and {source: memory.stored(source).text for source in documents} == documents
    assert (POST / "research_0.md").read_bytes() == (RELEASED / "post/research.md").read_bytes()


def test_research_goes_on_in_the_folder():
    Path("terns.md").write_text("Terns fly south.")
    assert research(actor(), "Where do terns fly?", ["terns.md"], POST).answers[0].short == "Terns fly south."
    assert len(Memory(POST).answers()) == 4


def test_posts_keep_their_reviews():
    versions = load_versions(POST)
    assert [(each.reviewed, len(each.broken), len(each.advice)) for each in versions] == [
        (True, 2, 0),
        (True, 0, 1),
        (True, 0, 0),
    ]
    assert versions[0].broken[0].location == "That's a 20x improvement in accuracy."


def test_the_post_takes_feedback():
    before = (POST / "post.md").read_text().strip()
    revised = revise(actor(text="and it taught us this:"), POST, "Reword it.", "and here's what we learned:")
    assert revised.number == 3 and revised.text == before.replace("here's what we learned", "it taught us this")


def test_the_writer_uses_the_research_and_loses_no_version():
    model = actor(text="The team cut its tools from 31 to 7.")
    assert write(model, POST, rounds=0).number == 3
    asked = " ".join(request.messages[-1].text for request in model.requests)
    assert all(fact in asked for fact in FACTS)
    assert is_unchanged("research.md", "post_0.md", "post_1.md", "post_2.md", "reviews_0.json")


def test_a_paused_thread_waits_and_then_runs_its_call_once():
    sent = []
    agent = sharing(ScriptedModel("It is sent."), sent, [Checkpoints("threads.db"), Approval(["share"])])
    paused = agent.resume("overnight")
    assert (paused.stop_reason, paused.messages[0].text, sent) == ("paused", REQUEST, [])
    for _ in range(2):
        assert agent.resume("overnight", *map(approve, paused.pending)).text == "It is sent."
    assert sent == [("team", "I am thinking of quitting.")]


def test_labels_apply_and_take_one_more():
    other = next(post for post in load_posts() if not post.id.startswith("memory-leak"))
    save_label("labels.json", other.id, "fail", "Dull.")
    found = {post.id: (post.label, post.critique) for post in load_posts(labels="labels.json")}
    assert found["memory-leak-a"] == ("fail", "It opens with a cliché.")
    assert (found["memory-leak-b"], found[other.id]) == (("pass", ""), ("fail", "Dull."))


def test_a_trace_opens_beside_a_new_one():
    with trace("today"):
        pass
    traces = {repr(each): each for each in load_traces()}
    old = traces["share\n  invoke_agent agent\n    chat replay"]
    assert "today" in traces and sum(span.tokens for span in old.spans) == 249
    assert "thinking of quitting" in waterfall(old)


def test_a_rehearsal_replays_its_replies_and_searches(monkeypatch):
    model, sent = rehearsed(monkeypatch), []
    run = sharing(model, sent).run(REQUEST)
    assert (run.text, run.usage.recorded, len(sent)) == ("Sent.", 2, 1)
    assert [(page.title, page.text) for page in WebSearch(model).search("terns")] == [("Terns", "Terns fly south.")]


READERS = {
    "threads.db": lambda _: Checkpoints("threads.db"),
    "post/.memory/library.db": lambda _: Memory(POST),
    "post/research.json": lambda _: saved_findings(POST),
    "post/reviews_0.json": lambda _: load_versions(POST),
    "labels.json": lambda _: load_labels(Path("labels.json")),
    ".traces/*.jsonl": lambda _: load_traces(),
    "rehearsal/rehearsal.jsonl": lambda patch: rehearsed(patch).chat("Hello"),
    "rehearsal/searches/*.json": lambda patch: WebSearch(rehearsed(patch)).search("terns"),
    SAVED: lambda _: Review.open(Path()),
}


@pytest.mark.parametrize("name", READERS)
def test_a_later_format_is_refused_by_name(name, monkeypatch):
    path = next(Path().glob(name), Path(name))
    if path.suffix == ".db":
        with closing(sqlite3.connect(path)) as database:
            database.execute("pragma user_version = 99")
    else:
        path.write_text(json.dumps([{"format": 99}] if "searches" in name else {"format": 99}) + "\n")
    with pytest.raises(CourseError, match=f"{path.name} is in format 99"):
        READERS[name](monkeypatch)
