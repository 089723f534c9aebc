"""The rules that code can check, read from the same Markdown that the model is shown."""

import re
from dataclasses import dataclass, field, replace

from agentcourse.errors import CourseError
from agentcourse.sections import items, sections
from agentcourse.text import stem

LISTS = ("banned words", "banned patterns", "banned openers", "banned punctuation")
SWITCHES = {"hashtags": "hashtags?", "emoji": "emojis?", "markdown": "markdown"}
NUMBER = r"\d{1,3}(?:[,. ]\d{3})+|\d+(?:\.\d+)?k?"
LEAST, MOST = "least length", "most length"
COLOURS = ("background", "text", "accent")


@dataclass(frozen=True)
class Rules:
    length: dict[str, tuple[int, int]] = field(default_factory=dict)  # least and most, in characters or words
    longest_paragraph: int = 0
    headings: int = 0
    forbidden: frozenset[str] = frozenset()  # of SWITCHES
    words: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    openers: tuple[str, ...] = ()
    punctuation: tuple[str, ...] = ()
    colours: dict[str, str] = field(default_factory=dict)
    from_guideline: frozenset[str] = frozenset()  # the rules that a guideline set, and reviews should credit to it


def read_rules(text: str, rules: Rules, where: str) -> Rules:
    """Add one profile file's rules to those already read."""
    found = sections(text, ("rules", *LISTS))

    def entries(name: str, separator: str) -> tuple[str, ...]:
        pieces = (piece for line in items(found.get(name, "")) for piece in re.split(separator, line))
        return tuple(filter(None, (piece.strip(' `*"“”') for piece in pieces)))

    rules = replace(
        rules,
        words=rules.words + tuple(word.lower().rstrip(".") for word in entries("banned words", "[,;]")),
        patterns=rules.patterns + entries("banned patterns", "\n"),
        openers=rules.openers + entries("banned openers", "\n"),
        punctuation=rules.punctuation + entries("banned punctuation", " "),
    )
    for line in items(found.get("rules", "")):
        name, _, value = (part.strip(" *_.`").lower() for part in line.partition(":"))
        switch = next((key for key, spelling in SWITCHES.items() if re.fullmatch(spelling, name)), "")
        amount = re.search(NUMBER, value)
        if name == "length" and (length := read_length(value)):
            rules = replace(rules, length={**rules.length, **length})
        elif name in ("longest paragraph", "headings") and amount and "word" not in value:
            rules = replace(rules, **{name.replace(" ", "_"): _amount(amount[0])})  # type: ignore[arg-type]
        elif switch and value in ("yes", "no"):
            rules = replace(
                rules, forbidden=rules.forbidden - {switch} if value == "yes" else rules.forbidden | {switch}
            )
        elif name in COLOURS and re.fullmatch(r"#[0-9a-f]{6}", value):
            rules = replace(rules, colours={**rules.colours, name: value})
        else:
            raise CourseError(
                f"{where}: code cannot check the rule {line!r}. "
                "Put banned words under '## Banned words', and advice above '## Rules'. A rule looks like these: "
                "Length: 400 to 900 characters; Longest paragraph: 300 characters; Headings: at least 2; "
                "Hashtags: no; Emoji: yes; Markdown: no; Accent: #f2a541."
            )
    return rules


def _amount(text: str) -> int:
    return int(float(text[:-1]) * 1000) if text.endswith("k") else int(re.sub(r"\D", "", text))


def read_length(text: str) -> dict[str, tuple[int, int]]:
    """Understand "400 to 900 characters", "under 150 words", "about 1,200 characters" and their kin."""
    text = text.lower()
    unit = re.search(r"(?<![a-z])(char|word)(acter)?s?\b", text)
    # A number that counts something else, as in "2 hashtags", is no length.
    measures = r"(?![\d,.]*\d)(?= ?(?:char|word|to |and |or |max|[^\w ]|$))"
    amounts = [_amount(each) for each in re.findall(rf"(?<![\w.,])(?:{NUMBER}){measures}", text)]
    if not unit or not amounts:
        return {}
    if len(amounts) > 1:
        bounds = min(amounts[:2]), max(amounts[:2])
    elif re.search(r"at least|\bmin|no fewer|no less|no shorter|or more|≥|>", text):
        bounds = amounts[0], 0
    elif re.search(r"at most|\bmax|under|below|less|fewer|up to|within|limit|exceed|\bno |not |n't|never|≤|<", text):
        bounds = 0, amounts[0]
    elif re.search(r"\bover|more than|longer than", text):
        bounds = amounts[0], 0
    else:  # a target
        bounds = round(amounts[0] * 0.75), round(amounts[0] * 1.15)
    return {"words" if unit[0].startswith("word") else "characters": bounds}


def override(rules: Rules, constraints: list[str]) -> Rules:
    """Apply a guideline's constraints, which beat the profile. Those that code cannot check go only to the model."""
    length: dict[str, tuple[int, int]] = {}
    for line in (
        part.lower() for each in constraints for part in re.split(r"(?<=[a-z])[.;] +|,? but |, (?=no )", each)
    ):
        forbids = bool(re.search(r"\b(no|not|never|avoid|without|ban|banned|zero)\b|n['’]t\b", line))
        quoted = tuple(re.findall(r"""(?<!\w)["“`'‘]([^"”`]+?)["”`'’](?!\w)""", line))
        about_a_part = re.search(r"sentence|paragraph|\bline|hook|title|head|bullet|opening|each|\bper\b", line)
        for unit, (least, most) in {}.items() if quoted or about_a_part else read_length(line).items():
            before = length.get(unit, (0, 0))
            length[unit] = (least or before[0], most or before[1])
        for switch, spelling in SWITCHES.items():
            if re.search(spelling, line):
                allowed = not forbids or re.search(rf"[1-9] {spelling}", line)  # "no more than 3 hashtags"
                rules = replace(rules, forbidden=rules.forbidden - {switch} if allowed else rules.forbidden | {switch})
        if quoted and forbids:
            rules = replace(rules, words=rules.words + quoted, from_guideline=rules.from_guideline | set(quoted))
        elif quoted:
            rules = replace(rules, words=tuple(word for word in rules.words if stem(word) not in map(stem, quoted)))
    if not length:
        return rules
    changed: set[str] = set()
    for unit, (least, most) in length.items():
        old_least, old_most = rules.length.get(unit, (0, 0))
        if most and least > most:
            raise CourseError(
                f"The guideline asks for at least {least} and at most {most} {unit}. Correct one of them."
            )
        # One bound of the profile stays, as long as it leaves room to write in.
        length[unit] = (least or min(old_least, most // 2), most or (old_most if old_most > 1.3 * least else 0))
        changed |= {LEAST} if length[unit][0] != old_least else set()
        changed |= {MOST} if length[unit][1] != old_most else set()
    return replace(rules, length=length, from_guideline=rules.from_guideline | changed)
