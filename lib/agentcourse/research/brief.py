"""What to research: from a topic, a `seed.md` or a `guideline.md`."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from agentcourse.errors import CourseError
from agentcourse.files import read_text
from agentcourse.sections import items, parts
from agentcourse.text import one_line

LONGEST_QUESTION = 1000


@dataclass
class Brief:
    topic: str
    questions: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not self.topic.strip():
            raise CourseError("There is nothing to research. Give a topic, or a file with a '## Topic' section.")
        if any(len(each) > LONGEST_QUESTION for each in (self.topic, *self.questions)):
            raise CourseError(f"A topic or question is over {LONGEST_QUESTION:,} characters. Split it up.")


def read_brief(given: str | Path) -> Brief:
    """A file is read, and a missing .md or .txt file is an error. Other text is the topic itself."""
    if isinstance(given, str) and not os.path.isfile(given) and not given.lower().endswith((".md", ".txt")):
        return Brief(one_line(given), links=links_in(given))
    text = read_text(Path(given))
    found = parts(text)
    title = re.search(r"^\s*#[ \xa0]+(.+)", text, re.MULTILINE)
    topic = found.get("topic", "").strip().split("\n\n")[0] or (title[1] if title else found[""])
    questions = items(found.get("questions", "")) or items(found.get("points", ""))
    return Brief(one_line(topic), list(dict.fromkeys(questions)), links_in(text))


def links_in(text: str) -> list[str]:
    links = re.findall(r"https?://(?:[^\s<>()\[\]\"]|\([^\s()]*\))+", text)
    return list(dict.fromkeys(link.rstrip(".,;:") for link in links))


def is_question(text: str) -> bool:
    """Otherwise it is a key point. A full stop marks a statement, even one that begins with "When"."""
    return "?" in text or bool(re.fullmatch(r"(?i)(who|what|when|where|which|why|how)\b.*[^.]", text))
