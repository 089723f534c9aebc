from agentcourse.teaching.checks import exercise, expect, require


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
