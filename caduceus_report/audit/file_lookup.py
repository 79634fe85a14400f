"""The tracked files of a profile by the names that users call them, and their histories as `log --json` gives them."""

import re

from caduceus_report.audit.lookup import find_skill
from caduceus_report.errors import CaduceusError
from caduceus_report.lineage.diff import step
from caduceus_report.model import (
    FileKind,
    Presence,
    Profile,
    Revision,
    Status,
    Tool,
    TrackedFile,
    revision_label,
)
from caduceus_report.wording import hints, problems

_MOST_LISTED = 20
_DOCUMENTS = {"soul": "SOUL.md", "memory": "memories/MEMORY.md", "user": "memories/USER.md"}


def status_of_file(named: TrackedFile) -> Status:
    """A skill's files have its status. The soul and memory get the nearest word."""
    if named.skill:
        return named.skill.status
    changes = named.file.changes
    if named.file.presence is Presence.ABSENT:
        return Status.DELETED
    if not changes:
        return Status.UNTOUCHED if named.file.baseline else Status.LOCAL
    by_tool = [revision.tool is Tool.MEMORY for revision in changes]
    if all(by_tool):
        return Status.PATCHED
    return Status.PATCHED_AND_DRIFTED if any(by_tool) else Status.DRIFTED


def files_named(profile: Profile, name: str) -> list[TrackedFile]:
    """One file, or all the files of a skill with SKILL.md first."""
    name = name.replace("\\", "/")
    path = next((path for word, path in _DOCUMENTS.items() if name in (word, path.rpartition("/")[2])), name)
    everything = list(profile.files())
    if exact := [named for named in everything if named.file.path == path]:
        return exact
    if path in _DOCUMENTS.values() and not any(name in skill.aliases for skill in profile.skills):
        raise CaduceusError(f"the profile '{profile.name}' has no {path}, and no record of one")
    within = [
        named
        for named in everything
        if named.skill and any(name == f"{alias}/{named.skill.relative(named.file)}" for alias in named.skill.aliases)
    ]
    if len(within) > 1:
        raise CaduceusError(f"'{name}' could be any of: {', '.join(named.file.path for named in within)}")
    if within:
        return within
    skill = find_skill([profile], name)[1]
    return [TrackedFile(file, FileKind.SKILL, skill) for file in skill.files]


def revision_with_text(named: TrackedFile, label: str | None) -> tuple[str, Revision]:
    """With no label, the last text known."""
    revisions = named.file.revisions
    with_text = [revision_label(i) for i, revision in enumerate(revisions) if revision.text is not None]
    if not with_text:
        why = f": {problems.cause(named.file.problem)}" if named.file.problem else ""
        raise CaduceusError(f"no text of {named.file.path} is known{why}")
    listed = ", ".join(with_text) if len(with_text) <= _MOST_LISTED else f"{with_text[0]} to {with_text[-1]}"
    choices = f"these have a text: {listed}"
    if label is not None and label.upper() == "NOW" and named.file.presence is not Presence.PRESENT:
        raise CaduceusError(f"{named.name} cannot be read from the disk now; {choices}")
    wanted = with_text[-1] if label is None or label.upper() == "NOW" else label
    number = re.fullmatch(r"[#Vv]?(\d{1,9})", wanted)
    if not number or (index := int(number[1])) >= len(revisions):
        raise CaduceusError(f"{named.name} has no revision '{label}'; {choices}")
    if revisions[index].text is None:
        why = f"is where it was {revisions[index].action}" if revisions[index].is_gone else "has no text on record"
        raise CaduceusError(f"{named.name} {revision_label(index)} {why}; {choices}")
    return revision_label(index), revisions[index]


def as_json(named: TrackedFile, with_diffs: bool) -> dict[str, object]:
    file, skill = named.file, named.skill
    return {
        "path": file.path,
        "status": status_of_file(named),
        "skill": skill and skill.path,
        "on_disk": file.presence is not Presence.ABSENT,
        "revisions": [_revision(file.revisions, index, with_diffs) for index in range(len(file.revisions))],
        "attempts": [
            {
                "action": attempt.action,
                "outcome": attempt.setback,
                "at": attempt.at,
                "actor": attempt.actor,
                "session_id": attempt.place and attempt.place.session_id,
                "rationale": attempt.rationale and attempt.rationale.text,
                "error": attempt.error or None,
            }
            for attempt in file.attempts
        ],
    }


def _revision(revisions: list[Revision], index: int, with_diffs: bool) -> dict[str, object]:
    revision, diff = revisions[index], step(revisions, index)
    fields: dict[str, object] = {
        "label": revision_label(index),
        "sha256": revision.sha256,
        "certainty": revision.certainty,
        "actor": revision.actor,
        "session_id": revision.place and revision.place.session_id,
        "rationale": revision.rationale and revision.rationale.text,
        "rationale_source": revision.rationale and revision.rationale.voice,
        "action": revision.action,
        "tool": revision.tool,
        "at": revision.at,
        "since": revision.since,
        "is_dated": revision.is_dated,
        "inferred": revision.inferred,
        "unattended": revision.unattended,
        "approved": revision.approved,
        "proofs": revision.proofs,
        "masked": revision.masked,
        "absorbed_into": revision.absorbed_into or None,
        "added": diff and diff.added,
        "removed": diff and diff.removed,
        "hints": [
            {"kind": hint.kind, "text": hints.hint(hint), "detail": hint.detail or None, "at": hint.at}
            for hint in revision.hints
        ],
    }
    return fields | ({"diff": diff and diff.unified()} if with_diffs else {})
