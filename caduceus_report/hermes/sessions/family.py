"""What `parent_session_id` means, which is one of four things."""

from collections.abc import Iterator

from caduceus_report.hermes.io.records import Record
from caduceus_report.hermes.sessions.copies import Originals
from caduceus_report.model import Relation, Session

_MARKERS = {"_branched_from": Relation.BRANCH, "_delegate_from": Relation.SUBAGENT, "_reset_from": Relation.RESET}
_RESETS = ("session_reset", "session_switch", "idle", "daily", "suspended", "resume_pending_expired")
_HANDOVER = 5.0


def relate(session: Session, row: Record, parent_row: Record | None) -> None:
    config = row.quiet().record("model_config")
    if parent_row is None:
        is_delegated = "_delegate_from" in config or session.source == "subagent"
        session.relation = Relation.SUBAGENT if is_delegated else None
        return
    # A continuation inherits its parent's markers, so only one that names the parent counts.
    marked = next((kind for marker, kind in _MARKERS.items() if config.text(marker) == session.parent_id), None)
    ended_at, reason = parent_row.time("ended_at"), parent_row.text("end_reason")
    follows = ended_at is None or session.started_at is None or session.started_at >= ended_at - _HANDOVER
    by_ending = {"branched": Relation.BRANCH, "compression": Relation.CONTINUATION}.get(reason) if follows else None
    chat = row.text("session_key")
    is_reset = reason in _RESETS and chat and chat == parent_row.text("session_key")
    session.relation = marked or by_ending or (Relation.RESET if is_reset else Relation.SUBAGENT)


def with_originals(ordered: list[Session]) -> Iterator[tuple[Session, Originals | None]]:
    """Pair each session with the messages that it may repeat, or with None if it shares none.

    Reading a session adds its own messages to these, which are then kept until its last heir has had them.
    """
    last_heir = {session.parent_id: session.id for session in ordered if _repeats_parent(session)}
    bequests: dict[str | None, Originals] = {}
    for session in ordered:
        bequest = bequests.get(session.parent_id) if _repeats_parent(session) else None
        originals = bequest.inherited() if bequest else None
        if last_heir.get(session.parent_id) == session.id:
            bequests.pop(session.parent_id, None)
        if session.id in last_heir:
            originals = bequests[session.id] = originals or Originals()
        yield session, originals


def _repeats_parent(session: Session) -> bool:
    return session.relation in (Relation.BRANCH, Relation.CONTINUATION)


def parents_first(sessions: dict[str, Session]) -> list[Session]:
    """Order sessions by their start, but none before its parent. A cycle of parents is cut."""
    ordered: dict[str, Session] = {}
    for session in sorted(sessions.values(), key=lambda session: (session.started_at or 0, session.id)):
        line: dict[str, Session] = {}
        member: Session | None = session
        while member and member.id not in ordered:
            line[member.id] = member
            if member.parent_id in line:
                member.parent_id = member.relation = None
            member = sessions.get(member.parent_id or "")
        ordered.update(reversed(line.items()))
    return list(ordered.values())
