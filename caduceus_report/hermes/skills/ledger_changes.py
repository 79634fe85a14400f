"""Ledger entries as evidence. An entry and the call that made it are one change."""

from caduceus_report.hermes.skills.curator import CuratorRun
from caduceus_report.hermes.skills.ledger import Ledger, LedgerEntry
from caduceus_report.hermes.skills.registry import Draft
from caduceus_report.lineage.edits import GONE, Opaque, Write
from caduceus_report.lineage.evidence import JUST_BEFORE, Change, Witness
from caduceus_report.model import SKILL_FILE, Action, Actor, Proof, Setback, Tool

_REMOVALS = {"delete": Action.DELETED, "archive": Action.ARCHIVED, "purge": Action.DELETED}
_BY_SKILL_MANAGE = ("create", "edit", "patch", "write_file", "remove_file", "delete")
_EDITS = {"create": Action.CREATED, "patch": Action.PATCHED, "remove_file": Action.DELETED}
_NEARBY = 120.0


def add_entry(entry: LedgerEntry, draft: Draft, ledger: Ledger, runs: list[CuratorRun]) -> None:
    is_removal = entry.action in _REMOVALS
    changed = _files_changed(entry)
    at = entry.at
    for name in changed:
        change = _change(entry, name, ledger, runs)
        call = _call_for(change, entry, draft.file(name).evidence.changes)
        if call is None:
            draft.file(name).add(change)
        elif call.doubt is Setback.ROLLED_BACK:
            call.keys += change.keys
            return  # the entry describes a state that did not last
        else:
            call.before, call.after = change.before, change.after
            call.doubt = None
            call.keys += change.keys
            if is_removal or change.action is Action.CREATED:
                call.action = change.action
            at = call.at
    for name in entry.before.keys() - changed:
        evidence = draft.file(name).evidence
        # Hermes tops a removal's list up from an old backup, so there it may not be the file's last text.
        is_doubtful = is_removal and evidence.records
        is_known = any(call.at == at and _is_joined(call) for call in evidence.changes)  # from the same batch
        if not is_doubtful and not is_known:
            draft.file(name).add(_witness(entry, name, entry.before, ledger, at - JUST_BEFORE))


def _files_changed(entry: LedgerEntry) -> list[str]:
    if entry.action in _REMOVALS:
        return [SKILL_FILE]  # the removal is spread to the other files later
    if entry.action == "pre-rollback":
        return []  # a safety copy
    return [name for name in entry.before | entry.after if entry.before.get(name) != entry.after.get(name)]


def _is_joined(change: Change) -> bool:
    return any(key.startswith("ledger ") for key in change.keys)


def _witness(entry: LedgerEntry, name: str, side: dict[str, str], ledger: Ledger, at: float) -> Witness | None:
    return ledger.blob(side[name], entry, name).witness(at, Proof.LEDGER) if name in side else None


def _change(entry: LedgerEntry, name: str, ledger: Ledger, runs: list[CuratorRun]) -> Change:
    is_gone = entry.action in _REMOVALS or name not in entry.after
    run = next((run for run in runs if run.covers(entry.at)), None)
    actor = _actor(entry, run)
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
        before=_witness(entry, name, entry.before, ledger, entry.at),
        after=None if is_gone else _witness(entry, name, entry.after, ledger, entry.at),
    )


def _action(entry: LedgerEntry, name: str) -> Action:
    """What the entry did to this one file."""
    if entry.action in _REMOVALS:
        return _REMOVALS[entry.action]
    if name not in entry.after:
        return Action.DELETED
    if entry.action in ("restore", "rollback"):
        return Action.RESTORED
    return _EDITS.get(entry.action, Action.REWRITTEN) if name in entry.before else Action.CREATED


def _actor(entry: LedgerEntry, run: CuratorRun | None) -> Actor:
    """The ledger calls a background review `curator` too, but gives it the session that it reviewed."""
    if entry.actor == "curator":
        return Actor.BACKGROUND_REVIEW if entry.session_id and run is None else Actor.CURATOR
    if entry.actor == "agent":
        return Actor.CURATOR if entry.action == "archive" and not entry.session_id else Actor.AGENT
    return Actor.USER if entry.actor == "user" else Actor.UNKNOWN


def _call_for(change: Change, entry: LedgerEntry, changes: list[Change]) -> Change | None:
    """The ledger has no call id. The call is the nearest that gives this very result, or failing that the nearest."""
    is_foreground = change.actor is Actor.AGENT
    candidates = [
        call
        for call in changes
        if call.tool is Tool.SKILL_MANAGE
        and call.place is not None
        and call.doubt is not Setback.STAGED
        and not _is_joined(call)
        and ((call.actor is Actor.AGENT) == is_foreground or change.actor is Actor.UNKNOWN)
        and call.is_removal == change.is_removal
        and (call.place.session_id == entry.session_id or abs(call.at - entry.at) <= _NEARBY)
    ]
    candidates.sort(key=lambda call: abs(call.at - entry.at))
    base = change.before.state if change.before else None
    if after := change.after:
        for call in candidates:
            if after.is_result_of(call.edit, base):
                return call
    for call in candidates:
        is_same_kind = (call.action is Action.PATCHED) == (change.action is Action.PATCHED)
        is_same_session = call.place is not None and call.place.session_id == entry.session_id
        if is_same_kind and is_same_session and (abs(call.at - entry.at) <= _NEARBY or call.is_removal):
            return call
    return None
