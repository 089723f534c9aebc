from agentcourse.models import Message, ScriptedModel
from agentcourse.teaching.checks import exercise, expect, require


def turns(messages):
    messages = list(messages)
    require(all(isinstance(each, Message) for each in messages), "only messages, such as user(text)", messages)
    return [(message.role, message.text) for message in messages]


@exercise("01.1")
def _(few_shot):
    expect("With no examples:", turns(few_shot([], "Hi")), [("user", "Hi")])
    wanted = [("user", "a"), ("assistant", "A"), ("user", "b"), ("assistant", "B"), ("user", "c")]
    expect("few_shot([('a', 'A'), ('b', 'B')], 'c')", turns(few_shot([("a", "A"), ("b", "B")], "c")), wanted)


@exercise("01.2")
def _(conversation_cost):
    cases = [([(1000, 500)], 2, 10, 0.007), ([(1000, 500), (200, 100)], 2, 10, 0.0114), ([(10, 20)] * 3, 1000, 0, 0.12)]
    for *given, cost in [*cases, ([], 1, 1, 0)]:
        expect(f"conversation_cost{tuple(given)}", round(conversation_cost(*given), 9), cost)


@exercise("01.3")
def _(Chat):
    past = [("user", "q1"), ("assistant", "r1"), ("user", "q2"), ("assistant", "r2")]
    for keep in (5, 3, 2, 1, 0):
        model = ScriptedModel("r1", "r2", "r3")
        chat = Chat(model, "Be kind.", keep)
        expect("What three calls of say return:", [chat.say(text) for text in ("q1", "q2", "q3")], ["r1", "r2", "r3"])
        wanted = [*past[max(0, 4 - 2 * keep) :], ("user", "q3")]
        expect(f"The third request, with keep={keep}:", turns(model.requests[2].messages), wanted)
        expect("Its system prompt:", model.requests[2].system, "Be kind.")
