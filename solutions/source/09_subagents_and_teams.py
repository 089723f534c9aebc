# %% [markdown]
# # 09 · Subagents and teams
#
# **Goal:** hand work to agents with contexts of their own, run a small team, and know when one agent is better.
#
# **Level:** advanced · **Time:** 60 minutes · **Cost:** free on the embedded model; about two cents on a hosted one

# %% tags=["setup"]
from agentcourse.teaching import check, setup, todo
from agentcourse.ui import diagram, table

model = setup("09")

# %% [markdown]
# The journal has a week in it, and its owner wants advice.

# %%
from agentcourse import Agent, tool

WEEK = """Monday: Worked late on the importer. The laundry is piling up. Skipped lunch, and ate crisps on the bus.
Tuesday: Slept badly. Long meeting about the budget, which settled nothing. Still no clean shirts.
Wednesday: Heard that my job goes fully remote next month. Not sure how I feel. Worked late again.
Thursday: The release went out. Too tired to celebrate. Meant to do the laundry, and fell asleep on the sofa.
Friday: Found out that I will travel two weeks in every month from March. The rent goes up then as well.
Saturday: Slept until noon. Saw a kitten at the shelter, and cannot stop thinking about it.
Sunday: Phoned my sister, who says that I sound worn out. Looked at the laundry. Did not do the laundry."""


@tool
def read_journal(days: int) -> str:
    """Read the user's journal for the last few days."""
    return "\n".join(WEEK.splitlines()[-days:])


# %%
PLANNER = (
    "Use the read_journal tool on every request, for 7 days. "
    "Keep your final answer to two sentences: the chore that keeps coming up, and one fix."
)
overwhelmed = "I feel overwhelmed. Help me get organised."
alone = Agent(model, [read_journal], system=PLANNER).run(overwhelmed)
alone

# %% [markdown]
# That works, but look at what stays behind. The whole journal is now in the history, and will be sent again with every later message. We wanted only the advice.
#
# A **subagent** does a job in a context of its own, and hands back just the result.

# %% tags=["diagram"]
diagram(
    """
      |             | *Life planner     |
@User | *Main agent |                   | Journal
      |             | *Devil's advocate |
""",
    "User > Main agent",
    "Main agent > Life planner: a job",
    "Main agent > Devil's advocate: a job",
    "Life planner > Journal: reads",
    "Devil's advocate > Journal: reads",
)

# %% [markdown]
# ## An agent is just a tool
#
# No new machinery is needed. A function can run an agent, and a function can be a tool.


# %%
@tool
def ask_planner(job: str) -> str:
    """Ask the life planner for help."""
    return Agent(model, [read_journal], system=PLANNER).run(job).text


print(ask_planner(overwhelmed))

# %% [markdown]
# That version has holes. The inner agent skips the outer one's approvals. If it hits a limit, it returns an empty string as though all were well. `Subagents` fixes both, and offers all its agents through one tool, `task`. This is what the tool does. Look at its end: a child that pauses makes its parent pause, and one that did not finish becomes an error.
#
# Source: agentcourse.agent.subagents:Subagents.delegate
#
# Each subagent has a description for the parent, a system prompt for itself, its own tools and, if you like, a cheaper `model`.

# %% tags=["subagents"]
from agentcourse.agent import Subagent, Subagents

DOUBTER = (
    "Use the read_journal tool on every request. "
    "Keep your final answer to two sentences: the strongest reason in the journal against the idea."
)
helpers = Subagents(
    [
        Subagent(
            "life_planner",
            "Use when the user feels overwhelmed or wants to get organised.",
            PLANNER,
            [read_journal],
        ),
        Subagent("devils_advocate", "Use when the user is weighing a decision.", DOUBTER, [read_journal]),
    ]
)
main = Agent(
    model,
    system="Hand every request to an agent with the task tool. Then give its answer in one short sentence.",
    middleware=[helpers],
)
main.tools["task"].parameters["properties"]["agent"]

# %% [markdown]
# The names are a fixed list in the schema. Given a free text field, a small model invents agents that do not exist. Open the folded part of the result to see the subagent's own transcript.

# %%
delegated = main.run(overwhelmed)
delegated

# %%
main.run("I want a cat. Help me weigh that decision.")

# %% [markdown]
# We named no agent in either request; the descriptions did the routing. `deep_agent` always adds one more, `general`, which has its parent's tools and takes any long side job.
#
# ## What it saves, and what it costs

# %%
from agentcourse.models.messages import estimate_tokens

table(
    {
        "design": name,
        "tokens left in the main history": sum(estimate_tokens(str(each)) for each in run.messages),
        "tokens used in all": run.usage.tokens,
    }
    for name, run in [("one agent", alone), ("with a subagent", delegated)]
)

# %% [markdown]
# The main history is smaller, and would stay that size if the journal held a year. The total is larger, because two agents each had a prompt to read. Subagents buy a clean context with extra tokens.
#
# They inherit their parent's approvals, file permissions and token budget, and by default cannot start subagents of their own. Several `task` calls in one reply run in parallel. If one fails, the others' results survive and the gap is named. We stage that with scripted models:

# %%
from agentcourse.models import ScriptedModel, call

flaky = Subagents(
    [
        Subagent("works", "", "", [], ScriptedModel("Found it.")),
        Subagent("breaks", "", "", [], ScriptedModel(OSError("disk full"))),
    ]
)
boss = ScriptedModel(
    [call("task", agent="works", job="Look."), call("task", agent="breaks", job="Look.")],
    "One part is missing.",
)
[message.text for message in Agent(boss, middleware=[flaky]).run("Go.").messages if message.role == "tool"]

# %% [markdown]
# ## A team with a supervisor
#
# Now a larger job: a tiny conference site. A product manager hands work to specialists, and control comes back to the manager after each handoff. Before anyone builds, we write the tests, because a team of models will report success whatever happens.

# %%
import re

from agentcourse.agent import Workspace
from agentcourse.errors import CourseError

site = Workspace("site")
TESTS = {
    "backend": ("talks.csv", r"(?i)\Atitle, ?speaker\n.+,.+\n.+,.+", "exactly two columns, title and speaker"),
    "frontend": ("index.html", r"(?s)<h1>FerryConf</h1>.*href=.talks\.csv", "the heading and the link"),
    "devops": ("Dockerfile", r"(?s)\AFROM nginx.*\nCOPY \S+ /usr/share/nginx/html", "FROM and COPY"),
}


def failures():
    found = {}
    for owner, (path, pattern, needs) in TESTS.items():
        try:
            if not re.search(pattern, site.read_file(path)):
                found[owner] = f"{path} must have {needs}."
        except CourseError as error:
            found[owner] = str(error)
    return found


@tool
def run_tests(folder: str) -> str:
    """Test the site."""
    return " ".join(failures().values()) or "All tests pass."


# %% [markdown]
# Each specialist gets only the tool that it needs.

# %%
BUILD = "Use the write_file tool on every request. Keep your final answer to one word."
team = {name: Subagent(name, f"Writes {path}.", BUILD, [site.write_file]) for name, (path, *_) in TESTS.items()}
team["qa"] = Subagent(
    "qa", "Tests the site.", "Use the run_tests tool. Keep your final answer to its result.", [run_tests]
)

# %% [markdown]
# A manager left to word the jobs writes things like "build the backend infrastructure", and a specialist cannot act on that. So the manager chooses who works, and a piece of middleware replaces its wording with the specification. The transcript below keeps the manager's words; open *What backend did* to see what was sent.

# %%
from dataclasses import replace

from agentcourse.agent import Middleware

SPECS = {
    "backend": "Write to the path 'talks.csv' a CSV with the header title,speaker "
    "and two talks: Tides by Ana, Fog by Ben.",
    "frontend": "Write to the path 'index.html' the heading <h1>FerryConf</h1> and then a link to talks.csv.",
    "devops": "Write to the path 'Dockerfile' two lines: FROM nginx and COPY . /usr/share/nginx/html",
    "qa": "Run the tests in the folder site.",
}


class Specify(Middleware):
    def around_tool(self, run, call, call_tool):
        if call.name == "task" and call.arguments.get("agent") in SPECS:
            call = replace(call, arguments={**call.arguments, "job": SPECS[call.arguments["agent"]]})
        return call_tool(call)


# %%
manager = Agent(
    model,
    system="You are a product manager. Use the task tool on every request. Keep your final answer to one sentence.",
    middleware=[Specify(), Subagents(list(team.values()))],
    max_steps=6,
)
manager.run("Build the FerryConf site. Give one short task each to backend, frontend and devops.")

# %%
print("The manager:", manager.run("Have qa test the site.").text)
print("The tests:  ", failures() or "all pass")
print(site.grep("Tides"))

# %% [markdown]
# On the embedded model, the backend agent reported that it had written its file, and it had, with a column too many. The manager's report does not mention it, even after asking QA. Only the test tells us. Code now closes the loop: each failure goes back to its owner, with what the test wants, and the tests have the last word.

# %%
for _ in range(2):
    for owner, problem in failures().items():
        Agent(model, [site.write_file], system=BUILD, max_steps=3).run(f"{SPECS[owner]} Important: {problem}")
print(failures() or "All tests pass.")
print(site.grep(""))

# %% [markdown]
# ## Started by an event
#
# No person has to type the request. A label on a ticket can call a function like this one, through a webhook or a CI job. One agent makes the change, the tests run, and a second model call reviews it with a fresh context.


# %%
def on_ticket(event):
    if "agent" not in event["labels"]:
        return "Ignored."
    Agent(model, [site.write_file], system=BUILD, max_steps=3).run(event["text"])
    change = site.grep("FerryConf")
    review = model.chat(
        f"Ticket: {event['text']}\n\nFiles:\n{change}\n\nWas the ticket done? Reply in one sentence."
    )
    return {"tests": failures() or "all pass", "review": review.text}


on_ticket({"labels": ["agent"], "text": "Write to the path 'about.txt' the text: FerryConf is on 4 May."})

# %% [markdown]
# In a real team, that result becomes a pull request. Nobody watches such a run, and a ticket is a stranger's text (lesson 07). So check who set the label, limit the steps, and leave the merge to a person.
#
# ## When one agent is better
#
# Three small files did not need five agents. Each handoff is a summary, and a summary drops details. Keep one agent when the steps follow one another and all need the same context, and turn the specialists into tools. A tool can have a prompt and a check of its own. It takes no decisions, so the plan stays in one place.


# %%
@tool
def write_sms(facts: str) -> str:
    """Write a text message to passengers."""
    text = model.chat(
        facts, system="Turn this into a text message of at most 20 words. Give only the message."
    ).text
    if len(text) > 160:
        raise ValueError("The message is over 160 characters. Give fewer facts.")
    return text


Agent(
    model, [write_sms], system="Use the write_sms tool on every request. Your final answer is its result."
).run("Tell the passengers that FerryConf has moved to deck 5.")

# %% [markdown]
# The embedded model says that it has sent the message, though its tool only writes one. Read the calls, and not the report.
#
# Split into several agents when the parts are independent, when one context cannot hold the material or the tools, or when two parts must not see the same data.
#
# | Design | Who talks to whom | Fits when |
# |---|---|---|
# | Supervisor | Everyone reports to one agent | Someone must own the result |
# | Swarm | An agent hands the whole conversation to another, and leaves | A user moves between departments |
# | Network | Any agent calls any other | Rarely: it is hard to test and to stop |
# | A2A (a protocol) | Agents in different systems advertise skills and take tasks | The other agent is not yours |
#
# Frameworks such as LangGraph and CrewAI package the first three. A2A is to agents what MCP is to tools, with one difference: a model does the work at the other end, so check its result as you would a subagent's.
#
# ## Exercises
#
# ### Exercise 09.1 · Define a specialist (easy, 5 minutes)
#
# Return a `Subagent` named `historian` that runs on `cheap_model` and has `reader` as its only tool. Give it a system prompt, and a description that begins with "Use when".
#
# Hint: The order is name, description, system, tools, model. Without `tools`, it would get all of its parent's.


# %%
def historian(reader, cheap_model):
    # ANSWER
    when = "Use when the user asks what happened on an earlier day."
    return Subagent("historian", when, "Read the journal, and answer in one sentence.", [reader], cheap_model)
    # END


check("09.1", historian)


# %% tags=["also-right"]
def historian(reader, cheap_model):
    return Subagent(
        model=cheap_model,
        tools=(reader,),
        name="historian",
        system="Look it up.",
        description="Use when asked about the past.",
    )


# %% tags=["wrong"]
def historian(reader, cheap_model):
    return Subagent("historian", "Use when asked about the past.", "Look it up.", model=cheap_model)


# %% [markdown] tags=["solution"]
# **Why it works.** A reader that cannot write cannot damage the journal. **Usual mistake:** leaving `tools` out.

# %% [markdown]
# ### Exercise 09.2 · Fan out, and name the gaps (medium, 10 minutes)
#
# Run `agent` once for each job. Return `(answers, gaps)`: a dict from job to text for the runs whose stop reason is `"done"`, and a list of the other jobs, in order. A run that raises is a gap too.
#
# Hint: Put the `try` inside the function that you run for each job.

# %%
from agentcourse.threads import parallel


def fan_out(agent, jobs):
    # ANSWER
    def attempt(job):
        try:
            return agent.run(job).text  # empty unless the run is done
        except Exception:
            return ""

    texts = dict(zip(jobs, parallel(attempt, jobs), strict=True))
    return {job: text for job, text in texts.items() if text}, [job for job in jobs if not texts[job]]
    # END


check("09.2", fan_out)


# %% tags=["also-right"]
def fan_out(agent, jobs):
    answers, gaps = {}, []
    for job in jobs:
        try:
            run = agent.run(job)
            assert run.stop_reason == "done"
            answers[job] = run.text
        except Exception:
            gaps.append(job)
    return answers, gaps


# %% tags=["wrong"]
def fan_out(agent, jobs):
    answers, gaps = {}, []
    for job in jobs:
        try:
            answers[job] = agent.run(job).text
        except Exception:
            gaps.append(job)
    return answers, gaps


# %% [markdown] tags=["solution"]
# **Why it works.** One failure costs one job, and the caller learns which. **Usual mistake:** taking "did not raise" for "finished".

# %% [markdown]
# ### Exercise 09.3 · A swarm (harder, 15 minutes)
#
# `agents` maps names to agents. Run `agents[start]` on the question. If its answer is `HANDOFF <name>`, run that agent on the prompt `"Please take over."` with the whole conversation as its history, and so on. Return the first other answer, or `None` once `max_turns` agents have run.
#
# Hint: `agent.run(prompt, history=run.messages)`. Two agents can hand a user back and forth for ever.


# %%
def swarm(agents, start, question, max_turns):
    # ANSWER
    name, prompt, history = start, question, []
    for _ in range(max_turns):
        run = agents[name].run(prompt, history=history)
        if not run.text.startswith("HANDOFF "):
            return run.text
        name, prompt, history = run.text.split()[1], "Please take over.", run.messages
    return None
    # END


check("09.3", swarm)


# %% tags=["also-right"]
def swarm(agents, start, question, max_turns, history=()):
    if max_turns:
        run = agents[start].run(question, history=history)
        word, _, name = run.text.partition(" ")
        return swarm(agents, name, "Please take over.", max_turns - 1, run.messages) if word == "HANDOFF" else run.text


# %% tags=["wrong"]
def swarm(agents, start, question, max_turns):
    for _ in range(max_turns):
        text = agents[start].run(question).text
        if not text.startswith("HANDOFF "):
            return text
        start, question = text.split()[1], "Please take over."


# %% [markdown] tags=["solution"]
# **Why it works.** A handoff passes the context on, where a `task` keeps it back. **Usual mistake:** dropping the history, so that the user has to say it all again.

# %% [markdown]
# ## Check your understanding
#
# **The parent hands over the job "Do what we discussed". What goes wrong?**
#
# Answer: The subagent has seen none of the discussion. The clean context that makes it useful also means that the job must say everything.
#
# **Why must a subagent inherit its parent's approvals?**
#
# Answer: Otherwise delegation is a way round the gate: the parent may not send an email, so it asks a subagent to.
#
# ## Open challenge
#
# Build the site with one agent and the same tests. Compare the tokens. How large must the job be before the team wins?
#
# ## What we built, and what still breaks
#
# The harness is complete: files, memory, approvals, context management and delegation. Nothing yet checks that what an agent *says* is true. Lesson 10 builds a researcher whose every claim can be traced to a source.
