"""The whole course in one call: research, post, image, trace and verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agentcourse.evals.judge import Verdict, narrow_judge
from agentcourse.models import Model
from agentcourse.research import Report, research
from agentcourse.tracing import Trace, span, trace
from agentcourse.writing import Version, read_job, write
from agentcourse.writing.image import make_image


@dataclass(repr=False)
class Made:
    report: Report
    post: Version
    image: Path
    verdict: Verdict
    trace: Trace


def guideline_text(topic: str, audience: str, points: Sequence[str]) -> str:
    return f"## Topic\n{topic}\n\n## Audience\n{audience}\n\n## Key points\n" + "".join(
        f"- {each}\n" for each in points
    )


def make_post(
    model: Model, folder: str | Path, sources: Sequence[str | Path] = (), profile: str | Path = "linkedin"
) -> Made:
    """Start from `folder/guideline.md`. With no sources, search the web."""
    read_job(folder, profile, research="")  # a faulty guideline or profile should fail before the research
    with trace("make_post", folder, thread=Path(folder).resolve().name) as traced:
        report = research(model, Path(folder) / "guideline.md", sources, folder)
        post = write(model, folder, profile)
        image = make_image(folder, profile)
        with span("judge"):
            verdict = narrow_judge(model, read_job(folder, profile), post.text)
    return Made(report, post, image, verdict, traced)
