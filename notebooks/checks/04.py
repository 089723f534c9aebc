from pydantic import ValidationError

from agentcourse.models.schema import explain, json_schema
from agentcourse.teaching.checks import exercise, expect, raises, require, todo


@exercise("04.1")
def _(Triage):
    if not Triage.model_fields:
        todo()
    fields = json_schema(Triage)["properties"]
    expect("The fields, in order:", list(fields), ["reason", "team", "urgency"])
    expect("Fields without a description:", [name for name in fields if not fields[name].get("description")], [])
    for team, urgency in [("billing", 1), ("bookings", 3), ("lost_property", 5)]:
        expect("A valid urgency:", Triage(reason="r", team=team, urgency=urgency).urgency, urgency)
    for team, urgency in [("catering", 3), ("billing", 0), ("billing", 6), ("billing", 2.5)]:
        given = {"reason": "r", "team": team, "urgency": urgency}
        raises(f"Triage(**{given})", ValidationError, lambda given=given: Triage(**given))


@exercise("04.2")
def _(VariedPlan):
    def plan(*queries):
        return VariedPlan(searches=[{"reason": "r", "query": query} for query in queries])

    varied = ["memory leak", "memory limit", "leak"]
    expect("The queries of a varied plan:", [search.query for search in plan(*varied).searches or []], varied)
    for repeat in ("memory leak", "Leak  Memory"):
        what = f"A plan with 'memory leak' and {repeat!r}"
        error = raises(what, ValidationError, lambda repeat=repeat: plan("memory leak", "tides", repeat))
        require("leak" in explain(error).lower(), "a message that names the query", explain(error))


@exercise("04.3")
def _(fuse):
    cases = [
        ([["a", "b", "c"]], 2, ["a", "b"]),
        ([["a", "b"], ["c", "d", "b"]], 1, ["b"]),
        ([["a", "b", "c"], ["c", "a"], ["d", "e", "c"]], 3, ["c", "a", "d"]),
        ([[], []], 3, []),
    ]
    for rankings, limit, best in cases:
        expect(f"fuse({rankings}, {limit})", list(fuse(rankings, limit)), best)
    # Only a close race shows whether positions count from 1.
    one = ["top", *(f"a{n}" for n in range(59)), "late"]
    two = ["other", *(f"b{n}" for n in range(60)), "late"]
    close = [item for item in fuse([one, two], 200) if item in ("top", "late")]
    what = "The order of 'top' (1st in one ranking) and 'late' (61st and 62nd in two). Do you count from 1?"
    expect(what, close, ["late", "top"])
