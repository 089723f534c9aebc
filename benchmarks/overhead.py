"""The harness's own cost, against a loopback model that answers at once.

python benchmarks/overhead.py PEERS_PYTHON
PEERS_PYTHON is the interpreter of an environment with openai-agents, deepagents, langchain-openai and smolagents.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOOL = '''
import os, sys, time
URL, STEPS = sys.argv[1], int(sys.argv[2])
def add(a: int, b: int) -> int:
    """Add two integers.

    Args:
        a: The first.
        b: The second.
    """
    return a + b
'''
OURS = "from agentcourse.models.compatible import Compatible\nmodel = Compatible('m', URL)\n"
HARNESSES = {
    "Agent": (
        "from agentcourse import Agent",
        OURS + "run = lambda: Agent(model, [add], max_steps=999, max_tokens=10**9).run('Go')",
    ),
    "deep_agent (checkpoints)": (
        "from agentcourse import deep_agent",
        OURS + "model.window = 10**6\nrun = lambda: deep_agent(model, 'w', [add], max_steps=999).run('Go')",
    ),
    "openai-agents": (
        "import agents",
        """import openai
agents.set_tracing_disabled(True)
model = agents.OpenAIChatCompletionsModel('m', openai.AsyncOpenAI(base_url=URL, api_key='x'))
agent = agents.Agent(name='a', model=model, tools=[agents.function_tool(add)])
run = lambda: agents.Runner.run_sync(agent, 'Go', max_turns=999)""",
    ),
    "deepagents": (
        "import deepagents",
        """from langchain_openai import ChatOpenAI
agent = deepagents.create_deep_agent(ChatOpenAI(model='m', base_url=URL, api_key='x', use_responses_api=False), [add])
run = lambda: agent.invoke({'messages': 'Go'}, {'recursion_limit': 9999})""",
    ),
    "smolagents": (
        "import smolagents",
        """model = smolagents.OpenAIModel('m', api_base=URL, api_key='x')
tools = [smolagents.tool(add)]
run = lambda: smolagents.ToolCallingAgent(tools, model, max_steps=999, verbosity_level=-1).run('Go')""",
    ),
}
TIMER = "\nrun()\nfor _ in range(REPEATS):\n    start = time.perf_counter(); run(); print(time.perf_counter() - start)"
state = {"step": 0, "steps": 0, "calls": 0, "fixed": 0}


class Instant(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def log_message(self, *args):
        pass

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["content-length"]))
        if not state["step"]:
            body = json.loads(raw)
            own = [each for each in body["tools"] if each["function"]["name"] != "add"]
            contents = [each["content"] for each in body["messages"] if each["role"] == "system"]
            texts = [each if isinstance(each, str) else "".join(part["text"] for part in each) for each in contents]
            state["fixed"] = len("".join(texts)) + len(json.dumps(own)) * bool(own)
        state["step"], state["calls"] = (state["step"] + 1) % state["steps"], state["calls"] + 1
        function = {"name": "add", "arguments": json.dumps({"a": state["step"], "b": 1})}
        if not state["step"]:
            function = {"name": "final_answer", "arguments": '{"answer": "Done."}'} if b"final_answer" in raw else None
        message = {"role": "assistant", "content": None if function else "Done."}
        if function:
            message["tool_calls"] = [{"id": f"c{state['calls']}", "type": "function", "function": function}]
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if function else "stop"}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        data = json.dumps(
            {"id": f"r{state['calls']}", "object": "chat.completion", "model": "m", "choices": [choice], "usage": usage}
        )
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data.encode())


def seconds(python, code, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        with open(path := os.path.join(folder, "loop.py"), "w") as file:
            file.write(code)
        output = subprocess.run(
            [python, path, *arguments], cwd=folder, stdout=subprocess.PIPE, text=True, check=True
        ).stdout
    return statistics.median(map(float, output.split()))


server = ThreadingHTTPServer(("127.0.0.1", 0), Instant)
threading.Thread(target=server.serve_forever, daemon=True).start()
for name, (imports, build) in HARNESSES.items():
    ours = "agentcourse" in imports
    python = sys.executable if ours else sys.argv[1]
    timed_import = f"import time; start = time.perf_counter()\n{imports}\nprint(time.perf_counter() - start)"
    row = {"import s": round(statistics.median(seconds(python, timed_import) for _ in range(3)), 3)}
    for steps, repeats in [(50, 3), (500, 1)] if ours else [(50, 3)]:
        state.update(step=0, steps=steps, calls=0)
        code = f"{TOOL}\n{imports}\n{build}{TIMER.replace('REPEATS', str(repeats))}"
        took = seconds(python, code, f"http://127.0.0.1:{server.server_port}/v1", str(steps))
        assert state["calls"] == steps * (repeats + 1), f"{name} did not take every step"
        row[f"ms a step, {steps} steps"] = round(1000 * took / steps, 2)
    print(name, row | {"fixed prompt characters": state["fixed"]}, flush=True)
