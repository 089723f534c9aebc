"""The first line and the last. They are written from the author's words alone, so that they bring no new fact."""

from agentcourse.models import Model
from agentcourse.models.choices import as_turns
from agentcourse.plumbing.markdown import plain
from agentcourse.sources.guidelines import sections
from agentcourse.text import one_line, sentences, unsupported
from agentcourse.verify.saying import attempt
from agentcourse.writing.job import Job
from agentcourse.writing.lint import prose_sentences
from agentcourse.writing.reviewer import ANNOUNCING, is_sound, makes_point

ANNOUNCE = f'Only announce the topic. Begin with "{ANNOUNCING}".'
EXAMPLES = {
    "opening": {
        "Topic: What the Holm bridge closure of May 2019 teaches about inspections.\n"
        f"Rule: {ANNOUNCE}": "Here is what the Holm bridge closure of May 2019 teaches about inspections.",
        "Topic: The Ness pump failure.\nAngle: Spare parts are cheaper than downtime.\n"
        "Rule: State the finding.": "Spare parts cost less than downtime, as the Ness pump failure shows.",
        f"Topic: Backing up with tarn.\nRule: {ANNOUNCE}": "Here is how to back up with tarn.",
        f"Topic: The fire that shut Ness pier.\nRule: {ANNOUNCE}": "Here is the story of the fire that shut Ness pier.",
    },
    "closing": {
        "Topic: What the Holm bridge closure of May 2019 teaches about inspections.\nAudience: Road engineers\n"
        "Rule: End with a question for the reader.": "How do you decide what to inspect first?",
        "Topic: Keeping tarn's backups small (RFC 12).\nAudience: System administrators\n"
        "Rule: Close with what the reader should do.": "Check how large your own backups are today.",
        "Topic: What ten years of running Ness pier taught its crew.\nAudience: New harbour masters\n"
        "Rule: End with one question for the reader.": "Which of these would you try first in your own harbour?",
        "Topic: The Ness pump failure.\nRule: Finish by asking about spares.": "Which spare would you miss most?",
    },
}


def frame(model: Model, job: Job, kind: str, body: str, sample: int = 0) -> str:
    """The opening or the closing: the first of a few tries that is sound. A post can do without one."""
    asked = [point for point in job.brief.points if point.kind == kind]
    shape = sentences(one_line(sections(job.profile.files.get("structure", "")).get("", "")))
    # A structure is told in order, so its last sentence is about the closing.
    rule = " ".join([point.text for point in asked] or (shape[-1:] if kind == "closing" else shape[1:2] or shape))
    gist = f"The post so far:\n{body.strip()}\n\n" * is_roomy(model)  # a small model would copy a sentence of it
    prompts = [f"{gist}{job.about('angle' if kind == 'opening' else 'audience')}\nRule: {rule}"] * 2
    if kind == "opening" and not asked:  # with only a topic to go on, a small model invents a moral for it
        prompts = prompts * (is_roomy(model) or "angle" in job.brief.about) + [f"{job.about()}\nRule: {ANNOUNCE}"] * 2
    task = f"Write only the {kind} line of a post, in under 20 words. Add no fact. {job.voice}"
    system = "\n\n".join(
        filter(None, [job.profile.style(True) if is_roomy(model) else job.profile.voice, job.bans, task])
    )
    for number, prompt in enumerate(prompts):
        reply = attempt(model, as_turns(EXAMPLES[kind], prompt), 150, system, 2 * sample + number % 2)
        line = "".join([plain(each).strip('"“”') for each in prose_sentences(reply) if not each.endswith(":")][:1])
        if not line or line in body or unsupported(line.partition(" ")[2], f"{job.guideline} {body}"):
            continue
        if is_sound(model, job, line) and all(makes_point(model, job, line, point) for point in asked):
            return line
    return ""


def is_roomy(model: Model) -> bool:
    """Whether each call has room for the examples, all of a point's evidence, and the text so far."""
    return model.window >= 16_000
