"""Makes the view of each cron job, for its row and its drawer."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from caduceus_report.audit.findings.jobs import has_stopped, is_overdue, known_until
from caduceus_report.audit.job_history import JobHistories
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.totals import total_of
from caduceus_report.audit.usage import jobs_by_session
from caduceus_report.model import Job, JobState, RunOutcome, Total, TrackedFile, plain
from caduceus_report.render.links import jobs_in_order
from caduceus_report.render.pages.job_runs import History, RunRow, history_of
from caduceus_report.wording.times import Times

_LATEST_RUNS = 20
_MOST_ROWS = 200
_SCRIPT_LINES_UNFOLDED = 15


class LastRun(NamedTuple):
    outcome: str
    failed: bool
    at: float | None
    error: str


class JobView(NamedTuple):
    job: Job
    state: str
    total: Total
    history: History
    definition: TrackedFile | None
    script: TrackedFile | None
    is_script_only: bool

    @property
    def lifetime_total(self) -> Total:
        """What all its runs spent, with those whose sessions are gone as unknown. A silent one may have had none."""
        settled = sum(bool(run.session_id) or run.outcome is RunOutcome.SILENT for run in self.job.runs)
        runs = 1 if self.run_count is None else self.run_count
        lost, total = 0 if self.is_script_only else runs - settled, self.total
        return replace(
            total, sessions=total.sessions + lost, uncounted=total.uncounted + lost, unpriced=total.unpriced + lost
        )

    @property
    def failures(self) -> int:
        return sum(run.failed for run in self.job.runs)

    @property
    def run_count(self) -> int | None:
        """How often it ran, with the runs that only Hermes's count knows of. None if nothing says how often."""
        return max(len(self.job.runs), self.job.run_count or 0) or (None if self.job.last_run_at else 0)

    @property
    def script_start(self) -> str:
        return "\n".join(self._script_lines[:_SCRIPT_LINES_UNFOLDED])

    @property
    def script_rest(self) -> str:
        return "\n".join(self._script_lines[_SCRIPT_LINES_UNFOLDED:])

    @property
    def _script_lines(self) -> list[str]:
        return plain(self.script.file.last_text).rstrip().split("\n") if self.script else []

    @property
    def latest(self) -> History:
        """The end of its history, for its drawer."""
        rows = self.history.rows[-_MOST_ROWS:]
        runs = [index for index, row in enumerate(rows) if isinstance(row, RunRow)]
        return self.history._replace(rows=rows[runs[-_LATEST_RUNS] :] if len(runs) > _LATEST_RUNS else rows)

    @property
    def last_run(self) -> LastRun | None:
        job = self.job
        if job.is_last_run_untraced:
            return LastRun(job.last_status or "unknown", job.last_run_failed, job.last_run_at, job.last_error)
        return LastRun(last.outcome, last.failed, last.at, last.error) if job.runs and (last := job.runs[-1]) else None


def job_views(scope: Scope, times: Times) -> list[JobView]:
    histories, jobs = JobHistories(scope.profile), jobs_by_session(scope.profile)
    now, sessions = known_until(scope), defaultdict(list)
    for session in scope.profile.sessions:
        if session.id in jobs:
            sessions[jobs[session.id].id].append(session)
    return [
        JobView(
            job=job,
            state=_state(job, now),
            total=total_of(sessions[job.id]),
            history=history_of(job, histories, times),
            definition=histories.definition(job),
            script=histories.script(job),
            is_script_only=histories.is_script_only(job),
        )
        for job in jobs_in_order(scope)
    ]


def _state(job: Job, now: float) -> str:
    if job.only_in_archive:
        return JobState.GONE
    if has_stopped(job, now):
        return "stopped"
    if is_overdue(job, now):
        return "overdue"
    return job.state or (JobState.SCHEDULED if job.enabled else JobState.PAUSED)
