"""Free text from a model that may fail to give any."""

from collections.abc import Mapping

from agentcourse.errors import unless_bad_reply
from agentcourse.models import Model
from agentcourse.models.base import Prompt
from agentcourse.text import terms


def attempt(model: Model, prompt: Prompt, length: int = 120, system: str = "", sample: int = 0) -> str:
    """The reply, or nothing if it was cut off, empty or refused. Every caller has a plainer way to go on."""
    with unless_bad_reply():
        return model.chat(prompt, system=system, max_tokens=length, sample=sample).text
    return ""


def write(model: Model, text: str, task: str, length: int = 120) -> str:
    return attempt(model, f"{text}\n\n{task}", length)


def borrows(reply: str, examples: Mapping[str, str], given: str) -> bool:
    """Whether a reply has a word that only a worked example could have given it."""
    return any((terms(reply) & terms(asked) & terms(shown)) - terms(given) for asked, shown in examples.items())
