from agentcourse.models import ScriptedModel
from agentcourse.sources import Document, Library
from agentcourse.teaching.checks import exercise, expect, require
from agentcourse.writing import Job, Rules, load_profile
from agentcourse.writing.brief import Brief, Point


@exercise("13.1")
def _(read_verdict):
    cases = {"pass": "pass", " Correct. ": "pass", "FAIL": "fail", "incorrect": "fail", "does not pass": None, "": None}
    for text, verdict in cases.items():
        expect(f"read_verdict({text!r})", read_verdict(text), verdict)


@exercise("13.2")
def _(f1_score):
    words = {"f": "fail", "p": "pass", "?": None}
    for labels, verdicts, wanted in [
        ("ffpp", "ffpp", (1, 0)),
        ("fffp", "fppf", (0.4, 0)),
        ("ffp", "f??", (1, 2)),
        ("pp", "pp", (0, 0)),
    ]:
        given = [[words[letter] for letter in each] for each in (labels, verdicts)]
        f1, unscored = f1_score(*given)
        expect(f"f1_score{tuple(given)}", (round(f1, 6), unscored), wanted)


@exercise("13.3")
def _(win_rate):
    half = [True] * 5 + [False] * 5
    expect("For two judges with the same results:", win_rate(half, half, 200, 1), 0)
    expect("When new is always right and old never:", win_rate([False] * 4, [True] * 4, 200, 1), 1)
    better = [True] * 6 + [False] * 4
    rate = win_rate(half, better, 2000, 1)
    require(0.6 < rate < 0.7, "about 0.65 when new gets one more of ten right", rate)
    expect("With the same seed again:", win_rate(half, better, 2000, 1), rate)


@exercise("13.4")
def _(my_judge):
    library = Library(meaning=False)
    library.add([Document("notes", "Notes", "The ramp is blue. It lifts 40 tonnes.")])
    for text, verdict, words, calls in [
        ("The ramp lifts 90 tonnes.", "fail", "90", 0),
        ("The gate is shut.", "fail", "key point", 2),
        ("The ramp is red. The ramp lifts 40 tonnes.", "fail", "No source", 3),
        ("The ramp lifts 40 tonnes.", "pass", "", 2),
    ]:
        job = Job(Brief("The ramp", Rules(), [Point("The ramp is strong.")]), load_profile(), library)

        def answer(request, text=text):
            if request.schema:  # what kind of sentence it is
                return {"kind": "report"}
            question = request.messages[0].text.rpartition("\n\n")[2]
            return "No" if "is red" in question or "gate" in text else "Yes"

        said = my_judge(model := ScriptedModel(answer), job, text)
        expect(f"The verdict on {text!r}:", said.verdict, verdict)
        require(words in said.critique, f"a critique of {text!r} that has {words!r}", said.critique)
        expect(f"The model calls for {text!r}, stopping at the first fault:", len(model.requests), calls)
