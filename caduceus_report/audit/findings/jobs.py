"""Finds cron jobs that fail, or that will not run although their owner expects them to."""

from collections.abc import Iterator

from caduceus_report.audit.findings.finding import Finding, as_one, way_of_failing
from caduceus_report.audit.job_history import JobHistories, failing_streak
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.severity import Severity
from caduceus_report.model import Job, JobRun, JobState, Ref, RunOutcome
from caduceus_report.wording import work
from caduceus_report.wording.phrases import Phrase
from caduceus_report.wording.times import DAY

OVERDUE = 2 * 3600.0
LONG_IDLE = 2 * DAY
RECENT_RUNS = 10
FEWEST_FAILURES = 3
RUNS_TO_RECOVER = 3


def failing_jobs(scope: Scope) -> Iterator[Finding]:
    histories, without_script = JobHistories(scope.profile), []
    for job in scope.profile.jobs:
        if job.only_in_archive:
            continue
        if job.lacks_script and job.is_active:
            without_script.append(_finding("missing-script", job, work.job_lacks_script(job), job.last_run_at))
        elif finding := _failing(job, histories) or _mostly_failing(job) or _hindered(job):
            yield finding
    yield from as_one(without_script, work.jobs_lack_scripts(len(without_script)))


def _finding(rule: str, job: Job, text: Phrase, at: float | None, error: str = "") -> Finding:
    severity = Severity.FAULT if job.is_active else Severity.NOTICE
    occurrences = {(job.id, way_of_failing(error))}
    return Finding(rule, severity, text, Ref("job", job.id), at=at, lasts=job.is_active, occurrences=occurrences)


def _failing(job: Job, histories: JobHistories) -> Finding | None:
    failures = failing_streak(job)
    if not failures and not job.last_run_failed:
        return None
    last, suspects = failures[-1] if failures else JobRun(), histories.before_failing(job)
    changes = [work.changed(change.tracked, change.position) for change in suspects.changes]
    at, error = job.last_run_at or last.at, job.last_error or last.error
    if failures and all(run.outcome is RunOutcome.NO_ANSWER for run in failures):
        return _finding("no-answer", job, work.job_gives_no_answer(job, len(failures), changes, suspects.is_sure), at)
    return _finding(
        "failing", job, work.job_fails(job, len(failures) or 1, changes, suspects.is_sure, error), at, error
    )


def _mostly_failing(job: Job) -> Finding | None:
    ended = [run for run in job.runs if run.failed or run.succeeded][-RECENT_RUNS:]
    failures = [run for run in ended if run.failed]
    has_recovered = all(run.succeeded for run in ended[-RUNS_TO_RECOVER:])
    if has_recovered or len(failures) < FEWEST_FAILURES or len(failures) * 2 <= len(ended):
        return None
    last = failures[-1]
    # The same rule and occurrence as when its last run failed, so that a job that wavers is told of once.
    if all(run.outcome is RunOutcome.NO_ANSWER for run in failures):
        return _finding("no-answer", job, work.job_mostly_gives_no_answer(job, len(failures), len(ended)), last.at)
    text = work.job_mostly_fails(job, len(failures), len(ended), last.error)
    return _finding("failing", job, text, last.at, last.error)


def _hindered(job: Job) -> Finding | None:
    if job.start_error:
        return _finding("failing", job, work.job_not_started(job), job.last_run_at, job.start_error)
    if job.delivery_error:
        return _finding("failing", job, work.job_not_delivered(job), job.last_run_at, job.delivery_error)
    return None


def known_until(scope: Scope) -> float:
    """Find the time up to which we know what the jobs did. A backup tells nothing of the days since it was made."""
    profile = scope.profile
    if not scope.snapshot.package:
        return profile.read_at
    moments = [*(job.last_run_at for job in profile.jobs), *(session.active_at for session in profile.sessions)]
    return max(filter(None, moments), default=0)


def is_overdue(job: Job, now: float) -> bool:
    return job.is_active and now - (job.next_run_at or now) > OVERDUE


def has_stopped(job: Job, now: float) -> bool:
    """Whether it will never run again, although its owner did not pause it and it has not had all its runs."""
    if job.only_in_archive:
        return False
    if job.state is JobState.PAUSED:
        return job.paused_by_hermes
    if job.state is JobState.COMPLETED:
        return job.is_endless
    # A job written by hand gets its next run at the first chance, and some backups strip all but its definition.
    idle_since = job.last_run_at or (job.run_count == 0 and job.created_at) or now
    is_stuck = job.state is JobState.ERROR or now - idle_since > LONG_IDLE
    return job.is_active and job.state is not JobState.RUNNING and job.next_run_at is None and is_stuck


def stopped_jobs(scope: Scope) -> Iterator[Finding]:
    def stopped(job: Job, text: Phrase, at: float | None) -> Finding:
        return Finding("stopped", Severity.FAULT, text, Ref("job", job.id), at=at, lasts=True, occurrences={job.id})

    jobs, now = scope.profile.jobs, known_until(scope)
    overdue = [stopped(job, work.job_overdue(job), job.next_run_at) for job in jobs if is_overdue(job, now)]
    ended = [stopped(job, work.job_stopped(job), job.last_run_at) for job in jobs if has_stopped(job, now)]
    yield from as_one(overdue, work.jobs_overdue(len(overdue)))
    yield from as_one(ended, work.jobs_stopped(len(ended)))
