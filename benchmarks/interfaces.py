"""The harness's own time for each feature, through each way in, at the usual size and at ten times that.

python benchmarks/interfaces.py

The model is a loopback server that answers at once. A command's time includes starting Python. A notebook's
kernel and an MCP server are started and warmed up first, as they are when someone works with them.
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

from jupyter_client.manager import start_new_kernel

from agentcourse import get_model
from agentcourse.agent.mcp import Servers
from agentcourse.files import ARCHIVE, DATA

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import providers  # noqa: E402

QUESTION = "How long did the booking outage last?"
SETUP = """
from pathlib import Path
from agentcourse import get_model
from agentcourse.research import research
from agentcourse.writing import lint, load_profile, revise, write
from agentcourse.writing.image import make_image
model = get_model()
"""
# Python, command and MCP tool. In each, DIR stands for a new working folder.
FEATURES = {
    "research": (
        f"research(model, {QUESTION!r}, ['DIR/sources'], 'DIR')",
        ["research", QUESTION, "--source", "DIR/sources", "--out", "DIR"],
        ("research", "deep_research", {"query": QUESTION}),
    ),
    "write": ("write(model, 'DIR')", ["write", "DIR"], ("writer", "generate_post", {})),
    "feedback": (
        "revise(model, 'DIR', 'Be brief.')",
        ["write", "DIR", "--feedback", "Be brief."],
        ("writer", "edit_post", {"human_feedback": "Be brief."}),
    ),
    "lint": ("lint(Path('DIR/draft.md').read_text(), load_profile().rules)", ["lint", "DIR/draft.md"], None),
    "image": ("make_image('DIR')", None, ("writer", "generate_image", {})),
}
WORDS = " ".join(path.read_text() for path in sorted(ARCHIVE.glob("*.md"))).replace("#", "").split()
POST = (DATA / "examples/demo/guideline.md").read_text().split("## Key points")[1].split("##")[0].replace("- ", "\n")
numbers = count()


def prose(characters):
    """Sentences that no cache has seen."""
    chance = random.Random(next(numbers))
    sentences = (" ".join(chance.choices(WORDS, k=12)).replace(".", "").capitalize() + "." for _ in count())
    return "\n\n".join(" ".join(next(sentences) for _ in range(4)) for _ in range(characters // 280))


def folder_for(feature, scale):
    (folder := Path(f"job{next(numbers)}")).mkdir()
    shutil.copy(DATA / "examples/demo/guideline.md", folder)
    if feature == "research":
        (folder / "sources").mkdir()
        # A page is five passages.
        for page in range(99 * scale):
            (folder / "sources" / f"{page}.md").write_text(prose(3000))
    (folder / "research.md").write_text(prose(50_000 * scale))
    (folder / "draft.md").write_text(prose(4000 * scale))
    if feature == "feedback":
        (folder / "post.md").write_text(POST)
    return folder.name


def timed(action, feature, scale):
    folder = folder_for(feature, scale)
    start = time.perf_counter()
    try:
        action(folder)
    except Exception as error:
        if "still has" not in str(error) and "Nothing was changed" not in str(error):
            raise
    return time.perf_counter() - start


def command(arguments):
    done = subprocess.run([sys.executable, "-m", "agentcourse.cli", *arguments], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)


def cell(code):
    reply = kernel.execute_interactive(code, output_hook=lambda message: None)["content"]
    if reply["status"] != "ok":
        raise RuntimeError(reply["evalue"])


def ways_in(code, arguments, tool):
    return {
        "Python": lambda folder: exec(code.replace("DIR", folder), scope),
        "notebook": lambda folder: cell(code.replace("DIR", folder)),
        "command": arguments and (lambda folder: command([each.replace("DIR", folder) for each in arguments])),
        "MCP": tool and (lambda folder: servers.call(*tool[:2], working_dir=folder, **tool[2])),
    }


server = providers.Compatible()
settings = {**server.settings(), "COURSE_MODEL": server.model}
os.environ.update(settings)
with tempfile.TemporaryDirectory() as home:
    os.chdir(home)
    exec(SETUP, scope := {"get_model": get_model})
    manager, kernel = start_new_kernel(cwd=home)
    cell(f"from agentcourse.ui.notebook import connect\nconnect()\n{SETUP}")
    entry = {"command": "python", "env": settings}
    entries = {name: {**entry, "args": ["-m", "agentcourse.cli", "serve", name]} for name in ("research", "writer")}
    with Servers(entries) as servers:
        print("| Feature | Python | Notebook | Command | MCP |\n|---|---|---|---|---|")
        for feature, forms in FEATURES.items():
            times = [
                "{1:.2f} / {2:.2f}".format(*(timed(action, feature, scale) for scale in (1, 1, 10))) if action else ""
                for action in ways_in(*forms).values()
            ]
            print(f"| {feature} | {' | '.join(times)} |", flush=True)
    manager.shutdown_kernel(now=True)
