"""The prompt characters of a writer run in which every round is used, on a scripted model that is never content.

python benchmarks/prompt_size.py FOLDER   (with guideline.md and research.md)
"""

import re
import shutil
import sys
import tempfile
from itertools import count
from pathlib import Path

from agentcourse.models import ScriptedModel
from agentcourse.text import sentences
from agentcourse.writing import read_job, write

fresh = (f"Does case {'x' * n} fit your team?" for n in count(1))


def reply(request):
    text = request.messages[-1].text
    if not request.schema:  # each sentence rewords a key point, so the reviewer has to ask about all of them
        halves = [point.split()[::-1][start::2] for point in job.points for start in (0, 1)]
        reworded = [" ".join(re.findall(r"[a-z]+", " ".join(half).lower())) for half in halves]
        padded = [f"So {words}, as it were and as it will be." for words in reworded]
        return "\n\n".join([*padded, next(fresh)])
    if "Draft:" in text:
        last = sentences(text.split("Draft:\n")[1].rpartition("\n\n")[0])[-1]
        return {"reviews": [{"profile": "character", "location": last, "comment": "Dull."}]}
    if "Which passage" in text:
        return {"passage": 1}
    return {"answer": "all of it"} if text.startswith("Passage:") else {"new_text": next(fresh)}


for times in (1, 20):
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(Path(sys.argv[1], "guideline.md"), folder)
        research = Path(sys.argv[1], "research.md").read_text(encoding="utf-8")
        longer = "".join(research.replace(". ", f" ({'z' * n}). " if n else ". ") for n in range(times))
        Path(folder, "research.md").write_text(longer, encoding="utf-8")
        job = read_job(folder)
        write(model := ScriptedModel(reply), folder)
        size = sum(len(each.system) + sum(len(message.text) for message in each.messages) for each in model.requests)
        versions = len(list(Path(folder).glob("post_*.md")))
        print(f"{len(longer):,} of research: {versions} versions, {len(model.requests)} calls, {size:,} characters")
