"""Ledger entries as evidence. An entry and the call that made it are one change."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import islice

from caduceus_report.hermes.skills.curator import CuratorRun
from caduceus_report.hermes.skills.ledger import Ledger, LedgerEntry
from caduceus_report.hermes.skills.registry import Draft
from caduceus_report.lineage.edits import GONE, Opaque, State, Write
from caduceus_report.lineage.evidence import JUST_BEFORE, Change, Witness
from caduceus_report.model import SKILL_FILE, Action, Actor, Proof, Setback, Tool

_REMOVALS = {"delete": Action.DELETED, "archive": Action.ARCHIVED, "purge": Action.DELETED}
_BY_SKILL_MANAGE = ("create", "edit", "patch", "write_file", "remove_file", "delete")
_BY_COMMAND = ("rollback", "restore", "purge")  # of `hermes curator`, which 0.22 puts down to the agent
_EDITS = {"create": Action.CREATED, "patch": Action.PATCHED, "remove_file": Action.DELETED}
_NEARBY = 120.0
_MOST_CALLS_TRIED = 64


class _Calls:
    """One file's `skill_manage` calls that no entry has claimed yet, by time."""

    def __init__(self, changes: Iterable[Change]) -> None:
        self._all: list[Change] = []
        self._by_session: dict[str, list[Change]] = defaultdict(list)
        self.claimed_at: set[float] = set()
        for call in sorted(changes, key=_at):
            if call.tool is Tool.SKILL_MANAGE and call.place and call.doubt is not Setback.STAGED:
                self._all.append(call)
                self._by_session[call.place.session_id].append(call)

    def claim(self, change: Change, entry: LedgerEntry) -> Change | None:
        if call := self._call_for(change, entry):
            assert call.place is not None
            for calls in (self._all, self._by_session[call.place.session_id]):
                start = bisect_left(calls, call.at, key=_at)
                del calls[next(index for index in range(start, len(calls)) if calls[index] is call)]
            self.claimed_at.add(call.at)
        return call

    def _call_for(self, change: Change, entry: LedgerEntry) -> Change | None:
        """The ledger has no call id. The call is the nearest that gives this very result, or else the nearest."""
        in_session = [call for call in _nearest(self._by_session[entry.session_id], entry.at) if _may_be(call, change)]
        nearby = (c for c in _nearest(self._all, entry.at) if abs(c.at - entry.at) <= _NEARBY and _may_be(c, change))
        base = change.before.state if change.before else None
        for call in merge(in_session, nearby, key=lambda call: abs(call.at - entry.at)):
            if _gives_result(call, change, base):
                return call
        for call in in_session:
            is_same_kind = (call.action is Action.PATCHED) == (change.action is Action.PATCHED)
            if is_same_kind and (abs(call.at - entry.at) <= _NEARBY or call.is_removal):
                return call
        return None


def _at(change: Change) -> float:
    return change.at


def _nearest(calls: list[Change], at: float) -> Iterator[Change]:
    """Calls of one moment, as those of a batch are, keep their order."""
    middle = bisect_left(calls, at, key=_at)
    around = calls[max(middle - _MOST_CALLS_TRIED, 0) : middle + _MOST_CALLS_TRIED]
    return islice(sorted(around, key=lambda call: abs(call.at - at)), _MOST_CALLS_TRIED)


def _gives_result(call: Change, change: Change, base: State) -> bool:
    """Where the blob is missing, its hash still tells."""
    if change.after:
        return change.after.is_result_of(call.edit, base)
    results = (result.state for result in call.edit.apply(base)) if not change.is_removal else ()
    return any(isinstance(text, str) and change.edit.explains(text) for text in results)


def _may_be(call: Change, change: Change) -> bool:
    is_same_role = (call.actor is Actor.AGENT) == (change.actor is Actor.AGENT) or change.actor is Actor.UNKNOWN
    return is_same_role and call.is_removal == change.is_removal


class LedgerChanges:
    """Adds entries to the evidence, once that holds every call."""

    def __init__(self, ledger: Ledger, runs: list[CuratorRun]) -> None:
        self._ledger, self._runs = ledger, runs
        self._calls: dict[tuple[Draft, str], _Calls] = {}

    def add(self, entry: LedgerEntry, draft: Draft, is_undone: bool) -> None:
        is_removal = entry.action in _REMOVALS
        changed = [SKILL_FILE] if is_removal else entry.changed_files  # a removal is spread to the other files later
        at = entry.at
        for name in changed:
            change = self._change(entry, name)
            call = self._calls_on(draft, name).claim(change, entry) if entry.action not in _BY_COMMAND else None
            if call is None:
                draft.file(name).add(_as_undone(change) if is_undone else change)
                continue
            call.keys += change.keys
            if call.doubt is Setback.ROLLED_BACK or (call.doubt and is_undone):
                return  # the entry describes a state that did not last
            call.before, call.after, call.doubt = change.before, change.after, None
            if is_removal or change.action is Action.CREATED:
                call.action = change.action
            at = call.at
        for name in () if is_undone else entry.before.keys() - changed:
            # Hermes tops a removal's list up from an old backup, so there it may not be the file's last text.
            is_doubtful = is_removal and draft.file(name).evidence.records
            is_known = at in self._calls_on(draft, name).claimed_at  # from the same batch
            if not is_doubtful and not is_known:
                draft.file(name).add(self._witness(entry, name, entry.before, at - JUST_BEFORE))

    def _calls_on(self, draft: Draft, name: str) -> _Calls:
        if (draft, name) not in self._calls:
            self._calls[draft, name] = _Calls(draft.file(name).evidence.changes)
        return self._calls[draft, name]

    def _witness(self, entry: LedgerEntry, name: str, side: dict[str, str], at: float) -> Witness | None:
        return self._ledger.blob(side[name], entry, name).witness(at, Proof.LEDGER) if name in side else None

    def _change(self, entry: LedgerEntry, name: str) -> Change:
        is_gone = entry.action in _REMOVALS or name not in entry.after
        actor = _actor(entry, self._runs)
        return Change(
            at=entry.at,
            action=_action(entry, name),
            edit=Write(GONE) if is_gone else Opaque(entry.after[name]),
            actor=actor,
            tool=Tool.SKILL_MANAGE if entry.action in _BY_SKILL_MANAGE else None,
            place=entry.place if actor is not Actor.CURATOR else None,
            keys=[f"ledger {entry.id}"],
            unattended=actor in (Actor.BACKGROUND_REVIEW, Actor.CURATOR),
            absorbed_into=entry.absorbed_into,
            before=self._witness(entry, name, entry.before, entry.at),
            after=None if is_gone else self._witness(entry, name, entry.after, entry.at),
        )


def _as_undone(change: Change) -> Change:
    """The attempt shows the text that it wrote."""
    if change.after and isinstance(change.after.state, str):
        change.edit = Write(change.after.state)
    change.doubt, change.before, change.after = Setback.ROLLED_BACK, None, None
    return change


def _action(entry: LedgerEntry, name: str) -> Action:
    """What the entry did to this one file."""
    if entry.action in _REMOVALS:
        return _REMOVALS[entry.action]
    if name not in entry.after:
        return Action.DELETED
    if entry.action in ("restore", "rollback"):
        return Action.RESTORED
    return _EDITS.get(entry.action, Action.REWRITTEN) if name in entry.before else Action.CREATED


def _actor(entry: LedgerEntry, runs: list[CuratorRun]) -> Actor:
    """The ledger calls a background review `curator` too, but gives it the session that it reviewed."""
    if entry.actor == "curator":
        is_review = entry.session_id and not any(run.covers(entry.at) for run in runs)
        return Actor.BACKGROUND_REVIEW if is_review else Actor.CURATOR
    if entry.actor == "user" or (entry.actor == "agent" and entry.action in _BY_COMMAND):
        return Actor.USER
    if entry.actor == "agent":
        return Actor.CURATOR if entry.action == "archive" and not entry.session_id else Actor.AGENT
    return Actor.UNKNOWN
