"""The actions of a whole profile. Only the transcripts that may hold one are loaded."""

from collections.abc import Callable, Iterator

from caduceus_report.audit.actions.action import AgentAction
from caduceus_report.audit.actions.calls import Circumstances, actions_in, can_act
from caduceus_report.audit.flags import paths
from caduceus_report.model import Bundle, Key, Profile, Relation, Session, Snapshot, Transcript, load


def acting_sessions(snapshot: Snapshot, profile: Profile) -> Iterator[tuple[Session, Circumstances]]:
    """The sessions that called a tool that can act, oldest first."""
    places = (snapshot.home, profile.path, *profile.known_as, "~/.hermes")
    homes = tuple(dict.fromkeys(paths.normal(place.replace("\\", "/")) + "/" for place in places if place))
    unattended: set[str | None] = set()
    for session in profile.sessions:
        inherits = session.relation in (Relation.SUBAGENT, Relation.CONTINUATION) and session.parent_id in unattended
        if inherits or session.runs_by_itself:
            unattended.add(session.id)
        if any(map(can_act, session.tools)):
            yield session, Circumstances(homes, session.cwd, session.id in unattended)


def actions_of(bundle: Bundle, profile: Profile, is_wanted: Callable[[Session], bool]) -> Iterator[AgentAction]:
    """The actions of the wanted sessions."""
    for session, circumstances in acting_sessions(bundle.snapshot, profile):
        if is_wanted(session) and (stored := bundle.transcripts.get(Key(profile.name, session.id))):
            yield from actions_in(load(stored, Transcript), circumstances)


def unapproved(bundle: Bundle, profile: Profile, is_wanted: Callable[[Session], bool]) -> list[AgentAction]:
    """The flagged actions of the wanted sessions that ran with no person's approval."""
    return [action for action in actions_of(bundle, profile, is_wanted) if action.is_unapproved]


def unseen_sessions(bundle: Bundle, profile: Profile) -> list[Session]:
    """The sessions whose actions cannot all be listed, because their messages are left out or unreadable."""
    acting = (session for session in profile.sessions if any(map(can_act, session.tools)))
    lacking = {session.id for session in acting if Key(profile.name, session.id) not in bundle.transcripts}
    return [session for session in profile.sessions if session.unreadable or session.id in lacking]
