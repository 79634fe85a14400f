"""The Actions view. It sums up, so that it stays small; each session's page lists all of that session's."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from caduceus_report.audit.actions import ActionKind, AgentAction, Circumstances, acting_sessions, actions_in
from caduceus_report.audit.actions.sessions import unseen_sessions
from caduceus_report.audit.actions.tallies import counts, folded, tallies
from caduceus_report.audit.scope import Scope
from caduceus_report.model import Bundle, Key, Ref, Stored, Topic, Transcript, load, shorten
from caduceus_report.render.writer import Writer
from caduceus_report.wording import actions as say

_FLAGGED_PER_PAGE = 50
_MOST_LATEST = 200
_LONGEST_TARGET = 240


class SessionCount(NamedTuple):
    first: AgentAction
    counts: Counter[str]


def write(writer: Writer, scope: Scope, bundle: Bundle) -> None:
    by_session = list(filter(None, _actions_by_session(writer, scope, bundle)))
    actions = sorted((action for own in by_session for action in own), key=lambda action: action.at or 0)
    newest = actions[::-1]
    flagged = sorted((action for action in newest if action.is_flagged), key=lambda action: not action.is_unapproved)
    lists: dict[str, tuple[str, Sequence[object]]] = {
        "hosts": ("tally_row", tallies(actions, ActionKind.HOST)),
        "folders": ("tally_row", tallies(actions, ActionKind.FILE)),
        "asked": ("repeated_row", folded(action for action in newest if action.needed_approval)),
        "latest": ("action_row", newest[:_MOST_LATEST]),
        "sessions": ("session_row", [SessionCount(own[0], counts(own)) for own in reversed(by_session)]),
    }
    context = {
        "parts": {
            name: writer.excerpt(f"actions.{macro}", items, say.TITLES[name], Ref("view", "actions"), name)
            for name, (macro, items) in lists.items()
        },
        "total": len(actions),
        "sentence": say.totals(counts(actions)),
        "unapproved": sum(action.is_unapproved for action in flagged),
        "unseen": len(unseen_sessions(bundle, scope.profile)),
        "lacks_sessions": scope.lacks_sessions,
        "faults": scope.faults(Topic.SESSIONS),
    }
    for page, listing, _ in writer.listings("actions", "actions.repeated_row", folded(flagged), _FLAGGED_PER_PAGE):
        writer.page(page, "actions.html", "actions", listing=listing, **context)


def _actions_by_session(writer: Writer, scope: Scope, bundle: Bundle) -> list[list[AgentAction]]:
    return [
        writer.reused(("actions", stored.digest, around), partial(_brief_actions, stored, around), list[AgentAction])
        for session, around in acting_sessions(scope.snapshot, scope.profile)
        if (stored := bundle.transcripts.get(Key(scope.profile.name, session.id)))
    ]


def _brief_actions(stored: Stored, circumstances: Circumstances) -> list[AgentAction]:
    actions = actions_in(load(stored, Transcript), circumstances)
    return [replace(action, target=shorten(action.target, _LONGEST_TARGET)) for action in actions]
