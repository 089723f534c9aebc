# %% [markdown]
# # Take-home 3 · A writer in your voice
#
# **Goal:** teach the writer a new kind of text, and calibrate a judge on your own labels.
#
# **Level:** after lesson 13 · **Time:** 2 to 3 hours · **Cost:** free on the embedded model; a few cents on a hosted one
#
# Three milestones are checked by code, and the open part is read by a person.

# %% tags=["setup"]
from agentcourse.teaching import check, check_notebook, setup, todo

model = setup("T3")

# %% [markdown]
# Choose something that you really write: release notes, a newsletter item, a reply to a customer.

# %%
import random
from pathlib import Path

from agentcourse.evals.metrics import Agreement
from agentcourse.writing import write

# %% [markdown]
# ### Milestone T3.1 · A profile (30 minutes)
#
# Write a profile into `folder`: `structure.md` with a length rule, `terminology.md` with three or more banned words, `character.md`, and two or more different texts in `examples/`. The examples must keep the profile's own rules. Code reads two headings: under `## Rules` a line such as `- Length: 60 to 400 characters`, and under `## Banned words` a list with commas.
#
# Hint: Lesson 11 prints both files of the `linkedin` profile.


# %%
def write_profile(folder):
    # ANSWER
    files = {
        "structure.md": "# Structure\nWrite one release note. Say what changed, then what to do.\n"
        "## Rules\n- Length: 60 to 400 characters",
        "terminology.md": "# Terminology\n## Banned words\nexciting, enhance, seamless",
        "character.md": "# Character\nYou are brief, and you call the reader you.",
        "examples/1.md": "Exports now keep your column order. If you sorted them by hand, you can stop.",
        "examples/2.md": "The old login page closes on 1 March. Change your bookmark before then.",
    }
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text, encoding="utf-8")
    # END


check("T3.1", write_profile)


# %% tags=["also-right"]
def write_profile(folder):
    Path(folder, "examples").mkdir(parents=True)
    files = {
        "structure": "## Rules\n- Length: under 20 words",
        "terminology": "## Banned words\n- very\n- really\n- nice",
        "character": "Dry.",
    }
    for name, text in {**files, "examples/a": "Rain today.", "examples/b": "Fog later."}.items():
        Path(folder, f"{name}.md").write_text(text)


# %% tags=["wrong"]
def write_profile(folder):
    Path(folder, "examples").mkdir(parents=True)
    files = {
        "structure": "## Rules\n- Length: under 20 words",
        "terminology": "## Banned words\n- very\n- really\n- nice",
        "character": "Dry.",
    }
    for name, text in {**files, "examples/a": "Very nice rain.", "examples/b": "Fog later."}.items():
        Path(folder, f"{name}.md").write_text(text)


# %% [markdown] tags=["solution"]
# **Why it works.** Rules and examples agree. **Usual mistake:** an example that breaks a rule. The model follows the example.

# %% [markdown]
# ### Milestone T3.2 · Split without leaks (10 minutes)
#
# Each post is a dict with a `"brief"`. Return a dict with the lists `"train"`, `"dev"` and `"test"`. All posts of a brief go in one split, the splits' numbers of briefs differ by at most one, and `seed` decides which briefs go where, so the same seed gives the same result.
#
# Hint: Sort the briefs, shuffle them with `random.Random(seed)`, and deal them out like cards.


# %%
def split_by_brief(posts, seed):
    # ANSWER
    briefs = sorted({post["brief"] for post in posts})
    random.Random(seed).shuffle(briefs)
    return {
        name: [post for post in posts if post["brief"] in briefs[n::3]]
        for n, name in enumerate(["train", "dev", "test"])
    }
    # END


check("T3.2", split_by_brief)


# %% tags=["also-right"]
def split_by_brief(posts, seed):
    briefs = list(dict.fromkeys(post["brief"] for post in posts))
    order = random.Random(seed).sample(briefs, len(briefs))
    splits = {"train": [], "dev": [], "test": []}
    for post in posts:
        splits[list(splits)[order.index(post["brief"]) % 3]].append(post)
    return splits


# %% tags=["wrong"]
def split_by_brief(posts, seed):
    shuffled = random.Random(seed).sample(posts, len(posts))
    return {name: shuffled[n::3] for n, name in enumerate(["train", "dev", "test"])}


# %% [markdown] tags=["solution"]
# **Why it works.** The brief is the unit that is dealt. **Usual mistake:** shuffling posts, which puts near-copies on both sides.

# %% [markdown]
# ### Milestone T3.3 · Calibrate, then test once (10 minutes)
#
# `judges` maps names to functions that take a text and return `"pass"` or `"fail"`. Each post has a `"text"` and a `"label"`. Pick the judge with the best F1 for the fail class on `dev`, and return `(its name, its F1 on test)`. No other judge may see a test post.
#
# Hint: `Agreement(name, labels, verdicts).f1`.


# %%
def calibrate(judges, dev, test):
    # ANSWER
    def f1(name, posts):
        return Agreement(
            name, [post["label"] for post in posts], [judges[name](post["text"]) for post in posts]
        ).f1

    best = max(judges, key=lambda name: f1(name, dev))
    return best, f1(best, test)
    # END


check("T3.3", calibrate)


# %% tags=["also-right"]
def calibrate(judges, dev, test):
    def f1(judge, posts):
        pairs = [(post["label"], judge(post["text"])) for post in posts]
        return 2 * pairs.count(("fail", "fail")) / max(1, sum(pair.count("fail") for pair in pairs))

    name = sorted(judges, key=lambda each: -f1(judges[each], dev))[0]
    return name, f1(judges[name], test)


# %% tags=["wrong"]
def calibrate(judges, dev, test):
    scores = {
        n: Agreement(n, [p["label"] for p in test], [judge(p["text"]) for p in test]).f1 for n, judge in judges.items()
    }
    return max(scores.items(), key=lambda pair: pair[1])


# %% [markdown] tags=["solution"]
# **Why it works.** The test set plays no part in the choice, so its score is a fair forecast. **Usual mistake:** picking the winner on test, which reports luck as skill.

# %% [markdown]
# ## The open part
#
# Write at least six briefs, and have the writer produce eighteen or more texts with your profile. Label each one yourself, with a one-sentence critique. Calibrate two judges, and report the winner's test F1 with its interval, beside "always pass", "always fail" and the code checks. Say what so few labels cannot show.
#
# A brief is a folder with a `guideline.md` and a `research.md`. These lines give three different texts for one, and a row of scores with intervals:
#
# ```python
# from agentcourse.writing import read_job
# from agentcourse.writing.draft import draft
#
# texts = [draft(model, read_job("brief-1", "my-profile"), sample=n) for n in (1, 2, 3)]
# Agreement("my judge", labels, verdicts, brief_of_each_post).row()
# ```
#
# `draft` adds an opening and a closing line, and on the embedded model it keeps to the sources' manner. For a sentence or two in your character's voice on any model, use `paragraph(model, job, job.body[0], passages, words, sample=n)` from the same module, with `job.library.search(...)` for the passages.
#
# `Agreement` is the class behind lesson 13's tables. After the name come three lists, with one entry for each text: your labels, the judge's verdicts, and the name of its brief. The intervals need the last, because texts from one brief are alike and are resampled together.

# %% [markdown] tags=["solution"]
# ### A worked example
#
# We use the release-note profile of T3.1. Each of six briefs has a topic, one key point, and two sentences of made-up research.

# %% tags=["solution"]
BRIEFS = {
    "limit": ("A higher rate limit", "The partner API now allows 600 requests a minute, up from 200. You need to change nothing."),
    "bicycles": ("Bicycle bookings", "A bicycle booking now needs a frame size. Add it to your requests by 1 October."),
    "xml": ("The end of XML", "The XML format is gone from the partner API. If you still use it, switch to JSON."),
    "passes": ("Boarding passes by text", "Boarding passes can now come by text message. Turn that on in your account."),
    "seats": ("The seat map", "The seat map now loads after the price. Your saved seats are not affected."),
    "keys": ("Keys that expire", "Partner keys now expire after 12 months. Renew yours in the portal."),
}

# %% tags=["solution"]
from agentcourse.teaching import fresh
from agentcourse.ui import table
from agentcourse.writing import read_job
from agentcourse.writing.draft import paragraph

write_profile(fresh("notes"))
jobs, posts = {}, []
for name, (topic, facts) in BRIEFS.items():
    fresh(name).mkdir()
    Path(name, "guideline.md").write_text(f"## Topic\n{topic}\n## Key points\n- Say what is new, then what to do.")
    Path(name, "research.md").write_text(facts)
    job = jobs[name] = read_job(name, "notes", model)
    point = job.body[0]
    for sample in (1, 2, 3):
        text = paragraph(model, job, point, job.library.search(facts, 1), words=34, sample=sample)
        posts.append({"brief": name, "text": text})
table({"number": number, **post} for number, post in enumerate(posts, 1))

# %% [markdown] tags=["solution"]
# My rule: a note fails if it says anything that its research does not. These labels are model-labelled, and fit the embedded model's texts above. On another model, label your own.

# %% tags=["solution"]
FAULTS = {
    4: "It invents a reason: a proper fit for riders.",
    5: "It invents fees.",
    6: "It invents a reason, and says that the platform must act.",
    7: "It invents API standards.",
    10: "It invents an airline.",
    11: "It invents an option to receive updates.",
    12: "It invents an airline, and drops what to do.",
    14: "It invents a smooth transition.",
    15: "It invents a smooth experience.",
}
for number, post in enumerate(posts, 1):
    post["label"] = "fail" if number in FAULTS else "pass"
    post["critique"] = FAULTS.get(number, "It gives the change and the action, and adds nothing.")
splits = split_by_brief(posts, seed=0)
table({"split": name, "brief": post["brief"], "label": post["label"], "critique": post["critique"]} for name in splits for post in splits[name])

# %% [markdown] tags=["solution"]
# The two judges put the same evidence to the model in two ways: each sentence alone, or the whole note at once.

# %% tags=["solution"]
from agentcourse.evals.judge import code_checks
from agentcourse.text import sentences
from agentcourse.verify.checker import fully_supports, supports

job_of = {post["text"]: jobs[post["brief"]] for post in posts}


def by_sentence(text):
    return "pass" if all(supports(model, job_of[text].research, each) for each in sentences(text)) else "fail"


def as_a_whole(text):
    return "pass" if fully_supports(model, job_of[text].research, text) else "fail"


judges = {"by sentence": by_sentence, "as a whole": as_a_whole}
winner, f1 = calibrate(judges, splits["dev"], splits["test"])
winner, round(f1, 2)

# %% tags=["solution"]
rivals = {
    "always pass": lambda text: "pass",
    "always fail": lambda text: "fail",
    "code checks": lambda text: code_checks(job_of[text], text).verdict,
    winner: judges[winner],
}
test = splits["test"]
labels, briefs = [post["label"] for post in test], [post["brief"] for post in test]
table(Agreement(name, labels, [judge(post["text"]) for post in test], briefs).row() for name, judge in rivals.items())

# %% [markdown] tags=["solution"]
# On the embedded model the sentence-by-sentence judge won on dev. On test it caught all three bad notes, with no false alarm. The code checks caught nothing, since none of these faults is a figure or a banned word.
#
# **What so few labels cannot show.** The test split is six notes from two briefs, and all the bad ones come from one. Its score is perfect, yet every interval reaches zero, so I cannot say that this judge beats chance, or that it is better than the other. What I did learn came from labelling: half the notes add something, most often a reason or a benefit, when the research gives none. I would put the reason for each change in its brief before I tuned any judge.

# %% [markdown]
# ## Rubric
#
# | Part | Points | Full marks |
# |---|---|---|
# | Milestones | 9 | Three for each that passes |
# | Voice | 3 | The examples are your own, and the output resembles them |
# | Labels | 4 | Real outputs, both labels present, each with a specific critique |
# | Calibration | 4 | Chosen on dev, tested once, with baselines and an interval |

# %% [markdown]
# ## Before you hand in
#
# Save the notebook with its outputs, so that your transcripts can be read. The next cell marks the milestones as your instructor will. In a terminal, `course check <its file name>` does the same.

# %% tags=["nbval-skip"]
check_notebook()
