from contextlib import suppress
from pathlib import Path

from agentcourse import Agent
from agentcourse.models import ScriptedModel, call
from agentcourse.teaching.checks import exercise, expect, require


@exercise("06.1")
def _(Today):
    for date in ("3 May 2031", "2040-01-01"):
        model = ScriptedModel(call("missing"), "Done.")
        Agent(model, system="Be kind.", middleware=[Today(date)]).run("Hi")
        for request in model.requests:
            once = request.system.count(f"Today is {date}.") == 1
            require(once and "Be kind." in request.system, f"'Be kind.' and, once, 'Today is {date}.'", request.system)


@exercise("06.2")
def _(is_inside):
    for folder in ("journal/notes", "journal-old"):
        Path(folder).mkdir(parents=True)
    cases = {"a.md": True, "notes/../a.md": True, "../journal/a.md": True, "wait..md": True}
    cases |= {"../a.md": False, "notes/../../a.md": False, "../journal-old/a.md": False}
    with suppress(OSError):  # Windows may not allow links
        Path("journal/link").symlink_to(Path("journal-old").resolve())
        cases["link/a.md"] = False
    for path, inside in cases.items():
        note = " (link points to journal-old)" * path.startswith("link")
        expect(f"is_inside('journal', {path!r}){note}", bool(is_inside("journal", path)), inside)


@exercise("06.3")
def _(NoRepeats):
    ran = []

    def look(place: str) -> str:
        """Look somewhere."""
        ran.append(place)
        return "Nothing."

    for limit, allowed, errors in [(2, "aab", [0, 0, 0, 1, 1]), (1, "ab", [0, 1, 0, 1, 1])]:
        guard = NoRepeats(limit)
        for which in ("first", "second"):
            ran.clear()
            model = ScriptedModel(*[call("look", place=place) for place in "aabaa"], "Done.")
            run = Agent(model, [look], middleware=[guard]).run("Search")
            expect(f"Of the calls a, a, b, a, a with limit={limit}, those run in the {which} run:", ran, list(allowed))
            expect(
                "Which results are errors:",
                [each.is_error for each in run.messages if each.answers],
                list(map(bool, errors)),
            )

    def peek(place: str) -> str:
        """Look somewhere quickly."""
        return look(place)

    ran.clear()
    model = ScriptedModel(call("look", place="a"), call("peek", place="a"), "Done.")
    Agent(model, [look, peek], middleware=[NoRepeats(1)]).run("Search")
    expect("With limit=1, how many of look(place='a') and peek(place='a') ran:", len(ran), 2)
