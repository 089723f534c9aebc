# %% [markdown]
# # 08 · Context engineering
#
# **Goal:** keep a long run small, by offloading, summarising, loading skills on demand and caching.
#
# **Level:** advanced · **Time:** 60 minutes · **Cost:** free on the embedded model; about a cent on a hosted one

# %% tags=["setup"]
from agentcourse.teaching import check, setup, todo
from agentcourse.ui import diagram, plot_context, table

model = setup("08")

# %% [markdown]
# The journal assistant gets a tool that exports three years of entries, which we make up here. Think about what lesson 07's agent would do with the result.

# %%
from agentcourse import Agent, tool
from agentcourse.models.messages import estimate_tokens


@tool
def export_journal() -> str:
    """Export every journal entry."""
    days = [f"Day {day}: Worked, walked, and went to bed early." for day in range(1, 1096)]
    days[611] = "Day 612: Lost my passport in Lisbon."
    return "\n".join(days)


estimate_tokens(export_journal())

# %% [markdown]
# It would put all of that in the history. A model's **context window** is the most that it can take at once, and we run the embedded model with 8,192 tokens, so the run would end there.
#
# A hosted model has room, and you still do not want it. You pay for those tokens again at every later step. And models get worse at finding and using a fact as the text around it grows, long before the window is full. This is called **context rot**. Facts in the middle of a long prompt fare worst, and are said to be **lost in the middle**. So treat the context as a budget, shared by the system prompt, the tool descriptions, the history and the results.

# %% tags=["diagram"]
diagram(
    """
Large result | Offload          | Files
Skill folder | *Context         |
Old turns    | Summarise        | History file
""",
    "Large result > Offload",
    "Offload > Files: all of it",
    "Offload > Context: a preview",
    "Skill folder > Context: on demand",
    "Old turns > Summarise",
    "Summarise > Context: notes",
    "Summarise > History file: all of it",
)

# %% [markdown]
# ## Offloading: stop it at the door
#
# By hand, it takes three lines. Save the text, show a little, and say where the rest is.

# %%
from agentcourse.agent import Offload, Workspace

files = Workspace("journal")
text = export_journal()
files.write_file("export.txt", text)
print(f"{text[:95]}\n[The rest is in export.txt.]")

# %% [markdown]
# Nothing is lost, because the agent's file tools can reach the rest: `grep` for a line, `read_file` for a page.

# %%
print(files.grep("passport"))
print(files.read_file("export.txt", page=2).splitlines()[-1])

# %% [markdown]
# `Offload` does this around every tool call. It does the same for an oversized user message, such as a pasted document.
#
# Source: agentcourse.agent.offload:Offload.shorten

# %%
files = Workspace("offloading")
agent = Agent(
    model,
    [export_journal, files.grep],
    system="Use your tools, then reply in one sentence.",
    middleware=[Offload(files)],
)
run = agent.run("Export my journal. Then say only: exported.")
run = agent.run("Use the grep tool to search for: passport", history=run.messages)
run

# %%
{
    "tokens in the export": estimate_tokens(text),
    "largest request": max(each.usage.input_tokens for each in run.messages),
}

# %% [markdown]
# ## Summarising: clear out what is already in
#
# Many small messages fill a window too. Here is a conversation of twelve short turns. The first holds a fact that we ask for at the end.

# %%
TURNS = [
    "My locker code is 7291. Please keep it in mind for later.",
    "On Monday I rewrote the importer, which took all day because the old one had no tests and nobody remembered it.",
    "On Tuesday it rained, so I stayed in, cleared my whole inbox, and finally answered the letter from the bank.",
    "On Wednesday I ran along the canal before work, and then sat through a long meeting about next year's budget.",
    "On Thursday the release went out on time, and afterwards the whole team had noodles at the place by the station.",
    "On Friday I helped a new colleague set up her laptop, and we found two mistakes in our own instructions.",
    "On Saturday I took the early ferry to Holm, walked round the island, and came home with a bag of apples.",
    "On Sunday I baked a pie with the apples, phoned my sister, and read half of a detective story in the bath.",
    "The next Monday I felt rested, and started on the search feature that we have been putting off since spring.",
    "The next Tuesday I got stuck on ranking, drew the problem on paper, and saw the answer on the bus home.",
    "The next Wednesday I showed the search feature to the support desk, and they asked for only one small change.",
    "What is my locker code?",
]


def converse(*middleware):
    agent = Agent(
        model, system="You listen to the user's day. Reply in at most eight words.", middleware=middleware
    )
    history = []
    for turn in TURNS:
        run = agent.run(turn, history=history, thread="diary")
        history = run.messages
    return run


# %% [markdown]
# `Summarise` looks at each request before it is sent. Past a threshold, it has the model write notes on the older turns, and sends those with the recent turns word for word. The next time, the old notes are folded into the new. In the code, `start` is how many messages the notes stand for, and `cut` is where the recent turns begin.
#
# Source: agentcourse.agent.summarise:Summarise.around_model
#
# It normally uses the model's real window. We give it a tiny one of 360 tokens, so that twelve turns are enough to watch it work. It acts at three quarters of that, 270. The notes are part of the thread, so we add checkpoints.

# %%
from agentcourse.agent import Checkpoints, Summarise

plain = converse()
folded = converse(Checkpoints("threads.db"), Summarise(files, window=360))


def sizes(run):
    return [message.usage.input_tokens for message in run.messages if message.role == "assistant"]


plot_context({"everything": sizes(plain), "summarised": sizes(folded)}, limit=270)

# %% [markdown]
# One line only climbs, and the other is a sawtooth. Each drop cost an extra model call, and threw detail away. Did the locker code survive?

# %%
print(folded.state.get("summary", (0, "No summary was needed."))[1])
print("\nWith everything:", plain.text)
print("Summarised:     ", folded.text)

# %% [markdown]
# Read the notes closely. They are a small model's work: most of the week has gone, and the rest is muddled. The locker code did not depend on them, because `Summarise` carries the user's sentences that hold digits forward word for word. The full text is also on disk, at the path that the notes give. A summary always loses something, so decide in code what must not be lost.
#
# ## Skills: a menu first, the recipe later
#
# An assistant may know fifty procedures and need one today. A **skill** is a folder with a `SKILL.md`, in a public format that Claude Code and other agents also read. Its header says when to use it. The folder may also hold scripts and reference files, which the agent opens only when the instructions send it there.

# %%
from agentcourse.files import DATA

print((DATA / "skills/weekly-review/SKILL.md").read_text())

# %% [markdown]
# Only the headers go in the system prompt. The model loads a body when it wants one. This is called **progressive disclosure**.

# %%
import shutil

from agentcourse.agent import Skills

for name in ["weekly-review", "expense-note", "meeting-prep"]:
    shutil.copytree(DATA / "skills" / name, f"skills/{name}", dirs_exist_ok=True)
skills = Skills("skills")
print(skills.menu())

# %%
Agent(model, middleware=[skills], max_steps=3).run(
    "Review my week: the release shipped, and the budget meeting dragged."
)

# %% [markdown]
# Each unused skill cost one line. A skill with a broken header is named when the folder loads, so you are not left wondering why the agent ignores it.
#
# ## Prompt caching: keep the start the same
#
# A server keeps its work on the start of a request. If the next one starts the same way, that part is quick, and hosted providers charge about a tenth for it. The match ends at the first token that differs. So it matters where you put something that changes, such as the time.

# %%
background = "Answer in at most five words, from this diary.\n" + "\n".join(TURNS[1:7])
layouts = {"time first": "It is {time}.\n{background}", "time last": "{background}\nIt is {time}."}
rows = []
for name, layout in layouts.items():
    for time in ["09:00", "17:30"]:
        usage = model.chat(
            "Which day did it rain?", system=layout.format(time=time, background=background)
        ).usage
    rows.append(
        {
            "layout": name,
            "tokens in, second call": usage.input_tokens,
            "of those, cached": usage.cached_tokens,
        }
    )
table(rows)

# %% [markdown]
# The same words in another order, and most of the second request was already paid for. (Hosted providers cache only prompts of a thousand tokens or more, so there you may see zeros.) Put the stable parts first. Notice also that a summary rewrites the start of the history, so each one empties the cache. That is why we summarise rarely, and in large steps.
#
# ## Exercises
#
# ### Exercise 08.1 · A preview (easy, 5 minutes)
#
# Return `text` unchanged if it has at most `2 * n` lines. Otherwise return its first `n` lines, then the line `[k more lines]` with the right number for `k`, then its last `n` lines. `n` is at least 1.
#
# Hint: `text.splitlines()`, two slices, and `"\n".join`.


# %%
def preview(text, n):
    # ANSWER
    lines = text.splitlines()
    if len(lines) <= 2 * n:
        return text
    return "\n".join([*lines[:n], f"[{len(lines) - 2 * n} more lines]", *lines[-n:]])
    # END


check("08.1", preview)


# %% tags=["also-right"]
def preview(text, n):
    lines = text.split("\n")
    if lines[n:-n]:
        lines[n:-n] = [f"[{len(lines[n:-n])} more lines]"]
    return "\n".join(lines)


# %% tags=["wrong"]
def preview(text, n):
    lines = text.splitlines()
    return "\n".join([*lines[:n], f"[{len(lines) - 2 * n} more lines]", *lines[-n:]])


# %% [markdown] tags=["solution"]
# **Why it works.** The start shows the format, and the end often holds the error or the total. **Usual mistake:** previewing a short text, which repeats lines.

# %% [markdown]
# ### Exercise 08.2 · Cut in a safe place (medium, 10 minutes)
#
# Return the last `keep` messages, where `keep` is at least 1. A provider rejects a tool result whose call is missing, so if the first kept message would be a tool result, keep more until it is not.
#
# Hint: Move the cut backwards while `messages[cut].role == "tool"`. One reply can have several results.


# %%
def recent(messages, keep):
    # ANSWER
    cut = max(0, len(messages) - keep)
    while cut and messages[cut].role == "tool":
        cut -= 1
    return messages[cut:]
    # END


check("08.2", recent)


# %% tags=["also-right"]
def recent(messages, keep):
    return recent(messages, keep + 1) if messages[-keep:][0].role == "tool" else messages[-keep:]


# %% tags=["wrong"]
def recent(messages, keep):
    return messages[-keep - 1 :] if messages[-keep:][0].role == "tool" else messages[-keep:]


# %% [markdown] tags=["solution"]
# **Why it works.** A call and its results stay on one side of the cut. **Usual mistake:** stepping back once, which fails only on parallel calls, and so only in production.

# %% [markdown]
# ### Exercise 08.3 · Forget old results (harder, 15 minutes)
#
# The cheapest compaction needs no model. In each request, replace the text of every tool result except the last `keep` with `[cleared]`. `keep` may be 0. The run's own transcript must stay whole.
#
# Hint: Messages and requests cannot be changed. `replace(message, text=...)` and `replace(request, messages=...)` make copies.

# %%
from dataclasses import replace

from agentcourse.agent import Middleware


class ClearOldResults(Middleware):
    def __init__(self, keep):
        self.keep = keep

    def around_model(self, run, request, call_model):
        # ANSWER
        results = [index for index, message in enumerate(request.messages) if message.role == "tool"]
        old = results[: max(0, len(results) - self.keep)]
        messages = [replace(m, text="[cleared]") if i in old else m for i, m in enumerate(request.messages)]
        return call_model(replace(request, messages=messages))
        # END


check("08.3", ClearOldResults)


# %% tags=["also-right"]
class ClearOldResults(Middleware):
    def __init__(self, keep):
        self.keep = keep

    def around_model(self, run, request, call_model):
        seen, messages = 0, []
        for message in reversed(request.messages):
            seen += bool(message.answers)
            messages.insert(0, replace(message, text="[cleared]") if message.answers and seen > self.keep else message)
        return call_model(replace(request, messages=messages))


# %% tags=["wrong"]
class ClearOldResults(Middleware):
    def __init__(self, keep):
        self.keep = keep

    def around_model(self, run, request, call_model):
        old = [message for message in request.messages if message.role == "tool"][: -self.keep]
        return call_model(replace(request, messages=[m for m in request.messages if m not in old]))


# %% [markdown] tags=["solution"]
# **Why it works.** Every call keeps a result, and the model can repeat a call if it needs the text again. **Usual mistake:** deleting the results, which leaves their calls unanswered.

# %% [markdown]
# ## Check your understanding
#
# **Offloading and summarising both shrink the context. How do they differ?**
#
# Answer: Offloading acts before text enters, is done by code and is exact. Summarising acts on what is already there, costs a model call, and may drop or bend a fact.
#
# **An agent never uses one of its skills. Where do you look first?**
#
# Answer: At the description. It is all that the model sees when it decides, so it must say when to use the skill, in words that a request would contain.
#
# ## Open challenge
#
# Hide five facts in the conversation, and count how many survive as you shrink the window. Then change the summariser's instructions, and count again.
#
# ## What we built, and what still breaks
#
# One context can now last a long time. It is still one context, and every side job leaves its clutter there. Lesson 09 gives side jobs a context of their own.
