"""Join a chain from an earlier snapshot to today's, keeping every revision of either exactly once."""

import re
from collections import defaultdict
from itertools import zip_longest
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from caduceus_report.lineage.altered_text import OUR_MASK, could_be
from caduceus_report.lineage.backfill import LOST, insert_by_time, keep_attempts
from caduceus_report.lineage.evidence import LONGEST_TURN
from caduceus_report.lineage.pairing import could_be_same
from caduceus_report.model import Action, Actor, Certainty, FileHistory, Presence, Proof, Revision

_RANK = defaultdict(lambda: len(Certainty), {certainty: rank for rank, certainty in enumerate(Certainty)})
_LABELLED_MASK = re.compile(re.escape(OUR_MASK) + r"[^\]\s]+\]")


class Meeting(NamedTuple):
    """When the two chains were read.

    `is_exact` says that masking is off today, `time_tells` that a new file time means that the file was written.
    """

    old_at: float
    now: float
    is_exact: bool = False
    time_tells: bool = False


def merge(old: FileHistory, new: FileHistory, meeting: Meeting) -> None:
    """Give `new` all that `old` knows.

    The engine has had the old chain's last text as a witness, and says where it joined. What follows that seam is news.
    What precedes it was worked out from evidence that only decays, so it can improve the old chain but not overrule it.
    """
    keep_attempts(old, new)
    if not old.revisions:
        return
    _bring_misdated_call_forward(old, new, meeting)
    chain = _MergedRevisions(old, new, meeting)
    committed = []
    for index, revision in enumerate(new.revisions):
        is_news = index >= new.seam and not chain.was_told(revision) and (new.seam or _time(revision) > meeting.old_at)
        if twin := chain.same_record(revision):
            chain.improve(twin, revision)
        elif is_news:
            chain.add_news(revision)
        elif revision.commit and not revision.keys:
            committed.append(revision)
        else:
            chain.add_to_past(revision)
    chain.add_committed(committed)
    chain.close_refilled_gaps([revision for revision in new.revisions if _time(revision) <= meeting.old_at])
    if new.revisions and new.presence in (Presence.PRESENT, Presence.BINARY, Presence.ABSENT):
        chain.end_at_disk(new.revisions[-1])
    elif new.presence is Presence.ABSENT and chain.revisions:
        chain.end_at_disk(Revision(Action.DELETED, Certainty.OBSERVED, at=meeting.now))
    new.revisions, new.seam = chain.revisions, 0
    _credit_snapshots(new.revisions)


def _bring_misdated_call_forward(old: FileHistory, new: FileHistory, meeting: Meeting) -> None:
    """Under a clock that was set back, the call that wrote today's text lands in the past, where no snapshot saw it.

    The file's own time, from the same clock, gives it away. It becomes news, dated by the two snapshots.
    """
    last = new.revisions[-1] if new.revisions else None
    if not (last and last.state and new.modified_at) or last.keys or could_be_same(old.revisions[-1], last):
        return
    known = {key for revision in old.revisions for key in revision.keys}
    for index, call in enumerate(new.revisions[: new.seam]):
        is_its_write = call.state == last.state and abs(_time(call) - new.modified_at) <= LONGEST_TURN
        if is_its_write and call.keys and known.isdisjoint(call.keys):
            news = replace(call, at=max(meeting.now, meeting.old_at), is_dated=False, proofs=last.proofs)
            new.revisions = [*new.revisions[:index], *new.revisions[index + 1 : -1], news]
            new.seam -= 1
            return


def mark_new_file(history: FileHistory, old_at: float) -> None:
    """A file that the earlier snapshot looked for and did not find came into being after it."""
    first = history.revisions[0] if history.revisions else None
    if first and first.action is Action.FIRST_SEEN and first.state is not None and _time(first) >= old_at:
        first.action, first.since, first.between_snapshots = Action.UNEXPLAINED, old_at, True


class _MergedRevisions:
    """A copy of the old chain, into which today's revisions are worked."""

    def __init__(self, old: FileHistory, new: FileHistory, meeting: Meeting) -> None:
        self.revisions = [replace(revision) for revision in old.revisions]
        self._meeting = meeting
        self._old_last = self._last
        self._has_loss = LOST in old.revisions
        self._modified_at = new.modified_at
        self._was_written = old.modified_at != new.modified_at
        self._by_key = {key: revision for revision in self.revisions for key in revision.keys}
        self._by_commit = {revision.commit: revision for revision in self.revisions if revision.commit}
        self._by_state = {revision.state: revision for revision in self.revisions if revision.state is not None}
        self._seen_at = {repr(revision.seen_at) for revision in self.revisions if revision.seen_at}
        today = {key for revision in new.revisions for key in revision.keys}
        self._unmatched = [revision for revision in self.revisions if revision.keys and today.isdisjoint(revision.keys)]
        self._commits = {revision.commit for revision in new.revisions if revision.commit}

    @property
    def _last(self) -> Revision | None:
        return self.revisions[-1] if self.revisions else None

    def same_record(self, revision: Revision) -> Revision | None:
        """The old revision that comes from the same call, ledger entry or commit."""
        if not revision.keys:
            return self._by_commit.get(revision.commit)
        if twin := next((self._by_key[key] for key in revision.keys if key in self._by_key), None):
            return twin
        renamed = (i for i, old in enumerate(self._unmatched) if _is_renamed(old, revision, self._meeting.old_at))
        index = next(renamed, None)
        return None if index is None else self._unmatched.pop(index)

    def was_told(self, revision: Revision) -> bool:
        """Whether the earlier snapshot had this evidence too. A call alone can reach the home after its own time."""
        if revision.keys and revision.tool and not revision.inferred:
            return False
        return repr(revision.seen_at) in self._seen_at or _time(revision) < self._meeting.old_at <= self._meeting.now

    def improve(self, old: Revision, new: Revision) -> None:
        # Today's replay knows nothing of the texts that only snapshots saw, so it cannot correct one.
        is_alike = old.text is not None and new.text is not None and could_be(old.text, new.text)
        can_tell = old.state is None or is_alike or new.certainty is Certainty.OBSERVED
        is_better = can_tell and _RANK[new.certainty] < _RANK[old.certainty] and Proof.SNAPSHOT not in new.proofs
        if is_better:
            old.certainty = new.certainty
            old.proofs = list(dict.fromkeys(old.proofs + new.proofs))
        is_masked_twin = is_alike and OUR_MASK in (old.text or "")
        takes_text = self._unmasks(new) if is_masked_twin else is_better
        if takes_text:
            old.text, old.encoding, old.masked, old.fragments = new.text, new.encoding, new.masked, new.fragments
            old.binary = new.binary
        if new.rationale:  # its transcript is today's, whose messages may be numbered anew
            old.place, old.rationale = new.place, new.rationale
        old.keys = list(dict.fromkeys(old.keys + new.keys))
        old.commit = old.commit if old.commit in self._commits else new.commit or old.commit
        old.executable = new.executable if old.executable is None else old.executable

    def _unmasks(self, new: Revision) -> bool:
        """What a snapshot masked stays masked, unless masking is off and today's text is surely the same one."""
        may_be_later = self._was_written and {Proof.SNAPSHOT, Proof.DISK} <= set(new.proofs) and not new.keys
        return self._meeting.is_exact and not new.masked and not may_be_later

    def add_to_past(self, revision: Revision) -> None:
        """Only a record that was not there before, such as a call written late, adds to a past that is undamaged."""
        past = self.revisions
        if revision.state is not None and not revision.keys and (twin := self._by_state.get(revision.state)):
            self.improve(twin, revision)
            return
        twins = [i for i, old in enumerate(past) if not (old.keys and revision.keys) and could_be_same(old, revision)]
        if twins and revision.keys:
            seen = past[twins[-1]]
            past[twins[-1]] = replace(revision, proofs=seen.proofs, certainty=seen.certainty)
        elif twins:
            self.improve(past[twins[-1]], revision)
        elif revision.keys or (self._has_loss and revision.state is not None):
            insert_by_time(past, revision, may_end=bool(revision.keys) or self._last == LOST)

    def add_committed(self, revisions: list[Revision]) -> None:
        """Add the past that only git holds. The latest goes first, since a text that came back is the old chain's."""
        past = self.revisions
        for revision in reversed(revisions):
            ends = [*(old.at or inf for old in past[1:]), inf]
            held_then = (
                old
                for old, end in zip(reversed(past), reversed(ends), strict=True)
                if old.commit not in self._commits and (old.since or 0) - LONGEST_TURN <= _time(revision) <= end
            )
            if not (twin := next((old for old in held_then if could_be_same(old, revision)), None)):
                insert_by_time(past, revision, may_end=False)
                continue
            self.improve(twin, revision)
            if twin.action is Action.FIRST_SEEN or (twin is past[0] and _time(revision) < _time(twin)):
                twin.at, twin.since = revision.at, revision.since

    def close_refilled_gaps(self, past: list[Revision]) -> None:
        """What damage took is no longer missing where the home has told it again."""
        if self._has_loss:
            retold, chain = set(map(id, past)), self.revisions
            self.revisions = [r for r, after in zip_longest(chain, chain[1:]) if r != LOST or id(after) not in retold]

    def add_news(self, revision: Revision) -> None:
        last = self._last
        if last and not revision.keys and self._still_holds(last, revision):
            return
        self._append(revision)

    def _append(self, revision: Revision) -> None:
        last, old_at = self._last, self._meeting.old_at
        if last and revision.action in (Action.FIRST_SEEN, Action.SHIPPED):
            revision.action = Action.UNEXPLAINED if revision.action is Action.FIRST_SEEN else Action.UPDATED
        if last and revision.action is Action.UPDATED and last.is_change:
            revision.actor, revision.inferred = Actor.UNKNOWN, False
        if last and last.is_gone and self._is_put_back(revision):  # the engine sees only a file that appears
            revision.action = Action.RESTORED
        if not revision.is_dated and self._meeting.now < old_at:  # the clock has been set back
            revision.at = max(_time(revision), old_at)
        if not revision.is_dated and (revision.since or 0) <= old_at <= _time(revision):
            revision.since, revision.between_snapshots = old_at, True
        self.revisions.append(revision)

    def _is_put_back(self, revision: Revision) -> bool:
        is_anonymous = revision.action is Action.UNEXPLAINED and revision.actor is Actor.UNKNOWN
        return is_anonymous and bool(revision.state) and revision.state in self._by_state

    def end_at_disk(self, current: Revision) -> None:
        """Whatever else was merged, the chain ends with what the disk holds today."""
        last = self._last
        holds = last is not None and self._still_holds(last, current)
        if last and holds and not self._may_hide_an_edit(last, current):
            if Proof.DISK in current.proofs and last is not current:
                self.improve(last, replace(current, keys=[], rationale=None, proofs=[Proof.DISK], commit=""))
            return
        action = current.action if current.is_gone else Action.UNEXPLAINED
        found = Revision(action, current.certainty, current.text, current.encoding, masked=current.masked)
        found.binary, found.executable, found.secret_changed = current.binary, current.executable, holds
        found.at, found.modified_at = max(self._meeting.now, self._meeting.old_at), self._modified_at
        found.proofs = [Proof.DISK]
        self._append(found)

    def _still_holds(self, last: Revision, current: Revision) -> bool:
        """In a file that was written since, something else may stand where a secret stood."""
        if current.action is Action.MODE_CHANGED and last.executable != current.executable:
            return False
        if self._was_written and last.text is not None and current.text is not None:
            return _LABELLED_MASK.sub(OUR_MASK, last.text) == _LABELLED_MASK.sub(OUR_MASK, current.text)
        return could_be_same(last, current)

    def _may_hide_an_edit(self, last: Revision, current: Revision) -> bool:
        """Whether the file was written since, and only what is masked in it can differ.

        Its time is all that can tell: a digest of the exact text would let a reader of the archive test a guess.
        """
        is_on_record = bool(current.keys) or Proof.SHIPPED in current.proofs
        is_unchanged = is_on_record and not last.secret_changed
        is_suspect = (
            self._meeting.time_tells and self._was_written and self._modified_at is not None and last is self._old_last
        )
        return is_suspect and not is_unchanged and OUR_MASK in (current.text or "") and current.masked


def _time(revision: Revision) -> float:
    return revision.at or 0


def _credit_snapshots(revisions: list[Revision]) -> None:
    """A text that an earlier snapshot read from the disk, and that has been replaced since, is now known from that."""
    for revision in revisions[:-1]:
        if Proof.DISK in revision.proofs and revision.state not in (None, revisions[-1].state):
            proofs = (Proof.SNAPSHOT if proof is Proof.DISK else proof for proof in revision.proofs)
            revision.proofs = list(dict.fromkeys(proofs))


def _is_renamed(old: Revision, new: Revision, old_at: float) -> bool:
    """One change under two keys: masking alters a key, and Hermes's counters tell of a change whose call is pruned."""
    slack = LONGEST_TURN if (new.inferred or new.is_gone) and _time(new) <= old_at else 0
    return old.action is new.action and abs(_time(old) - _time(new)) <= slack
