"""The evaluator. Code checks what is exact, and the model gets one narrow question at a time, in a fresh context."""

import re
from collections.abc import Collection, Iterator, Sequence

from agentcourse.models import Model
from agentcourse.plumbing.markdown import blocks, plain
from agentcourse.sources import Quote
from agentcourse.text import figures, links_in, numerals, one_line, overlap, sentences
from agentcourse.verify.checker import (
    answers,
    evidence,
    new_currencies,
    new_figures,
    supports,
    surely_supports,
)
from agentcourse.verify.draft import check_sentence
from agentcourse.writing.brief import Point
from agentcourse.writing.job import Job
from agentcourse.writing.lint import (
    QUOTED,
    SOURCES,
    Fault,
    Review,
    as_said,
    lint,
    paragraphs,
    prose_sentences,
    reviews,
    wording,
    words,
)

WORD = r"[^\W\d_]+"  # a figure has to be copied, so it does not count
CODE = r"`([^`]+)`|(?<![\w-])(--[a-z][\w-]*)"  # in backticks, or a command's flag
COPIED = 10  # this many words in a row, shared with a source, are the source's
LIFTED = 6  # and with an example post
COVERED = 0.35  # a small model is unsure of a point that figures show, but all but certain of one that is absent


def review(model: Model, job: Job, text: str) -> list[Review]:
    """Everything that keeps a text from being published."""
    found = [*exact(job, text), *missing_points(model, job, text), *constraints(model, job, text)]
    faulted = {each.location for each in found if each.kind == "fact"}
    return [*found, *unsupported_claims(model, job, text, faulted)]


def exact(job: Job, text: str) -> list[Review]:
    return [*lint(text, job.rules), *origins(job, text)]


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


def check_fact(model: Model, job: Job, sentence: str) -> Review | None:
    """Nothing, if a source or the author says it, or if it claims nothing."""
    said = as_said(sentence)
    if job.checked.keys() & {said, re.sub("[“”]", "", said)}:  # the editor may have put a part of it in quotation marks
        return None
    if said in job.own_words or said.endswith("?") or not words(re.sub(r"#\w+", "", said)):
        return None
    if said.endswith(":") and job.library.contains(said):  # a source's own caption for its code
        return None
    own = max(job.own_words, key=lambda each: overlap(said, each))
    if job.once(check_sentence, model, said, job.library, "", own).verdict != "unsupported":
        return None
    near = evidence([quote for group in nearest(job, said)[:1] for quote in group])
    return Review(kind="fact", profile="research", location=sentence, comment="No source says this.", evidence=near)


def unsupported_claims(model: Model, job: Job, text: str, skip: Collection[str] = ()) -> Iterator[Review]:
    return filter(None, (check_fact(model, job, each) for each in prose_sentences(text) if each not in skip))


def makes_point(model: Model, job: Job, text: str, point: Point) -> bool:
    found = paragraphs(text) or [""]
    if point.kind in ("opening", "closing"):
        place, line = ("first", found[0]) if point.kind == "opening" else ("last", found[-1])
        fits = f"Instruction for a post: {point.text}\nIts {place} line: {line}\n\nDoes that line fit the instruction?"
        if wants_question(model, job, point) and "?" not in line:
            return False
        return job.once(Model.agrees, model, fits)
    likeliest = sorted(found, key=lambda each: -overlap(point.text, each))
    if point.kind == "instruction":  # a small model cannot tell whether an order was followed, but it knows an answer
        parts = [plain(each) for each in likeliest[:5]]
        if job.is_article:  # the answer may be a block of code
            sections = [each for each in re.split(r"\n+#{2,} .*\n+", text.partition(SOURCES)[0]) if "```" in each]
            parts += sorted(sections, key=lambda each: -overlap(point.text, each))[:3]
        known = job.answers.get(point.text)
        return any(
            (known and job.once(supports, model, each, known)) or job.once(answers, model, each, point.asked)
            for each in parts
        )
    alone, near, wider = (" ".join(plain(each) for each in found if each in likeliest[:n]) for n in (1, 2, 5))
    # A claim is also made when it follows from the post, as "under an hour" does from "47 minutes".
    return any(
        job.once(supports, model, more, point.text) or job.once(_covers, model, few, point.text)
        for few, more in [(alone, alone), (near, wider)]  # alone is how its writer checked it
    )


def _covers(model: Model, text: str, point: str) -> bool:
    return model.chance_of_yes(f'{text}\n\nDoes the text above cover this point: "{point}"?') >= COVERED


def wants_question(model: Model, job: Job, point: Point) -> bool:
    return job.once(Model.agrees, model, f'A writer is told: "{point.text}"\n\nIs the writer told to write a question?')


def missing(point: Point) -> Review:
    comment = f"A key point is missing: {point.text}"
    return Review(kind="point", profile="guideline", location="", comment=comment, evidence=point.text)


def missing_points(model: Model, job: Job, text: str) -> Iterator[Review]:
    return (missing(point) for point in job.brief.points if not makes_point(model, job, text, point))


def mentioning(model: Model, text: str, thing: str) -> float:
    return model.chance_of_yes(f'{one_line(text)}\n\nDoes the text above mention this: "{thing}"?')


def mentions(model: Model, job: Job, text: str, thing: str) -> bool:
    return thing.lower().rstrip(".") in text.lower() or job.once(mentioning, model, text, thing) >= 0.5


def is_sound(model: Model, job: Job, passage: str, old: str = "") -> bool:
    """Whether a new passage may go in. A kind of wording that the `old` one had is not held against it."""
    had = {each.kind for each in wording(old, job.rules)}
    return not (
        any(each.kind not in had for each in wording(passage, job.rules))
        or origins(job, passage)
        or any(mentions(model, job, passage, thing) for thing in job.brief.exclusions)
        or any(check_fact(model, job, sentence) for sentence in sentences(passage))
    )


def constraints(model: Model, job: Job, text: str) -> Iterator[Review]:
    for thing in job.brief.exclusions:
        for paragraph in (each for each in paragraphs(text) if mentions(model, job, each, thing)):
            for sentence in (each for each in sentences(paragraph) if mentions(model, job, each, thing)):
                yield Review(kind="excluded", profile="guideline", location=sentence, comment=f"It mentions: {thing}")
    for line in job.brief.constraints:
        question = f'{text.partition(SOURCES)[0]}\n\nThe writer was told: "{line}"\nDoes the text above follow that?'
        if not job.once(Model.agrees, model, question):
            yield Review(
                kind="constraint", profile="guideline", location="", comment=f"Not followed: {line}", evidence=line
            )


def repeats(model: Model, job: Job, text: str) -> Iterator[Review]:
    """Advice only."""
    below_opening = "\n\n".join(paragraphs(text)[1:])  # an opening may say what is to come
    found = [each for each in prose_sentences(below_opening) if not each.endswith(("?", ":"))]
    for number, sentence in enumerate(found):
        if is_repeat(model, job, found[:number], sentence):
            yield Review(kind="repeat", profile="structure", location=sentence, comment="It adds nothing.")


def is_repeat(model: Model, job: Job, others: Sequence[str], sentence: str) -> bool:
    """The model is asked about the likest other sentence, unless this one has a figure that that one lacks."""
    like = max(others, key=lambda each: overlap(sentence, each), default="")
    may_be = like and numerals(plain(sentence)) <= numerals(like)
    return bool(may_be) and job.once(surely_supports, model, f"Said earlier: {as_said(like)}", as_said(sentence))
