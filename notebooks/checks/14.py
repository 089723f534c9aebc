from pathlib import Path
from types import SimpleNamespace as Thing

from agentcourse.errors import CourseError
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
