"""Evidence for a key point, which is a claim of the author's and not a question.

Asked about a claim, a model repeats it back, true or not. So it only points, and the quotes speak for themselves.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from agentcourse.models import Model
from agentcourse.research.library import Library, Passage
from agentcourse.research.researcher import (
    MIN_COVERAGE,
    NOT_SAID,
    PASSAGES,
    Answer,
    Quote,
    bears_on,
    coverage,
    pick,
    quotes_in,
)
from agentcourse.text import (
    LONGEST_SENTENCE,
    figures,
    is_code,
    is_whole,
    keywords,
    leans_back,
    names,
    one_line,
    sentence_spans,
    stem,
    terms,
)

SHORTLIST = 20  # passages that code reads for each point
RIVAL = 0.75  # a passage with this share of the best one's closeness is shown too
STRAY = 0.4  # a quote with less than this share of the best one's words, and no figure, is dropped
Weights = dict[str, float]  # how rare each term of a point is


def support(
    model: Model, point: str, library: Library, gather: Callable[[str], None] | None = None, topic: str = ""
) -> Answer:
    """Search once, with the point's own words and the names that only its topic gives."""
    query = " ".join([point, *names(topic)])
    if gather:
        gather(query)
    weights = {stem(word): library.rarity(word) for word in keywords(point)}
    found = on_topic(library.search(query, SHORTLIST), topic, library)
    found.sort(key=lambda passage: -closeness(weights, passage))
    # A small model picks from whatever it is shown, so it sees only the passages that could be right.
    passages = (found if model.is_large else rivals(weights, found))[:PASSAGES]
    shown = [quote for passage in passages for quote in quotes_in(passage)]
    candidates = [quote for quote in shown if "?" not in quote.text[-2:] and not is_code(quote.text)]
    picked = pick(model, f"Which facts and figures show this? {point}", candidates, most=4)
    picked += skipped(weights, candidates, picked)
    picked += results(weights, candidates, picked)
    read = [passage.source for passage in passages]
    quotes = [quote for quote in picked if bears_on(quote, point, "")]
    if not quotes or coverage(point, picked, library) < MIN_COVERAGE:
        return Answer(point, gap=NOT_SAID, queries=[query], read=read)
    quotes.sort(key=lambda quote: (read.index(quote.source), quote.start))  # as the source tells it
    quotes = in_context(quotes, library)
    best = max(quotes, key=lambda quote: share(weights, quote.text))
    least = STRAY * share(weights, best.text)
    quotes = [quote for quote in quotes if figures(quote.text) or share(weights, quote.text) >= least]
    return Answer(point, one_line(best.text), quotes, queries=[query], read=read)


def on_topic(passages: list[Passage], topic: str, library: Library) -> list[Passage]:
    """When the best title has a name from the topic, documents that never use that name are about something else."""
    # The first word of a topic has a capital whether or not it is a name.
    subject = [name for name in names(topic.partition(" ")[2]) if passages and name in names(passages[0].title)]
    titles = {passage.document: passage.title for passage in passages} if subject else {}
    texts = {document: title + library.text_of(document) for document, title in titles.items()}
    return [each for each in passages if all(name in texts[each.document] for name in subject)]


def share(weights: Weights, text: str) -> float:
    """How much of a point a text has, with rare words counting for more."""
    had = terms(text)
    return round(sum(weight for term, weight in weights.items() if term in had) / (sum(weights.values()) or 1), 6)


def closeness(weights: Weights, passage: Passage) -> float:
    """Search counts words wherever they stand. A passage that makes the point has them in a sentence or two."""
    ones = [quote.text for quote in quotes_in(passage)]
    ones = list(filter(is_whole, ones)) or [passage.text]  # captions may have no capitals at all
    twos = [" ".join(pair) for pair in pairwise(["", *ones])]
    whole = [f"{passage.title} {passage.text}"]
    return sum(max(share(weights, each) for each in texts) for texts in (ones, twos, whole)) / 3


def lacking(weights: Weights, text: str) -> Weights:
    return {term: weight for term, weight in weights.items() if term not in terms(text)}


def rivals(weights: Weights, found: list[Passage]) -> list[Passage]:
    """The best passage, those nearly as close, and any that makes the half of the point which the best one lacks."""
    if not found:
        return []
    least, rest = RIVAL * closeness(weights, found[0]), lacking(weights, f"{found[0].title} {found[0].text}")
    return [
        each for each in found if closeness(weights, each) >= least or len(rest) > 2 and closeness(rest, each) > 0.6
    ]


def skipped(weights: Weights, candidates: Sequence[Quote], picked: Sequence[Quote]) -> list[Quote]:
    """The model skips sentences that it needs. Code adds the closest one, and one more that covers the rest."""
    added: list[Quote] = []
    for _ in range(2 if candidates else 0):
        best = max(candidates, key=lambda quote: share(weights, quote.text))
        if best not in (*picked, *added) and len(weights.keys() & terms(best.text)) >= 2:
            added.append(best)
        weights = lacking(weights, " ".join(quote.text for quote in (*picked, *added)))
    return added


def results(weights: Weights, candidates: Sequence[Quote], picked: Sequence[Quote]) -> list[Quote]:
    """The figure that proves a point often stands just after the sentence that makes it."""
    following = [after for quote, after in pairwise(candidates) if quote in picked and after not in picked]
    return [each for each in following if figures(each.text) and len(weights.keys() & terms(each.text)) >= 2]


def in_context(quotes: Sequence[Quote], library: Library) -> list[Quote]:
    """Widen "It resolved 141" to the sentence that says what "it" is, and join quotes that nearly touch."""
    joined: list[Quote] = []
    for quote in quotes:
        text, start, end = library.text_of(quote.document), quote.start, quote.start + len(quote.text)
        before = text[max(0, start - 2 * LONGEST_SENTENCE) : start].rpartition("\n\n")[2]
        if leans_back(quote.text) and (earlier := list(sentence_spans(before))):
            start -= len(before) - earlier[-1][0]
        if joined and (last := joined[-1]).document == quote.document:
            between = text[last.start + len(last.text) : start]
            if len(between) < 120 and "\n\n" not in between:
                start = min(start, joined.pop().start)
        joined.append(replace(quote, text=text[start:end], start=start))
    return joined
