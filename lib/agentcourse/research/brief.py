"""What to research: from a topic, a `seed.md` or a `guideline.md`."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from agentcourse.errors import CourseError
from agentcourse.files import read_text
from agentcourse.models import Model
from agentcourse.sources.guidelines import items, kind_of, parts
from agentcourse.text import links_in, one_line

LONGEST_QUESTION = 1000
MOST_QUESTIONS = 50


@dataclass
class Brief:
    topic: str
    questions: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    points: list[str] = field(default_factory=list)  # an author's claims, for which quotes are gathered
    file: Path | None = field(default=None, compare=False)
    instructions: list[str] = field(default_factory=list)  # the points that ask for something, and claim nothing

    def __post_init__(self) -> None:
        if not self.topic.strip():
            raise CourseError("There is nothing to research. Give a topic, or a file with a '## Topic' section.")
        if any(len(each) > LONGEST_QUESTION for each in (self.topic, *self.questions, *self.points)):
            raise CourseError(f"A topic or question is over {LONGEST_QUESTION:,} characters. Split it up.")
        if len(self.questions) + len(self.points) > MOST_QUESTIONS:
            raise CourseError(f"There are over {MOST_QUESTIONS} questions and key points. Split them up.")


def read_brief(given: str | Path, model: Model | None = None) -> Brief:
    """A file is read, and a missing file is an error. Other text is the topic itself."""
    is_a_name = re.fullmatch(r"(?i)(\S*|.*[/\\].*)\.(md|txt)", str(given))
    if isinstance(given, str) and not os.path.isfile(given) and not is_a_name:
        return Brief(one_line(given), links=links_in(given))
    text = read_text(Path(given))
    found = parts(text, model)
    topic = found.get("topic", "").strip().split("\n\n")[0] or found.get("title") or found.get("", "")
    points = list(dict.fromkeys(items(found.get("points", ""))))
    questions = [*items(found.get("questions", "")), *(each for each in points if each.endswith("?"))]
    points = [each for each in points if each not in questions]
    brief = Brief(one_line(topic), list(dict.fromkeys(questions)), links_in(text), points, Path(given))
    # How a post should end, or what it must leave out, needs no evidence.
    kinds = {each: kind_of(each, model) for each in points}
    brief.points = [each for each in points if kinds[each] not in ("closing", "exclusion")]
    brief.instructions = [each for each in brief.points if kinds[each] != "claim"]
    return brief
