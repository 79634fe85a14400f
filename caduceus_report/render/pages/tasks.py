"""The Tasks view: kanban tasks and cron jobs, each with a drawer."""

from collections import defaultdict
from typing import NamedTuple

from caduceus_report.audit.findings.work import is_overdue
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.totals import total_of
from caduceus_report.model import Board, Job, Ref, Task, Topic, Total, task_key
from caduceus_report.render.links import TASKS_PER_PAGE, jobs_in_order, task_anchor, tasks_in_order
from caduceus_report.render.writer import Excerpt, Writer
from caduceus_report.wording import words

_LOG_LINES_UNFOLDED = 15


class LastRun(NamedTuple):
    outcome: str
    failed: bool
    at: float | None
    error: str


class TaskView(NamedTuple):
    """`waits_for` and `blocks` have the key and the name of each task."""

    board: Board
    task: Task
    waits_for: list[tuple[str, str]]
    blocks: list[tuple[str, str]]

    @property
    def key(self) -> str:
        return task_key(self.board, self.task)

    @property
    def anchor(self) -> str:
        return task_anchor(self.key)

    @property
    def board_name(self) -> str:
        return self.board.name or self.board.slug

    @property
    def failures(self) -> int:
        return sum(run.failed for run in self.task.runs)

    @property
    def last_run(self) -> LastRun | None:
        if not self.task.runs:
            return None
        run = self.task.runs[-1]
        return LastRun(run.outcome, run.failed, run.started_at or run.ended_at, run.error)

    @property
    def earlier_log(self) -> str:
        return "\n".join(self.task.log_tail.splitlines()[:-_LOG_LINES_UNFOLDED])

    @property
    def last_log(self) -> str:
        return "\n".join(self.task.log_tail.splitlines()[-_LOG_LINES_UNFOLDED:])


class JobView(NamedTuple):
    job: Job
    total: Total
    is_overdue: bool

    @property
    def state(self) -> str:
        return "overdue" if self.is_overdue else words.job_state(self.job)

    @property
    def failures(self) -> int:
        return sum(run.failed for run in self.job.runs)

    @property
    def last_run(self) -> LastRun | None:
        """Where no run has left a trace, the job's own record of its last."""
        job = self.job
        if job.runs:
            return LastRun(job.runs[-1].outcome, job.runs[-1].failed, job.runs[-1].at, job.runs[-1].error)
        if job.last_status:
            return LastRun(job.last_status, job.last_run_failed, job.last_run_at, job.last_error)
        return None


class TaskDrawer(NamedTuple):
    view: TaskView
    runs: Excerpt
    events: Excerpt
    comments: Excerpt


def write(writer: Writer, scope: Scope) -> None:
    tasks, jobs = _task_views(scope), _job_views(scope)
    pages = -(-max(len(tasks), len(jobs), 1) // TASKS_PER_PAGE)
    shared = {
        "open_count": sum(view.task.is_open for view in tasks),
        "failed_count": sum(view.last_run.failed for view in tasks if view.last_run),
        "failed_job_runs": sum(view.failures for view in jobs),
        "boards": list(dict.fromkeys(view.board_name for view in tasks)),
        "statuses": sorted({view.task.status for view in tasks}),
        "task_faults": scope.faults(Topic.TASKS),
        "job_faults": scope.faults(Topic.JOBS),
    }
    task_pages = writer.listings("tasks", "work.task_row", tasks, TASKS_PER_PAGE, pages)
    job_pages = writer.listings("tasks", "work.job_row", jobs, TASKS_PER_PAGE, pages)
    for (page, task_listing, own_tasks), (_, job_listing, own_jobs) in zip(task_pages, job_pages, strict=True):
        writer.page(
            page,
            "tasks.html",
            "tasks",
            tasks=task_listing,
            jobs=job_listing,
            task_drawers=[_task_drawer(writer, view) for view in own_tasks],
            job_drawers=[(view, _job_runs(writer, view.job)) for view in own_jobs],
            **shared,
        )


def _task_views(scope: Scope) -> list[TaskView]:
    names = {task_key(board, task): task.name for board in scope.snapshot.boards for task in board.tasks}
    blocks = defaultdict(list)
    for board in scope.snapshot.boards:
        for task in board.tasks:
            for parent in task.waits_for:
                blocks[f"{board.slug}/{parent}"].append((task_key(board, task), task.name))
    views = []
    for board, task in tasks_in_order(scope):
        parents = [(key := f"{board.slug}/{parent}", names.get(key, parent)) for parent in task.waits_for]
        views.append(TaskView(board, task, parents, blocks[task_key(board, task)]))
    return views


def _job_views(scope: Scope) -> list[JobView]:
    sessions = defaultdict(list)
    for session in scope.profile.sessions:
        sessions[session.job_id].append(session)
    return [JobView(job, total_of(sessions[job.id]), is_overdue(job, scope)) for job in jobs_in_order(scope)]


def _task_drawer(writer: Writer, view: TaskView) -> TaskDrawer:
    task, owner = view.task, Ref("task", view.key)
    return TaskDrawer(
        view=view,
        runs=writer.excerpt("work.task_run", task.runs[::-1], f"{task.name}: runs", owner),
        events=writer.excerpt("work.task_event", task.events[::-1], f"{task.name}: events", owner),
        comments=writer.excerpt("work.task_comment", task.comments[::-1], f"{task.name}: comments", owner),
    )


def _job_runs(writer: Writer, job: Job) -> Excerpt:
    return writer.excerpt("work.job_run", job.runs[::-1], f"{job.name}: runs", Ref("job", job.id))
