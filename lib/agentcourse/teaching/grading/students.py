"""Sort the files by student. A platform's id or the roster can join files; a likeness never does."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from agentcourse.teaching.grading.download import File
from agentcourse.teaching.grading.names import Claim, claims, trail, without_work
from agentcourse.teaching.grading.roster import Person, Roster, words


@dataclass
class Owner:
    name: str
    ids: dict[str, str]
    files: list[File] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    late: bool = False


def owners(files: list[File], top: str, roster: Roster | None) -> list[Owner]:
    """Everyone who handed something in or is on the roster, each under a name that nobody else has."""
    claimed = claims(files, top)
    _add_other_files(files, claimed, roster)
    people = _on_roster(claimed, roster) if roster else {}
    found: dict[object, Owner] = {each: Owner(each.name, dict(each.ids)) for each in (roster.people if roster else [])}
    for file in files:
        if claim := claimed.get(file.path):
            person = people.get(file.path)
            owner = found.setdefault(person or claim.key, Owner(claim.name, {}))
            owner.ids |= claim.ids
            owner.files.append(file)
            owner.late |= claim.late
            if not person and claim.doubt and claim.doubt not in owner.doubts:
                owner.doubts.append(claim.doubt)
    _tell_apart(list(found.values()))
    return sorted(found.values(), key=lambda owner: (words(owner.name), owner.name))


def _add_other_files(files: list[File], claimed: dict[str, Claim], roster: Roster | None) -> None:
    """A PDF or a helper script belongs to the student whose folder it is in, or whom the roster knows by its path."""
    folders = {claim.folder: claim for claim in claimed.values() if claim.folder}
    for file in files:
        if file.kind == "other" and file.path not in claimed:
            names = trail(file.path)
            if claim := next((folders[folder] for _, folder in names if folder in folders), None):
                claimed[file.path] = claim
            elif known := [name for name, _ in names if roster and _called(name, roster)]:
                claimed[file.path] = Claim((file.path,), known[0], spellings=known)


def _called(name: str, roster: Roster) -> set[Person]:
    return roster.called(name) or roster.called(without_work(name))


def _on_roster(claimed: dict[str, Claim], roster: Roster) -> dict[str, Person]:
    """Who each file is from, where exactly one person fits. Any other claim is given a doubt."""
    found = {}
    for path, claim in claimed.items():
        by_id = {each for kind, value in claim.ids.items() for each in roster.with_id(kind, value)}
        fits = set(roster.with_id("alias", path)) or by_id
        if not fits:
            # An account's name counts only as it stands, and not for someone whom the roster gives another account.
            names = [*claim.spellings, *(claim.ids[kind] for kind in ("login", "github") if kind in claim.ids)]
            named = [roster.called(name) if claim.ids else _called(name, roster) for name in names]
            fits = {each for people in named for each in people if each.ids.keys().isdisjoint(claim.ids)}
        if len(fits) == 1:
            found[path] = fits.pop()
        elif fits:
            claim.doubt = f"It fits {len(fits)} people on the roster: {', '.join(sorted(each.name for each in fits))}."
        else:
            claim.doubt = "Nobody on the roster has this name or id."
    accounts: dict[tuple[Person, str], set[str]] = defaultdict(set)
    for path, person in found.items():
        for kind, value in claimed[path].ids.items():
            accounts[person, kind].add(value)
    for path, person in list(found.items()):
        if any(len(accounts[person, kind]) > 1 for kind in claimed[path].ids):
            claimed[path].doubt = f"Several accounts fit {person.name} on the roster."
            del found[path]
    return found


def _tell_apart(found: list[Owner]) -> None:
    names = Counter(owner.name.casefold() for owner in found)
    for owner in found:
        if names[owner.name.casefold()] > 1:
            ids = [value for kind, value in owner.ids.items() if kind != "section"]
            owner.name += f" ({next(iter(ids + [file.path for file in owner.files]), 'on the roster')})"
            if owner.files and not ids and not owner.doubts:
                owner.doubts.append("Another row has the same name. They may be one student.")
    seen: Counter[str] = Counter()
    for owner in found:
        seen[key := owner.name.casefold()] += 1
        owner.name += f" {seen[key]}" * (seen[key] > 1)
