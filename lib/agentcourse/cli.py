"""The `course` command. Each subcommand imports what it needs, so that starting is quick."""

import json
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from agentcourse.errors import CourseError
from agentcourse.files import ARCHIVE, DATA, read_text
from agentcourse.models import get_model
from agentcourse.models.meter import total
from agentcourse.plumbing.settings import log, redact
from agentcourse.teaching.commands import FILE, FOLDER, OUT, PATH, POSITIVE, commands
from agentcourse.ui.notebook import show_progress

if TYPE_CHECKING:
    from agentcourse.writing import Version

SOURCES = click.option("--source", "sources", multiple=True, metavar="PATH_OR_URL", help="Use only these; repeatable.")
BUDGET = click.option("--budget", type=POSITIVE, help="Tokens for research. By default they follow the model's window.")
PROFILE = click.option("--profile", default="linkedin", help="linkedin, article or a folder of your own.")
ROUNDS = click.option("--rounds", type=POSITIVE, default=3, help="The most rounds of review and editing.")
JSON = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
PAINTERS = click.Choice(["card", "gemini", "openai"])
IMAGE = click.option("--image", type=PAINTERS, is_flag=False, flag_value="card", help="Make post_image.png.")
course = click.Group(
    commands=commands.commands,
    help="Agent Course",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


@course.command()
@click.option("--out", "folder", type=PATH, default="demo", metavar="DIR")
@IMAGE
def demo(folder: Path, image: str | None) -> None:
    """Research and write the bundled example."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "guideline.md").exists():
        shutil.copyfile(DATA / "examples" / "demo" / "guideline.md", folder / "guideline.md")
    click.get_current_context().invoke(run, folder=folder, sources=[ARCHIVE], image=image)


@course.command()
@click.argument("topic", metavar="TOPIC_OR_FILE")
@SOURCES
@OUT
@JSON
@BUDGET
@click.option("--approve-plan", is_flag=True, help="Stop to approve or replace the questions.")
def research(topic: str, sources: list[str], out: Path, as_json: bool, budget: int | None, approve_plan: bool) -> None:
    """Research a topic, a seed.md or a guideline.md, and write research.md."""
    from agentcourse.research import research

    review = _review_plan if approve_plan else None
    report = research(get_model(), topic, sources, out, budget=budget, review=review)
    print(json.dumps(report.as_json(), indent=2) if as_json else report.markdown())


def _review_plan(questions: list[str]) -> list[str]:
    log.info("\n".join(["The plan:", *(f"  {question}" for question in questions)]))
    log.info("Press Enter to approve it. Or type your own questions, one on each line, and then an empty line.")
    typed: list[str] = []
    while (line := sys.stdin.readline()).strip():
        typed.append(line.strip())
    if not line and not typed:
        raise CourseError("Nobody approved the plan, so nothing was researched.")
    return typed or questions


@course.command()
@FOLDER
@PROFILE
@ROUNDS
@click.option("--feedback", default="", help="Revise the existing post.")
@click.option("--passage", default="", help="The exact words that the feedback is about.")
@IMAGE
def write(folder: Path, profile: str, rounds: int, feedback: str, passage: str, image: str | None) -> None:
    """Write post.md from DIR/guideline.md and DIR/research.md."""
    from agentcourse.writing import revise, write

    if passage and not feedback:
        raise CourseError("--passage says where feedback applies. Add --feedback.")
    if feedback:
        post = revise(get_model(), folder, feedback, passage, profile)
    else:
        post = write(get_model(), folder, profile, rounds)
    _finish(post, folder, profile, image)


@course.command()
@FOLDER
@SOURCES
@PROFILE
@ROUNDS
@BUDGET
@IMAGE
def run(folder: Path, sources: list[str], profile: str, rounds: int, budget: int | None, image: str | None) -> None:
    """Research DIR/guideline.md, then write the post."""
    from agentcourse.capstone import research_for
    from agentcourse.writing import write

    report = research_for(get_model(), folder, sources, profile, budget)
    post = write(get_model(), folder, profile, rounds)
    _finish(post, folder, profile, image, "\n".join(["", "Sources:", *report.sources()]) if report else "")


def _finish(post: "Version", folder: Path, profile: str, image: str | None, footer: str = "") -> None:
    from agentcourse.writing.image import make_image

    print(f"{post.text}\n{footer}".rstrip())
    log.info(f"Saved as {folder / 'post.md'}")
    if image:
        make_image(folder, profile, image)
    if post.broken:
        raise CourseError(
            "\n".join(["The post still has these faults. Edit it, or use --feedback.", *map(str, post.broken)])
        )


@course.command()
@FILE
@SOURCES
@JSON
def verify(file: Path, sources: list[str], as_json: bool) -> None:
    """Check each sentence of any text against its sources."""
    from agentcourse.sources import Library
    from agentcourse.sources.formats import read_document
    from agentcourse.sources.opening import as_sources, fill
    from agentcourse.verify import verify

    if not sources:
        raise CourseError("Say what to check it against, with --source.")
    try:
        draft = read_document(file.name, file.read_bytes(), file.suffix.lower())
    except Exception as error:  # each parser has errors of its own
        raise CourseError(f"{file} was not read: {error}.") from None
    model, library, found = get_model(), Library(), []
    fill(library, as_sources(sources, model, never=file))
    for checked in verify(model, draft.text, library):
        found.append(checked.as_json())
        print(checked, file=sys.stderr if as_json else sys.stdout, flush=True)
    if as_json:
        print(json.dumps(found, indent=2))
    if unsupported := sum(each["verdict"] == "unsupported" for each in found):
        raise CourseError(f"The sources do not support {unsupported} of {len(found)} sentences.")


@course.command()
@FILE
@PROFILE
@click.option("--guideline", type=PATH, metavar="FILE", help="Also apply this guideline's rules.")
@JSON
def lint(file: Path, profile: str, guideline: Path | None, as_json: bool) -> None:
    """Run the writer's code checks on any text."""
    from agentcourse.writing import lint, load_profile
    from agentcourse.writing.brief import read_guideline

    text, rules = read_text(file), load_profile(profile).rules
    if guideline:
        log.info(brief := read_guideline(read_text(guideline), rules, get_model()))
        rules = brief.rules
    reviews = lint(text, rules)
    if as_json:
        print(
            json.dumps([review.model_dump(include={"profile", "location", "comment"}) for review in reviews], indent=2)
        )
    else:
        print("\n".join(map(str, reviews)) or "No problems.")


@course.command()
@click.argument("kind", type=click.Choice(["research", "writer"]))
@click.option("--root", type=PATH, default=".", help="Every working_dir must be inside this folder.")
@click.option("--port", type=POSITIVE, help="Serve HTTP on 127.0.0.1, in place of stdio.")
@SOURCES
@PROFILE
@IMAGE
def serve(kind: str, root: Path, port: int | None, sources: list[str], profile: str, image: str | None) -> None:
    """Run the research or the writer MCP server."""
    from agentcourse.servers import research_server, writer_server

    server = research_server(root, sources) if kind == "research" else writer_server(root, profile, image or "card")
    if port:
        server.run("streamable-http", host="127.0.0.1", port=port)
    else:
        server.run()


@course.command("eval")
@click.option("--split", type=click.Choice(["train", "dev", "test"]), required=True)
@click.option("--labels", type=PATH, help="A file of your own labels, which replace ours.")
@click.option("--min-f1", type=float, help="Fail if the judge's F1 is below this.")
def eval_(split: str, labels: Path | None, min_f1: float | None) -> None:
    """Run the judge on a split of the labelled posts, and print its metrics."""
    from agentcourse.evals.experiments import compare

    results = compare(get_model(), split, labels)
    print("\n".join(map(str, results)))
    judged = results[-1]
    # A judge that fails every post has a fine F1, so the gate also wants agreement beyond chance.
    if min_f1 is not None and (judged.f1 < min_f1 or judged.kappa <= 0 or judged.unscored):
        raise CourseError(
            f"F1 is {judged.f1:.2f} and kappa {judged.kappa:z.2f}, with {judged.unscored} unscored. "
            f"The gate needs an F1 of {min_f1}, a kappa above 0 and none unscored."
        )


def main(argv: list[str] | None = None) -> int:
    show_progress("stderr")
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        course.main(argv, "course", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (CourseError, OSError) as error:
        print(redact(f"Error: {error}"), file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        print(f"Error: {error}. Install the course with its [notebooks] extra, or run `make start`.", file=sys.stderr)
        return 1
    except click.Abort:
        print("Stopped. What was finished is saved; run the same command to go on.", file=sys.stderr)
        return 130
    finally:
        if total.usage.calls:
            log.info(f"[{total.usage}]")
    return 0


if __name__ == "__main__":
    sys.exit(main())
