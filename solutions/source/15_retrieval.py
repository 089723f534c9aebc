# %% [markdown]
# # 15 · Retrieval
#
# **Goal:** find the right passage when the question uses none of its words, and measure which way of searching is worth its tokens.
#
# **Level:** intermediate · **Time:** 50 minutes, of which 35 are exercises · **Cost:** free on the embedded model; about a cent on a hosted one

# %% tags=["setup"]
from agentcourse.teaching import check, setup, todo, yours
from agentcourse.ui import diagram, table
from agentcourse.ui.plots import plot_bars, plot_map

model = setup("15")

# %% [markdown]
# A model can answer only from what is in its prompt. **Retrieval** is choosing what to put there, and answering from it is often called **RAG**, for retrieval-augmented generation. Lesson 10's researcher called `library.search` and trusted it. Now we open that box.
#
# Our documents are the fictional ferry company's handbook: reports, proposals and a manual. The library has cut them into passages. Here is a search by keywords, and a model that answers from the best three or fewer.

# %%
from agentcourse.files import DATA
from agentcourse.research import open_library

library = open_library(DATA / "handbook")


def by_keywords(question):
    return [library.passage(number).text for number in library.by_keywords(question, 50)]


def answer(question, texts):
    prompt = "\n\n".join(["Documents:", *texts, f"Question: {question}"])
    return model.chat(prompt, system="Answer in one sentence, from the documents alone. If they do not say, say so.").text


# %%
QUESTION = "Where did we go over budget?"
found = by_keywords(QUESTION)[:3]
for text in found:
    print("-", text[:100].replace("\n", " "))
print(answer(QUESTION, found))

# %% [markdown]
# The handbook does say. Its review of the year has a section called "Spending", where "spare parts ran over". But no document has the word "budget". The search could match only "go", so it brought two useless passages, and the model truthfully found nothing in them. No prompt can repair that.
#
# ## First, a way to keep score
#
# One example proves little, so here are 24 questions, written by a language model. Sixteen are **reworded**: they avoid their source's words, as someone would who has not read it. Eight are **exact**: they ask about a name, a code or a number. Each has its evidence, a few words of the passage that answers it.

# %%
import json

QUESTIONS = json.loads((DATA / "retrieval.json").read_bytes())
table(QUESTIONS[::4])

# %% [markdown]
# **Recall** is how often the evidence is among what a search returns. No model is needed to measure it, so it is quick and exact. But a search could get perfect recall by returning everything. To be fair, we give each the same **budget**: its best results, for as long as they fit in 400 tokens.

# %%
from agentcourse.models.messages import estimate_tokens


def within(budget, texts):
    kept = []
    for text in texts:
        if (budget := budget - estimate_tokens(text)) < 0:
            break
        kept.append(text)
    return kept


def recall(search, budget=400):
    hits = {"reworded": 0, "exact": 0}
    for each in QUESTIONS:
        hits[each["kind"]] += any(each["evidence"] in text for text in within(budget, search(each["question"])))
    return hits


recall(by_keywords)

# %% [markdown]
# Keywords find all 8 exact questions, and only 3 of the 16 reworded ones. The ranking is **BM25**, which scores a passage by the words that it shares with the question, and counts a rare word for more than a common one. With no shared word, it has nothing to go on.
#
# ## Meaning as numbers
#
# Suppose that we gave each text three marks by hand: how much it is about money, about weather and about machines. A list of numbers that stands for a text is an **embedding**, or a vector.

# %%
import numpy as np

BY_HAND = {  # money, weather, machines
    "Over budget": [2, 0, 0],
    "Spare parts cost more than planned": [8, 0, 4],
    "A gale": [0, 3, 0],
}

# %% [markdown]
# Think of each as an arrow. Texts on the same subject point the same way, even if one arrow is longer. The **cosine** of the angle between two arrows measures that: 1 for the same direction, and 0 for nothing in common. Multiply the numbers in pairs and add them up, which is the dot product, `a @ b`. Then divide by both lengths.

# %%
a, b, c = map(np.array, BY_HAND.values())
print("budget and parts:", round(a @ b / (np.linalg.norm(a) * np.linalg.norm(b)), 2))
print("budget and gale: ", round(a @ c / (np.linalg.norm(a) * np.linalg.norm(c)), 2))

# %% [markdown]
# The first two share no word, and are close all the same. Nobody could mark every text on every subject, so an **embedding model** does it. Ours, all-MiniLM-L6-v2, was trained to give related sentences close vectors. It uses 384 numbers, and none of them has a name. It is a different model from the one that chats, and far smaller. This lesson's vectors are recorded, and your first new text downloads it (23 MB).

# %%
from agentcourse.sources.meaning import as_matrix, embed


def vectors_of(texts):
    return as_matrix(embed(texts))


TEXTS = [
    "We went over budget", "Spare parts cost more than planned", "The bill was too high",
    "A gale is coming", "Strong wind and heavy rain", "Stormy weather tonight",
    "The gate will not open", "The turnstile is stuck", "A barrier has jammed",
]
vectors = vectors_of(TEXTS)
print(vectors.shape, vectors[0][:8])

# %% [markdown]
# We cannot draw 384 directions, but we can draw their shadow on the two in which these texts differ most.

# %% tags=["diagram"]
plot_map(TEXTS, vectors)

# %% [markdown]
# Three subjects make three groups, though we never said what the subjects were. So a search by meaning has two halves. Embed every piece of the documents once, and keep the vectors. Then embed each question, and take the pieces that lie nearest.

# %% tags=["diagram"]
diagram(
    """
Documents   | Chunks             | *Embedding / model | A vector / for each chunk
@A question | *The same / model  | One vector         | The nearest / chunks
""",
    "Documents > Chunks: cut",
    "Chunks > Embedding: once",
    "Embedding > A vector",
    "A question > The same",
    "The same > One vector",
    "One vector > The nearest",
    "A vector > The nearest: cosine",
)

# %% [markdown]
# ### Exercise 15.1 · Search by meaning (easy, 10 minutes)
#
# `query` is one vector, and `vectors` is a numpy array with a vector in each row. Return a list of all the row numbers, from the highest cosine with `query` to the lowest. No vector is all zeros.
#
# Hint 1: Work out each row's cosine as in the cell above. Then sort `range(len(vectors))` by it.
#
# Hint 2: For all rows at once, use `vectors @ query` and `np.linalg.norm(vectors, axis=1)`.


# %%
def nearest(query, vectors):
    # ANSWER
    cosines = vectors @ query / (np.linalg.norm(vectors, axis=1) * np.linalg.norm(query))
    return sorted(range(len(vectors)), key=lambda row: -cosines[row])
    # END


check("15.1", nearest)


# %% tags=["also-right"]
def nearest(query, vectors):
    return np.argsort([-(row @ query) / (row @ row) ** 0.5 for row in vectors])


# %% tags=["wrong"]
def nearest(query, vectors):
    return list(np.argsort(-(vectors @ query)))


# %% [markdown] tags=["solution"]
# **Why it works.** Dividing by the lengths leaves only direction. **Usual mistake:** using the dot product alone, so that a long vector wins every search. It is safe only when all vectors have been scaled to one length.

# %%
rank = yours("15.1", nearest)


def index(chunks):
    vectors = vectors_of(chunks)
    return lambda question: [chunks[row] for row in rank(vectors_of([question])[0], vectors)]


index(TEXTS)("Why is the entrance blocked?")[:3]

# %% [markdown]
# That is the whole of a **vector database**, apart from tricks to avoid comparing with every row. You will not need those until you have some hundreds of thousands of rows.
#
# ## Chunking
#
# What should get a vector? A whole document is a poor choice. One vector would have to stand for all its subjects, and our model reads only the first 256 tokens anyway. So we cut documents into **chunks**. The simplest way is a window of so many words. A cut may fall in the middle of the answer, so each window repeats the end of the one before.

# %% tags=["diagram"]
diagram(
    """
Salt is the cause | the cause in almost | in almost every case
""",
    "Salt is the cause > the cause in almost",
    "the cause in almost > in almost every case",
)

# %% [markdown]
# ### Exercise 15.2 · Windows that overlap (medium, 10 minutes)
#
# The figure shows `windows("Salt is the cause in almost every case", size=4, overlap=2)`. Split `text` at white space, and return a list of chunks, each of `size` words joined by single spaces. Each chunk begins with the last `overlap` words of the one before. Stop with the first chunk that reaches the end of the text; that one may be shorter. An empty text has no chunks, and `overlap` is always less than `size`.
#
# Hint 1: Each chunk starts `size - overlap` words after the last.
#
# Hint 2: Leave the loop as soon as `start + size >= len(words)`.


# %%
def windows(text, size, overlap):
    # ANSWER
    words, chunks = text.split(), []
    for start in range(0, len(words), size - overlap):
        chunks.append(" ".join(words[start : start + size]))
        if start + size >= len(words):
            break
    return chunks
    # END


check("15.2", windows)


# %% tags=["also-right"]
def windows(text, size, overlap):
    words = text.split()
    if len(words) <= size:
        return [" ".join(words)] if words else []
    return [" ".join(words[:size]), *windows(" ".join(words[size - overlap :]), size, overlap)]


# %% tags=["wrong"]
def windows(text, size, overlap):
    words = text.split()
    return [" ".join(words[start : start + size]) for start in range(0, len(words), size - overlap)]


# %% [markdown] tags=["solution"]
# **Why it works.** Any phrase of up to `overlap + 1` words is whole in some chunk. **Usual mistake:** going on past the end, which adds scraps that only repeat the last chunk.

# %% [markdown]
# Which size is best? Measure it. The last contender is the library, which cuts at headings and between sentences, and embeds each passage together with its headings.

# %%
cut = yours("15.2", windows)
documents = {source: library.stored(source).text for source in library.sources()}


def by_meaning(question):
    return [library.passage(number).text for number in library.by_meaning(question, 50)]


searches = {}
for size in (160, 60, 24):
    chunks = [chunk for text in documents.values() for chunk in cut(text, size, size // 4)]
    searches[f"{len(chunks)} windows of {size} words"] = index(chunks)
searches["passages, cut at headings"] = by_meaning
plot_bars({"found": {name: sum(recall(search).values()) for name, search in searches.items()}}, "found, of 24")

# %% [markdown]
# Large windows do badly: each blurs several subjects, and only one fits in the budget. The other three are within two questions of each other, which is too close to call. So get the size roughly right, and then choose on other grounds. A tiny window can hold the evidence and still not say what it is about. The library's passages are whole sentences under a known heading, so they can be quoted and cited, and we go on with those.
#
# Now ask the opening question again, with only the search changed.

# %%
print(answer(QUESTION, by_meaning(QUESTION)[:3]))

# %% [markdown]
# The same model, with the same instructions, now has the answer.
#
# ## Where meaning fails
#
# An embedding keeps the gist and blurs the details. Here are three pairs whose difference matters a great deal, and one that means the same.

# %%
def cosine(first, second):
    a, b = vectors_of([first, second])
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b)))


PAIRS = [
    ("The gate shows code R3", "The gate shows code R4"),
    ("The ticket was refunded", "The ticket was not refunded"),
    ("The ferry from Holm to Ness", "The ferry from Ness to Holm"),
    ("The gate will not open", "The turnstile is stuck"),
]
table({"one": first, "the other": second, "cosine": cosine(first, second)} for first, second in PAIRS)

# %% [markdown]
# The pair that agrees scores lowest. A cosine says that two texts are about the same thing, and never that they say the same thing. This is why lesson 10 had a model check each sentence against its source. It is also why keywords still matter. Here is the place at which each search puts the evidence:


# %%
def place(search, case):
    return next((n for n, text in enumerate(search(case["question"]), 1) if case["evidence"] in text), "not found")


table(
    {"question": each["question"], "by keywords": place(by_keywords, each), "by meaning": place(by_meaning, each)}
    for each in [QUESTIONS[n] for n in (1, 5, 16, 20)]
)

# %% [markdown]
# ## Both at once
#
# They fail on different questions, so use both. This is called **hybrid search**. We cannot add a BM25 score to a cosine, since they are on different scales, but we can add places. This is the **reciprocal rank fusion** of exercise 04.3, with a smaller constant, since our lists are short: each list gives each of its items `1 / (10 + place)` points, counting places from 0. The 10 keeps first place from being worth much more than second, so an item that both lists like can beat one that only one list loves.

# %% tags=["diagram"]
diagram(
    """
By keywords / A, then B |                                              |
                        | A gets 1/10 / B gets 1/11 + 1/11 / C gets 1/10 | B comes first
By meaning / C, then B  |                                              |
""",
    "By keywords > A gets 1/10",
    "By meaning > A gets 1/10",
    "A gets 1/10 > B comes first",
)

# %% [markdown]
# ### Exercise 15.3 · Fuse the rankings (harder, 15 minutes)
#
# Each ranking is a list with its best item first. There may be any number of them, of any length. Return every item once, with the most points first. An item gets nothing from a list that lacks it. Items with equal points may come in either order.
#
# Hint 1: Keep a dict of points, and go through each ranking with `enumerate`.
#
# Hint 2: `sorted(points, key=points.get, reverse=True)` gives a dict's keys, with the largest value first.


# %%
def fuse(*rankings):
    # ANSWER
    points = {}
    for ranking in rankings:
        for place, item in enumerate(ranking):
            points[item] = points.get(item, 0) + 1 / (10 + place)
    return sorted(points, key=points.get, reverse=True)
    # END


check("15.3", fuse)


# %% tags=["also-right"]
def fuse(*rankings):
    items = sorted({item for ranking in rankings for item in ranking})
    return sorted(items, key=lambda item: -sum(1 / (each.index(item) + 10) for each in rankings if item in each))


# %% tags=["wrong"]
def fuse(*rankings):
    items = {item for ranking in rankings for item in ranking}
    return sorted(items, key=lambda item: -sum(1 / (each.index(item) + 1) for each in rankings if item in each))


# %% [markdown] tags=["solution"]
# **Why it works.** Places mean the same in every list, whatever scores lay behind them. **Usual mistake:** averaging the places, which has no fair value for an item that one list lacks.

# %%
merge = yours("15.3", fuse)


def by_both(question):
    return merge(by_keywords(question), by_meaning(question))


scores = {"keywords": recall(by_keywords), "meaning": recall(by_meaning), "both": recall(by_both)}
plot_bars(scores, "found, of 16 reworded and 8 exact questions")

# %% [markdown]
# Fusion finds every exact question, as keywords do, and 8 reworded ones where keywords found 3. But it is not the best of both. Meaning alone finds 12 reworded questions, and wins overall, by 18 to 16. When keywords have only chance matches to offer, those still get a vote.
#
# So fusion is insurance: it is the worst on neither kind of question. Whether it is worth the premium depends on what your users ask. We made two thirds of our questions hard for keywords on purpose, and a gap of two questions in 24 could easily be luck. The researcher must cope with any documents, so `library.search` fuses. Compare its code with yours:
#
# Source: agentcourse.sources.library:fuse
#
# ## Navigation
#
# You would not search a manual word by word. You would open its contents, choose a section and read all of it. A section is a whole thought, and its author has already told you what it is about.

# %%
outline = {source: names for source in library.sources() if (names := library.sections(source))}
titles = library.titles()
outline["review-2026.md"]

# %% [markdown]
# Who should choose? One way needs no index at all: ask the chat model for a document, and then for one of its sections. As in lesson 04, the type allows only names that exist. The other way is your own search, run on the headings alone.

# %%
from typing import Literal

from pydantic import Field, create_model

from agentcourse.models.schema import COPIED


def pick(question, kind, options):
    menu = "\n".join(f"- {option}" for option in options)
    choice = create_model("Choice", **{kind: (Literal[tuple(options)], Field(description=COPIED))})
    prompt = f"I want to know this: {question}\n\n{menu}\n\nWhich {kind} best covers it?"
    return getattr(model.extract(prompt, choice), kind)


def ask_the_model(question):
    named = {titles[source]: names for source, names in outline.items()}
    title = pick(question, "document", named)
    return f"{title}: {pick(question, 'section', named[title])}"


# %%
sections = {f"{titles[source]}: {name}": (source, name) for source, names in outline.items() for name in names}
nearest_headings = index(list(sections))

TOPICS = [
    "How do I install Puffin?",
    "What did we change after the October gale?",
    "How will gate manifests be rolled out?",
    "How fast are signed tickets?",
    "Where did we go over budget?",
    "What annoys customers most?",
]
table({"question": each, "the chat model": ask_the_model(each), "your search": nearest_headings(each)[0]} for each in TOPICS)

# %% [markdown]
# The embedded model finds the right section twice in six, and sends the other four to one page of troubleshooting. Your search finds five, with no call to the chat model; the last answer is under "What passengers told us". A stronger model may choose better. The researcher does not count on that: it lets embeddings make a shortlist, and the chat model takes three from it. Now try the headings on all 24 questions.


# %%
def by_headings(question):
    return [passage.text for name in nearest_headings(question)[:8] for passage in library.section(*sections[name])]


scores["headings"] = recall(by_headings)
scores["headings"]

# %% [markdown]
# Headings alone find 9 of the reworded questions, and only 2 of the exact ones. They say what a section is about, and no heading says "R3".
#
# ## Or paste the whole thing
#
# Every search can leave the evidence out, and pasting cannot. One question that both keywords and meaning miss is about a connection "from space". If you know which document it concerns, skip the search:

# %%
print(answer("Why not connect the islands from space?", [documents["proposal-12.md"]]))

# %% [markdown]
# The embedded model had the answer in front of it, and missed. Under "Satellite terminals", the proposal says that they lost their signal in heavy rain. The model gave the reason from the section before, which is about a second radio link. Pasting moves the search into the model, where you cannot measure it so cheaply. Here is what each method finds, of the 16 and the 8, with the tokens that the chat model must then read for each question.

# %%
scores["paste everything"] = recall(lambda question: documents.values(), budget=10_000)
whole = sum(map(estimate_tokens, documents.values()))
table(
    {"method": name, **hits, "tokens, at most": whole if name == "paste everything" else 400}
    for name, hits in scores.items()
)

# %% [markdown]
# Pasting has perfect recall, at 18 times the tokens of a search. For this handbook, that is a fraction of a cent on a cheap hosted model, and less if the provider caches the unchanged start of the prompt. On the embedded model, it nearly fills the window. And as we have just seen, perfect recall is not a right answer. The smaller the model, the more it gains from being shown less.
#
# | If | Then |
# |---|---|
# | It all fits easily in the window of a capable model, and you can afford it at each question | Paste it. There is nothing to build or keep up to date. |
# | The question is about a whole document: summarise it, or find what it omits | Paste that document. No passage holds the answer. |
# | People ask by names, codes and numbers | Keywords |
# | People ask in their own words | Meaning |
# | You cannot tell | Both |
# | The question names a topic, and the documents have good headings | Headings |
#
# An agent need not choose once and for all. The researcher has `search`, `contents` and `read` as tools, so when one way finds nothing, it can try other words or another way.
#
# ## Check your understanding
#
# **You change to a better embedding model, and use it only for new documents and for questions. What goes wrong?**
#
# Answer: Each model gives its own meaning to each of its numbers. A cosine between vectors of two models is noise, even if their sizes match. Embed everything again.
#
# **The handbook says nothing about pensions. What does a search by meaning return for "pension"?**
#
# Answer: As many passages as ever, since something is always nearest. Whether they answer the question must be judged afterwards, by a model that is allowed to say no.
#
# **Your system gives a wrong answer. What do you look at first?**
#
# Answer: What was retrieved. If the evidence is not there, no prompt and no stronger model will help. If it is, the search is not at fault.
#
# ## Open challenge
#
# Let the model reword a question in three ways, search with each, and fuse all the rankings. Or take the best ten passages, and sort them by `model.chance_of_yes("Does this passage answer the question? ...")`, which is called **reranking**. How much recall do you gain, and for how many tokens? Write ten new questions before you start, and keep them for the end: you have seen these 24 too often.
#
# ## What we built, and what still breaks
#
# You wrote a search by meaning, a chunker and a fusion, and a score to choose among them. Every question here had its answer in one passage. A question that needs two, where the first tells you what to look for next, needs the loop of lesson 10.
#
# ## Read next
#
# In the course: `lib/agentcourse/sources/library.py`, which is this lesson on top of SQLite, and `structure.py` beside it, for cutting that respects tables and code. Lesson 16 puts an agent in front of other people.
#
# - Thakur and others, [BEIR](https://arxiv.org/abs/2104.08663) (2021). Many searches on many kinds of text, with keywords hard to beat.
# - Lewis and others, [Retrieval-Augmented Generation](https://arxiv.org/abs/2005.11401) (2020). The paper that named the idea.
