"""Join a chain from an earlier snapshot to today's, so that nothing known is lost and nothing appears twice."""

from msgspec.structs import replace

from caduceus_report.lineage.likeness import could_be
from caduceus_report.lineage.ordering import LONGEST_TURN
from caduceus_report.model import Action, Actor, Certainty, FileHistory, Presence, Proof, Revision

_RANK = {certainty: rank for rank, certainty in enumerate(Certainty)}


def merge(old: FileHistory, new: FileHistory, old_at: float, now: float) -> None:
    """Give `new` all that `old` knows.

    The engine has had the old chain's last text as a witness. What follows that witness is news. What precedes it
    was worked out from evidence that only decays, so it can improve the old chain but never overrule it.
    """
    seam = next((i + 1 for i, revision in enumerate(new.revisions) if Proof.SNAPSHOT in revision.proofs), 0)
    merged = [replace(revision) for revision in old.revisions]
    by_key = {key: revision for revision in merged for key in revision.keys}
    for index, revision in enumerate(new.revisions):
        if twin := next((by_key[key] for key in revision.keys if key in by_key), None):
            _improve(twin, revision)
        elif index < seam or _is_told_again(revision, merged, old_at, now):
            _add_to_past(merged, revision)
        elif seam or (revision.at or 0) > old_at:
            _add_news(merged, revision, old_at)
    if new.revisions and new.presence in (Presence.PRESENT, Presence.ABSENT):
        _end_at_disk(merged, new.revisions[-1], old_at)
    elif new.presence is Presence.ABSENT and merged:
        _end_at_disk(merged, Revision(Action.DELETED, Certainty.OBSERVED, at=now), old_at)
    new.revisions = merged
    known = {key for revision in merged for key in revision.keys}.union(*(attempt.keys for attempt in new.attempts))
    earlier = [attempt for attempt in old.attempts if not known.intersection(attempt.keys)]
    new.attempts = sorted(earlier + new.attempts, key=lambda attempt: attempt.at or 0)


def _is_told_again(revision: Revision, merged: list[Revision], old_at: float, now: float) -> bool:
    """Whether the earlier snapshot had this evidence too. A call alone can reach the home after its own time."""
    if revision.keys and revision.tool and not revision.inferred:
        return False
    if revision.seen_at and any(old.seen_at == revision.seen_at for old in merged):
        return True
    return (revision.at or 0) < old_at <= now


def _is_same_text(old: Revision, new: Revision) -> bool:
    if old.text is None or new.text is None:
        return old.is_gone and new.is_gone
    # Today's text is exact only when masking is off.
    return old.text == new.text or (old.masked and not new.masked and could_be(old.text, new.text))


def _improve(old: Revision, new: Revision) -> None:
    # Today's replay knows nothing of the texts that only snapshots saw, so it cannot correct one.
    can_tell = old.text is None or new.certainty is Certainty.OBSERVED or could_be(old.text, new.text or "")
    is_better = can_tell and _RANK[new.certainty] < _RANK[old.certainty] and Proof.SNAPSHOT not in new.proofs
    if is_better or (_is_same_text(old, new) and old.masked and not new.masked and new.proofs != [Proof.SNAPSHOT]):
        old.text, old.encoding, old.masked, old.fragments = new.text, new.encoding, new.masked, new.fragments
        old.certainty = min(old.certainty, new.certainty, key=_RANK.__getitem__)
        old.proofs = list(dict.fromkeys(old.proofs + [proof for proof in new.proofs if proof is not Proof.SNAPSHOT]))
    if new.rationale:  # its transcript is today's, whose messages may be numbered anew
        old.place, old.rationale = new.place, new.rationale
    old.keys = list(dict.fromkeys(old.keys + new.keys))


def _add_to_past(merged: list[Revision], revision: Revision) -> None:
    """Only a record that was not there before, such as a call written late, adds to the past."""
    twins = [i for i, old in enumerate(merged) if _is_same_text(old, revision) and not (old.keys and revision.keys)]
    if echoed := next((old for old in merged if _is_echo(old, revision)), None):
        echoed.keys = [*echoed.keys, *revision.keys]
    elif twins and revision.keys:
        merged[twins[-1]] = replace(revision, proofs=merged[twins[-1]].proofs, certainty=merged[twins[-1]].certainty)
    elif twins:
        _improve(merged[twins[-1]], revision)
    elif revision.keys:
        later = (i for i, old in enumerate(merged) if i and (old.at or 0) > (revision.at or 0))
        merged.insert(next(later, len(merged)), revision)


def _is_echo(old: Revision, new: Revision) -> bool:
    """Once the record of a change is pruned, Hermes's counters and archived copies tell of it under another key."""
    is_near = abs((old.at or 0) - (new.at or 0)) <= LONGEST_TURN
    return bool(old.keys and new.keys) and old.action is new.action and (new.inferred or new.is_gone) and is_near


def _add_news(merged: list[Revision], revision: Revision, old_at: float) -> None:
    last = merged[-1] if merged else None
    if last and not revision.keys and _is_same_text(last, revision):
        return
    if last and revision.action in (Action.FIRST_SEEN, Action.SHIPPED):
        revision.action = Action.UNEXPLAINED if revision.action is Action.FIRST_SEEN else Action.UPDATED
    if last and revision.action is Action.UPDATED and last.is_change:
        revision.actor, revision.inferred = Actor.UNKNOWN, False
    if not revision.is_dated and (revision.since or 0) <= old_at <= (revision.at or 0):
        revision.since, revision.between_snapshots = old_at, True
    merged.append(revision)


def _end_at_disk(merged: list[Revision], current: Revision, old_at: float) -> None:
    if merged and _is_same_text(merged[-1], current):
        if Proof.DISK in current.proofs and merged[-1] is not current:
            _improve(merged[-1], replace(current, keys=[], rationale=None, proofs=[Proof.DISK]))
        return
    action = current.action if current.is_gone else Action.UNEXPLAINED
    found = Revision(action, current.certainty, current.text, current.encoding, masked=current.masked)
    _add_news(merged, replace(found, at=max(current.at or 0, old_at), proofs=[Proof.DISK]), old_at)


def mark_new_file(history: FileHistory, old_at: float) -> None:
    """A file that the earlier snapshot looked for and did not find came into being after it."""
    first = history.revisions[0] if history.revisions else None
    if first and first.action is Action.FIRST_SEEN and first.text is not None and (first.at or 0) >= old_at:
        first.action, first.since, first.between_snapshots = Action.UNEXPLAINED, old_at, True
