"""Recall of one search on every question, and the researcher's answers to a sample.

python benchmarks/hotpotqa.py FOLDER [--count 30]   (with corpus.jsonl and questions.jsonl)

"right" only says that an answer has the expected words, which a comparison of two names always has. Read them.
"""

import argparse
import json
import random
from pathlib import Path

from agentcourse import get_model
from agentcourse.errors import unless_bad_reply
from agentcourse.models import meter
from agentcourse.research.findings import Part
from agentcourse.research.floor import Floor
from agentcourse.research.limits import limits_for
from agentcourse.research.researcher import researcher
from agentcourse.research.tools import Desk
from agentcourse.sources import Document, Library
from agentcourse.text import keywords

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--count", type=int, default=30)
args = parser.parse_args()
corpus, questions = (
    [json.loads(line) for line in (args.folder / f"{name}.jsonl").open(encoding="utf-8")]
    for name in ("corpus", "questions")
)
library = Library()
library.add(Document(str(each["id"]), each["title"], each["text"]) for each in corpus)
for library.meaning in (False, True):
    hits = [
        str(gold) in {passage.source for passage in library.search(each["question"], 5)}
        for each in questions
        for gold in each["gold_ids"]
    ]
    print(f"Recall in 5, {'in full' if library.meaning else 'by keywords'}: {sum(hits)} of {len(hits)}", flush=True)
model, rows = get_model(), []
# The first ten, and eighteen of the rest, were read while the researcher was designed.
read = questions[:10] + random.Random(2027).sample(questions[10:], 30)[:18]
for each in random.Random(2028).sample([each for each in questions if each not in read], args.count):
    part, desk = Part(each["question"]), Desk(library, limits_for(model), each["question"])
    with meter() as used, unless_bad_reply():  # only as far as the answer: the report's other prose is not scored
        researcher(model, desk, Floor().layers(desk, part, used)).run(part.question)
    said = part.answer.text if part.answer else ""
    right = all(word in said.lower() for word in keywords(each["answer"]) or [each["answer"]])
    rows.append({"right": right, "declined": not said, "tokens": used.usage.tokens})
    print(
        json.dumps({**rows[-1], "question": each["question"], "expected": each["answer"], "answer": said}), flush=True
    )
print("Totals:", {key: sum(row[key] for row in rows) for key in ("right", "declined", "tokens")})
