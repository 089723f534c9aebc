"""Read the Markdown that people write for us: seeds, guidelines and profiles."""

import re
from collections.abc import Callable, Collection

from agentcourse.models import Model
from agentcourse.models.choices import sort
from agentcourse.plumbing.markdown import blocks
from agentcourse.plumbing.settings import log

# Word pastes its bullets as ·, o, § and characters of a private font.
BULLET = r"\s*(?:(?:[-*+–§]\s+|[•·◦▪‣\uf000-\uf0ff]\s*|o(?:\t| {2,}))(?:\[[ xX]\]\s+)?|\d+[.)]\s+)"
# What people call each part of a seed or a guideline.
PARTS = {
    "topic": "topic, research topic, subject",
    "angle": "angle",
    "audience": "audience, target audience",
    "points": "key points, points, main points, talking points, key takeaways, takeaways, key messages",
    "questions": "key questions, questions, research questions",
    "tone": "tone, tone of voice, voice, style",
    "exclusions": "do not, don t, never mention, avoid, leave out, out of scope, exclusions",
    "constraints": "constraints, rules, requirements",
    "references": "references, links, sources, useful links",
}
MEANINGS = {
    "exclusions": "things that the post must not mention",
    "constraints": "rules about the length, format or wording of the post",
    "points": "points that the post should make",
}
SORTER = (
    "Sort the key points of a brief for a post. A statement says that something is so. A request asks the writer to "
    "explain or show something, or only names a subject. Others say how the post starts, how it ends, or what to "
    "leave out."
)
EXAMPLES = {
    "Explain why the old pump failed.": "request",
    "The new pump halved our water bill.": "statement",
    "Start with the flood.": "how it starts",
    "No spare was in stock.": "statement",
    "Finish by asking readers what they use.": "how it ends",
    "Costs of the repair": "request",
    "Keep the supplier's name out of it.": "leave out",
    "The lesson: spares are cheap, and downtime is not.": "statement",
    "List the parts that wear out.": "request",
    "Say who paid for it.": "request",
    "With a dry pump, you lose the seals.": "statement",
}
PLACER = "Say whether a note to a writer is about the subject, or about a place in the text."
PLACES = {
    "Start with the flood.": "a place in the text",
    "Explain how the flood started.": "the subject",
    "Finish by asking readers what they use.": "a place in the text",
    "Say how the crew got the pump going in the end.": "the subject",
    "Sign off with some advice": "a place in the text",
    "Begin with what the repair cost.": "a place in the text",
    "Describe the first hours of the repair.": "the subject",
    "Kick off with a bold claim.": "a place in the text",
}
# The model sorts by everyday words. Given ours, it called a third of all claims exclusions.
KINDS = {
    "statement": "claim",
    "request": "instruction",
    "how it starts": "opening",
    "how it ends": "closing",
    "leave out": "exclusion",
}


def sections(text: str, known: Collection[str] = (), ask: Callable[[str, str], str] | None = None) -> dict[str, str]:
    """The text under each heading, by its name in lower case. A `known` name also counts as `Name:` on a line.

    `ask` names any other heading from its words and what it holds. Without it, a ### heading only divides a section.
    """
    text = re.sub(r"<!--.*?-->|\x1b\[[\d;]*m|\0", "", text.replace("\xa0", " "), flags=re.DOTALL)
    code = [range(block.start, block.end) for block in blocks(text) if block.kind == "code"]
    code = [each for each in code if text[each.start :].lstrip().startswith(("```", "~~~"))]
    found: list[tuple[str, list[str]]] = [("", [])]
    for match in re.finditer(r"(?m)^[^\r\n]*", text):
        line, (label, _, rest) = match[0].rstrip(), match[0].partition(":")
        name = " ".join(re.findall(r"[^\W\d_]+", re.sub(r"\(.*\)", "", label).lower()))  # no number, emoji or aside
        heading = re.fullmatch(r"\s{0,3}(#{1,6})\s+(.+)|\s*(?:\*\*|__)([^*_]+)(?:\*\*|__):?", line)
        if heading or line.endswith(":"):  # "Key points for Monday" are key points
            name = next((each for each in known if " " in each and f"{name} ".startswith(f"{each} ")), name)
        if any(match.start() in each for each in code):
            found[-1][1].append(f"    {line}")
        elif name in known and not re.match(BULLET, line):
            found.append((name, [rest.strip("*_# \t")]))
        elif heading and heading[1] == "#" and all(name != "title" for name, _ in found):
            found += [("title", [heading[2]]), ("", [])]
        elif heading and (ask or heading[1] in ("#", "##")):
            found.append(((heading[2] or heading[3]).strip("*_#: \t").lower(), []))
        elif not (heading and heading[1]) and not re.fullmatch(r"\s*([-=*_] ?){3,}", line):
            found[-1][1].append(line)
    joined: dict[str, str] = {}
    for name, lines in found:
        body = "\n".join(lines).strip("\n")
        name = ask(name, body) if ask and body.strip() and name not in (*known, "", "title") else name
        joined[name] = f"{joined.get(name, '')}\n{body}".strip("\n")
    return joined


def parts(text: str, model: Model | None = None) -> dict[str, str]:
    """The sections of a seed or a guideline, under their standard names. One that is not understood keeps its own."""
    standard = {name: part for part, spellings in PARTS.items() for name in spellings.split(", ")}

    def ask(heading: str, body: str) -> str:
        for part, meaning in MEANINGS.items() if model else ():
            question = f'A brief for a post has a section headed "{heading}":\n{body[:400]}\n\nDoes it list {meaning}?'
            if model and model.agrees(question):
                log.info(f'The heading "{heading}" is read as {meaning}.')
                return PARTS[part].partition(",")[0]
        return heading

    found: dict[str, str] = {}
    for name, body in sections(text, standard, ask).items():
        part = standard.get(name, name)
        found[part] = f"{found.get(part, '')}\n{body}".strip("\n")
    return found


def kind_of(point: str, model: Model | None) -> str:
    """What a key point asks for. With no model to say, it is a claim."""
    if not model:
        return "claim"
    kind = KINDS[sort(model, point, SORTER, EXAMPLES)]
    if kind in ("opening", "closing"):  # or else "Say how the strike ended" would be neither researched nor told
        return kind if sort(model, point, PLACER, PLACES) == "a place in the text" else "instruction"
    # A claim that is taken for an exclusion would vanish from the post, so that reading is asked about again.
    question = f'"{point}"\n\nIs this an order to leave something out?'
    if kind == "claim" or (kind == "exclusion" and model.agrees(question)):
        return kind
    # "Queries were slow" can pass for an order. A small model cannot name a mood, but it hears what fits after "that".
    heard = f"I was surprised to hear that {point[0].lower()}{point[1:].rstrip('.')}."
    return "claim" if model.agrees(f'Is this sentence grammatical? "{heard}"') else "instruction"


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
