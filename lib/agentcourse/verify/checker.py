"""Narrow questions, each answered in one token, and by its probability where the server gives one."""

import re
from collections.abc import Sequence
from itertools import groupby, permutations

from agentcourse.models import Model
from agentcourse.models.choices import sort
from agentcourse.plumbing.markdown import plain
from agentcourse.sources import Quote
from agentcourse.text import figures, numerals, one_line, overlap

CURRENCIES = {"$": "(?i:dollar)|USD", "£": "(?i:pound)|GBP", "€": "(?i:euro)|EUR"}
# Asked "is it a fact?", a small model says Yes to every saying. It does better with worked examples to sort by.
KINDS = {
    "The bridge was closed for a week.": "report",
    "Cheap parts have a way of getting dear.": "opinion",
    "Read your logs before you guess.": "advice",
    "The tool keeps a copy of each file.": "report",
    "Honestly, that is a shame.": "opinion",
    "Our queues are as short as they have ever been, and the drivers like the new stop.": "report",
    "If you hire a crane, book it early.": "advice",
    "Patience wears thin in the rain.": "opinion",
    "It warned of rust, and missed the crack.": "report",
    "I would rather be late than sorry.": "opinion",
    "Salt harms the seals.": "report",
    "Then came the hard part.": "opinion",
    "Sales have doubled too.": "report",
    "Nobody enjoys a long queue.": "opinion",
}


def evidence(quotes: Sequence[Quote]) -> str:
    """Quotes under their title and section, without which "it" and "we" could be anyone."""
    parts = []
    for heading, group in groupby(quotes, lambda quote: quote.heading):
        words = dict.fromkeys(text for quote in group for text in (plain(quote.lead_in), quote.plain) if text)
        parts.append(f"{heading}\n{' '.join(words)}".strip())
    return "\n\n".join(parts)


def support(model: Model, passage: str, sentence: str) -> float:
    """The passage comes first, so that a server reads it once for all the sentences that are checked against it."""
    question = f'{passage}\n\nBased on the text above, can we conclude that "{sentence}"?'
    return model.chance_of_yes(question, pair=(passage, sentence))


def supports(model: Model, passage: str, sentence: str) -> bool:
    return support(model, passage, sentence) >= 0.5


def contradicts(model: Model, passage: str, sentence: str) -> bool:
    return supports(model, passage, f"It is false that: {sentence}")


def shows(model: Model, passage: str, claim: str) -> float:
    """How well a passage bears a claim out. The claim comes first, since it is held against several."""
    return model.chance_of_yes(f"Claim: {claim}\n\n{passage}\n\nIs the text above evidence for the claim?")


def fully_supports(model: Model, passage: str, sentence: str) -> bool:
    """A second opinion, which catches more and also flags more true sentences. Ask it where a No costs little."""
    question = f"Document:\n{passage}\n\nClaim: {sentence}\n\nIs the claim fully supported by the document?"
    return model.agrees(question)


def surely_supports(model: Model, passage: str, sentence: str) -> bool:
    return supports(model, passage, sentence) and fully_supports(model, passage, sentence)


def answering(model: Model, text: str, question: str) -> float:
    return model.chance_of_yes(f'{text}\n\nDoes the text above give the answer to the question "{question}"?')


def answers(model: Model, text: str, question: str) -> bool:
    return answering(model, text, question) >= 0.5


def responds(model: Model, reply: str, question: str) -> bool:
    """More lenient than `answers`, for a reply that was written to the question. It may decline, or miss the point."""
    return model.agrees(f"Question: {question}\nReply: {reply}\n\nDoes the reply give an answer to the question?")


def confirms(model: Model, passage: str, question: str, answer: str) -> bool:
    """Two wordings, and both must agree: each alone lets through answers to a neighbouring question."""
    asked = f"{passage}\n\nQuestion: {question}"
    wordings = (
        f"{asked}\nProposed answer: {answer}\n\nIs that answer correct, according to the text above?",
        f"{asked}\nAnswer: {answer}\n\nIs this answer supported by the text?",
    )
    return all(model.agrees(each) for each in wordings)


def helps(model: Model, passage: str, question: str) -> float:
    return model.chance_of_yes(f"Question: {question}\n\n{passage}\n\nDoes this passage help to answer the question?")


def mentioning(model: Model, text: str, thing: str) -> float:
    return model.chance_of_yes(f'{one_line(text)}\n\nDoes the text above mention this: "{thing}"?')


def is_claim(model: Model, sentence: str) -> bool:
    """Whether it needs a source."""
    return bool(numerals(sentence)) or sort(model, sentence, "Say what kind of sentence this is.", KINDS) == "report"


def backing(model: Model, sentence: str, groups: Sequence[Sequence[Quote]], granted: str = "") -> tuple[Quote, ...]:
    """The quotes that support a sentence, if any do. One group at a time, or two facts could pass for a third.

    What is `granted` is taken on the author's word.
    """
    for quotes in filter(None, groups):
        if copied := [quote for quote in quotes if quote.plain == sentence and not quote.lead_in]:
            return (copied[0],)
        given = evidence(quotes) + f"\n\nThe author adds: {granted}" * bool(granted)
        if (
            not new_figures(sentence, given)
            and not new_currencies(sentence, given)
            and supports(model, given, sentence)
        ):
            return closest(sentence, quotes)
    return ()


def new_figures(sentence: str, passage: str) -> list[str]:
    """Figures that the passage neither has nor gives by one sum, such as a difference or a share."""
    had = [float(each.rstrip("%")) for each in sorted(figures(passage) - {"twice", "thrice", "half"})]
    sums = [
        (a + b, a - b, *((a / b, 100 * a / b, 100 * abs(a - b) / b) if b else ())) for a, b in permutations(had[:40], 2)
    ]
    known = {1, *had, *(round(value, digits) for values in sums for value in values for digits in (0, 1))}
    return sorted(each for each in numerals(sentence) if float(each.rstrip("%")) not in known)


def new_currencies(sentence: str, passage: str) -> list[str]:
    """A small model likes to turn "40 euros" into "$40"."""
    used = [sign for sign in CURRENCIES if re.search(rf"\{sign} ?\d", sentence)]
    return [sign for sign in used if sign not in passage and not re.search(CURRENCIES[sign], passage)]


def closest(sentence: str, quotes: Sequence[Quote]) -> tuple[Quote, ...]:
    """Which quotes to show for a sentence: the one most like it, and others for as long as they add its words."""
    shown = [max(quotes, key=lambda quote: overlap(sentence, quote.told) + overlap(quote.told, sentence))]
    while len(shown) < 3:
        had = evidence(shown)
        best = max(quotes, key=lambda quote: overlap(sentence, f"{had} {quote.plain}"))
        if overlap(sentence, f"{had} {best.plain}") - overlap(sentence, had) < 0.15:
            break
        shown.append(best)
    return tuple(shown)
