# %% [markdown]
# # Take-home 2 · Research your own documents
#
# **Goal:** serve a new kind of source over MCP, plug it into the researcher, and measure the result on documents that you know.
#
# **Level:** after lesson 10 · **Time:** about 2 hours · **Cost:** free on the embedded model; a few cents on a hosted one
#
# Three milestones are checked by code, and the open part is read by a person.

# %% tags=["setup"]
from agentcourse.teaching import check, check_notebook, setup, todo

model = setup("T2")

# %% [markdown]
# Much of what a team knows is in a ticket system or a database, which can be searched but not read whole. These made-up records stand in for one.

# %%
import json

from mcp.server import MCPServer

from agentcourse.agent.mcp import Servers
from agentcourse.errors import CourseError
from agentcourse.research import Document, Source, research
from agentcourse.text import terms

RECORDS = [
    {"id": "T-1", "title": "Ramp sensor", "text": "The ramp sensor at Holm was replaced on 3 May."},
    {"id": "T-2", "title": "Card reader", "text": "The card reader in the cafe fails below 5 degrees."},
]

# %% [markdown]
# ### Milestone T2.1 · Serve it (15 minutes)
#
# Return an MCP server with one described tool, `find(query: str)`. It returns a JSON string: a list of at most three records that share a term with the query, those that share the most first. Search both title and text. `terms(text)` gives a text's terms: the set of its word stems, without words like "the".
#
# Hint: Return `json.dumps(...)`, also when the list is empty.


# %%
def records_server(records):
    # ANSWER
    server = MCPServer("records", log_level="ERROR")

    @server.tool()
    def find(query: str) -> str:
        """Search the records by keywords."""

        def shared(record):
            return len(terms(query) & terms(f"{record['title']} {record['text']}"))

        return json.dumps(sorted(filter(shared, records), key=shared, reverse=True)[:3])

    return server
    # END


check("T2.1", records_server)


# %% tags=["also-right"]
def records_server(records):
    def find(query: str) -> str:
        scored = sorted((-len(terms(query) & (terms(r["title"]) | terms(r["text"]))), n) for n, r in enumerate(records))
        return json.dumps([records[n] for score, n in scored[:3] if score])

    server = MCPServer("r", log_level="ERROR")
    server.add_tool(find, description="Find records.")
    return server


# %% tags=["wrong"]
def records_server(records):
    def find(query: str) -> str:
        return json.dumps([record for record in records if query in record["text"]])

    server = MCPServer("r", log_level="ERROR")
    server.add_tool(find, description="Find records.")
    return server


# %% [markdown] tags=["solution"]
# **Why it works.** A researcher's queries are bags of words, so any shared term counts. **Usual mistake:** looking for the whole query as a substring.

# %% [markdown]
# ### Milestone T2.2 · Make it a source (15 minutes)
#
# Finish `search`. Call `find` on the server named `"records"`, and return a `Document(source, title, text)` for each record, with `record:<id>` as its source. If the reply is not JSON, raise `CourseError`, so that the report says that the search failed.
#
# Hint: `self.servers.call("records", "find", query=query)`.


# %%
class RecordSource(Source):
    def __init__(self, servers):
        super().__init__()
        self.servers = servers

    def search(self, query):
        # ANSWER
        reply = self.servers.call("records", "find", query=query)
        try:
            records = json.loads(reply)
        except ValueError:
            raise CourseError(f"The records server sent no JSON: {reply[:80]}") from None
        return [Document(f"record:{each['id']}", each["title"], each["text"]) for each in records]
        # END


check("T2.2", RecordSource)


# %% tags=["also-right"]
class RecordSource(Source):
    def __init__(self, servers):
        super().__init__()
        self.find = servers.tools[0]

    def search(self, query):
        try:
            return [Document("record:" + r["id"], r["title"], r["text"]) for r in json.loads(self.find(query=query))]
        except json.JSONDecodeError as error:
            raise CourseError("Unreadable.") from error


# %% tags=["wrong"]
class RecordSource(Source):
    def __init__(self, servers):
        super().__init__()
        self.find = servers.tools[0]

    def search(self, query):
        try:
            return [Document("record:" + r["id"], r["title"], r["text"]) for r in json.loads(self.find(query=query))]
        except ValueError:
            return []


# %% [markdown] tags=["solution"]
# **Why it works.** Once a record is a `Document`, it is stored, quoted and cited like any file. **Usual mistake:** returning an empty list on failure, which reads as "there is no such record".

# %% [markdown]
# ### Milestone T2.3 · Your own scoreboard (10 minutes)
#
# `expected` maps each question to a word that its answer must contain, in any letter case, or to `None` if it has no answer. `answers` maps questions to the researcher's text, which is empty or absent when it declined. Return a dict with the three counts `"right"`, `"wrong"` and `"missed"`, also when they are zero. Declining is right for an unanswerable question, and a miss otherwise. Any other answer without the word is wrong.
#
# Hint: `answers.get(question, "")` covers both ways of declining.


# %%
def tally(expected, answers):
    # ANSWER
    counts = {"right": 0, "wrong": 0, "missed": 0}
    for question, word in expected.items():
        if not (answer := answers.get(question, "")):
            counts["missed" if word else "right"] += 1
        else:
            counts["right" if word and word.lower() in answer.lower() else "wrong"] += 1
    return counts
    # END


check("T2.3", tally)


# %% tags=["also-right"]
def tally(expected, answers):
    missed = sum(bool(word) and not answers.get(q) for q, word in expected.items())
    right = sum(
        word.lower() in answers.get(q, "").lower() if word else not answers.get(q) for q, word in expected.items()
    )
    return {"missed": missed, "right": right, "wrong": len(expected) - missed - right}


# %% tags=["wrong"]
def tally(expected, answers):
    right = sum((word or "").lower() in answers.get(q, "").lower() for q, word in expected.items())
    return {"right": right, "wrong": len(expected) - right, "missed": 0}


# %% [markdown] tags=["solution"]
# **Why it works.** A miss costs the reader time, and a wrong answer misleads them, so they are counted apart. **Usual mistake:** letting any answer pass on an unanswerable question.

# %% [markdown]
# ## The open part
#
# Gather at least ten documents of your own, and put some real records behind your server. Write eight questions *before* you run anything: two that need both kinds of source, and two with no answer. Run `research`, tally the result, and explain each failure: search, picking or answer? Hand in nothing confidential.
#
# Write a `seed.md` with a title, and your questions as a list under `## Key questions`. Then a run looks like this:
#
# ```python
# with Servers({"records": records_server(RECORDS)}) as servers:
#     report = research(model, "seed.md", ["/full/path/to/documents", RecordSource(servers)], "report")
# answers = {answer.question: answer.text for answer in report.answers}
# ```

# %% [markdown] tags=["solution"]
# ### A worked example
#
# The course's archive of 25 documents stands in for yours, and six made-up repair tickets for your records. The questions and their answers were fixed before the first run. The first three come from the scoreboard. Two have no answer, and the last two each need a ticket and a document.

# %% tags=["solution"]
TICKETS = [
    *RECORDS,
    {"id": "T-3", "title": "Blank passes", "text": "The blank boarding passes of 12 July were a bug in Fulmar."},
    {"id": "T-4", "title": "Missing sailing", "text": "The missing Sunday sailing was a fault in Gannet."},
    {"id": "T-5", "title": "Lift", "text": "The lift on deck 2 was out of order for 9 days."},
    {"id": "T-6", "title": "Lift, again", "text": "The lift at the Skerry terminal was out of order for 4 days."},
]
expected = {
    "How many minutes did the March booking outage last?": "47",
    "What is the current rate limit of the partner API?": "600",
    "How much revenue was lost in the March booking outage?": None,
    "When was the ramp sensor at Holm replaced?": "May",
    "For how many days was the lift on deck 2 out of order?": "9",
    "What did the new ramp sensor cost?": None,
    "In which data centre does the service behind the blank boarding passes run?": "Bergen",
    "Which team owns the service behind the missing Sunday sailing?": "Lookout",
}

# %% tags=["solution"]
from agentcourse.files import ARCHIVE
from agentcourse.research import Brief
from agentcourse.teaching import fresh

with Servers({"records": records_server(TICKETS)}) as servers:
    sources = [ARCHIVE, RecordSource(servers)]
    report = research(model, Brief("Repairs", list(expected)), sources, fresh("report"))
report

# %% tags=["solution"]
from agentcourse.ui import table

answers = {answer.question: answer.text for answer in report.answers}
print(tally(expected, answers))
table(
    {
        "question": answer.question,
        "result": max((counts := tally({answer.question: expected[answer.question]}, answers)), key=counts.get),
        "cites": ", ".join(sorted({quote.source for quote in answer.quotes})),
    }
    for answer in report.answers
)

# %% [markdown] tags=["solution"]
# On the embedded model seven are right and none is wrong. Of the two questions that need two sources, it declined one. To find the step that lost it, I compare what the first search shows with what was kept.

# %% tags=["solution"]
table(
    {
        "question": part.question,
        "the search shows": [passage.source for passage in report.library.search(part.question, 4)],
        "kept": [finding.quotes[0].source for finding in part.findings],
    }
    for part in report.parts[-2:]
)

# %% [markdown] tags=["solution"]
# The **search** is not at fault: both times the ticket comes first, and the document that completes it is among the four.
#
# - For the boarding passes, **picking** lost the ticket and kept the hosting note. The researcher reads the search's best passage anyway, so it had both. The step that failed is the **answer**: the model wrote "the Fulmar data centre", and the checker rightly refused it.
# - For the Sunday sailing both facts were kept, and the answer passed with a quote from each source.
#
# `with trace(...)`, from lesson 12, shows those drafts and verdicts. The failure ends in "not said" and not in a false answer, which is the way that I want it to fail. I would try a stronger model for the answer before I changed the search.

# %% [markdown]
# ## Rubric
#
# | Part | Points | Full marks |
# |---|---|---|
# | Milestones | 9 | Three for each that passes |
# | Questions | 4 | Written first, with two-source and unanswerable ones |
# | Result | 3 | A real report that cites both kinds of source, and its tally |
# | Diagnosis | 4 | Each failure is traced to one step, with evidence |

# %% [markdown]
# ## Before you hand in
#
# Save the notebook with its outputs, so that your transcripts can be read. The next cell marks the milestones as your instructor will. In a terminal, `course check <its file name>` does the same.

# %% tags=["nbval-skip"]
check_notebook()
