"""Read the Markdown that people write for us: seeds, guidelines and profiles."""

import re
from collections.abc import Collection

BULLET = r"\s*(?:[-*+•–]\s+(?:\[[ xX]\]\s+)?|\d+[.)]\s+)"
# What people call each part of a seed or a guideline.
PARTS = {
    "topic": ("topic", "research topic", "subject"),
    "angle": ("angle",),
    "audience": ("audience", "target audience"),
    "points": ("key points", "key points to cover", "points", "main points"),
    "questions": ("key questions", "questions", "research questions"),
    "tone": ("tone", "tone of voice"),
    "constraints": ("constraints",),
    "references": ("references", "links", "sources", "useful links"),
}


def sections(text: str, known: Collection[str] = ()) -> dict[str, str]:
    """The text under each heading, by its name in lower case. A `known` name also counts as `**Name**` or `Name:`."""
    text = re.sub(r"<!--.*?-->|\x1b\[[\d;]*m|\0", "", text.replace("\xa0", " "), flags=re.DOTALL)
    found: dict[str, list[str]] = {"": []}
    lines = found[""]
    for line in text.splitlines():
        if re.fullmatch(r"\s*([-=*_] ?){3,}\s*", line):
            continue
        label, _, rest = line.partition(":")
        name = " ".join(re.findall(r"[^\W\d_]+", re.sub(r"\(.*\)", "", label).lower()))  # no number, emoji or aside
        if re.match(r"\s*##", line):  # "Key points for Monday" are key points
            name = next((each for each in known if " " in each and name.startswith(each)), name)
        if name in known and not re.match(BULLET, line):
            lines = found.setdefault(name, [])
            lines.append(rest.strip("*_# \t"))
        elif heading := re.match(r"\s{0,3}#{1,2}\s+(.+)", line):
            lines = found.setdefault(heading[1].strip("*_#: \t").lower(), [])
        elif not re.match(r"\s{0,3}#{3,}\s", line):
            lines.append(line.rstrip())
    return {name: "\n".join(lines).strip("\n") for name, lines in found.items()}


def parts(text: str) -> dict[str, str]:
    """The sections of a seed or a guideline, under their standard names. Other sections keep their own."""
    standard = {name: part for part, spellings in PARTS.items() for name in spellings}
    found: dict[str, str] = {}
    for name, body in sections(text, standard).items():
        part = standard.get(name, name)
        found[part] = f"{found.get(part, '')}\n{body}".strip("\n")
    return found


def items(text: str) -> list[str]:
    """A list's entries, with wrapped lines joined. Without bullets, each line is an entry."""
    lines = [line for line in text.splitlines() if line.strip()]
    if not any(re.match(BULLET, line) for line in lines):
        return [" ".join(line.split()) for line in lines]
    entries: list[str] = []
    for line in lines:
        if bullet := re.match(BULLET, line):
            entries.append(line[bullet.end() :])
        elif entries:
            entries[-1] += f" {line}"
        elif not line.rstrip().endswith(":"):  # "Cover these:" only introduces the list
            entries.append(line)
    return [" ".join(entry.split()) for entry in entries if entry.strip()]
