"""Skills, in the public Agent Skills format. The model sees a menu, and loads a recipe when it needs one."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from agentcourse.agent.middleware import CallModel, Middleware, with_instructions
from agentcourse.agent.run import Run
from agentcourse.agent.tool import tool
from agentcourse.agent.workspace import Workspace
from agentcourse.errors import CourseError
from agentcourse.files import read_text
from agentcourse.models.messages import Message, Request
from agentcourse.plumbing.settings import log


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    instructions: str
    folder: Path


def read_skill(path: Path) -> Skill:
    import yaml

    parts = re.fullmatch(r"\s*---[ \t]*\n(.*?)\n\s*---[ \t]*(?:\n(.*))?", read_text(path), re.DOTALL)
    if not parts:
        raise CourseError("it must begin with a header between two --- lines")
    try:
        header = yaml.safe_load(parts[1])
    except yaml.YAMLError as error:
        raise CourseError(f"its header is not valid YAML: {' '.join(str(error).split())}") from None
    fields = {str(key).lower(): value for key, value in header.items()} if isinstance(header, dict) else {}
    if not all(isinstance(fields.get(key), str) and fields[key].strip() for key in ("name", "description")):
        raise CourseError("its header needs a name and a description")
    return Skill(fields["name"].strip(), " ".join(fields["description"].split()), (parts[2] or "").strip(), path.parent)


class Skills(Middleware):
    """Loads each `folder/<name>/SKILL.md`. A broken one is left out, logged, and listed in `problems`."""

    def __init__(self, folder: str | Path) -> None:
        root = Path(folder).expanduser().resolve()
        if not root.is_dir():
            raise CourseError(f"The skills folder {folder} does not exist.")
        self.skills: dict[str, Skill] = {}
        self.problems: list[str] = []
        folders = [root] if (root / "SKILL.md").exists() else sorted(each for each in root.iterdir() if each.is_dir())
        for each in (each for each in folders if not each.name.startswith(".")):
            try:
                file = next((path for path in each.iterdir() if path.name.lower() == "skill.md"), None)
                if not file:
                    raise CourseError("it has no SKILL.md")
                skill = read_skill(file)
                if self.skills.setdefault(skill.name, skill) is not skill:
                    raise CourseError(f"another skill is already called {skill.name}")
            except CourseError as error:
                self.problems.append(f"The skill in {each.name}/ was not loaded: {error}.")
                log.warning(self.problems[-1])

        def load_skill(name: str) -> str:
            """Load a skill's instructions before you do its job."""
            return self.skills[name].instructions

        def read_skill_file(name: str, path: str, page: int = 1) -> str:
            """Read a file that a skill's instructions mention."""
            return Workspace(self.skills[name].folder).read_file(path, page)

        has_files = any(len(list(skill.folder.glob("[!.]*"))) > 1 for skill in self.skills.values())
        offered: list[Any] = [load_skill, read_skill_file] if has_files else [load_skill] if self.skills else []
        for function in offered:
            function.__annotations__["name"] = Literal[tuple(self.skills)]
        self.tools = [replace(tool(function), repeatable=True) for function in offered]

    def menu(self) -> str:
        lines = [f"- {skill.name}: {skill.description}" for skill in self.skills.values()]
        return "\n".join(["When a request fits one of these skills, call load_skill first, then follow it.", *lines])

    def around_model(self, run: Run, request: Request, call_model: CallModel) -> Message:
        return call_model(with_instructions(request, self.menu()) if self.skills else request)
