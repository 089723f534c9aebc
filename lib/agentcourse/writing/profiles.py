"""A profile says how to write. It is a folder of Markdown files, with example posts in `examples/`."""

from dataclasses import dataclass
from pathlib import Path

from agentcourse.errors import CourseError
from agentcourse.files import ROOT, read_text
from agentcourse.writing.rules import Rules, read_rules

PROFILES = ROOT / "profiles"


@dataclass(frozen=True)
class Profile:
    files: dict[str, str]  # structure, terminology, character, branding, and any others
    examples: list[str]
    rules: Rules

    @property
    def manner(self) -> str:
        """How to write any one paragraph. Shown the structure as well, a model makes each paragraph a whole post."""
        return "\n\n".join(text for name, text in self.files.items() if name not in ("branding", "structure"))

    @property
    def voice(self) -> str:
        """The manner, less the terminology: code checks that, and its lists are long."""
        return self.manner.replace(self.files.get("terminology", ""), "").strip()

    @property
    def shown_examples(self) -> str:
        shown = "".join(f"\n\n<example>\n{each}\n</example>" for each in self.examples)
        about = "\n\n# Examples\n\nThese are on other topics. Take their style, and none of their words."
        return f"{about}{shown}" * bool(shown)

    @property
    def instructions(self) -> str:
        """Branding is for the image, so the writer does not pay for it."""
        return "\n\n".join(text for name, text in self.files.items() if name != "branding")


def load_profile(name: str | Path = "linkedin") -> Profile:
    """A bundled profile by name, or a folder by its path."""
    bundled = sorted(folder.name for folder in PROFILES.iterdir())
    folder = (
        PROFILES / str(name).lower() if isinstance(name, str) and name.lower() in bundled else Path(name).expanduser()
    )
    files, own = _read(folder), Path(name).resolve()
    if isinstance(name, str) and own != folder.resolve() and _read(own).keys() & {"structure", "terminology"}:
        raise CourseError(f"{name} names both a bundled profile and a folder here. For the folder, write ./{name}.")
    if not files:
        raise CourseError(f"{name} is not a profile. Use {' or '.join(bundled)}, or a folder of Markdown files.")
    rules = Rules()
    for part, text in files.items():
        if not text:
            raise CourseError(f"{part}.md in {folder} is empty. Write it, or delete it.")
        rules = read_rules(text, rules, f"{part}.md")
    return Profile(files, list(_read(folder / "examples").values()), rules)


def _read(folder: Path) -> dict[str, str]:
    paths = sorted(folder.glob("[!.]*"), key=lambda path: path.name.lower())
    return {path.stem.lower(): read_text(path).strip() for path in paths if path.suffix.lower() in (".md", ".txt")}
