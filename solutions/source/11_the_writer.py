# %% [markdown]
# # 11 · The evaluator-optimizer writer
#
# **Goal:** turn research into a post, with a reviewer that checks every draft and an editor that mends what it finds.
#
# **Level:** advanced · **Time:** 70 minutes, of which 55 are exercises · **Cost:** free on the embedded model; about five cents on a hosted one

# %% tags=["setup"]
from agentcourse.teaching import check, fresh, setup, todo, yours
from agentcourse.ui import diagram, table

model = setup("11")

# %% [markdown]
# First, the way most posts get written: one line of prompt. `lint` runs the checks that need no model, and returns a review for each fault. We mark the words that they point at.

# %%
from agentcourse.ui.html import highlight
from agentcourse.writing import lint, load_profile

profile = load_profile("linkedin")
one_line = model.chat("Write a short LinkedIn post about what we learned from running an AI support assistant.").text
highlight(one_line, [review.location for review in lint(one_line, profile.rules)])

# %% [markdown]
# This is **slop**: smooth text that could have been written about anything. The marked habits are the part that code can see. The deeper fault is that it says nothing, because we gave it nothing to say.
#
# The remedy has two halves. Give the writer more to go on, and then do not trust the result: an **evaluator** finds faults, an **optimizer** mends them, and the two take turns.

# %% tags=["diagram"]
diagram(
    """
Brief, / evidence    | *Draft | *Review | Best version
Profiles, / examples |        | *Edit   |
""",
    "Brief, > Draft",
    "Profiles, > Draft",
    "Draft > Review",
    "Review > Edit: faults",
    "Edit > Review",
    "Review > Best version: clean",
)

# %% [markdown]
# ## What to write, and how
#
# **The guideline says what.** It is the one part that changes from post to post, and the part that needs your thought. We research lesson 00's guideline, and read it into a **brief**: its points, its voice and its rules. The cell starts the folder `post` afresh, and moves whatever was in it to `course-work/earlier/`.

# %%
import shutil

from agentcourse.files import ARCHIVE, DATA
from agentcourse.research import research
from agentcourse.writing import read_job

fresh("post").mkdir()
shutil.copy(DATA / "examples/demo/guideline.md", "post/guideline.md")
research(model, "post/guideline.md", sources=[ARCHIVE], folder="post")
job = read_job("post", model=model)
print(job.brief)

# %% [markdown]
# People word a rule in many ways, and a pattern that reads "not shorter than" as "at most" fails without a sound. So the work is split. Code lists the readings that the words allow, the model picks one, and code enforces the result. The writer prints what it understood, so that you can catch a misreading.

# %% tags=["diagram"]
diagram(
    """
@A rule in / your words | Code lists / the readings | *Model / picks one | Code / enforces it
""",
    "A rule in > Code lists",
    "Code lists > Model",
    "Model > Code",
)

# %%
from agentcourse.writing.wording import exact_forms

typed = ["Not shorter than 800 characters.", "Skip the hashtags.", 'Use "passengers", not "customers".']
table({"typed": line, "understood": "; ".join(exact_forms(model, line))} for line in typed)

# %% [markdown]
# **The profiles say how.** They are Markdown files that a writer can edit. The model reads these words, and code reads its rules from the same lines, so the two cannot drift apart. Where they differ from the guideline, the guideline wins.

# %%
print(job.profile.files["structure"])
print(job.profile.files["terminology"])

# %% [markdown]
# **Examples show what rules cannot say.** There are four, on different subjects, so that the model copies their style and not their subject. Each is paid for at every call that shows it, and a window as small as the embedded model's has no room for them. With a larger one, take them out one at a time until the drafts get worse. Fine-tuning could move the style into the model, at the price of a dataset and a model of your own to look after.

# %%
print(job.profile.examples[0])

# %% [markdown]
# ## The draft
#
# Asked for a whole post from sources that say "we", a small model says "we" too, and claims someone else's work as yours. Asked for one paragraph from two passages, it joins two facts into a false one. So a search offers sentences of the sources, the checker picks one that bears the point out, and the model is shown that **one fact** and retells it. Where figures stand around that sentence, it gets their passage and a plain question: "what evidence does this give for the claim?" Small models are good at answering from a text in front of them, and poor at "writing a post". Lesson 10's checker holds each new sentence against the few that it came from, since against a whole passage it approves almost anything that is made of the passage's words. The writing model is asked for a second opinion. The price is the voice: told to play a character, this model invents things for it to say, so here it is shown none. A model with a larger window needs none of this: it sees all of the evidence and the profile, and writes the whole post in one call. The review that you are about to write is for both.

# %% tags=["diagram"]
diagram(
    """
A point, / its passages | *Pick / a fact | *Retell / it alone | *Check / each sentence | Paragraph
""",
    "A point, > Pick",
    "Pick > Retell",
    "Retell > Check",
    "Check > Paragraph",
)

# %%
from agentcourse.writing.draft import draft

print(draft(model, job))

# %% [markdown]
# It is plain, and on the embedded model its figures are right. It has weak spots: 141 and 163 mean little without the 200 tickets that both were out of. We know that its figures are right only because we have read the sources, and the next draft may go wrong in a way that reads just as smoothly. So every draft is reviewed.
#
# ## Evaluate
#
# To test a reviewer we need faults that we know of. We wrote this post on purpose, with four: a banned word, a figure from nowhere, two real figures swapped, and a missing key point.

# %%
planted = """Auk's team learnt to take things away.

They cut its tools from 31 to 7, and wrong picks fell to one conversation in forty. That was a pivotal change.

Four agents resolved 163 of 200 tickets, and a single agent resolved 141. The four used 12 times as many tokens.

What would you take away from yours first?"""

# %% [markdown]
# Each fault becomes a `Review`, which has a kind, a place and a comment. Code goes first, because it is exact and free.

# %%
from agentcourse.writing.reviewer import exact

table(review.model_dump(include={"kind", "location", "comment"}) for review in exact(job, planted))

# %% [markdown]
# Code found the banned word. It checks figures too, but allows one that a single sum could give, since "31 became 7" does mean 24 fewer, and that lets the 12 through. The rest are faults of meaning, and only a model can see them. It gets a fresh context, since a model that sees its own draft in the history tends to approve of it. Asked to "list the problems", a small model offers praise and misquotes, so we ask narrowly.

# %% tags=["diagram"]
diagram(
    """
              | Length, words, / figures, links  |
A draft       | *Each point / is it made?       | Reviews
              | *Each sentence / has it a source? |
""",
    *(f"A draft > {name}" for name in ("Length, words,", "Each point", "Each sentence")),
    *(f"{name} > Reviews" for name in ("Length, words,", "Each point", "Each sentence")),
)

# %% [markdown]
# ### Exercise 11.4 · The reviewer (medium, 10 minutes)
#
# Return a list of reviews for `text`, in this order:
#
# 1. Those of `exact(job, text)`.
# 2. For each point in `job.brief.points` for which `makes_point(model, job, text, point)` is false, `missing(point)`.
# 3. For each of `prose_sentences(text)`, the review that `check_fact(model, job, sentence)` returns, if it returns one. That is lesson 10's checker, and it leaves opinions alone. Do not pay for a sentence in which code has already found a fault of the kind `"fact"`.
#
# Hint: A review's `location` is its sentence. Collect the locations of the `"fact"` reviews in a set.

# %%
from agentcourse.writing import reviewer
from agentcourse.writing.lint import prose_sentences
from agentcourse.writing.reviewer import check_fact, makes_point, missing


def my_review(model, job, text):
    # ANSWER
    reviews = exact(job, text)
    false = {review.location for review in reviews if review.kind == "fact"}
    for point in job.brief.points:
        if not makes_point(model, job, text, point):
            reviews.append(missing(point))
    for sentence in prose_sentences(text):
        if sentence not in false and (review := check_fact(model, job, sentence)):
            reviews.append(review)
    return reviews
    # END


check("11.4", my_review)


# %% tags=["also-right"]
def my_review(model, job, text):
    coded = exact(job, text)
    left = [s for s in prose_sentences(text) if not any(r.kind == "fact" and r.location == s for r in coded)]
    points = [missing(point) for point in job.brief.points if not makes_point(model, job, text, point)]
    return [*coded, *points, *filter(None, [check_fact(model, job, sentence) for sentence in left])]


# %% tags=["wrong"]
def my_review(model, job, text):
    points = [missing(point) for point in job.brief.points if not makes_point(model, job, text, point)]
    return [*exact(job, text), *points, *filter(None, [check_fact(model, job, s) for s in prose_sentences(text)])]


# %% [markdown] tags=["solution"]
# **Why it works.** Code and model speak the same `Review`, so the editor need not know who found a fault. **Usual mistake:** reporting one sentence twice, so that it is rewritten twice.

# %%
review = yours("11.4", my_review, reviewer.review)
table(each.model_dump(include={"kind", "location", "comment"}) for each in review(model, job, planted))

# %% [markdown]
# On the embedded model all four are found. It also objects to two harmless remarks, which it took for statements of fact. That is the cheaper mistake: a false alarm costs an edit, and a miss gets published.
#
# ## Optimise
#
# Given a whole post and a list of reviews, a small model changes nothing, or everything. `edit` gives it one sentence, one fault and the evidence, and checks the new sentence before it takes it. A missing point gets a paragraph of its own. A false sentence that cannot be mended is removed, if its neighbours can do without it. A model with a large window gets all the reviews at once, and names the paragraphs that it replaces. The rest stays byte for byte.
#
# An edit can cause the next fault, so every version is reviewed again.
#
# ### Exercise 11.5 · The loop (harder, 15 minutes)
#
# `review(text)` returns a list of reviews, and `edit(text, reviews)` returns a new text. Return a list of `(text, reviews)`, one for each version, starting with the one given. Stop when a version has no reviews, when `rounds` edits have been made, or when an edit gives a text that you have already seen. Do not list or review that text again.
#
# Hint: Review once before the loop. Then `for _ in range(rounds)` with two `break`s is enough.


# %%
def refine(text, review, edit, rounds):
    # ANSWER
    versions = [(text, review(text))]
    for _ in range(rounds):
        text, reviews = versions[-1]
        if not reviews:
            break
        new = edit(text, reviews)
        if any(new == seen for seen, _ in versions):
            break
        versions.append((new, review(new)))
    return versions
    # END


check("11.5", refine)


# %% tags=["also-right"]
def refine(text, review, edit, rounds):
    seen = {}
    while text not in seen:
        seen[text] = review(text)
        if seen[text] and len(seen) <= rounds:
            text = edit(text, seen[text])
    return list(seen.items())


# %% tags=["wrong"]
def refine(text, review, edit, rounds):
    versions = [(text, review(text))]
    while versions[-1][1] and len(versions) <= rounds:
        versions.append((new := edit(*versions[-1]), review(new)))
    return versions


# %% [markdown] tags=["solution"]
# **Why it works.** It has three ways to stop, and none of them is the model's opinion. **Usual mistake:** paying for round after round in which the editor hands back the same text.

# %% [markdown]
# Now your reviewer and your loop, on the model.

# %%
from functools import partial

from agentcourse.writing import loop as library_loop
from agentcourse.writing.editor import edit

loop = yours("11.5", refine, library_loop.refine)
versions = loop(planted, partial(review, model, job), partial(edit, model, job), rounds=3)
print("Faults in each version:", [len(reviews) for _, reviews in versions], end="\n\n")
print(versions[-1][0])

# %% [markdown]
# The faults are gone, and the missing point has a paragraph. Read it closely, though. The editor mends one place at a time, and what it leaves is true. But it has lost both remarks to false alarms, and without its opening line nothing says who "they" are. Editing rescues a draft, and does not improve on a good one.
#
# Here is the library's loop, to compare with yours.
#
# Source: agentcourse.writing.loop:refine
#
# `write` makes the draft and runs a loop on it, so hand it your two parts. It saves each version as it goes. `post.md` is the best one, which need not be the last.

# %%
from pathlib import Path

from agentcourse.writing import write

fresh("post/post.md", "post/feedback.md", *Path("post").glob("*_[0-9]*"))
post = write(model, "post", reviewer=review, loop=loop)
post

# %% [markdown]
# On the embedded model this draft has no fault, so it comes out byte for byte as it went in. The loop costs one review when all is well.
#
# Why a fixed number of rounds, and not "until the score is 9 out of 10"? A model's score for prose wanders from call to call, so the loop would stop by luck or never. We stop early, keep every version, and list what is still wrong. In a terminal, a post with a fault left in it ends in an error.
#
# ## Your turn in the loop
#
# Feedback is split into requests. Each is applied and checked, and one that was not done is reported. A rule, such as a ban on a word, lasts; an edit happens once. Nothing is overwritten: feedback makes a new version, and so does any change that you make to `post.md` yourself.

# %%
from agentcourse.errors import CourseError
from agentcourse.writing import revise

try:
    revised = revise(model, "post", "Remove the question at the end.", start=post.text)
except CourseError as nothing_done:  # then the post stays as it was
    revised = nothing_done
revised

# %% [markdown]
# This widget compares any two versions, picks one, and takes feedback. In code, those are `load_versions` and `choose`, from `agentcourse.writing.versions`, and `revise`.

# %% tags=["widget"]
from agentcourse.ui.studio import versions_panel

versions_panel(model, "post")

# %% [markdown]
# Last, an image in the branding profile's colours. With no key it is a plain title card, drawn by code. Pass `by="gemini"` or `by="openai"` for a generated picture.

# %%
from IPython.display import Image

from agentcourse.writing.image import make_image

Image(make_image("post").read_bytes(), width=420)

# %% [markdown]
# Nothing in the code is about LinkedIn. `write(model, "post", profile="article")` uses another folder of Markdown, and adds sections, citations and the sources' own code. The folder can be yours.
#
# ## More exercises
#
# ### Exercise 11.1 · A new code check (easy, 5 minutes)
#
# Return a `Review(profile=..., location=..., comment=...)` for each sentence of more than `limit` words, with the profile `"structure"`, the sentence as its location, and a comment that includes its number of words.
#
# Hint: `sentences(text)` splits a text, and `len(sentence.split())` counts words.

# %%
from agentcourse.text import sentences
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
# Copy the profile with `shutil.copytree(DATA.parent / "profiles/linkedin", "mine")`, and pass `profile="mine"`. Put in three posts of your own and the words that you cannot stand. Does the draft sound like you? Which file made the most difference? On the embedded model expect the rules to bite, and little else; then try a hosted one.
#
# ## What we built, and what still breaks
#
# From guideline to post takes dozens of model calls. When the result is wrong, which one was to blame? Lesson 12 lets you see them all.
#
# ## Read next
#
# - Madaan and others, [Self-Refine](https://arxiv.org/abs/2303.17651) (2023). This loop, with one model as writer, critic and editor.
# - Huang and others, [Large Language Models Cannot Self-Correct Reasoning Yet](https://arxiv.org/abs/2310.01798) (2023). With no signal from outside, the loop can make an answer worse. That is why our reviewer has code and sources.
