"""The tracked files of a profile by the names that users call them."""

from caduceus_report.audit.lookup import find_skill
from caduceus_report.errors import CaduceusError
from caduceus_report.model import (
    FileKind,
    Presence,
    Profile,
    Revision,
    Status,
    Tool,
    TrackedFile,
    revision_index,
    revision_label,
)
from caduceus_report.model.definition import SETTINGS_PATH
from caduceus_report.wording import problems

_MOST_LISTED = 20
_DOCUMENTS = {"soul": "SOUL.md", "memory": "memories/MEMORY.md", "user": "memories/USER.md"}


def status_of_file(named: TrackedFile) -> Status:
    """Give a skill's files its status, and any other file the nearest word."""
    if named.skill:
        return named.skill.status
    changes = named.file.changes
    if named.file.presence is Presence.ABSENT:
        return Status.DELETED
    if not changes:
        return Status.UNTOUCHED if named.file.baseline else Status.LOCAL
    by_tool = [revision.tool in (Tool.MEMORY, Tool.CRONJOB) for revision in changes]
    if all(by_tool):
        return Status.PATCHED
    return Status.PATCHED_AND_DRIFTED if any(by_tool) else Status.DRIFTED


def files_named(profile: Profile, name: str) -> list[TrackedFile]:
    """Find one file, or all the files of a skill with SKILL.md first."""
    name = name.replace("\\", "/")
    path = next((path for word, path in _DOCUMENTS.items() if name in (word, path.rpartition("/")[2])), name)
    everything = list(profile.files())
    if exact := [named for named in everything if named.file.path == path]:
        return exact
    if not any(name.rstrip("/") in skill.aliases for skill in profile.skills):
        if path in _DOCUMENTS.values():
            raise CaduceusError(f"the profile '{profile.name}' has no {path}, and no record of one")
        if setup := _setup_named(everything, name.rstrip("/")):
            return setup
    within = [
        named
        for named in everything
        if named.skill and any(name == f"{alias}/{named.skill.relative(named.file)}" for alias in named.skill.aliases)
    ]
    if len(within) > 1:
        raise CaduceusError(f"'{name}' could be any of: {', '.join(named.file.path for named in within)}")
    if within:
        return within
    skill = find_skill([profile], name, [named.name for named in everything if named.setup])[1]
    return [TrackedFile(file, FileKind.SKILL, skill) for file in skill.files]


def _setup_named(everything: list[TrackedFile], name: str) -> list[TrackedFile]:
    """Find the settings, a job by its name or id, a script by its file's name, or a plugin's or hook's files."""
    found: dict[str, list[TrackedFile]] = {}
    for named in everything:
        if setup := named.setup:
            path = named.file.path
            if name == setup.owner or path.startswith(f"{name}/"):
                found.setdefault(f"{setup.kind} {setup.owner}", []).append(named)
            elif name == setup.title or path.endswith(f"/{name}") or (name, path) == ("settings", SETTINGS_PATH):
                found[path] = [named]
    if len(found) > 1:
        raise CaduceusError(f"'{name}' could be any of: {', '.join(own[0].file.path for own in found.values())}")
    return next(iter(found.values()), [])


def revision_with_text(named: TrackedFile, label: str | None) -> tuple[str, Revision]:
    """Find a revision by its label; with none, the last whose text is known."""
    revisions = named.file.revisions
    with_text = [revision_label(i) for i, revision in enumerate(revisions) if revision.text is not None]
    if not with_text and any(revision.binary for revision in revisions):
        raise CaduceusError(f"{named.name} is not text; `restore` writes its bytes")
    if not with_text:
        why = f": {problems.cause(named.file.problem)}" if named.file.problem else ""
        raise CaduceusError(f"no text of {named.file.path} is known{why}")
    listed = ", ".join(with_text) if len(with_text) <= _MOST_LISTED else f"{with_text[0]} to {with_text[-1]}"
    choices = f"these have a text: {listed}"
    if label is not None and label.upper() == "NOW" and named.file.presence is not Presence.PRESENT:
        raise CaduceusError(f"{named.name} cannot be read from the disk now; {choices}")
    wanted = with_text[-1] if label is None or label.upper() == "NOW" else label
    if (index := revision_index(wanted)) is None or index >= len(revisions):
        raise CaduceusError(f"{named.name} has no revision '{label}'; {choices}")
    if revisions[index].text is None:
        why = f"is where it was {revisions[index].action}" if revisions[index].is_gone else "has no text on record"
        raise CaduceusError(f"{named.name} {revision_label(index)} {why}; {choices}")
    return revision_label(index), revisions[index]
