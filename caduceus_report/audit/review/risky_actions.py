"""The flagged actions that a review holds, gathered by the session or the job that took them."""

from collections import defaultdict

from caduceus_report.audit.actions import AgentAction, unapproved
from caduceus_report.audit.flags.flag import ranked
from caduceus_report.audit.review.items import RiskyActions
from caduceus_report.audit.review.marks import Covered
from caduceus_report.audit.scope import Scope
from caduceus_report.model import Bundle

_RUNS_REMEMBERED = 5


def new_actions(bundle: Bundle, scope: Scope, covered: Covered, start: float) -> list[AgentAction]:
    """Find those that no mark covers or, in a profile with no mark, those since `start`."""
    if covered.marks:
        found = unapproved(bundle, scope.profile, lambda session: not covered.has_session(session))
        return [action for action in found if not covered.has_action(action)]
    found = unapproved(bundle, scope.profile, lambda session: (session.active_at or start) >= start)
    return [action for action in found if (action.at or start) >= start]


def routine_among(actions: list[AgentAction], bundle: Bundle, scope: Scope, covered: Covered) -> list[AgentAction]:
    """Pick those in which a job only repeats, to the letter, what the user has heard of from its latest runs."""
    job_of = _jobs_by_session(scope)
    heard_of = defaultdict(list)
    for session_id, job in job_of.items():
        if covered.has_actions_of(session_id):
            heard_of[job].append(session_id)
    jobs = {job_of[action.place.session_id] for action in actions if action.place.session_id in job_of}
    runs = {session_id for job in jobs for session_id in heard_of[job][-_RUNS_REMEMBERED:]}
    earlier = filter(covered.has_action, unapproved(bundle, scope.profile, lambda session: session.id in runs))
    habits = {(job_of[action.place.session_id], action.target) for action in earlier}
    return [action for action in actions if (job_of.get(action.place.session_id), action.target) in habits]


def gathered(scope: Scope, actions: list[AgentAction]) -> list[RiskyActions]:
    """Make one item of each session's actions, and one of those of all runs of a job."""
    job_of, groups = _jobs_by_session(scope), defaultdict(list)
    for action in actions:
        groups[job_of.get(action.place.session_id, action.place.session_id)].append(action)
    return [
        RiskyActions(scope, ranked(flag for action in own for flag in action.flags), own) for own in groups.values()
    ]


def _jobs_by_session(scope: Scope) -> dict[str, str]:
    return {session.id: session.job_id for session in scope.profile.sessions if session.job_id}
