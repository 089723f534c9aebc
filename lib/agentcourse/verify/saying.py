"""Free text from a model that may fail to give any."""

from agentcourse.errors import unless_bad_reply
from agentcourse.models import Model
from agentcourse.models.base import Prompt


def attempt(model: Model, prompt: Prompt, length: int = 120, system: str = "", sample: int = 0) -> str:
    """The reply, or nothing if it was cut off, empty or refused. Every caller has a plainer way to go on."""
    with unless_bad_reply():
        return model.chat(prompt, system=system, max_tokens=length, sample=sample).text
    return ""


def write(model: Model, text: str, task: str, length: int = 120) -> str:
    return attempt(model, f"{text}\n\n{task}", length)
