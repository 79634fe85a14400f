"""Writes the list of sessions, with cron runs folded by job, and the calls of each tool."""

from typing import NamedTuple

from caduceus_report.audit.run_sessions import run_failures
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.totals import by_tool, total_of
from caduceus_report.audit.usage import jobs_by_session
from caduceus_report.model import Job, Session, Topic, Total
from caduceus_report.render.writer import Writer

_PER_PAGE = 200
_MOST_RUNS = 10


class SessionRow(NamedTuple):
    """The row of a session. `job` is the one that the session worked for."""

    session: Session
    job: Job | None = None
    run_failed: bool = False


class JobFold(NamedTuple):
    job: Job
    total: Total
    latest: list[SessionRow]


def write(writer: Writer, scope: Scope) -> None:
    sessions, jobs = scope.profile.sessions, jobs_by_session(scope.profile)
    run_failed = run_failures(scope)
    rows = [SessionRow(s, jobs.get(s.id), run_failed.get(s.id, False)) for s in reversed(sessions)]
    listed, scheduled = [row for row in rows if not row.job], [row for row in rows if row.job]
    shared = {
        "total": total_of(sessions),
        "copy_count": sum(session.copy_count for session in sessions),
        "folds": _folds(scheduled),
        "source_names": sorted({session.source for session in sessions} - {""}),
        "tools": by_tool(sessions),
        "faults": scope.faults(Topic.SESSIONS),
        "lacks_sessions": scope.lacks_sessions,
    }
    for page, listing, _ in writer.listings("sessions", "sessions.session_row", listed, _PER_PAGE, unlisted=scheduled):
        writer.page(page, "sessions.html", "sessions", listing=listing, **shared)


def _folds(rows: list[SessionRow]) -> list[JobFold]:
    by_job: dict[str, tuple[Job, list[SessionRow]]] = {}
    for row in rows:
        if row.job:
            by_job.setdefault(row.job.id, (row.job, []))[1].append(row)
    return [JobFold(job, total_of([row.session for row in own]), own[:_MOST_RUNS]) for job, own in by_job.values()]
