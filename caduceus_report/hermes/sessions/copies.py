"""Drops the copies of old messages that compaction and branching write, so that each counts once, as first written."""

from bisect import bisect_right
from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from caduceus_report.hermes.sessions.results import has_cut_arguments, is_digest
from caduceus_report.hermes.sessions.rows import Row

_LONGEST_KEPT_HEAD = 24


@dataclass
class Originals:
    """Fingerprints of a conversation's distinct messages, in order. A child session starts with its parent's."""

    positions: dict[Hashable, list[int]] = field(default_factory=dict)
    count: int = 0

    def inherited(self) -> "Originals":
        return Originals({key: list(found) for key, found in self.positions.items()}, self.count)

    def add(self, row: Row) -> None:
        for key in filter(None, {_fingerprint(row), _outline(row), row.uid}):
            self.positions.setdefault(key, []).append(self.count)
        self.count += 1

    def find(self, row: Row, after: int = -1) -> int | None:
        # Cutting re-encodes the JSON, so only the calls' ids and names are left to go by.
        is_cut = any(map(has_cut_arguments, row.calls))
        found = self.positions.get(_outline(row) if is_cut else _fingerprint(row), [])
        index = bisect_right(found, after)
        return found[index] if index < len(found) else None


def may_hold_copies(rows: list[Row]) -> bool:
    """Whether a conversation needs fingerprints. Most were never compacted, and do not."""
    uids = [row.uid for row in rows if row.uid]
    return len(set(uids)) < len(uids) or any(row.is_summary or not row.is_active for row in rows)


def without_copies(rows: list[Row], originals: Originals) -> list[Row]:
    """Drop the rows that are copies.

    People do say "yes" twice, so a repeat is a copy only within a run of repeats where copies are known to begin.
    """
    starts = _where_copies_begin(rows) | ({0} if originals.count else set())
    kept: list[Row] = []
    set_aside: dict[int, Row] = {}  # inactive rows, by position
    results: dict[str, str] = {}
    copied_calls: set[str] = set()
    reached: int | None = None  # within a run of copies, the position of the last original met
    for index, row in enumerate(rows):
        if row.role == "tool":
            if row.call_id not in copied_calls:
                kept.append(row)
                results[row.call_id] = row.text
            continue
        reached = -1 if index in starts else reached
        is_synthetic = row.is_summary or row.is_notice
        position = None if reached is None else originals.find(row, -1 if is_synthetic else reached)
        if not is_synthetic:
            reached = position
        if position is None:
            position = _lone_copy(row, rows[index + 1 : index + 1 + len(row.calls)], originals, set_aside, results)
        if position is not None:
            copied_calls = {call.id for call in row.calls}
            if original := set_aside.get(position):
                original.is_compacted = True  # carried forward, so not undone
            continue
        # A summary can be merged into a copied message, whose calls are then copies too.
        is_merged = row.is_summary and row.calls and originals.find(replace(row, is_summary=False)) is not None
        copied_calls = {call.id for call in row.calls} if is_merged else set()
        if not row.is_active:
            set_aside[originals.count] = row
        originals.add(row)
        kept.append(replace(row, calls=[]) if is_merged else row)
    return kept


def _lone_copy(
    row: Row, following: list[Row], originals: Originals, set_aside: dict[int, Row], results: dict[str, str]
) -> int | None:
    """Find the original of a copy outside any run: by uid, by time, or by calls with the same results."""
    if row.uid and row.uid in originals.positions:
        return originals.positions[row.uid][0]
    position = originals.find(row) if set_aside else None
    if position is None or position not in set_aside:
        return None
    if not row.calls:
        return position if row.at is not None and row.at == set_aside[position].at else None
    names = {call.id: call.name for call in row.calls}
    answers = [answer for answer in following if answer.role == "tool" and answer.call_id in results]
    is_rerun = any(a.text != results[a.call_id] and not is_digest(names.get(a.call_id, ""), a.text) for a in answers)
    return None if is_rerun else position


def _where_copies_begin(rows: list[Row]) -> set[int]:
    """Find where runs of copies begin. Compaction writes the first few messages, its summary, then the last few."""
    starts: set[int] = set()
    opening = next((_outline(row) for row in rows if row.role != "tool" and not row.is_notice), None)
    for index, row in enumerate(rows):
        if index and row.is_active and rows[index - 1].is_compacted:
            starts.add(index)
        if row.is_summary:
            before = range(index - 1, max(index - _LONGEST_KEPT_HEAD, 0), -1)
            head = next((i for i in before if rows[i].role != "tool" and _outline(rows[i]) == opening), None)
            starts |= {index} if head is None else {head, index}
    return starts


def _outline(row: Row) -> Hashable:
    if row.calls and not row.is_summary:
        return tuple((call.id, call.name) for call in row.calls)
    return row.role, hash(row.text)


def _fingerprint(row: Row) -> Hashable:
    """Identify a row by its content, however its JSON is spaced."""
    arguments = "".join("".join(call.arguments.split()) for call in row.calls)
    return (_outline(row), hash(arguments)) if arguments else _outline(row)
