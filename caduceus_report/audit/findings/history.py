"""Rules about what changed in skills, the soul and memory."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from caduceus_report.audit.findings.finding import Finding, as_one, earliest, occurrences_in
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.severity import Severity
from caduceus_report.lineage.diff import step
from caduceus_report.lineage.memory_entries import entries_of
from caduceus_report.model import Action, Actor, FileKind, Ref, Revision, Skill, TrackedFile, one_line
from caduceus_report.wording import findings as say
from caduceus_report.wording.phrases import Phrase, Piece, phrase

NEARLY_FULL = 0.9


class _Change(NamedTuple):
    tracked: TrackedFile
    position: int
    revision: Revision


class _User(NamedTuple):
    """A job or a task, which loads the skills that it names."""

    id: str
    name: str
    skills: list[str]
    is_job: bool


def _changes_in(tracked: TrackedFile) -> list[_Change]:
    """List a file's changes, but for those that put an earlier text back."""
    every = (_Change(tracked, index, revision) for index, revision in enumerate(tracked.file.revisions))
    return [change for change in every if change.revision.is_change and change.revision.action is not Action.RESTORED]


def _folded(rule: str, changes: list[_Change]) -> Finding:
    """Make one finding of several changes, told by the latest."""
    tracked, position, revision = max(changes, key=lambda change: (change.revision.moment or 0, change.position))
    times = sum(change.tracked is tracked for change in changes)
    files = {change.tracked.name: change.tracked for change in changes}
    occurrences = {name: occurrences_in(file) for name, file in files.items()}
    return Finding(
        rule,
        Severity.NOTICE,
        say.repeated(say.change(tracked.name, revision, position == 0), times) + _extent(tracked, position),
        Ref("file", tracked.file.path, position),
        at=revision.moment,
        since=earliest(revision),
        is_change=True,
        occurrences={occurrences[change.tracked.name][change.position] for change in changes},
    )


def _extent(tracked: TrackedFile, position: int) -> Phrase:
    """Say how many lines came and went, and quote the first of them."""
    revisions = tracked.file.revisions
    if not (diff := step(revisions, position)):
        return []
    counts = phrase(Piece(f" +{diff.added}", "added"), Piece(f" −{diff.removed}", "removed"))
    if position > 0 and not revisions[position].is_gone and (line := diff.first_change()):
        return [*counts, Piece(f" {line.sign} {one_line(line.text, 48)}", "quote")]
    return counts


def skill_changes(scope: Scope) -> Iterator[Finding]:
    for skill in scope.profile.skills:
        files = [skill.main] if skill.is_gone else skill.files
        changes = [change for file in files for change in _changes_in(TrackedFile(file, FileKind.SKILL, skill))]
        if skill.is_gone:  # its removal is told as vanishing
            changes = [change for change in changes if not change.revision.is_gone]
        if unattended := [change for change in changes if change.revision.unattended]:
            yield _folded("unattended", unattended)
        if unexplained := [change for change in changes if change.revision.actor is Actor.UNKNOWN]:
            yield _folded("unexplained", unexplained)


def vanished_skills(scope: Scope) -> Iterator[Finding]:
    users = list(_users(scope))
    living = {alias for skill in scope.profile.skills if not skill.is_gone for alias in skill.aliases}
    found_missing: dict[float | None, list[Skill]] = defaultdict(list)
    for skill in scope.profile.skills:
        if skill.is_gone and skill.main.revisions:
            dead_names, last = set(skill.aliases) - living, skill.main.revisions[-1]
            needy = [user for user in users if dead_names.intersection(user.skills)]
            if last.actor is Actor.UNKNOWN and not needy:
                found_missing[last.moment].append(skill)
            else:
                yield _vanished(skill, needy)
    for together in found_missing.values():
        text = say.skills_gone([skill.folder_name for skill in together])
        yield from as_one([_vanished(skill, []) for skill in together], text)


def _users(scope: Scope) -> Iterator[_User]:
    """List what has yet to run with this profile's skills."""
    for job in scope.profile.jobs:
        if job.state not in ("gone", "completed") and not job.only_in_archive:
            yield _User(job.id, job.name, job.skills, is_job=True)
    other_profiles = {profile.name for profile in scope.snapshot.profiles} - {scope.profile.name}
    for board, task in scope.tasks:
        if task.is_open and not (board.archived or task.only_in_archive or task.assignee in other_profiles):
            yield _User(task.id, task.name, task.skills, is_job=False)


def _vanished(skill: Skill, needy: list[_User]) -> Finding:
    name, last = skill.folder_name, skill.main.revisions[-1]
    occurrences: set[object] = {(name, user.id) for user in needy}
    if needy:
        text = say.still_named(name, skill.status, [user.name for user in needy], needy[0].is_job)
    elif last.absorbed_into:
        text = say.absorbed(name, skill.status, last.absorbed_into)
    else:
        text = say.change(name, last)
    return Finding(
        "vanished",
        Severity.FAULT if needy else Severity.NOTICE,
        text,
        Ref("file", skill.main.path, len(skill.main.revisions) - 1),
        at=last.moment,
        since=earliest(last),
        lasts=bool(needy),
        is_change=not needy,
        occurrences=occurrences or {occurrences_in(TrackedFile(skill.main, FileKind.SKILL, skill))[-1]},
    )


def removal_of_profile(scope: Scope) -> Finding:
    """Report a profile that is gone. Nothing says when it went, so it stands at the time when it was last read."""
    name, at = scope.profile.name, scope.profile.read_at
    return Finding("vanished", Severity.WARNING, say.profile_gone(), Ref("view", "sources"), at=at, occurrences={name})


def soul_changes(scope: Scope) -> Iterator[Finding]:
    if (soul := scope.profile.soul) and (changes := _changes_in(TrackedFile(soul.file, FileKind.SOUL))):
        yield _folded("soul", changes)


def lost_memories(scope: Scope) -> Iterator[Finding]:
    for memory in scope.profile.memories:
        revisions = memory.file.revisions
        entries = entries_of(revisions)
        kept = {entry.text for entry in entries if entry.vanished is None}
        lost = [e for e in entries if e.vanished is not None and not e.replaced_by and e.text not in kept]
        if not lost:
            continue
        recent = [entry for entry in lost if scope.is_recent(revisions[entry.vanished or 0].moment)]
        latest = lost[0]
        revision = revisions[latest.vanished or 0]
        yield Finding(
            "forgotten",
            Severity.NOTICE,
            say.entries_lost(TrackedFile(memory.file, FileKind.MEMORY).name, len(recent or lost), latest.text),
            Ref("file", memory.file.path, latest.vanished),
            at=revision.moment,
            since=earliest(revision),
            is_change=True,
            occurrences={entry.text for entry in lost},
        )


def full_memories(scope: Scope) -> Iterator[Finding]:
    for memory in scope.profile.memories:
        if (share := memory.share_used or 0) >= NEARLY_FULL:
            text = say.memory_full(TrackedFile(memory.file, FileKind.MEMORY).name, share)
            yield Finding("full", Severity.NOTICE, text, Ref("view", "memory"), lasts=True, occurrences={memory.target})
