from agentcourse.teaching.checks import exercise, expect


@exercise("05.1")
def _(chain):
    ran = []

    def double(text):
        ran.append(text)
        return text * 2

    steps = [(str.upper, str.isupper), (double, lambda text: len(text) < 7)]
    expect("When every gate passes:", chain("ab", steps), "ABAB")
    expect("When the last gate fails:", chain("abcd", steps), None)
    ran.clear()
    expect("When the first gate fails:", chain("12", steps), None)
    expect("What the second step was then given:", ran, [])
    expect("With no steps:", chain("ab", []), "ab")


@exercise("05.2")
def _(majority):
    for votes, winner in [("aba", "a"), ("abbab", "b"), ("aabcd", None), ("abab", None), ("c", "c")]:
        asked = []

        def ask(sample, votes=votes, asked=asked):
            asked.append(sample)
            return votes[sample - 1]

        expect(f"For the votes {list(votes)}:", majority(ask, len(votes)), winner)
        expect("The samples asked for:", sorted(asked), list(range(1, len(votes) + 1)))


@exercise("05.3")
def _(refine):
    # Drafts are numbered from 0, and each case lists their fault counts.
    for counts, rounds, best, edits in [
        ([2, 1, 0, 0], 3, 2, 2),
        ([3, 1, 2, 0], 2, 1, 2),
        ([2, 2, 1], 2, 2, 2),
        ([1, 1, 0], 1, 0, 1),
        ([0, 0], 1, 0, 0),
    ]:
        made = []

        def improve(draft, faults, made=made):
            made.append(draft)
            return str(int(draft) + 1)

        found = refine("0", lambda draft, counts=counts: ["fault"] * counts[int(draft)], improve, rounds)
        expect(f"With fault counts {counts} and {rounds} rounds, the draft returned:", found, str(best))
        expect("The number of improvements:", len(made), edits)
