from agentcourse.teaching.checks import exercise, expect, require
from agentcourse.writing import Review


@exercise("11.1")
def _(long_sentences):
    text = "It rained. We stayed in the harbour all day. Nobody minded that."
    for limit, wanted in [(3, ["We stayed in the harbour all day."]), (7, [])]:
        found = [(review.profile, review.location) for review in long_sentences(text, limit)]
        expect(f"long_sentences({text!r}, {limit})", found, [("structure", each) for each in wanted])
    comments = [review.comment for review in long_sentences(text, 2)]
    require(len(comments) == 2 and "7" in comments[0] and "3" in comments[1], "comments that say 7 and 3", comments)


@exercise("11.2")
def _(usable):
    given = [("terminology", "fog"), ("research", "bay"), ("guideline", "storm"), ("character", "the")]
    given += [("feedback", "over"), ("feedback", ""), ("guideline", "fog")]
    reviews = [Review(profile=profile, location=location, comment="Fix it.") for profile, location in given]
    found = [(review.profile, review.location) for review in usable(reviews, "fog over the bay")]
    expect(f"For {given} on 'fog over the bay':", found, [given[n] for n in (4, 6, 1, 0, 3)])


@exercise("11.3")
def _(careful_edit):
    def lint(text):
        return [
            Review(profile="terminology", location=word, comment="No capitals.")
            for word in text.split()
            if word.isupper()
        ]

    rewrites = {"AA": "aa", "BB": "WORSE STILL", "CC": "SAME", "DD": "dd"}
    for text, wanted in [
        ("AA and DD", "aa and dd"),
        ("BB and DD", "BB and dd"),
        ("AA and CC", "aa and CC"),
        ("fine", "fine"),
    ]:
        found = careful_edit(text, lint, lambda passage, comment: rewrites[passage])
        expect(f"When capitals are faults and the rewrites are {rewrites}, for {text!r}:", found, wanted)
    new = iter(["one", "two"])
    expect(
        "For 'AA AA', when the rewrites are 'one' and then 'two':",
        careful_edit("AA AA", lint, lambda *_: next(new)),
        "one two",
    )

    asked = []

    def lint_twice(text):
        return lint(text) * 2

    careful_edit("AA", lint_twice, lambda passage, comment: asked.append(passage) or "aa")
    expect("When two reviews name 'AA' and the first edit removes it, the rewrites asked for:", asked, ["AA"])
