"""How often do the stock-pattern checks flag human and model texts?

python benchmarks/slop.py TEXTS.jsonl   (each line has "text" and "author")
"""

import json
import sys
from collections import Counter

from agentcourse.writing import lint, load_profile

rules = load_profile().rules
totals, flagged = Counter(), Counter()
with open(sys.argv[1], encoding="utf-8") as file:
    for each in map(json.loads, file):
        comments = [review.comment for review in lint(each["text"], rules)]
        totals[each["author"]] += 1
        for kind in ("Stock", "Banned word"):
            flagged[kind, each["author"]] += any(comment.startswith(kind) for comment in comments)
for (kind, author), count in sorted(flagged.items()):
    print(f"{kind}: {count} of {totals[author]} {author} texts")
