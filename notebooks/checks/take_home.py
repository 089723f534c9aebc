from pathlib import Path

from agentcourse import tool
from agentcourse.agent import Skills, Subagent, Tool, approve
from agentcourse.agent.deep import SYSTEM
from agentcourse.errors import CourseError
from agentcourse.models import ScriptedModel, call
from agentcourse.teaching.checks import exercise, expect, raises, require


@tool
def look() -> str:
    """Look around."""
    return "Nothing."


@tool
def pay() -> str:
    """Spend money."""
    return "Paid."


@exercise("T1.1")
def _(toolkit):
    tools, examples, risky = toolkit()
    require(all(isinstance(each, Tool) for each in tools), "functions decorated with @tool", tools)
    names = {each.name for each in tools}
    require(
        len(names) >= 3 and risky in names, "three or more tools, one of them the risky one", (sorted(names), risky)
    )
    from_kits = names & {"scale_recipe", "next_watering", "split_bill"}
    require(len(from_kits) <= 1, "at most one tool from the kits", sorted(from_kits))
    expect("The tools that have an example:", sorted(examples), sorted(names))
    for each in tools:
        require(len(each.description.split()) >= 5, "a description of five words or more", each.description)
        each.run(examples[each.name])


@exercise("T1.2")
def _(write_skill):
    write_skill("skills")
    found = Skills("skills")
    require(found.skills and not found.problems, "a skill that loads", found.problems)
    for skill in found.skills.values():
        require("Use when" in skill.description, "'Use when' in the description", skill.description)
        require(len(skill.instructions.split()) >= 20, "twenty words of instructions", skill.instructions)


@exercise("T1.3")
def _(specialists):
    found = list(specialists([look, pay], "pay"))
    names = [each.name for each in found]
    require(len(set(names)) == len(names) >= 2, "two or more subagents with different names", names)
    for each in found:
        require("Use when" in each.description and each.system.strip(), "'Use when', and a system prompt", each)
        require(each.tools is not None and pay not in each.tools, "a list of tools without the risky one", each.tools)


@exercise("T1.4")
def _(assemble):
    Path("skills/knots").mkdir(parents=True)
    Path("skills/knots/SKILL.md").write_text("---\nname: knots\ndescription: Use when tying.\n---\nTie it.")
    model = ScriptedModel([call("remember", fact="Likes figs"), call("look")], call("pay"), "Done.", "Hello.")
    agent = assemble(model, "home", [look, pay], "pay", [Subagent("scout", "Use when lost.", "Look.", [])], "skills")
    run = agent.run("Go")
    expect("The calls that wait for approval:", [each.name for each in run.pending], ["pay"])
    expect("The result after approval:", agent.resume(run, approve(run.pending[0])).messages[-2].text, "Paid.")
    agent.run("A new thread")
    seen = model.requests[-1]
    for what, words in [("the remembered fact", "Likes figs"), ("the skill", "knots"), ("the subagent", "scout")]:
        require(words in f"{seen.system} {seen.tools}", f"{what} in a new thread's request", seen.system)
    require(agent.system != SYSTEM, "a system prompt of your own", agent.system)
    require(Path("home").is_dir(), "a workspace in the given folder, 'home'", sorted(map(str, Path().iterdir())))


@exercise("T2.1")
def _(records_server):
    import json

    texts = ["A gate jammed.", "The gate motor failed.", "Gates were painted.", "A gate froze.", "No coffee."]
    records = [{"id": str(n), "title": "Cafe" if n == 4 else "Note", "text": text} for n, text in enumerate(texts)]
    server = records_server(records)
    from agentcourse.agent.mcp import Servers

    with Servers({"records": server}, timeout=5) as servers:
        expect("The described tools:", [each.name for each in servers.tools if each.description], ["find"])
        many, one, none = (
            json.loads(servers.tools[0](query=query)) for query in ("motor of the gate", "cafe", "zebra")
        )
    expect("For 'motor of the gate', how many records, and the first:", (len(many), many[:1]), (3, [records[1]]))
    expect("For 'cafe' and for 'zebra':", (one, none), ([records[4]], []))


@exercise("T2.2")
def _(RecordSource):
    from mcp.server import MCPServer

    from agentcourse.agent.mcp import Servers
    from agentcourse.research import Document

    def find(query: str) -> str:
        return {"ramp": '[{"id": "7", "title": "Ramp", "text": "It stuck."}]', "zebra": "[]"}.get(query, "Server busy")

    server = MCPServer("records", log_level="ERROR")
    server.add_tool(find)
    with Servers({"records": server}, timeout=5) as servers:
        source = RecordSource(servers)
        expect("search('ramp')", list(source.search("ramp")), [Document("record:7", "Ramp", "It stuck.")])
        expect("With no results:", list(source.search("zebra")), [])
        raises("When the server says 'Server busy':", CourseError, lambda: source.search("other"))


@exercise("T2.3")
def _(tally):
    cases = [("Bergen", "In BERGEN.", "right"), ("Bergen", "Oslo.", "wrong"), ("Bergen", "", "missed")]
    for word, answer, kind in [*cases, (None, "", "right"), (None, "Oslo.", "wrong")]:
        wanted = {"right": 0, "wrong": 0, "missed": 0, kind: 1}
        expect(f"Expecting {word!r} and given {answer!r}:", dict(tally({"q": word}, {"q": answer})), wanted)
    expect("With no answers:", dict(tally({"a": "x", "b": "y", "c": None}, {})), {"right": 1, "wrong": 0, "missed": 2})


@exercise("T3.1")
def _(write_profile):
    from agentcourse.writing import lint, load_profile

    write_profile("mine")
    profile = load_profile("mine")
    expect("Missing files:", sorted({"structure", "terminology", "character"} - profile.files.keys()), [])
    require(profile.rules.length and len(profile.rules.words) >= 3, "a length and three banned words", profile.rules)
    require(len(set(profile.examples)) >= 2, "two different examples", profile.examples)
    for text in profile.examples:
        expect(f"Rules broken by {text[:40]!r}:", [review.comment for review in lint(text, profile.rules)], [])


@exercise("T3.2")
def _(split_by_brief):
    posts = [{"brief": brief, "text": f"{brief}{n}"} for brief in "abcdefg" for n in range(3)]
    for seed in (1, 2):
        splits = split_by_brief(list(posts), seed)
        kept = sorted(post["text"] for name in ("train", "dev", "test") for post in splits[name])
        expect("All the posts, once each:", kept, [post["text"] for post in posts])
        briefs = sorted(len({post["brief"] for post in each}) for each in splits.values())
        expect("Of seven briefs, the number in each split:", briefs, [2, 2, 3])
        expect("With the same seed again:", split_by_brief(list(posts), seed), splits)
    tests = {str(split_by_brief(list(posts), seed)["test"]) for seed in range(10)}
    require(len(tests) > 1, "different splits for some of ten seeds", "the same for all")


@exercise("T3.3")
def _(calibrate):
    dev = [{"text": "a", "label": "fail"}, {"text": "b", "label": "pass"}]
    test = [{"text": "x", "label": "fail"}, {"text": "y", "label": "fail"}, {"text": "z", "label": "pass"}]
    peeked = []

    def lucky(text):
        peeked.extend(text if text in "xyz" else "")
        return "fail" if text in "bxy" else "pass"

    name, f1 = calibrate({"lucky": lucky, "sound": lambda text: "fail" if text in "ax" else "pass"}, dev, test)
    expect("The judge that is best on dev, and its F1 on test:", (name, round(f1, 2)), ("sound", 0.67))
    expect("Test posts that the other judge saw:", peeked, [])
    # With few failures, the judge that is right most often is not the one that finds them.
    posts = [{"text": text, "label": "fail" if text == "a" else "pass"} for text in "abcdef"]
    judges = {"lenient": lambda text: "pass", "alert": lambda text: "fail" if text in "abc" else "pass"}
    name, f1 = calibrate(judges, posts, posts)
    expect("With one bad post in six, which only 'alert' catches:", (name, round(f1, 2)), ("alert", 0.5))
