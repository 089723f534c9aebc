# %% [markdown]
# # 09 · Subagents and teams
#
# **Goal:** hand work to agents with contexts of their own, get a small team to fix a bug, and finish the journal assistant.
#
# **Level:** advanced · **Time:** 70 minutes, of which 52 are exercises · **Cost:** free on the embedded model; about five cents on a hosted one

# %% tags=["setup"]
from agentcourse.teaching import check, fresh, mine, setup, todo, yours
from agentcourse.ui import diagram, plot_grid, plot_layers, plot_tree, table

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
# That works, but look at what stays behind. The whole journal is now in the history, and will be sent again with every later message. Lesson 08 could shrink it afterwards. Better not to let it in: we wanted only the advice.
#
# A **subagent** does a job in a context of its own, and hands back just the result. The agent that gave it the job is its **parent**.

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
# No new machinery is needed. A function can run an agent, and a function can be a tool. First we describe the helpers. A `Subagent` is only a record: a `name`, a `description` for the parent, a `system` prompt for itself, its own `tools` and, if you like, a cheaper `model`.

# %%
from agentcourse.agent import Subagent

DOUBTER = (
    "Use the read_journal tool on every request. "
    "Keep your final answer to two sentences: the strongest reason in the journal against the idea."
)
helpers = [
    Subagent("life_planner", "Use when the user feels overwhelmed or wants to get organised.", PLANNER, [read_journal]),
    Subagent("devils_advocate", "Use when the user is weighing a decision.", DOUBTER, [read_journal]),
]

# %% [markdown]
# The parent reaches them all through one tool, `task`. Its `agent` argument is a fixed list of names, because a small model that is given a free text field invents agents that do not exist.
#
# ### Exercise 09.4 · The subagent tool (harder, 12 minutes)
#
# - `menu` returns a line `- <name>: <description>` for each helper.
# - `hand_over` makes an `Agent` with the helper's name, system prompt and tools, and at most five steps. It runs on the helper's model, or on the parent's if that is `None`. Run it on the job, keep its run in `run.children` under the call's `id`, and return its text.
# - A run that stopped early has no text, and silence must not pass for an answer. If its `stop_reason` is not `"done"`, raise `CourseError(UNFINISHED.format(helper.name))`.
#
# Hint 1: `run, call = current.get()`, as in 06.7. The parent's model is `run.agent.model`.
#
# Hint 2: `Agent(model, tools, system=..., name=..., max_steps=5).run(job)`.

# %%
from dataclasses import replace
from typing import Literal

from agentcourse import Agent, tool
from agentcourse.agent import Middleware
from agentcourse.agent.run import current
from agentcourse.errors import CourseError

UNFINISHED = "{} did not finish, so this part is missing."


class Delegate(Middleware):
    def __init__(self, helpers):
        self.helpers = {helper.name: helper for helper in helpers}

        def task(agent: Literal[tuple(self.helpers)], job: str) -> str:
            """Hand a job to another agent. It cannot see this conversation, so say all that it needs."""
            return self.hand_over(self.helpers[agent], job)

        self.tools = [replace(tool(task), description=f"{task.__doc__}\n{self.menu()}")]

    def menu(self):
        # ANSWER
        return "\n".join(f"- {each.name}: {each.description}" for each in self.helpers.values())
        # END

    def hand_over(self, helper, job):
        # ANSWER
        run, call = current.get()
        brain = helper.model or run.agent.model
        agent = Agent(brain, helper.tools, system=helper.system, name=helper.name, max_steps=5)
        child = agent.run(job)
        run.children[call.id] = child
        if child.stop_reason != "done":
            raise CourseError(UNFINISHED.format(helper.name))
        return child.text
        # END


check("09.4", Delegate)


# %% tags=["also-right"]
class Delegate(Delegate):
    def hand_over(self, helper, job):
        parent, call = current.get()
        options = {"system": helper.system, "name": helper.name, "max_steps": 5}
        parent.children[call.id] = Agent(helper.model or parent.agent.model, list(helper.tools), **options).run(job)
        if text := parent.children[call.id].text:
            return text
        raise CourseError(UNFINISHED.format(helper.name))


# %% tags=["wrong"]
class Delegate(Delegate):
    def hand_over(self, helper, job):
        run, call = current.get()
        agent = Agent(helper.model or run.agent.model, helper.tools, system=helper.system, name=helper.name, max_steps=5)
        run.children[call.id] = agent.run(job)
        return run.children[call.id].text


# %% [markdown] tags=["solution"]
# **Why it works.** The child starts with an empty transcript, and only its last message crosses back. **Usual mistake:** returning the empty text of a run that hit its limit, which the parent then fills in from imagination.

# %% [markdown]
# Open the folded part of the result to see the subagent's own transcript.

# %%
MyDelegate = yours("09.4", Delegate)
HAND_OVER = "Hand every request to an agent with the task tool. Then give its answer in one short sentence."
main = Agent(model, system=HAND_OVER, middleware=[MyDelegate(helpers)])
delegated = main.run(overwhelmed)
delegated

# %%
cat = main.run("I want a cat. Help me weigh that decision.")
plot_tree(cat)
cat.text

# %% [markdown]
# We named no agent in either request; the descriptions did the routing. Each row of the picture is one context, and the journal is only in the lower one. Here is what that saves, and what it costs.

# %%
table(
    {
        "design": name,
        "tokens left in the main history": sum(each.estimated_tokens for each in run.messages),
        "tokens used in all": run.usage.tokens,
    }
    for name, run in [("one agent", alone), ("with a subagent", delegated)]
)

# %% [markdown]
# The main history is smaller, and would stay that size if the journal held a year. The total is larger, because two agents each had a prompt to read. Subagents buy a clean context with extra tokens.
#
# Your helpers run outside their parent's middleware, so never give one a tool that needs a gate. The library's `Subagents` runs each child inside its parent's layers, and a child that pauses makes its parent pause:
#
# Source: agentcourse.agent.subagents:Subagents.delegate
#
# ### Exercise 09.1 · Define a specialist (easy, 3 minutes)
#
# Return a `Subagent` named `historian` that runs on `cheap_model` and has `reader` as its only tool. Use `WHEN` as its description and `HISTORIAN` as its system prompt.
#
# Hint: The order is name, description, system, tools, model.

# %%
from agentcourse.agent import Subagent

WHEN = "Use when the user asks what happened on an earlier day."
HISTORIAN = "Use your tool to read the journal on every request. Keep your final answer to one sentence."


def historian(reader, cheap_model):
    # ANSWER
    return Subagent("historian", WHEN, HISTORIAN, [reader], cheap_model)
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
# **Why it works.** A reader that cannot write cannot damage the journal. **Usual mistake:** leaving `tools` out, which the library takes to mean all of the parent's.

# %% [markdown]
# The historian joins the journal assistant at the end of the lesson.
#
# When you know the jobs in advance, no parent has to choose them. Code can **fan out**: start one run for each job, all at once, and collect the results.
#
# ### Exercise 09.2 · Fan out, and name the gaps (medium, 7 minutes)
#
# Run `agent` once for each job. Return `(answers, gaps)`: a dict from job to text for the runs whose stop reason is `"done"`, and a list of the other jobs, in order. A run that raises is a gap too.
#
# Hint: `parallel(function, jobs)` returns the function's results in the order of the jobs. Put the `try` inside that function.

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

# %%
rater = Agent(model, system="Name the mood of this journal entry, in one word.")
yours("09.2", fan_out)(rater, WEEK.splitlines()[3:6])

# %% [markdown]
# ## A team with a supervisor
#
# A **supervisor** is a parent that does no work itself. It hands each step to a specialist, and control comes back to it afterwards. Ours leads a tester and a coder. Here are two small bugs for them, each with its tests.

# %%
BUGS = {  # name: (the code, {a call: what it should give})
    "wrong comparison": (
        'def fare(age):\n    """Children under 12 pay 5 euros, and others pay 10."""\n    return 5 if age > 12 else 10\n',
        {"fare(8)": 5, "fare(12)": 10, "fare(40)": 10},
    ),
    "wrong number": (
        'def minutes(hours):\n    """Convert hours to minutes."""\n    return hours * 6\n',
        {"minutes(2)": 120, "minutes(0)": 0},
    ),
}

# %% [markdown]
# A `Project` puts one bug in `ferry.py`. The tests stay in our hands, so the coder cannot pass them by changing them. They run the coder's code with no approval, through lesson 07's `Shell`, with its time limit and, where there is one, its sandbox. That will do for three lines of our own; a stranger's code needs the sandbox.

# %%
from agentcourse.agent import Shell, Workspace

RUNNER = """
import ferry
for call, wanted in {}.items():
    if (got := eval(call, vars(ferry))) != wanted:
        print(f"FAILED: {{call}} gave {{got}}, and should give {{wanted}}.")
"""


class Project:
    def __init__(self, bug):
        code, self.cases = BUGS[bug]
        self.files = Workspace(fresh("project"))
        self.files.write_file("ferry.py", code)

    def failures(self):
        try:
            return Shell(self.files, seconds=10).python(RUNNER.format(self.cases)).strip()
        except CourseError as error:  # the code crashed, or ran too long
            return f"FAILED: {str(error).splitlines()[-1]}"

    def run_tests(self) -> str:
        """Run the tests of ferry.py."""
        return self.failures() or "All tests pass."


# %% [markdown]
# Each specialist gets only the tool that it needs. The obvious supervisor is an agent with your `task` tool.

# %%
TESTER = "Use the run_tests tool on every request. Your final answer is its result, word for word."
CODER = "You fix bugs. Use the write_file tool to write the corrected file. Keep your final answer to one sentence."
SUPERVISOR = "You lead a team. Use the task tool, one call at a time. First the tester runs the tests. If a test fails, the coder fixes it, and then the tester runs the tests again. When they pass, say so in one sentence."
GOAL = "Get the tests of ferry.py to pass."


def free_supervisor(project):
    tester = Subagent("tester", "Use to run the tests.", TESTER, [project.run_tests])
    coder = Subagent("coder", "Use to fix the code when a test has failed.", CODER, [project.files.write_file])
    return Agent(model, system=SUPERVISOR, middleware=[MyDelegate([tester, coder])], max_steps=5).run(GOAL)


# %%
project = Project("wrong comparison")
run = free_supervisor(project)
plot_tree(run)
print(f"The supervisor: {run.text}\nThe tests: {project.run_tests()}")

# %% [markdown]
# On the embedded model, the supervisor asked the tester, and then announced a fix. There is no coder in the picture, and the tests still fail. It was free to answer in prose, and prose was the easy way out.
#
# So we narrow its job. At each turn it fills in a form, as in lesson 04: who works next, and on what. It still makes every decision, but a story is no longer one of the options.

# %% tags=["diagram"]
diagram(
    """
*Tester | *Supervisor | *Coder
        | The tests   |
""",
    "Supervisor > Tester: job",
    "Tester > Supervisor: report",
    "Supervisor > Coder: job, file, report",
    "Coder > Supervisor: report",
    "Supervisor > The tests: done?",
)

# %% [markdown]
# ### Exercise 09.5 · The supervisor (harder, 12 minutes)
#
# `team` maps each name to a function `work(job, log)`, which returns a report. The log is a list of `(name, job, report)`, and starts empty. For at most `max_turns` turns:
#
# - Get a step from `choose(log)`. It has an `agent` and a `job`.
# - If the agent is in the team, let it work, and add to the log.
# - Otherwise the supervisor thinks that it has finished. If `failures()` is empty, stop. If not, add `("tests", "", <the failures>)` to the log, and go on.
#
# Return the log.
#
# Hint: One `for` loop, with an `if`, an `elif` and an `else`.


# %%
def supervise(choose, team, failures, max_turns):
    # ANSWER
    log = []
    for _ in range(max_turns):
        step = choose(log)
        if step.agent in team:
            report = team[step.agent](step.job, log)
            log.append((step.agent, step.job, report))
        elif problem := failures():
            log.append(("tests", "", problem))
        else:
            break
    return log
    # END


check("09.5", supervise)


# %% tags=["also-right"]
def supervise(choose, team, failures, max_turns):
    log = []
    while len(log) < max_turns:
        step = choose(log)
        work = team.get(step.agent)
        if not work and not failures():
            return log
        log = [*log, (step.agent, step.job, work(step.job, log)) if work else ("tests", "", failures())]
    return log


# %% tags=["wrong"]
def supervise(choose, team, failures, max_turns):
    log = []
    while len(log) < max_turns and (step := choose(log)).agent in team:
        log.append((step.agent, step.job, team[step.agent](step.job, log)))
    return log


# %% [markdown] tags=["solution"]
# **Why it works.** The model decides who works, and code decides whether the work is done. **Usual mistake:** taking the supervisor's word for it.

# %% [markdown]
# The coder starts with an empty context, and a job such as "fix the code" tells it nothing. Whatever a model retells, it may bend, so code attaches the evidence.
#
# ### Exercise 09.6 · Brief the coder (easy, 4 minutes)
#
# Join three parts with a blank line between them: the job; `ferry.py:`, a line break and the code; and the latest report in the log that is not the coder's own. With no such report, leave that part out.
#
# Hint: Collect the reports in a list. `reports[-1:]` is a list of the last one, or an empty list.


# %%
def brief(job, code, log):
    # ANSWER
    parts = [job, f"ferry.py:\n{code}"]
    reports = [report for name, _, report in log if name != "coder"]
    if reports:
        parts.append(reports[-1])
    return "\n\n".join(parts)
    # END


check("09.6", brief)


# %% tags=["also-right"]
def brief(job, code, log):
    latest = next((f"\n\n{entry[2]}" for entry in reversed(log) if entry[0] != "coder"), "")
    return f"{job}\n\nferry.py:\n{code}{latest}"


# %% tags=["wrong"]
def brief(job, code, log):
    return "\n\n".join([job, f"ferry.py:\n{code}", *(entry[2] for entry in log[-1:])])


# %% [markdown] tags=["solution"]
# **Why it works.** The supervisor's words stay, and the coder also gets the two things that it cannot work without. **Usual mistake:** attaching the last report of all, which may be the coder's own claim to have fixed it.

# %%
from agentcourse.models import Schema

LEAD = "You lead a team. The tester runs the tests. The coder fixes the code when a test has failed. After the coder, the tester always checks. When the tester says that all tests pass, choose done."


class Step(Schema):
    agent: Literal["tester", "coder", "done"]
    """Who works next."""
    job: str
    """What they should do, in one short sentence."""


def choose(log):
    lines = [f"{name}: {report}" for name, _, report in log] or ["Nobody has run the tests yet."]
    return model.extract("\n".join([GOAL, *lines, "Who works next?"]), Step, system=LEAD)


# %% [markdown]
# `choose` is the supervisor. The coder's job is narrowed as well. Given `write_file`, the embedded model replaced the function with a set of tests. Shown only the failures, it broke a test that had passed. So it sees every test and only writes code, and the harness saves the file.

# %%
import re

my_supervise, my_brief = yours("09.5", supervise), yours("09.6", brief)
REWRITE = "You fix bugs. Reply with only the corrected function, in one code block. Write no tests."


def rewrite(project, job, log):
    tests = "".join(f"\n{call} must give {wanted}" for call, wanted in project.cases.items())
    prompt = my_brief(job, project.files.read_file("ferry.py"), log)
    reply = model.chat(f"{prompt}\n\nAll of these must hold:{tests}", system=REWRITE).text
    block = re.search(r"```\w*\n(.*?)```", reply, re.DOTALL)
    project.files.write_file("ferry.py", block[1] if block else reply)
    return "I have changed the code. It has not been tested."


def narrow_supervisor(project):
    tester = Agent(model, [project.run_tests], system=TESTER, max_steps=3)
    team = {"tester": lambda job, log: tester.run(job).text, "coder": lambda job, log: rewrite(project, job, log)}
    return my_supervise(choose, team, project.failures, 6)


# %%
project = Project("wrong comparison")
log = narrow_supervisor(project)
print(project.files.read_file("ferry.py"), project.run_tests(), sep="\n")
table({"who": name, "the supervisor's job": job, "report": report} for name, job, report in log)

# %% [markdown]
# The supervisor sent the tester first, handed the failure to the coder, had the tester check, and only then chose done. Its prompt describes that order, but each choice was the model's. The last line above the table comes from the tests, and not from any model.
#
# ## Measure it
#
# Both supervisors get both bugs. The tests give the marks.


# %%
def fixes(supervisor, bug):
    supervisor(project := Project(bug))
    return not project.failures()


designs = {"free supervisor": free_supervisor, "narrow supervisor": narrow_supervisor}
plot_grid({name: {bug: fixes(each, bug) for bug in BUGS} for name, each in designs.items()}, "fixed", "broken")

# %% [markdown]
# The free supervisor fixed neither. The narrow one fixed both, with the same model. We tuned the design on the first bug, and both are one line long, so this says little about real code. A stronger model may well manage with the free design; the tests should still have the last word.
#
# ## Started by an event
#
# No person has to type the request. A ticket system can call your code whenever a ticket changes, and such a call is a **webhook**. Nobody watches the run that follows, so the way in needs a guard.
#
# ### Exercise 09.7 · A ticket starts the team (medium, 6 minutes)
#
# An event is a dict with an `id`, a `label`, the person who set it (`by`) and a `bug`.
#
# - Return `"ignored"` unless the label is `"agent"` and the person is in `staff`.
# - Webhooks are sometimes delivered twice. Return `"duplicate"` if the id is in the set `seen`, and otherwise add it.
# - Call `fix(bug)`. Return `"ready for review"` if that is true, and `"needs a person"` if it is false or raises.
#
# Hint: Add the id before you call `fix`, so that a crash does not bring a second run.


# %%
def on_ticket(event, staff, seen, fix):
    # ANSWER
    if event["label"] != "agent" or event["by"] not in staff:
        return "ignored"
    if event["id"] in seen:
        return "duplicate"
    seen.add(event["id"])
    try:
        fixed = fix(event["bug"])
    except Exception:
        fixed = False
    return "ready for review" if fixed else "needs a person"
    # END


check("09.7", on_ticket)


# %% tags=["also-right"]
def on_ticket(event, staff, seen, fix):
    from contextlib import suppress

    if not (event["label"] == "agent" and event["by"] in staff):
        return "ignored"
    if {event["id"]} <= seen:
        return "duplicate"
    seen |= {event["id"]}
    with suppress(Exception):
        if fix(event["bug"]):
            return "ready for review"
    return "needs a person"


# %% tags=["wrong"]
def on_ticket(event, staff, seen, fix, right=on_ticket):
    return right(event, [event["by"]], seen, fix)


# %% [markdown] tags=["solution"]
# **Why it works.** Only people whom you trust can spend your tokens, each event counts once, and the best outcome is still a review. **Usual mistake:** checking the label, and not who set it.

# %%
handle, seen = yours("09.7", on_ticket), set()
for number, person in [(1, "a stranger"), (2, "Noor"), (2, "Noor")]:
    event = {"id": number, "label": "agent", "by": person, "bug": "wrong number"}
    print(f"{number}, by {person}:", handle(event, ["Noor"], seen, lambda bug: fixes(narrow_supervisor, bug)))

# %% [markdown]
# In a real team the result becomes a pull request, a second agent with a fresh context reviews it, and a person merges it.
#
# ## Other shapes, and when one agent is better
#
# | Design | Who talks to whom | Fits when |
# |---|---|---|
# | Supervisor | Everyone reports to one agent | Someone must own the result |
# | Swarm | An agent hands the whole conversation to another, and leaves. This is a **handoff**. | A user moves between departments |
# | Network | Any agent calls any other | Rarely: it is hard to test and to stop |
# | A2A (a protocol) | Agents in different systems advertise skills and take tasks | The other agent is not yours |
#
# Frameworks such as LangGraph and CrewAI package the first three. A2A is to agents what MCP is to tools, with one difference: a model does the work at the other end, so check its result as you would a subagent's.
#
# ### Exercise 09.3 · A swarm (medium, 8 minutes)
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

# %%
desks = {
    "desk": Agent(model, system="If the user mentions money, reply with exactly these two words: HANDOFF billing"),
    "billing": Agent(model, system="You are the billing clerk. A double payment is refunded in 3 days. Tell the user in one sentence."),
}
yours("09.3", swarm)(desks, "desk", "I paid twice for my ticket.", 3)

# %% [markdown]
# Only the billing clerk knew about the three days.
#
# Do not reach for a team first. Each report is a summary, and a summary drops details. Keep one agent when the steps follow one another and all need the same context, and turn the specialists into tools: our tester adds nothing to `run_tests` but tokens. Split when the parts are independent, when one context cannot hold the material or the tools, or when two parts must not see the same data.
#
# ## The journal assistant, complete
#
# Here are your parts from four lessons, in one agent.

# %%
import shutil

from agentcourse.files import DATA

Today, NoRepeats, Files, Threads, Facts, Gate = map(mine, ["06.1", "06.3", "06.4", "06.5", "06.6", "07.4"])
preview, recent, Offloader, Search, Summariser, SkillMenu = map(mine, ["08.1", "08.2", "08.4", "08.5", "08.6", "08.7"])
shutil.copytree(DATA / "skills/weekly-review", "skills/weekly-review", dirs_exist_ok=True)


@tool
def share(to: str, text: str) -> str:
    """Send a text to someone."""
    return "Sent."


# %%
JOURNAL = "You keep the user's journal in journal.md. Use your tools, then say briefly what you did or found."


@tool
def whole_journal() -> str:
    """Read all of the user's journal."""
    return Files("journal").read_file("journal.md")


staff = [*helpers, yours("09.1", historian)(whole_journal, model)]


def journal_agent():
    brakes = [Threads("threads"), Gate(["share"]), NoRepeats(2)]
    knowledge = [Today("4 May 2031"), Files("journal"), Facts("memory.md"), Search("journal"), SkillMenu("skills")]
    room = [MyDelegate(staff), Offloader("journal", 500, preview), Summariser(6000, 7, recent)]
    return Agent(model, [share], system=JOURNAL, middleware=brakes + knowledge + room)


plot_layers(journal_agent())

# %% [markdown]
# We give it the week and one remembered fact, and take it on a tour. The first two requests share a thread.

# %%
TOUR = [
    ("Add to my journal: Did the laundry.", "a"),
    ("Share that with the team.", "a"),
    ("Which animal should I avoid?", "b"),
    ("Use the task tool to ask the historian on which day I saw a kitten.", "c"),
]
Workspace(fresh("journal", "threads", "memory.md")).write_file("journal.md", WEEK + "\n")
Facts("memory.md").remember("I am allergic to cats.")
runs = [journal_agent().run(request, thread=thread, drop_pending=True) for request, thread in TOUR]
table(
    {"request": request, "last tool": run.calls[-1].name if run.calls else "none", "answer": run.text or f"[{run.stop_reason}]"}
    for (request, _), run in zip(TOUR, runs, strict=True)
)

# %% [markdown]
# The entry went into the file. The share waits at your gate, and "that" was understood because of your checkpointer. The cats came from your memory (the model saved the fact again, and your `remember` ignored the repeat), and the day from a subagent. It is the loop of lesson 02, unchanged, inside eleven layers that you wrote.
#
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
# **The tester has said that all tests pass. Why does `supervise` run them again?**
#
# Answer: That report is a model's retelling, and the supervisor's "done" is a model's reading of it. Either can be wrong, and asking the tests is nearly free.
#
# ## Open challenge
#
# Fix the two bugs with no supervisor: a loop that runs the tests and briefs the coder until they pass. Compare the tokens. What would a job need to have before the supervisor earned its cost?
#
# ## What we built, and what still breaks
#
# The harness is complete: files, memory, approvals, context management and delegation. Take-home 1 asks you to build an assistant of your own from the same parts. Tests kept our team honest, but most of what an agent *says* has no test. Lesson 10 builds a researcher whose every claim can be traced to a source.
#
# ## Read next
#
# - [Why do multi-agent LLM systems fail?](https://arxiv.org/abs/2503.13657) (Cemri and others, 2025): fourteen ways to fail, in three groups. One group is what we saw: nobody checks the work.
# - [Small, focused agents](https://github.com/humanlayer/12-factor-agents/blob/main/content/factor-10-small-focused-agents.md), from *12-factor agents*: the case for few steps each, inside ordinary code.
