# %% [markdown]
# # Build an agent in two hours
#
# From one model call to a researched, checked post. It is drawn from the lessons, which have the full story. You need to be able to write a Python function, and no key.
#
# **An agent is a model plus a harness, and the harness is what makes it dependable.**
#
# Lost? Run the two cells at the top, and then start at the current part. Each part runs by itself. Exercises keep the numbers that they have in the lessons.

# %% tags=["setup"]
from agentcourse.teaching import check, fresh, setup, todo, yours
from agentcourse.ui import diagram, plot_messages, table

model = setup("workshop")

# %%
from agentcourse import Agent, tool
from agentcourse.files import ARCHIVE
from agentcourse.models import Message, system, user

# %% [markdown]
# The model only turns text into text. The **harness** is the ordinary code around it, and that is what we write today.

# %% [markdown]
# Include: 00 harness-picture

# %% [markdown]
# ## 1. The bare model
#
# Text in, text out. Ask it about a company that it cannot know.

# %% [markdown]
# Include: 01 bare

# %% [markdown]
# A **system prompt**, the standing instructions that go before the question, changes its manner, and adds nothing to what it knows.

# %% [markdown]
# Include: 01 persona

# %% [markdown]
# ## 2. Tools and the loop
#
# The model asks, your code acts, and the result goes back.

# %% [markdown]
# Include: 02 loop-picture

# %% [markdown]
# A **tool** is a function that the model may ask for.

# %% [markdown]
# Include: 02 wind

# %% [markdown]
# `tool` turns its name, type hints and docstring into a description for the model. The reply then holds **tool calls** in place of text. Nothing has run yet.

# %%
both = "What is the wind at Skerry and at Holm?"
model.chat(both, tools=[tool(wind)]).tool_calls

# %% [markdown]
# Include: 02 fare

# %% [markdown]
# To answer a call, find the tool with its `name`, get `text` from `.run(call.arguments)`, and send `Message("tool", text, answers=call)`. An agent does that until the model stops asking. (Lesson 02 wraps this step as `answer_call`. You will not need it here.)

# %% [markdown]
# Include: 02 loop

# %% [markdown]
# That is a whole agent. Here it is on the real model.

# %%
yours("02.3", run_agent)(model, [tool(wind)], both, 5)

# %% [markdown]
# The library's `Agent` has the same loop, and keeps the transcript.

# %% [markdown]
# Include: 02 first-agent

# %% [markdown]
# The model remembers nothing, so each call is sent all that came before.

# %%
plot_messages(result.messages)

# %% [markdown]
# Now give it a search tool, and ask the question of part 1 again.

# %% [markdown]
# Include: 02 search

# %% [markdown]
# ## 3. Objects in place of prose
#
# A **schema** lists the fields that a reply must have. With one, code can act on what the model decides.

# %% [markdown]
# Include: 04 schema

# %% [markdown]
# A planner is a schema with a list of searches in it.

# %% [markdown]
# Include: 04 planner

# %% [markdown]
# ## 4. The harness
#
# **Middleware** is code that stands around each model call and tool call. It can add files without touching the loop.

# %% [markdown]
# Include: 06 files

# %% [markdown]
# It can also stop the run before a call that cannot be undone.

# %% [markdown]
# Include: 07 share

# %% [markdown]
# Include: 07 decide

# %% [markdown]
# ## 5. Let code check
#
# A model can misquote with full confidence, and code can catch that every time. Lesson 10 adds a model that checks what a sentence means.

# %% [markdown]
# Include: 00 quoted

# %% [markdown]
# ## 6. Research, then write
#
# A guideline says what we want to publish.

# %% [markdown]
# Include: 00 finale

# %% [markdown]
# ## Where next
#
# We added tools, a schema, a gate and checks, and never changed the model. Lessons 03, 05, 08 and 09 cover what we skipped, lessons 10 to 14 take the last two cells apart, and lessons 15 to 17 take it to work. The answers that you wrote today are in `course-work/my_agent/`.
