# %% [markdown]
# # 13 · Evals: a judge that you have tested
#
# **Goal:** build a model that judges posts, and measure the judge before you believe it.
#
# **Level:** advanced · **Time:** 60 minutes · **Cost:** free on the embedded model; about five cents on a hosted one

# %% tags=["setup"]
from agentcourse.teaching import check, setup, todo
from agentcourse.ui import diagram, table

model = setup("13")

# %% [markdown]
# Our writer produced this post, and it passes every code check. Compare its first sentence with the research.

# %%
from agentcourse.evals.dataset import load_posts

train, dev = load_posts("train"), load_posts("dev")
swapped = next(post for post in train if post.id == "one-agent-a")
print("Post:    ", swapped.text.splitlines()[0])
print("Research:", *swapped.job.claims[:2])
print("Rules broken:", swapped.job.lint(swapped.text))

# %% [markdown]
# Both figures are real, and the post gives 163 to the wrong side. You would catch that in one post, and not in a hundred after every change of prompt. An **eval** is that reading, done by a program. It has three uses:
#
# - **Optimisation:** did this change make the posts better?
# - **Regression:** did it break something that worked?
# - **Production:** is the live system still sound?
#
# All three need a **judge**. A judge is a classifier, and like any other it must be tested against labels.

# %% tags=["diagram"]
diagram(
    """
               |         | Train / gives examples |        |
Writer's posts | @Labels | Dev / picks a design   | *Judge | Fresh posts
               |         | Test / scores it once  |        |
""",
    "Writer's posts > Labels",
    "Labels > Train",
    "Labels > Dev",
    "Labels > Test",
    "Train > Judge",
    "Dev > Judge",
    "Test > Judge",
    "Judge > Fresh posts",
)

# %% [markdown]
# ## The data
#
# A **brief** is a guideline with its research. We made up twenty, and ran the real writer on them. If you have good texts already, work backwards, and write the brief that each would have needed. Inputs may be made up like this; outputs must come from the system under test, or you learn nothing about its faults. Ten posts then had a subtle fault planted, and are marked so.
#
# Each post has **pass** or **fail**, and a critique that names the first fault. Two labels are easier to agree on than a score out of ten. Ours are model-labelled, by a far larger model than the judge, so treat them as a careful opinion.

# %%
table(
    {"post": post.id, "label": post.label, "planted": post.planted, "critique": post.critique}
    for post in train
    if post.brief in ("seat-map", "storm-day")
)

# %% [markdown]
# The posts are split three ways. **Train** supplies the judge's examples, **dev** is for comparing judges, and **test** is scored once, at the end. They are split **by brief**. Posts from one brief are near-copies, so a judge that saw one as an example would be told the answer to the next. `load_posts` refuses data that leaks between splits, or into the writer's own examples.
#
# Label a few yourself before you go on. It is the fastest way to learn what your system gets wrong. In code, the button is `save_label(path, post.id, "fail", "why")`, and `load_posts("dev", labels="my-labels.json")` puts yours in place of ours.

# %% tags=["widget"]
from agentcourse.ui.studio import labelling_panel

labelling_panel(dev, "my-labels.json")

# %% [markdown]
# ## Scoring a judge
#
# The job is to find failures, so *fail* counts as the positive class. Start with a judge that only runs the code checks.

# %%
from agentcourse.evals.experiments import experiment
from agentcourse.evals.judge import always_fail, always_pass, code_checks

by_code = experiment("code checks", code_checks, dev)
table(by_code.confusion())

# %% [markdown]
# That is a **confusion matrix**, and every metric comes from its four cells.
#
# - **Precision:** of the posts that it failed, how many deserved it?
# - **Recall:** of the bad posts, how many did it catch?
# - **F1** is high only when both are.
# - **Cohen's kappa** is agreement beyond chance: 1 is perfect, and 0 is what you get without reading the post.
#
# The brackets are 95% **bootstrap intervals**: we draw the briefs again at random a thousand times, and see how far each figure moves. *Unscored* counts verdicts that could not be read. A score means little until it stands beside some baselines.

# %%
baselines = [experiment("always pass", always_pass, dev), experiment("always fail", always_fail, dev), by_code]
table(each.row() for each in baselines)

# %% [markdown]
# Look at *always fail*. It reads nothing and has a fine F1, because most of these posts are bad. Its kappa gives it away.
#
# ## Experiment 1: one big prompt
#
# The usual judge sees the profiles, a few labelled examples from train, and then the guideline, the research and the post. It writes its critique first, so that the verdict can follow from it.
#
# Source: agentcourse.evals.judge:whole_judge

# %%
from functools import partial

from agentcourse.evals.judge import whole_judge

examples = [post for post in train if post.id in ("storm-day-a", "seat-map-p")]
whole = experiment("whole judge", partial(whole_judge, model, examples), dev)
table(whole.confusion())

# %% [markdown]
# The score says how often a judge is wrong, and its critiques say why.

# %%
disagreements = [
    (post, said)
    for post, verdict, said in zip(dev, whole.verdicts, whole.critiques, strict=True)
    if verdict != post.label
]
table({"post": post.id, "our critique": post.critique, "the judge's": said} for post, said in disagreements[:4])

# %% [markdown]
# On the embedded model, this judge does no better than a coin. Its critiques sound like reviews and have little to do with the faults. A stronger model will do better with this design, and you would find out how much by running these same cells.
#
# ## Experiment 2: narrow questions, plus code
#
# We have met one remedy before. Code finds the passage of research closest to each claim, and the model answers one small question about them. These are the checks of lesson 11's reviewer, so this also tells us how good that reviewer is.
#
# Source: agentcourse.evals.judge:narrow_judge

# %%
from agentcourse.evals.judge import narrow_judge

judge = partial(narrow_judge, model)
narrow = experiment("narrow judge", judge, dev)
table(each.row() for each in [*baselines, whole, narrow])

# %% [markdown]
# On the embedded model, the narrow judge catches more faults than the big prompt, with a quarter of the tokens. It also fails four of the nine good posts, because it takes a loose paraphrase for a new claim. Its F1 interval still includes the score of *always fail*, but its kappa says that it does read the posts. We tuned its questions on train and dev, so we cannot trust that figure yet.
#
# ## Test, once
#
# You may tune on dev as often as you like, and each time its score flatters you a little more. The test split is for one run, after the choice is made. (Ours has also scored earlier versions of this judge, so it is a little worn.)

# %%
test = load_posts("test")
final = experiment("narrow judge", judge, test)
simple = {"always pass": always_pass, "always fail": always_fail, "code checks": code_checks}
table([*(experiment(name, each, test).row() for name, each in simple.items()), final.row()])

# %% [markdown]
# The embedded model scores an F1 of 0.81 here. We could print that beside *always pass* and *code checks*, and it would look like a triumph. But *always fail* scores 0.82. Kappa is 0.38, lower than on dev, and its interval reaches just below zero. The judge is probably better than chance, and seven briefs are too few to show it.
#
# The fair report: a failed code check can be trusted, and this model's verdict is only a hint about where to look. We know that because we measured it.
#
# ## Why five posts prove nothing
#
# A judge can score perfectly on five posts and still be useless. Our judge is far from perfect. How often would five posts say that it is?

# %%
import random

chance = random.Random(0)
agreed = [verdict == post.label for post, verdict in zip(test, final.verdicts, strict=True)]
f"{sum(all(chance.sample(agreed, 5)) for _ in range(1000)) / 1000:.0%} of samples of five look perfect"

# %% [markdown]
# That is the first reason. The second is that live posts fail in ways that a small dataset has never shown the judge. So keep reading a sample of what it passes, and add its misses to dev.
#
# ## Now test the writer
#
# So far the posts stayed the same and the judge changed. In daily use it is the other way round. Does lesson 11's long prompt earn its tokens? We run two writers on the same briefs, and let the code checks judge, because their failures can be trusted.

# %%
from agentcourse.writing.loop import draft

jobs = list({post.brief: post.job for post in dev}.values())[:4]
writers = {
    "guideline only": lambda job: model.chat(f"{job.brief()}\n\nWrite a short LinkedIn post.").text,
    "with profiles and examples": partial(draft, model),
}
table(
    {"writer": name, "rules broken in each draft": [len(job.lint(writer(job))) for job in jobs]}
    for name, writer in writers.items()
)

# %% [markdown]
# On the embedded model, the long prompt breaks 2 rules where the short one breaks 13. Put a limit on those counts in a test, and a change of prompt that makes the drafts worse will fail it.
#
# ## In production
#
# A judge can run on the output in a trace, with no label. Here is a fresh run of the pipeline.

# %%
import shutil

from agentcourse.files import ARCHIVE, DATA
from agentcourse.research import research
from agentcourse.tracing import load_traces, trace
from agentcourse.writing import read_job, write

shutil.copy(DATA / "examples/demo/guideline.md", "guideline.md")
with trace("post"):
    research(model, "guideline.md", sources=[ARCHIVE], folder=".")
    write(model, ".")

# %%
written = [
    span.attributes["course.post"]
    for saved in load_traces(".")
    for span in saved.spans
    if span.name == "write"
]
[judge(read_job("."), text) for text in written]

# %% [markdown]
# Take little comfort from that pass. The writer has already put the post through these same checks, so whatever got past it will get past the judge. In production, give the judge a stronger model than the writer.
#
# As a regression gate, `course eval --split dev --min-f1 0.6` exits with an error when a change to the checks drags F1 below that line, or kappa down to zero.
#
# ## Exercises
#
# ### Exercise 13.1 · Read a verdict (easy, 5 minutes)
#
# Return `"pass"` for *pass* or *correct*, and `"fail"` for *fail* or *incorrect*. Ignore letter case, spaces at the ends and a final full stop. Return `None` for anything else.
#
# Hint: Clean the text and look it up in a dict. "Incorrect" contains "correct".


# %%
def read_verdict(text):
    # ANSWER
    words = {"pass": "pass", "correct": "pass", "fail": "fail", "incorrect": "fail"}
    return words.get(text.strip().removesuffix(".").lower())
    # END


check("13.1", read_verdict)


# %% tags=["also-right"]
def read_verdict(text):
    word = text.lower().strip(" .\n")
    return "pass" if word in ("pass", "correct") else "fail" if word in ("fail", "incorrect") else None


# %% tags=["wrong"]
def read_verdict(text):
    return "pass" if "pass" in text.lower() or "correct" in text.lower() else "fail"


# %% [markdown] tags=["solution"]
# **Why it works.** Only whole, known words count. **Usual mistakes:** a substring test, and turning an unreadable reply into a verdict.

# %% [markdown]
# ### Exercise 13.2 · F1, by hand (medium, 10 minutes)
#
# Return `(f1, unscored)` for the fail class. A verdict of `None` is left out of the F1 and counted in `unscored`. F1 is `2 * caught / (2 * caught + missed + false_alarms)`, or 0 when that would divide by zero.
#
# Hint: `Counter(zip(labels, verdicts))` counts all the cells at once.

# %%
from collections import Counter


def f1_score(labels, verdicts):
    # ANSWER
    cells = Counter(zip(labels, verdicts, strict=True))
    twice_caught = 2 * cells["fail", "fail"]
    whole = twice_caught + cells["fail", "pass"] + cells["pass", "fail"]
    return twice_caught / whole if whole else 0, verdicts.count(None)
    # END


check("13.2", f1_score)


# %% tags=["also-right"]
def f1_score(labels, verdicts):
    pairs = [pair for pair in zip(labels, verdicts, strict=True) if pair[1]]
    return 2 * pairs.count(("fail", "fail")) / max(1, sum(pair.count("fail") for pair in pairs)), len(labels) - len(pairs)


# %% tags=["wrong"]
def f1_score(labels, verdicts):
    pairs = [(label, verdict or "pass") for label, verdict in zip(labels, verdicts, strict=True)]
    return 2 * pairs.count(("fail", "fail")) / max(1, sum(pair.count("fail") for pair in pairs)), verdicts.count(None)


# %% [markdown] tags=["solution"]
# **Why it works.** A judge that cannot answer is a different problem from one that answers wrongly, so it gets its own number. **Usual mistake:** counting `None` as a pass.

# %% [markdown]
# ### Exercise 13.3 · Is the new judge really better? (harder, 15 minutes)
#
# `old` and `new` are lists of booleans: was each judge right on each post? For simplicity, resample posts here, and not briefs. Draw `draws` resamples, with replacement and of the same size, using `random.Random(seed)`. Return the share of resamples in which `new` is right more often than `old`.
#
# Hint: `chance.choices(range(n), k=n)` draws the posts. Use the same draw for both judges, since a hard post is hard for both.


# %%
def win_rate(old, new, draws, seed):
    # ANSWER
    chance, n, wins = random.Random(seed), len(old), 0
    for _ in range(draws):
        wins += sum(new[index] - old[index] for index in chance.choices(range(n), k=n)) > 0
    return wins / draws
    # END


check("13.3", win_rate)


# %% tags=["also-right"]
def win_rate(old, new, draws, seed):
    chance, gains = random.Random(seed), [b - a for a, b in zip(old, new, strict=True)]
    return sum(sum(chance.choice(gains) for _ in gains) > 0 for _ in range(draws)) / draws


# %% tags=["wrong"]
def win_rate(old, new, draws, seed):
    chance = random.Random(seed)
    return sum(sum(chance.choices(new, k=len(new))) > sum(chance.choices(old, k=len(old))) for _ in range(draws)) / draws


# %% [markdown] tags=["solution"]
# **Why it works.** Pairing cancels the luck of which posts were drawn. One extra right answer in ten wins only two resamples in three, which is weak evidence. **Usual mistake:** resampling the two judges separately.

# %% [markdown]
# ## Check your understanding
#
# **Your judge scores 0.95 on dev and 0.60 on test. What happened, and what now?**
#
# Answer: You tuned it to the dev posts, or the splits are too small to agree. Label more. If you tune on what the test showed you, it has become dev, and you need a new test set.
#
# **Why not have a model write the bad posts for the dataset?**
#
# Answer: It would write the faults that it can imagine, which are the easy ones. A few planted faults probe known risks; the real ones come only from the real system.
#
# ## Open challenge
#
# Label the dev posts yourself, and compute kappa between your labels and ours. No judge can be expected to agree with you much more than a second careful reader does.
#
# ## What we built, and what still breaks
#
# A judge with a known error rate, and the means to tell whether the next one is better. The dataset is small and its intervals are wide. In lesson 14 you put all the parts to work on a topic of your own.
