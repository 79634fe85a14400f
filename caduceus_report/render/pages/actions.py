"""The Actions view. It sums up, so that it stays small; each session's page lists all of that session's."""

import heapq
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from caduceus_report.audit.actions import ActionKind, AgentAction
from caduceus_report.audit.actions.sessions import unseen_sessions
from caduceus_report.audit.actions.tallies import counts, folded, tallies
from caduceus_report.audit.scope import Scope
from caduceus_report.model import Bundle, Ref, Topic, shorten
from caduceus_report.render.writer import Writer
from caduceus_report.wording import actions as say

_FLAGGED_PER_PAGE = 50
_MOST_LATEST = 200
_LONGEST_TARGET = 240


class SessionCount(NamedTuple):
    first: AgentAction
    counts: Counter[str]


class _Gathered(NamedTuple):
    """`actions` are oldest first, and lack the older plain commands, which no list shows and which are most."""

    actions: list[AgentAction]
    sessions: list[SessionCount]
    total: int


def in_brief(actions: list[AgentAction]) -> msgspec.Raw:
    """Encode as much of a session's actions as the view shows."""
    brief = [replace(action, target=shorten(action.target, _LONGEST_TARGET)) for action in actions]
    return msgspec.Raw(msgspec.json.encode(brief))


def packed(by_session: list[msgspec.Raw]) -> bytes:
    """Keep the actions of some sessions, each `in_brief`, in little room until the view is written."""
    return zlib.compress(msgspec.json.encode(by_session), level=1)


def _unpacked(packs: Iterable[bytes]) -> Iterator[list[AgentAction]]:
    for pack in packs:
        yield from filter(None, msgspec.json.decode(zlib.decompress(pack), type=list[list[AgentAction]]))


def write(writer: Writer, scope: Scope, bundle: Bundle, packs: Iterable[bytes]) -> None:
    """Write the view from the `packed` actions, the oldest session first."""
    actions, sessions, total = _gathered(packs)
    overall = counts(actions)
    overall[ActionKind.COMMAND] = sum(session.counts[ActionKind.COMMAND] for session in sessions)
    newest = actions[::-1]
    flagged = sorted((action for action in newest if action.is_flagged), key=lambda action: not action.is_unapproved)
    lists: dict[str, tuple[str, Sequence[object]]] = {
        "hosts": ("tally_row", tallies(actions, ActionKind.HOST)),
        "folders": ("tally_row", tallies(actions, ActionKind.FILE)),
        "asked": ("repeated_row", folded(action for action in newest if action.needed_approval)),
        "latest": ("action_row", newest[:_MOST_LATEST]),
        "sessions": ("session_row", sessions[::-1]),
    }
    context = {
        "parts": {
            name: writer.excerpt(f"actions.{macro}", items, say.TITLES[name], Ref("view", "actions"), name)
            for name, (macro, items) in lists.items()
        },
        "total": total,
        "sentence": say.totals(overall),
        "unapproved": sum(action.is_unapproved for action in flagged),
        "unseen": len(unseen_sessions(bundle, scope.profile)),
        "lacks_sessions": scope.lacks_sessions,
        "faults": scope.faults(Topic.SESSIONS),
    }
    for page, listing, _ in writer.listings("actions", "actions.repeated_row", folded(flagged), _FLAGGED_PER_PAGE):
        writer.page(page, "actions.html", "actions", listing=listing, **context)


def _gathered(packs: Iterable[bytes]) -> _Gathered:
    listed: list[tuple[float, int, AgentAction]] = []
    latest_plain: list[tuple[float, int, AgentAction]] = []
    sessions, total = [], 0
    for own in _unpacked(packs):
        sessions.append(SessionCount(own[0], counts(own)))
        for number, action in enumerate(own, total):
            entry = action.at or 0, number, action
            if action.kind is not ActionKind.COMMAND or action.is_flagged or action.needed_approval:
                listed.append(entry)
            else:
                (heapq.heappush if len(latest_plain) < _MOST_LATEST else heapq.heappushpop)(latest_plain, entry)
        total += len(own)
    return _Gathered([action for *_, action in sorted(listed + latest_plain)], sessions, total)
