"""How many gold passages does the researcher read, beside one BM25 query given as many?

python benchmarks/hotpotqa.py FOLDER   (with corpus.jsonl and questions.jsonl)
"""

import argparse
import json
import random
from pathlib import Path

from agentcourse import get_model
from agentcourse.models import meter
from agentcourse.research import Document, Library
from agentcourse.research.researcher import investigate
from agentcourse.text import keywords

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--seed", type=int, default=2027)
parser.add_argument("--count", type=int, default=15)
args = parser.parse_args()
corpus, questions = (
    [json.loads(line) for line in (args.folder / f"{name}.jsonl").open(encoding="utf-8")]
    for name in ("corpus", "questions")
)
library = Library()
library.add(Document(str(each["id"]), each["title"], each["text"]) for each in corpus)
model, rows = get_model(), []
for each in random.Random(args.seed).sample(questions, args.count):
    with meter() as used:
        answer = investigate(model, each["question"], library)
    gold = set(map(str, each["gold_ids"]))
    one_query = {passage.source for passage in library.search(each["question"], len(answer.read))}
    wanted = keywords(each["answer"]) or [each["answer"]]
    right = all(word in answer.text.lower() for word in wanted)
    row = {
        "gold": len(gold),
        "read": len(gold & set(answer.read)),
        "one query": len(gold & one_query),
        "passages": len(answer.read),
    }
    rows.append(row | {"right": right, "declined": not answer.text, "tokens": used.usage.tokens})
    print(json.dumps({**rows[-1], "expected": each["answer"], "answer": answer.text}), flush=True)
print("Totals:", {key: sum(row[key] for row in rows) for key in rows[0]})
