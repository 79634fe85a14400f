"""Makes the views of cron jobs, and writes each job's pages: its runs, interleaved with the changes before them."""

from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

from caduceus_report.audit.findings.jobs import has_stopped, is_overdue, known_until
from caduceus_report.audit.job_history import ChangeEntry, JobHistories, RunEntry, Suspects
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.totals import total_of
from caduceus_report.audit.usage import jobs_by_session
from caduceus_report.model import Job, JobState, Total, TrackedFile, plain
from caduceus_report.render.links import RUNS_PER_PAGE, job_stem, jobs_in_order
from caduceus_report.render.names import numbered
from caduceus_report.render.writer import Pager, Writer

_LATEST_ENTRIES = 20
_SCRIPT_LINES_UNFOLDED = 15


class LastRun(NamedTuple):
    outcome: str
    failed: bool
    at: float | None
    error: str


class JobView(NamedTuple):
    """`entries` are oldest first."""

    job: Job
    state: str
    total: Total
    entries: list[RunEntry | ChangeEntry]
    suspects: Suspects
    definition: TrackedFile | None
    script: TrackedFile | None

    @property
    def failures(self) -> int:
        return sum(run.failed for run in self.job.runs)

    @property
    def run_count(self) -> int | None:
        """Hermes counts runs that have left no trace. None if there was a run, and nothing says how many."""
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
    def latest(self) -> list[RunEntry | ChangeEntry]:
        return self.entries[: -_LATEST_ENTRIES - 1 : -1]

    @property
    def last_run(self) -> LastRun | None:
        job = self.job
        if job.is_last_run_untraced:
            return LastRun(job.last_status or "unknown", job.last_run_failed, job.last_run_at, job.last_error)
        return LastRun(last.outcome, last.failed, last.at, last.error) if job.runs and (last := job.runs[-1]) else None


def job_views(scope: Scope) -> list[JobView]:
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
            entries=sorted([*histories.changes(job), *histories.runs(job)], key=lambda entry: entry.at or 0),
            suspects=histories.before_failing(job),
            definition=histories.definition(job),
            script=histories.script(job),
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


def write_history(writer: Writer, view: JobView) -> None:
    """Pages are counted from the oldest run, so that a run keeps its address as others are added."""
    job = view.job
    turns = [run.at or 0 for run in job.runs[RUNS_PER_PAGE::RUNS_PER_PAGE]]
    pages = defaultdict(list)
    for entry in view.entries:
        number = entry.position // RUNS_PER_PAGE if isinstance(entry, RunEntry) else bisect_right(turns, entry.at or 0)
        pages[number].append(entry)
    names = [numbered(job_stem(job.id), number) for number in range(len(turns) + 1)]
    links, keys = writer.links_from(names[0]), job.run_keys
    urls = {number: links.page(name) for number, name in enumerate(names)}
    for number, name in enumerate(names if job.runs else []):
        entries, pager = pages[number][::-1], Pager(number, urls)
        suspects = view.suspects if name == names[-1] else None
        writer.page(name, "job.html", "tasks", job=job, entries=entries, keys=keys, pager=pager, suspects=suspects)
