# %% [markdown]
# # 13 · Evals: a judge that you have tested
#
# **Goal:** build a model that judges posts, and measure the judge before you believe it.
#
# **Level:** advanced · **Time:** 60 minutes, of which 40 are exercises · **Cost:** free on the embedded model; about five cents on a hosted one

# %% tags=["setup"]
from agentcourse.teaching import check, fresh, setup, todo, yours
from agentcourse.ui import diagram, table
from agentcourse.ui.plots import plot_bars

model = setup("13")

# %% [markdown]
# An earlier writer of ours produced this post, and it passes every code check. Compare its first sentence with the research.

# %%
from agentcourse.evals.dataset import load_posts
from agentcourse.evals.judge import code_checks

train, dev = load_posts("train"), load_posts("dev")
swapped = next(post for post in train if post.id == "one-agent-a")
print("Post:    ", swapped.text.splitlines()[0])
print("Research:", swapped.job.research.splitlines()[4])
print("Code:    ", code_checks(swapped.job, swapped.text).critique)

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
# A **brief** is a guideline with its research. We made up forty-four, and ran the writer on forty-two. If you have good texts already, work backwards, and write the brief that each would have needed. Inputs may be made up like this; outputs must come from the system under test, or you learn nothing about its faults. Some posts then had a subtle fault planted, and are marked so. We bent that rule for the test split, to get as many good posts as bad: only eight of its 40 are the writer's. A large model wrote the rest as a person would, in its own words.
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
# Label a few yourself before you go on. It is the fastest way to learn what your system gets wrong. In code, the button is `save_label("my-labels.json", post.id, "fail", "why")`. Every dev score below uses your label where you gave one, and ours for the rest.

# %% tags=["widget"]
from agentcourse.ui.studio import labelling_panel

labelling_panel(dev, "my-labels.json")

# %% [markdown]
# ## Scoring a judge
#
# The job is to find failures, so *fail* counts as the positive class. Start with a judge that only runs the code checks.

# %%
from agentcourse.evals.experiments import experiment
from agentcourse.evals.judge import always_fail, always_pass


def on_dev(name, judge):
    return experiment(name, judge, load_posts("dev", labels="my-labels.json"))


table(on_dev("code checks", code_checks).confusion())

# %% [markdown]
# That is a **confusion matrix**, and every metric comes from its four cells.

# %% tags=["diagram"]
diagram(
    """
               | Missed      |
@Labelled fail | Caught      | Recall
@Labelled pass | False alarm | Precision
               | Cleared     |
""",
    "Labelled fail > Caught",
    "Labelled fail > Missed",
    "Labelled pass > False alarm",
    "Labelled pass > Cleared",
    "Caught > Recall",
    "Missed > Recall",
    "Caught > Precision",
    "False alarm > Precision",
)

# %% [markdown]
# - **Precision:** of the posts that it failed, how many deserved it?
# - **Recall:** of the bad posts, how many did it catch?
# - **F1** is high only when both are.
# - **Cohen's kappa** is agreement beyond chance: 1 is perfect, and 0 is what you get without reading the post.
#
# The brackets are 95% **bootstrap intervals**: we draw the briefs again at random a thousand times, and see how far each figure moves. *Unscored* counts verdicts that could not be read. A score means little until it stands beside some baselines.

# %%
simple = {"always pass": always_pass, "always fail": always_fail, "code checks": code_checks}
table(on_dev(name, judge).row() for name, judge in simple.items())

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
whole = on_dev("whole judge", partial(whole_judge, model, examples))
table(whole.confusion())

# %% [markdown]
# The score says how often a judge is wrong, and its critiques say why.

# %%
disagreements = [
    (post, said)
    for post, verdict, said in zip(load_posts("dev", labels="my-labels.json"), whole.verdicts, whole.critiques, strict=True)
    if verdict != post.label
]
table({"post": post.id, "the label's critique": post.critique, "the judge's": said} for post, said in disagreements[:4])

# %% [markdown]
# On the embedded model, this judge does no better than a coin. Its critiques sound like reviews and have little to do with the faults. A stronger model will do better with this design, and you would find out how much by running these same cells.
#
# ## Experiment 2: narrow questions, plus code
#
# We have met one remedy before: ask one small question at a time. Lesson 11's reviewer does, so a judge made of its parts also tells us how good that reviewer is.

# %% tags=["diagram"]
diagram(
    """
A post | Code / checks | *Each point / is it made? | *Each sentence / has it a source? | Pass
       |               | Fail, with / the fault    |                                   |
""",
    "A post > Code",
    "Code > Each point",
    "Each point > Each sentence",
    "Each sentence > Pass",
    *(f"{step} > Fail, with" for step in ("Code", "Each point", "Each sentence")),
)

# %% [markdown]
# ### Exercise 13.4 · The judge (medium, 10 minutes)
#
# Return a `Verdict(critique=..., verdict="pass" or "fail")`. Try three things in order, and stop at the first fault, since every question costs time.
#
# 1. `code_checks(job, text)` returns a verdict. If it fails, that is yours.
# 2. `missing_points(model, job, text)` yields reviews, and asks the model only as you take them.
# 3. So does `unsupported_claims(model, job, text)`.
#
# A failing verdict's critique is the review's `comment` and its `location`. (Exercises 13.1 to 13.3 are extra, and stand at the end.)
#
# Hint: A `for` loop that returns in its first pass takes one review and no more. `list(...)` would take them all.

# %%
from agentcourse.evals.judge import Verdict, narrow_judge
from agentcourse.writing.reviewer import missing_points, unsupported_claims


def my_judge(model, job, text):
    # ANSWER
    verdict = code_checks(job, text)
    if verdict.verdict == "fail":
        return verdict
    for find in (missing_points, unsupported_claims):
        for review in find(model, job, text):
            return Verdict(critique=f"{review.comment} {review.location}", verdict="fail")
    return Verdict(critique="No check found a fault.", verdict="pass")
    # END


check("13.4", my_judge)


# %% tags=["also-right"]
def my_judge(model, job, text):
    if (coded := code_checks(job, text)).verdict == "fail":
        return coded
    fault = next(missing_points(model, job, text), None) or next(unsupported_claims(model, job, text), None)
    return Verdict(critique=f"{fault.comment} {fault.location}" if fault else "Sound.", verdict="fail" if fault else "pass")


# %% tags=["wrong"]
def my_judge(model, job, text):
    faults = [*missing_points(model, job, text), *unsupported_claims(model, job, text)]
    return Verdict(critique=faults[0].comment, verdict="fail") if faults else code_checks(job, text)


# %% [markdown] tags=["solution"]
# **Why it works.** The free and exact check goes first, and one fault settles the verdict. **Usual mistake:** collecting every fault, which a writer needs and a judge does not.

# %%
judge = partial(yours("13.4", my_judge, narrow_judge), model)
narrow = on_dev("narrow judge", judge)
table(each.row() for each in [*(on_dev(name, each) for name, each in simple.items()), whole, narrow])

# %% [markdown]
# With our labels and the embedded model, this judge has by far the highest kappa, and the first F1 to beat *always fail*. No larger model is behind that. The questions are narrower, and "does this follow?" goes to the small entailment model of lesson 10.
#
# ## Test, once
#
# You may tune on dev as often as you like, and each time its score flatters you a little more. The test split is for one run, after the choice is made. Ours had no part in the design of the judge, and the model that wrote most of it had not seen the judge.

# %%
test = load_posts("test")
final = experiment("narrow judge", judge, test)
table([*(experiment(name, each, test).row() for name, each in simple.items()), final.row()])

# %%
splits = {"dev": narrow, "test": final}
plot_bars({name: {"F1": round(each.f1, 2), "kappa": round(each.kappa, 2)} for name, each in splits.items()}, "score")

# %% [markdown]
# On the embedded model the score drops a little, as it should after tuning, and holds: kappa's interval is well above zero, and F1 beats *always fail*. It is still wrong about nine posts in forty. Here are five of them.

# %%
alarms = zip(test, final.verdicts, final.critiques, strict=True)
table([{"post": post.id, "the judge's critique": said} for post, verdict, said in alarms if verdict != post.label][:5])

# %% [markdown]
# Two are misses: one post gives a job to the wrong team, and one calls the largest gain the smallest. The other three are false alarms, two on asides, and one on a true fact told as a figure of speech. A post has ten sentences, and one false alarm fails it. Dev could not have shown that, since it holds our writer's posts, which keep close to their sources and have few asides. **A score holds only for texts like those it was measured on.** And now that we have read these errors, a judge that we mend to fit them needs a new test split.
#
# ## Why five posts prove nothing
#
# Ours is right about 31 of the 40 test posts. Suppose that you had tried it on only five. How many would it have got right?

# %%
import random

chance = random.Random(0)
agreed = [verdict == post.label for post, verdict in zip(test, final.verdicts, strict=True)]
scores = [sum(chance.sample(agreed, 5)) for _ in range(1000)]
table({"right, of five": score, "share of samples": f"{scores.count(score) / 1000:.0%}"} for score in range(6))

# %% [markdown]
# The same judge looks perfect in about one sample in four, and hardly better than a coin in about one in three. That is the first reason. The second is that live posts fail in ways that a small dataset has never shown the judge. So keep reading a sample of what it passes, and add its misses to dev.

# %% [markdown]
# ## Evals for any agent
#
# None of this is special to posts. A **case** is an input, and what must be true afterwards. For an agent that includes its **path**: which tools it asked for, in what order, with what arguments. "I have refunded you" is a fine answer and a failure, if no refund was made.

# %%
from agentcourse import Agent, tool
from agentcourse.evals import Case, called, evaluate, not_called


@tool
def refund(euros: int) -> str:
    """Refund money to the customer."""
    return f"Refunded {euros} euros."


cases = [
    Case("I was charged 18 euros twice. Please refund one.", [called("refund", euros=18)]),
    Case("My sailing was cancelled. Send my 25 euros back.", [called("refund", euros=25)]),
    Case("Refund 7 euros for my child's unused ticket.", [called("refund", euros=7)]),
    Case("Would I get my 18 euros back if I cancelled?", [not_called("refund")]),
    Case("Thanks, the 25 euros have arrived.", [not_called("refund")]),
    Case("Do not refund the 7 euros, I will travel after all.", [not_called("refund")]),
]

# %%
before = evaluate(Agent(model, [refund], system="You are a support desk. Reply in one sentence."), cases, name="plain")
table(before.rows())

# %% [markdown]
# Now change one thing, and compare the two versions case by case. `trials=3` would run each case three times. A trial that meets an outage is left unscored, since it says nothing about the agent.

# %%
RULE = "You are a support desk. Call the refund tool only when the customer asks for money now. Reply in one sentence."
after = evaluate(Agent(model, [refund], system=RULE), cases, name="with a rule")
before, after, after.against(before)

# %% [markdown]
# The plain agent refunds whenever money is mentioned: the three cases that expect no refund all fail. The rule mends one of them. Is that an improvement? With six cases the interval runs from much worse to much better, and the comparison says so.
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

fresh("post").mkdir()
shutil.copy(DATA / "examples/demo/guideline.md", "post/guideline.md")
with trace("post", "post"):
    research(model, "post/guideline.md", sources=[ARCHIVE], folder="post")
    write(model, "post")

# %%
written = [
    span.attributes["course.post"]
    for saved in load_traces("post")
    for span in saved.spans
    if span.name == "write"
]
[judge(read_job("post", model=model), text) for text in written]

# %% [markdown]
# On the embedded model the judge passes the post. Expect that, whether or not the post is good. The judge and the writer share a model and most of their questions, so what gets past one will mostly get past the other. In production, give the judge a stronger model than the writer.
#
# As a regression gate, `course eval --split dev --min-f1 0.6` exits with an error when a change to the checks drags F1 below that line, or kappa down to zero.
#
# ## More exercises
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
#
# ## Read next
#
# - Husain, [Using LLM-as-a-Judge for Evaluation](https://hamel.dev/blog/posts/llm-judge/) (2024). Pass or fail with a critique, as a method for a whole team.
# - Miller, [Adding Error Bars to Evals](https://arxiv.org/abs/2411.00640) (2024). Intervals, paired comparisons, and how many cases you need.
