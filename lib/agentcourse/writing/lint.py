"""The checks that need no model. They are exact, free, and run before any reviewer."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from agentcourse.models import Schema
from agentcourse.text import figures, overlap, sentences, stem, terms, unsupported
from agentcourse.writing.rules import LEAST, MOST, Rules

MARKUP = {
    "hashtags": r"(?<![\w#&/(])#[^\W\d]\w+",
    "emoji": "[\U0001f000-\U0001faff\u2600-\u27bf\u2b50]\ufe0f?",
    "markdown": r"(?m)\*\*|^#{1,6} +|^-{3,}$|^```.*|`",
}
PREAMBLE = (
    r"(?i)\A\s*(?:(?:sure|certainly|of course|absolutely)[,!.].*|here(?: is|['’]s) .{0,80}"
    r"(?:post|draft|version|article|sentence|paragraph|rewrite)\b.{0,80}[:.]"
    r"|\W*(?:linkedin )?(?:post|draft)\W*)[ \t]*(?:\n|\Z)"
)
LABELS = r"key points|(?:key )?point(?: \d)?|topic|angle|audience|tone|question(?: for the reader)?"  # from the prompt
PLACEHOLDER = (
    r"(?i:\[(?:your|insert|link|name)[^\]]*\](?!\())"  # [Your name]
    rf"|(?i:^(?:[^\w#\n]*(?:{LABELS})\W*: *)+)"
    r"|(?<=# )(?i:key point \d: *)"
    r"|(?<!\w )\b(?:Evidence|Research|Facts?): *"  # but not "Google Research: …"
)
CURRENCIES = {"$": "dollar|usd", "£": "pound|gbp", "€": "euro|eur"}
LIST_NUMBER = r"^\d+[.)] +"
REPEATED = "The sentence only repeats another."
LIFTED = 6  # this many words in a row, shared with an example, were copied from it


class Review(Schema):
    profile: str
    """Where the broken rule is written."""
    location: str
    """The exact words of the draft that break it."""
    comment: str
    """What is wrong, in one short sentence."""


def paragraphs(text: str) -> list[str]:
    return [each.strip() for each in re.split(r"\n\s*\n", text) if each.strip()]


def is_statement(sentence: str) -> bool:
    """Whether it claims something, unlike a heading, a hashtag or a question."""
    return not sentence.startswith("#") and not sentence.endswith("?")


def statements(text: str) -> list[str]:
    return list(filter(is_statement, sentences(text)))


def headings(text: str) -> int:
    return len(re.findall(r"(?m)^#{2,6} ", text))


def size(text: str, unit: str) -> int:
    return len(text.split()) if unit == "words" else len(text.strip())


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def lint(text: str, rules: Rules, facts: str | None = None, examples: Sequence[str] = ()) -> list[Review]:
    """Every broken rule. `facts` is the text that figures may come from; without it they are not checked."""
    found = [*_shape(text, rules), *_wording(text, rules), *_origin(text, facts, examples)]
    return [Review(profile=profile, location=location, comment=comment) for profile, location, comment in found]


def _shape(text: str, rules: Rules) -> Iterator[tuple[str, str, str]]:
    owner = {bound: "guideline" if bound in rules.from_guideline else "structure" for bound in (LEAST, MOST)}
    for unit, (least, most) in rules.length.items():
        if most and size(text, unit) > most:
            yield owner[MOST], "", f"Too long: {size(text, unit)} {unit}, and the most is {most}."
        if size(text, unit) < least:
            yield owner[LEAST], "", f"Too short: {size(text, unit)} {unit}, and the least is {least}."
    for paragraph in paragraphs(text):
        if rules.longest_paragraph and len(paragraph) > rules.longest_paragraph:
            yield "structure", paragraph, f"The paragraph is over {rules.longest_paragraph} characters."
    if headings(text) < rules.headings:
        yield "structure", "", f"It needs at least {rules.headings} section headings."
    for kind in sorted(rules.forbidden):
        if match := re.search(MARKUP[kind], text):
            yield "structure", match[0], f"It uses {kind}."
    if match := re.search(PREAMBLE, text):
        yield "structure", match[0].strip(), "A preamble is left over."
    for match in re.finditer(PLACEHOLDER, text, re.MULTILINE):
        yield "structure", match[0].strip(), "A label or placeholder is left over."


def _wording(text: str, rules: Rules) -> Iterator[tuple[str, str, str]]:
    found = sentences(text)
    banned = {word: f" {' '.join(map(_root, words(word)))} " for word in rules.words}
    first_place = {sentence: number for number, sentence in reversed(list(enumerate(found)))}
    for number, sentence in enumerate(found):
        roots = f" {' '.join(map(_root, words(sentence)))} "
        for word in (word for word, root in banned.items() if root.strip() and root in roots):
            yield "guideline" if word in rules.from_guideline else "terminology", sentence, f"Banned word: {word}."
        for mark in (mark for mark in rules.punctuation if mark in sentence):
            yield "terminology", sentence, f"Banned punctuation: {mark}"
        # A pattern may run on into the next sentence: "It's not magic. It's maths."
        both = _plain(" ".join(found[number : number + 2]))
        for pattern in rules.patterns:
            if (match := _compile(pattern).search(both)) and match.start() < len(_plain(sentence)):
                yield "terminology", sentence, f"Stock pattern: {pattern}"
        is_a_copy = first_place[sentence] < number and len(terms(sentence)) >= 4
        if is_a_copy or _repeats(sentence, found[max(0, number - 6) : number]):
            yield "structure", sentence, REPEATED
    first = next((sentence for sentence in found if not sentence.startswith("#")), "")
    for opener in rules.openers:
        if _compile(opener).match(re.sub(r"^\W+", "", _plain(first))):
            yield "terminology", first, f"Stock opener: {opener}"


def _repeats(sentence: str, before: list[str]) -> bool:
    """Whether one of the sentences before it has said all that this one does."""
    if len(terms(sentence)) < 4 or not is_statement(sentence):
        return False
    said = filter(is_statement, before)
    return any(overlap(sentence, each) >= 0.8 and not unsupported(sentence, each) for each in said)


def _origin(text: str, facts: str | None, examples: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    known = _figures_of(facts or "")
    borrowed = {run for example in examples for run in _runs(example)}
    # A heading is shorter than a run, so it counts when all of it is the same.
    whole = [words(each) for example in examples for each in sentences(example) if len(words(each)) > 2]
    for sentence in sentences(text):
        # "Two things" counts what the text itself lists. "Two days" is a claim.
        counted = re.sub(
            r"(?i)\b(two|three|four|five) (\w+ )?(thing|lesson|point|change|step|way|reason|rule)s\b", "", sentence
        )
        if facts is not None and (invented := sorted(figures(counted) - known)):
            yield "research", sentence, f"Neither the research nor the guideline has the figure {', '.join(invented)}."
        for sign, word in CURRENCIES.items():
            if facts is not None and sign in sentence and not re.search(rf"(?i)\{sign}|\b({word})", facts):
                yield "research", sentence, f"Neither the research nor the guideline has the currency {sign}."
        if borrowed & _runs(sentence) or words(sentence) in whole:
            yield "examples", sentence, "These words were lifted from an example post."


@lru_cache(maxsize=4)  # the editor lints many drafts against the same long research
def _figures_of(facts: str) -> set[str]:
    # "One" is too common a word to count as a claim, but it does support a 1.
    return figures(re.sub(r"(?i)(?<!ty[- ])\bone\b", "1", facts))


def _runs(text: str) -> set[tuple[str, ...]]:
    found = words(text)
    return {tuple(found[start : start + LIFTED]) for start in range(len(found) - LIFTED + 1)}


def _root(word: str) -> str:
    """The stem, with British endings folded in. A ban on "pivotal" must not catch "pivot", so -al and -ive stay."""
    kept = re.fullmatch(r"(.+(?:al|ive))(?:ly)?", word)
    return kept[1] if kept else stem(re.sub(r"is(e|es|ed|ing|ation)$", r"iz\1", word))


def _plain(text: str) -> str:
    return " ".join(text.replace("’", "'").replace("*", "").lower().split())


@cache
def _compile(pattern: str) -> re.Pattern[str]:
    """In a pattern, `a/b` means either word, and `…` or `...` means a few words of anything."""
    pieces = []
    for piece in re.split(r"…|\.\.\.", _plain(pattern)):
        choices = [f"(?:{'|'.join(map(re.escape, word.split('/')))})" for word in piece.split()]
        pieces += [rf"(?<!\w){' '.join(choices)}(?!\w)"] if choices else []
    return re.compile(r"[^.?!]{1,60}?(?:[.?!] )?".join(pieces) or r"(?!)")
