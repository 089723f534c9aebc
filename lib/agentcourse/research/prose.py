"""From kept quotes to sentences that they support. Each prompt opens with the quotes, so a server reads them once."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby, permutations, product

from agentcourse.models import Model, Schema
from agentcourse.plumbing.markdown import plain
from agentcourse.research.findings import Finding, Part, quotation
from agentcourse.sources import Library, Passage, Quote
from agentcourse.text import brought_in, figures, keywords, leans_back, names, one_line, overlap, sentences
from agentcourse.verify.checker import answers, backing, closest, confirms, evidence, fully_supports, surely_supports
from agentcourse.verify.saying import write

BATCH = 4  # sentences
LEADS = 3  # that the model weighs as an aspect's short answer
RETELL = (
    "Write each numbered sentence again, plainly and more briefly. Keep its facts, figures and names, and add nothing. "
    "Reply with the same numbers, one sentence for each."
)


def by_document(quotes: Sequence[Quote]) -> list[list[Quote]]:
    """The best document first, and its quotes in the order in which it has them."""
    sources = dict.fromkeys(quote.source for quote in quotes)
    return [sorted((q for q in quotes if q.source == source), key=lambda q: q.start) for source in sources]


def statements(reply: str) -> list[str]:
    return [one_line(each) for each in sentences(reply) if not each.endswith(":")]


def checked(model: Model, sentence: str, groups: Sequence[Sequence[Quote]]) -> Finding | None:
    likeliest = sorted(groups, key=lambda quotes: -overlap(sentence, evidence(quotes)))[:2]
    quotes = backing(model, sentence, likeliest)
    return Finding(sentence, quotes) if quotes else None


def retell(model: Model, quotes: Sequence[Quote]) -> list[Finding]:
    """One document's quotes as prose. Code, tables and lists mean what they do by their shape, so they are copied."""
    found: list[Finding] = []
    for (is_prose, _), group in groupby(quotes, lambda q: (q.kind == "sentence" and not q.lead_in, q.section)):
        together = [quote for quote in group if all(quote.text != each.lead_in for each in quotes)]
        while together:  # given more at once, a small model starts to comment
            batch, together = together[:BATCH], together[BATCH:]
            found += _paragraph(model, batch) if is_prose else map(quotation, batch)
    return found


def _paragraph(model: Model, quotes: Sequence[Quote]) -> list[Finding]:
    """One sentence for each quote, since any more come from memory. One that fails twice gives way to a quotation."""
    listed = "\n".join(f"{number}. {quote.plain}" for number, quote in enumerate(quotes, 1))
    told = dict(re.findall(r"(?m)^(\d+)\. +(.+)", write(model, listed, RETELL, 100 + len(listed) // 2)))

    def attempts(number: int, quote: Quote) -> Iterator[str]:
        yield told.get(str(number), "")
        yield write(model, listed, f"Write only sentence {number} again, and keep close to its words.")

    def is_backed(sentence: str, quote: Quote) -> bool:
        if len(sentences(sentence)) != 1 or not backing(model, sentence, [[quote]]):
            return False
        return sentence == quote.plain or fully_supports(model, evidence([quote]), sentence)

    found = []
    for number, quote in enumerate(quotes, 1):
        tries = (one_line(each).removeprefix(f"{number}. ") for each in attempts(number, quote))
        sentence = next((each for each in tries if is_backed(each, quote)), "")
        found.append(Finding(sentence, (quote,)) if sentence else quotation(quote))
    return found


def conclude(
    model: Model, part: Part, kept: Sequence[Quote], library: Library, seen: Sequence[Passage] = ()
) -> Finding | None:
    """One sentence that the quotes support and that answers the question, or nothing."""
    documents = by_document(kept)
    given = evidence([quote for quotes in documents for quote in quotes])
    if part.is_point:  # asked about a claim, a model repeats it back, true or not. So the quotes speak for themselves.
        return quotation(closest(part.question, kept)[0])
    # The first hop of a chain does not look like an answer, so it is often seen and not kept.
    hops = [(a, list(b.quotes)) for a in documents for b in seen if b.source != a[0].source]
    chains = [a + b for a, b in [*combinations(documents, 2), *hops] if linked(a, b, part.question, library)]
    task = f"Answer in one short, complete sentence, from the text above alone: {part.question}"
    for sentence in statements(write(model, given, task))[-1:]:
        if answers(model, sentence, part.question):
            return checked(model, sentence, documents) or _chained(model, sentence, chains)
    return None


def _chained(model: Model, sentence: str, chains: Sequence[Sequence[Quote]]) -> Finding | None:
    """Cited by a quote from each document. The second is the one that leads to the first."""
    if not (found := checked(model, sentence, chains)):
        return None
    home, chain = found.quotes[0], next(each for each in chains if set(found.quotes) <= set(each))
    others = [quote for quote in chain if quote.source != home.source]
    return Finding(sentence, (home, closest(f"{sentence} {home.plain}", others)[0]))


def gist(model: Model, question: str, kept: Sequence[Quote]) -> str:
    """The model's answer to something broad. It is never shown, since it mixes facts up and the checks miss that."""
    given = evidence([quote for quotes in by_document(kept) for quote in quotes])
    said = write(model, given, f"Answer in one sentence, from the text above alone: {question}")
    return "".join(statements(said)[:1]) or question


def lead(model: Model, question: str, said: str, kept: Sequence[Quote]) -> Finding:
    """The quote that can stand alone and is closest to what the model `said`, unless a near one answers outright."""
    prose = [quote for quote in kept if quote.kind == "sentence" and not quote.text.endswith(":")]
    alone = [quote for quote in prose if quote.lead_in or not leans_back(quote.plain)] or kept
    likely = sorted(alone, key=lambda quote: -overlap(said, quote.plain))[:LEADS]
    return quotation(next((each for each in likely if answers(model, evidence([each]), question)), likely[0]))


class Words(Schema):
    answer: str
    """Only the name, figure or words that answer it."""


def point_at(model: Model, question: str, shown: Sequence[Quote], library: Library) -> Finding | None:
    """The answer as a few of a source's words. A small model cannot check a sentence that makes two hops."""
    task = f"Question: {question}\nCopy the answer from the text above, in as few words as you can."
    said = one_line(model.extract(f"{evidence(shown)}\n\n{task}", Words, max_tokens=300).answer).rstrip(".")
    holding = [quote for quote in shown if overlap(said, quote.plain) == 1]
    if not holding or overlap(said, question) == 1:
        return None
    home = max(holding, key=lambda quote: overlap(question, evidence([quote])))
    ours, *others = by_document([home, *(quote for quote in shown if quote != home)])
    # A chain joins what was asked about to a document that it names. Within one, a sentence is the stricter test.
    theirs = max(others, key=lambda quotes: overlap(question, evidence(quotes)), default=[])
    if not theirs or not any(b[0].source in library.named_in(evidence(a)) for a, b in permutations((ours, theirs))):
        return None
    if not confirms(model, evidence([*theirs, *ours]), question, said):
        return None
    return Finding(f"{said}.", (closest(question, theirs)[0], home))


def linked(ours: Sequence[Quote], theirs: Sequence[Quote], question: str, library: Library) -> bool:
    """Two documents are read together only if the question names both, or a name leads from one to the other."""
    if {ours[0].source, theirs[0].source} <= set(library.named_in(question)):
        return True
    old = {*keywords(question), *(set(keywords(ours[0].title)) & set(keywords(theirs[0].title)))}
    return any(name.lower() not in old for name in set(names(evidence(ours))) & set(names(evidence(theirs))))


def disagreements(model: Model, kept: Sequence[Quote]) -> list[tuple[Quote, Quote]]:
    """Code finds the closest two quotes whose figures differ, and the model says whether they clash."""
    found = []
    for ours, theirs in combinations(by_document(kept)[:4], 2):
        pairs = [(a, b) for a, b in product(ours, theirs) if _other_figures(a, b) and _other_figures(b, a)]
        for a, b in sorted(pairs, key=lambda pair: -overlap(pair[0].plain, pair[1].plain))[:1]:
            question = f"A: {a.plain}\nB: {b.plain}\n\nDo A and B give different figures for the very same thing?"
            found += [(a, b)] * model.agrees(question)
    return found


def _other_figures(a: Quote, b: Quote) -> bool:
    return a.kind == "sentence" and bool(figures(a.plain) - figures(b.plain))


def summarise(model: Model, question: str, parts: Sequence[Part]) -> list[Finding]:
    """The short answer. A comparison gets a sentence for each subject, which no single researcher could write."""
    answered = [part for part in parts if part.answer]
    subjects = dict.fromkeys(part.subject for part in answered)
    if len(subjects) < 2:
        return list(dict.fromkeys(part.answer for part in answered if part.answer))
    return [_in_brief(model, question, [part for part in answered if part.subject == each]) for each in subjects]


def _in_brief(model: Model, question: str, parts: Sequence[Part]) -> Finding:
    """From one subject's parts alone. Shown both subjects, a model gives one the other's faults."""
    found = [part.answer for part in parts if part.answer]
    given = "\n".join(f"{part.heading}: {each.text}" for part, each in zip(parts, found, strict=True))
    task = f"From the text above alone, sum up {parts[0].subject} in one short sentence."
    for said in statements(plain(write(model, given, task)))[:1]:
        # A figure or a name that no part gave comes from memory. A sentence's first word is a capital in any case.
        is_new = figures(said) - figures(given) or brought_in(said, f"{question} {given}")
        if not is_new and surely_supports(model, given, said):
            return Finding(said, closest(said, [quote for each in found for quote in each.quotes]))
    return found[0]
