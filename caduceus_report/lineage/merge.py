"""Join a chain from an earlier snapshot to today's, keeping every revision of either exactly once."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from caduceus_report.lineage.altered_text import OUR_MASK, could_be
from caduceus_report.lineage.evidence import LONGEST_TURN
from caduceus_report.model import Action, Actor, Attempt, Certainty, FileHistory, Presence, Proof, Revision

_RANK = {certainty: rank for rank, certainty in enumerate(Certainty)}
_LABELLED_MASK = re.compile(re.escape(OUR_MASK) + r"[^\]\s]+\]")


class Meeting(NamedTuple):
    """When the two chains were read. `is_exact` says that masking is off today."""

    old_at: float
    now: float
    is_exact: bool = False


def merge(old: FileHistory, new: FileHistory, meeting: Meeting) -> None:
    """Give `new` all that `old` knows.

    The engine has had the old chain's last text as a witness. What follows that witness is news. What precedes it
    was worked out from evidence that only decays, so it can improve the old chain but never overrule it.
    """
    chain = _MergedRevisions(old, new, meeting)
    seam = next((i + 1 for i, revision in enumerate(new.revisions) if Proof.SNAPSHOT in revision.proofs), 0)
    for index, revision in enumerate(new.revisions):
        if twin := chain.same_record(revision):
            chain.improve(twin, revision)
        elif index < seam or chain.was_told(revision):
            chain.add_to_past(revision)
        elif seam or (revision.at or 0) > meeting.old_at:
            chain.add_news(revision)
    if new.revisions and new.presence in (Presence.PRESENT, Presence.ABSENT):
        chain.end_at_disk(new.revisions[-1])
    elif new.presence is Presence.ABSENT and chain.revisions:
        chain.end_at_disk(Revision(Action.DELETED, Certainty.OBSERVED, at=meeting.now))
    new.revisions = chain.revisions
    _credit_snapshots(new.revisions)
    new.attempts = sorted(_forgotten_attempts(old, new) + new.attempts, key=lambda attempt: attempt.at or 0)


def mark_new_file(history: FileHistory, old_at: float) -> None:
    """A file that the earlier snapshot looked for and did not find came into being after it."""
    first = history.revisions[0] if history.revisions else None
    if first and first.action is Action.FIRST_SEEN and first.text is not None and (first.at or 0) >= old_at:
        first.action, first.since, first.between_snapshots = Action.UNEXPLAINED, old_at, True


class _MergedRevisions:
    """A copy of the old chain, into which today's revisions are worked."""

    def __init__(self, old: FileHistory, new: FileHistory, meeting: Meeting) -> None:
        self.revisions = [replace(revision) for revision in old.revisions]
        self._meeting = meeting
        self._was_written = old.modified_at != new.modified_at
        self._by_key = {key: revision for revision in self.revisions for key in revision.keys}
        today = {key for revision in new.revisions for key in revision.keys}
        self._unmatched = [revision for revision in self.revisions if revision.keys and today.isdisjoint(revision.keys)]

    @property
    def _last(self) -> Revision | None:
        return self.revisions[-1] if self.revisions else None

    def same_record(self, revision: Revision) -> Revision | None:
        """The old revision that comes from the same call or ledger entry."""
        if twin := next((self._by_key[key] for key in revision.keys if key in self._by_key), None):
            return twin
        renamed = (i for i, old in enumerate(self._unmatched) if _is_renamed(old, revision, self._meeting.old_at))
        index = next(renamed, None)
        return None if index is None else self._unmatched.pop(index)

    def was_told(self, revision: Revision) -> bool:
        """Whether the earlier snapshot had this evidence too. A call alone can reach the home after its own time."""
        if revision.keys and revision.tool and not revision.inferred:
            return False
        if revision.seen_at and any(old.seen_at == revision.seen_at for old in self.revisions):
            return True
        return (revision.at or 0) < self._meeting.old_at <= self._meeting.now

    def improve(self, old: Revision, new: Revision) -> None:
        # Today's replay knows nothing of the texts that only snapshots saw, so it cannot correct one.
        is_alike = old.text is not None and new.text is not None and could_be(old.text, new.text)
        can_tell = old.text is None or is_alike or new.certainty is Certainty.OBSERVED
        is_better = can_tell and _RANK[new.certainty] < _RANK[old.certainty] and Proof.SNAPSHOT not in new.proofs
        if is_better:
            old.certainty = new.certainty
            old.proofs = list(dict.fromkeys(old.proofs + new.proofs))
        is_masked_twin = is_alike and OUR_MASK in (old.text or "")
        takes_text = self._unmasks(new) if is_masked_twin else is_better
        if takes_text:
            old.text, old.encoding, old.masked, old.fragments = new.text, new.encoding, new.masked, new.fragments
        if new.rationale:  # its transcript is today's, whose messages may be numbered anew
            old.place, old.rationale = new.place, new.rationale
        old.keys = list(dict.fromkeys(old.keys + new.keys))

    def _unmasks(self, new: Revision) -> bool:
        """What a snapshot masked stays masked, unless masking is off and today's text is surely the same one."""
        may_be_later = self._was_written and {Proof.SNAPSHOT, Proof.DISK} <= set(new.proofs) and not new.keys
        return self._meeting.is_exact and not new.masked and not may_be_later

    def add_to_past(self, revision: Revision) -> None:
        """Only a record that was not there before, such as a call written late, adds to the past."""
        past = self.revisions
        twins = [i for i, old in enumerate(past) if not (old.keys and revision.keys) and _could_be_same(old, revision)]
        if twins and revision.keys:
            seen = past[twins[-1]]
            past[twins[-1]] = replace(revision, proofs=seen.proofs, certainty=seen.certainty)
        elif twins:
            self.improve(past[twins[-1]], revision)
        elif revision.keys:
            later = (i for i, old in enumerate(past) if i and (old.at or 0) > (revision.at or 0))
            past.insert(next(later, len(past)), revision)

    def add_news(self, revision: Revision) -> None:
        last = self._last
        old_at = self._meeting.old_at
        if last and not revision.keys and self._still_holds(last, revision):
            return
        if last and revision.action in (Action.FIRST_SEEN, Action.SHIPPED):
            revision.action = Action.UNEXPLAINED if revision.action is Action.FIRST_SEEN else Action.UPDATED
        if last and revision.action is Action.UPDATED and last.is_change:
            revision.actor, revision.inferred = Actor.UNKNOWN, False
        if not revision.is_dated and (revision.since or 0) <= old_at <= (revision.at or 0):
            revision.since, revision.between_snapshots = old_at, True
        self.revisions.append(revision)

    def end_at_disk(self, current: Revision) -> None:
        """Whatever else was merged, the chain ends with what the disk holds today."""
        last = self._last
        if last and self._still_holds(last, current):
            if Proof.DISK in current.proofs and last is not current:
                self.improve(last, replace(current, keys=[], rationale=None, proofs=[Proof.DISK]))
            return
        action = current.action if current.is_gone else Action.UNEXPLAINED
        found = Revision(action, current.certainty, current.text, current.encoding, masked=current.masked)
        found.at = max(self._meeting.now, self._meeting.old_at)
        found.proofs = [Proof.DISK]
        self.add_news(found)

    def _still_holds(self, last: Revision, current: Revision) -> bool:
        """In a file that was written since, something else may stand where a secret stood."""
        if self._was_written and last.text is not None and current.text is not None:
            return _LABELLED_MASK.sub(OUR_MASK, last.text) == _LABELLED_MASK.sub(OUR_MASK, current.text)
        return _could_be_same(last, current)


def _credit_snapshots(revisions: list[Revision]) -> None:
    """A text that an earlier snapshot read from the disk, and that has been replaced since, is now known from that."""
    for revision in revisions[:-1]:
        if Proof.DISK in revision.proofs and revision.text not in (None, revisions[-1].text):
            proofs = (Proof.SNAPSHOT if proof is Proof.DISK else proof for proof in revision.proofs)
            revision.proofs = list(dict.fromkeys(proofs))


def _could_be_same(old: Revision, new: Revision) -> bool:
    if old.text is None or new.text is None:
        return old.is_gone and new.is_gone
    return old.text == new.text or (old.masked and could_be(old.text, new.text))


def _is_renamed(old: Revision, new: Revision, old_at: float) -> bool:
    """One change under two keys: masking alters a key, and Hermes's counters tell of a change whose call is pruned."""
    slack = LONGEST_TURN if (new.inferred or new.is_gone) and (new.at or 0) <= old_at else 0
    return bool(new.keys) and old.action is new.action and abs((old.at or 0) - (new.at or 0)) <= slack


def _forgotten_attempts(old: FileHistory, new: FileHistory) -> list[Attempt]:
    records: list[Revision | Attempt] = [*new.revisions, *new.attempts]
    keys = {key for record in records for key in record.keys}
    times = {attempt.at for attempt in new.attempts}
    return [attempt for attempt in old.attempts if keys.isdisjoint(attempt.keys) and attempt.at not in times]
