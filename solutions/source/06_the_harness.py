# %% [markdown]
# # 06 · The harness
#
# **Goal:** grow the loop into a journal assistant with files, a plan and two kinds of memory, without changing the loop.
#
# **Level:** intermediate · **Time:** 60 minutes · **Cost:** free on the embedded model; about a cent on a hosted one

# %% tags=["setup"]
from agentcourse.teaching import check, setup, todo
from agentcourse.ui import diagram

model = setup("06")

# %% [markdown]
# For the next four lessons we build one product: an assistant that keeps a journal. The agent of lesson 02 is not up to it.

# %%
from pathlib import Path

from agentcourse import Agent, tool

entry = "Write this to journal.md: Fixed the cache bug today."
print(Agent(model, system="You keep the user's journal. Reply in one sentence.").run(entry).text)
print("Files on disk:", list(Path().iterdir()))

# %% [markdown]
# Whatever it says, nothing was saved. It has no files, it will have forgotten this by the next run, and nothing stands between it and a mistake. Files, memory and brakes all come from the **harness**, the code around the model.
#
# We could add each feature to the loop, and soon nobody could read the loop. So the loop offers a few **hooks**, and each feature is a small class that uses them. Such a class is called **middleware**.

# %% tags=["diagram"]
diagram(
    """
before_agent | around_model | *Model
after_agent  | around_tool  | Tool
""",
    "before_agent > around_model",
    "around_model > Model",
    "Model > around_model",
    "around_model > around_tool: calls",
    "around_tool > around_model: results",
    "around_tool > Tool",
    "Tool > around_tool",
    "around_model > after_agent: answer",
)

# %% [markdown]
# ## Hooks
#
# Source: agentcourse.agent.middleware:Middleware
#
# An `around_` hook is handed the next step as a function. It can change what goes in, change what comes out, or not call it at all. It also gets the `run`: `run.messages` is the transcript so far, and `run.state` is a dict for whatever must last as long as the run. This middleware only watches.

# %%
from agentcourse.agent import Middleware


class Narrator(Middleware):
    def before_agent(self, run):
        print("starting")

    def around_model(self, run, request, call_model):
        print("asking the model; messages so far:", len(request.messages))
        return call_model(request)

    def around_tool(self, run, call, call_tool):
        print("running", call)
        return call_tool(call)


# %% [markdown]
# We need a tool to watch. A model sees tokens, so it is bad at counting words, and Python is good at it.


# %%
@tool
def word_count(text: str) -> int:
    """Count the words in a text."""
    return len(text.split())


Agent(model, [word_count], middleware=[Narrator()]).run("Count the words in: Fixed the cache bug today").text

# %% [markdown]
# ## Files
#
# Middleware can also bring tools. `Workspace` brings six, all confined to one folder.

# %% tags=["files"]
from agentcourse.agent import Workspace

files = Workspace("journal")
keeper = Agent(
    model, middleware=[files], system="You keep the user's journal. Use your tools, then reply in one sentence."
)
keeper.run("Write this to journal.md: Fixed the cache bug today.")

# %%
print([each.name for each in files.tools])
print(files.grep("cache"))

# %% [markdown]
# The model chooses the paths, so the paths cannot be trusted. Every file tool starts here:
#
# Source: agentcourse.agent.workspace:Workspace.locate

# %%
from agentcourse.errors import CourseError

try:
    files.read_file("../../../.env")
except CourseError as error:
    print(error)

# %% [markdown]
# Two more details matter on real files. File calls in one reply run in order, so a read sees the write before it. And whatever a write replaces is copied to `.agent/replaced/`, because models often overwrite a file that they meant to add to.
#
# ## A persona, and a tool of your own
#
# The system prompt is harness too. It sets the voice, while the tools set what is possible. This mood tool is a word list, but the model would use a trained classifier in just the same way.


# %%
@tool
def mood(entry: str) -> str:
    """Rate the mood of a journal entry."""
    words = set(entry.lower().replace(".", " ").replace(",", " ").split())
    score = len(words & {"glad", "proud", "relieved", "happy"}) - len(
        words & {"tired", "worried", "stuck", "sad"}
    )
    return "bright" if score > 0 else "low" if score < 0 else "even"


rater = Agent(model, [mood], system="Use the mood tool on each entry. Then give its result in one sentence.")
rated = rater.run("Entry: Tired, and still stuck on the release.")
rated

# %% [markdown]
# The same conversation, carried on by two personas:

# %%
for persona in ["a pirate, with plenty of arr and matey", "a very formal butler"]:
    voice = Agent(model, [mood], system=f"Talk like {persona}. One sentence.")
    print(voice.run("Cheer me up.", history=rated.messages).text)

# %% [markdown]
# ## A plan that you can see
#
# On a long job a model loses track of what is left. `Todos` gives it a tool that does nothing but keep a list. Writing the list puts the plan in the model's recent context, and in front of you.

# %%
from agentcourse.agent import Todos

planner = Agent(
    model, middleware=[Todos()], system="Call write_todos once with the steps. Then reply in one sentence."
)
planner.run("Plan my evening: do the laundry, call my sister, pack for Friday.").state.get("todos")

# %% [markdown]
# ## Short-term memory: threads
#
# In lesson 02 we passed the history by hand, and it died with the kernel. A **checkpointer** saves each message to SQLite as it arrives, under the name of a **thread**, and loads that thread in `before_agent`.

# %%
from agentcourse.agent import Checkpoints


def companion(*more):
    return Agent(model, system="Reply in one short sentence.", middleware=[Checkpoints("threads.db"), *more])


companion().run("I am Noor, and today I feel proud.", thread="monday").text

# %% [markdown]
# Each call of `companion()` makes a new agent, which shares only the file with the last.

# %%
for thread in ["monday", "tuesday"]:
    print(f"{thread}: {companion().run('What is my name?', thread=thread).text}")

# %% [markdown]
# Monday's conversation is on disk, so it outlives the kernel. To see that, restart the kernel, change the setup cell to `setup("06", fresh=False)` so that it returns to this folder, and run only that cell and this one.

# %%
from agentcourse import Agent
from agentcourse.agent import Checkpoints

Agent(model, middleware=[Checkpoints("threads.db")]).resume("monday")

# %% [markdown]
# ## Long-term memory: a file
#
# A thread remembers one conversation. Some facts should reach them all. `Memory` adds a `remember` tool that writes to a Markdown file, and puts that file in every system prompt.
#
# Source: agentcourse.agent.memory:Memory.around_model

# %%
from agentcourse.agent import Memory

memory = Memory("memory.md")
companion(memory).run("Use the remember tool to save this: I am allergic to cats.", thread="wednesday")
print(memory.facts())

# %%
companion(memory).run("Which animal should I avoid?", thread="thursday").text

# %% [markdown]
# That was a new thread. Because the memory is a plain file, you can read it and correct it.
#
# ## All together
#
# An agent with files, a plan, memory and subagents is often called a **deep agent**. `deep_agent` is an `Agent` with that middleware. You have met half of this list; the next three lessons explain the rest.
#
# Source: agentcourse.agent.deep:deep_agent

# %% tags=["deep"]
from agentcourse import deep_agent

deep_agent(model, workspace="journal").run("Read journal.md and tell me what I fixed.")

# %% [markdown]
# We began with no file on disk. The same model and the same loop now write one and read it back.
#
# Frameworks sell this same assembly. In LangChain's DeepAgents, the function is `create_deep_agent`, threads need a `checkpointer`, and lesson 07's approvals are `interrupt_on`. It also keeps a *harness profile* for each model, because the prompt and tools that suit one model can hinder another. Here that would be a dict of `deep_agent` arguments for each `model.name`.
#
# ## Exercises
#
# ### Exercise 06.1 · Tell the model the date (easy, 5 minutes)
#
# A journal needs dates, and a model has no clock. Add `Today is <date>.` to the system prompt of every request, and keep what was there.
#
# Hint: `with_instructions(request, text)` returns a changed copy. Pass that to `call_model`, and return what it returns.

# %%
from agentcourse.agent.middleware import with_instructions


class Today(Middleware):
    def __init__(self, date):
        self.date = date

    def around_model(self, run, request, call_model):
        # ANSWER
        return call_model(with_instructions(request, f"Today is {self.date}."))
        # END


check("06.1", Today)


# %% tags=["also-right"]
class Today(Middleware):
    def __init__(self, date):
        self.line = f"Today is {date}. "

    def around_model(self, run, request, call_model):
        from dataclasses import replace

        return call_model(replace(request, system=self.line + request.system))


# %% tags=["wrong"]
class Today(Middleware):
    def __init__(self, date):
        self.date = date

    def around_model(self, run, request, call_model):
        with_instructions(request, f"Today is {self.date}.")
        return call_model(request)


# %% [markdown] tags=["solution"]
# **Why it works.** The request is built afresh at each step, so the line appears once in each. **Usual mistake:** dropping the copy that `with_instructions` returns.

# %% [markdown]
# ### Exercise 06.2 · Stay inside the folder (medium, 10 minutes)
#
# Return `True` if the relative path `path`, taken from the folder `root`, ends up inside `root`. Going up and coming back is fine. Follow symbolic links.
#
# Hint: Use `Path.resolve()` and `Path.is_relative_to()`. Comparing strings has a trap: `journal-old` starts with `journal`.


# %%
def is_inside(root, path):
    # ANSWER
    return Path(root, path).resolve().is_relative_to(Path(root).resolve())
    # END


check("06.2", is_inside)


# %% tags=["also-right"]
def is_inside(root, path):
    import os

    home = os.path.realpath(root)
    return os.path.commonpath([home, os.path.realpath(os.path.join(root, path))]) == home


# %% tags=["wrong"]
def is_inside(root, path):
    return str(Path(root, path).resolve()).startswith(str(Path(root).resolve()))


# %% [markdown] tags=["solution"]
# **Why it works.** It asks where the path really leads, links included. **Usual mistakes:** searching for `..`, which misses links and refuses harmless paths, and `startswith`.

# %% [markdown]
# ### Exercise 06.3 · Break a loop (harder, 15 minutes)
#
# A stuck agent repeats one call. Let the same tool with the same arguments run at most `limit` times in a run. After that, do not run it, and return `result_of(call, "your words", is_error=True)` in its place. A new run starts from zero.
#
# Hint: Count in `run.state`. `str(call)` gives the name and the arguments.

# %%
from agentcourse.agent.run import result_of


class NoRepeats(Middleware):
    def __init__(self, limit):
        self.limit = limit

    def around_tool(self, run, call, call_tool):
        # ANSWER
        counts = run.state.setdefault("repeats", {})
        counts[str(call)] = counts.get(str(call), 0) + 1
        if counts[str(call)] > self.limit:
            return result_of(call, "You have made this call already. Try something else.", is_error=True)
        return call_tool(call)
        # END


check("06.3", NoRepeats)


# %% tags=["also-right"]
class NoRepeats(Middleware):
    def __init__(self, limit):
        self.limit = limit

    def around_tool(self, run, call, call_tool):
        same = [each for each in run.calls if (each.name, each.arguments) == (call.name, call.arguments)]
        return call_tool(call) if len(same) <= self.limit else result_of(call, "Stop.", is_error=True)


# %% tags=["wrong"]
class NoRepeats(Middleware):
    def __init__(self, limit):
        self.limit, self.seen = limit, []

    def around_tool(self, run, call, call_tool):
        self.seen.append(str(call))
        return call_tool(call) if self.seen.count(str(call)) <= self.limit else result_of(call, "Stop.", is_error=True)


# %% [markdown] tags=["solution"]
# **Why it works.** The refusal is an ordinary result, so the model can change course. **Usual mistake:** counting on `self`, which outlives the run and blocks tomorrow's honest call.

# %% [markdown]
# ## Check your understanding
#
# **"Never touch files outside the journal folder" is in the system prompt. Why check paths in code as well?**
#
# Answer: A prompt makes a behaviour likely, and code makes the alternative impossible. You want the second for anything that you could not undo.
#
# **Why not keep everything in long-term memory?**
#
# Answer: It is sent with every request in every thread. You pay for it each time, and an old or wrong fact keeps steering the model until someone removes it.
#
# ## Open challenge
#
# Write middleware that commits the workspace to git after each run, with the prompt as the message. Which hook do you need?
#
# ## What we built, and what still breaks
#
# The agent can act and remember. It also acts the moment that it decides to, which is fine for a journal entry and bad for an email. Lesson 07 puts a person in the loop.
