"""The class list: an export from a learning platform, or a sheet that someone typed."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from agentcourse.errors import CourseError
from agentcourse.teaching.grading.spreadsheets import label, read_csv

HEADINGS = {
    "name": ("name", "fullname", "student", "studentname"),
    "first": ("firstname", "givenname", "forename", "first"),
    "last": ("lastname", "surname", "familyname", "last"),
    "email": ("email", "emailaddress", "mail"),
    "login": ("username", "login", "sisloginid", "loginid", "netid"),
    "github": ("githubusername", "github"),
    "number": ("sisuserid", "studentid", "studentnumber", "idnumber", "userid", "id"),
    "identifier": ("identifier", "rosteridentifier"),
    "section": ("section",),
    "alias": ("alias", "file", "folder"),
}


@dataclass(eq=False)
class Person:
    name: str
    ids: dict[str, str] = field(default_factory=dict)  # canvas, moodle, and the roster's columns under our names


def words(text: str) -> list[str]:
    """Without case and accents, which file names often lose."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each))
    return re.findall(r"[^\W\d_]+|\d+", plain)


class Roster:
    def __init__(self, people: list[Person]) -> None:
        self.people = people
        self._by_id: dict[tuple[str, str], set[Person]] = defaultdict(set)
        self._by_name: dict[str, set[Person]] = defaultdict(set)
        for person in people:
            for kind, value in person.ids.items():
                self._by_id[kind, value.casefold()].add(person)
                if kind not in ("section", "canvas", "moodle"):
                    for spelling in (value, value.partition("@")[0]):
                        self._by_name["".join(words(spelling))].add(person)
            # Given name first or last, with or without spaces: Canvas writes "garciamaria".
            parts = words(person.name)
            for start in range(len(parts)):
                self._by_name["".join(parts[start:] + parts[:start])].add(person)

    def with_id(self, kind: str, value: str) -> set[Person]:
        return self._by_id.get((kind, value.casefold()), set())

    def called(self, name: str) -> set[Person]:
        """Who has this whole name, address, user name or number. A given name alone would be a guess."""
        key = "".join(words(name))
        return self._by_name.get(key, set()) if key else set()


def read_roster(path: Path) -> Roster:
    known = {each for spellings in HEADINGS.values() for each in spellings}
    advice = "Give it a column headed Name, or First name and Last name, or Email, or Username."
    headings, rows = read_csv(path, known, advice)
    labels = [label(heading) for heading in headings]
    is_canvas = "sisloginid" in labels or any(row[0] == "Points Possible" for row in rows.values())
    people: dict[str, Person] = {}
    for number, row in rows.items():
        cells = {key: " ".join(value.split()) for key, value in zip(labels, row, strict=True)}
        ids = {kind: next(filter(None, map(cells.get, spellings)), "") for kind, spellings in HEADINGS.items()}
        if is_canvas:
            if row[0] in ("", "Points Possible", "Student, Test"):
                continue
            ids.update(canvas=cells.get("id", ""), number=cells.get("sisuserid", ""))
        if found := re.fullmatch(r"Participant ?(\d+)", ids["identifier"]):
            ids.update(moodle=found[1], identifier="")
        whole, first, last = ids.pop("name"), ids.pop("first"), ids.pop("last")
        name = _name(whole, first, last)
        name = name or ids["identifier"] or ids["email"] or ids["login"] or ids["github"] or ids["number"]
        if not name:
            raise CourseError(f"Row {number} of {path} names nobody. {advice}")
        person = Person(name, {kind: value for kind, value in ids.items() if value})
        # A row that is repeated with its ids is one person. Two bare names may be two people.
        identity = [value for kind, value in person.ids.items() if kind != "section"]
        people.setdefault(repr([name, identity or number]), person)
    if not people:
        raise CourseError(f"{path} has headings, and nobody below them.")
    return Roster(list(people.values()))


def _name(whole: str, first: str, last: str) -> str:
    """Beside a column for one half of a name, "Name" may head the other half."""
    if not (first and last) and set(words(first + last)) <= set(words(whole)):
        return whole
    return f"{first or whole} {last or whole}".strip()
