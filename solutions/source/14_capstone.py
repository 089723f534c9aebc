# %% [markdown]
# # 14 · Capstone: your own topic, served over MCP
#
# **Goal:** run the whole system on your topic, your sources and your voice, and then let any agent use it.
#
# **Level:** advanced · **Time:** 55 minutes, of which 40 are exercises · **Cost:** free on the embedded model; about two cents on a hosted one

# %% tags=["setup"]
from agentcourse.teaching import check, fresh, mine, setup, todo, yours
from agentcourse.ui import diagram

model = setup("14")

# %% [markdown]
# You have a researcher, a writer, traces and a judge. Ask the assistant in your editor for a cited post, though, and it has none of them. They are cells in four notebooks, on our topic. Two steps remain: join them up, and put them where you work.

# %% tags=["diagram"]
diagram(
    """
@Notebook     |                |          |
@Command line | Same functions | Research | Write
*Any agent    | MCP servers    |          | *Judge
""",
    "Notebook > Same functions",
    "Command line > Same functions",
    "Any agent > MCP servers",
    "MCP servers > Same functions",
    "Same functions > Research",
    "Research > Write: research.md",
    "Write > Judge: post.md",
)

# %% [markdown]
# ## Your topic
#
# Change the next cell. Sources can be folders (give the full path), PDFs, web pages, YouTube links and git repositories; an empty list searches the web. For your own voice, make a profile as in lesson 11's challenge, and give its full path.
#
# For any project of your own, first try an existing product on the job, and note where it falls short. Decide which part a person keeps. Here that is the key points, and the last read.
#
# The key points matter most. Write claims that your sources can back, or say what to cover. On the embedded model, allow two minutes for each.

# %%
from agentcourse.files import ARCHIVE, DATA

TOPIC = "How retries turned one slow query into an outage."
AUDIENCE = "Backend engineers."
POINTS = [
    "The March booking outage lasted under an hour.",
    "The mobile app's retries raised traffic and kept the database down.",
    "A retry budget limits how many requests a client may spend on retries.",
    "When the March traffic was replayed, load stayed low and the database recovered.",
]
SOURCES = [ARCHIVE]
PROFILE = "linkedin"

# %%
from agentcourse.capstone import guideline_text

guideline = guideline_text(TOPIC, AUDIENCE, POINTS)
print(guideline)

# %% [markdown]
# ## Your parts
#
# Every answer that passed its check was saved in `course-work/my_agent/`. `mine` loads one from there and checks it again. Where you have none, it takes ours, and says so.

# %% tags=["diagram"]
diagram(
    """
@First search / 10.4 |             |       | @Reviewer / 11.4 |
@Sift / 10.5         | *Researcher | *Draft | @Loop / 11.5     | @Judge / 13.4
@Enough / 10.7       |             |       |                  |
""",
    *(f"{layer} > Researcher" for layer in ("First search", "Sift", "Enough")),
    "Researcher > Draft",
    "Draft > Loop",
    "Reviewer > Loop",
    "Loop > Judge",
)

# %%
from agentcourse.capstone import Parts
from agentcourse.research.floor import Floor

ours = Parts()
parts = Parts(
    Floor(mine("10.4", ours.floor.first), mine("10.5", ours.floor.sift), mine("10.7", ours.floor.enough)),
    reviewer=mine("11.4", ours.reviewer),
    loop=mine("11.5", ours.loop),
    judge=mine("13.4", ours.judge),
)

# %% [markdown]
# No agent coordinates the parts. They always run in the same order and talk through files, so a plain function is enough. You write it.
#
# ### Exercise 14.4 · Put it together (medium, 10 minutes)
#
# `folder` is a `Path` that holds a `guideline.md`. Return `(report, post, verdict)`, made in this order:
#
# 1. `research(model, guideline_path, sources, folder, floor=...)` returns the report.
# 2. `write(model, folder, profile, reviewer=..., loop=...)` returns the post.
# 3. `parts.judge(model, job, text)` returns the verdict on `post.text`. The job comes from `read_job(folder, profile, model)`.
#
# Take the floor, the reviewer and the loop from `parts`.
#
# Hint: The writer is never handed the report. It reads what the researcher left in the folder, and so does `read_job`, so both must come after the research.

# %%
from agentcourse.research import research
from agentcourse.writing import read_job, write


def pipeline(model, folder, sources, profile, parts):
    # ANSWER
    report = research(model, folder / "guideline.md", sources, folder, floor=parts.floor)
    post = write(model, folder, profile, reviewer=parts.reviewer, loop=parts.loop)
    job = read_job(folder, profile, model)
    return report, post, parts.judge(model, job, post.text)
    # END


check("14.4", pipeline)


# %% tags=["also-right"]
def pipeline(model, folder, sources, profile, parts):
    found = research(model, f"{folder}/guideline.md", sources=sources, folder=folder, floor=parts.floor)
    job = read_job(folder, profile=profile, model=model)
    best = write(model, folder, profile=profile, loop=parts.loop, reviewer=parts.reviewer)
    return [found, best, parts.judge(model, job, best.text)]


# %% tags=["wrong"]
def pipeline(model, folder, sources, profile, parts):
    report = research(model, folder / "guideline.md", sources, folder)
    post = write(model, folder, profile)
    return report, post, parts.judge(model, read_job(folder, profile, model), post.text)


# %% [markdown] tags=["solution"]
# **Why it works.** The stages share only a folder, so you can stop after any of them, correct its file, and go on. **Usual mistake:** leaving out `floor=` or `loop=`. It still runs, on our parts.

# %%
from pathlib import Path

from agentcourse.tracing import trace

fresh("my-post").mkdir()  # an earlier post moves to course-work/earlier/
Path("my-post/guideline.md").write_text(guideline, encoding="utf-8")
run_all = yours("14.4", pipeline)
with trace("capstone", "my-post") as traced:
    report, post, verdict = run_all(model, Path("my-post"), SOURCES, PROFILE, parts)
post

# %% [markdown]
# Before you put your name to it, open the sources.

# %%
report

# %% [markdown]
# The judge of lesson 13 gives a second opinion. It shares its checks with the writer, so take a pass as a hint and no more.

# %%
verdict

# %% [markdown]
# Read the post against the quotes all the same. On the embedded model every figure is right, but it needs an editor. It describes the retry budget without naming it, and it has the database recover twice. Change `post.md` by hand, or ask for a change with `revise`, as in lesson 11.
#
# The checker works on any text, so it can also read what you write yourself. In a terminal this is `course verify FILE --source FOLDER`.

# %%
from agentcourse.sources import open_library
from agentcourse.verify import verify

MINE = "In March, nobody could book for 47 minutes. One request took 47 minutes. What a morning!"
for checked in verify(model, MINE, open_library(*SOURCES)) if SOURCES else []:
    print(checked)

# %%
from IPython.display import Image

from agentcourse.writing.image import make_image

Image(make_image("my-post", PROFILE).read_bytes(), width=420)

# %% [markdown]
# If anything looks wrong, the trace shows which step to blame.

# %% tags=["varies"]
traced

# %% [markdown]
# The library's `make_post` is your function, with the picture and the trace. It also leaves alone a `research.md` that you have corrected.
#
# Source: agentcourse.capstone:make_post
#
# Here it is as a form, on your parts, with a folder for each topic. In a terminal it is `course run my-post --source FOLDER --image`.

# %% tags=["widget"]
from functools import partial

from agentcourse.capstone import make_post
from agentcourse.ui.studio import capstone_form

capstone_form(model, "posts", make=partial(make_post, parts=parts))

# %% [markdown]
# ## Serve it
#
# `course serve research` and `course serve writer` are MCP servers, like lesson 03's. Each tool is a few lines around a function that you have already used. Here we start them inside the notebook.

# %%
from agentcourse.agent.mcp import Servers
from agentcourse.servers import research_server, writer_server

servers = Servers({"research": research_server(".", [ARCHIVE]), "writer": writer_server(".")}, timeout=900)
{each.name: list(each.parameters["properties"]) for each in servers.tools}

# %% [markdown]
# Every tool takes a `working_dir`. Sources, drafts and reviews stay in files there, and only the result returns to the calling agent, which keeps its context small. A model chooses that path, so the server confines it.

# %% tags=["diagram"]
diagram(
    """
                       | Research / server |
*The agent in / your editor |                   | The working / folder
                       | Writer / server   |
""",
    "The agent in > Research: a question",
    "The agent in > Writer: feedback",
    "Research > The working: research.md",
    "Writer > The working: post.md",
)

# %%
from agentcourse.errors import CourseError

try:
    servers.call("writer", "generate_post", working_dir="../..")
except CourseError as error:
    print(error)

# %% [markdown]
# ## A skill says which tools to call, and when
#
# The server offers its recipe as an MCP prompt. The same text ships as a skill, which costs one line of context until it is needed.

# %% tags=["diagram"]
diagram(
    """
@A request | *load_skill / the recipe | *deep_research | *compile_research | The answer
""",
    "A request > load_skill",
    "load_skill > deep_research",
    "deep_research > compile_research",
    "compile_research > The answer",
)

# %%
print(servers.prompt("research", "research_workflow"))

# %% [markdown]
# Now our own agent drives the server. Compiling must wait for researching, so we put the tools in one **lane**: calls that share a lane run one at a time, in order.

# %%
from dataclasses import replace

from agentcourse import Agent
from agentcourse.agent import Skills

fresh("auk")
in_order = [
    replace(each, lane="job") for each in servers.tools if each.name in ("deep_research", "compile_research")
]
driver = Agent(model, in_order, middleware=[Skills(DATA / "skills/research")], max_steps=5)
run = driver.run(
    "Load the research skill and follow it. working_dir: auk. Question: How many tools did Auk have at first?"
)
run

# %% [markdown]
# The embedded model asked for the skill and the research in one reply, before it had read the skill, and then skipped the step that compiles the report. A skill is advice, and the stronger model in your editor is more likely to follow it. When the order must hold, call the tools from code:

# %%
servers.call("research", "deep_research", working_dir="auk", query="How many tools did Auk have at first?")
print(servers.call("research", "compile_research", working_dir="auk"))

# %% [markdown]
# The writer's server works on the same folders. Our post is finished, so it is not written again.

# %%
try:
    print(servers.call("writer", "generate_post", working_dir="my-post")[:80])
except CourseError as error:  # a post with a fault left in it comes back as an error, with the list
    print(error)

# %% [markdown]
# ## In your editor
#
# Save this as `.mcp.json` for Claude Code, or as `.cursor/mcp.json` for Cursor. An editor seldom has your environment on its path, so give `course` by its full path, such as `/path/to/clone/.venv/bin/course`. Add `--root FOLDER` to the arguments to say where the working folders may be; the default is the folder that the editor starts the server in.
#
# The `env` lines hand on the settings that you exported, since a server inherits almost none. Cursor spells them `${env:NAME}`.
#
# Copy the skills `research`, `write-post` and `research-and-write` from `data/skills/` to where your assistant keeps its skills.

# %%
print((DATA / "examples/mcp.json").read_text())

# %% [markdown]
# ## More exercises
#
# ### Exercise 14.1 · Configure a client (easy, 5 minutes)
#
# Return a dict shaped like the file above, with `"mcpServers"` as its only key. It holds the entries `"research"` and `"writer"`. Each runs the command `course` with the arguments `serve`, its own name, `--root` and `root`.
#
# Hint: `args` is a list with one string for each argument. No shell splits it, so a path with a space needs no quotes.


# %%
def configuration(root):
    # ANSWER
    names = ["research", "writer"]
    return {
        "mcpServers": {
            name: {"command": "course", "args": ["serve", name, "--root", str(root)]} for name in names
        }
    }
    # END


check("14.1", configuration)


# %% tags=["also-right"]
def configuration(root):
    def entry(name):
        return {"type": "stdio", "command": "course", "args": ["serve", name, "--root", f"{root}"]}

    return {"mcpServers": {"writer": entry("writer"), "research": entry("research")}}


# %% tags=["wrong"]
def configuration(root):
    return {"mcpServers": {n: {"command": "course", "args": f"serve {n} --root {root}".split()} for n in ["research", "writer"]}}


# %% [markdown] tags=["solution"]
# **Why it works.** The path stays one argument, whatever is in it. **Usual mistake:** building a command line and splitting it.

# %% [markdown]
# ### Exercise 14.2 · Ready to publish? (medium, 10 minutes)
#
# `made` is what `make_post` returns. Return a list of reasons to hold its post back, in this order: the `comment` of each review in `made.post.broken`; the `question` of each answer in `made.report.answers` that has no `text`; and `made.verdict.critique` if `made.verdict.verdict` is `"fail"`.
#
# Hint: Three small lists, added together. A passing verdict has a critique too.


# %%
def blockers(made):
    # ANSWER
    reasons = [review.comment for review in made.post.broken]
    reasons += [answer.question for answer in made.report.answers if not answer.text]
    return reasons + ([made.verdict.critique] if made.verdict.verdict == "fail" else [])
    # END


check("14.2", blockers)


# %% tags=["also-right"]
def blockers(made):
    yield from (review.comment for review in made.post.broken)
    yield from (answer.question for answer in made.report.answers if answer.text == "")
    if made.verdict.verdict != "pass":
        yield made.verdict.critique


# %% tags=["wrong"]
def blockers(made):
    return [made.verdict.critique] if made.verdict.verdict == "fail" else []


# %% [markdown] tags=["solution"]
# **Why it works.** Each stage knows something that the others do not. **Usual mistake:** trusting the judge alone. A key point with no evidence reads as smoothly as any other.

# %% [markdown]
# ### Exercise 14.3 · A tool of your own (harder, 15 minutes)
#
# Add a tool `post_length(working_dir: str)` that returns the number of words in that folder's `post.md`. The folder is relative to `root`. Refuse one that leads outside `root`: `confine(root, working_dir)` returns the folder, or raises. When there is no post, the error that the client sees must name `post.md`. The MCP SDK hides the text of every error except `ToolError`.
#
# Hint: Define the tool inside `add_length_tool`, under `@server.tool()`, as in lesson 03.

# %%
from mcp.server.mcpserver.exceptions import ToolError

from agentcourse.servers import confine


def add_length_tool(server, root):
    # ANSWER
    @server.tool()
    def post_length(working_dir: str) -> int:
        """Count the words of a folder's post."""
        post = confine(root, working_dir) / "post.md"
        if not post.exists():
            raise ToolError("There is no post.md yet. Call generate_post first.")
        return len(post.read_text(encoding="utf-8").split())

    # END


check("14.3", add_length_tool)


# %% tags=["also-right"]
def add_length_tool(server, root):
    def post_length(working_dir: str) -> str:
        post = Path(root, working_dir, "post.md").resolve()
        if Path(root).resolve() not in post.parents or not post.is_file():
            raise ToolError("No post.md there.")
        return str(len(post.read_text().split()))

    server.add_tool(post_length)


# %% tags=["wrong"]
def add_length_tool(server, root):
    @server.tool()
    def post_length(working_dir: str) -> int:
        return len(Path(root, working_dir, "post.md").read_text().split())


# %% [markdown] tags=["solution"]
# **Why it works.** The path is checked, and the error tells the calling model its next step. **Usual mistake:** trusting `working_dir` because "only my agent calls this".

# %% [markdown]
# ## Check your understanding
#
# **Why a server, when a skill could hold scripts that do the same?**
#
# Answer: A server carries its own dependencies, keys and limits, and works with any client. A skill is the lighter way to say how and when to use it.
#
# **What does the calling agent's model pay for when it calls `generate_post`?**
#
# Answer: One tool call and the finished post. The drafts and reviews happen in the server's own contexts, on the server's model and under its spending cap.
#
# ## Open challenge
#
# Publish a post made this way. Keep a list of every edit that you make by hand, and turn the most frequent one into a rule in your profile.
#
# ## What we built, and what still breaks
#
# You began with a model that made up the length of an outage. The same model now finds the figure, cites it, and writes it up within your rules. It still writes plainly at best, and has a judge that misses things. You know how to measure each of those, and where in the harness to work on it. The take-homes are a good place to begin, and lessons 15 to 17 take it to work.
#
# ## Read next
#
# - Anthropic, [Writing effective tools for agents](https://www.anthropic.com/engineering/writing-tools-for-agents) (2025). Why a few whole jobs make better tools than one for each endpoint.
# - Husain, [Your AI Product Needs Evals](https://hamel.dev/blog/posts/evals/) (2024). How to keep improving what you have just shipped.
