# %% [markdown]
# # 16 · Ship it
#
# **Goal:** put an agent behind an address, safely, and leave with a project of your own that has tests, evals and a server.
#
# **Level:** advanced · **Time:** 65 minutes, of which 40 are exercises · **Cost:** free on the embedded model; about a cent on a hosted one

# %% tags=["setup"]
from agentcourse.teaching import check, fresh, setup, todo, yours
from agentcourse.ui import diagram, table
from agentcourse.ui.plots import plot_bars

model = setup("16")

# %% [markdown]
# So far every agent has had one user, you, and has lived as long as a kernel. Other people will reach it through a **web server**: a program that waits at an address, takes a request and sends a response. You need no web experience for this lesson. A request is a path, some named strings called **headers**, and a body, here JSON. A response is a body and a number, its **status**: 200 means that all went well.
#
# We could invent our own JSON. It is wiser to copy OpenAI's **Chat Completions** format, because client libraries and chat front ends already speak it. The request holds `messages`, and the answer goes in `choices`. Starlette, a small web library, calls our function for each request to that path.

# %%
from starlette.applications import Starlette
from starlette.responses import JSONResponse, StreamingResponse
from starlette.routing import Route


def app_of(handler):
    return Starlette(routes=[Route("/v1/chat/completions", handler, methods=["POST"])])


async def last_message(request):
    return (await request.json())["messages"][-1]["content"]


def completion(text):
    return JSONResponse({"choices": [{"message": {"role": "assistant", "content": text}}]})


# %% [markdown]
# ## The obvious server
#
# Take an agent with checkpoints, as in lesson 07, and call it from that function.

# %%
from agentcourse import Agent
from agentcourse.agent import Checkpoints


def new_agent(model):
    return Agent(model, system="Reply in one short sentence.", middleware=[Checkpoints(fresh("threads.db"))])


def obvious_server(agent):
    async def chat(request):
        return completion(agent.run(await last_message(request), thread="chat").text)

    return app_of(chat)


# %% [markdown]
# `serving` runs a server for the length of a `with` block, at an address that only this machine can reach. The client is OpenAI's own library, pointed at us. It sends its `api_key` in a header, and we will use that as the user's **token**: a long secret that says who they are.

# %%
from openai import APIStatusError, OpenAI

from agentcourse.teaching.serving import serving

openai_client = OpenAI(api_key="set below", max_retries=0)


def send(url, token, text, **options):
    client = openai_client.with_options(base_url=f"{url}/v1", api_key=token)
    return client.chat.completions.create(model="agent", messages=[{"role": "user", "content": text}], **options)


def say(url, token, text):
    try:
        return send(url, token, text).choices[0].message.content
    except APIStatusError as error:
        return f"Refused with {error.status_code}."


# %%
SECRET, QUESTION = "My door code is 4471. Just say OK.", "What is my door code?"

with serving(obvious_server(new_agent(model))) as url:
    print("To Ines:      ", say(url, "ines-token", SECRET))
    print("To a stranger:", say(url, "anything", QUESTION))

# %% [markdown]
# It works, and it gave Ines's door code to a stranger, at your expense. The model did nothing wrong: it was shown one conversation. All that this lesson adds is code around the agent, and none of it is a prompt. A request will have to pass three tests before it reaches the model, and each refusal has its own status.

# %% tags=["diagram"]
diagram(
    """
@A request | Whose token? | Small / enough? | Allowance / left? | *The agent, on / this user's thread
           | 401          | 413             | 429               | A stream, / and a trace
""",
    "A request > Whose token?",
    "Whose token? > Small",
    "Small > Allowance",
    "Allowance > The agent, on",
    "Whose token? > 401: nobody's",
    "Small > 413: no",
    "Allowance > 429: no",
    "The agent, on > A stream,",
)

# %% [markdown]
# ## Whose thread is it?
#
# Whoever can name a thread can read it. Everything in a request is chosen by its sender, so a field that says "I am Ines" proves nothing. Only the token does. The server must work out the user from the token, and build the thread's name itself.
#
# ### Exercise 16.1 · A thread for each user (easy, 10 minutes)
#
# `headers` is a dict with lower-case names, and `tokens` maps each token to its user. A signed-in request has `{"authorization": "Bearer TOKEN"}`. Return the thread's name, `"USER/NAME"`, where `NAME` is the header `x-thread`, or `"main"` if there is none. Return `None` if the `authorization` header is missing, does not begin with `"Bearer "`, or holds an unknown token.
#
# Hint: `"Bearer abc".partition(" ")` gives `("Bearer", " ", "abc")`.


# %%
def thread_of(headers, tokens):
    # ANSWER
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if scheme != "Bearer" or token not in tokens:
        return None
    return f"{tokens[token]}/{headers.get('x-thread', 'main')}"
    # END


check("16.1", thread_of)


# %% tags=["also-right"]
def thread_of(headers, tokens):
    for token, user in tokens.items():
        if headers.get("authorization") == "Bearer " + token:
            return "/".join([user, headers.get("x-thread", "main")])


# %% tags=["wrong"]
def thread_of(headers, tokens):
    user = tokens.get(headers.get("authorization", "").removeprefix("Bearer "))
    return headers.get("x-thread", f"{user}/main") if user else None


# %% [markdown] tags=["solution"]
# **Why it works.** The sender chooses only the part after their own name. **Usual mistake:** checking the token, and then opening whichever thread was asked for.

# %% [markdown]
# The second server uses your function. It also awaits `arun`. One loop serves all requests, so a plain `run` would keep everyone else waiting until the model had finished.

# %%
TOKENS = {"ines-token": "ines", "noor-token": "noor"}
find_thread, agent = yours("16.1", thread_of), new_agent(model)


async def private_chat(request):
    if not (thread := find_thread(dict(request.headers), TOKENS)):
        return JSONResponse({"error": {"message": "Who are you?"}}, 401)
    return completion((await agent.arun(await last_message(request), thread=thread)).text)


with serving(app_of(private_chat)) as url:
    say(url, "ines-token", SECRET)
    for token in ["anything", "noor-token", "ines-token"]:
        print(f"{token:>10}: {say(url, token, QUESTION)}")

# %% [markdown]
# The stranger never reaches the model. Noor does, but her thread holds no door code, so there is nothing for the model to give away. Ines's thread still remembers.
#
# ## Streaming
#
# Ten seconds of nothing feels broken, and ten seconds of arriving words does not. To stream, a server keeps the response open and writes **events** into it. An event is a line that begins with `data: `, and then an empty line.

# %% tags=["diagram"]
diagram(
    """
*The model / writes a piece | A queue | One event / for each piece | @The client / shows it
""",
    "The model > A queue: on_text",
    "A queue > One event",
    "One event > The client: HTTP",
)

# %% [markdown]
# ### Exercise 16.2 · Pieces into events (medium, 10 minutes)
#
# Write a generator. For each piece of text, yield one event, whose data is this JSON with the piece as its `content`. After the last, yield an event whose data is `[DONE]`. Yield each event as soon as its piece arrives.
#
# ```
# data: {"choices": [{"index": 0, "delta": {"content": "Fog"}}]}
#
# data: [DONE]
#
# ```
#
# Hint 1: An event is `f"data: {something}\n\n"`.
#
# Hint 2: A piece may hold a quotation mark or a line break. `json.dumps` deals with both.

# %%
import json


def as_events(pieces):
    # ANSWER
    for piece in pieces:
        chunk = {"choices": [{"index": 0, "delta": {"content": piece}}]}
        yield f"data: {json.dumps(chunk)}\n\n"
    yield "data: [DONE]\n\n"
    # END


check("16.2", as_events)


# %% tags=["also-right"]
def as_events(pieces):
    from itertools import chain

    chunks = (json.dumps({"id": "1", "choices": [{"delta": {"content": p}, "index": 0}]}) for p in pieces)
    return ("data: " + data + "\n\n" for data in chain(chunks, ["[DONE]"]))


# %% tags=["wrong"]
def as_events(pieces):
    for piece in pieces:
        yield 'data: {"choices": [{"index": 0, "delta": {"content": "' + piece + '"}}]}\n\n'
    yield "data: [DONE]\n\n"


# %% [markdown] tags=["solution"]
# **Why it works.** JSON writes a line break as `\n`, so nothing that the model says can end an event early. **Usual mistake:** pasting the piece into a string, which works until the first paragraph.

# %% [markdown]
# The model runs in the background and drops its pieces in a queue, and the response takes them out. If your events are right, OpenAI's client cannot tell your server from theirs.

# %%
from queue import SimpleQueue

from agentcourse.threads import start


def pieces_of(text):
    queue = SimpleQueue()
    job = start(lambda: model.chat(text, on_text=queue.put))
    job.add_done_callback(lambda _: queue.put(None))
    yield from iter(queue.get, None)
    job.result()  # raises the model's error, if it had one


# %%
events = yours("16.2", as_events)


async def streaming_chat(request):
    return StreamingResponse(events(pieces_of(await last_message(request))), media_type="text/event-stream")


with serving(app_of(streaming_chat)) as url:
    for chunk in send(url, "ines-token", "Describe fog at sea in one sentence.", stream=True):
        print(chunk.choices[0].delta.content, end="|")

# %% [markdown]
# ## An allowance
#
# `max_cost` caps one run. It does not stop one user from starting ten thousand. For that, the server must keep an account for each user. `meter` counts every model call in a block, and refuses to begin another once the block has used its `max_tokens`.

# %%
from agentcourse.models import meter

with meter(max_tokens=1000) as used:
    new_agent(model).run(SECRET)
used.usage.tokens

# %% [markdown]
# ### Exercise 16.3 · Keep the account (harder, 15 minutes)
#
# `spent` maps users to the tokens that they have used; a new user is not in it. If `user` has used `limit` or more, return `None` without calling `job`. Otherwise call `job()` under a meter that allows only what they have left, add what it used to their account, and return its result. They pay even if `job` raises an error, which should reach your caller.
#
# Hint 1: What they have left is `limit - spent.get(user, 0)`.
#
# Hint 2: The code under `finally:` runs whether the `try:` block returns or raises.


# %%
def within_allowance(job, user, spent, limit):
    # ANSWER
    before = spent.get(user, 0)
    if before >= limit:
        return None
    with meter(max_tokens=limit - before) as used:
        try:
            return job()
        finally:
            spent[user] = before + used.usage.tokens
    # END


check("16.3", within_allowance)


# %% tags=["also-right"]
def within_allowance(job, user, spent, limit):
    if (left := limit - spent.setdefault(user, 0)) > 0:
        try:
            with meter(left) as used:
                result = job()
        finally:
            spent[user] += used.usage.input_tokens + used.usage.output_tokens
        return result


# %% tags=["wrong"]
def within_allowance(job, user, spent, limit):
    if spent.get(user, 0) >= limit:
        return None
    with meter(max_tokens=limit - spent.get(user, 0)) as used:
        result = job()
    spent[user] = spent.get(user, 0) + used.usage.tokens
    return result


# %% [markdown] tags=["solution"]
# **Why it works.** The first test turns away a user who has nothing left, and the meter stops a long run part of the way. **Usual mistake:** charging only for success, so that whatever crashes the agent is free.

# %%
allow, spent = yours("16.3", within_allowance), {}
for user in ["ines", "ines", "ines", "noor"]:
    run = allow(lambda: new_agent(model).run(SECRET), user, spent, limit=80)
    print(user, "is answered." if run else "is refused. ", spent)

# %% [markdown]
# Ines ends above her limit, because a call's size is known only when it is over. A cap in dollars is stricter: `meter(max_cost=...)` sets the worst case aside before each call.
#
# ## A project of your own
#
# You have written the three ideas. In a terminal, `course new DIR` writes a project that puts them together, and keeps the accounts on disk. This cell does the same.

# %%
import sys
from pathlib import Path

from agentcourse.teaching.starter import new_project

project = Path("desk").resolve()
if not project.exists():
    new_project(project)
sys.path.insert(0, str(project))  # so that this notebook can import its files
print((project / "agent.py").read_text(encoding="utf-8"))

# %% [markdown]
# That is the file that you will replace, and you know all of it: typed output, a tool behind `Approval`, a customer whom the model cannot choose, and summarising for long threads. Open the others beside this notebook, in `course-work/16/desk/`.
#
# | File | Job | Compare with |
# |---|---|---|
# | `users.py` | Tokens, and what each user has spent today | `TOKENS` and `spent` |
# | `service.py` | One turn: thread, approval, allowance, trace | Exercise 16.3 and `Service.turn` |
# | `server.py` | Requests and responses | 16.1 and `signed_in`; 16.2 and `events` |
# | `chat.html` | A chat page | |
# | `tests/`, `evals.py` | What must stay true | The end of this lesson |
#
# Here it is, running. The model writes JSON, so the server streams only the `text` field, and sends the whole object at the end.

# %%
from server import make_app
from service import Service

service = Service(model, fresh("state"))
with serving(make_app(service)) as url:
    chunks = list(send(url, service.users.new_token("ines"), "When do ferries leave for Holm?", stream=True))
print(*(chunk.choices[0].delta.content for chunk in chunks), sep="|")
chunks[-1].output

# %% [markdown]
# Each turn leaves a trace, as in lesson 12. When a user says "it told me something odd yesterday", this is where you look.

# %% tags=["varies"]
from agentcourse.tracing import load_traces

load_traces("state")[-1]

# %% [markdown]
# ## Approval across a restart
#
# A request should not stay open while a person makes up their mind, and you will deploy a new version while somebody is doing so. So a pause ends the request, and the reply is a question. The waiting call is on disk, and the answer is a new request.

# %% tags=["diagram"]
diagram(
    """
@Book 2 seats  | First server  |
               |               | threads.db
@approve CODE  | Second server |
""",
    "Book 2 seats > First server",
    "First server > Book 2 seats: May I? CODE",
    "First server > threads.db: saves the call",
    "threads.db > Second server: loads it",
    "approve CODE > Second server",
    "Second server > approve CODE: Booked",
)

# %%
first = Service(model, fresh("restarted"))
token = first.users.new_token("ines")
with serving(make_app(first)) as url:
    reply = send(url, token, "Book 2 seats on the 09:15 to Holm.")
print(reply.choices[0].message.content)

with serving(make_app(Service(model, Path("restarted")))) as url:  # it shares only the folder with the first
    for _ in range(2 if reply.approval else 0):
        print(say(url, token, f"approve {reply.approval['code']}"))
print(*(path.read_text() for path in Path("restarted").glob("bookings.jsonl")))

# %% [markdown]
# The last line is the file of bookings. The second server made one, and a double click did not make another. The code is a digest of the waiting call and its place in the thread. With a bare "yes", a click in an old browser tab could approve a newer call that the user has never seen.
#
# ## Before and after
#
# Now measure both servers. These are questions about our code, so a scripted model stands in, and it is as careless as a model can be: it repeats all that it has been told. It takes a tenth of a second over each reply.

# %%
import time

from agentcourse.models import ScriptedModel


def parrot(request):
    time.sleep(0.1)
    heard = " ".join(message.text for message in request.messages if message.role == "user")
    return {"text": heard[:200], "topic": "other"}


def both_servers():
    service = Service(ScriptedModel(parrot), fresh("measured"), tokens=1000)
    tokens = [service.users.new_token(f"user{number}") for number in range(8)]
    return {"obvious": obvious_server(new_agent(ScriptedModel(parrot))), "project": make_app(service)}, tokens


# %%
def try_out(app, ines, noor):
    with serving(app) as url:
        say(url, ines, SECRET)
        return {
            "keeps a secret": "4471" not in say(url, noor, QUESTION),
            "refuses a stranger": "Refused" in say(url, "anything", "Hello"),
            "caps a heavy user": "Refused" in [say(url, noor, "word " * 790) for _ in range(2)][-1],
            "refuses a megabyte": "Refused" in say(url, ines, "x" * 1_000_000),
        }


apps, tokens = both_servers()
table({"server": name, **try_out(app, *tokens[:2])} for name, app in apps.items())

# %% [markdown]
# And with eight users at once:

# %% tags=["varies"]
from agentcourse.threads import parallel

apps, tokens = both_servers()
waits = {}
for name, app in apps.items():
    with serving(app) as url:
        began = time.perf_counter()
        parallel(lambda token, url=url: say(url, token, "Hello"), tokens, workers=8)
        waits[name] = round(time.perf_counter() - began, 1)
plot_bars({"wait": waits}, "seconds until the last of 8 users has an answer")

# %% [markdown]
# The obvious server takes them one by one, so the last waits for eight replies. The project's server waits for all eight together. That helps only if the model can do the same: a hosted one can, and the embedded one answers one request at a time.
#
# ## Tests, and a gate
#
# Two things can break when you change the project. **Tests** ask whether the code keeps its promises whatever the model says. They use a scripted model, so they are quick and free, and never fail by chance. `make test` in the project runs them all. Here is the first:

# %%
import inspect
import runpy

tests = runpy.run_path(str(project / "tests/test_agent.py"))
for name in [name for name in tests if name.startswith("test_")][:1]:
    print(inspect.getsource(tests[name]))
    fresh("tested").mkdir()
    tests[name](Path("tested"))
    print("It passed.")

# %% [markdown]
# No test notices a worse prompt, because a script does not read it. **Evals** do: they run cases on the real model, as in lesson 13.

# %%
import evals

today = evals.run_cases(model)
table(today.rows())

# %% [markdown]
# The embedded model passes four of the five. When it is thanked, it looks up a timetable that nobody asked for. We keep that case, as work still to do. But a rule that every case must pass would then block every change, and people would soon switch it off. A **regression gate** asks for less: whatever worked before must still work.
#
# ### Exercise 16.4 · The regression gate (easy, 5 minutes)
#
# `before` and `now` map each case to `True` if it passed and `False` if it failed. In `now`, a case may also be `None`, if the model could not be reached, or be missing. Return a list of the cases that passed before and are not known to pass now.
#
# Hint: `now.get(case)` is false in all three bad situations.


# %%
def regressions(before, now):
    # ANSWER
    return [case for case, passed in before.items() if passed and not now.get(case)]
    # END


check("16.4", regressions)


# %% tags=["also-right"]
def regressions(before, now):
    return sorted({case for case in before if before[case]} - {case for case in now if now[case] is True})


# %% tags=["wrong"]
def regressions(before, now):
    return [case for case in now if before.get(case) and now[case] is False]


# %% [markdown] tags=["solution"]
# **Why it works.** It starts from what passed before, so neither an outage nor a deleted case can open the gate. **Usual mistake:** comparing totals, where one fix hides one break.

# %% [markdown]
# Suppose that a colleague tidies the system prompt, and drops its second line. Every test still passes.

# %%
tidied = evals.run_cases(model, system=evals.SYSTEM.splitlines()[0])
yours("16.4", regressions, evals.regressions)(evals.outcomes(today), evals.outcomes(tidied))

# %% [markdown]
# The gate names two cases. Without that line, the embedded model tells a customer "2:00 PM" where the desk's rule is 14:00, and tries to book a ferry at the time `"noon"`, which the tool would refuse. Nobody would have seen either by reading the change.
#
# The project keeps `before` in `baseline.json`. Its file `.github/workflows/ci.yml` asks GitHub to run the tests and this gate at every push, which is called **continuous integration**.
#
# ## Run it for real
#
# In a terminal where the `course` command works (in the course's folder, that is `.venv/bin/course`):
#
# ```
# course new ~/my-agent
# cd ~/my-agent
# make test
# make serve
# ```
#
# The last prints a link to the chat page. The server listens only on your own machine. The project's README says what to add before you open it to others, beginning with HTTPS.
#
# ## Check your understanding
#
# **A Chat Completions client sends the whole history each time. Why does our server read only the last message?**
#
# Answer: The client writes that history, so it could include a tool result that never happened, such as "payment received". The server's own copy can be trusted.
#
# **A user closes the page halfway through a reply. Why does the server finish the turn?**
#
# Answer: A tool may already have acted, and the thread should say so. And a model reports its tokens at the end of a reply, so a user who always hung up just before would never be charged.
#
# **The gate fails on a hosted model, and you have changed nothing. What now?**
#
# Answer: A hosted model does not give the same reply twice, so a case that passes only most of the time will sometimes fail. Read the failure. Either make the agent dependable on that case, or run several trials and gate on a rate, as in lesson 13.
#
# ## Open challenge
#
# Replace the tools in `agent.py` with two of your own, and write five cases before you touch the prompt. Then give the approval to a manager: which routes do you need, and who may call them?
#
# ## What we built, and what still breaks
#
# The agent has an address, users, accounts and a gate on its own changes. It is one process with its state in one folder, which is enough for a team. For several machines, the threads, the accounts and the one-turn-at-a-time lock must move to a shared database.
#
# ## Read next
#
# In the course: the project's `service.py`, and then `tests/test_server.py`, which states each promise as a test. Lesson 17 writes one agent with the libraries that your employer may already use.
#
# - [12-factor agents](https://github.com/humanlayer/12-factor-agents): twelve short rules for agents in production, pausing and resuming among them.
# - Husain, [Your AI Product Needs Evals](https://hamel.dev/blog/posts/evals/) (2024). What to do with the traces once people use it.
