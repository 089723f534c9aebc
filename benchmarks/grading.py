"""Grade a generated class, check every status, and time it.

python benchmarks/grading.py 100 [OUT]
"""

import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from agentcourse.teaching.grade import grade
from agentcourse.teaching.review import write_review

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from classroom import KINDS, hand_in  # noqa: E402

with tempfile.TemporaryDirectory() as folder:
    kinds = {f"student {n:03}": kind for n, kind in enumerate(islice(cycle(KINDS), int(sys.argv[1])))}
    for student, kind in kinds.items():
        Path(folder, f"{student}.ipynb").write_text(hand_in(kind))
    start = time.perf_counter()
    submissions, marks = grade(Path(folder))
    write_review(submissions, marks, Path(sys.argv[2] if sys.argv[2:] else folder))
    right = sum(
        [mark.status for mark in marks if mark.student == student] == KINDS[kind] for student, kind in kinds.items()
    )
    print(f"{right} of {len(kinds)} submissions got the right statuses, in {time.perf_counter() - start:.0f} s")
