"""Rules about what changed in skills, the soul and memory."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from caduceus_report.audit.findings.finding import Finding, Severity, as_one, earliest, revision_marks
from caduceus_report.audit.scope import Scope
from caduceus_report.lineage.diff import step
from caduceus_report.lineage.memory_entries import entries_of
from caduceus_report.model import Action, Actor, FileHistory, Ref, Revision, Skill, one_line
from caduceus_report.wording import words
from caduceus_report.wording.counts import counted
from caduceus_report.wording.phrases import Phrase, Piece, phrase

NEARLY_FULL = 0.9


class _Change(NamedTuple):
    file: FileHistory
    position: int
    revision: Revision


class _User(NamedTuple):
    """A job or a task, which loads the skills that it names."""

    kind: str
    name: str
    skills: list[str]


def _changes_in(files: list[FileHistory]) -> list[_Change]:
    every = (_Change(file, index, revision) for file in files for index, revision in enumerate(file.revisions))
    return [change for change in every if change.revision.is_change]


def _folded(rule: str, changes: list[_Change], skill: Skill | None, say: Callable[[_Change], Phrase]) -> Finding:
    """One finding for them all, told by the latest."""
    latest = max(changes, key=lambda change: (change.revision.moment or 0, change.position))
    times = sum(change.file is latest.file for change in changes)
    files = {id(change.file): change.file for change in changes}
    marks = {identity: revision_marks(file, skill) for identity, file in files.items()}
    return Finding(
        rule,
        Severity.WARNING,
        say(latest) + phrase(f", {times} times in all" if times > 1 else None) + _extent(latest),
        Ref("file", latest.file.path, latest.position),
        at=latest.revision.moment,
        since=earliest(latest.revision),
        marks={marks[id(change.file)][change.position] for change in changes},
    )


def _extent(change: _Change) -> Phrase:
    """How many lines came and went, and the first of them."""
    if not (diff := step(change.file.revisions, change.position)):
        return []
    counts = phrase(Piece(f" +{diff.added}", "added"), Piece(f" −{diff.removed}", "removed"))
    is_edit = change.position > 0 and not change.revision.is_gone
    if is_edit and (line := diff.first_change()):
        return [*counts, Piece(f" {line.sign} {one_line(line.text, 48)}", "quote")]
    return counts


def skill_changes(scope: Scope) -> Iterator[Finding]:
    for skill in scope.profile.skills:
        changes = _changes_in([skill.main] if skill.is_gone else skill.files)
        if skill.is_gone:  # its removal is told as vanishing
            changes = [change for change in changes if not change.revision.is_gone]
        if unattended := [change for change in changes if change.revision.unattended]:
            yield _folded("unattended", unattended, skill, partial(_say_unattended, skill))
        if unexplained := [change for change in changes if change.revision.actor is Actor.UNKNOWN]:
            yield _folded("unexplained", unexplained, skill, partial(_say_unexplained, skill))


def _say_unattended(skill: Skill, change: _Change) -> Phrase:
    revision = change.revision
    who = "An unattended run" if revision.actor is Actor.AGENT else words.ACTORS[revision.actor].capitalize()
    if revision.is_gone:
        verb = "removed"
    elif revision.action is Action.CREATED:
        verb = "created"
    else:
        verb = "changed"
    return phrase(f"{who} {verb} ", _name(change.file, skill))


def _say_unexplained(skill: Skill, change: _Change) -> Phrase:
    if change.revision.is_gone:
        verb = "was removed"
    elif change.position == 0 and change.revision.between_snapshots:
        verb = "appeared"
    else:
        verb = "changed"
    return phrase(_name(change.file, skill), f" {verb} and no record says why")


def _name(file: FileHistory, skill: Skill | None = None) -> Piece:
    return Piece(words.file_name(file, skill), "code")


def _by(revision: Revision) -> str:
    return "and no record says why" if revision.actor is Actor.UNKNOWN else f"by {words.ACTORS[revision.actor]}"


def vanished_skills(scope: Scope) -> Iterator[Finding]:
    users = list(_users(scope))
    living = {alias for skill in scope.profile.skills if not skill.is_gone for alias in skill.aliases}
    found_missing = defaultdict(list)
    for skill in scope.profile.skills:
        if skill.is_gone and skill.main.revisions:
            dead_names = set(skill.aliases) - living
            needy = [user for user in users if dead_names.intersection(user.skills)]
            finding = _vanished(skill, needy)
            if skill.main.revisions[-1].actor is Actor.UNKNOWN and not needy:
                found_missing[finding.at].append(finding)
            else:
                yield finding
    for together in found_missing.values():
        names = Piece(f" {words.listed([finding.text[0].text for finding in together])}", "quote")
        yield from as_one(together, phrase(f"{len(together):,} skills are gone and no record says why", names))


def _users(scope: Scope) -> Iterator[_User]:
    """What has yet to run with this profile's skills."""
    for job in scope.profile.jobs:
        if job.state not in ("gone", "completed"):
            yield _User("job", job.name, job.skills)
    other_profiles = {profile.name for profile in scope.snapshot.profiles} - {scope.profile.name}
    for board, task in scope.tasks:
        if task.is_open and not board.archived and task.assignee not in other_profiles:
            yield _User("task", task.name, task.skills)


def _vanished(skill: Skill, needy: list[_User]) -> Finding:
    last = skill.main.revisions[-1]
    text = phrase(Piece(skill.folder_name, "code"), f" was {skill.status}")
    if needy:
        first, *others = needy
        ending = f" and {len(others)} more still name it" if others else " still names it"
        text += phrase(f", and the {first.kind} ", Piece(first.name, "name"), ending)
    elif last.absorbed_into:
        text += phrase(" and absorbed into ", Piece(last.absorbed_into, "code"))
    else:
        text += phrase(f" {_by(last)}")
    return Finding(
        "vanished",
        Severity.FAULT if needy else Severity.WARNING,
        text,
        Ref("file", skill.main.path, len(skill.main.revisions) - 1),
        at=last.moment,
        since=earliest(last),
        lasts=bool(needy),
        marks={revision_marks(skill.main, skill)[-1], *((skill.folder_name, user.kind, user.name) for user in needy)},
    )


def soul_changes(scope: Scope) -> Iterator[Finding]:
    def say(change: _Change) -> Phrase:
        verb = "deleted" if change.revision.is_gone else "changed"
        return phrase(f"The soul was {verb} {_by(change.revision)}")

    if (soul := scope.profile.soul) and (changes := _changes_in([soul.file])):
        yield _folded("soul", changes, None, say)


def lost_memories(scope: Scope) -> Iterator[Finding]:
    for memory in scope.profile.memories:
        revisions = memory.file.revisions
        entries = entries_of(revisions)
        kept = {entry.text for entry in entries if entry.vanished is None}
        lost = [e for e in entries if e.vanished is not None and not e.replaced_by and e.text not in kept]
        if not lost:
            continue
        recent = [entry for entry in lost if scope.is_recent(revisions[entry.vanished or 0].moment)]
        count = counted(len(recent or lost), "entry", "entries")
        latest = lost[0]
        revision = revisions[latest.vanished or 0]
        yield Finding(
            "forgotten",
            Severity.WARNING,
            phrase(_name(memory.file), f" lost {count}", Piece(f" {one_line(latest.text, 70)}", "quote")),
            Ref("file", memory.file.path, latest.vanished),
            at=revision.moment,
            since=earliest(revision),
            marks={entry.text for entry in lost},
        )


def full_memories(scope: Scope) -> Iterator[Finding]:
    for memory in scope.profile.memories:
        if (share := memory.share_used or 0) >= NEARLY_FULL:
            text = phrase(_name(memory.file), f" is {share:.0%} full, so the agent must forget in order to learn")
            yield Finding("full", Severity.NOTICE, text, Ref("view", "memory"), lasts=True, marks={memory.target})
