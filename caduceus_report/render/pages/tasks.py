"""The Tasks view: kanban tasks and cron jobs, each with a drawer."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from caduceus_report.audit.refs import Ref, task_key
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.totals import Total, total_of
from caduceus_report.model import Board, Job, Task, Topic
from caduceus_report.render.links import TASKS_PER_PAGE, jobs_in_order, task_anchor, tasks_in_order
from caduceus_report.render.names import slug
from caduceus_report.render.writer import Writer

_MOST_IN_A_DRAWER = 25
_LOG_LINES_UNFOLDED = 15


class Latest(NamedTuple):
    """The newest of `total` items, and the page that has them all if these are not all."""

    items: Sequence[Any]
    total: int
    page: str | None


class TaskView(NamedTuple):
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
    def earlier_log(self) -> str:
        return "\n".join(self.task.log_tail.splitlines()[:-_LOG_LINES_UNFOLDED])

    @property
    def last_log(self) -> str:
        return "\n".join(self.task.log_tail.splitlines()[-_LOG_LINES_UNFOLDED:])


class JobView(NamedTuple):
    job: Job
    total: Total
    failures: int


def write(writer: Writer, scope: Scope) -> None:
    tasks, jobs = _task_views(scope), _job_views(scope)
    pages = -(-max(len(tasks), len(jobs), 1) // TASKS_PER_PAGE)
    shared = {
        "task_count": len(tasks),
        "open_count": sum(view.task.is_open for view in tasks),
        "failed_count": sum(view.task.runs[-1].failed for view in tasks if view.task.runs),
        "job_count": len(jobs),
        "failed_job_runs": sum(view.failures for view in jobs),
        "boards": list(dict.fromkeys(view.board.name or view.board.slug for view in tasks)),
        "statuses": sorted({view.task.status for view in tasks}),
        "task_faults": scope.faults(Topic.TASKS),
        "job_faults": scope.faults(Topic.JOBS),
    }
    task_pages = writer.listings("tasks", "task_row", tasks, TASKS_PER_PAGE, pages)
    job_pages = writer.listings("tasks", "job_row", jobs, TASKS_PER_PAGE, pages)
    for (page, task_listing, own_tasks), (_, job_listing, own_jobs) in zip(task_pages, job_pages, strict=True):
        writer.page(
            page,
            "tasks.html",
            "tasks",
            task_listing=task_listing,
            job_listing=job_listing,
            task_drawers=[(view, *_task_lists(writer, view)) for view in own_tasks],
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
    return [
        JobView(job, total_of(sessions[job.id]), sum(run.failed for run in job.runs)) for job in jobs_in_order(scope)
    ]


def _task_lists(writer: Writer, view: TaskView) -> list[Latest]:
    task, stem, back = view.task, slug(view.key), Ref("task", view.key)
    lists: dict[str, Sequence[Any]] = {"run": task.runs, "event": task.events, "comment": task.comments}
    return [
        _latest(writer, f"task-{noun}s/{stem}", f"task_{noun}", items, f"{task.name}: {noun}s", back)
        for noun, items in lists.items()
    ]


def _job_runs(writer: Writer, job: Job) -> Latest:
    return _latest(writer, f"job-runs/{slug(job.id)}", "job_run", job.runs, f"{job.name}: runs", Ref("job", job.id))


def _latest(writer: Writer, stem: str, macro: str, items: Sequence[Any], title: str, back: Ref) -> Latest:
    newest_first = items[::-1]
    page = writer.overflow(stem, macro, newest_first, "tasks", title, back) if len(items) > _MOST_IN_A_DRAWER else None
    return Latest(newest_first[:_MOST_IN_A_DRAWER], len(items), page)
