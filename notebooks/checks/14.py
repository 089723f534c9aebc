import os
from pathlib import Path
from types import SimpleNamespace as Thing
from unittest.mock import patch

from agentcourse.capstone import Parts
from agentcourse.errors import CourseError
from agentcourse.models import ScriptedModel
from agentcourse.research.floor import Floor, Sift
from agentcourse.teaching.checks import exercise, expect, raises, require


@exercise("14.1")
def _(configuration):
    for root in ("posts", "My Documents/posts"):
        given = configuration(root)
        expect("The dict's keys:", list(given), ["mcpServers"])
        found = {name: [each["command"], *each["args"]] for name, each in given["mcpServers"].items()}
        wanted = {name: ["course", "serve", name, "--root", root] for name in ("research", "writer")}
        expect(f"The commands, for {root!r}:", found, wanted)


@exercise("14.2")
def _(blockers):
    def made(comments, second_answer, verdict):
        answers = [Thing(question="Why?", text="Fog."), Thing(question="When?", text=second_answer)]
        post = Thing(broken=[Thing(comment=each) for each in comments])
        return Thing(post=post, report=Thing(answers=answers), verdict=Thing(verdict=verdict, critique="A remark."))

    expect("When all is well:", list(blockers(made([], "Noon.", "pass"))), [])
    expect("With one question unanswered:", list(blockers(made([], "", "pass"))), ["When?"])
    expect("With all three:", list(blockers(made(["Too long."], "", "fail"))), ["Too long.", "When?", "A remark."])


@exercise("14.3")
def _(add_length_tool):
    from mcp.server import MCPServer

    from agentcourse.agent.mcp import Servers

    for folder, text in {"root/a": "One two\nthree.", "root/b": "Hello", "outside": "Private words"}.items():
        Path(folder).mkdir(parents=True)
        Path(folder, "post.md").write_text(text)
    server = MCPServer("test", log_level="CRITICAL")
    add_length_tool(server, "root")
    with Servers({"test": server}, timeout=5) as servers:

        def length(folder):
            return servers.call("test", "post_length", working_dir=folder)

        expect("For posts of three words and of one:", [length("a"), length("b")], ["3", "1"])
        expect("For 'a/../b', which stays inside:", length("a/../b"), "1")
        raises("For '../outside':", CourseError, lambda: length("../outside"))
        raises("For the full path of a folder outside:", CourseError, lambda: length(str(Path("outside").resolve())))
        error = raises("For a folder with no post:", CourseError, lambda: length("c"))
        require("post.md" in str(error), "an error that names post.md", str(error))


@exercise("14.4")
def _(pipeline):
    used = []

    class KeepAll(Sift):
        def choose(self, model, fresh):
            used.append("floor")
            return list(fresh)

    def reply(request):
        fields = (request.schema or {}).get("properties", {})
        if "kind" in fields:
            return {"kind": "statement"}
        return {"point": "It is blue.", "detail": "", "sentences": ["It is blue."]} if fields else "Yes"

    parts = Parts(
        Floor(sift=KeepAll),
        reviewer=lambda model, job, text: used.append("reviewer") or [],
        loop=lambda text, review, edit, rounds: used.append("loop") or [(text, review(text))],
        judge=lambda model, job, text: (job.brief.topic, text),
    )
    (folder := Path("job")).mkdir()
    (folder / "guideline.md").write_text("## Topic\nThe ramp\n## Key points\n- The ramp is blue.")
    Path("notes.md").write_text("The ramp was painted blue.")
    with patch.dict(os.environ, COURSE_SEARCH="keywords"):
        report, post, verdict = pipeline(ScriptedModel(reply), folder, ["notes.md"], "linkedin", parts)
    expect("The parts that were used, in order:", used, ["floor", "loop", "reviewer"])
    expect("The report's quotes:", [each.plain for each in report.answers[0].quotes], ["The ramp was painted blue."])
    expect("The post, which post.md should hold:", post.text, (folder / "post.md").read_text().strip())
    expect("The topic and the text that the judge got:", verdict, ("The ramp", post.text))
