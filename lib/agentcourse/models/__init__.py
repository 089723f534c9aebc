"""One message format and one model interface, with every provider behind it."""

from agentcourse.models.base import Model
from agentcourse.models.choose import get_model
from agentcourse.models.messages import Message, Request, ToolCall, Usage, assistant, system, user
from agentcourse.models.meter import meter
from agentcourse.models.schema import Schema
from agentcourse.models.scripted import ScriptedModel, call

__all__ = [
    "Message",
    "Model",
    "Request",
    "Schema",
    "ScriptedModel",
    "ToolCall",
    "Usage",
    "assistant",
    "call",
    "get_model",
    "meter",
    "system",
    "user",
]
