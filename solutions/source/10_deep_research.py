# %% [markdown]
# # 10 · Deep research
#
# **Goal:** build a researcher that follows leads, cites only what code has found in a source, and says when it does not know.
#
# **Level:** advanced · **Time:** 60 minutes · **Cost:** free on the embedded model; about two cents on a hosted one

# %% tags=["setup"]
from agentcourse.teaching import check, setup, todo
from agentcourse.ui import diagram, plot_scores, table

model = setup("10")

# %% [markdown]
# Lesson 04's planner searches and then answers. Here it is on a question whose answer is spread over two documents.

# %%
from agentcourse.evals.scoreboard import INSTRUCTIONS, baselines, scoreboard
from agentcourse.files import ARCHIVE
from agentcourse.research import open_library, plan_searches
from agentcourse.research.researcher import best_passages

library = open_library(ARCHIVE)
question = "In which city is the service that sends boarding passes hosted?"
queries = [search.query for search in plan_searches(model, question).searches]
found = "\n\n".join(map(str, best_passages(library, queries)))
model.chat(f"{found}\n\nQuestion: {question}", system=INSTRUCTIONS)

# %% [markdown]
# The answer is Bergen. To find it you must first learn that the service is called Fulmar, and then search for *that*. No plan made beforehand could hold the second query.
#
# This is why research is a job for an agent: the next step depends on what the last one found. Writing, in lesson 11, has the same steps every time, so it will be a workflow. The two meet only through a file, `research.md`.

# %% tags=["diagram"]
diagram(
    """
*Plan | Search      | *Pick sentences | *Answer
      | What is new, / what is missing? |  | Check, cite
""",
    "Plan > Search",
    "Search > Pick sentences",
    "Pick sentences > What is new,: gaps",
    "What is new, > Search",
    "Pick sentences > Answer",
    "Answer > Check, cite",
)

# %% [markdown]
# ## Let the model point, and let code copy
#
# A model that is asked to quote will sometimes tidy the words, and sometimes invent them. So we never let it type a quote. We number the sentences that the search found.

# %%
from agentcourse.research.researcher import pick_quotes, quotes_in

passages = best_passages(library, [question, *queries])
for number, quote in enumerate(quotes_in(passages[0]), 1):
    print(number, quote.text)

# %% [markdown]
# The model replies with numbers, and the schema allows only numbers that exist. Code does the copying, and knows where each sentence came from.

# %%
quotes = pick_quotes(model, question, passages)
[(quote.source, quote.text) for quote in quotes]

# %% [markdown]
# ## Find the gap
#
# Is that enough? A small model says yes too readily, but code can see which words of the question no quote has touched. The next search joins those to the new names that we have learnt.
#
# Source: agentcourse.research.researcher:follow_up

# %%
from agentcourse.research.researcher import follow_up, missing_words

print("Missing:", missing_words(question, quotes))
print("Next:   ", leads := follow_up(question, quotes))

# %%
quotes += pick_quotes(model, question, best_passages(library, leads, seen=passages), known=quotes)
[(quote.source, quote.text) for quote in quotes]

# %% [markdown]
# The second link of the chain has turned up. So has a sentence about Rotterdam, because this model tends to pick more than it needs.
#
# ## Answer, and check the answer
#
# The model now answers from the quotes alone. Its sentence is new text, so it can hold new errors. Figures and names do the most harm, and code can look for each one in the evidence.

# %% tags=["unsupported"]
from agentcourse.text import unsupported

unsupported("Fulmar runs on 12 servers in Oslo.", "Fulmar runs in the Bergen data centre.")

# %% [markdown]
# An answer that fails this test is replaced by the source's own words. Quotes with no tie to the answer are dropped. And if the quotes touch too little of the question, or the model says that they do not settle it, there is no answer at all.
#
# `investigate` is the loop around these steps. You have met `best_passages`, `pick_quotes` and `follow_up`; `conclude` is the answer with its checks. It follows two kinds of lead: words that are still missing after the first round, and a document that a quote names but that we have not opened. It stops when it has no lead left, after three rounds, or at its token budget.
#
# Source: agentcourse.research.researcher:investigate

# %%
from agentcourse.research.researcher import investigate

answer = investigate(model, question, library)
answer.text, [quote.text for quote in answer.quotes]

# %% [markdown]
# Now the question that the archive cannot answer. It has a whole postmortem on this outage, so there are plenty of sentences that look relevant.

# %%
unknown = investigate(model, "How much revenue was lost in the March booking outage?", library)
unknown.text or unknown.gap

# %% [markdown]
# ## Many questions, one report
#
# A real job often starts from a topic. The model splits it into questions, after a glimpse of what the sources hold.

# %%
from agentcourse.research.planner import plan_questions

topic = "The March booking outage"
plan_questions(model, topic, glimpse="\n\n".join(map(str, library.search(topic))))

# %% [markdown]
# When you know what to ask, list the questions yourself in a **seed** file.

# %%
from pathlib import Path

Path("seed.md").write_text("""# Marrow Bay Ferries in 2026

## Key questions
1. What replaced the library that leaked memory in Gannet?
2. How many passengers were charged twice in June?
3. How much revenue was lost in the March booking outage?
4. What is the canteen's best dish?
""")
print("Saved seed.md")
# %% [markdown]
# Each question goes to a researcher with a context of its own, like lesson 09's subagents. `review` lets a person change the plan before anything is spent. Ours strikes out the canteen. Click a citation to see the quote where it stands.

# %%
from agentcourse.research import research


def no_canteen(questions):
    return [each for each in questions if "canteen" not in each]


report = research(model, "seed.md", sources=[ARCHIVE], folder="report", review=no_canteen)
report

# %% [markdown]
# Two documents give different counts of the double charges. The model's sentence picks one, and code noticed the clash and lists it. A reader needs that, and the unanswered question, as much as the answers.
#
# Everything that was read is kept in `report/.memory/`, and so is each answer, the moment that it is found. Run the same job again and no model is called, so a crash costs only the question in hand.

# %%
from agentcourse.models import meter

with meter() as used:
    research(model, "seed.md", sources=[ARCHIVE], folder="report", review=no_canteen)
used.usage.calls

# %% [markdown]
# In a terminal, the same job is `course research seed.md --source FOLDER --out report`.
#
# A guideline has **key points** where a seed has questions. Those are your own claims, and a model that is asked about a claim tends to repeat it back, true or not. So for a key point the researcher only picks quotes, and you judge whether they bear you out.
#
# ## Other sources
#
# The researcher sees only plain text, so a new kind of source is a way to get some. A talk's captions, for one, come chopped up by timings.

# %%
from agentcourse.research.formats import read_document

captions = (ARCHIVE / "talk-auk-lessons.vtt").read_bytes()
print(captions.decode()[:170])
read_document("talk", captions, ".vtt").text[:170]

# %% [markdown]
# | In `sources` | How it becomes text |
# |---|---|
# | A folder, a PDF, a notebook | Each file is read by its type. |
# | A web page | It is fetched, and its menus are stripped. A page that JavaScript draws needs a scraping service. |
# | A YouTube link | Gemini watches the video. With any other model, the captions are read. |
# | A git repository | It is cloned, and read like a folder. A private one needs `COURSE_GIT_TOKEN`. |
# | Nothing | The seed's links are read, and the web is searched. |
#
# With a key, that search is **grounded search**: the provider searches, and its model answers with links. We fetch the linked pages, so that a quote is the page's own words. The web changes, so we have no recording of it. Set `LIVE` to try it.

# %%
LIVE = False
if LIVE:
    print(research(model, "Who created the Model Context Protocol?", folder="web"))

# %% [markdown]
# ## The finished scoreboard

# %%
deep = scoreboard(
    "deep research", lambda question: investigate(model, question, library).text or "I don't know."
)
table(deep.rows)

# %%
scores = [*baselines(model, library, "bare model", "with tools", "planner"), deep]
plot_scores(*scores)
scores

# %% [markdown]
# On the embedded model, deep research gets all eight, for about twice the planner's tokens. The model was the same at every point on this chart, so all of the gain is harness. It also beats lesson 02's pasted archive, which got seven for about 16,500 tokens, and it has a source for each answer. Be a little suspicious all the same: we built the system while looking at these questions. `docs/measurements.md` has its score on questions that we had not seen.
#
# ## Exercises
#
# ### Exercise 10.1 · Unsupported figures (easy, 5 minutes)
#
# `quotes` is a list of strings. Return a list of the figures in `claim` that none of them has. `figures(text)` gives a text's figures as a set of strings, so that "twelve" matches "12".
#
# Hint: Sets can be subtracted. Do not search the quotes' text: "4" is inside "47".

# %%
from agentcourse.text import figures


def invented_figures(claim, quotes):
    # ANSWER
    return sorted(figures(claim) - figures("\n".join(quotes)))
    # END


check("10.1", invented_figures)


# %% tags=["also-right"]
def invented_figures(claim, quotes):
    return [each for each in sorted(figures(claim)) if all(each not in figures(quote) for quote in quotes)]


# %% tags=["wrong"]
def invented_figures(claim, quotes):
    return sorted(each for each in figures(claim) if each not in " ".join(quotes))


# %% [markdown] tags=["solution"]
# **Why it works.** Both sides are reduced to whole figures in one spelling. **Usual mistake:** a substring test.

# %% [markdown]
# ### Exercise 10.2 · Number the citations (medium, 10 minutes)
#
# `findings` is a list of `(text, source)`. Return `(lines, sources)`. Each line is `"text [n]"`, where `n` is the place of its source in `sources`, counting from 1. `sources` lists each source once, in the order of first use. Drop any finding whose source is not in `read`.
#
# Hint: Append a source when you first meet it, and use `sources.index`.


# %%
def cite(findings, read):
    # ANSWER
    lines, sources = [], []
    for text, source in findings:
        if source in read:
            if source not in sources:
                sources.append(source)
            lines.append(f"{text} [{sources.index(source) + 1}]")
    return lines, sources
    # END


check("10.2", cite)


# %% tags=["also-right"]
def cite(findings, read):
    numbers = {}
    lines = [f"{text} [{numbers.setdefault(source, len(numbers) + 1)}]" for text, source in findings if source in read]
    return lines, list(numbers)


# %% tags=["wrong"]
def cite(findings, read):
    kept = [each for each in findings if each[1] in read]
    return [f"{text} [{n}]" for n, (text, _) in enumerate(kept, 1)], [source for _, source in kept]


# %% [markdown] tags=["solution"]
# **Why it works.** The numbers are made once, at the end, by code. **Usual mistake:** letting each researcher number its own sources, so that the report has three different [1]s.

# %% [markdown]
# ### Exercise 10.3 · Follow the leads (harder, 15 minutes)
#
# `search(query)` returns a list of texts, and `leads(text)` returns a list of new queries. Start from `question`, and run the queries in the order in which they came up. Never run a query twice, and run at most `budget` searches. Return the texts that you found, in order and once each.
#
# Hint: Keep one list of every query seen so far, and an index into it. Leads can point back at each other.


# %%
def explore(question, search, leads, budget):
    # ANSWER
    queries, texts, done = [question], [], 0
    while done < min(len(queries), budget):
        for text in search(queries[done]):
            if text not in texts:
                texts.append(text)
                queries = list(dict.fromkeys([*queries, *leads(text)]))
        done += 1
    return texts
    # END


check("10.3", explore)


# %% tags=["also-right"]
def explore(question, search, leads, budget):
    waiting, asked, found = [question], set(), {}
    while waiting and len(asked) < budget:
        if (query := waiting.pop(0)) not in asked:
            asked.add(query)
            for text in search(query):
                found[text] = None
                waiting += leads(text)
    return list(found)


# %% tags=["wrong"]
def explore(question, search, leads, budget):
    waiting, found = [question], {}
    for _ in range(budget):
        for text in search(waiting.pop(0)) if waiting else []:
            found[text] = None
            waiting += leads(text)
    return list(found)


# %% [markdown] tags=["solution"]
# **Why it works.** The budget goes only on new queries, nearest first. **Usual mistake:** spending it on a circle of two documents that mention each other.

# %% [markdown]
# ## Check your understanding
#
# **Every quote is verified. Can the report still be wrong?**
#
# Answer: Yes. The source may be wrong or out of date, and an answer can join true names and figures in a false way. Verified quotes make a claim quick to check, and a reader should still check the ones that matter.
#
# **Why does code choose the follow-up search, when a model could?**
#
# Answer: A small model tends to declare itself finished. Missing words and new names are cheap and dependable signals. The price is that code sees only words, and misses a gap that is put in other terms.
#
# ## Open challenge
#
# Point `research` at a folder of your own, with five questions that you know the answers to and two that have none. Where does it fail: in the search, the picking or the answer?
#
# ## What we built, and what still breaks
#
# Research that can be checked line by line. It searches by keywords, so it misses a source that uses other words. And nobody would read `research.md` for pleasure. Lesson 11 turns it into a post.
