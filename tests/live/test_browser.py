"""JupyterLab in Chromium, in the light theme at full width and in the dark theme at half.

Each test leaves screenshots in its folder. To look at them, add `--basetemp=shots`.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

import providers
from agentcourse.files import ROOT
from agentcourse.plumbing.settings import SETTINGS

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
expect.set_options(timeout=90_000)

LOOKS = {"light": ("JupyterLab Light", 1300), "dark-half": ("JupyterLab Dark", 680)}
SETUP = 'from agentcourse.teaching import setup\nmodel = setup("00")'
# Outputs that need sideways scrolling, and text whose contrast with what lies behind it is under 3 to 1.
UNREADABLE = """() => {
  const parts = colour => [...colour.match(/[\\d.]+/g).map(Number), 1].slice(0, 4);
  const over = (top, below) => below.map((value, n) => n < 3 ? top[n] * top[3] + value * (1 - top[3]) : 1);
  const behind = node => node ? over(parts(getComputedStyle(node).backgroundColor), behind(node.parentElement))
                              : [255, 255, 255, 1];
  const light = colour => [0.2126, 0.7152, 0.0722].reduce((sum, w, n) => sum + w * (colour[n] / 255) ** 2.2, 0.05);
  const found = [];
  for (const node of document.querySelectorAll('.jp-OutputArea-output, .jp-OutputArea-output *')) {
    if (!node.checkVisibility() || node.disabled) continue;
    const style = getComputedStyle(node), text = node.textContent.slice(0, 60);
    if (node.matches('.jp-OutputArea-output, .widget-box') && node.scrollWidth > node.clientWidth + 2)
      found.push('too wide: ' + text);
    if (![...node.childNodes].some(child => child.nodeType == 3 && child.data.trim())) continue;
    const ink = parts(style.color), paper = behind(node);
    ink[3] *= style.opacity;
    const ratio = light(over(ink, paper)) / light(paper);
    if (ratio < 3 && ratio > 1 / 3) found.push('too faint: ' + text);
  }
  return found;
}"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("lab")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = home / "settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"windowingMode": "none"}')  # so that cells off the screen are in the page
    (settings := home / "settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings").parent.mkdir()
    settings.write_text('{"fetchNews": "false"}')
    options = [f"--port={port}", "--ip=127.0.0.1", "--no-browser", "--allow-root", "--IdentityProvider.token=test"]
    options += ["--LabApp.expose_app_in_browser=True", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--log-level=ERROR"]
    environment = {name: value for name, value in os.environ.items() if name not in [*SETTINGS, "COURSE_WORK"]}
    environment |= {"JUPYTERLAB_SETTINGS_DIR": f"{home}/settings", "JUPYTERLAB_WORKSPACES_DIR": f"{home}/workspaces"}
    process = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], cwd=home, env=environment)
    try:
        while process.poll() is None:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.2)
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
            page.set_default_timeout(90_000)
            page.goto(f"http://127.0.0.1:{port}/lab?token=test")
            expect(page.locator(".jp-Launcher")).to_be_visible()
            page.evaluate("jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft())")
            yield page, home
    finally:
        process.terminate()
        process.wait()


class Lab:
    """A learner at one JupyterLab, with a folder and a `.env` of their own."""

    def __init__(self, page, folder, provider):
        self.page, self.folder, self.provider, self.work = page, folder, provider, folder / "course-work/00"
        self.over = threading.Event()

    def command(self, name, **arguments):
        self.page.evaluate("([name, given]) => void jupyterapp.commands.execute(name, given)", [name, arguments])

    def open(self, *cells, name="lesson"):
        book = nbformat.read(next(ROOT.glob(f"notebooks/{'00' if cells else name}*.ipynb")), as_version=4)
        if cells:
            book.cells = [nbformat.v4.new_code_cell(code) for code in (SETUP, *cells)]
        nbformat.write(book, self.folder / f"{name}.ipynb")
        self.command("docmanager:open", path=f"{self.folder.name}/{name}.ipynb")
        self.page.wait_for_function(
            "name => jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
            " && jupyterapp.shell.currentWidget.title.label == name",
            arg=f"{name}.ipynb",
        )
        self.command("notebook:run-all-cells")

    def run(self, cell):
        self.page.evaluate("n => { jupyterapp.shell.currentWidget.content.activeCellIndex = n }", cell)
        self.command("notebook:run-cell")

    def text(self, words):
        return self.page.locator(".jp-OutputArea:visible").get_by_text(words).first

    def shows(self, words):
        expect(self.text(words)).to_be_visible()

    def button(self, label):
        return self.page.locator(".jp-OutputArea").get_by_role("button", name=label, exact=True)

    def field(self, label):
        return self.page.locator(".jp-OutputArea").get_by_label(label, exact=True)

    def use_provider(self):
        lines = [f"{name}={value}\n" for name, value in self.provider.settings().items()]
        (self.folder / ".env").write_text("".join(lines))

    def half_a_reply(self):
        yield f"data: {json.dumps({'type': 'response.output_text.delta', 'delta': 'The ferry <b>is'})}\n\n".encode()
        self.over.wait(120)

    def is_readable(self, name="page"):
        """In both looks."""
        for look, (theme, width) in LOOKS.items():
            self.page.set_viewport_size({"width": width, "height": 1100})
            self.command("apputils:change-theme", theme=theme)
            expect(self.page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
            expect(self.page.locator("#jupyterlab-splash")).to_be_hidden()
            self.page.screenshot(path=f"{name}-{look}.png")
            assert self.page.evaluate(UNREADABLE) == [], look


@pytest.fixture
def lab(server, tmp_path):
    page, home = server
    (folder := home / tmp_path.name).mkdir()
    provider = providers.OpenAI()
    (folder / ".env").write_text(f"COURSE_MODEL=replay\nOPENAI_BASE_URL={provider.url}/v1\n")
    yield (made := Lab(page, folder, provider))
    page.screenshot(path="end.png")
    made.over.set()
    page.evaluate("[...jupyterapp.shell.widgets('main')].forEach(each => each.context && each.dispose())")
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    provider.close()


@pytest.mark.parametrize("name", ["00", "12", "workshop"])
def test_a_lesson_runs_and_can_be_read(lab, name):
    lab.open(name=name)
    lab.shows("You have solved 0 of")
    lab.is_readable()
    for number, output in enumerate(lab.page.locator(".jp-OutputArea:has(details)").all()):
        output.screenshot(path=f"output-{number}.png")


def test_a_citation_opens(lab):
    lab.open(name="00")
    lab.shows("You have solved 0 of")
    source = lab.page.locator(".jp-OutputArea details", has_text="decision-one-agent.md").first
    expect(source.locator("div").first).to_be_hidden()
    source.locator("summary").click()
    expect(source.get_by_text("163").first).to_be_visible()


def test_a_key_applies_at_once_lasts_and_is_not_kept_in_the_notebook(lab):
    lab.open("from agentcourse.ui.widgets import model_picker\nmodel_picker()", 'model.chat("Hi")')
    lab.shows("No recording fits")
    lab.field("Model").select_option("openai")
    for key, reply in [("a-wrong-key-1234", "the key was refused"), (providers.KEY, "The ferry leaves on time.")]:
        lab.field("Key").fill(key)
        lab.button("Use it").click()
        lab.page.wait_for_timeout(1000)
        lab.shows("It answers from the next cell on")
        lab.run(2)
        lab.shows(reply)
        lab.is_readable(reply.split()[-1])
    lab.page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    saved = (lab.folder / "lesson.ipynb").read_text()
    assert "on time" in saved and providers.KEY not in saved + lab.page.content() + lab.field("Key").input_value()
    lab.open('print("Again:", model.chat("Hi"))', name="next")
    lab.shows("Again: The ferry leaves on time.")


def test_a_batch_shows_its_text_and_stops(lab):
    lab.use_provider()
    lab.provider.script += ["Done.", lab.half_a_reply(), lab.half_a_reply()]
    lab.open('from agentcourse.threads import parallel\nparallel(model.chat, ["A", "B", "C"])', 'model.chat("Hi")')
    lab.shows("The ferry <b>is")
    lab.shows("1 of 3, about")
    lab.is_readable()
    began = time.monotonic()
    lab.command("notebook:interrupt-kernel")
    lab.text("Stopped.").wait_for()
    assert time.monotonic() - began < 2
    expect(lab.text("Working")).to_be_hidden()
    lab.run(2)
    lab.shows("The ferry leaves on time.")


def test_the_autonomy_slider(lab):
    lab.open("from agentcourse.ui.widgets import autonomy_slider\nautonomy_slider()")
    lab.page.locator(".noUi-handle").press("ArrowRight")
    lab.shows("Your code, in a fixed order")
    lab.is_readable()


def test_approval_waits_for_a_click_and_runs_the_edit_once(lab):
    lab.open("""
from agentcourse import Agent
from agentcourse.agent import Approval
from agentcourse.models import ScriptedModel, call
from agentcourse.ui.widgets import approval_panel
def send(text: str) -> str:
    "Send."
    return str(open("sent.txt", "a").write(text))
script = ScriptedModel(call("send", text="a"), call("send", text="unseen"), "Finished.")
approval_panel(Agent(script, [send], middleware=[Approval(["send"])]).run("Go"))""")
    lab.field("Arguments").fill('{"text": "b"}')
    lab.is_readable()
    assert not (lab.work / "sent.txt").exists()
    lab.button("Approve").dblclick(delay=60)
    expect(lab.field("Arguments")).to_have_value('{"text": "unseen"}')
    lab.button("Reject").click()
    lab.shows("Stop reason: done")
    assert (lab.work / "sent.txt").read_text() == "b"


def test_a_double_click_labels_once_and_the_label_outlasts_a_restart(lab):
    lab.open("""
from agentcourse.evals.dataset import load_posts
from agentcourse.ui.studio import labelling_panel
labelling_panel(load_posts("dev")[:5], "labels.json")""")
    lab.field("Critique").fill("Wrong name.")
    lab.button("Fail").dblclick(delay=60)
    lab.shows("4 to go")
    lab.is_readable()
    expect(lab.button("Undo")).to_be_in_viewport()
    saved = json.loads((lab.work / "labels.json").read_text())
    assert list(saved["labels"].values()) == [{"label": "fail", "critique": "Wrong name."}]
    lab.command("notebook:clear-all-cell-outputs")
    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    lab.command("notebook:run-all-cells")
    lab.shows("4 to go")
    lab.button("Undo").click()
    lab.shows("5 to go")


def test_a_stopped_revision_changes_nothing_and_a_hand_edit_shows(lab):
    lab.use_provider()
    lab.provider.script += [lab.half_a_reply() for _ in range(8)]
    lab.open("""
from pathlib import Path
from agentcourse.ui.studio import versions_panel
from agentcourse.writing.versions import Version, choose, save
Path("guideline.md").write_text("## Topic\\nFerries\\n\\n## Key points\\n- They float.\\n")
Path("research.md").write_text("Ferries float.\\n")
for number, text in enumerate(["Ferries float, mostly.", "Ferries float."]):
    choose(Path(), save(Path(), Version(number, text)))
versions_panel(model, ".")""")
    lab.field("Right").select_option("post_0.md")
    lab.field("Feedback").fill("Put the fix first.")
    for stop in (lab.button("Stop").click, lambda: lab.command("notebook:interrupt-kernel")):
        lab.button("Revise").click()
        lab.shows("The ferry <b>is")
        expect(lab.button("Revise")).to_be_disabled()
        lab.is_readable()
        stop()
        expect(lab.text("Stopped.")).to_be_visible(timeout=2000)
    assert (lab.work / "post.md").read_text().strip() == "Ferries float." and not (lab.work / "post_2.md").exists()
    lab.button("Use the right one").click()
    lab.shows("post_0.md · current")
    (lab.work / "post.md").write_text("In my own words.")
    lab.shows("post.md (your edit) · current")


def test_the_capstone_form_shows_a_failure_and_then_the_topics_folder(lab):
    lab.open("""
from types import SimpleNamespace as Made
from agentcourse.ui.studio import capstone_form
def make(model, folder, sources, profile):
    (folder / "post.md").write_text(f"From {sources[0]}")
    return Made(report=None, verdict=Made(verdict="pass", critique=""))
capstone_form(model, "posts", make)""")
    lab.button("Research and write").click()
    lab.shows("Write a topic first.")
    lab.field("Topic").fill("Night ferries")
    lab.field("Sources").fill("my notes")
    lab.button("Research and write").click()
    lab.shows("From my notes")
    lab.shows(f"The files are in {next(Path(lab.work, 'posts').glob('night-ferries-*'))}")
    lab.is_readable()
