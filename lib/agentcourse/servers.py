"""The researcher and the writer as MCP servers. Each tool calls the same function as the `course` command."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from agentcourse.agent.skills import read_skill
from agentcourse.errors import CourseError
from agentcourse.files import DATA
from agentcourse.models import get_model
from agentcourse.models.meter import spending_cap, spent_this_hour
from agentcourse.plumbing.settings import redact
from agentcourse.research import Brief
from agentcourse.research.memory import Memory
from agentcourse.research.run import compile_research, find_answers, keep_video
from agentcourse.sources.opening import as_sources, fill
from agentcourse.text import one_line
from agentcourse.tracing import trace
from agentcourse.verify import verify
from agentcourse.writing import Version, load_profile, revise, write
from agentcourse.writing.image import make_image

HEARTBEAT = 5  # seconds between progress reports, which keep a client from giving up


def confine(root: str | Path, working_dir: str) -> Path:
    """The folder that `working_dir` names under `root`. One that leads outside is an error."""
    root = Path(root).resolve()
    folder = (root / working_dir).resolve()
    # A link inside the folder could lead reads or writes out of the root as well.
    places = [folder, *folder.glob("*"), *folder.glob(".memory/*")]
    if not all(place.resolve().is_relative_to(root) for place in places):
        raise CourseError(f"{working_dir} leads outside the server's root. Name a folder inside it.")
    return folder


async def work(context: Context, root: Path, working_dir: str, name: str, job: Callable[[Path], str]) -> str:
    """Run a slow job on a thread, with a trace, while reporting that it is alive."""

    def run() -> str | ToolError:
        try:
            folder = confine(root, working_dir)
            with trace(name, folder, thread=working_dir):
                return redact(job(folder))
        except (CourseError, OSError) as error:
            return ToolError(redact(str(error)))  # the SDK hides the text of any other error

    async def report() -> None:
        for beat in range(100_000):
            await context.report_progress(beat, message=f"{name}: working for {beat * HEARTBEAT} s")
            await anyio.sleep(HEARTBEAT)

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(report)
        result = await anyio.to_thread.run_sync(run)
        tasks.cancel_scope.cancel()
    if isinstance(result, ToolError):
        raise result
    return result


def _server(name: str, prompt: str, skill: str) -> MCPServer:
    server = MCPServer(name, log_level="ERROR")
    recipe = read_skill(DATA / "skills" / skill / "SKILL.md")  # the prompt and the skill are one text
    server.prompt(prompt, description=recipe.description)(lambda: recipe.instructions)

    @server.resource("course://settings")
    def settings() -> str:
        """The model in use, and what it has cost."""
        return json.dumps({"model": get_model().name, "spent": spent_this_hour(), "spending_cap": spending_cap()})

    return server


def research_server(root: str | Path = ".", sources: Sequence[str | Path] = ()) -> MCPServer:
    home = Path(root).resolve()
    server = _server("research", "research_workflow", "research")

    def sources_of(folder: Path) -> Sequence[str | Path]:
        return [folder / "sources"] if (folder / "sources").is_dir() else sources

    @server.tool()
    async def deep_research(working_dir: str, query: str, context: Context) -> str:
        """Research one question, and save the answer with its quotes."""

        def job(folder: Path) -> str:
            return find_answers(get_model(), Brief(one_line(query)), sources_of(folder), folder).markdown()

        return await work(context, home, working_dir, "deep_research", job)

    @server.tool()
    async def analyze_youtube_video(working_dir: str, youtube_url: str, context: Context) -> str:
        """Read a YouTube video, so that later research can quote it."""

        def job(folder: Path) -> str:
            text = keep_video(get_model(), youtube_url, folder).text
            return f"Saved {len(text.split())} words. Ask deep_research about them. They begin: {text[:500]}"

        return await work(context, home, working_dir, "analyze_youtube_video", job)

    @server.tool(name="compile_research")
    async def compile_answers(working_dir: str, context: Context) -> str:
        """Write all saved answers to research.md."""

        def job(folder: Path) -> str:
            report = compile_research(folder, sources_of(folder))
            return f"Wrote research.md, with {len(report.answered)} of {len(report.answers)} questions answered."

        return await work(context, home, working_dir, "compile_research", job)

    @server.tool()
    async def verify_text(working_dir: str, text: str, context: Context) -> str:
        """Check each sentence of a text against the sources: supported, unsupported or comment, with its quote."""

        def job(folder: Path) -> str:
            if not sources_of(folder):
                raise CourseError(f"There is nothing to check against. Put documents in {working_dir}/sources.")
            fill(library := Memory(folder), as_sources(sources_of(folder)))
            return json.dumps([each.as_json() for each in verify(get_model(), text, library)], ensure_ascii=False)

        return await work(context, home, working_dir, "verify_text", job)

    return server


def writer_server(root: str | Path = ".", profile: str | Path = "linkedin", image: str = "card") -> MCPServer:
    home = Path(root).resolve()
    load_profile(profile)  # a faulty one should stop the server now
    server = _server("writer", "linkedin_post_workflow", "write-post")

    @server.resource("course://profiles")
    def profiles() -> str:
        """The writing profiles in use."""
        return "\n\n".join(load_profile(profile).files.values())

    def shown(post: Version) -> str:
        if post.broken:
            problems = "\n".join(map(str, post.broken))
            raise CourseError(f"post.md is saved, but it still has these faults:\n{problems}\n\n{post.text}")
        return post.text

    @server.tool()
    async def generate_post(working_dir: str, context: Context) -> str:
        """Write post.md from the folder's guideline.md and research.md."""
        return await work(
            context, home, working_dir, "generate_post", lambda at: shown(write(get_model(), at, profile))
        )

    @server.tool()
    async def edit_post(working_dir: str, human_feedback: str, context: Context) -> str:
        """Revise post.md as the user asks."""

        def job(folder: Path) -> str:
            return shown(revise(get_model(), folder, human_feedback, profile=profile))

        return await work(context, home, working_dir, "edit_post", job)

    @server.tool()
    async def generate_image(working_dir: str, context: Context) -> str:
        """Make post_image.png for the post."""

        def job(folder: Path) -> str:
            kind = "a title card, drawn without a model" if image == "card" else f"made by {image}"
            return f"Saved {make_image(folder, profile, image).name}: {kind}."

        return await work(context, home, working_dir, "generate_image", job)

    return server
