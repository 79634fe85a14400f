"""Rules about tasks and cron jobs."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from caduceus_report.audit.findings.finding import Finding, Severity, as_one
from caduceus_report.audit.scope import Scope
from caduceus_report.model import (
    Job,
    JobRun,
    Ref,
    RunOutcome,
    Task,
    task_key,
)
from caduceus_report.wording import words
from caduceus_report.wording.phrases import Phrase, Piece, phrase, quoted
from caduceus_report.wording.times import DAY

LONG_BLOCKED = 3 * DAY
LOOPING_RUNS = 4
OVERDUE = 2 * 3600.0


class _Trouble(NamedTuple):
    """`said` follows the name of the task or job."""

    rule: str
    said: Phrase
    at: float | None


def troubled_tasks(scope: Scope) -> Iterator[Finding]:
    for board, task in scope.tasks:
        if trouble := _looping(task) or _failed(task) or _blocked(task, scope.snapshot.taken_at):
            key = task_key(board, task)
            lasts = task.is_open and not board.archived
            severity = Severity.FAULT if lasts and trouble.rule != "blocked" else Severity.NOTICE
            text = phrase(Piece(task.name, "name"), *trouble.said)
            yield Finding(trouble.rule, severity, text, Ref("task", key), at=trouble.at, lasts=lasts, marks={key})


def _looping(task: Task) -> _Trouble | None:
    fruitless = [run for run in task.runs if run.outcome not in ("", "completed", "scheduled", "rate_limited")]
    if not task.is_open or len(fruitless) < LOOPING_RUNS:
        return None
    said = phrase(f" has run {len(fruitless):,} times without finishing", quoted(fruitless[-1].error))
    return _Trouble("looping", said, fruitless[-1].ended_at)


def _failed(task: Task) -> _Trouble | None:
    if not (failures := [run for run in task.runs if run.failed]):
        return None
    last = failures[-1]
    said = {"crashed": " crashed", "timed_out": " timed out"}.get(last.outcome, " failed")
    said += {1: "", 2: " twice"}.get(len(failures), f" {len(failures)} times")
    if task.status:
        said += f" and {'is' if task.is_open else 'is now'} {words.outcome(task.status)}"
    rule = "crashed" if last.outcome == "crashed" else "failed"
    return _Trouble(rule, phrase(said, quoted(last.error)), last.ended_at or last.started_at)


def _blocked(task: Task, now: float) -> _Trouble | None:
    by_event = max((event.at or 0 for event in task.events if event.kind == "blocked"), default=None)
    since = by_event or (task.runs[-1].ended_at if task.runs else task.created_at)
    if task.status != "blocked" or not since or now - since < LONG_BLOCKED:
        return None
    reason = quoted(task.runs[-1].summary) if task.runs else None
    return _Trouble("blocked", phrase(f" has been blocked for {int((now - since) / DAY)} days", reason), since)


def failing_jobs(scope: Scope) -> Iterator[Finding]:
    for job in scope.profile.jobs:
        if trouble := _failing(job):
            yield Finding(
                trouble.rule,
                Severity.FAULT if job.is_active else Severity.NOTICE,
                phrase("The job ", Piece(job.name, "name"), *trouble.said),
                Ref("job", job.id),
                at=trouble.at,
                lasts=job.is_active,
                marks={job.id},
            )


def _failing(job: Job) -> _Trouble | None:
    ended = [run for run in job.runs if run.outcome not in (RunOutcome.RUNNING, RunOutcome.UNKNOWN)]
    streak = len(list(takewhile(lambda run: run.failed, reversed(ended))))
    if job.last_run_failed or job.state == "error" or (streak and not job.last_status):
        last = ended[-1] if ended else JobRun()
        said = f" failed {streak} times in a row" if streak > 1 else " failed"
        return _Trouble("failing", phrase(said, quoted(job.last_error or last.error)), job.last_run_at or last.at)
    if job.delivery_error:
        undelivered = phrase(" ran, but its result was not delivered", quoted(job.delivery_error))
        return _Trouble("failing", undelivered, job.last_run_at)
    return None


def is_overdue(job: Job, scope: Scope) -> bool:
    due = job.next_run_at or scope.profile.read_at
    return job.is_active and scope.profile.read_at - due > OVERDUE


def stopped_jobs(scope: Scope) -> Iterator[Finding]:
    overdue = [
        Finding(
            "stopped",
            Severity.FAULT,
            phrase("The job ", Piece(job.name, "name"), " is overdue; is the gateway running?"),
            Ref("job", job.id),
            at=job.next_run_at,
            lasts=True,
            marks={job.id},
        )
        for job in scope.profile.jobs
        if is_overdue(job, scope)
    ]
    return as_one(overdue, phrase(f"{len(overdue):,} jobs are overdue; is the gateway running?"))
