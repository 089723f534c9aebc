"""The guideline, read once into a typed brief. The model reads the wording, and code enforces the result."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from agentcourse.errors import CourseError
from agentcourse.models import Model
from agentcourse.models.choices import as_turns
from agentcourse.sources.guidelines import PARTS, items, kind_of, parts
from agentcourse.text import as_spelt, one_line
from agentcourse.verify.saying import attempt, borrows
from agentcourse.writing.rules import Rules, with_rule
from agentcourse.writing.wording import exact_forms

MAX_POINTS = 12
MAX_GUIDELINE = 20_000  # characters
PRONOUNS = {"we": r"(?i)\b(we|our|ours|ourselves)\b|\b[Uu](?-i:s)\b", "I": r"\bI\b(?![/.])|\b([Mm]y|me|mine|myself)\b"}
ASKER = "Turn a writer's topic or instruction into the question that the text answers. Keep its words, and add none."
QUESTIONS = {
    "Explain why the old pump failed.": "Why did the old pump fail?",
    "Backing up with tarn.": "How do you back up with tarn?",
    "Show how to bleed a radiator.": "How do you bleed a radiator?",
    "The fire that shut Ness pier.": "What was the fire that shut Ness pier?",
    "Costs of the repair": "What did the repair cost?",
    "Keeping tarn's logs small (RFC 12).": "How do you keep tarn's logs small?",
    "Give an example of where tarn++ is slow.": "Where is tarn++ slow?",
    "What the Holm bridge closure teaches about rust.": "What does the Holm bridge closure teach about rust?",
    "Describe the inspection.": "What was done in the inspection?",
}


@dataclass(frozen=True)
class Point:
    text: str
    kind: str = "claim"  # or instruction, opening or closing
    question: str = ""  # that an instruction wants answered

    @property
    def asked(self) -> str:
        return self.question or self.text


@dataclass
class Brief:
    topic: str
    rules: Rules
    points: list[Point] = field(default_factory=list)
    exclusions: list[str] = field(default_factory=list)
    constraints: list[str] = field(default_factory=list)  # those that code cannot check
    as_worded: list[str] = field(default_factory=list)  # the others, in the author's words
    about: dict[str, str] = field(default_factory=dict)  # angle, audience and tone
    unread: list[str] = field(default_factory=list)  # headings that were not understood

    def constrain(self, model: Model | None, line: str) -> bool:
        """Add a line's rules, if it has any that code can check."""
        changed = False
        for form in exact_forms(model, line):
            if rules := with_rule(self.rules, form):
                self.rules, changed = rules, True
        return changed

    @property
    def checked_by_code(self) -> str:
        rules = self.rules
        length = [
            f"{least} to {most} {unit}" if most else f"at least {least} {unit}"
            for unit, (least, most) in rules.length.items()
        ]
        banned = [f'not "{word}"' for word in rules.words if word in rules.from_guideline]
        return ", ".join([*length, *(f"no {each}" for each in sorted(rules.forbidden)), *banned])

    def __str__(self) -> str:
        lines = {
            "Points": "; ".join(f"{point.text.rstrip('.')} ({point.kind})" for point in self.points),
            "Never mention": "; ".join(self.exclusions),
            "Voice": self.rules.voice,
            "Checked by code": self.checked_by_code,
            "Checked by the model": "; ".join(self.constraints),
            "Not understood, and not used": "; ".join(f'the heading "{name}"' for name in self.unread),
        }
        return "\n".join(f"{name}: {value}" for name, value in lines.items() if value)


def read_guideline(text: str, rules: Rules, model: Model | None = None, feedback: Sequence[str] = ()) -> Brief:
    """Feedback beats the guideline, which beats the profile's `rules`. Without a model, only exact rules are read."""
    if len(text) > MAX_GUIDELINE:
        raise CourseError(f"A guideline holds at most {MAX_GUIDELINE:,} characters.")
    found = {name: body.strip() for name, body in parts(text, model).items() if body.strip()}
    if "topic" not in found:
        raise CourseError("The guideline needs a '## Topic' section. See data/examples/demo/guideline.md.")
    if len(points := items(found.get("points", ""))) > MAX_POINTS:
        raise CourseError(f"A guideline holds at most {MAX_POINTS} key points.")
    brief = Brief(one_line(found["topic"]), rules, exclusions=items(found.get("exclusions", "")))
    brief.about = {name: " ".join(items(found[name])) for name in ("angle", "audience", "tone") if name in found}
    brief.unread = [name for name in found if name not in (*PARTS, "", "title")]
    for point in points:
        kind = kind_of(point, model)
        brief.exclusions += [point] * (kind == "exclusion")
        question = _to_answer(model, point) if model and kind == "instruction" else ""
        brief.points += [Point(point, kind, question)] * (kind != "exclusion")
    brief.constrain(model, brief.about.get("tone", ""))
    for line in [*items(found.get("constraints", "")), *feedback]:
        (brief.as_worded if brief.constrain(model, line) else brief.constraints).append(line)
    if model and not brief.rules.voice:  # the author's own words say who is speaking; a source's never do
        own = " ".join([brief.topic, brief.about.get("angle", ""), *points])
        voice = next((voice for voice, words in PRONOUNS.items() if re.search(words, own)), "third person")
        brief.rules = replace(brief.rules, voice=voice)
    return brief


def as_question(model: Model, text: str, sample: int = 0, with_examples: bool = True) -> str:
    plainly = f"Rewrite this as a question, and reply with the question alone: {text}"
    reply = attempt(model, as_turns(QUESTIONS, text) if with_examples else plainly, system=ASKER, sample=sample)
    return as_spelt(one_line(reply), text)


def _to_answer(model: Model, instruction: str) -> str:
    """A word from a worked example would send the search astray, so then it is asked for without them."""
    tries = (as_question(model, instruction, with_examples=each) for each in (True, False))
    return next((each for each in tries if not borrows(each, QUESTIONS, instruction)), "")
