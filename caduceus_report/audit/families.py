"""Finds the sessions that worked for each run of a job: the run's own, its subagents and its continuations."""

from collections import defaultdict

from caduceus_report.model import Profile, Session


def families_of_runs(profile: Profile) -> dict[str, list[Session]]:
    """By the id of the run's own session, which comes first."""
    children = defaultdict(list)
    for session in profile.sessions:
        children[session.parent_id].append(session)
    families = {}
    for head in profile.sessions:
        if head.job_id and head.parent_id is None:
            family = families[head.id] = [head]
            for member in family:  # it grows as we go
                family += children.pop(member.id, [])
    return families
