# %% [markdown]
# # 11 · The evaluator-optimizer writer
#
# **Goal:** turn research into a post that keeps its own rules, with code and a reviewer checking every draft.
#
# **Level:** advanced · **Time:** 60 minutes · **Cost:** free on the embedded model; about two cents on a hosted one

# %% tags=["setup"]
from agentcourse.teaching import check, setup, todo
from agentcourse.ui import diagram, table

model = setup("11")

# %% [markdown]
# We start with lesson 10's researcher, on the guideline from lesson 00. A **job** holds the guideline, the research and a set of writing rules.

# %%
import shutil

from agentcourse.files import ARCHIVE, DATA
from agentcourse.research import research
from agentcourse.writing import read_job

shutil.copy(DATA / "examples/demo/guideline.md", "guideline.md")
research(model, "guideline.md", sources=[ARCHIVE], folder=".")
job = read_job(".")

# %% [markdown]
# First, the way most posts get written: one line of prompt. `job.lint(text)` runs the checks that need no model, and returns a review for each fault. We mark the words that they point at.

# %%
from agentcourse.ui.html import highlight

one_line = model.chat(
    "Write a short LinkedIn post about what we learned from running an AI support assistant."
).text
highlight(one_line, [review.location for review in job.lint(one_line)])

# %%
[review.comment for review in job.lint(one_line)]

# %% [markdown]
# This is **slop**: smooth text that could have been written about anything. The marked habits are the part that code can see. The deeper fault is that it says nothing, because we gave it nothing to say.

# %% tags=["diagram"]
diagram(
    """
Guideline, / evidence | *Draft | Code checks | *Reviewer
Profiles, / examples  |        | *Editor     | Best version
""",
    "Guideline, > Draft",
    "Profiles, > Draft",
    "Draft > Code checks",
    "Code checks > Reviewer: clean",
    "Code checks > Editor: faults",
    "Editor > Code checks",
    "Reviewer > Editor",
    "Reviewer > Best version: done",
)

# %% [markdown]
# ## Three things to add
#
# **The guideline says what to write.** It is the one part that changes from post to post, and the part that needs your thought. Code adds the passage of research that each key point needs, so the prompt stays this size however long the research is.

# %%
print(job.brief())

# %%
with_guideline = model.chat(f"{job.brief()}\n\nWrite a short LinkedIn post.").text
highlight(with_guideline, [review.location for review in job.lint(with_guideline)])

# %% [markdown]
# **The profiles say how.** They are Markdown files that a writer can edit: structure, terminology, character, and branding for the image. The model reads these words, and code reads its rules from the same lines, so the two cannot drift apart.

# %%
print(job.profile.files["structure"])
print(job.profile.files["terminology"])

# %% [markdown]
# Where the two differ, the guideline wins. Ours sets a shorter limit than the profile.

# %%
job.profile.rules.length, job.rules.length

# %%
with_profiles = model.chat(
    f"{job.brief()}\n\nWrite a short LinkedIn post.", system=job.profile.instructions
).text
print(with_profiles)

# %% [markdown]
# **Examples show what rules cannot say.** There are four, on different subjects and of different kinds, so that the model copies their style and not their subject. Here is the first.

# %%
print(job.profile.examples[0])

# %% [markdown]
# A model copies the kind of text as well. Shown stories like this one and asked about a manual, it invents a team that "recently adopted" the product. So when the research tells no story of ours, the writer leaves the stories out.
#
# Each example is paid for at every call, so take them out one at a time until the drafts get worse. Fine-tuning could move the style into the model, at the price of a dataset and a model of your own to look after.

# %%
from agentcourse.writing.loop import draft

with_examples = draft(model, job)
print(with_examples)

# %% [markdown]
# Now measure each addition: how many rules does the draft break, and how many of the research's figures does it use?

# %%
from agentcourse.text import figures

drafts = {
    "one line": one_line,
    "+ guideline": with_guideline,
    "+ profiles": with_profiles,
    "+ examples": with_examples,
}
real = figures(" ".join(job.claims))
table(
    {
        "prompt": name,
        "characters": len(text),
        "rules broken": len(job.lint(text)),
        "real figures": len(figures(text) & real),
    }
    for name, text in drafts.items()
)

# %% [markdown]
# On the embedded model, the guideline supplied the substance, and the profiles removed the bad habits. (The first row's one figure is luck: the 7 of "24/7".) The full prompt used the most figures, and also made up two: "20x" and "99%" are in no source, and both sums are wrong. Each row is one draft, and the next may go better or worse, so the prompt is only half of the job.
#
# ## Evaluate: code first
#
# Each fault becomes a `Review`, which says whose rule it is, where, and what is wrong. We wrote this bad passage on purpose.

# %%
bad = "Most teams leverage too many tools. We cut ours to 7, and errors fell by 85%."
table(review.model_dump() for review in job.lint(bad))

# %% [markdown]
# Code found the 85% because no source has it. What code cannot see goes to a **reviewer**: a model call with a fresh context, since a model that sees its own draft in the history tends to approve of it.
#
# Asked to "list the problems", a small model offers praise and misquotes. So we ask narrowly. For each key point, code finds the nearest three sentences of the draft, and the model answers one question. Where the words alone settle it, because nearly all or hardly any of them are there, code decides without a call.
#
# Source: agentcourse.writing.reviewer:how_much

# %%
from agentcourse.writing.reviewer import missing_points

[review.comment for review in missing_points(model, job, one_line)]

# %% [markdown]
# Once the code checks pass and every point is there, the reviewer turns the question round: does the research state each sentence of the draft? Last comes one open question, with the guideline, the evidence and the profiles in front of it. Any review whose quote is not in the draft is dropped.
#
# ## Optimise: one passage at a time
#
# Given a whole post and a list of reviews, a model changes nothing, or everything. Our editor works on one passage, and keeps the result only if the checks are no worse.
#
# - A sentence with a fault of style goes to the model.
# - A remark or a figure that comes from nowhere is cut.
# - A paragraph with a bent fact, a missing point or too little in it is told again from its evidence.
# - Models cannot count, so code shortens a long post, by cutting the sentences that say least.
#
# When reviews conflict, your feedback comes first, then the guideline, the research and the profiles. Here it works on our second draft.

# %%
from agentcourse.writing.editor import edit

edited = edit(model, job, with_guideline, missing_points(model, job, with_guideline))
print(f"Rules broken: {len(job.lint(with_guideline))} before, {len(job.lint(edited))} after.\n")
print(edited)
print("\nStill missing:", [review.comment for review in missing_points(model, job, edited)])

# %% [markdown]
# The checks now pass. On the embedded model, code removed the hashtags and split the paragraph. The model could not get the banned word out of its sentence, so that was cut, and the last figure has lost its cause. An editor mends faults, and does not make a text good. An edit can also cause the next fault, so every version is reviewed again.
#
# A bent fact takes more than a cut, because the post needs the true one. Asked to correct one, a model may invent another, so the editor throws the paragraph away and tells it again from the evidence. We plant one here.

# %%
from agentcourse.writing.editor import mend

false = "The single agent resolved 190 tickets."
planted = f"More agents did not help us.\n\n{job.points[1]} {false}\n\nHow many do you run?"
faults = [review for review in job.lint(planted) if review.location == false]
print(faults[0].comment, "\n")
print(mend(model, job, planted, false, faults))

# %% [markdown]
# The real figures are back. With the embedded model there was no call: code copied the source's own sentences, because a small model bends facts as it rewords them. A hosted model is allowed to reword.
#
# ## The loop
#
# `write` drafts, reviews and edits until a version is clean, or for three rounds. It saves each version as it goes, and `post.md` is the best one, which need not be the last.
#
# Source: agentcourse.writing.loop:improve
#
# We make it work for its result, with a guideline that is harder to keep.

# %%
from pathlib import Path

from agentcourse.writing import write

guideline = Path("guideline.md")
guideline.write_text(guideline.read_text() + '- At most 480 characters.\n- Never use the word "failures".\n')
post = write(model, ".")
post

# %%
from agentcourse.writing.versions import load_versions

table(
    {
        "version": version.number,
        "characters": len(version.text),
        "reviews": [each.comment for each in version.broken + version.advice],
    }
    for version in load_versions(".")
)

# %% [markdown]
# Why a fixed number of rounds, and not "until the score is 9 out of 10"? A model's score for prose wanders from call to call, so the loop would stop by luck or never. A reviewer that is asked for faults will always find one more, and each edit wears away some voice. We stop early, keep every version, and let you choose.
#
# Read the post, too. It was edited to pass these checks, so they can no longer tell you much about it. The embedded model kept the ban by itself and missed the length. To fit, the editor gave up the closing question, since the guideline outranks the profile. And "We honoured the promise" came in with its quote, though the post never says which promise. No check sees that.
#
# ## Your turn in the loop
#
# Feedback can be about the whole post or one passage. It makes a new version, and so does any edit that you make to `post.md` yourself. Nothing is overwritten.

# %%
from agentcourse.text import sentences
from agentcourse.writing import revise

revised = revise(model, ".", "Make it much shorter.", passage=sentences(post.text)[0])
print("Before:", sentences(post.text)[0])
print("After: ", sentences(revised.text)[0])

# %% [markdown]
# This widget compares any two versions, picks one, and takes feedback. In code, those are `load_versions` and `choose`, from `agentcourse.writing.versions`, and `revise`.

# %% tags=["widget"]
from agentcourse.ui.studio import versions_panel

versions_panel(model, ".")

# %% [markdown]
# Last, an image in the branding profile's colours. With no key it is a plain title card, drawn by code. Pass `by="gemini"` or `by="openai"` for a generated picture.

# %%
from IPython.display import Image

from agentcourse.writing.image import make_image

Image(make_image(".").read_bytes(), width=420)

# %% [markdown]
# Nothing in the code is about LinkedIn. `write(model, ".", profile="article")` uses another folder of Markdown, and the folder can be yours.
#
# ## Exercises
#
# ### Exercise 11.1 · A new code check (easy, 5 minutes)
#
# Return a `Review(profile=..., location=..., comment=...)` for each sentence of more than `limit` words, with the profile `"structure"`, the sentence as its location, and a comment that includes its number of words.
#
# Hint: `sentences(text)` splits a text, and `len(sentence.split())` counts words.

# %%
from agentcourse.writing import Review


def long_sentences(text, limit):
    # ANSWER
    long = [each for each in sentences(text) if len(each.split()) > limit]
    return [
        Review(profile="structure", location=each, comment=f"It has {len(each.split())} words.")
        for each in long
    ]
    # END


check("11.1", long_sentences)


# %% tags=["also-right"]
def long_sentences(text, limit):
    for each in sentences(text):
        if (count := len(each.split())) > limit:
            yield Review(profile="structure", location=each, comment=f"{count} words is too many.")


# %% tags=["wrong"]
def long_sentences(text, limit):
    return [
        Review(profile="structure", location=each, comment="Too long.") for each in sentences(text) if len(each) > limit
    ]


# %% [markdown] tags=["solution"]
# **Why it works.** It speaks the same `Review` as the reviewer, so the editor needs no change. **Usual mistake:** a comment that does not say by how much.

# %% [markdown]
# ### Exercise 11.2 · Review the reviews (medium, 10 minutes)
#
# Drop each review whose location is empty or is not in `draft`. Sort the rest: `"feedback"` first, then `"guideline"`, then `"research"`, then all other profiles. Equals keep their order.
#
# Hint: `sorted` keeps the order of equals. A dict with `.get(profile, 3)` gives a rank.


# %%
def usable(reviews, draft):
    # ANSWER
    rank = {"feedback": 0, "guideline": 1, "research": 2}
    real = [review for review in reviews if review.location and review.location in draft]
    return sorted(real, key=lambda review: rank.get(review.profile, 3))
    # END


check("11.2", usable)


# %% tags=["also-right"]
def usable(reviews, draft):
    real = [each for each in reviews if each.location != "" and draft.count(each.location)]
    first = [each for name in ("feedback", "guideline", "research") for each in real if each.profile == name]
    return first + [each for each in real if each not in first]


# %% tags=["wrong"]
def usable(reviews, draft):
    return sorted((each for each in reviews if each.location in draft), key=lambda each: each.profile)


# %% [markdown] tags=["solution"]
# **Why it works.** A reviewer is a model too, so its claims get checked. **Usual mistake:** acting on a misquote, which sends the editor after a fault that is not there.

# %% [markdown]
# ### Exercise 11.3 · Edits that cannot make it worse (harder, 15 minutes)
#
# `lint(text)` returns reviews, and `rewrite(passage, comment)` returns a new passage. Go once through the reviews of the original text. Skip one whose location is no longer in the text. Otherwise replace its first occurrence with the rewrite, and keep the change only if `lint` then finds fewer faults. Return the final text.
#
# Hint: `text.replace(old, new, 1)`. Compare with the text as it is now, and not as it began.


# %%
def careful_edit(text, lint, rewrite):
    # ANSWER
    for review in lint(text):
        if review.location in text:
            changed = text.replace(review.location, rewrite(review.location, review.comment), 1)
            if len(lint(changed)) < len(lint(text)):
                text = changed
    return text
    # END


check("11.3", careful_edit)


# %% tags=["also-right"]
def careful_edit(text, lint, rewrite):
    for review in list(lint(text)):
        before, found, after = text.partition(review.location)
        if found:
            text = min([text, before + rewrite(found, review.comment) + after], key=lambda each: len(lint(each)))
    return text


# %% tags=["wrong"]
def careful_edit(text, lint, rewrite):
    for review in lint(text):
        text = text.replace(review.location, rewrite(review.location, review.comment), 1)
    return text


# %% [markdown] tags=["solution"]
# **Why it works.** The editor may propose anything, and the checks decide. **Usual mistake:** trusting the rewrite, which often swaps one banned word for another.

# %% [markdown]
# ## Check your understanding
#
# **The banned words are in the prompt. Why check for them as well?**
#
# Answer: The prompt makes them rarer, and the check makes them absent. The check also lets the command exit with an error when a post still breaks a rule.
#
# **A post passes every check. Is it good?**
#
# Answer: It is free of the faults that we thought of. It may still be dull, or put a true figure in a false sentence. Checks set a floor, and the rest needs a reader.
#
# ## Open challenge
#
# Copy the profile with `shutil.copytree(DATA.parent / "profiles/linkedin", "mine")`, and pass `profile="mine"`. Put in three posts of your own and the words that you cannot stand. Does the draft sound like you? Which file made the most difference?
#
# ## What we built, and what still breaks
#
# From guideline to post takes a dozen model calls or more. When the result is wrong, which one was to blame? Lesson 12 lets you see them all.
