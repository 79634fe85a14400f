"""Joins the traces of each run by time, since they share only the job's id."""

from bisect import bisect_left, insort

from caduceus_report.hermes.cron.traces import Ending
from caduceus_report.model import Job, JobRun, RunOutcome, Session
from caduceus_report.model.work import SAME_RUN

_LONGEST_RUN = 24 * 3600.0
_ENDED_WITH_NO_REPLY = "cron_incomplete_no_output"


def joined_runs(executions: list[JobRun], outputs: list[JobRun], sessions: list[Session]) -> list[JobRun]:
    unmatched = sorted((run for run in executions if run.ended_at), key=_end)
    runs = list(executions)
    for output in outputs:
        if run := _take_nearest(unmatched, _end(output)):
            run.output, run.error = output.output, run.error or output.error
            run.outcome = run.outcome if run.failed and not output.failed else output.outcome
        else:
            runs.append(output)
    # An output is named when its run ends, so each session takes the first run to end after it started.
    waiting = sorted(runs, key=_end)
    for session in sorted(sessions, key=lambda session: session.started_at or 0, reverse=True):
        started_at = session.started_at or 0
        index = bisect_left(waiting, started_at - 1, key=_end)
        if index + 1 < len(waiting) and _follows_at_once(waiting[index + 1], waiting[index], started_at):
            index += 1
        if index < len(waiting) and _could_be_of(waiting[index], started_at):
            run = waiting.pop(index)
        else:
            run = JobRun(ended_at=session.last_active_at)
            runs.append(run)
        run.session_id, run.started_at = session.id, run.started_at or session.started_at
    return sorted(runs, key=_start)


def mark_cut_off(job: Job, now: float) -> None:
    """Stop calling a run running once the job has run again, or a day has passed."""
    for run in job.runs:
        if run.outcome is RunOutcome.RUNNING and (run is not job.runs[-1] or now - (run.at or now) > _LONGEST_RUN):
            run.outcome = RunOutcome.UNKNOWN


def settle_outcomes(job: Job, endings: list[Ending]) -> None:
    """Give an outcome to the runs known only by their session, which ends as complete even when it failed."""
    if job.last_run_at and job.last_status:
        last_error = job.last_error or job.last_status if job.last_run_failed else ""
        endings = [*endings, Ending(job.last_run_at, last_error)]
    unknown = sorted((run for run in job.runs if run.outcome is RunOutcome.UNKNOWN and run.session_id), key=_end)
    for at, error in endings:
        if run := _take_nearest(unknown, at):
            run.outcome, run.error = RunOutcome.FAILED if error else RunOutcome.OK, error


def add_remembered_failure(job: Job, failure: Ending) -> None:
    """Add the last failure that a job remembers, which may be all that is left of that run."""
    if run := _take_nearest(sorted(job.runs, key=_end), failure.at):
        if run.outcome is RunOutcome.UNKNOWN:
            run.outcome, run.error = RunOutcome.FAILED, failure.error
    else:
        insort(job.runs, JobRun(RunOutcome.FAILED, ended_at=failure.at, error=failure.error), key=_start)


def mark_unanswered(job: Job, sessions: list[Session]) -> None:
    """Take a session's word that it ended with no reply, where no other trace says how its run ended."""
    unanswered = {session.id for session in sessions if session.end_reason == _ENDED_WITH_NO_REPLY}
    for run in job.runs:
        if run.outcome is RunOutcome.UNKNOWN and run.session_id in unanswered:
            run.outcome = RunOutcome.NO_ANSWER


def _start(run: JobRun) -> float:
    return run.at or 0


def _end(run: JobRun) -> float:
    return run.ended_at or (run.started_at or 0) + SAME_RUN


def _take_nearest(runs: list[JobRun], at: float) -> JobRun | None:
    after = bisect_left(runs, at, key=_end)
    near = [i for i in (after - 1, after) if 0 <= i < len(runs) and abs(_end(runs[i]) - at) <= SAME_RUN]
    return runs.pop(min(near, key=lambda i: abs(_end(runs[i]) - at))) if near else None


def _follows_at_once(run: JobRun, before: JobRun, session_start: float) -> bool:
    """Whether one run ended and the next began in the second in which a session started, so that it is the next's."""
    return run.started_at is not None and max(_end(before), run.started_at) <= session_start + 1


def _could_be_of(run: JobRun, session_start: float) -> bool:
    if run.started_at is None:
        return _end(run) - session_start <= _LONGEST_RUN
    return run.started_at - SAME_RUN <= session_start
