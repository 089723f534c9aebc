"""Judges. Each takes a job and a post, and gives a critique and then a verdict."""

from collections.abc import Sequence
from typing import Literal

from pydantic import field_validator

from agentcourse.evals.dataset import Post
from agentcourse.models import Model, Schema, assistant, user
from agentcourse.plumbing.markdown import blocks, plain
from agentcourse.writing import Job
from agentcourse.writing.reviewer import exact, missing_points, unsupported_claims

OTHER_WORDS = {"passed": "pass", "correct": "pass", "failed": "fail", "incorrect": "fail"}
TASK = (
    "You judge posts. A post fails if it says anything that its research does not support, "
    "leaves out a key point, or breaks these profiles."
)


class Verdict(Schema):
    critique: str
    """One short sentence: the first fault, or why there is none."""
    verdict: Literal["pass", "fail"]

    @field_validator("verdict", mode="before")
    @classmethod
    def whole_word(cls, said: object) -> str:
        # Never a substring test: "incorrect" contains "correct".
        word = str(said).strip(" .").lower()
        return OTHER_WORDS.get(word, word)


def always_pass(job: Job, text: str) -> Verdict:
    return Verdict(critique="It was not read.", verdict="pass")


def always_fail(job: Job, text: str) -> Verdict:
    return Verdict(critique="It was not read.", verdict="fail")


def code_checks(job: Job, text: str) -> Verdict:
    faults = [each for each in exact(job, text) if each.kind != "copied"]  # the labels do not count copying
    return Verdict(critique=faults[0].comment if faults else "It breaks no rule.", verdict="fail" if faults else "pass")


def whole_judge(model: Model, examples: Sequence[Post], job: Job, text: str) -> Verdict:
    """The usual design: everything in one prompt, after a few labelled examples."""
    if any(example.split != "train" for example in examples):
        raise ValueError("Examples must come from the train split, or the scores would mean nothing.")

    def case(job: Job, text: str) -> str:
        facts = " ".join(plain(block.content) for block in blocks(job.research) if block.kind == "prose")
        return f"{job.guideline}\n## Research\n{facts[:6000]}\n\n## Post\n{text}"

    shown = []
    for each in examples:
        answer = Verdict.model_validate({"critique": each.critique, "verdict": each.label})
        shown += [user(case(each.job, each.text)), assistant(answer.model_dump_json())]
    instructions = f"{TASK}\n\n{job.profile.instructions}"
    return model.extract([*shown, user(case(job, text))], Verdict, system=instructions, max_tokens=150)


def narrow_judge(model: Model, job: Job, text: str) -> Verdict:
    """Code first, then one small question at a time. It stops at the first fault."""
    if (verdict := code_checks(job, text)).verdict == "fail":
        return verdict
    fault = next(missing_points(model, job, text), None) or next(unsupported_claims(model, job, text), None)
    if fault:
        return Verdict(critique=f"{fault.comment} {fault.location}".strip(), verdict="fail")
    return Verdict(critique="No check found a fault.", verdict="pass")
