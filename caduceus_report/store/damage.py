"""Noting in a snapshot what the archive has lost to damage."""

from caduceus_report.model import (
    Bundle,
    Item,
    Problem,
    Session,
    Snapshot,
    Source,
    SourceKind,
    SourceState,
    Storage,
    Topic,
    Transcript,
    Unit,
    load,
)
from caduceus_report.store.objects import Damaged, Object


def drop_damaged(bundle: Bundle) -> list[Problem]:
    """Drop the transcripts, prompts and binaries that cannot be read, so that each costs only itself."""
    problems = []
    for bodies in (bundle.transcripts, bundle.prompts):
        for key, stored in list(bodies.items()):
            if error := _damage_to(stored):
                problems.append(Problem(Item("", Unit.SESSION, key.id), error.cause))
                del bodies[key]
    for digest, stored in list(bundle.binaries.items()):
        if error := _damage_to(stored):
            problems.append(Problem(Item(), error.cause))
            del bundle.binaries[digest]
    return problems


def _damage_to(stored: object) -> Damaged | None:
    try:
        if isinstance(stored, Object) and not stored.is_intact:
            stored.read()  # another tool may only have packed it anew
    except Damaged as error:
        return error
    return None


def adopt_transcripts(bundle: Bundle) -> None:
    """Give a session of its own to each transcript whose session was lost."""
    for profile in bundle.snapshot.profiles:
        listed = {session.id for session in profile.sessions}
        for key, stored in bundle.transcripts.items():
            if key.profile == profile.name and key.id not in listed and not _damage_to(stored):
                messages = load(stored, Transcript).messages
                times = [message.at for message in messages] or [None]
                session = Session(key.id, started_at=times[0], last_active_at=times[-1], stored_in=Storage.ARCHIVE)
                session.message_count = len(messages)
                profile.sessions.append(session)


def damage_in(snapshot: Snapshot) -> list[Problem]:
    return [problem for source in snapshot.sources if source.kind is SourceKind.ARCHIVE for problem in source.problems]


def is_salvaged(snapshot: Snapshot) -> bool:
    """Whether a part of it was lost, so that what it lacks may have been there."""
    return any(problem.item.unit is Unit.SNAPSHOT for problem in damage_in(snapshot))


def note_damage(snapshot: Snapshot, problems: list[Problem]) -> None:
    set_damage(snapshot, problems + damage_in(snapshot))


def set_damage(snapshot: Snapshot, problems: list[Problem]) -> None:
    snapshot.sources = [source for source in snapshot.sources if source.kind is not SourceKind.ARCHIVE]
    if problems:
        noted = Source(SourceKind.ARCHIVE, "", Topic.HISTORY, SourceState.PARTIAL, problems=problems)
        noted.problem_count = len(problems)
        snapshot.sources.append(noted)
