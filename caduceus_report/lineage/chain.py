"""The growing list of revisions, and what is remembered about each while the engine works."""

from dataclasses import dataclass
from itertools import takewhile

from caduceus_report.lineage.altered_text import looks_masked
from caduceus_report.lineage.edits import GONE, State
from caduceus_report.lineage.evidence import BEFORE_ALL, NOW, SAME_INSTANT, Change, Fidelity, Witness, finite
from caduceus_report.model import Action, Certainty, Proof, Revision


@dataclass(slots=True)
class Link:
    """A revision in the making. `change` is None where only a witness tells of it; `mode_proof` showed its mode."""

    revision: Revision
    state: State
    fidelity: Fidelity
    began: float
    change: Change | None = None
    awaits_exact_text: bool = False
    mode_proof: Proof | None = None

    def confirm(self) -> None:
        """The replay met a witness. If it ran on a text that may be altered, only an exact one can vouch for it."""
        if self.fidelity is Fidelity.ALTERED:
            self.awaits_exact_text = True
        else:
            self.revision.certainty = Certainty.CONFIRMED


class Chain:
    def __init__(self, now: float) -> None:
        self.links: list[Link] = []
        self._now = now
        self._last_sure = BEFORE_ALL  # when the file's state was last known for certain

    @property
    def state(self) -> State:
        return self.links[-1].state if self.links else None

    @property
    def fidelity(self) -> Fidelity:
        return self.links[-1].fidelity if self.links else Fidelity.TEXT

    def fidelity_after(self, changes: list[Change]) -> Fidelity:
        """The fidelity of the text that replaying these on the last state gives."""
        is_altered = any(change.edit.is_altered for change in changes)
        return Fidelity.ALTERED if is_altered else min(self.fidelity, Fidelity.TEXT)

    def add_change(self, change: Change, state: State, certainty: Certainty, fidelity: Fidelity) -> Link:
        revision = Revision(
            action=change.action,
            certainty=certainty,
            at=self._time(change.at),
            since=None if change.is_dated else self._time(max(self._last_sure, change.not_before)),
            is_dated=change.is_dated and finite(change.at) is not None,
            actor=change.actor,
            inferred=change.inferred,
            unattended=change.unattended,
            approved=change.approved,
            tool=change.tool,
            place=change.place,
            rationale=change.rationale,
            hints=list(change.hints),
            absorbed_into=change.absorbed_into,
            keys=list(change.keys),
        )
        if certainty is Certainty.OBSERVED or (change.action is Action.CREATED and change.is_dated):
            self.saw(change.at)
        return self._append(Link(revision, state, fidelity, change.at, change))

    def add_unexplained(self, at: float, state: State, fidelity: Fidelity = Fidelity.TEXT) -> Link:
        """A state that no record accounts for. It came about after the file was last seen for certain."""
        appearance = Action.UNEXPLAINED if self.links else Action.FIRST_SEEN
        action = Action.DELETED if state is GONE else appearance
        revision = Revision(action, Certainty.REPLAYED, at=self._time(at), since=self._time(self._last_sure))
        return self._append(Link(revision, state, fidelity, at))

    def credit(self, link: Link, witness: Witness) -> None:
        """The witness shows this link's state, and may hold it more faithfully."""
        revision = link.revision
        if witness.fidelity is not Fidelity.ALTERED and link.awaits_exact_text and link is self.links[-1]:
            self._end_waiting(is_met=witness.state == link.state)
        if witness.fidelity > link.fidelity or link.state is None:
            link.state, link.fidelity = witness.state, witness.fidelity
            revision.encoding = witness.encoding
        if witness.fidelity is not Fidelity.ALTERED:
            revision.certainty = Certainty.OBSERVED
        if witness.executable is not None and (witness.proof is Proof.DISK or link.mode_proof is not Proof.SNAPSHOT):
            revision.executable, link.mode_proof = witness.executable, witness.proof
        revision.commit = revision.commit or witness.commit
        if not revision.proofs:
            revision.seen_at = witness.place
        if witness.proof not in revision.proofs:
            revision.proofs.append(witness.proof)
        if not revision.is_dated and not revision.modified_at and _could_date(witness, revision):
            revision.modified_at = witness.modified_at
        if link is self.links[-1] and witness.proof is not Proof.ARCHIVED_COPY:  # which cannot say when it was moved
            self.saw(witness.at)

    def _end_waiting(self, is_met: bool) -> None:
        for link in takewhile(lambda link: link.awaits_exact_text, reversed(self.links)):
            link.awaits_exact_text = False
            if is_met and link.fidelity is Fidelity.ALTERED and not looks_masked(str(link.state)):
                link.revision.certainty = Certainty.CONFIRMED

    def saw(self, at: float) -> None:
        self._last_sure = max(self._last_sure, at)

    def _append(self, link: Link) -> Link:
        self.links.append(link)
        return link

    def _time(self, at: float) -> float | None:
        return self._now if at == NOW else finite(at)


def _could_date(witness: Witness, revision: Revision) -> bool:
    """Whether the file's own time lies in the stretch in which the revision came about."""
    modified_at = witness.modified_at
    return modified_at is not None and (revision.since or 0) <= modified_at <= (revision.at or 0) + SAME_INSTANT
