"""Correcting a chain of format 1, whose release did not read git and misread some of Hermes's records."""

from itertools import pairwise

from msgspec.structs import replace

from caduceus_report.lineage.pairing import could_be_same
from caduceus_report.model import Action, Actor, Certainty, FileHistory, Proof, Revision


def reread(old: FileHistory, new: FileHistory) -> None:
    """Put today's reading of the past in the old one's place, if the home still has all that the old one rests on.

    If not, the old revisions stay, and only their authors are corrected.
    """
    if new.modified_at is None:
        old.modified_at = None  # format 1 kept a time that a restore gave to every file
    past = [_as_stored(revision) for revision in new.revisions[: new.seam]]
    if (twins := _twins(old.revisions, past)) is None:
        _correct_authors(old.revisions, new.revisions)
        return
    for then, twin in twins:
        _keep_what_was_seen(then, twin)
    old.revisions = past


def _as_stored(revision: Revision) -> Revision:
    return replace(revision, proofs=[proof for proof in revision.proofs if proof is not Proof.SNAPSHOT])


def _twins(old: list[Revision], past: list[Revision]) -> list[tuple[Revision, Revision]] | None:
    """Each state that the old chain saw with the same one of today's, in order; None if any state or record lacks."""
    keys = {key for revision in past for key in revision.keys}
    if not past or not could_be_same(old[-1], past[-1]) or not all(keys.issuperset(then.keys) for then in old):
        return None
    twins, earlier = [], reversed(past)
    for then in reversed(old):
        is_guess = then.certainty is Certainty.REPLAYED and bool(then.keys)
        if then.is_gone or (then.state is not None and not is_guess):
            if (twin := next((now for now in earlier if could_be_same(then, now)), None)) is None:
                return None
            twins.append((then, twin))
    return twins


def _keep_what_was_seen(then: Revision, twin: Revision) -> None:
    """Its masks, and the snapshots that date it."""
    if then.masked:
        twin.text, twin.masked, twin.fragments = then.text, True, then.fragments
    twin.secret_changed |= then.secret_changed
    twin.proofs, twin.hints = list(dict.fromkeys(then.proofs + twin.proofs)), twin.hints or then.hints
    if twin.is_dated or twin.at is None:
        return
    if then.is_dated:
        _credit(twin, then)
    elif then.at and (twin.since or 0) <= then.at and (then.since or 0) <= twin.at:
        twin.since, twin.at = max(twin.since or 0, then.since or 0) or None, min(twin.at, then.at)
        twin.between_snapshots = (twin.since, twin.at) == (then.since, then.at) and then.between_snapshots
        twin.action = then.action if twin.action is Action.FIRST_SEEN and then.between_snapshots else twin.action


def _correct_authors(old: list[Revision], new: list[Revision]) -> None:
    by_key = {key: revision for revision in new for key in revision.keys}
    successors = {id(earlier): later for earlier, later in pairwise(new)}
    twin = None
    for then in old:
        twin = by_key.get(then.keys[0]) if then.keys else successors.get(id(twin))
        if twin is None or not could_be_same(then, twin):
            twin = twin if then.keys else None
        elif twin.actor not in (Actor.UNKNOWN, then.actor) and set(then.keys) <= set(twin.keys):
            _credit(then, twin)


def _credit(revision: Revision, better: Revision) -> None:
    revision.action, revision.actor, revision.tool = better.action, better.actor, better.tool
    revision.inferred, revision.unattended, revision.hints = better.inferred, better.unattended, better.hints
    revision.place = better.place or revision.place
    if better.is_dated:
        revision.at, revision.since, revision.is_dated, revision.between_snapshots = better.at, None, True, False
