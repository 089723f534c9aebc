# %% [markdown]
# # 06 · The harness
#
# **Goal:** grow the loop into a journal assistant with files and two kinds of memory, without changing the loop.
#
# **Level:** intermediate · **Time:** 75 minutes, of which 60 are exercises · **Cost:** free on the embedded model; about a cent on a hosted one

# %% tags=["setup"]
from agentcourse.teaching import check, fresh, setup, todo, yours
from agentcourse.ui import diagram, plot_layers, plot_messages, plot_window, table

model = setup("06")

# %% [markdown]
# For the next four lessons we build one product: an assistant that keeps a journal. You write its parts, one ability at a time, and at the end of lesson 09 they all work in one agent.
#
# The agent of lesson 02 is not up to the job. (`fresh` clears away files from an earlier try, so that you can run any cell again. It keeps a copy.)

# %%
from agentcourse import Agent, tool

page = fresh("journal.md")
entry = "Write this to journal.md: Fixed the cache bug today."
print(Agent(model, system="You keep the user's journal. Reply in one sentence.").run(entry).text)
print("Saved:", page.exists())

# %% [markdown]
# Whatever it says, nothing was saved. It has no files, it will have forgotten this by the next run, and nothing stands between it and a mistake. Files, memory and brakes all come from the **harness**, the code around the model.
#
# We could add each feature to the loop, and soon nobody could read the loop. So the loop offers **hooks**: fixed moments at which it calls your code. Each feature is a small class that uses some of them. Such a class is called **middleware**.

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
# An `around_` hook is handed the next step as a function. It can change what goes in, change what comes out, or not call it at all. What goes to the model is a **request**, with three parts: `request.system`, `request.messages` and `request.tools`.
#
# Every hook also gets the **run**, which is one turn of the agent from your prompt to its answer. `run.messages` is the transcript so far, and `run.state` is a dict for your own notes. This middleware only watches.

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
# ## Change a request
#
# ### Exercise 06.1 · Tell the model the date (easy, 3 minutes)
#
# A journal needs dates, and a model has no clock. `with_instructions(request, text)` returns a copy of a request with `text` added to its system prompt. Use it to add `Today is <date>.` to every request.
#
# Hint: Pass the copy to `call_model`, and return what that returns.

# %%
from agentcourse.agent import Middleware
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
# Now on the model. `yours` gives your answer once it has passed, and ours until then, so the lesson always runs.

# %%
today = yours("06.1", Today)("4 May 2031")
for layers in [[], [today]]:
    print(Agent(model, system="Reply in one short sentence.", middleware=layers).run("What is the date?").text)

# %% [markdown]
# ## Guard a call
#
# `around_tool` stands between the model's wish and the deed, so guards go there. The first guard that files need is a fence. The model chooses the paths, and so the paths cannot be trusted.
#
# ### Exercise 06.2 · Stay inside the folder (easy, 5 minutes)
#
# Return `True` if the relative path `path`, taken from the folder `root`, ends up inside `root`. Going up and coming back is fine. Follow symbolic links, which are files that point somewhere else.
#
# Hint: Use `Path.resolve()` and `Path.is_relative_to()`. Comparing strings has a trap: `journal-old` starts with `journal`.

# %%
from pathlib import Path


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
# A guard that says no does not call the tool. It answers in the tool's place, with `result_of`, and the model reads that like any other result.

# %%
from agentcourse.agent.run import result_of

inside = yours("06.2", is_inside)


class Fence(Middleware):
    def around_tool(self, run, call, call_tool):
        if inside("journal", str(call.arguments.get("path"))):
            return call_tool(call)
        return result_of(call, "That is outside the journal.", is_error=True)


# %%
@tool
def delete_file(path: str) -> str:
    """Delete a file."""
    return f"Deleted {path}."  # only pretends


BRIEF = "Use your tools to do what the user asks. Then reply in one short sentence."
Agent(model, [delete_file], system=BRIEF, middleware=[Fence()]).run("Delete the file ../taxes.md")

# %% [markdown]
# ### Exercise 06.3 · Break a loop (medium, 7 minutes)
#
# A stuck agent repeats one call. Let the same tool with the same arguments run at most `limit` times in a run. After that, do not run it, and return an error result with the text `REPEATED` in its place. A new run starts from zero.
#
# Hint: Keep a dict of counts in `run.state`. `str(call)` gives the name and the arguments, so it makes a good key.

# %%
from agentcourse.agent import Middleware
from agentcourse.agent.run import result_of

REPEATED = "You have made this call already. Stop, and tell the user."


class NoRepeats(Middleware):
    def __init__(self, limit):
        self.limit = limit

    def around_tool(self, run, call, call_tool):
        # ANSWER
        counts = run.state.setdefault("repeats", {})
        counts[str(call)] = counts.get(str(call), 0) + 1
        if counts[str(call)] > self.limit:
            return result_of(call, REPEATED, is_error=True)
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
# Here is a tool that invites a loop. The picture has a row for each model call, and shows the messages that it was sent. An error is red.


# %%
@tool
def back_up(folder: str) -> str:
    """Back up a folder."""
    return "The server is busy. Call back_up again."


patient = Agent(model, [back_up], system=BRIEF, middleware=[yours("06.3", NoRepeats)(1)], max_steps=4)
stuck = patient.run("Back up the folder journal, and keep trying until it works.")
plot_messages(stuck.messages)
stuck.text

# %% [markdown]
# The model made the same call again, met your guard, and stopped. Its last words only echo the error, but the tool ran once. The picture shows something else too: every call is sent all that came before it.
#
# ## Files
#
# Middleware can also bring tools: whatever is in its `tools` list joins the agent's own. `tool(self.read_file)` makes a tool from a method, as `@tool` does from a function.
#
# ### Exercise 06.4 · File tools (medium, 12 minutes)
#
# Write three methods. The model reads what they return, so keep to these words.
#
# - `locate` returns the full path of `path` in the folder. If that lies outside, it raises `CourseError`. Both tools go through it.
# - `read_file` returns the file's text. If there is no such file, it raises `CourseError("There is no file <path>.")`.
# - `append_file` adds `text` and a line break to the end of the file, making the file and its folders if need be. It returns `Added to <path>.`
#
# Hint 1: `locate` is your test from 06.2, with a `raise`. The loop turns any error in a tool into a result for the model.
#
# Hint 2: `file.parent.mkdir(parents=True, exist_ok=True)` makes the folders, and `file.open("a", encoding="utf-8")` opens a file for adding.

# %%
from pathlib import Path

from agentcourse import tool
from agentcourse.agent import Middleware
from agentcourse.errors import CourseError


class Files(Middleware):
    def __init__(self, root):
        self.root = Path(root).resolve()
        self.tools = [tool(self.read_file), tool(self.append_file)]

    def locate(self, path):
        # ANSWER
        file = (self.root / path).resolve()
        if not file.is_relative_to(self.root):
            raise CourseError(f"{path} is outside the folder.")
        return file
        # END

    def read_file(self, path: str) -> str:
        """Read a text file."""
        # ANSWER
        file = self.locate(path)
        if not file.is_file():
            raise CourseError(f"There is no file {path}.")
        return file.read_text(encoding="utf-8")
        # END

    def append_file(self, path: str, text: str) -> str:
        """Add a line to the end of a file."""
        # ANSWER
        file = self.locate(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("a", encoding="utf-8") as opened:
            opened.write(text + "\n")
        return f"Added to {path}."
        # END


check("06.4", Files)


# %% tags=["also-right"]
class Files(Files):
    def append_file(self, path: str, text: str) -> str:
        """Add a line to the end of a file."""
        before = self.read_file(path) if self.locate(path).exists() else ""
        self.locate(path).parent.mkdir(parents=True, exist_ok=True)
        self.locate(path).write_text(f"{before}{text}\n", encoding="utf-8")
        return "Added to " + path + "."


# %% tags=["wrong"]
class Files(Files):
    def locate(self, path):
        if ".." in path:
            raise CourseError("No.")
        return self.root / path


# %% [markdown] tags=["solution"]
# **Why it works.** Every path passes one checkpoint, so a third tool cannot forget the rule. **Usual mistake:** letting Python's own `FileNotFoundError` through, which shows the model your whole directory path.

# %%
MyFiles = yours("06.4", Files)
KEEPER = "You keep the user's journal. Use your tools, then reply in one sentence."
Agent(model, system=KEEPER, middleware=[MyFiles(fresh("journal"))]).run(entry)

# %% [markdown]
# The library's version is `Workspace`. It starts as yours does:
#
# Source: agentcourse.agent.workspace:Workspace.locate
#
# It brings six tools, among them `grep`, which finds the lines that hold some text.

# %% tags=["files"]
from agentcourse.agent import Workspace
from agentcourse.teaching import fresh

files = Workspace(fresh("journal"))
keeper = Agent(
    model, middleware=[files], system="You keep the user's journal. Use your tools, then reply in one sentence."
)
keeper.run("Write this to journal.md: Fixed the cache bug today.")

# %% [markdown]
# Are six tools better than your two? We log two days with each, a new conversation every day, and then look at the file.

# %%
DAYS = ["Fixed the cache bug today.", "Took the ferry to Holm."]


def two_days(kind):
    folder = kind(fresh("two-days"))
    agent = Agent(model, system=KEEPER, middleware=[folder])
    tokens = sum(agent.run(f"Write this to journal.md: {day}").usage.tokens for day in DAYS)
    left = "".join(page.read_text(encoding="utf-8") for page in folder.root.glob("journal.md"))
    return {"tools": ", ".join(agent.tools), "journal.md afterwards": left.strip(), "tokens": tokens}


table([two_days(Workspace), two_days(MyFiles)])

# %% [markdown]
# With six tools, the embedded model chose `write_file`, and the second day wiped out the first. Your two tools cannot make that mistake, and they take about half the tokens. The choice of tools is part of the harness: offer the ones that fit the job.
#
# ## A persona, and a tool of your own
#
# The system prompt is harness too. It sets the **persona**, the voice in which the agent speaks, while the tools set what is possible. This mood tool is a word list, but the model would use a trained classifier in just the same way.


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
for persona in ["a pirate", "an English butler, who begins every reply with 'Very good, madam'"]:
    voice = Agent(model, system=f"You are {persona}. Stay in character. Reply in at most 25 words.")
    print(f"{persona}:\n  {voice.run('Cheer me up about that.', history=rated.messages).text}")

# %% [markdown]
# The conversation and the request were the same, and one sentence of system prompt changed the voice. Products use this for a house style, or to keep an assistant on its subject.
#
# ## Short-term memory: threads
#
# In lesson 02 we passed the history by hand, and it died with the kernel. A **thread** is a conversation with a name: `agent.run(prompt, thread="monday")` puts that name in `run.thread`. A **checkpointer** is middleware that saves a thread as it grows, and loads it when the name comes up again.
#
# ### Exercise 06.5 · A checkpointer (medium, 8 minutes)
#
# Keep each thread in the file `self.file(run)`. After every message, save the pair `(run.messages, run.state)`. Before a run, load both if the file exists. `SAVED.dump_json(pair)` turns the pair into bytes, and `SAVED.validate_json(data)` turns them back.
#
# Hint: `Path` has `exists()`, `read_bytes()` and `write_bytes()`. To load, assign to `run.messages` and `run.state`.

# %%
from pathlib import Path
from urllib.parse import quote

from pydantic import TypeAdapter

from agentcourse.agent import Middleware
from agentcourse.models import Message

SAVED = TypeAdapter(tuple[list[Message], dict])


class Threads(Middleware):
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)

    def file(self, run):
        return self.folder / f"{quote(run.thread, safe='')}.json"  # a name may hold a slash

    def before_agent(self, run):
        # ANSWER
        if self.file(run).exists():
            run.messages, run.state = SAVED.validate_json(self.file(run).read_bytes())
        # END

    def on_message(self, run, message):
        # ANSWER
        self.file(run).write_bytes(SAVED.dump_json((run.messages, run.state)))
        # END


check("06.5", Threads)


# %% tags=["also-right"]
class Threads(Middleware):
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(exist_ok=True)

    def before_agent(self, run):
        for file in self.folder.glob(run.thread.encode().hex()):
            messages, state = SAVED.validate_json(file.read_bytes())
            run.messages[:] = messages
            run.state.update(state)

    def on_message(self, run, message):
        (self.folder / run.thread.encode().hex()).write_bytes(SAVED.dump_json((run.messages, run.state)))


# %% tags=["wrong"]
class Threads(Threads):
    def on_message(self, run, message):
        if message.role == "assistant" and not message.tool_calls:
            super().on_message(run, message)


# %% [markdown] tags=["solution"]
# **Why it works.** The file is complete after every message, so a crash loses one step at most. **Usual mistake:** saving only at the end, which a crash never reaches.

# %% [markdown]
# Each call of `companion()` makes a new agent, which shares only the folder with the last.

# %%
MyThreads = yours("06.5", Threads)


def companion(*more):
    return Agent(model, system="Reply in one short sentence.", middleware=[MyThreads("threads"), *more])


fresh("threads")
companion().run("I am Noor, and today I feel proud.", thread="monday")
for thread in ["monday", "tuesday"]:
    print(f"{thread}: {companion().run('What is my name?', thread=thread).text}")

# %% [markdown]
# Monday knows the name, and Tuesday is another conversation. The library's checkpointer, `Checkpoints("threads.db")`, does the same in a SQLite database. It also keeps two programs from writing to one thread at once.
#
# ## Long-term memory: a file
#
# A thread remembers one conversation. Some facts should reach them all. The model decides what is worth keeping and saves it with a tool, and the harness puts it in front of the model ever after.

# %% tags=["diagram"]
diagram(
    """
*Wednesday's / thread | memory.md | *Thursday's / thread
                      | @You      |
""",
    "Wednesday's > memory.md: remember",
    "memory.md > Thursday's: system prompt",
    "You > memory.md: read, correct",
)

# %% [markdown]
# ### Exercise 06.6 · Memory (medium, 10 minutes)
#
# - `facts` returns the file's lines as a list, which is empty if there is no file yet.
# - `remember` adds the line `- <fact>`, unless it is there already, and returns `Saved.`
# - `before_agent` puts the facts in `run.state`, so that the system prompt stays the same all through a run.
# - `around_model` adds `KNOWN` and those facts to the system prompt, one to a line. With no facts, it adds nothing.
#
# Hint: `"\n".join([KNOWN, *facts])` is the text to add, and you used `with_instructions` in 06.1.

# %%
from pathlib import Path

from agentcourse import tool
from agentcourse.agent import Middleware
from agentcourse.agent.middleware import with_instructions

KNOWN = "What you know about the user:"


class Facts(Middleware):
    def __init__(self, path):
        self.path = Path(path)
        self.tools = [tool(self.remember)]

    def facts(self):
        # ANSWER
        return self.path.read_text(encoding="utf-8").splitlines() if self.path.exists() else []
        # END

    def remember(self, fact: str) -> str:
        """Save a lasting fact about the user for later conversations."""
        # ANSWER
        if f"- {fact}" not in self.facts():
            with self.path.open("a", encoding="utf-8") as opened:
                opened.write(f"- {fact}\n")
        return "Saved."
        # END

    def before_agent(self, run):
        # ANSWER
        run.state["facts"] = self.facts()
        # END

    def around_model(self, run, request, call_model):
        # ANSWER
        if run.state["facts"]:
            request = with_instructions(request, "\n".join([KNOWN, *run.state["facts"]]))
        return call_model(request)
        # END


check("06.6", Facts)


# %% tags=["also-right"]
class Facts(Facts):
    def remember(self, fact: str) -> str:
        """Save a lasting fact about the user for later conversations."""
        self.path.write_text("\n".join(dict.fromkeys([*self.facts(), "- " + fact])), encoding="utf-8")
        return "Saved."


# %% tags=["wrong"]
class Facts(Facts):
    def remember(self, fact: str) -> str:
        """Save a lasting fact about the user for later conversations."""
        self.path.write_text(f"- {fact}\n", encoding="utf-8")
        return "Saved."


# %% [markdown] tags=["solution"]
# **Why it works.** The file belongs to no thread, so every thread sees it. **Usual mistake:** writing over the file, so that each fact drives out the last.

# %%
MyFacts = yours("06.6", Facts)
memory = MyFacts(fresh("memory.md", "threads"))
companion(memory).run("Use the remember tool to save this: I am allergic to cats.", thread="wednesday")
print(memory.facts())
companion(memory).run("Which animal should I avoid?", thread="thursday").text

# %% [markdown]
# Thursday was a new thread, and it knew. The library calls this `Memory`:
#
# Source: agentcourse.agent.memory:Memory.around_model
#
# ## A plan that you can see
#
# On a long job a model loses track of what is left. The cure is a tool that does nothing but keep a list. Writing the list puts the plan among the model's latest messages, and in front of you. The plan belongs to one thread, so it goes in `run.state`. Inside a tool, `current.get()` gives the run and the call that the tool is serving.
#
# ### Exercise 06.7 · A plan (medium, 8 minutes)
#
# Keep the plan in `run.state["plan"]`, as a dict from each step to whether it is done. Both tools return `self.show(plan)`.
#
# - `show` gives a line for each step, such as `1. [x] Shop` for one that is done and `2. [ ] Cook` for one that is not.
# - `write_plan` replaces the plan. Nothing is done yet.
# - `tick` marks the step with that number as done. If there is none, it raises `CourseError("There is no step <number>.")`.
#
# Hint: `dict.fromkeys(steps, False)` makes the plan, and `list(plan)[number - 1]` finds a step. Mind the number 0, and a tick before there is any plan.

# %%
from agentcourse import tool
from agentcourse.agent import Middleware
from agentcourse.agent.run import current
from agentcourse.errors import CourseError


class Plan(Middleware):
    def __init__(self):
        self.tools = [tool(self.write_plan), tool(self.tick)]

    def show(self, plan):
        # ANSWER
        lines = [f"{n}. [{'x' if plan[step] else ' '}] {step}" for n, step in enumerate(plan, 1)]
        return "\n".join(lines)
        # END

    def write_plan(self, steps: list[str]) -> str:
        """Write down the steps of a job."""
        # ANSWER
        run, _ = current.get()
        run.state["plan"] = dict.fromkeys(steps, False)
        return self.show(run.state["plan"])
        # END

    def tick(self, number: int) -> str:
        """Mark one step of the plan as done."""
        # ANSWER
        run, _ = current.get()
        plan = run.state.get("plan", {})
        if not 1 <= number <= len(plan):
            raise CourseError(f"There is no step {number}.")
        plan[list(plan)[number - 1]] = True
        return self.show(plan)
        # END


check("06.7", Plan)


# %% tags=["also-right"]
class Plan(Plan):
    def tick(self, number: int) -> str:
        """Mark one step of the plan as done."""
        plan = current.get()[0].state.setdefault("plan", {})
        for place, step in enumerate(plan, 1):
            if place == number:
                plan[step] = True
                return self.show(plan)
        raise CourseError(f"There is no step {number}.")


# %% tags=["wrong"]
class Plan(Plan):
    def tick(self, number: int) -> str:
        """Mark one step of the plan as done."""
        return super().tick(number or 2)


# %% [markdown] tags=["solution"]
# **Why it works.** Every change shows the whole plan again, so it is never far back in the transcript. **Usual mistake:** keeping the plan on `self`, where all threads share it.

# %%
layers = [MyThreads(fresh("threads")), yours("06.7", Plan)()]
planner = Agent(model, system="Keep the user's plan with your tools. Then reply in one short sentence.", middleware=layers)
planner.run("Write a plan for my evening: do the laundry, call my sister, pack for Friday.", thread="evening")
planner.run("Use the tick tool on step 2.", thread="evening")

# %% [markdown]
# The library calls this `Todos`.
#
# ## All together
#
# Here is the journal assistant so far, made of your parts.


# %%
def journal_agent():
    layers = [MyThreads("threads"), today, MyFiles("journal"), MyFacts("memory.md")]
    return Agent(model, system=JOURNAL, middleware=layers)


JOURNAL = "You keep the user's journal in journal.md. Use your tools, then reply in one sentence."
plot_layers(journal_agent())

# %% [markdown]
# The layers wrap one another like an onion. A request goes in through each, from the first in the list to the last, and the reply comes back out the other way. That is the one piece of machinery that you have not yet written.
#
# ### Exercise 06.8 · The onion (harder, 8 minutes)
#
# Each of `hooks` is a function `hook(value, call_next)`. Return one function of `value` that calls the first hook, whose `call_next` calls the second, and so on. The last one's `call_next` is `innermost`.
#
# Hint 1: With no hooks, the answer is `innermost`. Otherwise, first build the onion of all the hooks but the first.
#
# Hint 2: `rest = onion(hooks[1:], innermost)`. Now return a function that calls `hooks[0](value, rest)`.


# %%
def onion(hooks, innermost):
    # ANSWER
    if not hooks:
        return innermost
    rest = onion(hooks[1:], innermost)
    return lambda value: hooks[0](value, rest)
    # END


check("06.8", onion)


# %% tags=["also-right"]
def onion(hooks, innermost):
    from functools import partial

    for hook in reversed(hooks):
        innermost = partial(lambda hook, inner, value: hook(value, inner), hook, innermost)
    return innermost


# %% tags=["wrong"]
def onion(hooks, innermost):
    if not hooks:
        return innermost
    rest = onion(hooks[:-1], innermost)
    return lambda value: hooks[-1](value, rest)


# %% [markdown] tags=["solution"]
# **Why it works.** Each layer knows only the next, so layers can be added in any number. **Usual mistake:** making lambdas in a loop, where they all end up sharing the last hook.

# %%
def dated(question, ask):
    return ask(f"Today is 4 May 2031. {question}")


def loud(question, ask):
    return ask(question).upper()


yours("06.8", onion)([loud, dated], lambda question: model.chat(question).text)("What is the month? One word.")

# %% [markdown]
# The loop does the same with `around_model` and with `around_tool`:
#
# Source: agentcourse.agent.loop:Agent.through
#
# ## Measure it
#
# We tell an agent two things, in one thread. Then a new agent, as after a restart, gets four questions. Each needs another layer.

# %%
TOLD = ["Add to my journal: Fixed the cache bug.", "Use the remember tool to save this: I am allergic to cats."]
ASKED = [
    ("Which bug did I mention?", "monday"),
    ("Which year is it?", "tuesday"),
    ("Read journal.md. What did I fix?", "wednesday"),
    ("Which animal should I avoid?", "thursday"),
]


def interview(make_agent):
    fresh("journal", "threads", "memory.md")
    for prompt in TOLD:
        make_agent().run(prompt, thread="monday")
    return [make_agent().run(question, thread=thread).text for question, thread in ASKED]


# %%
before = interview(lambda: Agent(model, system="You keep the user's journal. Reply in one sentence."))
after = interview(journal_agent)
table({"question": q, "bare loop": a, "your harness": b} for (q, _), a, b in zip(ASKED, before, after, strict=True))

# %% [markdown]
# On the embedded model the bare loop gets none of the four, and makes up every answer. With your layers, the same model gets all four.
#
# Abilities have a price. Every tool's description and every added instruction is sent with every request. `Spy` is the innermost layer, so it sees a request as the model will.


# %%
class Spy(Middleware):
    def around_model(self, run, request, call_model):
        self.request = request
        return Message("assistant", "Seen.")  # the model is never asked


def first_request(*layers):
    Agent(model, system=JOURNAL, middleware=[*layers, spy := Spy()]).run("Hello")
    return spy.request


growing = {"bare": [], "+ Today": [today], "+ Files": [today, MyFiles("journal")]}
growing["+ Facts"] = [*growing["+ Files"], MyFacts("memory.md")]
plot_window({name: first_request(*layers) for name, layers in growing.items()})

# %% [markdown]
# ## The library's assembly
#
# An agent with files, a plan, memory and helpers of its own is often called a **deep agent**. `deep_agent` is an `Agent` with the library's middleware. You have met half of its layers, and will write the rest in the next three lessons.
#
# Source: agentcourse.agent.deep:deep_agent
#
# Frameworks offer this same assembly. In LangChain's DeepAgents, the function is `create_deep_agent`, threads need a `checkpointer`, and lesson 07's approvals are `interrupt_on`. It also keeps a *harness profile* for each model, because the prompt and tools that suit one model can hinder another. Here that would be a dict of `deep_agent` arguments for each `model.name`.

# %%
from agentcourse import deep_agent

Workspace(fresh("deep")).write_file("journal.md", "Fixed the cache bug today.")
deep_agent(model, workspace="deep").run("Read journal.md and tell me what I fixed.")

# %% [markdown]
# ## Check your understanding
#
# **"Never touch files outside the journal folder" is in the system prompt. Why check paths in code as well?**
#
# Answer: A prompt makes a behaviour likely, and code makes the alternative impossible. You want the second for anything that you could not undo.
#
# **Why does `Threads` come before `Facts` in the list?**
#
# Answer: `Threads.before_agent` replaces `run.state` with the saved one. If it ran second, it would throw away the facts that had just been read, and an old thread would never learn a new one.
#
# **Why not keep everything in long-term memory?**
#
# Answer: It is sent with every request in every thread. You pay for it each time, and an old or wrong fact keeps steering the model until someone removes it.
#
# ## Open challenge
#
# Write middleware that commits the journal to git after each run, with the prompt as the message. Which hook do you need?
#
# ## What we built, and what still breaks
#
# You wrote file tools, a checkpointer, a memory and two guards, and the loop did not change. The agent can act and remember. It also acts the moment that it decides to, which is fine for a journal entry and bad for an email. Lesson 07 puts a person in the loop.
#
# ## Read next
#
# - [Custom middleware](https://docs.langchain.com/oss/python/langchain/middleware/custom), in LangChain's documentation: the same hooks under other names.
# - [SWE-agent](https://arxiv.org/abs/2405.15793) (Yang and others, 2024): how much the design of its file tools changes what one model can do.
# - [MemGPT](https://arxiv.org/abs/2310.08560) (Packer and others, 2023): a model that moves facts between its prompt and a store.
