"""A scripted model that plays every part in research and writing, so that tests can stage one fault at a time.

It understands nothing: it says yes, points at the first options, and retells a text by copying it.
"""

import re
from types import SimpleNamespace

from agentcourse.models import ScriptedModel

TASKS = {
    "You retell one fact": "restated",
    "Shorten the text": "text",
    "the opening line": "opening",
    "the closing line": "closing",
    "into the question": "question",
    "the words to add": "addition",
    "Give a heading": "heading",
}
RETELLS = "What evidence|The subject is"


def actor(no=(), unless=(), window=8192, repeats=False, statements=(), **replies):
    """It says No to a question whose last paragraph matches a pattern in `no`, or any part of which, in `unless`.

    Each keyword is a reply, or a function of the prompt: `plan`, `pick`, `sections`, `choice`, `text` (sentences that
    the writer asks for), `step` (when it is offered tools), `retell`, `answer`, `words` (a short
    answer), `restated`, `opening`, `closing`, `question`, `addition`, `heading`, `place`, `about`, `subject`, `sentence`
    (its kind), or a schema's first field. It finds that no sentence repeats another, unless told that it `repeats`,
    and that only the `statements` are grammatical.
    """

    def reply(request):
        prompt = request.messages[-1].text
        task, evidence = prompt.rpartition("\n\n")[2], prompt.partition("\n\n")[0].partition("\n")[2]
        if request.yes_or_no:
            refuses = any(re.search(each, task) for each in no) or any(re.search(each, prompt) for each in unless)
            refuses |= "grammatical" in task and not any(each in task for each in statements)
            return "No" if refuses or (prompt.startswith("Said earlier") and not repeats) else "Yes"
        if request.schema:
            name, field = next(iter(request.schema["properties"].items()))
            inner = field.get("items", field)
            options = inner.get("enum", [inner["const"]] if "const" in inner else [])
            kind = {
                "side_by_side": "plan",
                "answer": "words",
                "sentences": "pick" if "Which sentences" in task else "text",
            }.get(name, name)
            if kind == "plan":
                default = {"side_by_side": False, "subjects": ["it"], "aspects": ["all"]}
            elif kind == "pick":  # the lines under each heading, cut at their full stops
                groups = [each.partition("\n")[2] for each in prompt.split("\n\n")[:-1]]
                default = re.split(r"(?<=[.:]) ", " ".join(groups))[: field["maxItems"]]
            elif kind == "write_up":
                default = [{"text": "", "quotes": [1]}]
            elif kind == "words":
                default = "It does not say"
            elif kind == "kind" and "some subject" in options:
                kind, default = "place", "some subject"
            elif kind == "kind" and "the subject" in options:
                kind, default = "about", "a place in the text"
            elif kind == "kind" and "same subject" in options:
                kind, default = "subject", "same subject"
            elif kind == "kind" and "opinion" in options:
                kind, default = "sentence", "report"
            elif kind == "kind":
                default = next(each for each in ("statement", "reword one part", "avoid") if each in options)
            else:
                default = options[0] if kind == "choice" else options[: field.get("maxItems")]
        else:
            kind = next((kind for words, kind in TASKS.items() if words in request.system), "retell")
            kind = "opening" if kind == "question" and not prompt.endswith(".") else kind  # a topic, and no point
            kind = "step" if request.tools else "answer" if task.startswith("Answer in") else kind
            kind = "text" if re.match(RETELLS, task) else kind
            fixed = {"answer": evidence, "step": "I give up.", "opening": "Why?", "closing": "What would you do?"}
            fixed |= {"heading": prompt.split()[0]}
            fixed |= {"text": evidence or prompt.partition("\n\n")[0]}
            default = fixed.get(kind, prompt.partition("\n\n")[0])
        line = replies.get(kind, default)
        line = line(prompt) if callable(line) else line
        if kind == "text" and request.schema and isinstance(line, str):
            line = [line]
        is_bare = request.schema and not isinstance(line, dict | Exception)
        return {name: line} if is_bare else line

    return ScriptedModel(reply, window=window)


def captions(monkeypatch, tracks):
    """YouTube, with one cue for each language in `tracks`."""
    from youtube_transcript_api import FetchedTranscriptSnippet

    found = [
        SimpleNamespace(
            language_code=code, is_generated=False, fetch=lambda text=text: [FetchedTranscriptSnippet(text, 75, 1)]
        )
        for code, text in tracks.items()
    ]
    monkeypatch.setattr("youtube_transcript_api.YouTubeTranscriptApi.list", lambda *_: found)
