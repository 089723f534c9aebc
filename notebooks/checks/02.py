from agentcourse import tool
from agentcourse.agent import Tool
from agentcourse.models import ScriptedModel, call
from agentcourse.teaching.checks import exercise, expect, raises, require, todo


@tool
def divide(a: int, b: int) -> float:
    """Divide a by b."""
    return a / b


@tool
def shout(text: str) -> str:
    """Put text in capitals."""
    return text.upper()


@exercise("02.1")
def _(fare):
    if fare is None:
        todo()
    require(isinstance(fare, Tool), "a function decorated with @tool", type(fare).__name__)
    types = {name: field["type"] for name, field in fare.parameters["properties"].items()}
    expect("The schema's types:", types, {"adults": "integer", "children": "integer"})
    expect("The required arguments:", fare.parameters.get("required"), ["adults"])
    for counts, total in [((1,), 18), ((2, 3), 57), ((0, 1), 7)]:
        expect(f"fare{counts}", fare(*counts), total)
    raises("fare(-1, 0)", ValueError, lambda: fare(-1, 0))
    raises("fare(1, -2)", ValueError, lambda: fare(1, -2))


@exercise("02.2")
def _(answer_call):
    cases = [
        (call("divide", a=6, b=4), False, "1.5"),
        (call("divide", a=6, b=0), True, "division by zero"),
        (call("divide", a="six", b=1), True, "integer"),
        (call("multiply", a=1), True, "multiply"),
    ]
    for asked, failed, words in cases:
        result = answer_call(asked, {"divide": divide})
        expect(f"For {asked}, the role and `answers`:", (result.role, result.answers), ("tool", asked))
        expect(f"For {asked}, is_error:", result.is_error, failed)
        require(words in result.text, f"for {asked}, a text that includes {words!r}", result.text)


@exercise("02.3")
def _(run_agent):
    model = ScriptedModel([call("divide", a=6, b=3), call("shout", text="hi")], call("shout", text="bye"), "Done.")
    expect("The answer:", run_agent(model, [divide, shout], "Go", 5), "Done.")
    last = model.requests[-1]
    wanted = [("user", "Go"), ("assistant", ""), ("tool", "2.0"), ("tool", "HI"), ("assistant", ""), ("tool", "BYE")]
    expect("The last request:", [(message.role, message.text) for message in last.messages], wanted)
    expect("The call that the last result answers:", last.messages[-1].answers, last.messages[-2].tool_calls[0])
    expect("The tools on offer:", [spec["name"] for spec in last.tools], ["divide", "shout"])
    stuck = ScriptedModel(*[call("shout", text="again")] * 20)
    expect("With a model that never answers:", run_agent(stuck, [shout], "Go", 3), None)
    expect("Model calls made with max_steps=3:", len(stuck.requests), 3)
