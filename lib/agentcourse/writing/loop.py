"""Draft, review, edit, repeat. Every version is saved as it is made, and the best one becomes `post.md`."""

import re
from dataclasses import replace
from pathlib import Path

from agentcourse.errors import CourseError, ModelError
from agentcourse.files import read_text, write_text
from agentcourse.models import Model
from agentcourse.models.messages import digest
from agentcourse.sections import sections
from agentcourse.settings import log
from agentcourse.text import one_line
from agentcourse.tracing import span
from agentcourse.writing.editor import edit, faults, rewrite
from agentcourse.writing.job import Job, read_job
from agentcourse.writing.lint import REPEATED, headings, paragraphs
from agentcourse.writing.reviewer import MISSING, missing_points, opinions, unsupported_claims
from agentcourse.writing.tidy import shorten, tidy
from agentcourse.writing.versions import Version, choose, chosen, keep_edits, load_versions, next_number, save


def fitting_examples(job: Job) -> list[str]:
    """Shown stories and given a manual, a model makes one up: "Our team recently adopted…"."""
    first_person = re.compile(r"(?i)\b(we|our)\b")
    impersonal = [example for example in job.profile.examples if not first_person.search(example)]
    return impersonal if impersonal and not first_person.search(job.brief()) else job.profile.examples


def draft(model: Model, job: Job, sample: int = 0) -> str:
    """The profile and examples come first, because they are the same for every post and so are cached."""
    # Given as earlier turns of the conversation, examples get copied word for word.
    shown = "".join(f"\n\n<example>\n{example}\n</example>" for example in fitting_examples(job))
    manner = "\n\n# Examples\n\nThese are on other topics. Take their style, and none of their words." + shown
    # A small model follows what it read last, so the structure is said again here.
    shape = one_line(sections(job.profile.files.get("structure", "")).get("structure", ""))
    each_point = max(1, round((job.target_words - 20) / 13 / len(job.evidence)))  # easier to count than words
    task = (
        f"{shape} Use about {job.target_words} words, with {each_point} sentences for each key point. "
        "Back each key point with the facts and figures of the research. Say nothing that the research does not say."
    )
    prompt = "\n".join([job.brief(), *job.feedback, "", task])

    def attempt(system: str, sample: int) -> str:
        return model.chat(prompt, system=system, max_tokens=300 + 3 * job.target_words, sample=sample).text.strip()

    # No edit saves a draft that runs in circles, copies the examples or has no sections. Draw another.
    try:
        text = attempt(job.profile.instructions + (manner if shown else ""), sample)
        broken = job.lint(text)
        copied = sum(each.profile == "examples" for each in broken)
        repeats = sum(each.comment == REPEATED for each in broken)
        if copied <= 1 and repeats <= 3 and headings(text) >= job.rules.headings:
            return text
    except ModelError as error:
        if error.reason != "truncated":
            raise
    return attempt(job.profile.instructions, sample + 1)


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
        post = chosen(folder, versions) if versions else None
        if post and not (post.job and post.broken):
            log.info("post.md is up to date. Give feedback to change it.")
            return post if post.job else replace(post, broken=job.lint(post.text))
        job.fill_gaps(model)
        if not versions:
            for point in (point for point in job.points if not job.evidence[point]):
                log.warning(f"The research has nothing on this key point, so it rests on your word: {point}")
            log.info("Drafting.")
            versions.append(save(folder, Version(next_number(folder), draft(model, job), key)))
        best = improve(model, job, folder, versions, rounds)
        traced["course.post"] = best.text
        return choose(folder, best)


def improve(model: Model, job: Job, folder: Path, versions: list[Version], rounds: int) -> Version:
    """Review and edit the latest version until it is clean or the rounds are used, and return the best."""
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
        if text in [version.text for version in versions]:  # the editor has run out of ideas
            break
        versions.append(save(folder, Version(next_number(folder), text, latest.job)))
    return min(reversed(versions), key=badness)  # of equals, the later


def badness(version: Version) -> tuple[int, int, int]:
    """A lost key point is the worst of broken rules. A reviewer always finds something, so advice only breaks ties."""
    missing = sum(review.comment.startswith(MISSING) for review in version.broken)
    return len(version.broken), missing, len(version.advice)


def revise(
    model: Model, folder: str | Path, feedback: str, passage: str = "", profile: str | Path = "linkedin"
) -> Version:
    """Apply a person's feedback to post.md, or to one passage of it. Feedback outranks every other rule."""
    folder = Path(folder)
    text = read_text(folder / "post.md").strip()
    if passage and text.count(passage) != 1:
        raise CourseError(f"The passage must occur exactly once in post.md, and it occurs {text.count(passage)} times.")
    base = read_job(folder, profile)
    job = replace(base, aside=feedback) if passage else replace(base, feedback=[*base.feedback, feedback])
    keep_edits(folder)
    instruction = f"Rewrite the text to follow this feedback: {feedback}"
    with span("revise"):
        if passage:
            new = text.replace(passage, rewrite(model, job, passage, instruction))
        else:
            new = shorten(job, rewrite(model, job, text, f"{instruction} Keep its paragraphs."))
            if one_line(new) == one_line(text):  # a small model hands a long text back unchanged
                new = "\n\n".join(rewrite(model, job, each, instruction) for each in paragraphs(text))
            if faults(job, new) > faults(job, text):
                new = edit(model, job, tidy(job, new), [])
    if one_line(new) == one_line(text):
        raise CourseError("The model changed nothing. Name one passage, and say exactly what should change in it.")
    version = save(folder, Version(next_number(folder), new, reviewed=True, broken=job.lint(new)))
    if job.feedback != base.feedback:
        write_text(folder / "feedback.md", "".join(f"- {one_line(said)}\n" for said in job.feedback))
    return choose(folder, version)
