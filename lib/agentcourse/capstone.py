"""The whole course in one call: research, post, image, trace and verdict."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from agentcourse.evals.judge import Verdict, narrow_judge
from agentcourse.files import read_text
from agentcourse.models import Model
from agentcourse.plumbing.settings import log
from agentcourse.research import Report, research
from agentcourse.research.floor import Floor
from agentcourse.sources.handover import is_edited
from agentcourse.tracing import Trace, span, trace
from agentcourse.writing import Job, Version, load_profile, read_job, write
from agentcourse.writing.brief import read_guideline
from agentcourse.writing.image import make_image
from agentcourse.writing.loop import Loop, Reviewer, refine
from agentcourse.writing.reviewer import review


@dataclass(repr=False)
class Made:
    report: Report | None  # none when a person's own research.md was used
    post: Version
    image: Path
    verdict: Verdict
    trace: Trace


@dataclass(frozen=True)
class Parts:
    """What lessons 10, 11 and 13 have you write. Each is ours until you give your own."""

    floor: Floor = field(default_factory=Floor)
    reviewer: Reviewer = review
    loop: Loop = refine
    judge: Callable[[Model, Job, str], Verdict] = narrow_judge


def guideline_text(topic: str, audience: str, points: Sequence[str]) -> str:
    return f"## Topic\n{topic}\n\n## Audience\n{audience}\n\n## Key points\n" + "".join(
        f"- {each}\n" for each in points
    )


def research_for(
    model: Model,
    folder: Path,
    sources: Sequence[str | Path],
    profile: str | Path,
    budget: int | None = None,
    floor: Floor | None = None,
) -> Report | None:
    """Research the folder's guideline, unless a person has written or corrected its research.md."""
    read_guideline(read_text(folder / "guideline.md"), load_profile(profile).rules)  # a fault here should fail first
    if is_edited(folder):
        log.info("research.md has been edited, so it is used as it stands. Rename it to research afresh.")
        return None
    return research(model, folder / "guideline.md", sources, folder, budget=budget, floor=floor)


def make_post(
    model: Model,
    folder: str | Path,
    sources: Sequence[str | Path] = (),
    profile: str | Path = "linkedin",
    parts: Parts | None = None,
) -> Made:
    """Start from `folder/guideline.md`. With no sources, search the web."""
    parts = parts or Parts()
    with trace("make_post", folder, thread=Path(folder).resolve().name) as traced:
        report = research_for(model, Path(folder), sources, profile, floor=parts.floor)
        post = write(model, folder, profile, reviewer=parts.reviewer, loop=parts.loop)
        image = make_image(folder, profile)
        with span("judge"):
            verdict = parts.judge(model, read_job(folder, profile, model), post.text)
    return Made(report, post, image, verdict, traced)
