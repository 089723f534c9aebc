"""Apply twenty requests, as people type them, to finished posts. Each change is printed, to be read.

python benchmarks/feedback.py POST_FOLDER...   (folders that benchmarks/writer.py made; they are not changed)
"""

import difflib
import shutil
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from agentcourse import get_model
from agentcourse.errors import CourseError
from agentcourse.writing import revise

REQUESTS = """This runs long, trim it
Take out 15 words.
remove the question at the end
Start with the part about the rollback
Never say "team"
no "also" anywhere please
Max 80 words
The intro is dull, sharpen it
Put the opening line last
Bring the final paragraph up to the top
Delete paragraph 3
Note that this is the first of three posts
sound more casual
Sign it "Sam"
Could be a little longer
Tell people the full write-up is in the comments
Simplify the second paragraph
Make the first line a question
Cut the bit about retries
Finish with #postmortem""".splitlines()

for request, source in zip(REQUESTS, cycle(sys.argv[1:])):
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(source, Path(scratch, "post"))
        before = (folder / "post.md").read_text(encoding="utf-8").strip()
        try:
            after = revise(get_model(), folder, request)
            said, text = [each.comment for each in after.broken] or "Done.", after.text
        except CourseError as error:
            said, text = str(error), before
    print(f"\n## {request} ({Path(source).name}, {len(before.split())} -> {len(text.split())} words): {said}")
    changes = difflib.ndiff(before.split("\n\n"), text.split("\n\n"))
    print(*(line for line in changes if line[0] in "+-"), sep="\n", flush=True)
