"""The checks that need no model. They are exact, free, and run before any reviewer."""

import re
from collections.abc import Iterator
from functools import cache

from agentcourse.models import Schema
from agentcourse.plumbing.markdown import blocks, plain
from agentcourse.text import one_line, sentences, stem
from agentcourse.writing.brief import PRONOUNS
from agentcourse.writing.rules import Rules

MARKUP = {
    "hashtags": r"(?<![\w#&/(])#[^\W\d]\w+",
    "emoji": "[\U0001f000-\U0001faff\u2600-\u27bf\u2b50]\ufe0f?",
    "markdown": r"(?m)\*\*|^#{1,6} +|^-{3,}$|^```.*|`",
}
PREAMBLE = r"(?i)\A\s*(?:(?:sure|certainly|of course)[,!.].*|here(?: is|['’]s) .{0,80}(?:post|draft|article).{0,80}:)\n"
PLACEHOLDER = r"(?i)\[(?:your|insert|link|name)[^\]]*\](?!\()"
QUOTED = r'"[^"\n]*"|“[^”\n]*”|`[^`\n]*`'
MARKS = r"(?:\[\d+\])*$"  # a paragraph's citations
SOURCES = "\n\n## Sources\n"
Fault = tuple[str, str, str, str]  # kind, profile, location, comment


class Review(Schema):
    profile: str
    """Where the broken rule is written."""
    location: str
    """The exact words of the draft that break it. Empty when it is about the whole."""
    comment: str
    """What is wrong, in one short sentence."""
    kind: str = "wording"
    """What the editor must do about it."""
    evidence: str = ""
    """What the sources say."""

    def __str__(self) -> str:
        return f"- {self.profile}: {self.comment}" + f"\n    {one_line(self.location)[:300]}" * bool(self.location)


def paragraphs(text: str) -> list[str]:
    """The prose: no headings, code or list of sources."""
    body = text.partition(SOURCES)[0]
    return [body[block.start : block.end] for block in blocks(body) if block.kind == "prose"]


def prose_sentences(text: str) -> list[str]:
    return [sentence for paragraph in paragraphs(text) for sentence in sentences(paragraph)]


def as_said(sentence: str) -> str:
    """Without its markup and citations."""
    return plain(re.sub(MARKS, "", sentence))


def as_shown(text: str, rules: Rules) -> str:
    """Without its markup, where the rules allow none."""
    return re.sub(MARKUP["markdown"], "", text) if "markdown" in rules.forbidden else text


def size(text: str, unit: str) -> int:
    body = text.partition(SOURCES)[0]
    return len(body.split()) if unit == "words" else len(body.strip())


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def reviews(faults: Iterator[Fault]) -> list[Review]:
    return [Review(kind=kind, profile=rule, location=at, comment=said) for kind, rule, at, said in faults]


def lint(text: str, rules: Rules) -> list[Review]:
    """Every broken rule."""
    return [*reviews(_shape(text, rules)), *wording(text, rules)]


def wording(text: str, rules: Rules) -> list[Review]:
    """The rules that a single sentence can break."""
    return reviews(_wording(text, rules))


def _shape(text: str, rules: Rules) -> Iterator[Fault]:
    def owner(rule: str) -> str:
        return "guideline" if rule in rules.from_guideline else "structure"

    for unit, (least, most) in rules.length.items():
        if most and size(text, unit) > most:
            yield "too long", owner("most length"), "", f"Too long: {size(text, unit)} {unit}, and the most is {most}."
        if size(text, unit) < least:
            yield (
                "too short",
                owner("least length"),
                "",
                f"Too short: {size(text, unit)} {unit}, and the least is {least}.",
            )
    for paragraph in paragraphs(text):
        if rules.longest_paragraph and len(paragraph) > rules.longest_paragraph:
            yield "paragraph", "structure", paragraph, f"The paragraph is over {rules.longest_paragraph} characters."
    found = list(blocks(text.partition(SOURCES)[0]))
    if sum(block.kind == "heading" and block.level > 1 for block in found) < rules.headings:
        yield "headings", "structure", "", f"It needs at least {rules.headings} section headings."
    for kind in sorted(rules.forbidden):
        if match := re.search(MARKUP[kind], text if kind == "markdown" else "\n".join(paragraphs(text))):
            yield kind, "structure", match[0], f"It uses {kind}."
    if match := re.search(PREAMBLE, text):
        yield "preamble", "structure", match[0].strip(), "A preamble is left over."
    first = "".join(prose_sentences(text)[:1])
    for opener in rules.openers:
        if _compile(opener).match(re.sub(r"^\W+", "", _plain(first))):
            yield "wording", "terminology", first, f"Stock opener: {opener}"


def _wording(text: str, rules: Rules) -> Iterator[Fault]:
    titles = [block.content for block in blocks(text.partition(SOURCES)[0]) if block.kind == "heading"]
    found, seen = [*prose_sentences(text), *titles], set()
    banned = {word: f" {' '.join(map(_root, words(word)))} " for word in rules.words}
    # "We" may speak for an "I", but a third person says neither.
    pronouns = {"third person": list(PRONOUNS.values()), "we": [PRONOUNS["I"]]}.get(rules.voice, [])
    for number, sentence in enumerate(found):
        roots = f" {' '.join(map(_root, words(sentence)))} "
        for word in (word for word, root in banned.items() if root.strip() and root in roots):
            yield (
                "wording",
                "guideline" if word in rules.from_guideline else "terminology",
                sentence,
                f"Banned word: {word}.",
            )
        own = re.sub(QUOTED, "", sentence)
        prose = re.sub(r"`[^`]*`|(?<!\S)[!?;:]+(?=\w)", "", sentence)  # a mark that starts a word is code: !ls
        for mark in (mark for mark in rules.punctuation if mark in prose):
            yield "wording", "terminology", sentence, f"Banned punctuation: {mark}"
        for word in [said[0] for each in pronouns if (said := re.search(each, own))][:1]:
            yield "voice", "guideline", sentence, f'It says "{word}", and the voice is {rules.voice}.'
        # A pattern may run on into the next sentence: "It's not magic. It's maths."
        both = _plain(" ".join(found[number : number + 2]))
        for pattern in rules.patterns:
            if (match := _compile(pattern).search(both)) and match.start() < len(_plain(sentence)):
                yield "wording", "terminology", sentence, f"Stock pattern: {pattern}"
        if match := re.search(PLACEHOLDER, sentence):
            yield "wording", "structure", sentence, f"A placeholder is left over: {match[0]}"
        if roots in seen and len(words(sentence)) > 5 and sentence not in titles:
            yield "repeat", "structure", sentence, "The sentence only repeats another."
        seen.add(roots)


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
