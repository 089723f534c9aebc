"""Widgets for the capstone: compare versions, label posts, and run the whole pipeline from a form."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import ipywidgets as w

from agentcourse.capstone import Made, guideline_text, make_post
from agentcourse.errors import CourseError
from agentcourse.evals.dataset import Post, load_labels, remove_label, save_label, save_labels
from agentcourse.files import read_text, set_aside, write_text
from agentcourse.models import Model
from agentcourse.models.messages import digest
from agentcourse.ui import html
from agentcourse.ui.panel import ROW, WIDE, Panel
from agentcourse.writing import Version, revise
from agentcourse.writing.versions import choose, load_versions


def side_by_side(left: str, right: str) -> str:
    """Two columns, or one above the other where there is no room."""
    style = "display:grid;grid-template-columns:repeat(auto-fit,minmax(min(19em,100%),1fr));gap:1em 2em;line-height:1.4"
    return f'<div style="{style}"><div>{left}</div><div>{right}</div></div>'


def versions_panel(model: Model, folder: str | Path, profile: str | Path = "linkedin") -> Any:
    folder = Path(folder).resolve()
    left, right, shown = w.Dropdown(description="Left"), w.Dropdown(description="Right"), w.HTML()
    feedback = w.Text(description="Feedback", placeholder="on the right-hand version", layout=WIDE)
    passage = w.Text(description="Passage", placeholder="its exact words, or empty for the whole post", layout=WIDE)
    found: dict[str, Version] = {}  # by file name
    post = ""

    def show(_: Any = None) -> None:
        names = [left.value, right.value]
        if all(name in found for name in names):
            columns = []
            for name, text in zip(names, html.differences(*(found[name].text for name in names)), strict=True):
                reviews = [f"{each.profile}: {each.comment}" for each in (*found[name].broken, *found[name].advice)]
                notes = "".join(map(html.note, reviews or ["No faults." if found[name].reviewed else "Not reviewed."]))
                columns.append(f"{html.heading(name + ' · current' * (found[name].text == post))}{text}<hr>{notes}")
            shown.value = side_by_side(*columns)

    def refresh() -> None:
        nonlocal found, post
        versions = {f"post_{each.number}.md": each for each in load_versions(folder)} if folder.is_dir() else {}
        text = read_text(folder / "post.md").strip() if (folder / "post.md").exists() else ""
        if text and text not in [each.text for each in versions.values()]:
            versions["post.md (your edit)"] = Version(-1, text)
        if not versions:
            left.options, right.options, shown.value, found = [], [], "", {}
            raise CourseError(f"There is no post in {folder} yet.")
        if (versions, text) != (found, post):
            found, post = versions, text
            left.options = right.options = list(found)
            right.index = max((n for n, each in enumerate(found.values()) if each.text == post), default=len(found) - 1)
            left.index = max(0, right.index - 1)
            show()

    def picked() -> Version:
        if right.value not in found:
            raise CourseError("There is no version to work on yet.")
        return found[right.value]

    def use() -> str:
        if picked().number < 0:
            return "That is post.md already."
        return f"You chose version {choose(folder, picked()).number}."

    def send() -> str:
        if not feedback.value.strip():
            raise CourseError("Write some feedback first.")
        start = picked().text if picked().text != post else ""  # post.md itself may be newer than the screen
        version = revise(model, folder, feedback.value, passage.value, profile, start=start)
        feedback.value = passage.value = ""
        return f"Saved version {version.number}."

    for menu in (left, right):
        menu.observe(show, "value")
    panel = Panel(refresh)
    buttons = w.HBox([panel.button("Use the right one", use), panel.button("Revise", send)], layout=ROW)
    return panel.box(w.HBox([left, right], layout=ROW), shown, feedback, passage, buttons)


def labelling_panel(posts: Sequence[Post], path: str | Path) -> Any:
    """Shows each post without our label, and saves yours at once. It goes on where you left off."""
    path, shown = Path(path).resolve(), w.HTML()
    critique = w.Text(description="Critique", placeholder="the first fault that you see, or why it passes", layout=WIDE)
    waiting: list[Post] = []  # the first is on the screen

    def labels() -> dict[str, dict[str, str]]:
        if not path.exists():  # so that a later cell can score with it before anything is labelled
            save_labels(path, {})
        return load_labels(path)

    def refresh() -> None:
        done = labels()
        waiting[:] = [post for post in posts if post.id not in done]
        if waiting:
            about = html.block(html.safe(f"{waiting[0].job.guideline}\n{waiting[0].job.research}"))
            about = f'<div style="max-height:30em;overflow-y:auto">{about}</div>'  # keeps the buttons near the post
            post = html.heading(f"The post ({len(waiting)} to go)") + html.block(html.safe(waiting[0].text))
            shown.value = side_by_side(post, html.heading("Its guideline and research (scroll for more)") + about)
        else:
            shown.value = html.note(f"All labelled. Your labels are in {path}.")

    def label(verdict: str) -> str:
        if not waiting:
            return "There is nothing left to label."
        save_label(path, waiting[0].id, verdict, critique.value)
        critique.value = ""
        return "Saved."

    def undo() -> str:
        if not (done := [key for key in labels() if key in {post.id for post in posts}]):
            return "There is no label to undo."
        critique.value = remove_label(path, done[-1])["critique"]
        return "Your last label is undone."

    panel = Panel(refresh)
    actions = {"Pass": lambda: label("pass"), "Fail": lambda: label("fail"), "Undo": undo}
    return panel.box(shown, critique, w.HBox([panel.button(*each) for each in actions.items()], layout=ROW))


def topic_folder(folder: Path, topic: str) -> Path:
    """Each topic has its own, so that one's research and feedback never reach another."""
    words = topic.lower().split()
    return folder / f"{'-'.join(re.findall(r'[a-z0-9]+', ' '.join(words)))[:40] or 'topic'}-{digest(words)[:6]}"


def capstone_form(model: Model, folder: str | Path = "my-post", make: Callable[..., Made] = make_post) -> Any:
    """`make` is called as `make_post` is, with the model, the topic's folder, the sources and the profile."""
    fields = {
        "topic": w.Text(description="Topic", layout=WIDE),
        "audience": w.Text(description="Audience", layout=WIDE),
        "points": w.Textarea(description="Key points", placeholder="one on each line", layout=WIDE),
        "sources": w.Textarea(
            description="Sources", placeholder="a full path or a URL on each line; none means the web", layout=WIDE
        ),
        "profile": w.Text("linkedin", description="Profile", layout=WIDE),
    }
    folder, shown = Path(folder).resolve(), w.HTML()
    last: list[tuple[Path, str]] = []  # the post on the screen, and its report

    def lines(name: str) -> list[str]:
        return [line.strip() for line in fields[name].value.splitlines() if line.strip()]

    def refresh() -> None:
        for post, report in last:
            shown.value = side_by_side(html.note(str(post)) + html.block(html.safe(read_text(post))), report)

    def go() -> str:
        if not lines("topic"):
            raise CourseError("Write a topic first.")
        guideline = topic_folder(folder, fields["topic"].value) / "guideline.md"
        text = guideline_text(fields["topic"].value, fields["audience"].value, lines("points"))
        earlier = set_aside(guideline, text.encode())
        write_text(guideline, text)
        try:
            made = make(model, guideline.parent, lines("sources"), fields["profile"].value)
        except BaseException:
            if earlier:  # the post that is there still belongs to it
                earlier.replace(guideline)
            raise
        last[:] = [(guideline.with_name("post.md"), html.report(made.report) if made.report else "")]
        return f"Verdict: {made.verdict.verdict}. {made.verdict.critique}\nThe files are in {guideline.parent}"

    panel = Panel(refresh)
    return w.VBox([panel.box(*fields.values(), panel.button("Research and write", go)), shown])
