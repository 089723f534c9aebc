# %% [markdown]
# # 02 · Tools and the agent loop
#
# **Goal:** build an agent from nothing: its tools, its loop and its search.
#
# **Level:** beginner · **Time:** 60 minutes · **Cost:** free on the embedded model; about a cent on a hosted one

# %% tags=["setup"]
from agentcourse.teaching import check, setup, todo, yours
from agentcourse.ui import diagram, plot_answers, plot_scores, table
from agentcourse.ui.figures import plot_messages

model = setup("02")

# %% [markdown]
# The bare model of lesson 01 cannot know anything that is happening now.

# %%
question = "How strong is the wind at Skerry harbour right now?"
model.chat(question, system="Answer in one sentence.")

# %% [markdown]
# Our program can know. This function stands in for a weather station; its figures are made up.

# %% tags=["wind"]
WIND = {"skerry": 34, "marrow bay": 12, "holm": 21}


def wind(harbour: str) -> str:
    """Get the current wind speed at one harbour."""
    name = harbour.lower().removesuffix(" harbour")
    if name not in WIND:
        return f"Unknown harbour. Choose from: {', '.join(WIND)}"
    return f"{WIND[name]} knots"

# %% [markdown]
# A model can only write text, so it cannot call `wind`. It can *ask* us to. We run the function, put the result in the conversation, and call the model again. A model that does this in a loop until the job is done is an **agent**.

# %% tags=["diagram", "loop-picture"]
diagram(
    """
@Question | *Model    | Answer
          | Your code |
""",
    "Question > Model",
    "Model > Your code: tool call",
    "Your code > Model: result",
    "Model > Answer: no call",
)

# %% [markdown]
# ## Describe a tool
#
# A **tool** is a function that we offer to the model. The model cannot read our code, so we send it a name, a sentence, and a **JSON Schema**: a standard way to say which fields a piece of data has, and of what types. `tool` writes that description from the function's signature and docstring. It is usually written as a decorator, `@tool`.

# %%
from agentcourse import tool

wind_tool = tool(wind)
wind_tool.spec

# %% [markdown]
# The model sees that and nothing else, so the docstring is a prompt.

# %% [markdown] tags=["fare"]
# ### Exercise 02.1 · Write a tool (easy, 4 minutes)
#
# Write a function `fare`, give it a docstring, and make it a tool with `@tool`. It has two whole-number arguments, `adults` and `children`. An adult pays 18 euros and a child 7. `children` defaults to 0. Return the total as a number, and raise `ValueError` if either count is negative.
#
# Hint: A tool needs a type hint on each argument, and a docstring.

# %% tags=["fare"]
# ANSWER: fare = None
@tool
def fare(adults: int, children: int = 0) -> int:
    """Work out the total fare in euros for a group."""
    if adults < 0 or children < 0:
        raise ValueError("Counts cannot be negative.")
    return 18 * adults + 7 * children


# END


check("02.1", fare)

# %% tags=["also-right", "fare"]
@tool
def fare(adults: int, children: int = 0) -> float:
    """Price a crossing."""
    if min(adults, children) < 0:
        raise ValueError("negative")
    return adults * 18.0 + children * 7

# %% tags=["wrong", "fare"]
@tool
def fare(adults: int, children: int = 0) -> int:
    """Price a crossing."""
    return 18 * adults + 7 * children

# %% [markdown] tags=["solution", "fare"]
# **Why it works.** The hints become the schema, and the default makes `children` optional. **Usual mistake:** trusting the arguments. A schema says "integer", and only your code can say "not negative".

# %% [markdown]
# Offer your tool, and the reply holds a **tool call** in place of text: a name and some arguments, as data. Today's models are trained to write these, and the provider parses them for us. (Your docstring is your own prompt, so no recording could fit it. We swap in a fixed one; take the `replace` out to try yours live.)

# %%
from dataclasses import replace

fare_tool = replace(yours("02.1", fare), description="Work out the total fare in euros for a group.")
reply = model.chat("What do two adults and three children pay?", tools=[fare_tool])
[(call, fare_tool.run(call.arguments)) for call in reply.tool_calls]

# %% [markdown]
# The model chose the arguments, and our `run` did the sum. One reply can ask for several things:

# %%
from agentcourse.models import Message, assistant, system, user

both = "What is the wind at Skerry and at Holm?"
asked = model.chat(both, tools=[wind_tool])
asked.tool_calls

# %% [markdown]
# These are **parallel calls**: neither needs the other's result, so they save a round trip. Nothing has run yet.
#
# ## Answer a call
#
# Each call must get a result, in a message whose role is `tool`: `Message("tool", text, answers=call)`. That holds even when the model names a tool that does not exist, or the tool fails.

# %% [markdown]
# ### Exercise 02.2 · Answer a call, whatever happens (medium, 6 minutes)
#
# `tools` maps names to tools. Return the `tool` message that answers `call`. If the tool does not exist or raises, do not raise: return a message with `is_error=True` whose text names the missing tool or includes the error's text.
#
# Hint: `Message("tool", text, answers=call, is_error=True)`. Run a tool with `.run(call.arguments)`.

# %%
def answer_call(call, tools):
    # ANSWER
    if call.name not in tools:
        return Message("tool", f"There is no tool {call.name}.", answers=call, is_error=True)
    try:
        return Message("tool", tools[call.name].run(call.arguments), answers=call)
    except Exception as error:
        return Message("tool", str(error), answers=call, is_error=True)
    # END


check("02.2", answer_call)

# %% tags=["also-right"]
def answer_call(call, tools):
    try:
        text, failed = tools[call.name].run(call.arguments), False
    except Exception as error:
        text, failed = repr(error), True
    return Message("tool", text, answers=call, is_error=failed)

# %% tags=["wrong"]
def answer_call(call, tools):
    try:
        return Message("tool", tools[call.name].run(call.arguments), answers=call)
    except Exception:
        return Message("tool", "Something went wrong.", answers=call, is_error=True)

# %% [markdown] tags=["solution"]
# **Why it works.** Every call gets a result, and a failure carries what the model needs for its next try. **Usual mistake:** a vague message, which leaves the model nothing to do but repeat the call.

# %% [markdown]
# Send the question again, with the model's calls and your results after it.

# %%
answer = yours("02.2", answer_call)
results = [answer(call, {"wind": wind_tool}) for call in asked.tool_calls]
model.chat([user(both), asked, *results], tools=[wind_tool]) if results else asked

# %% [markdown]
# ## The loop
#
# That took two model calls. Another question may take five, and only the model knows. So we repeat those two steps until a reply asks for no tool.

# %% [markdown] tags=["loop"]
# ### Exercise 02.3 · Write the loop (harder, 10 minutes)
#
# Start from one user message with the `question`. Call the model with the list of `tools`, answer every call that it makes, and repeat. Return the text of the first reply that has no calls. Return `None` after `max_steps` model calls without one. You may assume that the tools work, or use your `answer_call`.
#
# Hint 1: Append the reply itself before its results. A provider rejects a result whose call is missing.
# Hint 2: `{each.name: each for each in tools}` finds a tool by name.

# %% tags=["loop"]
def run_agent(model, tools, question, max_steps):
    # ANSWER
    by_name = {each.name: each for each in tools}
    messages = [user(question)]
    for _ in range(max_steps):
        reply = model.chat(messages, tools=tools)
        if not reply.tool_calls:
            return reply.text
        messages.append(reply)
        for asked in reply.tool_calls:
            result = by_name[asked.name].run(asked.arguments)
            messages.append(Message("tool", result, answers=asked))
    return None
    # END


check("02.3", run_agent)

# %% tags=["also-right", "loop"]
def run_agent(model, tools, question, max_steps, past=()):
    if max_steps:
        past = past or [user(question)]
        reply = model.chat(past, tools=tools)
        results = [
            Message("tool", t.run(c.arguments), answers=c) for c in reply.tool_calls for t in tools if t.name == c.name
        ]
        return run_agent(model, tools, question, max_steps - 1, [*past, reply, *results]) if results else reply.text

# %% tags=["wrong", "loop"]
# ruff: noqa: F704  # a notebook may await outside a function; this cell is in neither notebook
def run_agent(model, tools, question, max_steps):
    messages = [user(question)]
    for _ in range(max_steps):
        reply = model.chat(messages, tools=tools)
        if not reply.tool_calls:
            return reply.text
        first = reply.tool_calls[0]
        messages += [reply, Message("tool", tools[0].run(first.arguments), answers=first)]

# %% [markdown] tags=["solution", "loop"]
# **Why it works.** The history grows by one reply and all of its results at each step. **Usual mistakes:** answering only the first of several calls, and a `while True` with no limit, which is a bill with no limit.

# %%
my_agent_loop = yours("02.3", run_agent)
my_agent_loop(model, [wind_tool], both, 5)

# %% [markdown]
# That is a whole agent, and you wrote it. The library's `Agent` has the same loop. Compare it with yours; `pending` can wait until lesson 07.
#
# Source: agentcourse.agent.loop:Agent.loop

# %% tags=["first-agent"]
from agentcourse import Agent

result = Agent(model, tools=[wind]).run("What is the wind at Skerry and at Holm?")
result

# %% [markdown]
# The model remembers nothing, so each call is sent all that came before. The agent's whole state is this growing list.

# %%
plot_messages(result.messages)

# %% [markdown]
# A run gives you `text`, `messages`, `usage` and `stop_reason`. Always look at the last one, because loops go wrong. Here a scripted model invents a tool, then sends a wrong argument, and then repeats a failing call for ever.

# %%
from agentcourse.models import ScriptedModel, call

clumsy = ScriptedModel(
    call("weather", city="Holm"), call("wind", port="Holm"), lambda request: call("wind", harbour="Oslo")
)
Agent(clumsy, tools=[wind], max_steps=3).run("Is it windy?")

# %% [markdown]
# Nothing crashed. Each mistake went back as a result that says how to do better, which a real model often acts on. When this one did not, the step limit ended the run and kept the transcript. `Agent(max_tokens=...)` ends a run in the same way when it has used that many tokens in all, and `max_cost` does it for dollars.
#
# ## Watch it work
#
# A user who sees nothing for ten seconds thinks that the program has hung. `on_event` hears of each call and each result as it happens, and `on_text` gets the answer piece by piece.

# %% tags=["varies"]
watched = Agent(model, tools=[wind]).run(both, on_event=print, on_text=lambda piece: print(piece, end=""))

# %% [markdown]
# The two tools ran at the same time, so their results may come in either order.
#
# A web server has many users, and cannot stand still while one of them waits for the model. `await agent.arun(...)` runs the same loop and lets other work go on meanwhile. A tool may be `async` too. Here we give the run five minutes; if that passes, the run is cancelled and makes no further call.

# %%
import asyncio


async def slow_wind(harbour: str) -> str:
    """Get the current wind speed at one harbour."""
    await asyncio.sleep(0.1)  # stands in for a request to the weather station
    return wind(harbour)


served = await asyncio.wait_for(Agent(model, tools=[slow_wind]).arun(both), timeout=300)
served.text

# %% [markdown]
# ## What the library did for you
#
# Two things above were done out of sight: `@tool` wrote the schema, and the provider parsed the calls. Neither is magic, and you can now do both.
#
# ### Exercise 02.4 · Write the schema (medium, 7 minutes)
#
# Fill in `properties`, which maps each parameter's name to a dict such as `{"type": "string"}`, and `required`, the list of the parameters that have no default. Keep the parameters in their order. If one has no type hint, or one that is not in `JSON_TYPES`, raise `TypeError` with its name.
#
# Hint 1: `inspect.signature(function).parameters` maps each name to a parameter, which has an `annotation` and a `default`.
# Hint 2: A parameter with no default has `parameter.default is parameter.empty`.

# %%
import inspect

JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


def describe(function):
    # ANSWER
    properties, required = {}, []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.annotation not in JSON_TYPES:
            raise TypeError(f"{name} needs a type hint: str, int, float or bool.")
        properties[name] = {"type": JSON_TYPES[parameter.annotation]}
        if parameter.default is parameter.empty:
            required.append(name)
    # END
    schema = {"type": "object", "properties": properties, "required": required}
    return {"name": function.__name__, "description": inspect.getdoc(function), "parameters": schema}


check("02.4", describe)

# %% tags=["also-right"]
def describe(function):
    given = inspect.getfullargspec(function)
    if unknown := [name for name in given.args if given.annotations.get(name) not in JSON_TYPES]:
        raise TypeError(str(unknown))
    schema = {"type": "object", "properties": {name: {"type": JSON_TYPES[given.annotations[name]]} for name in given.args}}
    schema["required"] = given.args[: len(given.args) - len(given.defaults or ())]
    return {"name": function.__name__, "description": function.__doc__, "parameters": schema}

# %% tags=["wrong"]
def describe(function):
    given = inspect.signature(function).parameters
    properties = {name: {"type": JSON_TYPES[each.annotation]} for name, each in given.items()}
    schema = {"type": "object", "properties": properties, "required": list(given)}
    return {"name": function.__name__, "description": function.__doc__, "parameters": schema}

# %% [markdown] tags=["solution"]
# **Why it works.** The signature already holds all that the schema says, so the two cannot drift apart. **Usual mistake:** making every parameter required, which forces the model to invent a value for each.

# %%
spec = yours("02.4", describe)(wind)
spec == wind_tool.spec, model.chat(both, tools=[spec]).tool_calls

# %% [markdown]
# The model cannot tell your description from the library's.
#
# Before models were trained to call tools, agents were built from a prompt and a parser. The best-known recipe is **ReAct**, for *reason* and *act*. A few-shot example shows the format: the model writes a *thought* and an *action*, and we answer with an *observation*.

# %%
REACT = [
    system(
        "To get the wind, write a Thought and an Action, and wait for the Observation. Then write the Answer."
    ),
    user("Is it windy in Marrow Bay?"),
    assistant("Thought: I need the wind there.\nAction: wind: Marrow Bay"),
    user("Observation: 12 knots"),
    assistant("Answer: Not very. It is 12 knots."),
]
model.chat([*REACT, user(question)])

# %% [markdown]
# That reply is only text, and it has a weakness. A model that has written `Action:` knows what usually comes next, and may go on to make up the observation too.
#
# ### Exercise 02.5 · An agent from plain text (harder, 10 minutes)
#
# Call the model with `messages`, at most `max_steps` times, and return the list with all that was added. Do not change the list that you were given.
#
# - A reply with no action is the answer. Add it, and stop.
# - Otherwise add it as an `assistant` message, **cut off at the end of its first action**. Call that function from the dict `tools` on the action's input, and add `user(f"Observation: {result}")`.
#
# Hint 1: `action = ACTION.search(text)` is `None` if there is no action. Otherwise `action[1]` is the tool's name, `action[2]` its input, and `action.end()` the place to cut.
# Hint 2: Start with `messages = list(messages)`, which makes a copy.

# %%
import re

ACTION = re.compile(r"^Action: (\w+): (.+)$", re.MULTILINE)


def react(model, messages, tools, max_steps):
    # ANSWER
    messages = list(messages)
    for _ in range(max_steps):
        text = model.chat(messages).text
        action = ACTION.search(text)
        if not action:
            return [*messages, assistant(text)]
        result = tools[action[1]](action[2])
        messages.append(assistant(text[: action.end()]))
        messages.append(user(f"Observation: {result}"))
    return messages
    # END


check("02.5", react)

# %% tags=["also-right"]
def react(model, messages, tools, max_steps):
    if not max_steps:
        return messages
    reply = model.chat(messages)
    if found := ACTION.search(reply.text):
        more = [assistant(reply.text[: found.end()]), user("Observation: " + tools[found[1]](found[2].strip()))]
        return react(model, messages + more, tools, max_steps - 1)
    return messages + [reply]

# %% tags=["wrong"]
def react(model, messages, tools, max_steps):
    for _ in range(max_steps):
        messages = [*messages, model.chat(messages)]
        if not (found := ACTION.search(messages[-1].text)):
            break
        messages.append(user(f"Observation: {tools[found[1]](found[2])}"))
    return messages

# %% [markdown] tags=["solution"]
# **Why it works.** Whatever the model writes after its action never enters the history, so the only observation there is the true one. **Usual mistake:** keeping the whole reply, which leaves the model two observations to choose from.

# %%
for message in yours("02.5", react)(model, [*REACT, user(question)], {"wind": wind}, 4)[len(REACT) :]:
    print(f"{message.role:>9}: {message.text}")

# %% [markdown]
# It works on any model that can follow an example. But the model can misspell the format, a second argument needs a new parser, and each new tool means editing the prompt. We use tool calls from here on.
#
# ## The augmented LLM
#
# A model with tools, **memory** and **retrieval** is the building block of everything in this course. Memory is the message list again: pass one run's messages to the next.

# %%
Agent(model, tools=[wind]).run("Which of the two is calmer?", history=result.messages).text

# %% [markdown]
# Retrieval means finding the few pieces of text that a question needs, and putting them in the request. Before you build it, ask whether all your documents fit in the prompt. Our archive does. This is the simplest way to give a model knowledge, and we will measure it too.

# %%
from agentcourse.evals.scoreboard import INSTRUCTIONS
from agentcourse.files import ARCHIVE

documents = [path.read_text(encoding="utf-8") for path in sorted(ARCHIVE.iterdir())]


def pasted(question):
    return model.chat(question, system="\n\n".join([*documents, INSTRUCTIONS])).text


pasted("How many minutes did the March booking outage last?")

# %% [markdown]
# Every question pays for every document, and a real archive is a thousand times larger. For an agent, retrieval is one more tool: a search.

# %% tags=["diagram"]
diagram(
    """
@Question | *Model | Search tool | Archive / 25 documents
          | Answer |             |
""",
    "Question > Model",
    "Model > Search tool: a few words",
    "Search tool > Model: the best two",
    "Archive > Search tool",
    "Model > Answer",
)

# %% [markdown]
# ### Exercise 02.6 · Write the search (harder, 10 minutes)
#
# Return the `limit` best of the `documents`, best first, and on a tie the earlier one. `terms(text)` gives the set of a text's words, without endings and without words like "the".
#
# A rare word says more than a common one. So for each term that a document shares with the query, it scores `1 / n`, where `n` is the number of documents that have that term. Leave out documents that score nothing.
#
# Hint 1: First count the documents for each term. `Counter.update` takes a set.
# Hint 2: `sorted(..., key=score, reverse=True)` keeps ties in their order.

# %%
from collections import Counter

from agentcourse.text import terms


def best_documents(documents, query, limit):
    # ANSWER
    having = Counter()
    for document in documents:
        having.update(terms(document))

    def score(document):
        return sum(1 / having[term] for term in sorted(terms(query) & terms(document)))

    found = [document for document in documents if score(document)]
    return sorted(found, key=score, reverse=True)[:limit]
    # END


check("02.6", best_documents)

# %% tags=["also-right"]
def best_documents(documents, query, limit):
    scores = Counter()
    for term in terms(query):
        holders = [n for n, document in enumerate(documents) if term in terms(document)]
        scores.update({n: 1 / len(holders) for n in holders})
    return [documents[n] for n in sorted(scores, key=lambda n: (-scores[n], n))[:limit]]

# %% tags=["wrong"]
def best_documents(documents, query, limit):
    found = [document for document in documents if terms(document) & terms(query)]
    return sorted(found, key=lambda document: -len(terms(document) & terms(query)))[:limit]

# %% [markdown] tags=["solution"]
# **Why it works.** One word that a single document has outweighs several that half of them have. **Usual mistake:** counting shared words alike, so that long documents on common subjects always win.

# %% [markdown]
# Your search, in your loop:

# %%
find = yours("02.6", best_documents)


@tool
def look_up(query: str) -> str:
    """Search the company's documents by keywords."""
    print("Searching for:", query)
    return "\n\n".join(find(documents, query, 1)) or "Nothing found."


my_agent_loop(model, [look_up], "Look it up: how many minutes did the March booking outage last?", 4)

# %% [markdown]
# Lesson 01's model made that figure up, and yours has read it. The library's search is the same idea with a better-tuned formula, called BM25. `open_library` cuts the documents into **passages** of a paragraph or two, and keeps an index, so that a search need not read them all. (`meaning=False` keeps it to keywords; lesson 10 adds search by meaning.)

# %% tags=["search"]
from agentcourse.files import ARCHIVE
from agentcourse.sources import open_library

library = open_library(ARCHIVE, meaning=False)


@tool
def search(query: str) -> str:
    """Search the company's documents by keywords."""
    return "\n\n".join(map(str, library.search(query, limit=2))) or "Nothing found."

# %% tags=["search"]
from agentcourse.evals.scoreboard import SEARCH_FIRST

print(SEARCH_FIRST)
archivist = Agent(model, tools=[search], system=SEARCH_FIRST, max_steps=4)
archivist.run("How many minutes did the March booking outage last?")

# %% [markdown]
# ## Measure it
#
# One good answer proves little. Here is the whole scoreboard.

# %%
from agentcourse.evals.scoreboard import baselines, scoreboard

with_tools = scoreboard("with tools", lambda question: archivist.run(question).text)
table(with_tools.rows)

# %% [markdown]
# Read the two replies that are marked *invented*. One has the right person, but makes up a "Skua team". The other admits that it has no figure, and still reports a "significant loss". A check that only looked for the answer would have passed both. The marker is itself a model and can be wrong, so the table always shows you the reply.
#
# For the charts, we also score the pasted archive, and `baselines` runs lesson 01's system again.

# %%
scores = [*baselines(model, library, "bare model"), with_tools, scoreboard("all pasted", pasted)]
plot_answers(*scores)
plot_scores(*scores)

# %% [markdown]
# On the embedded model, one tool takes the score from 1 to 4, for seven times the tokens. The agent finds what a single search can find. It misses the **two-hop** questions, where one document gives a name that must be looked up in another. Pasting everything scores 7, for three times the tokens again, so it is the design to beat for as long as the documents fit.
#
# We had those eight questions in view while we wrote the prompts, so they may flatter us. A **held-out** set is one that plays no part in building a system. These ten were written afterwards, and no prompt was changed to suit them.

# %%
from agentcourse.evals.scoreboard import HELD_OUT

held_out = baselines(model, library, "bare model", "with tools", questions=HELD_OUT)
plot_answers(*held_out)
held_out

# %% [markdown]
# The agent gets 3 of 10, and the bare model 2. They are different points: the agent finds three plain facts, while the bare model only declines the two questions that have no answer. With passages in front of it, the agent answers those as well. A search tool has made the model better informed, and no more careful. Lesson 10 deals with that.

# %% [markdown]
# ## Check your understanding
#
# **Who runs a tool: the model, the provider, or your program?**
#
# Answer: Your program. The model only writes a request. That is why your code can refuse it, change it, or ask a person first.
#
# **Why send a tool's error to the model, and not raise it?**
#
# Answer: Most errors come from the model's own arguments, so the model is the one that can correct them. Raising would throw away the run. The step limit covers the case where it never learns.
#
# ## Open challenge
#
# Without changing the model, raise the agent's score. You may change the docstring, the system prompt and the number of passages. Note what each change costs in tokens. Work on the eight questions, and run the held-out ten once, at the end.
#
# ## What we built, and what still breaks
#
# You wrote an agent: tools and their schemas, a loop with a limit, and a search. Its tools are Python functions in this notebook, which no other program can use. Lesson 03 makes them travel, and lesson 04 returns to the questions that it missed.
#
# ## Read next
#
# - Yao and others, [ReAct: Synergizing Reasoning and Acting in Language Models](https://arxiv.org/abs/2210.03629) (2022). The thought, action and observation loop that you wrote, tested on questions about Wikipedia.
# - Anthropic, [Building effective agents](https://www.anthropic.com/research/building-effective-agents) (2024). The case for a few simple parts, such as this loop, before any framework.
