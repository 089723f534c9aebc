"""Where a text's figures, links, code and words come from, as far as code can tell."""

import re
from collections.abc import Iterator

from agentcourse.plumbing.markdown import blocks, plain
from agentcourse.sources import Quote
from agentcourse.text import figures, links_in, one_line, overlap
from agentcourse.verify.checker import evidence, new_currencies, new_figures
from agentcourse.writing.job import Job
from agentcourse.writing.lint import QUOTED, SOURCES, Fault, Review, as_said, prose_sentences, reviews, words

WORD = r"[^\W\d_]+"  # a figure has to be copied, so it does not count
CODE = r"`([^`]+)`|(?<![\w-])(--[a-z][\w-]*)"  # in backticks, or a command's flag
COPIED = 10  # this many words in a row, shared with a source, are the source's
LIFTED = 6  # and with an example post


def origins(job: Job, text: str) -> list[Review]:
    """Figures, links and code that no source has, and words that belong to someone else."""
    return reviews(_origins(job, text))


def _origins(job: Job, text: str) -> Iterator[Fault]:
    own = " ".join([job.guideline, *job.said])
    gathered = f"{own} {evidence(job.quotes)}"
    lifted = {run for example in job.profile.examples for run in _runs(example, LIFTED)}
    for sentence in prose_sentences(text):
        near = [quote for group in nearest(job, sentence) for quote in group]
        known = f"{gathered} {evidence(near)}"
        said = re.sub(r"https?://\S+", "", as_said(sentence))
        if invented := [each for each in new_figures(said, evidence(near)) if each not in figures(known)]:
            yield "fact", "research", sentence, f"No source has the figure {', '.join(invented)}."
        for sign in new_currencies(sentence, known):
            yield "fact", "research", sentence, f"No source has the currency {sign}."
        for thing in [*links_in(sentence), *map("".join, re.findall(CODE, sentence))]:
            if thing not in known and not job.library.contains(thing):
                yield "fact", "research", sentence, f"No source has {thing}"
        unquoted = re.sub(QUOTED, " ¦ ", said)
        if _runs(unquoted, COPIED) & _runs(" ".join(quote.plain for quote in near), COPIED) - _runs(own, COPIED):
            yield "copied", "research", sentence, "These are a source's words, with no quotation marks."
        if _runs(sentence, LIFTED) & lifted:
            yield "fact", "examples", sentence, "These words were lifted from an example post."
        if any(words(sentence) == words(each.text) for each in job.brief.points if each.kind != "claim"):
            yield "repeat", "guideline", sentence, "This is the guideline's instruction, and not part of a post."
    for block in (block for block in blocks(text.partition(SOURCES)[0]) if block.kind == "code"):
        lines = [line.strip() for line in block.content.splitlines() if line.strip()]
        if missing := [line for line in lines if line not in own and not job.library.contains(line)]:
            yield "code", "research", text[block.start : block.end], f"No source has the line: {missing[0]}"


def _runs(text: str, size: int) -> set[tuple[str, ...]]:
    found = re.findall(rf"{WORD}|¦", text.lower())
    return {run for start in range(len(found) - size + 1) if "¦" not in (run := tuple(found[start : start + size]))}


def as_quotation(job: Job, sentence: str) -> str:
    """The sentence with quotation marks around the words that it shares with a source."""
    near = [quote for group in nearest(job, plain(sentence)) for quote in group]
    unmarked = re.sub(QUOTED, lambda marked: "¦" * len(marked[0]), sentence)
    theirs, found = _runs(" ".join(quote.plain for quote in near), COPIED), list(re.finditer(f"{WORD}|¦", unmarked))
    said = [word[0].lower() for word in found]
    if not (starts := [n for n in range(len(found)) if tuple(said[n : n + COPIED]) in theirs]):
        return sentence
    last = next(n for n in starts if n + 1 not in starts)
    # The marks stand between words, so that they cannot split a command.
    start, end = sentence.rfind(" ", 0, found[starts[0]].start()) + 1, found[last + COPIED - 1].end()
    end += len(sentence[end:].partition(" ")[0].rstrip(".,;:?"))
    if any(plain(sentence) == one_line(quote.plain) for quote in near):  # all of it is theirs
        start, end = 0, len(sentence) - sentence.endswith((".", ":"))
    credit = job.credit(max(near, key=lambda quote: overlap(sentence[start:end], quote.plain)))
    return f"{sentence[:start]}“{sentence[start:end]}”{credit}{sentence[end:]}"


def nearest(job: Job, sentence: str) -> list[list[Quote]]:
    """The passage most like a sentence, and one that has more of it, with the first if they share a document.

    Words rank, and decide nothing.
    """
    searched = map(job.library.passage, job.library.by_keywords(sentence, 3))
    pool = list(dict.fromkeys([*(each for found in job.evidence.values() for each in found), *searched]))
    if not pool:
        return []
    best = max(pool, key=lambda each: overlap(sentence, str(each)))
    other = max(pool, key=lambda each: overlap(sentence, f"{best} {each}"))
    if overlap(sentence, f"{best} {other}") == overlap(sentence, str(best)):
        return [list(best.quotes)]
    return [list(best.quotes), list(other.quotes if other.source != best.source else best.quotes + other.quotes)]
