"""Correcting whom an earlier release credited with a change, while the home still has the records."""

from itertools import pairwise

from caduceus_report.model import Actor, FileHistory, Revision


def reattribute(old: FileHistory, new: FileHistory) -> None:
    """Give old revisions the author and time that today's reading finds. No revision goes, and no text changes."""
    by_key = {key: revision for revision in new.revisions for key in revision.keys}
    successors = {id(earlier): later for earlier, later in pairwise(new.revisions)}
    twin = None
    for revision in old.revisions:
        twin = by_key.get(revision.keys[0]) if revision.keys else successors.get(id(twin))
        if twin is None or (twin.state, twin.is_gone) != (revision.state, revision.is_gone):
            twin = twin if revision.keys else None
        elif twin.actor not in (Actor.UNKNOWN, revision.actor) and set(revision.keys) <= set(twin.keys):
            _credit(revision, twin)


def _credit(revision: Revision, twin: Revision) -> None:
    revision.action, revision.actor, revision.tool = twin.action, twin.actor, twin.tool
    revision.inferred, revision.unattended, revision.hints = twin.inferred, twin.unattended, twin.hints
    if twin.is_dated:
        revision.at, revision.since, revision.is_dated, revision.between_snapshots = twin.at, None, True, False
