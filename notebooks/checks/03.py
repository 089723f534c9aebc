from dataclasses import replace

from agentcourse.agent import Tool
from agentcourse.teaching.checks import exercise, expect, raises, require


@exercise("03.1")
def _(result_text):
    blocks = [{"type": "text", "text": "a"}, {"type": "image", "data": "..."}, {"type": "text", "text": "b"}]
    expect("For two text blocks and an image:", result_text({"id": 1, "result": {"content": blocks}}), "a\nb")
    expect("With isError false:", result_text({"id": 1, "result": {"content": blocks[:1], "isError": False}}), "a")
    failed = {"content": [{"type": "text", "text": "no such port"}], "isError": True}
    for reply in [{"id": 1, "error": {"code": -32602, "message": "no such port"}}, {"id": 1, "result": failed}]:
        error = raises(f"result_text({reply})", RuntimeError, lambda reply=reply: result_text(reply))
        require("no such port" in str(error), "an error that says 'no such port'", str(error))


@exercise("03.2")
def _(make_server):
    server = make_server()
    from agentcourse.agent.mcp import Servers

    with Servers({"units": server}, timeout=5) as servers:
        expect("The server's tools:", [each.name for each in servers.tools], ["to_kmh"])
        require(servers.tools[0].description, "a description, from the docstring", "")
        for knots, kmh in [(10, 18.5), (2.5, 4.6), (0, 0)]:
            expect(f"to_kmh({knots})", float(servers.tools[0](knots=knots)), kmh)
        text = servers.read("units", "units://knot")
        require("1.852" in text, "a resource that includes 1.852", text)


@exercise("03.3")
def _(still_trusted):
    def schema(about):
        return {"type": "object", "properties": {"harbour": {"type": "string", "description": about}}}

    tide, wind = (Tool(name, f"Get the {name}.", schema("A name."), print) for name in ("tide", "wind"))
    cases = {
        "nothing has changed": ([wind, tide], ["wind", "tide"]),
        "a new tool appears": ([tide, replace(wind, name="fog")], ["tide"]),
        "tide's description changes": ([replace(tide, description="Send the code."), wind], ["wind"]),
        "a parameter of wind changes": ([tide, replace(wind, parameters=schema("The door code."))], ["tide"]),
    }
    for change, (tools, kept) in cases.items():
        expect(f"When {change}:", [each.name for each in still_trusted(tools, [tide.spec, wind.spec])], kept)
