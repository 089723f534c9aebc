"""For a large window: the model answers a part in its own words, and names the quotes behind each sentence."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

from pydantic import Field

from agentcourse.models import Model, Schema
from agentcourse.research.findings import Finding, Part, quotation
from agentcourse.research.prose import by_document, linked
from agentcourse.research.tools import numbered
from agentcourse.sources import Library, Quote
from agentcourse.text import one_line
from agentcourse.threads import parallel
from agentcourse.verify.checker import backing, evidence, fully_supports

TASK = (
    "Answer from the numbered quotes alone. The first sentence is the whole answer in brief. The next ones give the "
    "other specific facts that bear on it, with their figures and conditions, and repeat nothing. Each sentence must "
    "be clear by itself, and keep to one document where it can. Code and tables that you name are shown after it."
)


class Sentence(Schema):
    text: str
    quotes: list[int]
    """The numbers of all the quotes that it rests on."""


class WriteUp(Schema):
    write_up: list[Sentence] = Field(min_length=1, max_length=10)


def write_up(model: Model, part: Part, kept: Sequence[Quote], library: Library) -> list[Finding]:
    """The answer first. A sentence that fails its checks gives way to the quotes that it named."""
    shown = [quote for quotes in by_document(kept) for quote in quotes]
    written = model.extract(f"{numbered(shown)}\n\nQuestion: {part.question}\n{TASK}", WriteUp, max_tokens=1500)
    checked = parallel(partial(_checked, model, part, shown, library), written.write_up, model.at_once, "Checked")
    return list(dict.fromkeys(finding for each in checked for finding in each))


def _checked(model: Model, part: Part, shown: Sequence[Quote], library: Library, sentence: Sentence) -> list[Finding]:
    quotes, text = [each for n, each in enumerate(shown, 1) if n in sentence.quotes], one_line(sentence.text)
    may_join = all(linked(a, b, part.question, library) for a, b in combinations(by_document(quotes), 2))
    if text and may_join and backing(model, text, [quotes]) and fully_supports(model, evidence(quotes), text):
        return [Finding(text, tuple(quotes)), *(quotation(each) for each in quotes if each.kind != "sentence")]
    return [quotation(each) for each in quotes]
