"""One master gives two notebooks: the learner's and the solution. docs/writing-a-lesson.md lists the marks."""

import inspect
import pkgutil
import re
import textwrap
from pathlib import Path
from typing import Any

import jupytext
import nbformat

from agentcourse.errors import CourseError
from agentcourse.files import ROOT, read_text
from agentcourse.models.messages import digest

MASTERS = ROOT / "solutions" / "source"
VARIANTS = {"also-right", "wrong"}  # answers that only test a check
ANSWER = re.compile(r"^( *)# ANSWER(?:: (.+))?\n((?:.*\n)*?) *# END$\n?", re.MULTILINE)
CLOSING = "from agentcourse.teaching import progress\n\nprogress()"
INSTALL = 'import importlib.util\n\nif not importlib.util.find_spec("agentcourse"):  # {}\n\n'
FROM_REPOSITORY = 'only on a fresh machine, such as Colab\n    %pip install --quiet "git+{}"'
FROM_WHEEL = """Colab only. On your own machine, run `make start`.
    importlib.import_module("google.colab.files").upload()  # the file that `make wheel` builds
    %pip install --quiet agent_course-*-any.whl"""


def masters(only: str = "") -> list[Path]:
    if not MASTERS.is_dir():
        raise CourseError("This command needs a checkout: an installed course has no solutions/source/.")
    found = [path for path in sorted(MASTERS.rglob("*.py")) if relative(path).as_posix().startswith(only)]
    if not found:
        raise CourseError(f"No master in solutions/source starts with {only!r}. Try 02, workshop or take_home/1.")
    return found


def relative(master: Path) -> Path:
    return master.relative_to(MASTERS).with_suffix(".ipynb")


def tags(cell: Any) -> set[str]:
    return set(cell.metadata.get("tags", []))


def read_cells(master: Path) -> list[Any]:
    """The master's cells. `Include: 02 loop` borrows the cells that lesson 02 tags `loop`."""
    cells = []
    for cell in jupytext.reads(read_text(master), fmt="py:percent").cells:
        if borrowed := re.fullmatch(r"Include: (\S+) (\S+)", cell.source.strip()):
            found = [each for each in read_cells(masters(borrowed[1])[0]) if borrowed[2] in tags(each)]
            if not found:
                raise CourseError(f"{master.name}: lesson {borrowed[1]} has no cell tagged {borrowed[2]}.")
            cells += found
        else:
            cells.append(cell)
    return cells


def notebook(master: Path, solution: bool, repo: str = "") -> Any:
    cells: list[Any] = []
    written = [cell for cell in read_cells(master) if not tags(cell) & VARIANTS]
    edition = digest([_stubbed(cell.source) for cell in written if cell.cell_type == "code"])[:6]
    for cell in [*written, nbformat.v4.new_code_cell(CLOSING, metadata={"tags": ["varies", "closing"]})]:
        if "solution" in tags(cell) and not solution:
            continue
        if cell.cell_type == "markdown":
            made = nbformat.v4.new_markdown_cell(_prose(cell.source))
        else:
            made = nbformat.v4.new_code_cell(answered(cell.source) if solution else _stubbed(cell.source))
        if "setup" in tags(cell):
            install = INSTALL.format(FROM_REPOSITORY.format(repo) if repo else FROM_WHEEL)
            made.source = install + re.sub(r'(setup\("\w+")\)', rf'\1, edition="{edition}")', made.source)
        if "diagram" in tags(cell):
            made.source = f"# The code that draws this figure\n{made.source}"
            made.metadata.update(jupyter={"source_hidden": True}, cellView="form")  # the second is for Colab
        kept = tags(cell) & {"diagram", "widget", "nbval-skip"}
        if tags(cell) & {"widget", "varies", "setup"}:
            kept.add("nbval-ignore-output")
        if kept:
            made.metadata.tags = sorted(kept)
        if master.stem == "workshop":
            made.metadata.slideshow = {"slide_type": _slide_type(cell, cells[-1] if cells else cell)}
        made.id = f"cell-{len(cells)}"
        cells.append(made)
    if github := re.fullmatch(r"https://github\.com/(.+?)(?:\.git)?/?(?:@(.+))?", repo):
        path = f"{'solutions' if solution else 'notebooks'}/{relative(master).as_posix()}"
        badge = "![Open in Colab](https://colab.research.google.com/assets/colab-badge.svg)"
        place = f"{github[1]}/blob/{github[2] or 'main'}/{path}"
        cells[0].source += f"\n\n[{badge}](https://colab.research.google.com/github/{place})"
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    return nbformat.v4.new_notebook(cells=cells, metadata=metadata)


def _slide_type(cell: Any, previous: Any) -> str:
    """Code shares a slide with the words above it. An answer waits for a key press."""
    if tags(cell) & {"setup", "closing"}:
        return "skip"
    if "solution" in tags(cell) or ANSWER.search(cell.source):
        return "fragment"
    if cell.cell_type == "markdown":
        return "slide" if cell.source.startswith("#") else "subslide"
    return "-" if previous.cell_type == "markdown" else "subslide"


def answered(code: str) -> str:
    return re.sub(r"\n{4,}", "\n\n\n", ANSWER.sub(r"\3", code)).rstrip()


def _stubbed(code: str) -> str:
    def stub(match: re.Match[str]) -> str:
        lines = len([line for line in match[3].splitlines() if line.strip()])
        return f"{match[1]}{match[2] or 'todo()'}  # your answer: about {lines} line{'s' * (lines > 1)}\n"

    return ANSWER.sub(stub, code).rstrip()


def _prose(text: str) -> str:
    def source(match: re.Match[str]) -> str:
        code = textwrap.dedent(inspect.getsource(pkgutil.resolve_name(match[1]))).rstrip()
        return f"```python\n{code}\n```"

    folded = r"<details><summary>\1</summary>\n\n\2\n\n</details>\n"
    text = re.sub(r"^(Hint(?: \d)?|Answer): (.+)$", folded, text, flags=re.MULTILINE)
    text = re.sub(r"</details>\s+(?=\*\*)", "</details><br>\n\n", text)  # room before the next question
    return re.sub(r"^Source: (\S+)$", source, text, flags=re.MULTILINE).strip()
