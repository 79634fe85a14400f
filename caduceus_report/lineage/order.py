"""One file's evidence in the order in which it happened, with the records that have no time of their own."""

import math
from dataclasses import replace
from itertools import takewhile

from caduceus_report.lineage.edits import GONE
from caduceus_report.lineage.evidence import BEFORE_ALL, LONGEST_TURN, NOW, Change, Evidence, Fidelity, Witness
from caduceus_report.model import Certainty, Proof


def in_order(evidence: Evidence) -> list[Witness | Change]:
    records = sorted([*evidence.records, *_remembered(evidence)], key=lambda record: record.at)
    ordered: list[Witness | Change] = []
    for record in records:
        if isinstance(record, Change) and record.before:
            ordered.append(replace(record.before, at=record.at))
        ordered.append(record)
    return _with_shipped(ordered, evidence.shipped) if evidence.shipped else ordered


def _remembered(evidence: Evidence) -> list[Witness]:
    """The file as the last snapshot saw it, if it saw it."""
    last = evidence.remembered[-1] if evidence.remembered else None
    if last is None or (last.state is None and not last.is_gone):
        return []
    is_exact = last.certainty is Certainty.OBSERVED and not last.masked
    witness = Witness(
        at=_place_of_snapshot(evidence),
        state=GONE if last.state is None else last.state,
        proof=Proof.SNAPSHOT,
        fidelity=Fidelity.BYTES if is_exact else Fidelity.ALTERED,
        encoding=last.encoding,
        executable=last.executable,
        earliest=last.at or BEFORE_ALL,
        latest=evidence.remembered_at + LONGEST_TURN,
        as_shipped=not last.is_change and last.state is not None and evidence.shipped is not None,
    )
    return [witness]


def _place_of_snapshot(evidence: Evidence) -> float:
    """After every change that the snapshot knew and before any that is new since, whatever the clocks say."""
    known = {key for revision in evidence.remembered for key in revision.keys}
    changes = [change for change in evidence.changes if not change.doubt]
    last_known = max((change.at for change in changes if known.intersection(change.keys)), default=BEFORE_ALL)

    def is_news(change: Change) -> bool:
        # What is only inferred can turn up late, under a new key, once the record of the same event has been pruned.
        is_call = change.tool is not None and not change.inferred
        return change.at > last_known and (is_call or change.at > evidence.remembered_at)

    first_new = min((change.at for change in changes if is_news(change)), default=NOW)
    return max(min(evidence.remembered_at, math.nextafter(first_new, BEFORE_ALL)), last_known)


def _with_shipped(records: list[Witness | Change], shipped: Witness) -> list[Witness | Change]:
    """Hermes replaces only an untouched copy, so its text follows older shipped texts and precedes every change."""
    before_any_change = takewhile(lambda record: not _is_certain_change(record), records)
    leading = [record for record in before_any_change if isinstance(record, Witness)]
    match = next((witness for witness in leading if witness.fits(shipped.state)), None)
    before_match = takewhile(lambda witness: witness is not match, leading)
    older = [witness for witness in before_match if witness.state is not GONE]
    if match is None:
        older = _surely_older(older, shipped, records)
    if not older:
        first_text = next((index for index, record in enumerate(records) if not _is_absence(record)), -1)
        return [replace(shipped, at=BEFORE_ALL, modified_at=None), *records[first_text:]]
    position = next(index for index, record in enumerate(records) if record is older[-1]) + 1
    later = records[position:]
    successor = match or next(iter(later), None)
    return [*records[:position], replace(shipped, at=successor.at if successor else NOW, modified_at=None), *later]


def _surely_older(witnesses: list[Witness], shipped: Witness, records: list[Witness | Change]) -> list[Witness]:
    """Where the shipped text was never seen in the home, only a manifest or its file's time puts a text before it."""
    last_seen = next((record for record in reversed(records) if isinstance(record, Witness)), None)
    first_change = next((record.at for record in records if _is_certain_change(record)), NOW)
    # A copy of the home resets file times, which shows in a shipped file that is newer than a change to it.
    arrived = shipped.modified_at if shipped.modified_at and shipped.modified_at < first_change else BEFORE_ALL

    def was_replaced(witness: Witness) -> bool:
        return witness.at < arrived and not (last_seen and witness.fits(last_seen.state))

    return [witness for witness in witnesses if witness.as_shipped or was_replaced(witness)]


def _is_absence(record: Witness | Change) -> bool:
    return isinstance(record, Witness) and record.state is GONE


def _is_certain_change(record: Witness | Change) -> bool:
    return isinstance(record, Change) and not record.doubt
