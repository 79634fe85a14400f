"""Replay each change, check the result against the next witness, and show a gap wherever they disagree.

Changes wait, unchecked, until a witness comes. If replaying them meets it, they are confirmed. If not, the witness may
be stale or early, or a doubtful call may have taken effect. Failing all that, something happened that left no record.
"""

import math
from collections import deque
from dataclasses import replace
from itertools import islice, takewhile
from typing import NamedTuple

from caduceus_report.lineage.chain import Chain, Link
from caduceus_report.lineage.edits import GONE, State, Write
from caduceus_report.lineage.evidence import (
    BEFORE_ALL,
    LONGEST_TURN,
    Change,
    Evidence,
    Fidelity,
    Witness,
)
from caduceus_report.lineage.gaps import add_backwards, add_unchecked
from caduceus_report.lineage.order import in_order
from caduceus_report.lineage.replay import ReplayPath, forward
from caduceus_report.lineage.revisions import finish
from caduceus_report.lineage.unconfirmed_calls import landings
from caduceus_report.model import Action, Attempt, Certainty, Proof, Revision, Setback

_MOST_STEPS_OFF = 64  # records by which a witness can be stale or early
_SAME_REMOVAL = 120.0  # seconds within which two records of a removal are of the same one


class Traced(NamedTuple):
    """A file's revisions, oldest first, and the calls that left none. The earlier snapshot saw the `seam`th."""

    revisions: list[Revision]
    attempts: list[Attempt]
    seam: int


def trace(evidence: Evidence, now: float) -> Traced:
    tracer = _Tracer(evidence, now)
    tracer.run()
    attempts = evidence.attempts + [change.as_attempt(change.doubt) for change in tracer.doubtful if change.doubt]
    revisions = finish(tracer.chain.links, evidence)
    seam = next((count for count, revision in enumerate(revisions, 1) if Proof.SNAPSHOT in revision.proofs), 0)
    return Traced(revisions, sorted(attempts, key=lambda attempt: attempt.at or 0), seam)


class _Tracer:
    def __init__(self, evidence: Evidence, now: float) -> None:
        self.chain = Chain(now)
        self.doubtful: list[Change] = []
        self._evidence = evidence
        self._clues = sorted(evidence.clues, key=lambda clue: clue.at)
        self._queue = deque(in_order(evidence))
        self._unchecked: list[Change] = []  # changes since the last link, which wait for a witness

    def run(self) -> None:
        while self._queue:
            record = self._queue.popleft()
            if isinstance(record, Witness) and record.is_tentative:
                self._see_if_agreed(record)
            elif isinstance(record, Witness):
                self._see(record)
            elif record.doubt:
                self.doubtful.append(record)
            else:
                self._apply(record)
        self._settle_unchecked()

    def _apply(self, change: Change) -> None:
        """A change that brings its own result becomes a link at once. Any other waits for a witness."""
        edit = change.edit
        after = change.after and replace(change.after, at=change.at, modified_at=change.at)
        is_worth_replaying = edit.needs_base and edit.is_replayable and not change.before
        if after and not is_worth_replaying:
            self._settle_unchecked()
            change = self._with_its_request(change, after)
            self.chain.credit(self.chain.add_change(change, None, Certainty.REPLAYED, after.fidelity), after)
        elif isinstance(edit, Write):
            self._settle_unchecked()
            if edit.state is GONE and not change.place:
                change = self._with_its_request(change, Witness(change.at, GONE, Proof.LEDGER))
            self._add_write(change, edit)
        else:
            self._unchecked.append(change)
            if after and not self._confirms(after, self._unchecked):
                self._reconcile(after)

    def _add_write(self, change: Change, write: Write) -> None:
        is_absent = not self.chain.links or self.chain.state is GONE
        if write.state is GONE and self.chain.state is GONE:
            last = self.chain.links[-1]
            if (last.revision.action, change.action) == (Action.ARCHIVED, Action.DELETED) and not change.tool:
                is_absent = False  # the archived copy was purged
            elif change.may_be_absent or not change.tool or change.at - last.began < _SAME_REMOVAL:
                return  # a second record of the same removal
        if is_absent and change.may_be_absent and write.state is not GONE:
            change = replace(change, action=Action.CREATED)
        if is_absent and change.action is not Action.CREATED:
            self.chain.add_unexplained(change.at, None)
        fidelity = Fidelity.ALTERED if write.is_altered else Fidelity.TEXT
        certainty = Certainty.REPLAYED if write.is_altered else Certainty.OBSERVED
        link = self.chain.add_change(change, write.state, certainty, fidelity)
        if write.state is not GONE:
            link.revision.proofs.append(Proof.CALL)

    def _with_its_request(self, change: Change, after: Witness) -> Change:
        """A change known only by its result may be a doubtful call taking effect, such as an approved write."""
        if change.edit.is_replayable and change.place:
            return change
        for request in reversed(self._open_doubts()):
            if request.actor is change.actor and after.is_result_of(request.edit, self.chain.state):
                self.doubtful.remove(request)
                return replace(
                    request,
                    at=change.at,
                    action=change.action,
                    keys=request.keys + change.keys,
                    approved=request.doubt is Setback.STAGED,
                )
        return change

    def _see(self, witness: Witness) -> None:
        if self._unchecked:
            if self._confirms(witness, self._unchecked) or self._confirms_guess(witness):
                return
        elif self.chain.links and witness.fits(self.chain.state, self.chain.fidelity):
            self._see_again(witness)
            return
        if not (self._is_stale(witness) or self._is_early(witness) or self._confirms_doubtful(witness)):
            self._reconcile(witness)

    def _see_if_agreed(self, witness: Witness) -> None:
        state = self.chain.state if self.chain.links else GONE
        if not self._unchecked and witness.fits(state, self.chain.fidelity):
            self.chain.saw(witness.at)

    def _see_again(self, witness: Witness) -> None:
        link = self.chain.links[-1]
        if _is_converted(link, witness):
            link = self.chain.add_unexplained(witness.at, None)
            link.revision.action = Action.LINE_ENDINGS
        elif _has_new_mode(link, witness):
            link = self.chain.add_unexplained(witness.at, link.state, link.fidelity)
            link.revision.action = Action.MODE_CHANGED
        self.chain.credit(link, witness)

    def _confirms(self, witness: Witness, changes: list[Change], in_known_order: float = math.inf) -> bool:
        """If replaying `changes` meets the witness, they become links."""
        fidelity = self.chain.fidelity_after(changes)
        path = _path_to(witness, self.chain.state, fidelity, changes)
        if path is None:
            return False
        if path.has_guessed and self.chain.links:
            self.chain.links[-1].awaits_exact_text = False
        if path.has_guessed and witness.fidelity is Fidelity.ALTERED:
            fidelity = Fidelity.ALTERED  # a trimmed text cannot show that the guess took the last line break with it
        for index, (change, state) in enumerate(zip(changes, path.states, strict=True)):
            link = self.chain.add_change(change, state, Certainty.REPLAYED, fidelity)
            if path.vouches_from <= index < in_known_order:
                link.confirm()
        self._see_again(witness)
        settled = set(map(id, changes))
        self._unchecked = [change for change in self._unchecked if id(change) not in settled]
        return True

    def _confirms_guess(self, witness: Witness) -> bool:
        """Today's shipped text opens the chain if a replay from it meets the witness without erasing it."""
        guess = self._evidence.guess
        if guess is None or self.chain.links:
            return False
        path = _path_to(witness, guess.state, Fidelity.TEXT, self._unchecked)
        if path is None or path.vouches_from > 0:
            return False
        self.chain.credit(self.chain.add_unexplained(BEFORE_ALL, None), guess)
        return self._confirms(witness, self._unchecked)

    def _confirms_doubtful(self, witness: Witness) -> bool:
        """Whether the replay meets the witness once some doubtful calls are taken as done."""
        for landing in landings(self._open_doubts(), self._unchecked, witness.at):
            path = _path_to(witness, self.chain.state, self.chain.fidelity_after(landing.changes), landing.changes)
            # A later change that would erase any trace of a request leaves it in doubt.
            if path and not any(change.doubt for change in landing.changes[: path.vouches_from]):
                self._confirms(witness, landing.changes, landing.in_known_order)
                self.doubtful = [change for change in self.doubtful if change not in landing.requests]
                self._unchecked = []
                return True
        return False

    def _open_doubts(self) -> list[Change]:
        return [change for change in self.doubtful if change.doubt is not Setback.ROLLED_BACK]

    def _is_stale(self, witness: Witness) -> bool:
        """Whether it shows an earlier state, from a moment at which it could have been taken."""
        if witness.earliest is None:
            return False
        for count in range(len(self._unchecked))[: -_MOST_STEPS_OFF - 1 : -1]:
            if self._unchecked[count].at < witness.earliest:
                return False
            if count and self._confirms(witness, self._unchecked[:count]):
                return True
        if self._unchecked and self._unchecked[0].at < witness.earliest:
            return False
        for link in reversed(self.chain.links):
            if witness.fits(link.state, link.fidelity):
                self.chain.credit(link, replace(witness, at=link.began))
                return True
            if link.began < witness.earliest:
                break
        return False

    def _is_early(self, witness: Witness) -> bool:
        """If it shows the result of a change still to come, and could have been taken by then, wait for that."""
        if (latest := witness.latest) is None:
            return False
        changes = list(self._unchecked)
        for index, record in enumerate(takewhile(lambda r: r.at <= latest, islice(self._queue, _MOST_STEPS_OFF))):
            if isinstance(record, Change) and not record.doubt:
                changes.append(record)
                is_result = record.after is not None and witness.fits(record.after.state)
                if is_result or _path_to(witness, self.chain.state, self.chain.fidelity, changes):
                    self._queue.insert(index + 1, replace(witness, at=record.at, latest=None))
                    return True
        return False

    def _reconcile(self, witness: Witness) -> None:
        """The replay misses the witness: something unrecorded happened, before the unchecked changes or after."""
        if self._unchecked and add_backwards(self.chain, self._unchecked, witness, self._clues):
            self._unchecked = []
            return
        self._settle_unchecked()
        if witness.state is GONE and not self.chain.links:
            self.chain.saw(witness.at)
        else:
            self.chain.credit(self.chain.add_unexplained(witness.at, None), witness)

    def _settle_unchecked(self) -> None:
        add_unchecked(self.chain, self._unchecked)
        self._unchecked = []


def _is_converted(link: Link, witness: Witness) -> bool:
    """Whether the witness has the link's text with line endings that it was given later."""
    if witness.fidelity is not Fidelity.BYTES or witness.state == link.state or link.fidelity is Fidelity.ALTERED:
        return False
    is_touched_since = link.change is not None and (witness.modified_at or BEFORE_ALL) > link.began + LONGEST_TURN
    return link.fidelity is Fidelity.BYTES or is_touched_since


def _has_new_mode(link: Link, witness: Witness) -> bool:
    """Copies and repositories can lose the executable bit, so only two looks of one kind show that it changed."""
    is_comparable = (link.mode_proof, witness.proof) in ((Proof.GIT, Proof.GIT), (Proof.SNAPSHOT, Proof.DISK))
    return is_comparable and witness.executable not in (None, link.revision.executable)


def _path_to(witness: Witness, base: State, fidelity: Fidelity, changes: list[Change]) -> ReplayPath | None:
    return next((path for path in forward(base, changes) if witness.fits(path.end, fidelity)), None)
