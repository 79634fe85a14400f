"""One file's history, from all that the home, its repository and the archive know about it."""

from collections.abc import Iterable

from caduceus_report.hermes.context import Context
from caduceus_report.hermes.evidence.notes import Fact
from caduceus_report.hermes.file_evidence import FileCopy, FileEvidence
from caduceus_report.model import FileHistory, FileKind, Presence, TrackedFile


def earlier_files(context: Context, *kinds: FileKind) -> dict[str, TrackedFile]:
    """The files of these kinds by path, as the newest snapshot of the archive has them."""
    files = context.previous.files() if context.previous else ()
    return {tracked.file.path: tracked for tracked in files if tracked.kind in kinds}


def traced(
    path: str, on_disk: FileCopy, facts: Iterable[Fact], earlier: dict[str, TrackedFile], context: Context
) -> FileHistory | None:
    """Trace a file's history. Gives None for one that is not there, and of which nothing is on record."""
    evidence = FileEvidence()
    for fact in facts:
        evidence.add(fact)
    if context.previous and path in earlier:
        evidence.remember(earlier[path].file, context.previous.read_at)
    history = evidence.history(path, on_disk, context.now)
    context.binaries.update(evidence.binaries)
    is_known = history.revisions or history.attempts or (path in earlier and earlier[path].file.revisions)
    return history if is_known or history.presence is not Presence.ABSENT else None
