"""Let a model point at options. The schema allows only those that exist, so it cannot make one up."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import Field, create_model

from agentcourse.models.base import Model
from agentcourse.models.messages import Message, assistant, user
from agentcourse.models.schema import COPIED


def choose(model: Model, prompt: str, name: str, options: Sequence[str], most: int) -> list[str]:
    """Up to `most` of the options, best first. The prompt must list them."""
    spelt = {_safe(each): each for each in options}
    option: Any = Literal[tuple(spelt)]
    fields: dict[str, Any] = {name: (list[option], Field(max_length=most))}
    chosen = model.extract(prompt, create_model("Chosen", **fields), max_tokens=50 + 80 * most)
    return [spelt[each] for each in dict.fromkeys(getattr(chosen, name))]


def choose_one(model: Model, question: str, options: Sequence[str], system: str = "") -> str:
    spelt = {_safe(each): each for each in options}
    option: Any = Literal[tuple(spelt)]
    prompt = question + "".join(f"\n- {each}" for each in spelt)
    chosen: Any = model.extract(
        prompt, create_model("Chosen", choice=(option, Field(description=COPIED))), system=system, max_tokens=150
    )
    return spelt[chosen.choice]


def sort(model: Model, text: str, task: str, examples: Mapping[str, str]) -> str:
    """One of the examples' labels. As earlier turns they are followed; from a list, a small model takes the first."""
    label: Any = Literal[tuple(dict.fromkeys(examples.values()))]
    turns = as_turns({said: json.dumps({"kind": kind}) for said, kind in examples.items()}, text)
    schema = create_model("Sorted", kind=(label, ...))
    chosen: Any = model.extract(turns, schema, system=task, max_tokens=50)
    return str(chosen.kind)


def as_turns(examples: Mapping[str, str], text: str) -> list[Message]:
    """Worked examples as a conversation that has already happened, and then the real case."""
    return [*(each for asked, reply in examples.items() for each in (user(asked), assistant(reply))), user(text)]


def _safe(option: str) -> str:
    """Some providers refuse a schema whose options need escaping."""
    return " ".join(option.replace('"', "'").replace("\\", "/").split())
