"""The list of sessions, with cron runs folded by job, and usage by model, source and tool."""

from collections import defaultdict
from typing import NamedTuple

from caduceus_report.audit.scope import Scope
from caduceus_report.audit.totals import by_model, by_source, by_tool, total_of
from caduceus_report.model import Job, Session, Topic, Total
from caduceus_report.render.writer import Writer

_PER_PAGE = 200
_MOST_RUNS = 10


class JobFold(NamedTuple):
    job: Job
    total: Total
    latest: list[Session]


def write(writer: Writer, scope: Scope) -> None:
    profile = scope.profile
    job_of = {run.session_id: job.id for job in profile.jobs for run in job.runs}
    listed: list[Session] = []
    runs: dict[str, list[Session]] = defaultdict(list)
    for session in reversed(profile.sessions):
        (runs[job_of[session.id]] if session.id in job_of else listed).append(session)
    live = profile.live_sessions
    shared = {
        "total": total_of(live),
        "message_count": sum(session.message_count for session in live),
        "copy_count": sum(session.copy_count for session in live),
        "kept_count": len(profile.sessions) - len(live),
        "folds": [
            JobFold(job, total_of(runs[job.id]), runs[job.id][:_MOST_RUNS]) for job in profile.jobs if runs[job.id]
        ],
        "models": by_model(live),
        "sources": by_source(live),
        "source_names": sorted({session.source for session in listed} - {""}),
        "tools": by_tool(live),
        "faults": scope.faults(Topic.SESSIONS),
    }
    for page, listing, _ in writer.listings("sessions", "sessions.session_row", listed, _PER_PAGE):
        writer.page(page, "sessions.html", "sessions", listing=listing, **shared)
