"""Finds kanban tasks that loop, fail or stay blocked."""

from collections.abc import Iterator
from typing import NamedTuple

from caduceus_report.audit.findings.finding import Finding, way_of_failing
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.severity import Severity
from caduceus_report.model import Ref, Task, TaskEventKind, TaskOutcome, TaskStatus, task_key
from caduceus_report.wording import work
from caduceus_report.wording.phrases import Phrase
from caduceus_report.wording.times import DAY

LONG_BLOCKED = 3 * DAY
LOOPING_RUNS = 4
_ORDINARY = (
    TaskOutcome.NONE,
    TaskOutcome.COMPLETED,
    TaskOutcome.SCHEDULED,
    TaskOutcome.RATE_LIMITED,
    TaskOutcome.REVIEW_REQUESTED,
    TaskOutcome.CHANGES_REQUESTED,
)


class _Trouble(NamedTuple):
    rule: str
    text: Phrase
    at: float | None
    error: str = ""


def troubled_tasks(scope: Scope) -> Iterator[Finding]:
    for board, task in scope.tasks:
        if task.only_in_archive:
            continue
        if trouble := _looping(task) or _failed(task) or _blocked(task, scope.snapshot.taken_at):
            key = task_key(board, task)
            lasts = task.is_open and not board.archived
            severity = Severity.FAULT if lasts and trouble.rule != "blocked" else Severity.NOTICE
            occurrences = {(key, way_of_failing(trouble.error))}
            yield Finding(
                trouble.rule,
                severity,
                trouble.text,
                Ref("task", key),
                at=trouble.at,
                lasts=lasts,
                occurrences=occurrences,
            )


def _looping(task: Task) -> _Trouble | None:
    loops = [event for event in task.events if event.kind is TaskEventKind.BLOCK_LOOP_DETECTED]
    if loops and task.status is TaskStatus.TRIAGE:
        return _Trouble("looping", work.task_keeps_blocking(task), loops[-1].at)
    fruitless = [run for run in task.runs if run.outcome not in _ORDINARY]
    if not task.is_open or len(fruitless) < LOOPING_RUNS:
        return None
    return _Trouble("looping", work.task_loops(task, fruitless), fruitless[-1].ended_at, fruitless[-1].error)


def _failed(task: Task) -> _Trouble | None:
    if not (failures := [run for run in task.runs if run.failed]):
        return None
    last = failures[-1]
    rule = "crashed" if last.outcome is TaskOutcome.CRASHED else "failed"
    return _Trouble(rule, work.task_failed(task, failures), last.ended_at or last.started_at, last.error)


def _blocked(task: Task, now: float) -> _Trouble | None:
    by_event = max((event.at or 0 for event in task.events if event.kind is TaskEventKind.BLOCKED), default=None)
    since = by_event or (task.runs[-1].ended_at if task.runs else task.created_at)
    if task.status is not TaskStatus.BLOCKED or not since or now - since < LONG_BLOCKED:
        return None
    return _Trouble("blocked", work.task_blocked(task, int((now - since) / DAY)), since)
