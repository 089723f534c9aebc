"""How often do the stock-pattern checks flag human and model texts? Does the loop leave good ones alone?

python benchmarks/slop.py TEXTS.jsonl   (each line has "text" and "author")
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from agentcourse.models import ScriptedModel
from agentcourse.sources import Library
from agentcourse.writing import Job, Version, lint, load_profile
from agentcourse.writing.brief import Brief
from agentcourse.writing.loop import improve, refine
from agentcourse.writing.reviewer import review
from agentcourse.writing.rules import Rules

rules = load_profile().rules
totals, flagged = Counter(), Counter()
with open(sys.argv[1], encoding="utf-8") as file:
    for each in map(json.loads, file):
        comments = [fault.comment for fault in lint(each["text"], rules)]
        totals[each["author"]] += 1
        for kind in ("Stock", "Banned word"):
            flagged[kind, each["author"]] += any(comment.startswith(kind) for comment in comments)
for (kind, author), count in sorted(flagged.items()):
    print(f"{kind}: {count} of {totals[author]} {author} texts")

# Twenty people's texts as drafts, under no rules and a model that approves of everything.
with open(sys.argv[1], encoding="utf-8") as file:
    texts = [each["text"] for each in map(json.loads, file) if each["author"] == "human"][:20]
approving, unchanged = ScriptedModel(lambda request: "Yes"), 0
for text in texts:
    job = Job(Brief("News", Rules()), load_profile(), Library(meaning=False), said=[text])
    with tempfile.TemporaryDirectory() as folder:
        unchanged += improve(approving, job, Path(folder), [Version(0, text)], 3, review, refine).text == text
print(f"Unchanged by the loop: {unchanged} of {len(texts)}")
