"""Draft, review, edit, repeat. Every version is saved as it is made, and the best one becomes `post.md`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from agentcourse.errors import CourseError
from agentcourse.files import read_text, write_text
from agentcourse.models import Model
from agentcourse.models.messages import digest
from agentcourse.plumbing.settings import log
from agentcourse.tracing import span
from agentcourse.writing import feedback as requests
from agentcourse.writing.draft import draft
from agentcourse.writing.editor import edit
from agentcourse.writing.job import Job, read_job
from agentcourse.writing.lint import Review, as_said, prose_sentences
from agentcourse.writing.reviewer import exact, must_not_stand, repeats, review
from agentcourse.writing.versions import Version, choose, chosen, keep_edits, load_versions, next_number, save

Reviewer = Callable[[Model, Job, str], Sequence[Review]]
Reviews = list[Review]
Loop = Callable[[str, Callable[[str], Reviews], Callable[[str, Reviews], str], int], object]


def refine(
    text: str, review: Callable[[str], Reviews], edit: Callable[[str, Reviews], str], rounds: int
) -> list[tuple[str, Reviews]]:
    """Review and edit in turn, until the text is clean, the rounds are used, or the editor repeats itself."""
    seen: dict[str, Reviews] = {}
    while text not in seen:
        seen[text] = review(text)
        if seen[text] and len(seen) <= rounds:
            text = edit(text, seen[text])
    return list(seen.items())


def write(
    model: Model,
    folder: str | Path,
    profile: str | Path = "linkedin",
    rounds: int = 3,
    reviewer: Reviewer = review,
    loop: Loop = refine,
) -> Version:
    """Write from the folder's guideline.md and research.md. Run again, it goes on from where it stopped."""
    folder = Path(folder)
    with _one_at_a_time(folder), span("write") as traced:
        job = read_job(folder, profile, model)
        log.info(job.brief)
        key = digest(model.name, job.guideline.split(), job.research.split(), job.profile.files, job.profile.examples)
        keep_edits(folder)
        versions = [version for version in load_versions(folder) if version.job == key]
        post = chosen(folder, versions) if versions else None
        if post and not (post.job and post.broken):
            log.info("post.md is up to date. Give feedback to change it.")
            facts = [each for each in post.broken if each.kind in ("fact", "point")]
            return (
                post
                if post.job
                else replace(post, broken=list({str(r): r for r in exact(job, post.text) + facts}.values()))
            )
        if not versions:
            log.info("Drafting.")
            with span("draft"):
                versions.append(save(folder, Version(next_number(folder), draft(model, job), key)))
        best = improve(model, job, folder, versions, rounds, reviewer, loop)
        traced["course.post"] = best.text
        return choose(folder, best)


def improve(
    model: Model, job: Job, folder: Path, versions: list[Version], rounds: int, reviewer: Reviewer, loop: Loop
) -> Version:
    """Run the loop from the latest version, save each new one with its reviews, and return the best."""

    def reviewed(text: str) -> list[Review]:
        if text != versions[-1].text:
            versions.append(save(folder, Version(next_number(folder), text, versions[-1].job)))
        if not (latest := versions[-1]).reviewed:
            with span("review"):
                latest.broken = list(reviewer(model, job, text))
                # A clean version is left as it is, so there is nothing to advise.
                # Nor does a whole draft need it: repeats come from writing each point blind to the others.
                is_advised = latest.broken and not model.is_roomy
                latest.advice, latest.reviewed = list(repeats(model, job, text)) if is_advised else [], True
            save(folder, latest)
        log.info(f"  Version {latest.number}: faults {len(latest.broken)}, suggestions {len(latest.advice)}.")
        return [*latest.broken, *latest.advice]

    def edited(text: str, reviews: Sequence[Review]) -> str:
        with span("edit"):
            return edit(model, job, text, reviews, sample=len(versions) - 1)

    loop(versions[-1].text, reviewed, edited, max(0, rounds + 1 - len(versions)))
    return min(reversed(versions), key=badness)  # of equals, the later


def badness(version: Version) -> tuple[int, int, int]:
    """What is false or missing counts before all else."""
    grave = sum(each.kind in ("fact", "code", "point", "excluded") for each in version.broken)
    return grave, len(version.broken), len(version.advice)


def revise(
    model: Model,
    folder: str | Path,
    feedback: str,
    passage: str = "",
    profile: str | Path = "linkedin",
    start: str = "",
) -> Version:
    """Apply a person's feedback to post.md, or to one passage of it. A request that was not done is a fault.

    `start` is another version's text to work on. If anything fails, no file is changed.
    """
    folder = Path(folder)
    with _one_at_a_time(folder), span("revise"):
        text = new = start or read_text(folder / "post.md").strip()
        if passage and text.count(passage) != 1:
            raise CourseError(f"The passage must occur once in post.md, and it occurs {text.count(passage)} times.")
        job = read_job(folder, profile, model)
        for version in (each for each in load_versions(folder) if each.reviewed and each.text == text):
            faulted = {each.location for each in version.broken}  # the rest has passed, and is not checked again
            job.checked |= {as_said(each): () for each in prose_sentences(text) if each not in faulted}
        lasting, undone, job.said = list(job.said), [], [*job.said, feedback]
        for request in [feedback] if passage else requests.split(model, feedback):
            if passage:
                new = text.replace(passage, requests.rewrite(model, job, passage, request))
            new, done, lasts = (new, new != text, False) if passage else requests.apply(model, job, new, request)
            log.info(f"  {'Done' if done else 'Not done'}: {request}")
            lasting += [request] * (lasts and request not in lasting)
            undone += [Review(kind="feedback", profile="feedback", location="", comment=f"Not done: {request}")] * (
                not done
            )
        if new == text and undone:
            said = " ".join(f"{each.comment.rstrip('.')}." for each in undone)
            raise CourseError(f"Nothing was changed. {said} Name a passage, and say exactly what should change in it.")
        # The person has had the last word on what the post says, so only the facts and the exact rules are held to.
        found = must_not_stand(model, job, new)
        if lasting:
            write_text(folder / "feedback.md", "".join(f"- {said}\n" for said in lasting))
        keep_edits(folder)
        return choose(folder, save(folder, Version(next_number(folder), new, reviewed=True, broken=undone + found)))


def _one_at_a_time(folder: Path) -> Any:
    """Two edits at once would each start from the same post, and one would be lost."""
    from filelock import FileLock

    read_text(folder / "guideline.md")  # a mistyped folder should fail, and not be made
    return FileLock(folder / ".memory" / "writing.lock")
