# %% [markdown]
# # 01 · The vanilla LLM
#
# **Goal:** know exactly what one model call is, what steers it, and what it cannot do.
#
# **Level:** beginner · **Time:** 40 minutes · **Cost:** free on the embedded model; about a cent on a hosted one

# %% tags=["setup"]
from agentcourse.teaching import check, setup, todo
from agentcourse.ui import diagram, plot_scores, table

model = setup("01")

# %% [markdown]
# Lesson 00 showed a system that reads documents and cites them. Underneath it is one operation, repeated: send text to a language model and get text back. Here is that operation alone, on a question about the same ferry company.

# %% tags=["bare"]
model.chat("How many minutes did the March 2026 booking outage at Marrow Bay Ferries last? Be brief.")

# %% [markdown]
# The embedded model made its figure up. The true one is 47, and it stands in a document that no model has seen. To see why no wording can fix that, we need to look at what a call is.

# %% tags=["diagram"]
diagram(
    """
System prompt  |                    |
Earlier turns  | *Model             | One reply
@Your question |                    |
""",
    "System prompt > Model",
    "Earlier turns > Model",
    "Your question > Model",
    "Model > One reply",
)

# %% [markdown]
# ## Messages
#
# A request is a list of **messages**. Each has a role and some text. You write the `user` messages, and the model writes the `assistant` ones. Passing a plain string, as we did above, is short for a list with one user message.

# %%
from agentcourse.models import assistant, system, user

reply = model.chat([user("What is a ferry? Answer in one sentence.")])
reply.role, reply.text

# %% [markdown]
# The grey line under the cell says where the reply came from. *Recorded* means that the embedded model gave this reply to this exact request earlier, and we kept it.
#
# **Change the question and run the cell again.** No recording fits, so the real model answers and the line says *live*. The first time, that downloads about 2 GB.
#
# ## The system prompt
#
# A `system` message holds standing instructions. It is sent with every call, ahead of the conversation. The easiest way to see it work is to give the model a character.

# %% tags=["persona"]
captain = system(
    "Talk like a grumpy old sea captain, with plenty of sailor slang. Two short sentences at most."
)
model.chat([captain, user("What is an API?")])

# %% [markdown]
# A company uses the same lever for its tone of voice, and to keep a support bot on its subject. `system=` is a shorter way to write that message.

# %%
desk = (
    "You are a ferry ticket desk. Bicycles travel free. "
    "Politely refuse questions on any other subject than our ferries."
)
for question in ["Can I bring a bicycle on board? Be brief.", "What is the capital of Peru?"]:
    print(model.chat(question, system=desk).text)

# %% [markdown]
# Treat a topic limit as a request. It saves tokens on honest mistakes, and a determined user can talk a model out of it. A rule that must hold belongs in code, which is where lesson 07 puts it.
#
# ## Examples teach faster than descriptions
#
# Suppose that we want one label for each support ticket, in a form that a program can use.

# %%
ticket = "I left my red scarf on the 9:15 to the islands."
model.chat(ticket, system="Label each support ticket. Be brief.")

# %% [markdown]
# The model had to guess what a label looks like. We can show it, by writing both sides of a short conversation that never took place. This is **few-shot prompting**.

# %%
examples = [
    user("You took the money from my card twice."),
    assistant("BILLING"),
    user("My umbrella is still on deck 3."),
    assistant("LOST_PROPERTY"),
]
model.chat([system("Label each support ticket. Be brief."), *examples, user(ticket)])

# %% [markdown]
# ## Streaming
#
# A model writes one **token** at a time. A token is a piece of a word, about four characters of English. `on_text` hands you the pieces as they arrive, so a reader can start before the writer has finished. We put a bar between them to make them visible. (A recording is handed over word by word.)

# %%
reply = model.chat("Describe fog at sea in one sentence.", on_text=lambda piece: print(piece, end="|"))

# %% [markdown]
# ## The model remembers nothing
#
# Two calls in a row:

# %%
introduction = user("My name is Noor, and I sail on Friday. Just say hello.")
greeting = model.chat([introduction])
print(greeting.text)
print(model.chat("On which day do I sail? Be brief.").text)

# %% [markdown]
# The second call knows nothing of the first. Models are **stateless**. A chat application seems to remember because it sends the whole conversation again at every turn, and we can do the same.

# %%
answer = model.chat([introduction, greeting, user("On which day do I sail? Be brief.")])
answer

# %% [markdown]
# ## Tokens are the bill
#
# Providers charge for each token that goes in, and several times as much for each that comes out. Every reply carries its count.

# %%
table(
    {"call": name, "tokens in": r.usage.input_tokens, "tokens out": r.usage.output_tokens}
    for name, r in [("first turn", greeting), ("second turn", answer)]
)

# %% [markdown]
# The second turn paid for the first one again. In a long conversation you pay for the opening at every turn, so the total grows with the square of the length. Lesson 08 is about keeping that in hand.
#
# ## The same request, three ways
#
# Each provider has its own library, with its own names for the same things. These three functions send the same request. Read them side by side; we do not call them, because each needs a key.


# %%
def ask_openai(model_id, key, instructions, question):
    from openai import OpenAI

    reply = OpenAI(api_key=key).responses.create(model=model_id, instructions=instructions, input=question)
    return reply.output_text, reply.usage.input_tokens


def ask_gemini(model_id, key, instructions, question):
    from google import genai

    client = genai.Client(api_key=key)
    reply = client.interactions.create(model=model_id, system_instruction=instructions, input=question)
    return reply.output_text, reply.usage.total_input_tokens


def ask_anthropic(model_id, key, instructions, question):
    from anthropic import Anthropic

    turns = [{"role": "user", "content": question}]
    reply = Anthropic(api_key=key).messages.create(
        model=model_id, system=instructions, messages=turns, max_tokens=999
    )
    return "".join(block.text for block in reply.content if block.type == "text"), reply.usage.input_tokens


# %% [markdown]
# `model.chat` hides those spellings. It also closes a trap: to all three libraries, a reply that was cut off or refused is an ordinary success. Every reply in this course passes this test first:
#
# Source: agentcourse.models.base:Model.whole
#
# One interface has another use. Providers have outages, and `COURSE_MODEL=openai,local` goes on with the second model when the first is down.
#
# ## What it cannot know
#
# A model has its training data and your request. Your machine is in neither, and nor is anything that happened after its training.

# %%
print(model.chat("How many files are in my current folder? Answer in one sentence.").text)
print(model.chat("What is the latest version of Python? Answer in one sentence.").text)

# %% [markdown]
# The first gap is one that the model can see. The second is more dangerous: the version is years old and its release date is wrong, yet it reads like a fact.
#
# Your company's documents are a third blind spot, and we can measure that one. The **archive** is a set of short documents from Marrow Bay Ferries, a company that we made up so that no model could know it. The **scoreboard** asks eight questions about it. Seven have answers. For the eighth, the right reply is "I don't know".

# %%
from agentcourse.evals.scoreboard import INSTRUCTIONS, scoreboard

print(INSTRUCTIONS)
bare = scoreboard("bare model", lambda question: model.chat(question, system=INSTRUCTIONS).text)
table(bare.rows)

# %%
plot_scores(bare)

# %% [markdown]
# The embedded model's one point comes from not knowing. Look at the wrong rows too. Now that it is allowed to, it declines some questions and invents answers to others, and nothing in the wording tells you which is which.
#
# That is our baseline. Lessons 02, 04 and 10 give their systems the same test, and add them to this chart.
#
# ## Exercises
#
# ### Exercise 01.1 · Build a few-shot prompt (easy, 5 minutes)
#
# `few_shot` gets a list of `(text, label)` pairs and a new text. Return the messages to send: a user and an assistant message for each pair, in order, and then the new text.
#
# Hint: Start with an empty list, and add `user(text)` and `assistant(label)` for each pair.


# %%
def few_shot(pairs, text):
    # ANSWER
    messages = []
    for example, label in pairs:
        messages += [user(example), assistant(label)]
    return [*messages, user(text)]
    # END


check("01.1", few_shot)


# %% tags=["also-right"]
def few_shot(pairs, text):
    return tuple(m for a, b in pairs for m in (user(a), assistant(b))) + (user(text),)


# %% tags=["wrong"]
def few_shot(pairs, text):
    return [user(part) for pair in pairs for part in pair] + [user(text)]


# %% [markdown] tags=["solution"]
# **Why it works.** The model continues the pattern of the conversation, so the labels must stand where its own replies would. **Usual mistake:** sending the labels as user messages.

# %% [markdown]
# ### Exercise 01.2 · Price a conversation (medium, 10 minutes)
#
# `turns` is a list of `(question_tokens, reply_tokens)`. Each call sends all earlier questions and replies again, plus its own question. Prices are in dollars for a million tokens. Return the cost of the whole conversation.
#
# Hint: Keep a running count of the tokens in the history. A reply is paid for once as output, and again as input at every later turn.


# %%
def conversation_cost(turns, price_in, price_out):
    # ANSWER
    history = cost = 0
    for question, reply in turns:
        cost += (history + question) * price_in + reply * price_out
        history += question + reply
    return cost / 1_000_000
    # END


check("01.2", conversation_cost)


# %% tags=["also-right"]
def conversation_cost(turns, price_in, price_out):
    n = len(turns)
    return sum((q * (n - i) + r * (n - i - 1)) * price_in + r * price_out for i, (q, r) in enumerate(turns)) * 1e-6


# %% tags=["wrong"]
def conversation_cost(turns, price_in, price_out):
    return sum(q * price_in + r * price_out for q, r in turns) / 1e6


# %% [markdown] tags=["solution"]
# **Why it works.** `history` is what the next call must send again. **Usual mistake:** counting each token once, which is right only for the first turn.

# %% [markdown]
# ### Exercise 01.3 · Give the model a memory (harder, 10 minutes)
#
# Finish `Chat.say`. It sends the system prompt, the last `keep` exchanges and the new text, and returns the reply's text. An exchange is a question with its reply. `keep` may be 0.
#
# Hint 1: Store each exchange as a pair of messages, so that you can never cut one in half.
# Hint 2: In Python, `items[-0:]` is the whole list.


# %%
class Chat:
    def __init__(self, model, instructions, keep):
        self.model, self.instructions, self.keep = model, instructions, keep
        self.exchanges = []

    def say(self, text):
        # ANSWER
        recent = self.exchanges[-self.keep :] if self.keep else []
        history = [message for exchange in recent for message in exchange]
        reply = self.model.chat([*history, user(text)], system=self.instructions)
        self.exchanges.append((user(text), reply))
        return reply.text
        # END


check("01.3", Chat)


# %% tags=["also-right"]
class Chat:
    def __init__(self, model, instructions, keep):
        self.model, self.first, self.size, self.past = model, system(instructions), 2 * keep, []

    def say(self, text):
        said = self.model.chat([self.first, *self.past, user(text)]).text
        self.past += [user(text), assistant(said)]
        del self.past[: max(0, len(self.past) - self.size)]
        return said


# %% tags=["wrong"]
class Chat:
    def __init__(self, model, instructions, keep):
        self.model, self.instructions, self.past = model, instructions, []

    def say(self, text):
        self.past.append(user(text))
        return self.model.chat(self.past, system=self.instructions).text


# %% [markdown] tags=["solution"]
# **Why it works.** The memory is in our list, and the model only ever sees the slice that we send. **Usual mistakes:** forgetting to store the model's replies, and trimming the system prompt away with the old turns.

# %% [markdown]
# ## Check your understanding
#
# **A chat application remembers your name for fifty turns. Where is the name stored?**
#
# Answer: In the application's list of messages, which it sends again at every turn. The model does not change when you talk to it.
#
# **The instructions allow "I don't know". Why can you still not trust a confident answer?**
#
# Answer: The model picks likely words, and a plausible figure is likely text whether or not it is true. Permission to decline helps, but the model has no record of what it has read to check against.
#
# ## Open challenge
#
# Write a question that gets the ticket desk to tell you the capital of Peru. Improve the system prompt until your trick fails, then find another. What does that tell you about rules that live in a prompt?
#
# ## What we built, and what still breaks
#
# You can steer a model with a system prompt and examples, give it a memory, and work out the bill. It still cannot look anything up or do anything. In lesson 02 it gets tools.
