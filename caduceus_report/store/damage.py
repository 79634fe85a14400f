"""Noting in a snapshot what the archive has lost to damage."""

from caduceus_report.model import (
    Bundle,
    Cause,
    Item,
    Problem,
    Snapshot,
    Source,
    SourceKind,
    SourceState,
    Topic,
    Unit,
    Why,
)
from caduceus_report.store.objects import Damaged, Object


def problem(item: Item, error: Damaged) -> Problem:
    return Problem(item, Cause(Why.ARCHIVE_DAMAGED, detail=str(error)))


def drop_damaged(bundle: Bundle) -> list[Problem]:
    """Drop the transcripts, prompts and binaries that cannot be read, so that each costs only itself."""
    problems = []
    for bodies in (bundle.transcripts, bundle.prompts):
        for key, stored in list(bodies.items()):
            if error := _damage_to(stored):
                problems.append(problem(Item("", Unit.SESSION, key.id), error))
                del bodies[key]
    for digest, stored in list(bundle.binaries.items()):
        if error := _damage_to(stored):
            problems.append(problem(Item(), error))
            del bundle.binaries[digest]
    return problems


def _damage_to(stored: object) -> Damaged | None:
    try:
        if isinstance(stored, Object) and not stored.is_intact:
            stored.read()  # another tool may only have packed it anew
    except Damaged as error:
        return error
    return None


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
