"""Ledger entries that did not last. A batch logs each operation as it runs, and logs nothing when it is undone."""

import hashlib
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from caduceus_report.hermes.skills.ledger import LedgerEntry
from caduceus_report.hermes.skills.registry import Draft
from caduceus_report.lineage.edits import GONE
from caduceus_report.lineage.evidence import NOW, SAME_INSTANT, Witness
from caduceus_report.model import Binary, Proof

_IN_BATCHES = ("create", "edit", "patch", "write_file", "remove_file")
_RETRY = 300.0  # seconds within which the model tries again

Placed = tuple[LedgerEntry, Draft]


class _Outcome(Enum):
    LASTED = auto()
    UNKNOWN = auto()
    REVERTED = auto()  # by the failure, or by somebody later
    NEVER_LASTED = auto()


@dataclass
class _Effect:
    """What a batch did to one file, by hashes; None stands for no file. `following` is the next entry for that file."""

    draft: Draft
    name: str
    before: str | None
    after: str | None
    at: float
    following: LedgerEntry | None = None


def undone_entries(entries: list[Placed], failures: list[float]) -> set[str]:
    """The ids of the entries of failed batches. `failures` are the sorted times at which the log shows a call fail."""
    undone = set()
    next_entry: dict[tuple[Draft, str], LedgerEntry] = {}
    for batch in reversed(list(_batches(entries))):
        effects: dict[tuple[Draft, str], _Effect] = {}
        last = batch[-1][0]
        for entry, draft in batch:
            for name in entry.changed_files:
                effect = _Effect(draft, name, entry.before.get(name), None, last.at, next_entry.get((draft, name)))
                effects.setdefault((draft, name), effect).after = entry.after.get(name)
        next_entry |= {(draft, name): entry for entry, draft in reversed(batch) for name in entry.before | entry.after}
        if last.action in _IN_BATCHES and _has_failed(list(effects.values()), last, failures):
            undone |= {entry.id for entry, _ in batch}
    return undone


def _batches(entries: list[Placed]) -> Iterator[list[Placed]]:
    batch: list[Placed] = []
    for entry, draft in entries:
        last = batch[-1][0] if batch else entry
        is_next = last.session_id == entry.session_id and 0 <= entry.at - last.at <= SAME_INSTANT
        if batch and not (is_next and last.action in _IN_BATCHES and entry.action in _IN_BATCHES):
            yield batch
            batch = []
        batch.append((entry, draft))
    if batch:
        yield batch


def _has_failed(effects: list[_Effect], last: LedgerEntry, failures: list[float]) -> bool:
    """Every file is next seen as it was before, and something shows that this was not somebody's later doing."""
    outcomes = [_outcome(effect, last) for effect in effects if effect.before != effect.after]
    if _Outcome.LASTED in outcomes or not set(outcomes) - {_Outcome.UNKNOWN}:
        return False
    nearest = bisect_left(failures, last.at - SAME_INSTANT / 2)
    is_logged = nearest < len(failures) and failures[nearest] <= last.at + SAME_INSTANT
    return is_logged or _Outcome.NEVER_LASTED in outcomes


def _outcome(effect: _Effect, last: LedgerEntry) -> _Outcome:
    following, name = effect.following, effect.name
    if following and following.before.get(name) != effect.before:
        return _Outcome.LASTED if following.before.get(name) == effect.after else _Outcome.UNKNOWN
    witness = _next_witness(effect, following.at if following else NOW)
    if witness is None:
        is_retry = following and following.session_id == last.session_id and following.at - last.at < _RETRY
        return _Outcome.NEVER_LASTED if is_retry else _Outcome.REVERTED if following else _Outcome.UNKNOWN
    if (digest := _digest(witness)) != effect.before:
        return _Outcome.LASTED if digest == effect.after else _Outcome.UNKNOWN
    # The undoing copies the old files back with their times.
    is_untouched = (witness.modified_at or NOW) < last.at - SAME_INSTANT or witness.at - last.at < SAME_INSTANT
    return _Outcome.NEVER_LASTED if is_untouched else _Outcome.REVERTED


def _next_witness(effect: _Effect, until: float) -> Witness | None:
    draft, name = effect.draft, effect.name
    witnesses = draft.files[name].evidence.witnesses if name in draft.files else []
    if until == NOW:
        on_disk = draft.on_disk(name) or (draft.archived.files.get(name) if draft.archived else None)
        witnesses += filter(None, [on_disk.witness(NOW, Proof.DISK) if on_disk else Witness(NOW, GONE, Proof.DISK)])
    later = (witness for witness in witnesses if effect.at < witness.at <= until and not witness.is_tentative)
    return min(later, key=lambda witness: witness.at, default=None)


def _digest(witness: Witness) -> str | None:
    if isinstance(witness.state, str):
        return hashlib.sha256(witness.state.encode(witness.encoding, "replace")).hexdigest()
    return witness.state.sha256 if isinstance(witness.state, Binary) else None
