# %% [markdown]
# # 17 · The same agent elsewhere
#
# **Goal:** write one agent with three providers' SDKs and three frameworks, see what each really sends, and know which to choose.
#
# **Level:** advanced · **Time:** 60 minutes, of which 35 are exercises · **Cost:** free on the embedded model; about a cent on a hosted one

# %% tags=["setup"]
from agentcourse.teaching import check, setup, todo, yours
from agentcourse.ui import diagram, table
from agentcourse.ui.plots import plot_bars

model = setup("17")

# %% [markdown]
# At work you will probably not use `agentcourse`. You will meet a provider's **SDK**, a library that sends one request and parses the reply, or a **framework**, which also owns the loop. Their names are new to you, and their ideas are not. To see that, we will write one small agent seven times.
#
# ## The task
#
# It has a tool, the tool needs approval, and the answer is typed. `paid` lists what really happened, so that we need not take any agent's word for it.

# %%
from pydantic import BaseModel

SYSTEM = "You are a ferry ticket desk. Use your tools, and report only what they tell you."
TASK = "Refund 30 euros on booking B-17."
paid = []


def refund(booking: str, euros: int) -> str:
    """Pay money back to a passenger."""
    paid.append((booking, euros))
    return f"Refunded {euros} euros. The receipt is R-5208."


class Outcome(BaseModel):
    refunded: bool
    receipt: str


# %% [markdown]
# None of these libraries has heard of the embedded model, but each can be given another address. `endpoint` starts a small server on your machine that speaks all three providers' formats, hands each request to the course's model, and keeps a copy for us to read. The libraries are the real ones. With a provider's address, key and model id in `api`, the same code would talk to that provider.
#
# The endpoint helps in one way. A small model cannot call tools while it is held to a schema, so when a request has both, the endpoint asks first with the tools and then with the schema. You will see one more reply than there were requests. It also stops after eight requests, since a pretend person who approves everything would never end a loop.

# %% tags=["diagram"]
diagram(
    """
Three / frameworks | OpenAI's SDK    |                           |
                   | Gemini's SDK    | Endpoint / keeps a copy | *The course's / model
                   | Anthropic's SDK |                           |
""",
    "Three > OpenAI's SDK",
    "OpenAI's SDK > Endpoint: /responses",
    "Gemini's SDK > Endpoint: /interactions",
    "Anthropic's SDK > Endpoint: /messages",
    "Endpoint > The course's",
)

# %% [markdown]
# Each version will be a function of `api` and `approve`, which stands for the person who is asked: it gets the call's arguments, and returns `True` or `False`. `attempt` runs a version and collects the evidence. It uses a thread, because a notebook already has an event loop running, and two of the frameworks want to start their own.

# %%
from agentcourse.teaching.endpoint import Through, endpoint
from agentcourse.threads import start, wait_for


def attempt(version, model=model, approve=lambda arguments: True):
    paid.clear()
    with endpoint(model) as api:
        try:
            outcome = wait_for(start(lambda: version(api, approve)))
        except ModuleNotFoundError as error:
            return {"outcome": f"Skipped: {error.name} is not installed.", "paid": [], "api": api}
        except Exception as error:  # each library has errors of its own
            outcome = f"{type(error).__name__}: {error}"
    return {"outcome": outcome, "paid": list(paid), "api": api}


runs = {}


def report(name, version):
    runs[name] = run = {"version": version, **attempt(version)}
    print(f"{run['outcome']!r}\nPaid: {run['paid']}. Requests: {len(run['api'].requests)}.")


# %% [markdown]
# First, the version that you know from lessons 04 and 07. `Through(api)` is our OpenAI adapter, pointed at the endpoint.


# %%
def with_our_harness(api, approve):
    from agentcourse import Agent, tool
    from agentcourse.agent import Approval, approve as yes, reject as no

    agent = Agent(Through(api), [tool(refund)], system=SYSTEM, output=Outcome, middleware=[Approval(["refund"])])
    run = agent.run(TASK)
    while run.pending:
        run = agent.resume(run, *[yes(call) if approve(call.arguments) else no(call) for call in run.pending])
    return run.output


report("our harness", with_our_harness)

# %% [markdown]
# That worked with OpenAI's format. Now suppose that your employer uses Anthropic. Here is the first request that our agent sent, handed to Anthropic's SDK:

# %%
from anthropic import Anthropic


def sent_to_anthropic(api, approve):
    client = Anthropic(base_url=api.url, api_key=api.key)
    return client.messages.create(**runs["our harness"]["api"].requests[0])


attempt(sent_to_anthropic)["outcome"]

# %% [markdown]
# It did not even leave the machine. There is no common format, and for seventeen lessons our adapters have hidden that.
#
# ## With an SDK, you write the loop
#
# An SDK has no loop, no tools and no approval. It has requests. So you describe the tool by hand, and the approval gate is an `if`.

# %%
import json


def refund_spec():
    fields = {"booking": {"type": "string"}, "euros": {"type": "integer"}}
    parameters = {"type": "object", "properties": fields, "required": list(fields)}
    return {"name": "refund", "description": "Pay money back to a passenger.", "parameters": parameters}


def gated(arguments, approve):
    return refund(**arguments) if approve(arguments) else "The manager said no."


# %% [markdown]
# ### OpenAI
#
# This is the loop of lesson 02, on OpenAI's **Responses** API. The history is a flat list of items. Put back every item of a reply, including those that you do not use: a reasoning model needs its own reasoning returned. `store=False` says that you keep the history, and the provider need not.


# %%
def with_openai(api, approve):
    from openai import OpenAI

    client = OpenAI(base_url=f"{api.url}/v1", api_key=api.key)
    tools = [{"type": "function", "strict": False, **refund_spec()}]
    history = [{"role": "user", "content": TASK}]
    for _ in range(5):
        reply = client.responses.parse(
            model=api.model, instructions=SYSTEM, input=history, tools=tools, text_format=Outcome, store=False
        )
        if not (calls := [item for item in reply.output if item.type == "function_call"]):
            return reply.output_parsed
        history += reply.output
        for call in calls:
            result = gated(json.loads(call.arguments), approve)
            history.append({"type": "function_call_output", "call_id": call.call_id, "output": result})


report("OpenAI SDK", with_openai)

# %% [markdown]
# Here is all that the SDK sent in its second request. Find the system prompt, the tool, the schema, the call and its result.

# %%
from pprint import pprint


def show_request(name, number, *fields):
    for body in runs[name]["api"].requests[number : number + 1]:
        pprint({key: value for key, value in body.items() if key in fields or not fields}, width=110, sort_dicts=False)


show_request("OpenAI SDK", 1)

# %% [markdown]
# ### Gemini
#
# Google's **Interactions** API calls the items steps. A call's arguments come as a dict, where OpenAI's came as JSON in a string, and a result must repeat the tool's name.


# %%
def with_gemini(api, approve):
    from google import genai

    client = genai.Client(api_key=api.key, http_options={"base_url": api.url})
    tools = [{"type": "function", **refund_spec()}]
    shape = {"type": "text", "mime_type": "application/json", "schema": Outcome.model_json_schema()}
    history = [{"type": "user_input", "content": [{"type": "text", "text": TASK}]}]
    for _ in range(5):
        reply = client.interactions.create(
            model=api.model, system_instruction=SYSTEM, input=history, tools=tools, response_format=shape, store=False
        )
        if not (calls := [step for step in reply.steps if step.type == "function_call"]):
            return Outcome.model_validate_json(reply.output_text)
        history += [step.model_dump() for step in reply.steps]
        for call in calls:
            result = gated(call.arguments, approve)
            history.append({"type": "function_result", "call_id": call.id, "name": call.name, "result": result})


report("Gemini SDK", with_gemini)
show_request("Gemini SDK", 1)

# %% [markdown]
# ### Anthropic
#
# The **Messages** API has only two roles, `user` and `assistant`, and a message holds a list of **blocks**. A call is a block of the assistant's. Its result is a block of the user's, and all the results for one reply must come together in the very next message.
#
# ### Exercise 17.1 · Answer the calls (easy, 10 minutes)
#
# `blocks` is a reply's content, as dicts. A call looks like `{"type": "tool_use", "id": "a1", "name": "refund", "input": {...}}`, and there may be blocks of other types. Call `run(input)` once for each call, in order. Return one message:
#
# ```python
# {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a1", "content": "what run returned"}, ...]}
# ```
#
# Hint: Keep the blocks whose `"type"` is `"tool_use"`, and make one result from each.


# %%
def answer_calls(blocks, run):
    # ANSWER
    calls = [block for block in blocks if block["type"] == "tool_use"]
    results = [{"type": "tool_result", "tool_use_id": call["id"], "content": run(call["input"])} for call in calls]
    return {"role": "user", "content": results}
    # END


check("17.1", answer_calls)


# %% tags=["also-right"]
def answer_calls(blocks, run):
    message = {"content": [], "role": "user"}
    for block in blocks:
        if "input" in block:
            message["content"].append({"content": run(block["input"]), "tool_use_id": block["id"], "type": "tool_result"})
    return message


# %% tags=["wrong"]
def answer_calls(blocks, run):
    call = blocks[-1]
    return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call["id"], "content": run(call["input"])}]}


# %% [markdown] tags=["solution"]
# **Why it works.** Each result names its call, so the model can tell them apart. **Usual mistake:** answering only one call. That works until the model makes two at once, and then the API refuses the request.

# %%
answer = yours("17.1", answer_calls)


def with_anthropic(api, approve):
    from anthropic import Anthropic

    client, spec = Anthropic(base_url=api.url, api_key=api.key), refund_spec()
    tools = [{"name": spec["name"], "description": spec["description"], "input_schema": spec["parameters"]}]
    history = [{"role": "user", "content": TASK}]
    for _ in range(5):
        reply = client.messages.parse(
            model=api.model, system=SYSTEM, messages=history, tools=tools, output_format=Outcome, max_tokens=4000
        )
        if reply.stop_reason != "tool_use":
            return reply.parsed_output
        history.append({"role": "assistant", "content": reply.content})
        history.append(answer([block.to_dict() for block in reply.content], lambda given: gated(given, approve)))


report("Anthropic SDK", with_anthropic)
show_request("Anthropic SDK", 1)

# %% [markdown]
# Three spellings of one conversation:
#
# | Ours | OpenAI | Gemini | Anthropic |
# |---|---|---|---|
# | `system` | `instructions` | `system_instruction` | `system` |
# | `messages` | `input` | `input` | `messages` |
# | A tool's schema | `parameters` | `parameters` | `input_schema` |
# | A call | `function_call` | `function_call` | `tool_use` |
# | Its result | `function_call_output` | `function_result` | `tool_result` |
# | `output` | `text.format` | `response_format` | `output_config.format` |
#
# An adapter is this table written as code. Write a piece of one, which we will soon need.
#
# ### Exercise 17.2 · Read any request (medium, 10 minutes)
#
# `body` is a request in any of the three formats, like those printed above. Return the text of each tool result in it, in order. Each result's text is a plain string. In the first request of a run, `input`, or a message's `content`, may be a plain string too.
#
# Hint 1: Make one flat list of items first. For Anthropic, those are the blocks of every message whose content is a list.
#
# Hint 2: A dict can map each result's type to the field that holds its text. An item may have no `"type"`.


# %%
def results_in(body):
    # ANSWER
    fields = {"function_call_output": "output", "function_result": "result", "tool_result": "content"}
    lists = [message["content"] for message in body["messages"]] if "messages" in body else [body["input"]]
    items = [item for each in lists if isinstance(each, list) for item in each]
    return [item[fields[item["type"]]] for item in items if item.get("type") in fields]
    # END


check("17.2", results_in)


# %% tags=["also-right"]
def results_in(body):
    match body:
        case {"type": "function_call_output", "output": text} | {"type": "function_result", "result": text}:
            return [text]
        case {"type": "tool_result", "content": text}:
            return [text]
        case dict() | list():
            return [text for part in (body.values() if isinstance(body, dict) else body) for text in results_in(part)]
    return []


# %% tags=["wrong"]
def results_in(body):
    items = body.get("input") or body["messages"][-1]["content"]
    found = [item for item in items if isinstance(item, dict) and ("call_id" in item or "tool_use_id" in item)]
    return [item.get("output") or item.get("result") or item.get("content") for item in found]


# %% [markdown] tags=["solution"]
# **Why it works.** Once Anthropic's blocks are taken out of their messages, the three differ only in names. **Usual mistake:** going by `call_id`, which OpenAI's calls have as well as their results.

# %%
read_results = yours("17.2", results_in)
{name: read_results(run["api"].requests[-1]) for name, run in runs.items() if run["api"].requests}

# %% [markdown]
# ## With a framework, the loop is theirs
#
# The frameworks are an optional extra, since no other lesson needs them. To get them, run `make frameworks` in the course's folder. In Colab, run the line that the next cell prints. Then restart the kernel. Without them the lesson still runs, and you can do every exercise: their cells say "Skipped", and the solution shows what they print.

# %% tags=["varies"]
from importlib.metadata import requires
from importlib.util import find_spec

if all(map(find_spec, ["agents", "pydantic_ai", "langgraph", "langchain_openai"])):
    print("The frameworks are installed.")
else:
    wanted = [line.partition(";")[0] for line in requires("agent-course") if "frameworks" in line]
    print("The frameworks are missing. Run `make frameworks`, or:\n%pip install", *map(json.dumps, wanted))

# %% [markdown]
# Our `if` had a flaw: the program must stay alive while the person thinks. All three frameworks solve that as lesson 07 did. The run stops, and hands you the calls that wait. You decide, and start it again.

# %% tags=["diagram"]
diagram(
    """
The task | *The framework's / loop | A typed answer
         | @A person               |
""",
    "The task > The framework's",
    "The framework's > A typed answer",
    "The framework's > A person: calls",
    "A person > The framework's: decisions",
)

# %% [markdown]
# ### The OpenAI Agents SDK
#
# Despite its name, this is a framework. An `Agent` is only a description, and a `Runner` runs it. The waiting calls are `interruptions`. By default it uploads a trace of each run to OpenAI if it finds a key, so we switch that off.


# %% tags=["varies"]
def with_agents_sdk(api, approve):
    from agents import Agent, OpenAIResponsesModel, Runner, function_tool, set_tracing_disabled
    from openai import AsyncOpenAI

    set_tracing_disabled(True)
    llm = OpenAIResponsesModel(api.model, AsyncOpenAI(base_url=f"{api.url}/v1", api_key=api.key))
    tools = [function_tool(refund, needs_approval=True)]
    agent = Agent("desk", instructions=SYSTEM, model=llm, tools=tools, output_type=Outcome)
    result = Runner.run_sync(agent, TASK)
    while result.interruptions:
        state = result.to_state()  # this can be saved as JSON, and resumed tomorrow
        for call in result.interruptions:
            (state.approve if approve(json.loads(call.arguments)) else state.reject)(call)
        result = Runner.run_sync(agent, state)
    return result.final_output


report("Agents SDK", with_agents_sdk)
show_request("Agents SDK", 0)

# %% [markdown]
# This is much the request that we wrote by hand for OpenAI. The framework built the tool's schema from the type hints, as `@tool` does, and set `strict`, which asks the provider to enforce it. It added no prompt of its own.
#
# ### pydantic-ai
#
# Here a pause is one more type of output. A run ends in either an `Outcome` or a `DeferredToolRequests`, and you go on by starting a new run with the old messages.


# %% tags=["varies"]
def with_pydantic_ai(api, approve):
    from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, NativeOutput, Tool
    from pydantic_ai.models.openai import OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider

    llm = OpenAIResponsesModel(api.model, provider=OpenAIProvider(base_url=f"{api.url}/v1", api_key=api.key))
    tools = [Tool(refund, requires_approval=True)]
    agent = Agent(llm, instructions=SYSTEM, tools=tools, output_type=[NativeOutput(Outcome), DeferredToolRequests])
    result = agent.run_sync(TASK)
    while isinstance(result.output, DeferredToolRequests):
        decided = {call.tool_call_id: approve(call.args_as_dict()) for call in result.output.approvals}
        decisions = DeferredToolResults(approvals=decided)
        result = agent.run_sync(message_history=result.all_messages(), deferred_tool_results=decisions)
    return result.output


report("pydantic-ai", with_pydantic_ai)
show_request("pydantic-ai", 0)

# %% [markdown]
# Much the same request again, because we asked for `NativeOutput`. With a bare `Outcome`, pydantic-ai sends no schema. It adds a second tool, `final_result`, whose arguments are the answer, and requires the model to call a tool. That works on any provider that can force a call. Our endpoint cannot, and the embedded model then answers in prose until pydantic-ai gives up. One word in your code changed what the model was asked to do, and only the request would have told you.
#
# ### LangGraph
#
# LangGraph works one level lower. You draw the loop yourself, as a **graph**: each **node** is a function that updates a shared state, and **edges** say which node runs next. The state is saved between nodes. That suits the workflows of lesson 05 as well as it suits an agent.

# %% tags=["diagram"]
diagram(
    """
START | *think / call the model | END
      | act / run the tools     | @A person
""",
    "START > think",
    "think > END: no calls",
    "think > act: calls",
    "act > think: results",
    "act > A person: interrupt",
    "A person > act: resume",
)

# %% [markdown]
# Inside a node, `interrupt(question)` stops the run, and gives back the person's answer when it is resumed. It looks like `input()`, and that is a trap. Python cannot save a function halfway, so LangGraph **runs the node again from its first line**. Each `interrupt` that has been answered returns its answer at once, and the first that has not stops the node again. Here is that rule in a few lines, with the obvious node and two calls:


# %%
class Paused(BaseException):
    pass


def run_node(node, calls, run, answers):
    for given in range(len(answers) + 1):  # the node is run once more for each answer
        known = list(answers[:given])

        def interrupt(question, known=known):
            if not known:
                raise Paused
            return known.pop(0)

        try:
            return node(calls, interrupt, run)
        except Paused:
            continue


# %%
def obvious_node(calls, interrupt, run):
    return [run(call) if interrupt(call) else "The manager said no." for call in calls]


TWO = [{"booking": "B-17", "euros": 30}, {"booking": "B-18", "euros": 45}]
paid.clear()
run_node(obvious_node, TWO, lambda call: refund(**call), [True, True])
paid

# %% [markdown]
# Two approvals, and three payments. The first refund was made, the node stopped to ask about the second, and then it began again.
#
# ### Exercise 17.3 · A node that can run twice (harder, 15 minutes)
#
# Write a node with the same parameters. It asks `interrupt(call)` about each call, and returns a list with one text for each: what `run(call)` returned if it was approved, and otherwise `"The manager said no."`. Each approved call must run exactly once, however often the node starts again. Keep nothing in a global variable, since the next start may be in another process.
#
# Hint: Which lines of a node run only once? Those after its last `interrupt`.


# %%
def safe_node(calls, interrupt, run):
    # ANSWER
    decisions = [interrupt(call) for call in calls]
    return [run(call) if approved else "The manager said no." for call, approved in zip(calls, decisions, strict=True)]
    # END


check("17.3", safe_node)


# %% tags=["also-right"]
def safe_node(calls, interrupt, run):
    texts = ["The manager said no."] * len(calls)
    for place in [place for place, call in enumerate(calls) if interrupt(call)]:
        texts[place] = run(calls[place])
    return texts


# %% tags=["wrong"]
def safe_node(calls, interrupt, run):
    decisions = (interrupt(call) for call in calls)
    return [run(call) if approved else "The manager said no." for call, approved in zip(calls, decisions, strict=True)]


# %% [markdown] tags=["solution"]
# **Why it works.** Asking has no effect on the world, so it is safe to repeat. Nothing is done until every question has its answer. **Usual mistake:** a generator in place of the first list, which is lazy, and so asks and pays in turn again.

# %%
node = yours("17.3", safe_node)
paid.clear()
run_node(node, TWO, lambda call: refund(**call), [True, True])
paid

# %% [markdown]
# Now put your node into the real thing.


# %%
def graph_of(llm):
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.graph import END, START, MessagesState, StateGraph
    from langgraph.types import interrupt

    def think(state):
        return {"messages": [llm.invoke(state["messages"])]}

    def act(state):
        calls = state["messages"][-1].tool_calls
        texts = node([call["args"] for call in calls], interrupt, lambda arguments: refund(**arguments))
        pairs = zip(calls, texts, strict=True)
        return {"messages": [{"role": "tool", "tool_call_id": call["id"], "content": text} for call, text in pairs]}

    graph = StateGraph(MessagesState).add_node(think).add_node(act).add_edge(START, "think").add_edge("act", "think")
    graph.add_conditional_edges("think", lambda state: "act" if state["messages"][-1].tool_calls else END)
    return graph.compile(checkpointer=InMemorySaver())


# %% tags=["varies"]
def with_langgraph(api, approve):
    from langchain_openai import ChatOpenAI
    from langgraph.types import Command

    llm = ChatOpenAI(model=api.model, base_url=f"{api.url}/v1", api_key=api.key, use_responses_api=True)
    graph = graph_of(llm.bind_tools([refund], response_format=Outcome, strict=True))
    thread = {"configurable": {"thread_id": "desk"}}
    state = graph.invoke({"messages": [("system", SYSTEM), ("user", TASK)]}, thread)
    while waiting := state.get("__interrupt__"):
        state = graph.invoke(Command(resume={each.id: approve(each.value) for each in waiting}), thread)
    return Outcome.model_validate_json(state["messages"][-1].text)


report("LangGraph", with_langgraph)
show_request("LangGraph", 0)

# %% [markdown]
# ## Our ideas, under their names
#
# When you open a framework's documentation, look for these words.
#
# | Ours (lesson) | Agents SDK | pydantic-ai | LangGraph |
# |---|---|---|---|
# | `@tool` (02) | `function_tool` | `Tool` | `bind_tools`, `ToolNode` |
# | The loop (02) | `Runner` | `Agent.run` | Your graph |
# | `max_steps` (02) | `max_turns` | `UsageLimits` | `recursion_limit` |
# | MCP (03) | `mcp_servers` | `toolsets` | A separate package |
# | `output` (04) | `output_type` | `output_type` | `response_format` |
# | Middleware (06) | `RunHooks`, guardrails | `capabilities` | More nodes |
# | `Context` (07) | `RunContextWrapper` | `deps`, `RunContext` | `Runtime` |
# | `Approval` (07) | `needs_approval` | `requires_approval` | `interrupt` |
# | `Checkpoints` (07) | `Session`, `RunState` | `message_history` | `checkpointer` |
# | Subagents (09) | `as_tool`, `handoffs` | An agent called in a tool | Subgraphs |
# | `ScriptedModel` | `ScriptedModel` | `FunctionModel` | `GenericFakeChatModel` |
# | Traces (12) | Built in, sent to OpenAI | OpenTelemetry | LangSmith |
#
# ## When the person says no
#
# An approval gate has not been tested until it has refused. This is a question about code, so a scripted model stands in. It asks for the refund, and then gives its answer.

# %%
from agentcourse.models import ScriptedModel, ToolCall


def clerk(request):
    if not any(message.role == "tool" for message in request.messages):
        return ToolCall("1", "refund", {"booking": "B-17", "euros": 30})
    return {"refunded": False, "receipt": ""}


working = {name: run for name, run in runs.items() if run["api"].requests}

# %% tags=["varies"]
refused = {name: attempt(run["version"], ScriptedModel(clerk), lambda arguments: False) for name, run in working.items()}
table(
    {"version": name, "payments": len(run["paid"]), "the model is told": read_results(run["api"].requests[-1])[0]}
    for name, run in refused.items()
)

# %% [markdown]
# Nobody was paid. But look at the last column. Where you wrote no message, the framework wrote one for you. That is a prompt, which you did not choose and which can change with an upgrade.
#
# ## What each one costs
#
# We measure three things. **Lines** are those that you wrote for a version, with its helpers. **Tokens** are the size of all the requests of the real run, at four bytes to a token. **Overhead** is the time from the first reply to the second request: the library parses the reply, pauses, resumes, runs the tool and builds a request. It is the median of three scripted runs.

# %%
import inspect
from statistics import median

HELPERS = {"LangGraph": [graph_of, node], "Anthropic SDK": [refund_spec, gated, answer]}
HELPERS["OpenAI SDK"] = HELPERS["Gemini SDK"] = [refund_spec, gated]


def measure(name, run):
    source = "".join(map(inspect.getsource, [run["version"], *HELPERS.get(name, [])]))
    times = [attempt(run["version"], ScriptedModel(clerk))["api"].times for _ in range(3)]
    return {
        "version": name,
        "paid once": run["paid"] == [("B-17", 30)],
        "lines": sum(bool(line.strip()) for line in source.splitlines()),
        "requests": len(run["api"].requests),
        "tokens": sum(len(json.dumps(body)) for body in run["api"].requests) // 4,
        "overhead, ms": round(1000 * median(second[0] - first[1] for first, second, *_ in times)),
    }


# %% tags=["varies"]
rows = [measure(name, run) for name, run in working.items()]
plot_bars({"tokens": {row["version"]: row["tokens"] for row in rows}}, "tokens sent for one refund")
table(rows)

# %% [markdown]
# With the extra installed there are seven rows. Each paid once, and the table says this:
#
# - **Lines.** A raw SDK takes a little over twenty, and two of the frameworks cut that by a third or more, while adding a real pause. LangGraph takes the most, because you draw the loop; the `langchain` package has a ready-made agent on top of it. Ours takes the fewest, but we chose the task.
# - **Tokens.** No framework slipped a long prompt in. The largest is ours, because it asks for the typed answer in a third request. The endpoint did that for the others, and a hosted model would not need it, so there our harness pays for a call that they save.
# - **Overhead.** It is milliseconds, or some tens of them, and varies from run to run. A model call takes hundreds or thousands.
#
# So none of these numbers should decide.
#
# ## Which to choose
#
# | If | Take |
# |---|---|
# | You have one provider and a few tools, or need a feature on the day that it appears | That provider's SDK, and a loop of your own |
# | You are on OpenAI, and want its hosted tools, handoffs and trace viewer | The Agents SDK |
# | You want typed Python and a free choice of provider | pydantic-ai |
# | The work is a long workflow, with branches and pauses that must outlive a process | LangGraph |
# | You are learning, or trying an idea on a small model, and want to read every line | Our harness |
# | Your team already uses one of these | That one |
#
# For a product, prefer a framework to our harness. A framework has maintainers, other users who meet its bugs before you do, and parts that we lack, such as images, audio and state in a shared database. Its price is code that you have not read, and upgrades that you must follow. Whichever you take, keep your tools as plain functions, as `refund` was through all seven versions, and keep your evals outside it. Then changing your mind is cheap.
#
# ## Check your understanding
#
# **After a framework's upgrade your agent behaves differently, though your prompt and your model are the same. Where do you look first?**
#
# Answer: At the request. The model sees nothing else, so compare one from before the upgrade with one from after. Tool descriptions, schemas and the messages for refusals and retries are all written by the framework.
#
# **A LangGraph node sends an email, and then calls `interrupt`. How many emails go out?**
#
# Answer: Two: one before the pause, and one when the node starts again. Move the email after the `interrupt`, or into a node of its own.
#
# **Our raw loops were short. What did they leave out?**
#
# Answer: They do not check a call's name or arguments, or turn a tool's error into a result. They do not repair an invalid answer, count the cost or survive a restart. Add those, and you have written a harness.
#
# ## Open challenge
#
# Make an approval outlive its process in one of the frameworks: save the paused run to a file, restart the kernel, and approve it. Then port the agent of your lesson 16 project to that framework, and see whether its five eval cases still pass.
#
# ## What we built, and what still breaks
#
# One agent, seven times, and a way to see through any library: read the request. Our endpoint is more forgiving than a real provider, and it ignores settings such as `tool_choice`, so try your code against the real one before you rely on it. These libraries also change quickly. `requirements-frameworks.txt` lists the versions that this lesson ran on.
#
# ## Read next
#
# In the course: `lib/agentcourse/models/anthropic.py`, which is exercises 17.1 and 17.2 grown into a whole adapter, and then the loop of the framework that you chose. You have written one, so you will know what you are looking at.
#
# - The documentation of the [OpenAI Agents SDK](https://openai.github.io/openai-agents-python/), [pydantic-ai](https://ai.pydantic.dev/) and [LangGraph](https://docs.langchain.com/oss/python/langgraph/overview).
