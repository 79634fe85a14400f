"""Writes the list of sessions, with cron runs folded by job, and the calls of each tool."""

from collections import defaultdict
from typing import NamedTuple

from caduceus_report.audit.scope import Scope
from caduceus_report.audit.totals import by_tool, total_of
from caduceus_report.audit.usage import jobs_by_session
from caduceus_report.model import Job, Session, Topic, Total
from caduceus_report.render.writer import Writer

_PER_PAGE = 200
_MOST_RUNS = 10


class JobFold(NamedTuple):
    job: Job
    total: Total
    latest: list[Session]


def write(writer: Writer, scope: Scope) -> None:
    sessions, jobs = scope.profile.sessions, jobs_by_session(scope.profile)
    listed = [session for session in reversed(sessions) if session.id not in jobs]
    scheduled = [session for session in reversed(sessions) if session.id in jobs]
    by_job = defaultdict(list)
    for session in scheduled:
        by_job[jobs[session.id].id].append(session)
    shared = {
        "total": total_of(sessions),
        "copy_count": sum(session.copy_count for session in sessions),
        "folds": [JobFold(jobs[own[0].id], total_of(own), own[:_MOST_RUNS]) for own in by_job.values()],
        "source_names": sorted({session.source for session in sessions} - {""}),
        "tools": by_tool(sessions),
        "faults": scope.faults(Topic.SESSIONS),
        "lacks_sessions": scope.lacks_sessions,
    }
    for page, listing, _ in writer.listings("sessions", "sessions.session_row", listed, _PER_PAGE, unlisted=scheduled):
        writer.page(page, "sessions.html", "sessions", listing=listing, **shared)
