"""What refers to each session, so that its page can link back."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from caduceus_report.audit.scope import Scope
from caduceus_report.audit.timeline import Event
from caduceus_report.model import FileHistory, Place, Ref, revision_label, task_key
from caduceus_report.wording import words
from caduceus_report.wording.phrases import Piece


class Connection(NamedTuple):
    role: str
    piece: Piece


@dataclass
class Related:
    """`mentions` are the links to show at a message, or at one of its calls."""

    changes: list[Event] = field(default_factory=list)
    connections: dict[Ref | None, Connection] = field(default_factory=dict)
    mentions: dict[tuple[int | None, int | None], list[Piece]] = field(default_factory=dict)

    def connect(self, role: str, piece: Piece) -> None:
        self.connections.setdefault(piece.ref, Connection(role, piece))


class _ById(defaultdict[str, Related]):
    def mention(self, place: Place | None, piece: Piece) -> None:
        if place is not None:
            pieces = self[place.session_id].mentions.setdefault((place.message, place.call), [])
            if piece not in pieces:
                pieces.append(piece)


def related_to_sessions(scope: Scope, events: list[Event]) -> dict[str, Related]:
    related = _ById(Related)
    for event in reversed(events):
        if event.place:
            related[event.place.session_id].changes.append(event)
    for file, _, skill, _ in scope.profile.files():
        _add_history(related, file, words.file_name(file, skill))
    for board in scope.snapshot.boards:
        for task in board.tasks:
            piece = Piece(task.name, ref=Ref("task", task_key(board, task)))
            _add_work(related, "task", piece, task.created_in, [run.session_id for run in task.runs])
    for job in scope.profile.jobs:
        piece = Piece(job.name, ref=Ref("job", job.id))
        _add_work(related, "job", piece, job.created_in, [run.session_id for run in job.runs])
    for skill in scope.profile.skills:
        piece = Piece(skill.folder_name, "code", Ref("skill", skill.path))
        for use in skill.uses:
            related[use.place.session_id].connect(f"Skill {words.USES[use.kind]}", piece)
            related.mention(use.place, piece)
    for session in scope.profile.sessions:
        if session.parent_id:
            role = (session.relation or "child").capitalize()
            related[session.parent_id].connect(role, Piece(session.name, ref=Ref("session", session.id)))
    return related


def _add_history(related: _ById, file: FileHistory, name: str) -> None:
    for index, revision in enumerate(file.revisions):
        label, ref = f"{name} {revision_label(index)}", Ref("file", file.path, index)
        related.mention(revision.place, Piece(label, ref=ref))
        for hint in revision.hints:
            related.mention(hint.place, Piece(f"may explain {label}", ref=ref))
    for attempt in file.attempts:
        related.mention(attempt.place, Piece(name, ref=Ref("file", file.path)))


def _add_work(related: _ById, noun: str, piece: Piece, created_in: Place | None, runs: list[str | None]) -> None:
    for session_id in filter(None, runs):
        related[session_id].connect(f"A run of the {noun}", piece)
    if created_in:
        related[created_in.session_id].connect(f"Created the {noun}", piece)
        related.mention(created_in, piece)
