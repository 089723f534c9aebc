"""`@tool`: a Python function, plus the description that a model needs in order to call it."""

import inspect
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, get_type_hints

import docstring_parser
from pydantic import ConfigDict, Field, ValidationError, create_model
from pydantic_core import to_jsonable_python

from agentcourse.errors import CourseError
from agentcourse.models.messages import Json
from agentcourse.models.schema import explain, json_schema

PORTABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Json = field(repr=False)
    function: Callable[..., Any] = field(repr=False)
    check: Callable[[Json], Json] = field(default=dict, repr=False)  # validates and converts the arguments
    lane: str = field(default="", repr=False)  # calls that share a lane run in order; all others run at once
    repeatable: bool = field(default=False, repr=False)  # safe to run again after a crash
    needs_approval: bool = field(default=False, repr=False)

    @property
    def spec(self) -> Json:
        """All that the model ever sees of this tool."""
        return {"name": self.name, "description": self.description, "parameters": self.parameters}

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def run(self, arguments: Json | str) -> str:
        """Call the function with what a model sent, and give the result as text."""
        if isinstance(arguments, str):
            raise CourseError(f"The arguments are not a JSON object: {arguments[:200]}")
        try:
            checked = self.check(arguments)
        except ValidationError as error:
            raise CourseError(f"Wrong arguments for {self.name}. {explain(error)}") from None
        result = self.function(**checked)
        if not isinstance(result, str):
            result = json.dumps(to_jsonable_python(result, fallback=str), ensure_ascii=False)
        return result if result.strip() else "(no output)"


def tool(function: Callable[..., Any]) -> Tool:
    """Make a tool. The docstring becomes its description, and the type hints become its schema."""
    name = function.__name__
    docs = docstring_parser.parse(inspect.getdoc(function) or "")
    if not PORTABLE_NAME.fullmatch(name):
        raise CourseError(f"{name!r} cannot name a tool. Use up to 64 ASCII letters, digits and underscores.")
    if not docs.description:
        raise CourseError(f"{name} needs a docstring: it is how the model knows when to use the tool.")
    if inspect.iscoroutinefunction(function):
        raise CourseError(f"{name} is async. Write a plain function: tools already run in parallel, on threads.")
    hints = get_type_hints(function, include_extras=True)
    notes = {param.arg_name: param.description for param in docs.params}
    fields: dict[str, Any] = {}
    for param in inspect.signature(function).parameters.values():
        if param.name not in hints or param.kind not in (param.POSITIONAL_OR_KEYWORD, param.KEYWORD_ONLY):
            raise CourseError(f"In {name}, {param.name!r} must be a named parameter with a type hint.")
        default = ... if param.default is param.empty else param.default
        about: Json = {"description": notes[param.name]} if notes.get(param.name) else {}
        # The alias lets a parameter be called `json` or `schema`, which pydantic keeps for itself.
        fields[f"arg_{param.name}"] = (hints[param.name], Field(default, alias=param.name, **about))
    arguments = create_model(name, __config__=ConfigDict(extra="forbid"), **fields)
    parameters = {key: value for key, value in json_schema(arguments).items() if key != "additionalProperties"}

    def check(given: Json) -> Json:
        return {key.removeprefix("arg_"): value for key, value in arguments.model_validate(given)}

    return Tool(name, " ".join(docs.description.split()), parameters, function, check)


def as_tool(given: Tool | Callable[..., Any]) -> Tool:
    return given if isinstance(given, Tool) else tool(given)
