from agentcourse.teaching.checks import exercise, expect


@exercise("10.1")
def _(invented_figures):
    quotes = ["It lasted 47 minutes.", "We had twelve tools."]
    for claim, wanted in [("47 minutes, 12 tools", []), ("4 tools and 30 users", ["30", "4"]), ("It was slow.", [])]:
        expect(f"invented_figures({claim!r}, {quotes})", sorted(invented_figures(claim, quotes)), wanted)
    expect("With no quotes:", list(invented_figures("5 days", [])), ["5"])


@exercise("10.2")
def _(cite):
    findings = [("A", "z.md"), ("B", "made-up.example"), ("C", "a.md"), ("D", "z.md")]
    wanted = (["A [1]", "C [2]", "D [1]"], ["z.md", "a.md"])
    expect(f"For {findings}, having read a.md, b.md and z.md:", tuple(cite(findings, {"a.md", "b.md", "z.md"})), wanted)
    expect("Having read nothing:", tuple(cite(findings, set())), ([], []))


@exercise("10.3")
def _(explore):
    pages = {"a": ["A"], "b": ["B", "A"], "c": ["C"], "d": ["D"]}
    links = {"A": ["b", "a", "c"], "B": ["d", "c"], "C": ["a"], "D": []}
    for budget, queries in [(9, "abcd"), (3, "abc"), (1, "a"), (0, "")]:
        asked = []

        def search(query, asked=asked):
            asked.append(query)
            return list(pages[query])

        texts = explore("a", search, lambda text: list(links[text]), budget)
        expect(
            f"With the results {pages}, the leads {links} and a budget of {budget}, the queries:", asked, list(queries)
        )
        expect("The texts:", list(texts), list(queries.upper()))
