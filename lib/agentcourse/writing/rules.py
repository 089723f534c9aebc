"""The rules that code can check, and the exact way to write each one."""

import re
from dataclasses import dataclass, field, replace

from agentcourse.errors import CourseError
from agentcourse.sources.guidelines import items, sections

LISTS = ("banned words", "banned patterns", "banned openers", "banned punctuation")
SWITCHES = ("hashtags", "emoji", "markdown")
VOICES = ("third person", "we", "I")
NUMBER = r"\d{1,3}(?:[,. ]\d{3})+|\d+(?:\.\d+)?k?"
LENGTH = rf"(?:length: *)?(at most|under|at least|about|)\s*({NUMBER})(?: *(?:to|-|–) *({NUMBER}))? (words|characters)"
FORMS = (
    "Length: 400 to 900 characters; Length: at most 150 words; Longest paragraph: 300 characters; "
    "Headings: at least 2; Hashtags: no; Emoji: yes; Markdown: no; Voice: third person; Banned words: a, b"
)


@dataclass(frozen=True)
class Rules:
    length: dict[str, tuple[int, int]] = field(default_factory=dict)  # least and most, in characters or words
    longest_paragraph: int = 0
    headings: int = 0
    forbidden: frozenset[str] = frozenset()  # of SWITCHES
    voice: str = ""  # of VOICES
    words: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    openers: tuple[str, ...] = ()
    punctuation: tuple[str, ...] = ()
    colours: dict[str, str] = field(default_factory=dict)
    from_guideline: frozenset[str] = frozenset()  # the rules that a guideline set, and reviews should credit to it


def read_rules(text: str, rules: Rules, where: str) -> Rules:
    """Add one profile file's rules to those already read."""
    found = sections(text, ("rules", *LISTS))
    for line in items(found.get("rules", "")):
        if not (changed := with_rule(rules, line)):
            raise CourseError(
                f"{where}: code cannot check the rule {line!r}. Put advice above '## Rules'. "
                f"A rule looks like these: {FORMS}; Accent: #f2a541."
            )
        rules = changed

    def entries(name: str, separator: str) -> tuple[str, ...]:
        return tuple(piece for line in items(found.get(name, "")) for piece in _pieces(line, separator))

    return replace(
        rules,
        words=rules.words + tuple(word.lower().rstrip(".") for word in entries("banned words", "[,;]")),
        patterns=rules.patterns + entries("banned patterns", "\n"),
        openers=rules.openers + entries("banned openers", "\n"),
        punctuation=rules.punctuation + entries("banned punctuation", " "),
        from_guideline=frozenset(),
    )


def with_rule(rules: Rules, line: str) -> Rules | None:
    """The rules with one more, if the line states it in an exact form."""
    name, _, value = (part.strip(" *_.`").lower() for part in line.partition(":"))
    switch = next((each for each in SWITCHES if name.removesuffix("s") == each.removesuffix("s")), "")
    number = re.search(NUMBER, value)
    if length := re.fullmatch(LENGTH, f"{name}: {value}" if value else name):
        return _with_length(rules, length[1], amount(length[2]), amount(length[3] or "0"), length[4])
    if name == "longest paragraph" and number and "word" not in value:
        return replace(rules, longest_paragraph=amount(number[0]))
    if name == "headings" and number:
        return replace(rules, headings=amount(number[0]))
    if switch and value in ("yes", "no"):
        return replace(rules, forbidden=rules.forbidden - {switch} if value == "yes" else rules.forbidden | {switch})
    if name == "voice" and (voice := next((each for each in VOICES if each.lower() == value), "")):
        return replace(rules, voice=voice)
    if name == "banned words" and (words := _pieces(value, "[,;]")):
        return replace(rules, words=rules.words + words, from_guideline=rules.from_guideline | set(words))
    if name == "allowed words" and (words := _pieces(value, "[,;]")):
        return replace(rules, words=tuple(word for word in rules.words if word not in words))
    if name in ("background", "text", "accent") and re.fullmatch(r"#[0-9a-f]{6}", value):
        return replace(rules, colours={**rules.colours, name: value})
    return None


def _with_length(rules: Rules, kind: str, first: int, second: int, unit: str) -> Rules:
    least, most = rules.length.get(unit, (0, 0))
    stated = {"least length", "most length"}
    if second:
        least, most = sorted((first, second))
    elif kind in ("at most", "under"):  # the other bound stays, as long as it leaves room to write in
        keep = "least length" in rules.from_guideline and least < first
        least, most, stated = least if keep else min(least, first // 2), first, {"most length"}
    elif kind == "at least":
        keep = most > (first if "most length" in rules.from_guideline else 1.3 * first)
        least, most, stated = first, most * keep, {"least length"}
    else:
        least, most = round(first * 0.75), round(first * 1.15)
    return replace(rules, length={unit: (least, most)}, from_guideline=rules.from_guideline | stated)


def amount(text: str) -> int:
    return int(float(text[:-1]) * 1000) if text.endswith("k") else int(re.sub(r"\D", "", text))


def _pieces(text: str, separator: str) -> tuple[str, ...]:
    return tuple(filter(None, (piece.strip(' `*"“”') for piece in re.split(separator, text))))
