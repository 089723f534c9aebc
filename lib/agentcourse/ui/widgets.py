"""Widgets for ipywidgets 7 and 8. None blocks, and each only calls functions that you can call yourself."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as w

from agentcourse.agent import Run, approve, edit, reject, respond
from agentcourse.errors import CourseError
from agentcourse.models import ToolCall
from agentcourse.models.choose import PROVIDERS
from agentcourse.models.current import use_model
from agentcourse.models.messages import arguments_text, parse_arguments
from agentcourse.plumbing import activity
from agentcourse.plumbing.settings import key_name, setting
from agentcourse.ui import html
from agentcourse.ui.panel import ROW, WIDE, Panel


def model_picker() -> Any:
    """Choose a model, and add or correct its key. In code, that is `use_model(name, key)`."""
    kinds = ["local", *PROVIDERS, "compatible", "replay"]
    saved = setting("COURSE_MODEL")
    options = {"automatic": "", **{kind: kind for kind in kinds}} | ({saved: saved} if saved else {})
    menu = w.Dropdown(options=list(options.items()), value=saved, description="Model")
    key = w.Password(description="Key", layout=WIDE, continuous_update=False)
    model_id = w.Text(description="Model id", layout=WIDE)
    address = w.Text(description="Address", placeholder="such as http://localhost:11434/v1", layout=WIDE)
    typed: list[str] = []

    def take(_: Any) -> None:
        if key.value:  # a notebook can save what its widgets hold, so the key does not stay in one
            typed[:], key.value = [key.value.strip()], ""
            show()

    def show(_: Any = None) -> None:
        kind = menu.value.partition(":")[0]
        needed = "paste it here" if kind in PROVIDERS and not key_name(kind) else "only to add or replace one"
        key.placeholder = "received; now press Use it" if typed else needed
        model_id.placeholder = "as your server names it" if kind == "compatible" else "empty for the default"
        for field, wanted in [(key, kind), (model_id, menu.value), (address, kind if kind == "compatible" else "")]:
            field.layout.display = None if wanted in (*PROVIDERS, "compatible") else "none"

    def switch(_: Any) -> None:
        typed.clear()  # or one provider's key would be sent to another
        show()

    def use() -> str:
        named = model_id.value.strip() if model_id.layout.display is None else ""
        url = address.value.strip() if address.layout.display is None else ""
        said = use_model(menu.value + f":{named}" * bool(named), "".join(typed), url)
        typed.clear()
        board = activity.board()
        return "\n".join([said, *(board.lines if board else [])])

    key.observe(take, "value")
    menu.observe(switch, "value")
    panel = Panel(show)
    return panel.box(menu, key, model_id, address, panel.button("Use it", use))


def approval_panel(run: Run) -> Any:
    """Buttons for each call that a paused run is waiting on."""
    shown, controls = w.HTML(), w.VBox()
    rows: dict[str, Any] = {}  # by call, so that what was typed in one outlasts a decision on another

    def row(call: ToolCall) -> Any:
        arguments = w.Textarea(arguments_text(call), description="Arguments", layout=WIDE)
        words = w.Text(description="Your words", placeholder="a reason, or an answer", layout=WIDE)

        def as_shown() -> Any:
            # What runs is what the box shows, so an edit cannot be lost by pressing Approve.
            given = parse_arguments(arguments.value)
            if isinstance(given, str):
                raise CourseError("The arguments must be a JSON object.")
            return approve(call) if given == call.arguments else edit(call, given)

        choices = {
            "Approve": as_shown,
            "Reject": lambda: reject(call, words.value),
            "Respond": lambda: respond(call, words.value),
        }
        buttons = [panel.button(label, partial(decide, choice)) for label, choice in choices.items()]
        return w.VBox([w.HTML(f"<b>{html.safe(call.name)}</b>"), arguments, words, w.HBox(buttons, layout=ROW)])

    def decide(*choices: Callable[[], Any]) -> None:
        run.agent.resume(run, *(choice() for choice in choices))

    def refresh() -> None:
        waiting = run.pending if run.stop_reason == "paused" else []
        rows.update({call.id: row(call) for call in waiting if call.id not in rows})
        shown.value = html.transcript(run)
        controls.children = [rows[call.id] for call in waiting] or [go_on] * (run.stop_reason != "done")

    panel = Panel(refresh)
    go_on = panel.button("Go on", decide)  # after Stop, or an outage
    return panel.box(shown, controls)


AUTONOMY = {
    "prompt": ("You, by writing one request", "Does the model already know enough, given a few examples?"),
    "workflow": ("Your code, in a fixed order", "Can you list the steps before you see the input?"),
    "agent": ("The model, one tool call at a time", "Can one conversation hold the whole job and its tools?"),
    "many agents": ("Several models, each in its own context", "Does the job split into parts that stand alone?"),
}


def autonomy(level: str) -> html.Shown:
    who, question = AUTONOMY[level]
    return html.table([{"level": level, "who picks the next step": who, "stop here if the answer is yes": question}])


def autonomy_slider() -> Any:
    slider, shown = (
        w.SelectionSlider(options=list(AUTONOMY), description="Autonomy", layout={"width": "30em", "max_width": "95%"}),
        w.HTML(),
    )
    w.dlink((slider, "value"), (shown, "value"), lambda level: autonomy(level).html)
    return w.VBox([slider, shown])
