"""What refers to each session, so that its page can link back."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from caduceus_report.audit.scope import Scope
from caduceus_report.audit.timeline import Event
from caduceus_report.model import FileHistory, JobRun, Place, Ref, TaskRun, revision_label, task_key
from caduceus_report.wording import transcripts as say
from caduceus_report.wording.phrases import Piece


class Connection(NamedTuple):
    role: str
    piece: Piece


class FailedRun(NamedTuple):
    piece: Piece
    outcome: str
    error: str


@dataclass
class Related:
    """What refers to one session. `mentions` are the links to show at a message, or at one of its calls."""

    changes: list[Event] = field(default_factory=list)
    connections: dict[Ref | None, Connection] = field(default_factory=dict)
    mentions: dict[tuple[int | None, int | None], list[Piece]] = field(default_factory=dict)
    failed_runs: list[FailedRun] = field(default_factory=list)

    def connect(self, role: str, piece: Piece) -> None:
        self.connections.setdefault(piece.ref, Connection(role, piece))


class _ById(defaultdict[str, Related]):
    def mention(self, place: Place | None, piece: Piece) -> None:
        if place is not None:
            pieces = self[place.session_id].mentions.setdefault((place.message, place.call), [])
            if piece not in pieces:
                pieces.append(piece)


def related_to_sessions(scope: Scope, events: list[Event]) -> dict[str, Related]:
    """Gather what refers to each session, by the session's id."""
    related = _ById(Related)
    for event in reversed(events):
        if event.place:
            related[event.place.session_id].changes.append(event)
    for tracked in scope.profile.files():
        _add_history(related, tracked.file, tracked.name)
    _add_work(related, scope)
    for skill in scope.profile.skills:
        piece = Piece(skill.folder_name, "code", Ref("skill", skill.path))
        for use in skill.uses:
            related[use.place.session_id].connect(say.skill_use(use.kind), piece)
            related.mention(use.place, piece)
    for session in scope.profile.sessions:
        if session.parent_id:
            role = say.child(session.relation)
            related[session.parent_id].connect(role, Piece(session.name, ref=Ref("session", session.id)))
    return related


def _add_history(related: _ById, file: FileHistory, name: str) -> None:
    for index, revision in enumerate(file.revisions):
        label, ref = f"{name} {revision_label(index)}", Ref("file", file.path, index)
        related.mention(revision.place, Piece(label, ref=ref))
        for hint in revision.hints:
            related.mention(hint.place, Piece(say.may_explain(label), ref=ref))
    for attempt in file.attempts:
        related.mention(attempt.place, Piece(name, ref=Ref("file", file.path)))


def _add_work(related: _ById, scope: Scope) -> None:
    for board in scope.snapshot.boards:
        for task in board.tasks:
            piece = Piece(task.name, ref=Ref("task", task_key(board, task)))
            _add_creation(related, "task-created", piece, task.created_in)
            for task_run in task.runs:
                _add_run(related, "task-run", piece, task_run)
    for job in scope.profile.jobs:
        _add_creation(related, "job-created", Piece(job.name, ref=Ref("job", job.id)), job.created_in)
        for position, run in enumerate(job.runs):
            _add_run(related, "job-run", Piece(job.name, ref=Ref("job", job.id, run=position)), run)


def _add_run(related: _ById, role: str, piece: Piece, run: JobRun | TaskRun) -> None:
    if run.session_id:
        related[run.session_id].connect(say.ROLES[role], piece)
        if run.failed:
            related[run.session_id].failed_runs.append(FailedRun(piece, run.outcome, run.error))


def _add_creation(related: _ById, role: str, piece: Piece, place: Place | None) -> None:
    if place:
        related[place.session_id].connect(say.ROLES[role], piece)
        related.mention(place, piece)
