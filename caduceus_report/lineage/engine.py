"""Replay each change, check the result against the next witness, and show a gap wherever they disagree."""

from collections import deque
from dataclasses import replace
from itertools import takewhile

from caduceus_report.lineage.chain import Chain
from caduceus_report.lineage.edits import GONE, State, Write
from caduceus_report.lineage.evidence import BEFORE_ALL, Change, Evidence, Fidelity, Witness
from caduceus_report.lineage.finishing import finish
from caduceus_report.lineage.likeness import looks_masked
from caduceus_report.lineage.ordering import LONGEST_TURN, in_order
from caduceus_report.lineage.replay import Path, backward, forward
from caduceus_report.model import Action, Attempt, Certainty, Hint, Proof, Revision, Setback

MOST_DOUBTS_TRIED = 8
MOST_PLACES_TRIED = 12
_WRITE_TO_RECORD = 0.05


def trace(evidence: Evidence, now: float) -> tuple[list[Revision], list[Attempt]]:
    """The file's revisions, oldest first, and the calls that left none."""
    tracer = _Tracer(evidence, now)
    tracer.run()
    attempts = evidence.attempts + [change.as_attempt(change.doubt) for change in tracer.doubtful if change.doubt]
    return finish(tracer.chain.links, evidence), sorted(attempts, key=lambda attempt: attempt.at or 0)


class _Tracer:
    def __init__(self, evidence: Evidence, now: float) -> None:
        self.chain = Chain(now)
        self.doubtful: list[Change] = []
        self._evidence = evidence
        self._queue = deque(in_order(evidence))
        self._unchecked: list[Change] = []  # changes since the last link, which wait for a witness

    def run(self) -> None:
        while self._queue:
            record = self._queue.popleft()
            if isinstance(record, Witness):
                self._see(record)
            elif record.doubt:
                self.doubtful.append(record)
            else:
                self._apply(record)
        self._settle_unchecked()

    def _apply(self, change: Change) -> None:
        after = change.after and replace(change.after, at=change.at, modified_at=change.at)
        if after and (change.before or not change.edit.needs_base or not change.edit.is_replayable):
            self._settle_unchecked()
            change = self._with_its_request(change, after)
            self.chain.credit(self.chain.add_change(change, None, Certainty.REPLAYED, after.fidelity), after)
        elif isinstance(change.edit, Write):
            self._settle_unchecked()
            self._add_write(change, change.edit)
        else:
            self._unchecked.append(change)
            if after and not self._confirms(after, self._unchecked):
                self._reconcile(after)

    def _add_write(self, change: Change, write: Write) -> None:
        if write.state is GONE and self.chain.state is GONE:
            is_purge = (self.chain.links[-1].revision.action, change.action) == (Action.ARCHIVED, Action.DELETED)
            if not is_purge:
                return  # a second record of the same removal
        if change.may_create and (not self.chain.links or self.chain.state is GONE):
            change = replace(change, action=Action.CREATED)
        if change.action is not Action.CREATED and not self.chain.links:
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
        for request in reversed(self.doubtful):
            if any(after.fits(result.state) for result in request.edit.apply(self.chain.state)):
                self.doubtful.remove(request)
                keys = request.keys + change.keys
                return replace(request, at=change.at, keys=keys, approved=request.doubt is Setback.STAGED)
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

    def _see_again(self, witness: Witness) -> None:
        link = self.chain.links[-1]
        if witness.fidelity is link.fidelity is Fidelity.BYTES and witness.state != link.state:
            link = self.chain.add_unexplained(witness.at, None)
            link.revision.action = Action.LINE_ENDINGS
        self.chain.credit(link, witness)

    def _confirms(self, witness: Witness, changes: list[Change]) -> bool:
        """If replaying `changes` meets the witness, they become links."""
        fidelity = self._fidelity_after(changes)
        path = _path_to(witness, self.chain.state, fidelity, changes)
        if path is None:
            return False
        meets_exactly = witness.fidelity is not Fidelity.ALTERED and witness.state == path.states[-1]
        for index, (change, state) in enumerate(zip(changes, path.states, strict=True)):
            is_faithful = fidelity is not Fidelity.ALTERED or (meets_exactly and not looks_masked(str(state)))
            is_confirmed = index >= path.vouches_from and is_faithful
            self.chain.add_change(change, state, Certainty.CONFIRMED if is_confirmed else Certainty.REPLAYED, fidelity)
        self.chain.credit(self.chain.links[-1], witness)
        settled = set(map(id, changes))
        self._unchecked = [change for change in self._unchecked if id(change) not in settled]
        return True

    def _confirms_guess(self, witness: Witness) -> bool:
        guess = self._evidence.guess
        path = guess and not self.chain.links and _path_to(witness, guess.state, Fidelity.TEXT, self._unchecked)
        if not guess or not path or path.vouches_from:
            return False
        self.chain.credit(self.chain.add_unexplained(BEFORE_ALL, None), guess)
        return self._confirms(witness, self._unchecked)

    def _confirms_doubtful(self, witness: Witness) -> bool:
        """Try doubtful calls, each alone and then several in order, at each place where they could have landed."""
        recent, unchecked = self.doubtful[-MOST_DOUBTS_TRIED:], self._unchecked
        runs = [recent[i : i + size] for size in range(1, len(recent) + 1) for i in range(len(recent) - size + 1)]
        for requests in runs:
            for place in range(len(unchecked), max(len(unchecked) - MOST_PLACES_TRIED, -1), -1):
                by = unchecked[place].at if place < len(unchecked) else witness.at
                if requests[-1].at > by:
                    break
                landed = [_landed(request, by) for request in requests]
                if self._confirms(witness, [*unchecked[:place], *landed, *unchecked[place:]]):
                    self.doubtful = [change for change in self.doubtful if change not in requests]
                    return True
        return False

    def _is_stale(self, witness: Witness) -> bool:
        """Whether it shows an earlier state, from a moment at which it could have been taken."""
        if witness.earliest is None:
            return False
        for count in reversed(range(len(self._unchecked))):
            if self._unchecked[count].at < witness.earliest:
                return False
            if count and self._confirms(witness, self._unchecked[:count]):
                return True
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
        for index, record in enumerate(takewhile(lambda record: record.at <= latest, self._queue)):
            if isinstance(record, Change) and not record.doubt:
                changes.append(record)
                is_result = record.after is not None and witness.fits(record.after.state)
                if is_result or _path_to(witness, self.chain.state, self.chain.fidelity, changes):
                    self._queue.insert(index + 1, replace(witness, at=record.at, latest=None))
                    return True
        return False

    def _reconcile(self, witness: Witness) -> None:
        """The replay misses the witness: something unrecorded happened, before the unchecked changes or after."""
        if isinstance(witness.state, str) and self._unchecked and self._explain_backwards(witness, witness.state):
            return
        self._settle_unchecked()
        if witness.state is GONE and not self.chain.links:
            self.chain.saw(witness.at)
        else:
            self.chain.credit(self.chain.add_unexplained(witness.at, None), witness)

    def _explain_backwards(self, witness: Witness, text: str) -> bool:
        """Take the witness as the result of the last change, if the signs are that nothing came after it."""
        changes, last = self._unchecked, self._unchecked[-1]
        suspects = [clue.at for clue in self._evidence.clues if clue.writes and clue.at <= witness.at]
        if not last.after and (any(at >= last.at for at in suspects) or not last.edit.explains(text)):
            return False
        ahead, behind = forward(self.chain.state, changes)[0].states, backward(text, changes)
        is_last_write = -LONGEST_TURN <= (witness.modified_at or BEFORE_ALL) - last.at <= _WRITE_TO_RECORD
        gap = ahead.index(None) if None in ahead else len(changes) - is_last_write
        suspect = max((at for at in suspects if self.chain.links and at >= self.chain.links[-1].began), default=None)
        if suspect is not None and behind[suspected := sum(change.at <= suspect for change in changes)] is not None:
            gap = min(gap, suspected)
        if gap == len(changes):
            return False
        self._add_replayed(changes[:gap], ahead[:gap])
        self._add_gap(changes[gap], behind[gap])
        self._add_replayed(changes[gap:], behind[gap + 1 :], min(witness.fidelity, Fidelity.TEXT))
        link = self.chain.links[-1]
        self.chain.credit(link, witness)
        if not is_last_write:
            link.revision.hints.append(Hint("This is the next text on record. It may hold later, unrecorded changes."))
        self._unchecked = []
        return True

    def _settle_unchecked(self) -> None:
        """No witness will check these changes: keep what the replay gives."""
        changes, self._unchecked = self._unchecked, []
        states = forward(self.chain.state, changes)[0].states
        gap = states.index(None) if None in states else len(changes)
        self._add_replayed(changes[:gap], states[:gap])
        if gap < len(changes):
            self._add_gap(changes[gap], None)
            self._add_replayed(changes[gap:], states[gap:])

    def _add_replayed(
        self, changes: list[Change], states: list[State] | tuple[State, ...], fidelity: Fidelity | None = None
    ) -> None:
        fidelity = self._fidelity_after(changes) if fidelity is None else fidelity
        for change, state in zip(changes, states, strict=True):
            self.chain.add_change(change, state, Certainty.REPLAYED, fidelity)

    def _fidelity_after(self, changes: list[Change]) -> Fidelity:
        is_altered = any(change.edit.is_altered for change in changes)
        return Fidelity.ALTERED if is_altered else min(self.chain.fidelity, Fidelity.TEXT)

    def _add_gap(self, change: Change, state: State) -> None:
        """`change` did not start from the chain's last state, but from `state`."""
        if not self.chain.links:
            is_missing = change.action is not Action.CREATED and state != ""
        elif state is None:
            is_missing = change.edit.is_replayable and self.chain.state is not None
        else:
            is_missing = state != self.chain.state
        if is_missing:
            self.chain.add_unexplained(change.at, state)


def _path_to(witness: Witness, base: State, fidelity: Fidelity, changes: list[Change]) -> Path | None:
    return next((path for path in forward(base, changes) if witness.fits(path.states[-1], fidelity)), None)


def _landed(request: Change, by: float) -> Change:
    """A staged call took effect when it was approved, which nothing dates. Any other did so at once."""
    return replace(request, at=by, is_dated=False, approved=True) if request.doubt is Setback.STAGED else request
