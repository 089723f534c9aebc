"""Draft, review, edit, repeat. Every version is saved as it is made, and the best one becomes `post.md`."""

import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from agentcourse.errors import CourseError
from agentcourse.files import read_text, write_text
from agentcourse.models import Model
from agentcourse.models.messages import digest
from agentcourse.sections import sections
from agentcourse.settings import log
from agentcourse.text import one_line
from agentcourse.tracing import span
from agentcourse.writing.editor import edit, faults, fit, rewrite, tidy
from agentcourse.writing.job import Job, read_job
from agentcourse.writing.lint import Review, paragraphs
from agentcourse.writing.reviewer import missing_points, opinions, unsupported_claims

FORMAT = 1


@dataclass
class Version:
    number: int
    text: str = field(repr=False)
    job: str = field(default="", repr=False)  # a digest of what it was written from; empty for a person's edit
    reviewed: bool = field(default=False, repr=False)
    broken: list[Review] = field(default_factory=list)  # hard rules: the code checks, and missing key points
    advice: list[Review] = field(default_factory=list)  # the reviewer's opinions


def draft(model: Model, job: Job, sample: int = 0) -> str:
    """The profile and examples come first, because they are the same for every post and so are cached."""
    # Given as earlier turns of the conversation, examples get copied word for word.
    shown = "".join(f"\n\n<example>\n{example}\n</example>" for example in job.profile.examples)
    manner = "\n\n# Examples\n\nThese are on other topics. Take their style, and none of their words." + shown
    unit, (least, most) = next(iter(job.rules.length.items()), ("words", (150, 300)))
    target = (least + (most or 2 * least)) // 2 // (1 if unit == "words" else 6)
    # A small model follows what it read last, so the structure is said again here.
    shape = one_line(sections(job.profile.files.get("structure", "")).get("structure", ""))
    task = f"{shape} Use about {target} words of your own. "
    task += "Tell each key point once, through the facts under it, and add no other facts."
    prompt = "\n".join([job.brief(), *job.feedback, "", task])

    def attempt(system: str) -> str:
        return model.chat(prompt, system=system, max_tokens=600 + 3 * target, sample=sample).text.strip()

    text = attempt(job.profile.instructions + manner * bool(shown))
    copied = sum(review.profile == "examples" for review in job.lint(text))
    return attempt(job.profile.instructions) if copied > 1 else text  # a copy is past editing


def review(model: Model, job: Job, version: Version) -> None:
    """Code goes first. An opinion is worth paying for only when the hard rules hold."""
    with span("review"):
        version.broken = [*missing_points(model, job, version.text), *job.lint(version.text)]
        if not version.broken:
            version.advice = list(unsupported_claims(model, job, version.text)) or opinions(model, job, version.text)
        version.reviewed = True


def write(model: Model, folder: str | Path, profile: str | Path = "linkedin", rounds: int = 3) -> Version:
    """Write from the folder's guideline.md and research.md. Run again, it goes on from where it stopped."""
    folder = Path(folder)
    job = read_job(folder, profile)
    if not job.claims:
        raise CourseError(
            "research.md holds no findings, so there is nothing to write from. Add sources and research again."
        )
    key = digest(model.name, job.brief(), job.profile.instructions, job.profile.examples)
    with span("write") as traced:
        keep_edits(folder)
        versions = [version for version in load_versions(folder) if version.job == key]
        chosen = _chosen(folder, versions) if versions else None
        if chosen and not (chosen.job and chosen.broken):
            log.info("post.md is up to date. Use --feedback to change it.")
            return chosen if chosen.job else replace(chosen, broken=job.lint(chosen.text))
        if not versions:
            for point in (point for point in job.points if not job.evidence[point]):
                log.warning(f"The research has nothing on this key point, so it rests on your word: {point}")
            log.info("Drafting.")
            versions.append(save(folder, Version(_next_number(folder), draft(model, job), key)))
        while True:
            latest = versions[-1]
            if not latest.reviewed:
                review(model, job, latest)
                save(folder, latest)
            log.info(f"  Version {latest.number}: {len(latest.broken)} broken rules, {len(latest.advice)} suggestions.")
            if not (latest.broken or latest.advice) or len(versions) > rounds:
                break
            with span("edit"):
                text = edit(model, job, latest.text, [*latest.broken, *latest.advice])
            if text == latest.text:
                break
            versions.append(save(folder, Version(_next_number(folder), text, key)))
        # A reviewer can always find something, so its opinions only break ties. The later version wins the rest.
        best = min(reversed(versions), key=lambda each: (len(each.broken), len(each.advice)))
        traced["course.post"] = best.text
        return choose(folder, best)


def revise(
    model: Model, folder: str | Path, feedback: str, passage: str = "", profile: str | Path = "linkedin"
) -> Version:
    """Apply a person's feedback to post.md, or to one passage of it. Feedback outranks every other rule."""
    folder = Path(folder)
    text = read_text(folder / "post.md").strip()
    if passage and text.count(passage) != 1:
        raise CourseError(f"The passage must occur exactly once in post.md, and it occurs {text.count(passage)} times.")
    base = read_job(folder, profile)
    # Feedback on one passage is not a rule for the whole post, though it may bring a figure with it.
    job = Job(base.guideline, base.research, base.profile, [*base.feedback, *([] if passage else [feedback])])
    job.claims.append(feedback)
    keep_edits(folder)
    instruction = f"Rewrite the text to follow this feedback: {feedback}"
    with span("revise"):
        if passage:
            new = text.replace(passage, rewrite(model, job, passage, instruction, []))
        else:
            new = fit(job, rewrite(model, job, text, f"{instruction} Keep its paragraphs.", []))
            if one_line(new) == one_line(text):  # a small model hands a long text back unchanged
                new = "\n\n".join(rewrite(model, job, each, instruction, []) for each in paragraphs(text))
            if faults(job, new) > faults(job, text):
                new = edit(model, job, tidy(job, new), [])
    if one_line(new) == one_line(text):
        raise CourseError("The model changed nothing. Name one passage, and say exactly what should change in it.")
    version = save(folder, Version(_next_number(folder), new, reviewed=True, broken=job.lint(new)))
    if job.feedback != base.feedback:
        write_text(folder / "feedback.md", "".join(f"- {one_line(said)}\n" for said in job.feedback))
    return choose(folder, version)


def choose(folder: str | Path, version: Version) -> Version:
    """Make a version the post."""
    keep_edits(Path(folder))
    write_text(Path(folder) / "post.md", version.text + "\n")
    return version


def _chosen(folder: Path, versions: list[Version]) -> Version | None:
    """What post.md holds, if it comes from this job or from a person's work on it."""
    if not (folder / "post.md").exists():
        return None
    text = read_text(folder / "post.md").strip()
    later = [each for each in load_versions(folder) if each.number >= versions[0].number]
    return next((each for each in later if each.text == text and each.job in ("", versions[0].job)), None)


def keep_edits(folder: Path) -> None:
    """If a person has changed post.md, save it as a version before anything can replace it."""
    post = folder / "post.md"
    if post.exists() and (text := read_text(post).strip()) not in [each.text for each in load_versions(folder)]:
        kept = save(folder, Version(_next_number(folder), text))
        log.info(f"Your edits are kept as post_{kept.number}.md.")


def save(folder: Path, version: Version) -> Version:
    if not (path := folder / f"post_{version.number}.md").exists():
        write_text(path, version.text + "\n")
    notes = {"format": FORMAT, "job": version.job, "text": digest(version.text), "reviewed": version.reviewed}
    reviews = {kind: [each.model_dump() for each in getattr(version, kind)] for kind in ("broken", "advice")}
    write_text(folder / f"reviews_{version.number}.json", json.dumps(notes | reviews, indent=2, ensure_ascii=False))
    return version


def load_versions(folder: str | Path) -> list[Version]:
    versions = []
    for number in _numbers(Path(folder)):
        version = Version(number, read_text(Path(folder, f"post_{number}.md")).strip())
        path = Path(folder, f"reviews_{number}.json")
        try:
            notes = json.loads(read_text(path)) if path.exists() else {}
        except ValueError:
            raise CourseError(f"{path} is damaged. Delete it; the post itself is safe.") from None
        if isinstance(notes, dict) and notes.get("text") == digest(version.text):  # otherwise a person has edited it
            version.job, version.reviewed = notes["job"], notes["reviewed"]
            version.broken, version.advice = ([Review(**each) for each in notes[kind]] for kind in ("broken", "advice"))
        versions.append(version)
    return versions


def _numbers(folder: Path) -> list[int]:
    return sorted(
        int(match[1]) for path in folder.iterdir() if (match := re.fullmatch(r"post_(0|[1-9]\d*)\.md", path.name))
    )


def _next_number(folder: Path) -> int:
    return max(_numbers(folder), default=-1) + 1
