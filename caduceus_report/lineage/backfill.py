"""Adding to the past of a chain what an older one holds and it lacks."""

from msgspec.structs import replace

from caduceus_report.lineage.pairing import could_be_same
from caduceus_report.model import Action, Attempt, Certainty, FileHistory, Revision

# Stands in a stored chain for revisions that were lost to damage.
LOST = Revision(Action.UNEXPLAINED, Certainty.UNKNOWN)


def backfill(older: FileHistory, history: FileHistory) -> None:
    """Add the revisions and attempts that only `older` has, as after damage. The end of `history` stays its end."""
    keys = {key for revision in history.revisions for key in revision.keys}
    states = {revision.state for revision in history.revisions}
    times = {revision.at for revision in history.revisions}
    masked = [revision for revision in history.revisions if revision.masked]

    def is_lacking(revision: Revision) -> bool:
        if keys.intersection(revision.keys) or revision == LOST:
            return False
        if revision.state is None or revision.certainty is Certainty.REPLAYED:  # a better text may have come since
            return revision.at not in times and (revision.is_gone or bool(revision.keys) or LOST in history.revisions)
        is_masked_since = (known.at == revision.at or could_be_same(known, revision) for known in masked)
        return revision.state not in states and not any(is_masked_since)

    whole = [revision for revision in history.revisions if revision != LOST]
    for revision in (lacking := list(filter(is_lacking, older.revisions))):
        insert_by_time(whole, replace(revision), may_end=history.revisions[-1] == LOST)
    if lacking:
        history.revisions = whole
    keep_attempts(older, history)


def keep_attempts(old: FileHistory, new: FileHistory) -> None:
    """Give `new` the attempts whose records are gone."""
    records: list[Revision | Attempt] = [*new.revisions, *new.attempts]
    keys = {key for record in records for key in record.keys}
    times = {attempt.at for attempt in new.attempts}
    lost = [attempt for attempt in old.attempts if keys.isdisjoint(attempt.keys) and attempt.at not in times]
    new.attempts = sorted(lost + new.attempts, key=lambda attempt: attempt.at or 0)


def insert_by_time(chain: list[Revision], revision: Revision, may_end: bool) -> None:
    """Put a revision in the past by its time, after what Hermes shipped, unless a neighbour already tells of it."""
    first = 1 if chain and chain[0].action is Action.SHIPPED and revision.action is not Action.SHIPPED else 0
    last = len(chain) if may_end else max(len(chain) - 1, 0)
    index = next((i for i in range(first, last) if (chain[i].at or 0) > (revision.at or 0)), last)
    neighbours = chain[max(index - 1, 0) : index + 1]
    is_told = any(could_be_same(other, revision) for other in neighbours)
    if is_told and not revision.keys and revision.action is not Action.MODE_CHANGED:
        return
    chain.insert(index, revision)
    for later in chain[max(index, 1) : index + 2]:
        if later.action is Action.FIRST_SEEN:
            later.action = Action.UNEXPLAINED
            later.since = chain[index].at if later is not revision else later.since
