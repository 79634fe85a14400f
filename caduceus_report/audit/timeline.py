"""Everything that happened in a profile, newest first."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from caduceus_report.audit.scope import Scope
from caduceus_report.lineage.memory_entries import entries_of
from caduceus_report.model import (
    Action,
    Actor,
    FileHistory,
    Place,
    Ref,
    Revision,
    RunOutcome,
    Skill,
    one_line,
    task_key,
)
from caduceus_report.wording import words
from caduceus_report.wording.counts import counted
from caduceus_report.wording.phrases import LONGEST_QUOTE, Phrase, Piece, phrase, quoted

EventKind = Literal["session", "skill", "soul", "memory", "task", "cron", "plugin"]
Mark = Literal["", "created", "changed", "failed"]
SELF_CHANGES = ("skill", "soul", "memory")


@dataclass(frozen=True, slots=True)
class Event:
    """`dating` says how the time is known, where it is not simply recorded. `place` is the call behind a change."""

    at: float | None
    kind: EventKind
    text: Phrase
    ref: Ref
    mark: Mark = ""
    dating: str = ""
    place: Place | None = None


def events_of(scope: Scope) -> list[Event]:
    makers = (_sessions, _files, _tasks, _jobs, _plugins)
    events = [event for make in makers for event in make(scope)]
    return sorted(events, key=lambda event: event.at or -1)[::-1]


def _sessions(scope: Scope) -> Iterator[Event]:
    shown_as_runs = {run.session_id for job in scope.profile.jobs for run in job.runs}
    for session in scope.profile.sessions:
        if session.id not in shown_as_runs:
            details = ", ".join(filter(None, (session.source, counted(session.message_count, "message"))))
            text = phrase(Piece(session.name, "name"), Piece(f" {details}", "quote"))
            yield Event(session.started_at, "session", text, Ref("session", session.id))


def _files(scope: Scope) -> Iterator[Event]:
    for file, _, skill, _ in scope.profile.files():
        kind = _kind_of(file, skill, scope)
        memories = _memory_phrases(file) if kind == "memory" else {}
        for index, revision in enumerate(file.revisions):
            if _is_worth_telling(revision, file, skill):
                yield Event(
                    at=revision.moment,
                    kind=kind,
                    text=memories.get(index) or _file_phrase(revision, file, skill),
                    ref=Ref("file", file.path, index),
                    mark=_mark_of(revision, file, skill),
                    dating=_dating(revision),
                    place=revision.place,
                )


def _kind_of(file: FileHistory, skill: Skill | None, scope: Scope) -> EventKind:
    if skill:
        return "skill"
    return "soul" if file is scope.profile.soul_file else "memory"


def _mark_of(revision: Revision, file: FileHistory, skill: Skill | None) -> Mark:
    if revision.action is Action.CREATED and skill and file is skill.main:
        return "created"
    return "changed" if revision.is_change else ""


def _is_worth_telling(revision: Revision, file: FileHistory, skill: Skill | None) -> bool:
    is_main = skill is None or file is skill.main
    if revision.action is Action.FIRST_SEEN:
        return is_main and revision.modified_at is not None
    if revision.is_gone and skill and not is_main:  # told once, of the skill
        return not any(main.is_gone and main.at == revision.at for main in skill.main.revisions)
    return revision.is_change or (revision.action is Action.UPDATED and is_main)


def _file_phrase(revision: Revision, file: FileHistory, skill: Skill | None) -> Phrase:
    name = Piece(words.file_name(file, skill), "code")
    if revision.action is Action.FIRST_SEEN:
        return phrase(name, " was last written")
    if revision.action is Action.UNEXPLAINED:
        return phrase(name, " changed, and no record says why")
    if revision.action is Action.UPDATED:
        return phrase(name, " was set to the shipped text")
    verb = "Rewrote" if revision.action is Action.REWRITTEN else words.VERBS[revision.action]
    return phrase(f"{verb} ", name, _by(revision))


def _by(revision: Revision) -> Piece | None:
    return None if revision.actor is Actor.AGENT else Piece(f" by {words.ACTORS[revision.actor]}", "quote")


def _memory_phrases(file: FileHistory) -> dict[int, Phrase]:
    deeds: dict[int, list[tuple[str, str]]] = {}
    entries = entries_of(file.revisions)
    for entry in entries:
        deeds.setdefault(entry.appeared, []).append(("Remembered", entry.text))
    for entry in entries:
        if entry.vanished is not None and not entry.replaced_by:
            deeds.setdefault(entry.vanished, []).append(("Forgot", entry.text))
    phrases = {}
    for index, ((verb, text), *others) in deeds.items():
        if (revision := file.revisions[index]).is_change:
            more = f" and {counted(len(others), 'other change')}" if others else ""
            phrases[index] = phrase(f"{verb} “{one_line(text, LONGEST_QUOTE)}”{more}", _by(revision))
    return phrases


def _dating(revision: Revision) -> str:
    if revision.is_dated:
        return ""
    return "dated by the file's modification time" if revision.modified_at else "first seen then; it may be older"


def _tasks(scope: Scope) -> Iterator[Event]:
    for board, task in scope.tasks:
        ref, name = Ref("task", task_key(board, task)), Piece(task.name, "name")
        yield Event(task.created_at, "task", phrase("Task ", name, " was created"), ref)
        for run in task.runs:
            said = {"": "is running", "blocked": "was blocked", "spawn_failed": "failed to start"}.get(run.outcome)
            text = phrase("Task ", name, f" {said or words.outcome(run.outcome)}", quoted(run.error))
            yield Event(run.ended_at or run.started_at, "task", text, ref, "failed" if run.failed else "")


def _jobs(scope: Scope) -> Iterator[Event]:
    tokens = {session.id: session.tokens.total for session in scope.profile.sessions if session.tokens}
    for job in scope.profile.jobs:
        ref, name = Ref("job", job.id), Piece(job.name, "name")
        if job.created_at:
            yield Event(job.created_at, "cron", phrase("Job ", name, " was scheduled"), ref)
        for run in job.runs:
            spent = tokens.get(run.session_id or "")
            said = {RunOutcome.FAILED: " failed", RunOutcome.RUNNING: " started"}.get(run.outcome, " ran")
            text = phrase("Job ", name, said, f", {words.amount(spent)} tokens" if spent else "", quoted(run.error))
            yield Event(run.at, "cron", text, ref, "failed" if run.failed else "")


def _plugins(scope: Scope) -> Iterator[Event]:
    for plugin in scope.profile.plugins:
        if plugin.origin == "user":
            text = phrase("Plugin ", Piece(plugin.key, "code"), " was installed or updated")
            dating = "dated by its manifest's modification time"
            yield Event(plugin.modified_at, "plugin", text, Ref("plugin", plugin.key), dating=dating)
