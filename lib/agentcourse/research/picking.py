"""The model points at sentences in its own way, and code finds the ones that it means.

Asked for numbers, a small model counts: 1, 2, 3. Held by a schema to the sentences' first words, it starts to type
the answer, "Ingrid", and is led to whichever sentence begins with "In".
"""

from collections.abc import Sequence

from pydantic import Field, create_model

from agentcourse.models import Model
from agentcourse.sources import Quote
from agentcourse.text import overlap
from agentcourse.verify.checker import evidence

PICK = "Which sentences give the most specific facts that answer it? Give the first words of each, best first."


def pick(model: Model, question: str, quotes: Sequence[Quote], most: int, known: Sequence[Quote] = ()) -> list[Quote]:
    so_far = "".join(f"Known so far: {quote.plain}\n" for quote in known)
    prompt = f"{evidence(quotes)}\n\n{so_far}Question: {question}\n{PICK}"
    schema = create_model("Picked", sentences=(list[str], Field(max_length=most)))
    said = model.extract(prompt, schema, max_tokens=50 + 120 * most).model_dump()["sentences"]
    found = {words: meant(words, quotes, question) for words in said}
    return list(dict.fromkeys(quote for words, quote in found.items() if overlap(words, quote.plain)))


def meant(words: str, quotes: Sequence[Quote], question: str) -> Quote:
    """The quote that has the most of these words."""
    return max(quotes, key=lambda q: (overlap(words, q.plain), q.plain.startswith(words), overlap(question, q.plain)))
