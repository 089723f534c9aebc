# %% [markdown]
# # 10 · Deep research
#
# **Goal:** build a research agent that follows leads through long documents, checks each sentence that it writes, and says when it does not know.
#
# **Level:** advanced · **Time:** 90 minutes, of which 70 are exercises · **Cost:** free on the embedded model; about five cents on a hosted one

# %% tags=["setup"]
from agentcourse.teaching import check, fresh, setup, todo, yours
from agentcourse.ui import diagram, plot_scores, table

model = setup("10")

# %% [markdown]
# The ferry company has written more since lesson 02. Beside the archive there is now a handbook of proposals, reports and a manual, and together they no longer fit the embedded model's window of 8,192 tokens. Pasting everything, which won in lesson 02, is over.

# %%
from agentcourse.files import ARCHIVE, DATA
from agentcourse.models.messages import estimate_tokens
from agentcourse.sources import open_library

HANDBOOK = DATA / "handbook"
library = open_library(ARCHIVE, HANDBOOK)
sum(estimate_tokens(library.stored(source).text) for source in library.sources())

# %% [markdown]
# So we search, as lesson 04's planner does, and answer from the best three passages.

# %%
from agentcourse.evals.scoreboard import HELD_OUT, INSTRUCTIONS, baselines, scoreboard
from agentcourse.research.planner import best_passages, plan_searches

broad = "Compare signed tickets (proposal 12) with gate manifests (proposal 14) on speed and on compatibility."
found = best_passages(library, [search.query for search in plan_searches(model, broad).searches])
print("Read:", [(passage.source, passage.section) for passage in found])
model.chat("\n\n".join([*map(str, found), f"Question: {broad}"]), system=INSTRUCTIONS)

# %% [markdown]
# None of the three passages is about speed, although each proposal has a section of measurements. On the embedded model the answer does not say so. It fills the gap from imagination, in the same tone as the rest, and cites nothing. A researcher should notice what is missing, and go and read it.
#
# This is why research is a job for an agent: the next step depends on what the last one found. Writing, in lesson 11, has the same steps every time, so it will be a workflow.
#
# ## Documents with a shape
#
# Every file becomes Markdown, and is cut at its headings into **passages** of a few sentences. A passage is what a search finds. A **quote** is what a report cites: one sentence, a block of code or a table, always a slice of the document.

# %% tags=["diagram"]
diagram(
    """
Word, PDF, / HTML, captions | Document / (Markdown) | Section | Passage / is searched | Quote / is cited
""",
    "Word, PDF, > Document",
    "Document > Section",
    "Section > Passage",
    "Passage > Quote",
)

# %%
(passage,) = library.section("handbook/puffin-manual.md", "Scheduled jobs")
table({"kind": quote.kind, "cited as": quote.cited_as, "reads": quote.plain} for quote in passage.quotes)

# %% [markdown]
# Each cell of the table comes with its column's name. Without that, a row is only three loose words.
#
# Keyword search fails when you and the author choose different words. An **embedding** is a list of numbers, made by a small model, that lies close to the lists of texts with a similar meaning. The library ranks passages both ways and merges the two rankings.

# %%
reworded = "rust from seawater"
for name, ranking in {"keywords": library.by_keywords, "meaning": library.by_meaning}.items():
    print(f"{name}:", [library.passage(number).section for number in ranking(reworded, 2)])

# %% [markdown]
# ## Four tools
#
# A researcher works at a `Desk`, which remembers what it has been shown and what it has kept. `search`, `contents` and `read` show things. `keep` takes the *numbers* of sentences, so the model never types a quote and cannot misquote. The model points, and code copies.

# %%
from agentcourse.research.limits import limits_for
from agentcourse.research.tools import Desk

question = "Who is the keeper of the job that prints the paper list at Skerry?"
desk = Desk(library, limits_for(model), about=question)
print(desk.read("handbook/incident-october-gale.md", "Background"))
print("\n" + desk.keep([3]))

# %% [markdown]
# Give those tools to a plain `Agent`, and ask.

# %%
from agentcourse import Agent

desk = Desk(library, limits_for(model), about=question)
plain = Agent(model, desk.tools, system="Research the question with your tools.", max_steps=4).run(question)
print("Calls: ", *plain.calls, "\nKept:  ", desk.kept, "\nAnswer:", plain.text[:300])

# %% [markdown]
# The embedded model searched once, kept nothing, and answered. It happens to be right, but there is no quote to check it against, and a guess would look the same. We cannot count on it to use its tools.
#
# ## A floor made of middleware
#
# In lesson 06, `around_model` changed a request on its way to the model. It can also answer *in the model's place*, by returning a message and never calling `call_model`. The loop cannot tell the difference. So we put a floor under a weak model: each layer takes one step that must not be skipped, and otherwise lets the request through.

# %% tags=["diagram"]
diagram(
    """
Nothing / searched yet? | Anything / not sifted? | Enough, or / out of budget? | *The model picks / the next look
search                 | *keep                  | *Answer, / or decline       | search, contents / or read
""",
    "Nothing > Anything: no",
    "Anything > Enough, or: no",
    "Enough, or > The model picks: no",
    "Nothing > search: yes",
    "Anything > keep: yes",
    "Enough, or > Answer,: yes",
    "The model picks > search, contents",
)

# %% [markdown]
# You will write the first three layers, in exercises 10.4, 10.5 and 10.7, and a checker in 10.6. Exercises 10.1 to 10.3 are extra, and stand at the end. A later cell uses your answer once it passes, and ours until then.
#
# ### Exercise 10.4 · The first search (easy, 5 minutes)
#
# A `Part` is one researcher's job, and `part.query` is what to search for first. If the run has made no tool call yet, return a reply that calls `search` with that as its `query`. Otherwise pass the request on. `step(call("name", argument=value))` makes such a reply.
#
# Hint: `run.calls` lists the calls so far. To pass a request on, return `call_model(request)`.

# %%
from agentcourse.agent import Middleware
from agentcourse.models import assistant, call
from agentcourse.research import floor
from agentcourse.research.findings import NOT_SAID, Part
from agentcourse.research.floor import step


class FirstSearch(Middleware):
    def __init__(self, desk, part):
        self.desk, self.part = desk, part

    def around_model(self, run, request, call_model):
        # ANSWER
        if not run.calls:
            return step(call("search", query=self.part.query))
        return call_model(request)
        # END


check("10.4", FirstSearch)


# %% tags=["also-right"]
class FirstSearch(Middleware):
    def __init__(self, desk, part):
        self.question = part.query

    def around_model(self, run, request, call_model):
        started = any(message.tool_calls for message in request.messages)
        return call_model(request) if started else step(call("search", query=self.question))


# %% tags=["wrong"]
class FirstSearch(Middleware):
    def __init__(self, desk, part):
        self.part = part

    def around_model(self, run, request, call_model):
        return step(call("search", query=self.part.query))


# %% [markdown] tags=["solution"]
# **Why it works.** The layer reads its state from the run, so it acts once and then steps aside. **Usual mistake:** searching at every step, which never ends.

# %% [markdown]
# Next, whatever a search shows must be sifted. A small model will not call `keep` by itself, but it can answer one narrow question. How you ask matters. Asked for sentence numbers, it replied 1, 2, 3, whatever they said. Held by a schema to the sentences' first words, it began to type the answer, "Ingrid", and was steered to a sentence that starts with "In". So it may say which it means in its own way, and code finds that sentence.
#
# Source: agentcourse.research.picking:pick
#
# ### Exercise 10.5 · Sift each look (medium, 10 minutes)
#
# `desk.shown` lists every quote shown so far, and the first `desk.sifted` of them have been dealt with. If any are left, ask `self.choose(model, unsifted)`, which calls `pick`, which to keep, and return a call to `keep` whose `sentences` are their numbers. A quote's number is its place in `desk.shown`, counting from 1. Call `keep` even with an empty list, since that marks the quotes as sifted. With nothing left, pass the request on.
#
# Hint: `desk.shown[desk.sifted:]` is what is left, and `desk.shown.index(quote)` counts from 0.


# %%
class Sift(floor.Sift):
    def around_model(self, run, request, call_model):
        desk, model = self.desk, run.agent.model
        if desk.listed and (sections := self.sections(model)):  # after `contents`, choose what to read
            return step(*(call("read", document=name, section=section) for name, section in sections))
        # ANSWER
        if unsifted := desk.shown[desk.sifted :]:
            chosen = self.choose(model, unsifted)
            numbers = [desk.shown.index(quote) + 1 for quote in chosen]
            return step(call("keep", sentences=numbers))
        return call_model(request)
        # END


check("10.5", Sift)


# %% tags=["also-right"]
class Sift(floor.Sift):
    def around_model(self, run, request, call_model):
        shown, done = self.desk.shown, self.desk.sifted
        if len(shown) == done:
            return call_model(request)
        numbers = {quote: number for number, quote in enumerate(shown, 1)}
        return step(call("keep", sentences=[numbers[each] for each in self.choose(run.agent.model, shown[done:])]))


# %% tags=["wrong"]
class Sift(floor.Sift):
    def around_model(self, run, request, call_model):
        if unsifted := self.desk.shown[self.desk.sifted :]:
            return step(call("keep", sentences=[unsifted.index(q) + 1 for q in self.choose(run.agent.model, unsifted)]))
        return call_model(request)


# %% [markdown] tags=["solution"]
# **Why it works.** The model's narrow answer becomes an ordinary tool call, so it is in the transcript and the trace. **Usual mistake:** numbering within the new quotes, which keeps the wrong sentences from the second look on.

# %% [markdown]
# ## Check every sentence
#
# An answer is new text, so it can hold new errors. Code can catch a figure or a name that the evidence lacks.

# %%
from agentcourse.text import unsupported

unsupported("Fulmar runs on 12 servers in Oslo.", "Fulmar runs in the Bergen data centre.")

# %% [markdown]
# It cannot catch a false sentence that is made of true words. That takes a model, asked one yes-or-no question: does the sentence follow from the passage? The task is called **entailment**. A hosted model simply answers it. The embedded model is poor at it, and takes a paraphrase for an invention, so with no key the question goes to a model a seventh of its size that was trained for nothing else. `pair` hands that model the two texts.
#
# Source: agentcourse.verify.checker:support
#
# `supports` is true when that chance is a half or more.

# %%
from agentcourse.verify import supports

text = "The mast fell at 06:12. The crew telephoned the support desk at 11:40."
claims = ["The crew rang more than five hours after the mast fell.", "The support desk telephoned the crew."]
table({"claim": each, "code objects": unsupported(each, text), "supported": supports(model, text, each)} for each in claims)

# %% [markdown]
# The model is right both times, and code alone would be wrong both times: it objects to a "five" that follows from the two clock times, and sees nothing amiss in the swap.
#
# What the checker is shown matters as much. Here are two true passages about different events, and a sentence that takes half of each.

# %%
gale = "Incident report: the October gale\nA gale cut off the port of Skerry, and passengers were left on the quay."
june = "Postmortem: double charges in June\nWe refunded 212 passengers."
joined = "212 passengers were refunded after being left on the quay."
supports(model, f"{gale}\n\n{june}", joined), supports(model, gale, joined), supports(model, june, joined)

# %% [markdown]
# Shown both, the embedded checker approves the false sentence. Shown either alone, it does not. So the checker gets one document at a time.
#
# ### Exercise 10.6 · One document at a time (medium, 10 minutes)
#
# Return the quotes of the first document that supports `sentence`, or `[]` if none does. A quote's document is `quote.source`; take the documents in the order in which they first appear. For each, ask `supports(model, evidence(its_quotes), sentence)`, with all of its quotes together. Stop at the first yes.
#
# Hint: `dict.fromkeys(quote.source for quote in quotes)` gives each source once, in order.

# %%
from agentcourse.verify.checker import evidence


def backing(model, sentence, quotes):
    # ANSWER
    for source in dict.fromkeys(quote.source for quote in quotes):
        own = [quote for quote in quotes if quote.source == source]
        if supports(model, evidence(own), sentence):
            return own
    return []
    # END


check("10.6", backing)


# %% tags=["also-right"]
def backing(model, sentence, quotes):
    documents = {}
    for quote in quotes:
        documents.setdefault(quote.source, []).append(quote)
    return next((own for own in documents.values() if supports(model, evidence(own), sentence)), [])


# %% tags=["wrong"]
def backing(model, sentence, quotes):
    return list(quotes) if supports(model, evidence(quotes), sentence) else []


# %% [markdown] tags=["solution"]
# **Why it works.** Facts of two events never stand in one prompt. **Usual mistake:** checking against everything at once, which is cheaper and approves the join.

# %%
from agentcourse.sources import Quote

events = [Quote(each.partition("\n")[2], name, each.partition("\n")[0]) for name, each in [("gale", gale), ("june", june)]]
yours("10.6", backing)(model, joined, events)

# %% [markdown]
# No document backs the joined sentence. The library's `conclude` is built on this. It asks for a one-sentence answer from the kept quotes, and returns it only if it answers the question and a document supports it. It reads two documents together only when a name leads from one to the other, as "Dawnlist" does. A small model is poor at checking a sentence that makes two hops, so failing that it is asked for the answer in a few of the source's own words.
#
# ### Exercise 10.7 · Know when to stop (harder, 15 minutes)
#
# Write the layer that ends a run. In this order:
#
# 1. If `desk.kept` has grown since the last try, set `part.answer = self.conclude(model)`. That costs model calls, so never try twice with the same quotes, or with none.
# 2. If there is a `part.answer`, return `assistant(part.answer.text)`.
# 3. If `self.used.usage.tokens` has reached `desk.limits.tokens`, return `assistant(NOT_SAID)`.
# 4. Otherwise pass the request on. Return that reply if it calls a tool. If it is only text, it is an answer from memory, so return `assistant(NOT_SAID)`.
#
# Hint: `self.tried` starts at 0. Use it to remember how many quotes the last try had.


# %%
class Enough(floor.Enough):
    def around_model(self, run, request, call_model):
        desk, part, model = self.desk, self.part, run.agent.model
        # ANSWER
        if len(desk.kept) > self.tried:
            self.tried = len(desk.kept)
            part.answer = self.conclude(model)
        if part.answer:
            return assistant(part.answer.text)
        if self.used.usage.tokens >= desk.limits.tokens:
            return assistant(NOT_SAID)
        reply = call_model(request)
        return reply if reply.tool_calls else assistant(NOT_SAID)
        # END


check("10.7", Enough)


# %% tags=["also-right"]
class Enough(floor.Enough):
    def around_model(self, run, request, call_model):
        if self.tried != (count := len(self.desk.kept)):
            self.tried, self.part.answer = count, self.conclude(run.agent.model)
        may_go_on = not self.part.answer and self.used.usage.tokens < self.desk.limits.tokens
        if may_go_on and (reply := call_model(request)).tool_calls:
            return reply
        return assistant(self.part.answer.text if self.part.answer else NOT_SAID)


# %% tags=["wrong"]
class Enough(floor.Enough):
    def around_model(self, run, request, call_model):
        if len(self.desk.kept) > self.tried:
            self.tried, self.part.answer = len(self.desk.kept), self.conclude(run.agent.model)
        if self.part.answer:
            return assistant(self.part.answer.text)
        return assistant(NOT_SAID) if self.used.usage.tokens >= self.desk.limits.tokens else call_model(request)


# %% [markdown] tags=["solution"]
# **Why it works.** There are only two ways out: a checked answer, or "not said". **Usual mistake:** letting the model's own text through, which undoes every other layer.

# %% [markdown]
# ## Your researcher
#
# A `Floor` stacks your three layers, with two small ones of ours under them. `GoOn` tries an obvious lead when the model gives up. `Fold` is lesson 08 at work: once a search has been sifted, its text leaves the context.

# %%
from agentcourse.models import meter
from agentcourse.research.researcher import researcher

my_floor = floor.Floor(
    yours("10.4", FirstSearch, floor.FirstSearch),
    yours("10.5", Sift, floor.Sift),
    yours("10.7", Enough, floor.Enough),
)


def ask(question, library):
    desk, part = Desk(library, limits_for(model), about=question), Part(question)
    with meter() as used:
        return researcher(model, desk, my_floor.layers(desk, part, used)).run(question)


# %%
ask(question, library)

# %% [markdown]
# The search and the call to `keep` were made by your layers. On the embedded model only the table of keepers was kept, and it does not say which job prints the list, so the checker refused the answer on that alone. The first hop of a chain seldom looks like an answer. So `conclude` then tries the table beside a passage that was seen and shares a new name with it. Sentence 8 names Dawnlist too, and with its passage the answer passed. That is the one exception to "one document at a time".
#
# Now a question with no answer. There is a whole section on what the gale cost, so plenty of sentences look relevant.

# %%
run = ask("How much did the new mast at Skerry cost?", library)
print(*run.calls, run.text, sep="\n")

# %% [markdown]
# Nothing in these layers knows which model it has. A stronger one picks better sentences and better next steps, and a larger window raises its limits, so it follows a longer chain through the same code.
#
# ## Broad questions
#
# A broad question is split into **subjects** and **aspects**, and each pair goes to one of your researchers, with a context of its own, as in lesson 09. Two more layers serve it. `Open` opens its subject's document by the table of contents. `Gap` has the model answer from what was kept; if an unread passage is closer to that answer, the answer came from memory, and it becomes the next search. What is kept is retold as prose, and each sentence is checked. One that fails is written again once, and then gives way to a quotation.

# %% tags=["diagram"]
diagram(
    """
      | *Speed of A / (a researcher) |                       |
*Plan | *Cost of A / (a researcher)  | *Retell, and / check | Report, with / numbered citations
      | *Speed of B / and so on      |                       |
""",
    *(f"Plan > {part}" for part in ("Speed of A", "Cost of A", "Speed of B")),
    *(f"{part} > Retell, and" for part in ("Speed of A", "Cost of A", "Speed of B")),
    "Retell, and > Report, with",
)

# %%
from agentcourse.research import research

report = research(model, broad, sources=[HANDBOOK], folder=fresh("report"), floor=my_floor)
report

# %% [markdown]
# Compare that with the answer that opened the lesson: each proposal now has its measured speed and its cost, and each sentence has a number that you can click. Now follow the citations. On the embedded model the summary speaks of reducing the time to verify a signature, when today's tickets have none: the 420 milliseconds are a question to Petrel. A summary is the freest writing in a report, so check it first. The model also keeps some passages that are only near the point.
#
# Everything that was read is kept in `report/.memory/`, and so is each part, the moment that it is finished. Run the same job again and no model is called, so a crash costs only the part in hand.

# %%
with meter() as used:
    research(model, broad, sources=[HANDBOOK], folder="report")
used.usage.calls

# %% [markdown]
# The folder remembers its sources too, so the next question needs none. We ask it in a copy, to keep the first report.

# %%
import shutil

shutil.copytree("report", fresh("next"))
research(model, "How many passengers were left on the quay in the October gale?", folder="next")

# %% [markdown]
# Two documents give different figures here, and the report shows both, so that you can decide which to believe. A question may also lean on the last one.

# %%
shutil.copytree("next", fresh("after"))
research(model, "And how long did it cut the port off?", folder="after").answers[0].short

# %% [markdown]
# In a terminal, this is `course research "QUESTION" --source FOLDER --out report`. The same checker works on anybody's text: `course verify draft.md --source FOLDER`.
#
# ## Web pages, videos and repositories
#
# A new kind of source is only a way to get a document. We set up one of each on this machine: a web server, a git repository, and a talk's captions.

# %%
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

PAGE = b"<nav>Home</nav><main><h1>Fares</h1><h2>Bicycles</h2><p>A bicycle costs 3 euros.</p></main>"


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + PAGE)


site = HTTPServer(("127.0.0.1", 0), Site)  # it stops with the kernel
threading.Thread(target=site.serve_forever, daemon=True).start()

# %%
fresh("gate.git").mkdir()
Path("gate.git/heater.md").write_text("# Heater\n\n## Settings\n\nThe gate's heater starts below 4 degrees.\n")
for command in ("init -q", "add .", "-c user.name=You -c user.email=you@example.com commit -qm notes"):
    subprocess.run(["git", *command.split()], cwd="gate.git", capture_output=True)

# %%
page, repository = f"http://127.0.0.1:{site.server_port}/fares", Path("gate.git").resolve().as_uri()
questions = ["What does a bicycle cost?", "Below what temperature does the heater start?", "How many tools did Auk have at first?"]

# %%
from agentcourse.research import Brief

sources = [page, repository, ARCHIVE / "talk-auk-lessons.vtt"]
mixed = research(model, Brief("Three sources", questions), sources, fresh("mixed"), floor=my_floor)
table(
    {"answer": answer.short, "cited": [quote.cited_as.rpartition("/")[2] for quote in answer.quotes[:1]]}
    for answer in mixed.answers
)

# %% [markdown]
# A page is cited by its section, and a talk by its time. A YouTube link works like the captions file, except that Gemini watches the video itself.
#
# With no sources at all, the web is searched. With a key that is **grounded search**: the provider searches, and we fetch the pages that it cites, so that a quote is the page's own words. The web changes, so we have no recording of it. Set `LIVE` to try it.

# %%
LIVE = False
if LIVE:
    print(research(model, "Who created the Model Context Protocol?", folder="web"))

# %% [markdown]
# ## The finished scoreboard
#
# Your researcher takes the test of lessons 01, 02 and 04, on the same archive.

# %%
archive = open_library(ARCHIVE)
deep = scoreboard("deep research", lambda question: ask(question, archive).text)
table(deep.rows)

# %%
by_keywords = open_library(ARCHIVE, meaning=False)
scores = [*baselines(model, by_keywords, "bare model", "with tools", "planner"), deep]
plot_scores(*scores)
scores

# %% [markdown]
# On the embedded model it gets all eight, at about three times the planner's tokens. More than a third of those go on the one question that has no answer.
#
# We improved the researcher with those eight questions in view, so they flatter it. Lesson 02's held-out ten were never used that way.

# %%
unseen = scoreboard("deep research", lambda question: ask(question, archive).text, HELD_OUT)
table(unseen.rows)

# %%
held_out = [*baselines(model, by_keywords, "bare model", "with tools", questions=HELD_OUT), unseen]
plot_scores(*held_out)
held_out

# %% [markdown]
# On the embedded model that is eight of ten, where the same model with a plain search tool gets three. Look at the two misses. Both are declined, which costs you a search of your own. A wrong answer would be worse. The checker does let some through, which is the reason that a report shows its quotes.
#
# ## More exercises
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
# **Every sentence is checked. Can the report still be wrong?**
#
# Answer: Yes. The source may be wrong or out of date, and the checker is a model too: a small one lets through a sentence that is merely plausible. It can also be true and beside the point. Citations make a claim quick to check, and a reader should still check the ones that matter.
#
# **Why put the floor in middleware, and not in the system prompt?**
#
# Answer: A prompt asks, and a layer makes sure. "Always search first" is followed most of the time, and the failures look just like the successes.
#
# **Why is declining slower than answering?**
#
# Answer: One good quote proves that an answer exists. Nothing proves that none does, so the researcher stops only when its leads or its budget run out.
#
# ## Open challenge
#
# Point `research` at a folder of your own, with five questions that you know the answers to and two that have none. Where does it fail: in the search, the sifting or the answer? Then use your `backing` to audit the report.
#
# ## What we built, and what still breaks
#
# An agent whose every sentence leads back to a place in a document. It finds facts better than it explains them, and a report is not something that anyone reads for pleasure. Lesson 11 turns it into a post.
#
# ## Read next
#
# - Anthropic, [How we built our multi-agent research system](https://www.anthropic.com/engineering/multi-agent-research-system) (2025). A planner, subagents and a step for citations, with large models and some fifteen times the tokens of a chat.
# - Gao and others, [Enabling Large Language Models to Generate Text with Citations](https://arxiv.org/abs/2305.14627) (2023). It scores an answer and its citations apart, since a fluent answer often lacks support.
