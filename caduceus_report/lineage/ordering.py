"""One file's evidence in the order in which it happened, with the records that have no time of their own."""

import math
from dataclasses import replace
from itertools import takewhile

from caduceus_report.lineage.edits import GONE
from caduceus_report.lineage.evidence import BEFORE_ALL, NOW, Change, Evidence, Fidelity, Witness
from caduceus_report.model import Certainty, Proof

# Up to 0.16 a call is stamped when its turn ends, which can be well after the file changed.
LONGEST_TURN = 3600.0


def in_order(evidence: Evidence) -> list[Witness | Change]:
    records = sorted([*evidence.records, *_remembered(evidence)], key=lambda record: record.at)
    ordered: list[Witness | Change] = []
    for record in records:
        if isinstance(record, Change) and record.before:
            ordered.append(replace(record.before, at=record.at))
        ordered.append(record)
    return _with_shipped(ordered, evidence.shipped) if evidence.shipped else ordered


def _remembered(evidence: Evidence) -> list[Witness]:
    """The file as the last snapshot saw it. It comes before any change that is new since, whatever the clocks say."""
    last = evidence.remembered[-1] if evidence.remembered else None
    if last is None or (last.text is None and not last.is_gone):
        return []
    known = {key for revision in evidence.remembered for key in revision.keys}
    changes = [change for change in evidence.changes if not change.doubt]
    last_known = max((change.at for change in changes if known.intersection(change.keys)), default=BEFORE_ALL)
    # What is only inferred can turn up late, under a new key, once the record of the same event has been pruned.
    news = (c.at for c in changes if c.at > evidence.remembered_at or (c.tool and not c.inferred))
    first_new = min((at for at in news if at > last_known), default=NOW)
    is_exact = last.certainty is Certainty.OBSERVED and not last.masked
    return [
        Witness(
            at=max(min(evidence.remembered_at, math.nextafter(first_new, BEFORE_ALL)), last_known),
            state=GONE if last.text is None else last.text,
            proof=Proof.SNAPSHOT,
            fidelity=Fidelity.BYTES if is_exact else Fidelity.ALTERED,
            encoding=last.encoding,
            earliest=last.at or BEFORE_ALL,
            latest=evidence.remembered_at + LONGEST_TURN,
            as_shipped=not last.is_change and last.text is not None and evidence.shipped is not None,
        )
    ]


def _with_shipped(records: list[Witness | Change], shipped: Witness) -> list[Witness | Change]:
    """Hermes replaces only an untouched copy, so its text follows older shipped texts and precedes every change."""
    leading = [r for r in takewhile(lambda record: not _is_certain_change(record), records) if isinstance(r, Witness)]
    match = next((witness for witness in leading if witness.fits(shipped.state)), None)
    older = [w for w in takewhile(lambda witness: witness is not match, leading) if w.state is not GONE]
    if match is None:
        last_seen = next((record for record in reversed(records) if isinstance(record, Witness)), None)
        first_change = next((record.at for record in records if _is_certain_change(record)), NOW)
        # A copy of the home resets file times, which shows in a shipped file that is newer than a change to it.
        arrived = shipped.modified_at if shipped.modified_at and shipped.modified_at < first_change else BEFORE_ALL
        older = [w for w in older if w.as_shipped or (w.at < arrived and not (last_seen and w.fits(last_seen.state)))]
    if not older:
        first_text = next((i for i, r in enumerate(records) if not isinstance(r, Witness) or r.state is not GONE), -1)
        return [replace(shipped, at=BEFORE_ALL, modified_at=None), *records[first_text:]]
    position = next(index for index, record in enumerate(records) if record is older[-1]) + 1
    at = match.at if match else records[position].at if position < len(records) else NOW
    return [*records[:position], replace(shipped, at=at, modified_at=None), *records[position:]]


def _is_certain_change(record: Witness | Change) -> bool:
    return isinstance(record, Change) and not record.doubt
