"""Two planners: from a question to a few searches, and from a broad question to its parts."""

import json
from collections.abc import Sequence
from itertools import zip_longest

from pydantic import Field, create_model

from agentcourse.models import Model, Schema
from agentcourse.models.choices import as_turns
from agentcourse.plumbing.settings import log
from agentcourse.research.findings import Answer, Part
from agentcourse.sources import Library, Passage
from agentcourse.text import one_line, terms


class Search(Schema):
    reason: str
    """What this search should find, in a few words."""
    query: str
    """Three to six keywords."""


class SearchPlan(Schema):
    searches: list[Search]


def plan_searches(model: Model, question: str, count: int = 2) -> SearchPlan:
    """The count is part of the schema, so the bill for the searches is known before the model answers."""
    sized = create_model(
        "SearchPlan", __base__=SearchPlan, searches=(list[Search], Field(min_length=count, max_length=count))
    )
    instructions = (
        f"Plan {count} different keyword searches that together answer the question. Do not guess the answer."
    )
    return model.extract(question, sized, system=instructions, max_tokens=100 * count)


def best_passages(library: Library, queries: Sequence[str], limit: int = 3) -> list[Passage]:
    """Each query's best passage, then each one's second best."""
    ranks = zip_longest(*(library.search(query, limit) for query in queries))
    return list(dict.fromkeys(passage for rank in ranks for passage in rank if passage))[:limit]


class Plan(Schema):
    side_by_side: bool
    """Whether it asks the same things about two or more subjects."""
    subjects: list[str] = Field(min_length=1, max_length=4)
    """What the question is about. Several only if they are to stand side by side."""
    aspects: list[str] = Field(min_length=1, max_length=4)
    """What it asks about each subject."""


class Question(Schema):
    question: str


PLAN = (
    "Split a research question into its subjects and aspects. Keep its words. "
    "Add nothing that it does not ask, and do not answer it."
)
HOW = "how it works"
EXAMPLES = {
    "Who owns the company that built the Holm bridge?": (["the company that built the Holm bridge"], ["who owns it"]),
    "How do trams (report 4) and buses (reports 2, 7) differ, and what does each need in staff and upkeep?": (
        ["trams (report 4)", "buses (reports 2, 7)"],
        [HOW, "staff needed", "upkeep needed"],
    ),
    "What can the new lock do that a weir cannot, and what has it replaced?": (
        ["the new lock"],
        ["what it can do that a weir cannot", "what it has replaced"],
    ),
    "Are the Ness tunnel and Holm airport in the same county?": (["the Ness tunnel", "Holm airport"], ["its county"]),
    "The harbour fire": (["the harbour fire"], ["what happened", "its cause", "what was done after it"]),
}


def plan_parts(model: Model, question: str) -> list[Part]:
    """One part for each aspect of each subject. The planner is shown no document, or it would start to answer."""
    shown = {
        asked: json.dumps({"side_by_side": len(subjects) > 1, "subjects": subjects, "aspects": aspects})
        for asked, (subjects, aspects) in EXAMPLES.items()
    }
    plan = model.extract(as_turns(shown, question), Plan, system=PLAN, max_tokens=300)
    subjects, aspects = (
        list(dict.fromkeys(filter(None, map(one_line, each)))) for each in (plan.subjects, plan.aspects)
    )
    subjects = subjects if plan.side_by_side else subjects[:1]
    if len(subjects) > 1 and len(aspects) > 1 and terms(HOW) not in map(terms, aspects):
        # A planner tends to keep a comparison's named measures, and to lose its plain "how do they differ?".
        asks = f'"{question}"\n\nDoes it ask how they differ, as a matter apart from {" and ".join(aspects)}?'
        aspects = [HOW] * model.agrees(asks) + aspects
    if len(aspects) < 2 or not subjects:
        return [Part(question)]  # a narrow question stands as it was asked
    return [
        Part(f"About {subject}: {aspect}?", subject, aspect, first=aspect == aspects[0])
        for subject in subjects
        for aspect in aspects
    ]


def standalone(model: Model, question: str, earlier: Answer) -> str:
    """A follow-up such as "And who fixed it?" gets back the names that it leaves out."""
    if model.agrees(f'"{question}"\n\nDoes this question name the thing that it asks about?'):
        return question
    talk = f"First question: {earlier.question}\nAnswer: {earlier.short}\nNext question: {question}"
    task = 'Write the next question again so that it can be understood alone. Put names in place of words like "it".'
    whole = one_line(model.extract(f"{talk}\n\n{task}", Question, max_tokens=150).question) or question
    if whole != question:
        log.info(f"Read as a follow-up: {whole}")
    return whole
