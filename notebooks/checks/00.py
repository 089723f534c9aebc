from agentcourse.models import ScriptedModel
from agentcourse.teaching.checks import exercise, expect


@exercise("00.1")
def _(estimate_tokens):
    for text, tokens in [("ferryman", 2), ("ferry", 2), ("a", 1), ("", 0), ("all aboard now", 4)]:
        expect(f"estimate_tokens({text!r})", estimate_tokens(text), tokens)


@exercise("00.2")
def _(ask):
    for question, reply in [("Is it far?", "No."), ("Which deck?", "Deck 3.")]:
        model = ScriptedModel(reply)
        expect(f"When the model replies {reply!r}:", ask(model, question), reply)
        expect("The question that was sent:", model.requests[0].messages[-1].text, question)


@exercise("00.3")
def _(is_quoted):
    source = "The outage lasted\n47 minutes.  Nobody could book."
    cases = {"Nobody could": True, "lasted 47 minutes": True, "could\n book": True, "48 minutes": False}
    for quote, found in {**cases, "": False, " ": False, "book Nobody": False}.items():
        expect(f"is_quoted({quote!r}, {source!r})", bool(is_quoted(quote, source)), found)
