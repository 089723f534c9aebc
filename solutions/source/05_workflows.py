# %% [markdown]
# # 05 · Workflows before agents
#
# **Goal:** learn five patterns in which code decides the steps, and measure one against an agent on the same job.
#
# **Level:** intermediate · **Time:** 60 minutes · **Cost:** free on the embedded model; about two cents on a hosted one

# %% tags=["setup"]
from agentcourse.teaching import check, setup, todo
from agentcourse.ui import diagram, table

model = setup("05")

# %% [markdown]
# The ferry company's support desk has one rule for every ticket: find the policy, and send one reply that states its figure. Here are three policies, and three tickets with the team that each belongs to.

# %%
POLICIES = {
    "refunds": "A full refund needs 48 hours of notice.",
    "luggage": "Each passenger may bring 30 kg of luggage.",
    "lost_property": "Found items are kept at the harbour office for 90 days.",
}
TICKETS = {
    "I sail next month but must cancel. Do I get my money back?": "refunds",
    "I left my scarf on the boat yesterday.": "lost_property",
    "How heavy can my suitcase be?": "luggage",
}

# %% [markdown]
# We know how to build agents, so we try one. Code judges the result: exactly one reply was sent, and its figures are the policy's. (`figures(text)` is the set of numbers in a text.)

# %%
from typing import Literal

from agentcourse import Agent
from agentcourse.models import Schema, meter
from agentcourse.text import figures

Team = Literal["refunds", "luggage", "lost_property"]
outbox = []


def get_policy(team: Team) -> str:
    """Look up a team's policy."""
    return POLICIES[team]


def send_reply(text: str) -> str:
    """Send the reply to the passenger."""
    outbox.append(text)
    return "Sent."


# %%
def measure(name, handle):
    errors = 0
    with meter() as used:
        for ticket, team in TICKETS.items():
            outbox.clear()
            handle(ticket)
            errors += len(outbox) != 1 or figures(outbox[0]) != figures(POLICIES[team])
            print(outbox)
    return {"system": name, "model calls": used.usage.calls, "tokens": used.usage.tokens, "errors": errors}


# %%
job = "For each ticket, call get_policy. Then call send_reply with one sentence that states the policy's figure."
support_agent = Agent(model, [get_policy, send_reply], system=job, max_steps=4)
by_agent = measure("agent", support_agent.run)

# %% [markdown]
# Each line is what one passenger was sent. On the embedded model, two replies lack the policy's figure, and the third passenger got nothing. The transcript shows why.

# %%
support_agent.run("I left my scarf on the boat yesterday.")

# %% [markdown]
# It asked for both tools at once, so it wrote the reply before it had seen the policy. On the third ticket it had the right answer, and never sent it. A stronger model would do better, and would still be free to skip a step.
#
# In an **agent**, the model chooses the next step. In a **workflow**, your code does, and the model fills in the parts that need language. This job has the same steps every time, so there was nothing to choose.

# %% tags=["diagram"]
diagram(
    """
@Ticket | *Classify | *Draft    | Check policy | Send
        |           |           | @A person    |
""",
    "Ticket > Classify",
    "Classify > Draft: route",
    "Draft > Check policy",
    "Check policy > Draft: fault",
    "Check policy > Send: passes",
    "Check policy > A person: fails twice",
)

# %% [markdown]
# We will collect the pieces for that one at a time. Each is a plain function.
#
# ## 1. Chaining, with a gate
#
# One call's output is the next one's input. Each call has an easier job, and between them code can stop a bad result from going further.


# %%
def announce(model, notice):
    short = model.chat(f"Shorten to at most 12 words. Keep the times.\n\n{notice}").text
    if figures(short) != figures(notice):  # the gate
        return f"Stopped at the gate: {short}"
    return model.chat(f"Translate into French. Give only the translation.\n\n{short}").text


notice = "Owing to strong winds in the sound, we regret that the 9:15 sailing to Holm will now leave at 11:40."
announce(model, notice)

# %% [markdown]
# To see the gate close, we stage a first step that drops the new time.

# %%
from agentcourse.models import ScriptedModel

announce(ScriptedModel("The 9:15 to Holm is delayed."), notice)

# %% [markdown]
# ## 2. Routing
#
# One narrow call sorts the input, and code sends it down the matching path. Each path can have its own prompt.


# %%
class Route(Schema):
    team: Team


def classify(ticket, sample=0):
    return model.extract(
        ticket, Route, system="Which team should answer this ferry passenger?", sample=sample
    ).team


[classify(ticket) for ticket in TICKETS]

# %% [markdown]
# A path can also have its own model. A provider's stronger tier can cost twenty times its cheap one, so it pays to send it only the hard questions. With no key, both names below are the embedded model, and only the routing is real.

# %%
from agentcourse import get_model

models = {"chat": model, "reasoning": get_model(strong=True)}


class Kind(Schema):
    kind: Literal["chat", "reasoning"]
    """reasoning for maths, code or planning; chat for anything else."""


for text in ["Hello there.", "What is 17 times 6? Give only the number."]:
    kind = model.extract(text, Kind, system="Classify the message.").kind
    print(f"{kind}: {models[kind].chat(text).text}")

# %% [markdown]
# The embedded model sent the sum down the cheap path, against its instructions. A router is a model call too: it adds delay, it needs testing, and its mistakes are passed down the line.
#
# ## 3. Parallel calls: sectioning and voting
#
# **Sectioning** splits a job into parts that do not depend on each other, and runs them at once.

# %%
from agentcourse.threads import parallel

complaint = "Third time I am writing! You lost my suitcase and I want my money back."
aspects = ["In one word, what is the writer's mood?", "In at most five words, what does the writer want?"]
parallel(lambda aspect: model.chat(f"{complaint}\n\n{aspect}").text, aspects)

# %% [markdown]
# **Voting** asks the same question several times. `sample=` asks for a fresh random draw. That complaint could belong to any of the three teams. A split vote would tell us that the model is unsure.

# %%
from collections import Counter

Counter(parallel(lambda sample: classify(complaint, sample), range(1, 6)))

# %% [markdown]
# On the embedded model all five agree, although the ticket is ambiguous. Voting evens out chance and nothing else. If the model has misunderstood, it will be wrong five times at five times the price.
#
# ## 4. Orchestrator and workers
#
# Here the parts are not known in advance. One call splits the job, a worker does each part, and code joins the results. Lesson 04's planner had this shape.

# %%
from pydantic import Field


class Parts(Schema):
    questions: list[str] = Field(max_length=3)
    """Each separate question that the passenger asks."""


def draft(model, ticket, team):
    return model.chat(ticket, system=f"Reply to the passenger in one sentence. Policy: {POLICIES[team]}").text


parts = model.extract(
    "How much luggage can I take, and how late can I cancel?", Parts, system="Split the message."
)
parallel(lambda part: draft(model, part, classify(part)), parts.questions)

# %% [markdown]
# ## 5. Evaluator and optimizer
#
# One step writes, another finds fault, and the fault goes back to the first. The evaluator may be a model, but where code can do it, code is exact and free.


# %%
def fault(reply, team):
    wanted = figures(POLICIES[team])
    return "" if figures(reply) == wanted else f"State the figure {', '.join(wanted)} and no other."


def checked_draft(model, ticket, team, tries=2):
    feedback = ""
    for _ in range(tries):
        reply = draft(model, ticket + feedback, team)
        if not fault(reply, team):
            return reply
        print("Sent back:", reply)
        feedback = f"\n\n({fault(reply, team)})"
    return None


# %% [markdown]
# We stage a writer that forgets the figure, and look at what it is told.

# %%
vague = ScriptedModel("We keep found items for a while.", "We keep found items for 90 days.")
print("Accepted: ", checked_draft(vague, "I left my scarf on the boat.", "lost_property"))
vague.requests[1].messages[-1].text

# %% [markdown]
# ## The support workflow
#
# Classify, route, draft, check, send. A ticket whose reply never passes goes to a person.


# %%
def support_workflow(ticket):
    reply = checked_draft(model, ticket, classify(ticket))
    return send_reply(reply) if reply else "Passed to a person."


table([by_agent, measure("workflow", support_workflow)])

# %% [markdown]
# On the embedded model the workflow made no errors, with a quarter of the agent's tokens. It carries no tool descriptions and no history. Three tickets are a small test, but one difference holds at any size: this workflow *cannot* send an unchecked reply.
#
# ## The autonomy slider
#
# Each step to the right handles more surprises, costs more, and is harder to test. Each level has a question. Start on the left, and stop at the first that you answer with yes.

# %% tags=["widget"]
from agentcourse.ui.widgets import autonomy_slider

autonomy_slider()

# %% [markdown]
# The same, without the widget:

# %%
from agentcourse.ui.widgets import AUTONOMY

table(
    {"level": level, "who picks the next step": who, "stop here if yes": ask}
    for level, (who, ask) in AUTONOMY.items()
)

# %% [markdown]
# ## Exercises
#
# ### Exercise 05.1 · A chain with gates (easy, 5 minutes)
#
# `steps` is a list of `(step, gate)` pairs of functions. Pass `text` through the steps in order. After each, call its gate on the new text, and return `None` at once if it says no.
#
# Hint: One `for` loop, with an early `return`.


# %%
def chain(text, steps):
    # ANSWER
    for step, gate in steps:
        text = step(text)
        if not gate(text):
            return None
    return text
    # END


check("05.1", chain)


# %% tags=["also-right"]
def chain(text, steps):
    if not steps:
        return text
    new = steps[0][0](text)
    return chain(new, steps[1:]) if steps[0][1](new) else None


# %% tags=["wrong"]
def chain(text, steps):
    for step, _ in steps:
        text = step(text)
    return text if not steps or steps[-1][1](text) else None


# %% [markdown] tags=["solution"]
# **Why it works.** A bad result stops before it costs another call. **Usual mistake:** checking only at the end, when a later step may have hidden the fault.

# %% [markdown]
# ### Exercise 05.2 · A vote that can abstain (medium, 10 minutes)
#
# Call `ask(sample)` once for each sample from 1 to `n`. Return the answer that more than half of them gave, or `None` if there is none.
#
# Hint: `Counter(votes).most_common(1)` gives a list with one `(answer, count)` pair.


# %%
def majority(ask, n):
    # ANSWER
    answer, count = Counter(parallel(ask, range(1, n + 1))).most_common(1)[0]
    return answer if count > n / 2 else None
    # END


check("05.2", majority)


# %% tags=["also-right"]
def majority(ask, n):
    votes = [ask(sample + 1) for sample in range(n)]
    return next((vote for vote in votes if 2 * votes.count(vote) > n), None)


# %% tags=["wrong"]
def majority(ask, n):
    return Counter(map(ask, range(1, n + 1))).most_common(1)[0][0]


# %% [markdown] tags=["solution"]
# **Why it works.** A split vote is information: this ticket needs a person. **Usual mistake:** taking the most common answer even when most votes were against it.

# %% [markdown]
# ### Exercise 05.3 · Keep the best draft (harder, 15 minutes)
#
# `evaluate(draft)` returns a list of faults, and `improve(draft, faults)` returns a new draft. Improve the latest draft at most `rounds` times, and stop when one has no faults. Return the draft with the fewest faults; on a tie, the earlier one.
#
# Hint 1: An edit can make things worse, so keep every draft with its faults.
# Hint 2: The last draft needs evaluating too.


# %%
def refine(draft, evaluate, improve, rounds):
    # ANSWER
    versions = [(draft, evaluate(draft))]
    while versions[-1][1] and len(versions) <= rounds:
        draft = improve(*versions[-1])
        versions.append((draft, evaluate(draft)))
    return min(versions, key=lambda version: len(version[1]))[0]
    # END


check("05.3", refine)


# %% tags=["also-right"]
def refine(draft, evaluate, improve, rounds):
    if not rounds or not evaluate(draft):
        return draft
    later = refine(improve(draft, evaluate(draft)), evaluate, improve, rounds - 1)
    return later if len(evaluate(later)) < len(evaluate(draft)) else draft


# %% tags=["wrong"]
def refine(draft, evaluate, improve, rounds):
    for _ in range(rounds):
        if evaluate(draft):
            draft = improve(draft, evaluate(draft))
    return draft


# %% [markdown] tags=["solution"]
# **Why it works.** The result can never be worse than the first draft. **Usual mistake:** returning the last version. Lesson 11's writer is this loop, grown up.

# %% [markdown]
# ## Check your understanding
#
# **A system has a router, a loop and six model calls. Is it an agent?**
#
# Answer: Not if code fixes which paths exist and when the loop ends. The test is who decides the next step, and the number of calls has no bearing on it.
#
# **Which tickets would make an agent worth its cost?**
#
# Answer: Those whose steps you cannot list beforehand: look up a booking, find that the sailing was cancelled, check the alternatives, rebook. You can route just those to an agent, and keep the workflow for the rest.
#
# ## Open challenge
#
# Write a ticket that fits no team, and see what the workflow sends. Add an `other` route for it. Then write a reply that passes `fault` and is still wrong.
#
# ## What we built, and what still breaks
#
# Five patterns, none longer than a dozen lines. They serve jobs whose steps are known. For open-ended work we do need an agent, and ours has no files, no memory between runs and no brakes. Lessons 06 to 09 build its harness.
