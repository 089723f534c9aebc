"""The agent loop: ask the model, run the tools it names, and repeat until it answers."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from pydantic import BaseModel

from agentcourse.agent.approval import Approval
from agentcourse.agent.bridge import call_back, in_thread
from agentcourse.agent.events import Listener, OnEvent
from agentcourse.agent.middleware import Middleware
from agentcourse.agent.output import TypedOutput
from agentcourse.agent.run import Decision, Pause, Run, current, result_of
from agentcourse.agent.tool import Tool, as_tool
from agentcourse.errors import CourseError, ModelError, ScriptEnded, StillWaiting
from agentcourse.models.base import Model, OnText
from agentcourse.models.messages import Message, Request, ToolCall, user
from agentcourse.models.meter import meter, spending_cap
from agentcourse.models.spans import served_by
from agentcourse.plumbing.settings import log, redact
from agentcourse.threads import Cancelled, check_cancelled, parallel
from agentcourse.tracing import span

MAX_CALLS = 32  # in one reply


class Agent:
    """A model in a loop with its tools. Middleware adds everything else."""

    def __init__(
        self,
        model: Model,
        tools: Sequence[Tool | Callable[..., Any]] = (),
        *,
        system: str = "",
        middleware: Sequence[Middleware] = (),
        output: type[BaseModel] | None = None,
        max_steps: int = 10,
        max_tokens: int = 500_000,
        max_cost: float | None = None,
        max_reply_tokens: int = 0,
        name: str = "agent",
    ) -> None:
        if max_cost is not None and not (isinstance(max_cost, int | float) and max_cost >= 0):
            raise CourseError(f"max_cost is {max_cost!r}. Give a number of dollars, such as 0.05.")
        self.model, self.system, self.middleware, self.name = model, system, list(middleware), name
        self.output, self.max_steps, self.max_tokens = output, max_steps, max_tokens
        if output:
            self.middleware.insert(0, TypedOutput(output))  # outermost, so that its extra calls pass the others
        self.max_cost, self.max_reply_tokens = max_cost, max_reply_tokens
        self.set_tools([*tools, *(extra for layer in middleware for extra in layer.tools)])
        self.last: Run | None = None  # keeps the transcript when a run is interrupted
        self._lock = threading.Lock()

    def set_tools(self, tools: Sequence[Tool | Callable[..., Any]]) -> None:
        self.tools: dict[str, Tool] = {}
        for each in map(as_tool, tools):
            if self.tools.setdefault(each.name, each) is not each:
                raise CourseError(f"Two tools are called {each.name}. Rename one.")
            if each.needs_approval and not any(isinstance(layer, Approval) for layer in self.middleware):
                raise CourseError(f"{each.name} needs approval. Add Approval() to the middleware.")

    def all_tools(self) -> list[Tool]:
        """Its own, and those that only its subagents have."""
        return [*self.tools.values(), *(each for layer in self.middleware for each in layer.subagent_tools)]

    def run(
        self,
        prompt: str,
        *,
        thread: str = "",
        history: Sequence[Message] = (),
        context: Any = None,
        on_text: OnText = None,
        on_event: OnEvent = None,
        drop_pending: bool = False,
    ) -> Run:
        """Answer a prompt. To go on with a conversation, pass its messages, or its thread if checkpoints are on."""
        if not isinstance(prompt, str) or not prompt.strip():
            raise CourseError("The prompt must be some text. Earlier messages go in history=.")
        run = Run(self, messages=list(history), context=context, on_text=on_text, listener=Listener(on_event))
        if not all(isinstance(each, Message) for each in run.messages):
            raise CourseError("A history is a list of messages: a run's own, or made by user(...) and assistant(...).")
        run.thread = thread or run.thread
        with self.running(run):
            self.move_on(run, run.state.pop("cancelled", False) or drop_pending)
            self.add(run, user(prompt))
            self.loop(run)
        return run

    def resume(
        self,
        run: Run | str,
        *decisions: Decision,
        context: Any = None,
        on_text: OnText = None,
        on_event: OnEvent = None,
    ) -> Run:
        """Go on with a run that paused, hit a limit or crashed. With checkpoints, its thread's name is enough."""
        if not all(isinstance(each, Decision) for each in decisions):
            raise CourseError("Give each decision as an argument of its own: resume(run, *map(approve, run.pending)).")
        run = run if isinstance(run, Run) else Run(self, run)
        with run.claimed():
            run.agent, run.decisions, run.on_text, run.listener = self, list(decisions), on_text, Listener(on_event)
            run.context = run.context if context is None else context
            with self.running(run):
                if not run.messages:
                    raise CourseError(f"There is no saved thread called {run.thread!r}.")
                run.state.pop("cancelled", None)
                self.loop(run)
        return run

    async def arun(self, prompt: str, **options: Any) -> Run:
        """`run`, for async code. Cancelling it stops the run."""
        return await in_thread(partial(self.run, prompt, **options))

    async def aresume(self, run: Run | str, *decisions: Decision, **options: Any) -> Run:
        return await in_thread(partial(self.resume, run, *decisions, **options))

    def move_on(self, run: Run, may_drop: bool) -> None:
        """Every call needs a result before the user can speak again, and one that waits is not dropped unasked."""
        if (waiting := run.unanswered()) and not may_drop:
            problem = f"This conversation is paused at {', '.join(map(str, waiting))}, so the message was not added."
            raise StillWaiting(redact(f"{problem} Call `resume` first, or pass drop_pending=True to abandon that."))
        for call in waiting:
            log.warning(f"A call to {call.name} was dropped without a result.")
            self.add(run, result_of(call, "The user moved on, and this call has no result.", is_error=True))

    def loop(self, run: Run) -> None:
        steps = 0
        while True:
            self.run_tools(run)
            if run.pending:
                run.stop_reason = "paused"
                return
            if run.messages[-1].role == "assistant":  # a reply that asks for no tool is the answer
                run.stop_reason = "done"
                return
            if steps == self.max_steps:
                raise ModelError("max_steps", f"There was no answer within {steps} steps.")
            steps += 1
            self.add(run, self.ask_model(run))

    def ask_model(self, run: Run) -> Message:
        specs = [each.spec for each in self.tools.values()]
        room = self.max_reply_tokens or min(self.model.window // 8, 8192)
        request = Request(tuple(run.messages), self.system, specs, max_tokens=room)
        on_text = partial(call_back, run.on_text) if run.on_text else None
        return self.through("around_model", run, lambda request: self.model.send(request, on_text))(request)

    def run_tools(self, run: Run) -> None:
        calls = run.unanswered()
        for call in calls[MAX_CALLS:]:
            self.add(run, result_of(call, f"Not run: make at most {MAX_CALLS} calls at once.", is_error=True))
        lanes: dict[str, list[ToolCall]] = {}
        for call in calls[:MAX_CALLS]:
            known = self.tools.get(call.name)
            lanes.setdefault(known.lane if known and known.lane else call.id, []).append(call)

        def run_lane(lane: list[ToolCall]) -> Sequence[ToolCall]:
            for call in lane:
                check_cancelled()
                try:
                    self.add(run, self.through("around_tool", run, partial(self.call_tool, run))(call))
                except Pause as pause:
                    return pause.calls
            return ()

        run.pending = [call for waiting in parallel(run_lane, lanes.values()) for call in waiting]

    def call_tool(self, run: Run, call: ToolCall) -> Message:
        """Whatever goes wrong in here becomes a result that the model can read and correct."""
        about = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": call.name, "gen_ai.tool.call.id": call.id}
        token = current.set((run, call))
        with span(f"execute_tool {call.name}", lambda: {**about, "gen_ai.tool.call.arguments": call.arguments}) as seen:
            try:
                if call.name not in self.tools:
                    raise CourseError(f"There is no tool {call.name}. The tools are: {', '.join(self.tools)}.")
                result = result_of(call, redact(self.tools[call.name].run(call.arguments, run.context)))
            except (Pause, ScriptEnded):
                raise
            except (Exception, SystemExit) as error:
                said = str(error) if isinstance(error, CourseError) else f"{type(error).__name__}: {error}"
                result = result_of(call, redact(said), is_error=True)
                seen["error.type"] = type(error).__name__
            finally:
                current.reset(token)
            seen["error" if result.is_error else "gen_ai.tool.call.result"] = result.text
        return result

    def through(self, hook: str, run: Run, innermost: Callable[[Any], Message]) -> Callable[[Any], Message]:
        """Wrap a model call or a tool call in every middleware, like the layers of an onion."""

        def enter(depth: int, value: Any) -> Message:
            if depth == len(self.middleware):
                return innermost(value)
            reply = getattr(self.middleware[depth], hook)(run, value, partial(enter, depth + 1))
            if not isinstance(reply, Message):
                raise CourseError(f"{type(self.middleware[depth]).__name__}.{hook} must return a message.")
            return reply

        return partial(enter, 0)

    def add(self, run: Run, message: Message) -> None:
        with self._lock:
            run.add(message)
            for layer in self.middleware:
                layer.on_message(run, message)
        run.listener.tell(self.name, run.depth, message)

    @contextmanager
    def running(self, run: Run) -> Iterator[None]:
        """Count the run's tokens, and turn a model's failure into a stop reason."""
        if run.context is None and (needy := [each.name for each in self.all_tools() if each.needs_context]):
            raise CourseError(f"{needy[0]} needs the run's context. Pass context= to `run` and to `resume`.")
        self.last, run.stop_reason, run.error = run, "interrupted", ""
        about = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": self.name}
        with (
            span(f"invoke_agent {self.name}", lambda: about | served_by(self.model.name)) as seen,
            meter(self.max_tokens, spending_cap() if self.max_cost is None else self.max_cost) as used,
            ExitStack() as end,
        ):
            try:
                for layer in self.middleware:
                    layer.before_agent(run)
                    end.callback(layer.after_agent, run)
                yield
            except ModelError as error:
                run.stop_reason, run.error = error.reason, str(error)
                seen |= {"error": run.error, "error.type": error.reason}
                log.warning(f"The {self.name} stopped: {error}")
            except (Cancelled, KeyboardInterrupt):
                run.stop_reason, run.state["cancelled"] = "cancelled", True
                raise
            finally:
                run.usage += used.usage
