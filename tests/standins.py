"""A scripted model that plays every part in research and writing, so that tests can stage one fault at a time."""

import re

from agentcourse.models import ScriptedModel
from agentcourse.text import overlap


def actor(**replies):
    """Each keyword names the first field of a schema, or is `draft` or `covered`. Its value is a reply or a function."""

    def pick(request):
        text = request.messages[-1].text
        question = text.rpartition("Question: ")[2]
        numbered = re.findall(r"^\[(\d+)\] (.*)", text, re.MULTILINE)
        return {"sentences": [int(n) for n, line in sorted(numbered, key=lambda each: -overlap(question, each[1]))[:2]]}

    defaults = {
        "searches": lambda request: {
            "searches": [{"reason": "r", "query": request.messages[0].text + n} for n in ("", " ")]
        },
        "questions": {"questions": ["How long did the outage last?", "Who owns Skua?", "What does Fulmar send?"]},
        "sentences": pick,
        "answer": lambda request: {"answer": re.search(r"- \(.*?\) (.*)", request.messages[0].text)[1], "stated": True},
        "paragraphs": lambda request: {"paragraphs": request.messages[0].text[6:].split("\n\n")[:-1]},
        "passage": {"passage": 0},
        "reviews": {"reviews": []},
        "new_text": lambda request: {"new_text": re.search(r"(?s)Text: (.*)\n\n", request.messages[0].text)[1]},
    }

    def reply(request):
        if request.messages[0].text.startswith("Passage:"):
            passage, point, _ = (
                request.messages[0].text.split("\n\nPoint: ")[0],
                *request.messages[0].text.split("\n\n")[-2:],
            )
            return {"answer": replies.get("covered", "all of it" if overlap(point, passage) >= 0.5 else "part of it")}
        line = {**defaults, **replies}[next(iter(request.schema["properties"])) if request.schema else "draft"]
        return line(request) if callable(line) else line

    return ScriptedModel(reply)
