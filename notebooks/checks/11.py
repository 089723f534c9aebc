from agentcourse.models import ScriptedModel
from agentcourse.sources import Document, Library
from agentcourse.teaching.checks import exercise, expect, require
from agentcourse.writing import Job, Review, Rules, load_profile
from agentcourse.writing.brief import Brief, Point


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


@exercise("11.4")
def _(my_review):
    library = Library(meaning=False)
    library.add([Document("notes", "Notes", "The ramp is blue. It lifts 40 tonnes.")])
    points = [Point("The ramp is strong."), Point("The ramp is new.")]
    job = Job(Brief("The ramp", Rules(words=("mighty",)), points), load_profile(), library)

    def answer(request):
        if request.schema:  # what kind of sentence it is
            return {"kind": "report"}
        question = request.messages[0].text.rpartition("\n\n")[2]
        return "No" if "is new" in question or "is red" in question or "90" in question else "Yes"

    text = "The mighty ramp lifts 40 tonnes. The ramp is red. It lifts 90 tonnes. Is yours blue?"
    found = [(each.kind, each.location or each.evidence) for each in my_review(ScriptedModel(answer), job, text)]
    wanted = [("wording", "The mighty ramp lifts 40 tonnes."), ("fact", "It lifts 90 tonnes.")]
    wanted += [("point", "The ramp is new."), ("fact", "The ramp is red.")]
    expect(f"The kind and the place of each review of {text!r}:", found, wanted)
    job.replies.clear()
    expect("For a sound text:", list(my_review(ScriptedModel(lambda request: "Yes"), job, "The ramp is blue.")), [])


@exercise("11.5")
def _(refine):
    faults = {"a": ["x", "y"], "b": ["y"], "c": [], "p": ["x"], "q": ["x"]}
    edits = {"a": "b", "b": "c", "p": "q", "q": "p"}
    for start, rounds, wanted in [("a", 5, "abc"), ("a", 1, "ab"), ("a", 0, "a"), ("c", 3, "c"), ("p", 5, "pq")]:
        reviewed = []

        def review(text, reviewed=reviewed):
            reviewed.append(text)
            return list(faults[text])

        found = [tuple(each) for each in refine(start, review, lambda text, reviews: edits[text], rounds)]
        about = f"From {start!r}, with the faults {faults}, the edits {edits} and {rounds} rounds"
        expect(f"{about}:", found, [(text, faults[text]) for text in wanted])
        expect(f"{about}, the texts reviewed:", reviewed, list(wanted))
