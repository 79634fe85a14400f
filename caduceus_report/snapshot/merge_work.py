"""Keeping the tasks, jobs, runs and outputs that Hermes has dropped."""

from bisect import bisect_left
from collections.abc import Iterator

from msgspec.structs import replace

from caduceus_report.lineage.altered_text import OUR_MASK, could_be
from caduceus_report.model import Job, JobRun, JobState, Profile, RunOutcome, Snapshot, Task
from caduceus_report.model.work import SAME_RUN
from caduceus_report.snapshot.merge_sessions import fill_in

_DEFINITION = ("title", "prompt", "script", "schedule", "model", "skills", "deliver", "created_at", "last_run_at")


def merge_boards(earlier: Snapshot, snapshot: Snapshot) -> None:
    """Keep the tasks that Hermes has dropped.

    A task is looked for on every board, since Hermes renames a board when it archives it.
    """
    boards = {board.slug: board for board in snapshot.boards}
    tasks = {(task.id, task.created_at): task for board in snapshot.boards for task in board.tasks}
    on_board = {(board.slug, task.id): task for board in snapshot.boards for task in board.tasks}
    for board in earlier.boards:
        for then in board.tasks:
            if now := on_board.get((board.slug, then.id)) or tasks.get((then.id, then.created_at)):
                _merge_task(then, now)
            else:
                kept_on = boards.setdefault(board.slug, replace(board, tasks=[]))
                kept_on.tasks.append(replace(then, only_in_archive=True))
    snapshot.boards = list(boards.values())


def _merge_task(then: Task, now: Task) -> None:
    fill_in(now, then, "created_in")
    now.log_tail = _joined_log(then.log_tail, now.log_tail)
    runs = {run.started_at: run for run in now.runs}
    for run in then.runs:
        if run.started_at in runs:
            fill_in(runs[run.started_at], run, "session_id")
    if lost := [run for run in then.runs if run.started_at not in runs]:
        now.runs, now.runs_unreadable = sorted(lost + now.runs, key=lambda run: run.started_at or 0), False
    commented = {comment.at for comment in now.comments}
    if lost_comments := [comment for comment in then.comments if comment.at not in commented]:
        now.comments = sorted(lost_comments + now.comments, key=lambda comment: comment.at or 0)
    first = min((event.at or 0 for event in now.events), default=float("inf"))  # Hermes clears the oldest
    now.events = [event for event in then.events if (event.at or 0) < first] + now.events


def _joined_log(then: str, now: str) -> str:
    """Today's end of a log, after the lines that have scrolled out of it. `…` stands where some may be missing."""
    masked = [line for line in now.split("\n") if OUR_MASK in line]
    lines = then.splitlines()
    end = len(lines)
    while end and (lines[end - 1] in now or any(could_be(line, lines[end - 1]) for line in masked)):
        end -= 1
    if not (end and now):
        return now or then
    return "\n".join([*lines[:end], *["…"] * (end == len(lines)), now])


def merge_jobs(earlier: Profile, profile: Profile) -> None:
    jobs = {job.id: job for job in profile.jobs}
    for then in earlier.jobs:
        now = jobs.setdefault(then.id, Job(then.id, state=JobState.GONE, enabled=False, only_in_archive=True))
        if now.state in (JobState.GONE, JobState.UNKNOWN):  # at most its runs are left
            fill_in(now, then, *_DEFINITION)
        fill_in(now, then, "created_in")
        now.runs = sorted([*_lost_runs(then.runs, now.runs, earlier.read_at), *now.runs], key=lambda run: run.at or 0)
    profile.jobs = list(jobs.values())


def _lost_runs(old: list[JobRun], new: list[JobRun], read_at: float) -> Iterator[JobRun]:
    """The old runs that are not among the new. Any other gives its twin what that has lost.

    Hermes drops a run's traces one by one, so its times can shift a little.
    """
    for mark in ("session_id", "started_at", "ended_at"):
        twins = {getattr(run, mark): run for run in new if getattr(run, mark)}
        pairs = [(run, twins.pop(getattr(run, mark), None)) for run in old]
        taken = {id(_merge_run(run, twin)) for run, twin in pairs if twin}
        old, new = [run for run, twin in pairs if not twin], [run for run in new if id(run) not in taken]
    near = sorted((run for run in new if (run.at or 0) <= read_at), key=_end)
    for run in old:
        after = bisect_left(near, _end(run), key=_end)
        close = [i for i in (after - 1, after) if 0 <= i < len(near) and _could_be_one(run, near[i])]
        if close:
            _merge_run(run, near.pop(min(close, key=lambda i: abs(_end(near[i]) - _end(run)))))
        else:
            outcome = RunOutcome.UNKNOWN if run.outcome is RunOutcome.RUNNING else run.outcome
            yield replace(run, outcome=outcome, only_in_archive=True)


def _could_be_one(then: JobRun, now: JobRun) -> bool:
    has_another_session = then.session_id and now.session_id
    return not has_another_session and abs(_end(then) - _end(now)) <= SAME_RUN


def _merge_run(then: JobRun, now: JobRun) -> JobRun:
    if then.outcome not in (RunOutcome.RUNNING, RunOutcome.UNKNOWN):
        if now.outcome is RunOutcome.UNKNOWN or (then.output and not now.output) or (then.error and not now.error):
            now.outcome = then.outcome
        now.started_at, now.ended_at = then.started_at or now.started_at, then.ended_at or now.ended_at
    fill_in(now, then, "started_at", "output", "error", "session_id")
    return now


def _end(run: JobRun) -> float:
    return run.ended_at or run.started_at or 0
