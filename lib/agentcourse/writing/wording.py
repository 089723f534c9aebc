"""From a rule in anyone's words to its exact form. Code lists the readings that are possible, and the model picks."""

import re
from collections.abc import Iterator

from agentcourse.models import Model
from agentcourse.models.choices import choose_one, sort
from agentcourse.writing.rules import NUMBER, SWITCHES, Rules, amount, with_rule

SIZE = rf"(?i)(?<![\w.,])({NUMBER})(?: ?(?:-|–|to|and) ?({NUMBER}))?\+?[ -]?(word|char)"
QUOTED = r"""(?<!\w)["“`'‘]([^"”`]+?)[.,]?["”`'’](?!\w)"""
PERSON = r"""(?i:\b(we|our|us|person|voice|pronouns?)\b)|["“']I["”']|\bsay(ing)? I\b"""
READER = """You read a writer's instructions, and pick the reading that fits.

"Keep it below 90 words" -> at most 90 words
"No fewer than 500 characters" -> at least 500 characters
"Aim for roughly 300 words" -> about 300 words
"Do not go over 700 chars" -> at most 700 characters
"120 words or more" -> at least 120 words
"Trim 20 words" -> remove 20 words
"A title of 8 words" -> not about the whole text
"Drop the emoji" -> the text must not contain emoji
"A hashtag or two would be nice" -> the text may contain hashtags
"No more 'I' please" -> third person"""
WORDS = (
    "A writer's instruction quotes some words. Say whether the one that is asked about must be avoided or is wanted."
)
EXAMPLES = {
    'Instruction: Say "crew" rather than "staff"\nWord: staff': "avoid",
    'Instruction: Say "crew" rather than "staff"\nWord: crew': "use",
    "Instruction: Don't ever write 'simply'\nWord: simply": "avoid",
    'Instruction: Call it a "vessel", not a "boat"\nWord: vessel': "use",
    'Instruction: Call it a "vessel", not a "boat"\nWord: boat': "avoid",
    'Instruction: "Leverage" is fine here\nWord: Leverage': "use",
    'Instruction: Swap "utilise" for "use"\nWord: utilise': "avoid",
}


def exact_forms(model: Model | None, line: str) -> list[str]:
    """The rules that a line states. "Remove" and "Add" change a length once, and are not rules."""
    if with_rule(Rules(), line):
        return [line]
    return list(_readings(model, line)) if model else []


def _readings(model: Model, line: str) -> Iterator[str]:
    def pick(question: str, readings: dict[str, str]) -> Iterator[str]:
        chosen = choose_one(model, f'Instruction: "{line}"\n\n{question}', list(readings), system=READER)
        yield from filter(None, [readings[chosen]])

    for found in re.finditer(SIZE, line):
        size = " to ".join(str(amount(each.lower())) for each in found.groups()[:2] if each)
        size += " words" if found[3].lower() == "word" else " characters"
        kinds = [""] if found[2] else ["at most ", "at least ", "about "]
        readings = {f"{kind}{size}": f"Length: {kind}{size}" for kind in kinds}
        readings |= {f"{change} {size}": f"{change.title()}: {size}" for change in ("remove", "add") if not found[2]}
        yield from pick(f"What does it say about {size}?", {**readings, "not about the whole text": ""})
    named = re.sub(r"hash tag|#(?=[a-z])", "hashtag", line.lower())
    for switch in (each for each in SWITCHES if each.removesuffix("s") in named):
        readings = {f"the text must not contain {switch}": "no", f"the text may contain {switch}": "yes"}
        yield from (f"{switch.title()}: {answer}" for answer in pick(f"What does it say about {switch}?", readings))
    if re.search(PERSON, line):
        readings = {"third person": "third person", 'first person, as "we"': "we", 'first person, as "I"': "I"}
        voices = pick("Which voice does it ask for?", {**readings, "it is not about the voice": ""})
        yield from (f"Voice: {voice}" for voice in voices)
    for word in (each for each in re.findall(QUOTED, line) if each.lower() not in ("we", "i", "our")):
        is_banned = sort(model, f"Instruction: {line}\nWord: {word}", WORDS, EXAMPLES) == "avoid"
        yield f"{'Banned' if is_banned else 'Allowed'} words: {word}"
