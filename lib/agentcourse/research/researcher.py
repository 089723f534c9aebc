"""One researcher: a subagent with one question and a context of its own.

The model points at sentences, and code copies them. So a quote cannot be misremembered.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any, Literal

from pydantic import Field, create_model

from agentcourse.models import Model, Schema, meter
from agentcourse.research.library import Library, Passage
from agentcourse.research.planner import plan_searches
from agentcourse.text import figures, keywords, names, one_line, sentence_spans, stem, terms, unsupported
from agentcourse.threads import parallel

PASSAGES = 3  # read in each round
ROUNDS = 3  # the last one only to open a document that the quotes name
ROUND_TOKENS = 1200  # about what a round and the answer cost
MIN_COVERAGE = 0.3
NOT_SAID = "The sources that were read do not say."


@dataclass(frozen=True)
class Quote:
    text: str
    source: str
    title: str
    document: int = field(repr=False)
    start: int = field(repr=False)
    summary: bool = field(default=False, repr=False)


@dataclass
class Answer:
    question: str
    text: str = ""  # empty when the sources do not answer it
    quotes: list[Quote] = field(default_factory=list)
    gap: str = ""  # why there is no answer
    queries: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)  # the source of each passage that the model saw


def investigate(
    model: Model,
    question: str,
    library: Library,
    gather: Callable[[str], None] | None = None,
    budget: int = 6000,
) -> Answer:
    """Search, pick evidence, search again for what is missing, and then answer or decline."""
    answer = Answer(question)
    seen: list[Passage] = []
    with meter() as used:
        queries = [question, *(search.query for search in plan_searches(model, question).searches)]
        mentions = question
        for number in range(1, ROUNDS + 1):
            if gather:  # fetches pages into the library, when the sources include the web
                parallel(gather, queries[-2:])
            answer.queries += queries
            passages = best_passages(library, queries, seen, mentions)
            seen += passages
            answer.quotes += pick_quotes(model, question, passages, answer.quotes)
            queries = follow_up(question, answer.quotes)
            mentions = " ".join(quote.text for quote in answer.quotes)
            gaps = number == 1 and queries
            leads = gaps or library.named_in(mentions, seen)  # a quote may name a document that we have not opened
            if not leads or used.usage.tokens + ROUND_TOKENS > budget:
                break
    answer.read = [passage.source for passage in seen]
    return conclude(model, answer, library)


def best_passages(
    library: Library, queries: Sequence[str], seen: Sequence[Passage] = (), mentions: str = ""
) -> list[Passage]:
    """Documents that `mentions` names come first. Then each query's best passage, then each one's second best."""
    ranks = zip_longest(*(library.search(query, PASSAGES, skip=seen) for query in queries))
    found = [*library.named_in(mentions, seen)[: PASSAGES - 1], *(passage for rank in ranks for passage in rank)]
    return list(dict.fromkeys(filter(None, found)))[:PASSAGES]


def quotes_in(passage: Passage) -> list[Quote]:
    return [
        Quote(
            passage.text[start:end],
            passage.source,
            passage.title,
            passage.document,
            passage.start + start,
            passage.summary,
        )
        for start, end in sentence_spans(passage.text)
        if not passage.text.startswith("#", start) or end - start > 80  # a heading claims nothing
    ]


def pick(
    model: Model, question: str, candidates: Sequence[Quote], most: int, known: Sequence[Quote] = ()
) -> list[Quote]:
    """Number the sentences, and let the model choose. The schema allows only numbers that exist."""
    if not candidates:
        return []
    lines = []
    for number, quote in enumerate(candidates, 1):
        if number == 1 or quote.title != candidates[number - 2].title:
            lines.append(f"\n{quote.title}")
        lines.append(f"[{number}] {one_line(quote.text)}")
    so_far = f"Known so far: {' '.join(one_line(quote.text) for quote in known)}\n" if known else ""
    number_type: Any = Literal[tuple(range(1, len(candidates) + 1))]
    picked: Any = model.extract(
        f"Question: {question}\n" + "\n".join(lines) + f"\n\n{so_far}Question: {question}",
        create_model("Picked", sentences=(list[number_type], Field(max_length=most))),
        system="Give the numbers of the sentences that help to answer the question, best first.",
        max_tokens=60,
    )
    return [candidates[number - 1] for number in dict.fromkeys(picked.sentences)]


def pick_quotes(model: Model, question: str, passages: Sequence[Passage], known: Sequence[Quote] = ()) -> list[Quote]:
    candidates = [quote for passage in passages for quote in quotes_in(passage)]
    quotes = pick(model, question, candidates, 3, known)
    # The model skips sentences that it needs, such as the first link of a chain. Code adds what covers the rest.
    missing = {stem(word) for word in missing_words(question, [*known, *quotes])}
    extra = max(candidates, key=lambda quote: len(missing & terms(quote.text)), default=None)
    return [*quotes, extra] if extra and len(missing & terms(extra.text)) >= 2 else quotes


def evidence(quotes: Sequence[Quote]) -> str:
    return "\n".join(f"- ({quote.title}) {one_line(quote.text)}" for quote in quotes)


def missing_words(question: str, quotes: Sequence[Quote]) -> list[str]:
    found = terms(evidence(quotes))
    return [word for word in keywords(question) if stem(word) not in found]


def follow_up(question: str, quotes: Sequence[Quote]) -> list[str]:
    """The next search joins what was learned (new names) to what is still missing (the question's other words)."""
    missing = missing_words(question, quotes)
    asked = terms(question)
    learned = [[name for name in names(quote.text) if stem(name) not in asked] for quote in quotes]
    return list(dict.fromkeys(" ".join([*new[:4], *missing]) for new in learned or [[]])) if missing else []


def coverage(question: str, quotes: Sequence[Quote], library: Library) -> float:
    """How much of the question the quotes touch, with rare words counting for more."""
    whole = sum(map(library.rarity, keywords(question)))
    return 1 - sum(map(library.rarity, missing_words(question, quotes))) / whole if whole else 0.0


class Conclusion(Schema):
    answer: str
    """One short sentence, using only the quotes."""
    stated: bool
    """true if the quotes give the answer, false if they do not."""


def conclude(model: Model, answer: Answer, library: Library) -> Answer:
    """An answer stands only if the model and the code both find it in the quotes."""
    declined = replace(answer, quotes=[], gap=NOT_SAID)
    if coverage(answer.question, answer.quotes, library) < MIN_COVERAGE:
        return declined
    reply = model.extract(
        f"Quotes:\n{evidence(answer.quotes)}\n\nQuestion: {answer.question}",
        Conclusion,
        system="Answer the question from the quotes. If they disagree, trust the newer one.",
        max_tokens=300,
    )
    text = one_line(re.sub(r"\s*\[[\d, ]+\]", "", reply.answer))  # only code numbers the citations
    quotes = [quote for quote in answer.quotes if bears_on(quote, answer.question, text)]
    if not reply.stated or not quotes:
        return declined
    if not text or unsupported(text, f"Yes No {evidence(quotes)}"):
        text = one_line(quotes[0].text)  # the source's own words are always safe
    return replace(answer, text=text, quotes=quotes)


def bears_on(quote: Quote, question: str, answer: str) -> bool:
    """The model picks something even from a useless passage, so code drops what has no tie to the answer."""
    facts = (figures(answer) | set(names(answer))) - figures(question) - set(names(question))
    shared = terms(f"{question} {answer}") & terms(evidence([quote]))
    return bool(facts & (figures(quote.text) | set(names(quote.text)))) or len(shared) >= min(2, len(terms(question)))
