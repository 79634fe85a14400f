"""Joins the runs of jobs and tasks to the sessions that worked for them."""

from collections import defaultdict

from caduceus_report.audit.scope import Scope
from caduceus_report.model import Profile, Session


def families_of_runs(profile: Profile) -> dict[str, list[Session]]:
    """List each job run's own session and then its subagents and continuations, by the id of the first."""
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


def run_failures(scope: Scope) -> dict[str | None, bool]:
    """Tell, by the id of its session, whether each run of a job or a task failed. Only those with a known end count."""
    of_jobs = (run for job in scope.profile.jobs for run in job.runs if run.failed or run.succeeded)
    of_tasks = (run for _, task in scope.tasks for run in task.runs if run.outcome)
    return {run.session_id: run.failed for run in of_jobs} | {run.session_id: run.failed for run in of_tasks}
