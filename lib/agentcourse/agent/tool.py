"""`@tool`: a Python function, plus the description that a model needs in order to call it."""

import inspect
import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, TypeVar, get_args, get_type_hints

import docstring_parser
from pydantic import ConfigDict, Field, PydanticUserError, TypeAdapter, ValidationError, create_model
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from agentcourse.agent.bridge import awaited
from agentcourse.errors import CourseError
from agentcourse.models.messages import Json, ToolCall, arguments_object
from agentcourse.models.schema import explain, json_schema

PORTABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
Value = TypeVar("Value")
FROM_THE_RUN = "the run's context"
# A parameter such as `user: Context[User]` gets the run's context. It is in no schema, so the model cannot set it.
Context = Annotated[Value, FROM_THE_RUN]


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
    context_names: tuple[str, ...] = field(default=(), repr=False)  # the parameters that get the run's context
    needs_context: bool = field(default=False, repr=False)

    @property
    def spec(self) -> Json:
        """All that the model ever sees of this tool."""
        return {"name": self.name, "description": self.description, "parameters": self.parameters}

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def received(self, call: ToolCall) -> ToolCall:
        """A call as the function would get it: "500" has become 500, and defaults are filled in."""
        checked = self.check(arguments_object(call))
        return replace(call, arguments=TypeAdapter(Any).dump_python(checked))

    def run(self, arguments: Json | str, context: Any = None) -> str:
        """Call the function with what a model sent, and give the result as text."""
        if isinstance(arguments, str):
            raise CourseError(f"The arguments are not a JSON object: {arguments[:200]}")
        try:
            checked = self.check(arguments)
        except ValidationError as error:
            raise CourseError(f"Wrong arguments for {self.name}. {explain(error)}") from None
        if context is not None:
            checked |= dict.fromkeys(self.context_names, context)
        result = awaited(self.function(**checked))
        if not isinstance(result, str):
            result = json.dumps(to_jsonable_python(result, fallback=_as_data), ensure_ascii=False)
        return result if result.strip() else "(no output)"


def tool(function: Callable[..., Any]) -> Tool:
    """Make a tool. The docstring becomes its description, and the type hints become its schema."""
    name = getattr(function, "__name__", repr(function))
    docs = docstring_parser.parse(inspect.getdoc(function) or "")
    if not PORTABLE_NAME.fullmatch(name):
        raise CourseError(f"{name!r} cannot name a tool. Use up to 64 ASCII letters, digits and underscores.")
    if not docs.description:
        raise CourseError(f"{name} needs a docstring: it is how the model knows when to use the tool.")
    hints = get_type_hints(function, include_extras=True)
    notes = {param.arg_name: param.description for param in docs.params}
    fields: dict[str, Any] = {}
    from_the_run = []
    for param in inspect.signature(function).parameters.values():
        if param.name not in hints or param.kind not in (param.POSITIONAL_OR_KEYWORD, param.KEYWORD_ONLY):
            raise CourseError(f"In {name}, {param.name!r} must be a named parameter with a type hint.")
        if _is_context(hints[param.name]):
            from_the_run.append(param)
        else:
            fields[f"arg_{param.name}"] = _field(param, hints[param.name], notes.get(param.name))
    try:
        arguments = create_model(name, __config__=ConfigDict(extra="forbid", allow_inf_nan=False), **fields)
        parameters = {key: value for key, value in json_schema(arguments).items() if key != "additionalProperties"}
    except PydanticUserError as error:
        problem = f"In {name}, a parameter has a type that a model cannot write: {error.message.partition('. ')[0]}."
        raise CourseError(f"{problem} Use Context[...] for what your own code passes.") from None

    def check(given: Json) -> Json:
        return {key.removeprefix("arg_"): value for key, value in arguments.model_validate(given)}

    made = Tool(name, " ".join(docs.description.split()), parameters, function, check)
    needed = any(param.default is param.empty for param in from_the_run)
    return replace(made, context_names=tuple(param.name for param in from_the_run), needs_context=needed)


def _as_data(value: Any) -> Any:
    """As text, a database row is only its address, and a long array or table leaves out its middle."""
    if hasattr(value, "keys"):
        with suppress(TypeError):
            return dict(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _is_context(hint: Any) -> bool:
    return hint is FROM_THE_RUN or any(map(_is_context, get_args(hint)))


def _field(param: inspect.Parameter, hint: Any, note: str | None) -> tuple[Any, Any]:
    """One argument, with what the docstring and any `Field` say about it."""
    # The alias lets a parameter be called `json` or `schema`, which pydantic keeps for itself.
    about: Json = {"alias": param.name, **({"description": note} if note else {})}
    if isinstance(param.default, FieldInfo):
        return Annotated[hint, param.default], Field(**about)
    return hint, Field(**about) if param.default is param.empty else Field(param.default, **about)


def as_tool(given: Tool | Callable[..., Any]) -> Tool:
    return given if isinstance(given, Tool) else tool(given)
