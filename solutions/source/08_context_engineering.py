# %% [markdown]
# # 08 · Context engineering
#
# **Goal:** keep a long run small, by offloading, summarising, loading skills on demand and caching.
#
# **Level:** advanced · **Time:** 80 minutes, of which 65 are exercises · **Cost:** free on the embedded model; about two cents on a hosted one

# %% tags=["setup"]
from agentcourse.teaching import check, fresh, mine, setup, todo, yours
from agentcourse.ui import diagram, plot_context, plot_layers, plot_window, table

model = setup("08")

# %% [markdown]
# The journal assistant gets a tool that exports three years of entries, which we make up here.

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
# All that a model is sent in one call is its **context**, and the most that it can take is its **context window**. We run the embedded model with a window of 8,192 tokens. To see what lesson 07's agent would send after an export, we let a scripted model ask for one. It keeps the requests that it gets.

# %%
from agentcourse.models import ScriptedModel, call


def requests_with(*layers):
    staged = ScriptedModel(call("export_journal"), "Exported.")
    Agent(staged, [export_journal], middleware=layers).run("Export my journal.")
    return staged.requests


plot_window(requests_with(), limit=8192)

# %% [markdown]
# The second call does not fit, so the run would end there.
#
# A hosted model has room, and you still do not want it. You pay for those tokens again at every later step. And models get worse at finding and using a fact as the text around it grows, long before the window is full. This is called **context rot**. So treat the context as a budget, shared by the system prompt, the tool descriptions, the history and the results. Deciding what goes in it is **context engineering**.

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
# To **offload** a result is to save it in a file, show the model a little of it, and say where the rest is. That takes three pieces: a preview, the middleware, and a way to get at the rest. As before, do the exercises in the order of the page.
#
# ### Exercise 08.1 · A preview (easy, 4 minutes)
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

# %%
my_preview = yours("08.1", preview)
print(my_preview(export_journal(), 2))

# %% [markdown]
# ### Exercise 08.4 · Offload (medium, 8 minutes)
#
# Run the call. If `estimate_tokens` of the result's text is at most `limit`, return the result as it is. Otherwise save the text in the folder, under `name_for(text)`. Then return a copy of the result whose text is `POINTER`, filled in with a preview (`n` is 2) and that name.
#
# Hint: `replace(result, text=POINTER.format(..., ...))`. The preview function is `self.preview`.

# %%
from dataclasses import replace
from pathlib import Path

from agentcourse.agent import Middleware
from agentcourse.models.messages import digest, estimate_tokens

POINTER = "{}\n[Too long to show. All of it is in {}. Search it with grep.]"


def name_for(text):
    return f"{digest(text)[:8]}.txt"  # the same text always gets the same name


class Offloader(Middleware):
    def __init__(self, folder, limit, preview):
        self.folder, self.limit, self.preview = Path(folder), limit, preview
        self.folder.mkdir(parents=True, exist_ok=True)

    def around_tool(self, run, call, call_tool):
        # ANSWER
        result = call_tool(call)
        if estimate_tokens(result.text) <= self.limit:
            return result
        name = name_for(result.text)
        (self.folder / name).write_text(result.text, encoding="utf-8")
        return replace(result, text=POINTER.format(self.preview(result.text, 2), name))
        # END


check("08.4", Offloader)


# %% tags=["also-right"]
class Offloader(Offloader):
    def around_tool(self, run, call, call_tool):
        text = (result := call_tool(call)).text
        if estimate_tokens(text) > self.limit:
            Path(self.folder, name_for(text)).write_bytes(text.encode())
            text = POINTER.format(self.preview(text, 2), name_for(text))
        return replace(result, text=text)


# %% tags=["wrong"]
class Offloader(Offloader):
    def around_tool(self, run, call, call_tool):
        text = (result := call_tool(call)).text
        if estimate_tokens(text) > self.limit:
            text = POINTER.format(self.preview(text, 2), name_for(text))
        return replace(result, text=text)


# %% [markdown] tags=["solution"]
# **Why it works.** The text never enters the transcript, so no later call pays for it. **Usual mistake:** a pointer to a file that was never written.

# %%
MyOffloader = yours("08.4", Offloader)
offloader = MyOffloader("journal", 500, my_preview)
plot_window({"as it was": requests_with()[1], "offloaded": requests_with(offloader)[1]}, limit=8192)

# %% [markdown]
# It fits, and the model can see only four days out of 1,095. Nothing is lost as long as it has a way to search the rest.
#
# ### Exercise 08.5 · Search the files (medium, 8 minutes)
#
# Find the lines that contain `text`, ignoring letter case, in the files that `self.files()` lists. Give each as `<file name>:<line number>: <line>`, counting from 1, one to a line. With none, return `No match.`
#
# A search can flood the context too. If there are more than `most` matches, give the first `most`, and then the line `[k more matches]`.
#
# Hint: `enumerate(file.read_text(encoding="utf-8").splitlines(), 1)` numbers the lines, and `file.name` is the name.

# %%
from pathlib import Path

from agentcourse import tool
from agentcourse.agent import Middleware


class Search(Middleware):
    def __init__(self, folder, most=10):
        self.folder, self.most = Path(folder), most
        self.tools = [tool(self.grep)]

    def files(self):
        return sorted(file for file in self.folder.glob("*") if file.suffix in (".md", ".txt"))

    def grep(self, text: str) -> str:
        """Find the lines that contain some text, in any file."""
        # ANSWER
        found = []
        for file in self.files():
            for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
                if text.lower() in line.lower():
                    found.append(f"{file.name}:{number}: {line}")
        if len(found) > self.most:
            found[self.most :] = [f"[{len(found) - self.most} more matches]"]
        return "\n".join(found) or "No match."
        # END


check("08.5", Search)


# %% tags=["also-right"]
class Search(Search):
    def grep(self, text: str) -> str:
        """Find the lines that contain some text, in any file."""
        lines = [(f.name, n + 1, line) for f in self.files() for n, line in enumerate(f.read_text().split("\n"))]
        hits = [f"{name}:{n}: {line}" for name, n, line in lines if text.casefold() in line.casefold()]
        extra = [f"[{len(hits[self.most :])} more matches]"] if hits[self.most :] else []
        return "\n".join(hits[: self.most] + extra) if hits else "No match."


# %% tags=["wrong"]
class Search(Search):
    def grep(self, text: str) -> str:
        """Find the lines that contain some text, in any file."""
        return super().grep(text).partition("\n[")[0]


# %% [markdown] tags=["solution"]
# **Why it works.** Its size is bounded, and it says what it left out, so the model can narrow the search. **Usual mistake:** cutting in silence, which the model takes for the whole truth.

# %%
MySearch = yours("08.5", Search)
folder = fresh("journal")
layers = [MyOffloader(folder, 500, my_preview), MySearch(folder)]
agent = Agent(model, [export_journal], system="Use your tools, then reply in one sentence.", middleware=layers)
run = agent.run("Export my journal. Then say only: exported.")
run = agent.run("Use the grep tool to search for: passport", history=run.messages)
print("Largest request:", max(each.usage.input_tokens for each in run.messages), "tokens")
run

# %% [markdown]
# One day out of three years, found with a small part of the window. The library's `Offload` cuts by characters, since one line can be huge, and treats an oversized user message in the same way.
#
# Source: agentcourse.agent.offload:Offload.shorten
#
# ## Old turns: clear out what is already in
#
# Many small messages fill a window too. Making the history smaller is called **compaction**, and there are three ways to do it. Here is a conversation of twelve short turns to try them on. The first holds a fact that we ask for at the end.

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

# %% [markdown]
# `converse` plays them in one thread, with your checkpointer from lesson 06, which also keeps `run.state` from turn to turn. It returns the twelve runs.

# %%
Threads = mine("06.5")
LISTENER = "You listen to the user's day. Reply in at most eight words."


def converse(*layers):
    agent = Agent(model, system=LISTENER, middleware=[Threads(fresh("threads")), *layers])
    return [agent.run(turn, thread="diary") for turn in TURNS]


plain = converse()
plain[-1].text

# %% [markdown]
# The simplest compaction sends only the latest messages.
#
# ### Exercise 08.2 · Cut in a safe place (medium, 6 minutes)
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

# %%
my_recent = yours("08.2", recent)


class LatestOnly(Middleware):
    def around_model(self, run, request, call_model):
        return call_model(replace(request, messages=my_recent(request.messages, 3)))


forgetful = Agent(model, system=LISTENER, middleware=[LatestOnly()])
forgetful.run(TURNS[-1], history=plain[-2].messages).text

# %% [markdown]
# The code was 7291, and it left with the first turn. The embedded model does not say that it has forgotten. It makes one up.
#
# The second way drops only what can be had again.
#
# ### Exercise 08.3 · Forget old results (medium, 8 minutes)
#
# In each request, replace the text of every tool result except the last `keep` with `[cleared]`. `keep` may be 0. The run's own transcript must stay whole.
#
# Hint: First list the positions of the results. Then build a new list of messages, with `replace(message, text=...)` for the old ones.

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
# We go on with the passport conversation, with your layer. The export's preview has done its job, and goes.

# %%
clear = yours("08.3", ClearOldResults)(1)
reader = Agent(model, [export_journal], system=agent.system, middleware=[*layers, clear])
reply = reader.run("Which city was that?", history=run.messages).messages[-1]
print("Tokens in, before:", run.messages[-1].usage.input_tokens, "and now:", reply.usage.input_tokens)
reply.text

# %% [markdown]
# The third way is to **summarise**. Past a limit, the model writes notes on the older turns, and from then on we send those notes with the recent turns word for word. The next time, the old notes are folded into the new.

# %% tags=["diagram"]
diagram(
    """
Earlier notes              | *Model | New notes
Messages / start to cut    |        | Request
Recent messages / from cut |        |
""",
    "Earlier notes > Model",
    "Messages > Model",
    "Model > New notes",
    "New notes > Request",
    "Recent messages > Request: word for word",
)

# %% [markdown]
# ### Exercise 08.6 · The summariser (harder, 15 minutes)
#
# `run.state["notes"]` holds a pair: `start`, the number of messages that the notes stand for, and the notes. It begins as `(0, "")`.
#
# - `shorten` returns the request to send. With no notes, that is the request itself. Otherwise its messages are `user(NOTES + notes)`, followed by those from `start` on.
# - `fold` asks the model for new notes, with the prompt `FOLD`. Fill it in with the earlier notes, and with the old messages as lines of `<role>: <message>`.
# - `around_model` sends the shortened request. But if that is over `limit` tokens, it first finds `cut`, the place where `self.recent(request.messages, self.keep)` begins. If `cut` is past `start`, it folds the messages between them, and saves `cut` with the new notes.
#
# Hint 1: `request.estimated_tokens()` is a request's size. `run.agent.model.chat(prompt).text` asks the model directly, past all the layers.
#
# Hint 2: `cut = len(request.messages) - len(self.recent(request.messages, self.keep))`. `request.messages` is always the whole history, so `start` and `cut` count from its beginning.

# %%
from dataclasses import replace

from agentcourse.agent import Middleware
from agentcourse.models import user

NOTES = "Notes on our conversation so far:\n"
FOLD = "{}\n{}\n\nSummarise all of the above, from its beginning, in at most 60 words. Keep what the user asked you to remember."


class Summariser(Middleware):
    def __init__(self, limit, keep, recent):
        self.limit, self.keep, self.recent = limit, keep, recent

    def shorten(self, request, start, notes):
        # ANSWER
        if not notes:
            return request
        return replace(request, messages=[user(NOTES + notes), *request.messages[start:]])
        # END

    def fold(self, run, notes, old):
        # ANSWER
        lines = "\n".join(f"{message.role}: {message}" for message in old)
        return run.agent.model.chat(FOLD.format(notes, lines)).text
        # END

    def around_model(self, run, request, call_model):
        # ANSWER
        start, notes = run.state.get("notes", (0, ""))
        if self.shorten(request, start, notes).estimated_tokens() > self.limit:
            cut = len(request.messages) - len(self.recent(request.messages, self.keep))
            if cut > start:
                notes = self.fold(run, notes, request.messages[start:cut])
                start = cut
                run.state["notes"] = (start, notes)
        return call_model(self.shorten(request, start, notes))
        # END


check("08.6", Summariser)


# %% tags=["also-right"]
class Summariser(Summariser):
    def around_model(self, run, request, call_model):
        start, notes = run.state.setdefault("notes", [0, ""])
        old = request.messages[start : -len(self.recent(request.messages, self.keep))]
        if old and self.shorten(request, start, notes).estimated_tokens() > self.limit:
            run.state["notes"] = [start + len(old), self.fold(run, notes, old)]
        return call_model(self.shorten(request, *run.state["notes"]))


# %% tags=["wrong"]
class Summariser(Summariser):
    def fold(self, run, notes, old):
        return super().fold(run, "", old)


# %% [markdown] tags=["solution"]
# **Why it works.** Only the request is shortened, so the transcript stays whole, and each message is folded once. **Usual mistakes:** leaving out the earlier notes, and measuring the whole history, which summarises at every step.

# %% [markdown]
# A real limit would be most of the window. We set 270 tokens, so that twelve turns are enough to watch it work.

# %%
MySummariser = yours("08.6", Summariser)
folded = converse(MySummariser(270, 3, my_recent))
print(folded[-1].state.get("notes", (0, "No notes were needed."))[1])
folded[-1].text

# %% [markdown]
# The notes keep the pies and the ferry, and drop the one fact that we ask for. The summariser could not know what would matter later.
#
# A summary always loses something, so decide in code what must not be lost. Figures are a good start: a model that has lost one will often make one up. To **pin** a sentence is to carry it forward word for word.
#
# ### Exercise 08.8 · Pin the figures (medium, 6 minutes)
#
# Return the sentences of the *user's* messages that hold a digit, in order. `sentences(text)` splits a text. Pins must not fill the window either, so drop the oldest until the `estimate_tokens` of the rest add up to at most `budget`.
#
# Hint: `any(character.isdigit() for character in sentence)` finds a digit, and `found.pop(0)` drops the oldest.

# %%
from agentcourse.models.messages import estimate_tokens
from agentcourse.text import sentences


def pins(messages, budget):
    # ANSWER
    found = []
    for message in messages:
        if message.role == "user":
            found += [each for each in sentences(message.text) if any(map(str.isdigit, each))]
    while sum(map(estimate_tokens, found)) > budget:
        found.pop(0)
    return found
    # END


check("08.8", pins)


# %% tags=["also-right"]
def pins(messages, budget):
    said = [each for m in messages if m.role == "user" for each in sentences(m.text) if set(each) & set("0123456789")]
    return next(said[n:] for n in range(len(said) + 1) if sum(estimate_tokens(each) for each in said[n:]) <= budget)


# %% tags=["wrong"]
def pins(messages, budget):
    said = [each for m in messages for each in sentences(m.text) if any(map(str.isdigit, each))]
    return next(said[n:] for n in range(len(said) + 1) if sum(estimate_tokens(each) for each in said[n:]) <= budget)


# %% [markdown] tags=["solution"]
# **Why it works.** Code copies, so nothing is bent. **Usual mistake:** pinning the assistant's sentences too, which preserves its inventions.

# %% [markdown]
# Pins rescue even the agent that is sent only its last three messages.

# %%
from agentcourse.agent.middleware import with_instructions

my_pins = yours("08.8", pins)


class Pinned(Middleware):
    def around_model(self, run, request, call_model):
        said = [f"The user said: {each}" for each in my_pins(run.messages, 30)]
        return call_model(with_instructions(request, "\n".join(said)))


Agent(model, system=LISTENER, middleware=[LatestOnly(), Pinned()]).run(TURNS[-1], history=plain[-2].messages).text

# %% [markdown]
# The library's `Summarise` adds such pins to its notes, and saves the full text to a file. Its core is the same as yours:
#
# Source: agentcourse.agent.summarise:Summarise.around_model
#
# ## Measure it
#
# Here is the size of each request, under each design.

# %%
from agentcourse.agent import Summarise, Workspace

pinned = converse(Summarise(Workspace("library"), window=360))  # it acts at three quarters of that: 270
designs = {"everything": plain, "your summariser": folded, "the library's, with pins": pinned}
plot_context({name: [run.messages[-1].usage.input_tokens for run in runs] for name, runs in designs.items()}, limit=270)

# %%
table(
    {"design": name, "tokens in all": sum(run.usage.tokens for run in runs), "locker code?": runs[-1].text}
    for name, runs in designs.items()
)

# %% [markdown]
# With everything sent, each request is larger than the last. With a summary the size falls back at the limit, so the conversation can go on for ever. The saving is small here, since writing the notes costs tokens too, and it grows with every turn. Only the design with pins is both bounded and right.
#
# ## Skills: a menu first, the recipe later
#
# An assistant may know fifty procedures and need one today. A **skill** is a folder with a `SKILL.md`, in a public format that Claude Code and other agents also read. Its header, between the two `---` lines, is in YAML and says when to use it.

# %%
import shutil

from agentcourse.files import DATA

for name in ["weekly-review", "expense-note", "meeting-prep"]:
    shutil.copytree(DATA / "skills" / name, f"skills/{name}", dirs_exist_ok=True)
print(Path("skills/weekly-review/SKILL.md").read_text(encoding="utf-8"))

# %% [markdown]
# Only the headers go in the system prompt. The model loads a body when it wants one, choosing from a fixed list of names, an `enum`. This is called **progressive disclosure**.
#
# ### Exercise 08.7 · Skills (medium, 10 minutes)
#
# - `read` takes the text of a `SKILL.md`, and returns its name, its description, and its body without blank space at either end.
# - `load_skill` returns the body of the skill with that name. For an unknown name, it raises a `CourseError` that lists the real ones.
# - `around_model` adds a menu to the system prompt: `MENU`, and then a line `- <name>: <description>` for each skill.
#
# Hint: `text.split("---", 2)` gives three parts, of which the first is empty. `yaml.safe_load` turns the second into a dict.

# %%
from pathlib import Path

import yaml

from agentcourse import tool
from agentcourse.agent import Middleware
from agentcourse.agent.middleware import with_instructions
from agentcourse.errors import CourseError

MENU = "When a request fits one of these skills, call load_skill first, then follow it."


class SkillMenu(Middleware):
    def __init__(self, folder):
        files = sorted(Path(folder).glob("*/SKILL.md"))
        self.skills = [self.read(file.read_text(encoding="utf-8")) for file in files]
        self.tools = [tool(self.load_skill)]
        self.tools[0].parameters["properties"]["name"] = {"enum": [each[0] for each in self.skills], "type": "string"}

    def read(self, text):
        # ANSWER
        _, header, body = text.split("---", 2)
        about = yaml.safe_load(header)
        return about["name"], about["description"], body.strip()
        # END

    def load_skill(self, name: str) -> str:
        """Load a skill's instructions before you do its job."""
        # ANSWER
        bodies = {each: body for each, _, body in self.skills}
        if name not in bodies:
            raise CourseError(f"There is no skill {name}. The skills are: {', '.join(bodies)}.")
        return bodies[name]
        # END

    def around_model(self, run, request, call_model):
        # ANSWER
        lines = [f"- {name}: {description}" for name, description, _ in self.skills]
        return call_model(with_instructions(request, "\n".join([MENU, *lines])))
        # END


check("08.7", SkillMenu)


# %% tags=["also-right"]
class SkillMenu(SkillMenu):
    def read(self, text):
        header, _, body = text.removeprefix("---").partition("\n---\n")
        return yaml.safe_load(header)["name"], yaml.safe_load(header)["description"], body.strip()


# %% tags=["wrong"]
class SkillMenu(SkillMenu):
    def read(self, text):
        return super().read("---".join(text.split("---")[:3]))


# %% [markdown] tags=["solution"]
# **Why it works.** A skill that is not used costs one line. **Usual mistake:** splitting at every `---`, which cuts off a body that has a rule in it.

# %%
skills = yours("08.7", SkillMenu)("skills")
Agent(model, middleware=[skills], max_steps=3).run(
    "Review my week: the release shipped, and the budget meeting dragged."
)

# %% [markdown]
# The model chose from the menu, and the recipe arrived as a tool result. The library's `Skills` also lets it open scripts and reference files in a skill's folder, and names any skill whose header is broken.
#
# ## Prompt caching: keep the start the same
#
# A server keeps its work on the start of a request, in a **prompt cache**. If the next request starts the same way, that part is quick, and hosted providers charge about a tenth for it. The match ends at the first token that differs. So it matters where you put something that changes, such as the time.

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
# The same words in another order, and most of the second request was already paid for. (Hosted providers cache only prompts of a thousand tokens or more, so there you may see zeros.) Put the stable parts first. Notice also that compaction rewrites the start of the history, and so empties the cache. That is why we summarise rarely, and in large steps.
#
# ## The journal assistant, for the long run
#
# It gains four layers. The summariser goes last, so that it measures a request with everything that the others have added.

# %%
Today, Files, Facts, Gate = mine("06.1"), mine("06.4"), mine("06.6"), mine("07.4")
JOURNAL = "You keep the user's journal in journal.md. Use your tools, then say briefly what you did or found."


@tool
def share(to: str, text: str) -> str:
    """Send a text to someone."""
    return "Sent."


def journal_agent():
    earlier = [Threads("threads"), Gate(["share"]), Today("4 May 2031"), Files("journal"), Facts("memory.md")]
    new = [MySearch("journal"), skills, MyOffloader("journal", 500, my_preview), MySummariser(6000, 7, my_recent)]
    return Agent(model, [share], system=JOURNAL, middleware=earlier + new)


plot_layers(journal_agent())

# %% [markdown]
# We give it the three years as its journal, which is more than its whole window.

# %%
Workspace(fresh("journal", "threads")).write_file("journal.md", export_journal())
journal_agent().run("Use grep to search for the word passport. Where did I lose it?", thread="saturday")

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
# Hide five facts in the conversation, and count how many survive as you lower the limit. Then change `FOLD`, and count again.
#
# ## What we built, and what still breaks
#
# One context can now last a long time. It is still one context, and every side job leaves its clutter there. Lesson 09 gives side jobs a context of their own.
#
# ## Read next
#
# - [Lost in the middle](https://arxiv.org/abs/2307.03172) (Liu and others, 2023): models use the start and the end of a long prompt better than its middle.
# - [Own your context window](https://github.com/humanlayer/12-factor-agents/blob/main/content/factor-03-own-your-context-window.md), from *12-factor agents*: the case for building each request yourself.
# - [The Agent Skills specification](https://github.com/agentskills/agentskills/blob/main/docs/specification.mdx): the whole format, in a few pages.
