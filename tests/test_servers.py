import json
import shutil
from pathlib import Path

import anyio
import pytest
from mcp import Client

from agentcourse.agent.mcp import Servers
from agentcourse.errors import CourseError
from agentcourse.files import ARCHIVE, DATA
from agentcourse.servers import research_server, writer_server
from agentcourse.threads import parallel
from standins import actor, captions

GUIDELINE = "## Topic\nSkua\n## Key points\n- The Ledger team owns Skua.\n## Constraints\n- 10 to 200 characters"


@pytest.fixture
def servers(monkeypatch):
    model = actor(
        text=lambda prompt: (
            "Skua belongs to the Ledger team." if "editor asks" in prompt else "The Ledger team owns Skua."
        ),
        unless=["Paragraph [13] of"],
    )
    monkeypatch.setattr("agentcourse.servers.get_model", lambda: model)
    Path("root/job").mkdir(parents=True)
    with Servers({"research": research_server("root", [ARCHIVE]), "writer": writer_server("root")}) as servers:
        yield servers


def test_from_three_questions_at_once_to_a_revised_post(servers, monkeypatch):
    captions(monkeypatch, {"en": "Terns migrate south."})
    use = {each.name: each.function for each in servers.tools}
    with pytest.raises(CourseError, match="Nothing has been researched"):
        use["compile_research"](working_dir="job")
    use["analyze_youtube_video"](working_dir="job", youtube_url="https://youtu.be/abcdefghijk")
    questions = ["Who owns Skua?", "What does Fulmar send?", "Where do terns migrate?"]
    parallel(lambda query: use["deep_research"](working_dir="job", query=query), questions)
    assert "3 of 3" in use["compile_research"](working_dir="job")
    assert "youtube.com" in Path("root/job/research.md").read_text()
    Path("root/job/guideline.md").write_text(GUIDELINE)
    (checked,) = json.loads(use["verify_text"](working_dir="job", text="Skua charges cards."))
    assert (checked["verdict"], checked["source"]) == ("supported", "services.md")
    assert "“The Ledger team owns Skua and" in use["generate_post"](working_dir="job")
    assert "Skua belongs" in use["edit_post"](working_dir="job", human_feedback="Name Skua first")
    assert "title card" in use["generate_image"](working_dir="job")


@pytest.mark.parametrize("working_dir", ["..", "../elsewhere", "link", "linked", "{outside}"])
def test_working_dir_is_confined(servers, working_dir, tmp_path):
    Path("elsewhere").mkdir()
    Path("root/link").symlink_to(tmp_path / "elsewhere")
    Path("root/linked").mkdir()
    Path("root/linked/sources").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(CourseError, match="outside"):
        servers.call("research", "deep_research", working_dir=working_dir.format(outside=tmp_path), query="Why?")
    assert list(Path("elsewhere").iterdir()) == [] and not Path(".traces").exists()


def test_prompts_and_resources(servers):
    assert "deep_research" in servers.prompt("research", "research_workflow")
    assert "generate_post" in servers.prompt("writer", "linkedin_post_workflow")
    assert "Banned words" in servers.read("writer", "course://profiles")
    assert json.loads(servers.read("research", "course://settings")).keys() == {"model", "spent", "spending_cap"}


def test_a_call_reports_progress():
    async def main():
        async def note(progress, total, message):
            seen.append(message)

        async with Client(writer_server()) as client:
            await client.call_tool("generate_image", {"working_dir": "."}, progress_callback=note)

    seen = []
    shutil.copy(DATA / "examples/demo/guideline.md", ".")
    anyio.run(main)
    assert seen[0].startswith("generate_image: working")


def test_the_shipped_configuration_starts_both_servers():
    with Servers(DATA / "examples/mcp.json") as servers:
        assert len(servers.tools) == 7
