"""From research of any length to the few passages that each key point needs."""

import math
import re
from collections import Counter
from typing import Any, Literal

from pydantic import create_model

from agentcourse.models import Model
from agentcourse.text import is_code, one_line, overlap, sentences, terms

EVIDENCE = 2800  # characters in all, however long the research is
PASSAGE = 400  # characters
RIVAL = 0.75  # a passage with this share of the best one's score is used too
NO_FINDINGS = ("Unanswered", "Not read", "Sources", "Where the sources disagree")
NOT_PROSE = (
    r"(?s:<summary>.*?</summary>)",
    r"(?<!\\)<[^<>]*>",  # any other tag
    r"(?m:^#.*)",  # a heading
    r"\(?https?://\S+",
    r" ?\[[\d, ]+\]",  # a citation
    r"\[ ?[\d:]+ ?\](?: \([^()]*\))?",  # a transcript's time, and its note on what is on screen
    r"\*\*|\\",
)
BLOCK_END = r"\n\s*\n|\n(?=\d+[.)] )"  # a blank line, or the next numbered item
Passage = tuple[str, ...]  # sentences that stand together in the research


def passages(research: str) -> list[Passage]:
    """The research as plain sentences, in groups. Alone, "It resolved 141" could be about anything."""
    text = re.sub(rf"(?ms)^## ({'|'.join(NO_FINDINGS)})\n.*?(?=^## |\Z)", "", research)
    found: list[Passage] = []
    for block in re.split(BLOCK_END, re.sub("|".join(NOT_PROSE), "", text)):
        group: list[str] = []
        for sentence in _table_rows(block) or _plain_sentences(block):
            if group and len(" ".join([*group, sentence])) > PASSAGE:
                found.append(tuple(group))
                group = []
            group.append(sentence)
        found += [tuple(group)] if group else []
    return found


def _plain_sentences(block: str) -> list[str]:
    block = re.sub(r'(?m)^- "(.*)" *$', r"- \1", block)  # our own reports put each finding in quotation marks
    found = [re.sub(r"^(?:(?:[-*>•]|\d+[.)]|\([a-z]\)) +)+", "", one_line(each)) for each in sentences(block)]
    return [each for each in found if not is_code(each) and len(each.split()) > (1 if each.endswith(".") else 3)]


def _table_rows(block: str) -> list[str]:
    """A row means nothing without its header, so each cell gets its column's name."""
    lines = block.strip().splitlines()
    if len(lines) < 3 or not all(line.lstrip().startswith("|") for line in lines):
        return []
    header, _, *rows = ([cell.strip() for cell in line.strip(" |").split("|")] for line in lines)
    return [f"{row[0]}: {', '.join(map(' '.join, zip(header[1:], row[1:], strict=False)))}." for row in rows]


def rank(point: str, found: list[Passage]) -> dict[Passage, float]:
    """Each passage and its score, best first. A word of the point counts for more the fewer passages have it."""
    shared = {passage: terms(point) & terms(" ".join(passage)) for passage in found}
    having = Counter(term for each in shared.values() for term in each)
    scores = {
        passage: round(sum(math.log(1 + len(shared) / having[term]) for term in each), 6)
        for passage, each in shared.items()
    }
    return dict(sorted(scores.items(), key=lambda pair: -pair[1]))


def match(points: list[str], found: list[Passage]) -> dict[str, list[Passage]]:
    """For each point, its best passage and that one's close rivals. One shared word is chance."""
    ranked = {
        point: [(each, score) for each, score in rank(point, found).items() if _shares_enough(point, each)]
        for point in points
    }
    firsts = Counter(each[0][0] for each in ranked.values() if each)
    matched = {}
    for point, scored in ranked.items():
        matched[point] = [each for each, score in scored if score >= RIVAL * scored[0][1]]
        if scored and firsts[scored[0][0]] > 1:  # it may be another point's passage, so try the one after it
            following = found[found.index(scored[0][0]) + 1 :][:1]
            matched[point] += [each for each in following if _shares_enough(point, each) and not firsts[each]]
    return matched


def _shares_enough(point: str, passage: Passage) -> bool:
    return len(terms(point) & terms(" ".join(passage))) >= min(2, len(terms(point)))


def ask_for_passage(model: Model, point: str, found: list[Passage]) -> list[Passage]:
    """For a point that the research makes in other words: "It took longer" against "19 days became 27"."""
    offered = sorted(list(rank(point, found))[:5], key=found.index)
    listing = "\n\n".join(f"[{number}] {' '.join(passage)}" for number, passage in enumerate(offered, 1))
    numbers: Any = Literal[tuple(range(len(offered) + 1))]
    question = f"{listing}\n\nWhich passage shows this, or 0 if none does? {point}"
    picked: Any = model.extract(question, create_model("Picked", passage=(numbers, ...)), max_tokens=20)
    return [offered[picked.passage - 1]] if picked.passage else []


def within(room: int, point: str, chosen: list[Passage]) -> list[str]:
    """As many whole passages as fit. If not even the first does, its sentences nearest to the point."""
    kept: list[str] = []
    for passage in chosen:
        kept += passage if len(" ".join([*kept, *passage])) <= room else ()
    if kept or not chosen:
        return list(dict.fromkeys(kept))
    for sentence in sorted(chosen[0], key=lambda each: -overlap(point, each)):
        kept += [sentence] if not kept or len(" ".join([*kept, sentence])) <= room else []
    return sorted(kept, key=chosen[0].index)


def filed_under(research: str) -> dict[str, list[Passage]]:
    """Research that was done for this guideline already files its findings under the key points."""
    found = re.findall(r"(?ms)^### ([^\n]+)\n(.*?)(?=^#|\Z)", research)
    return {one_line(heading.replace("\\", "")): passages(body) for heading, body in found}
