"""Writes the Tasks view: kanban tasks and cron jobs, each with a drawer."""

from collections import defaultdict
from itertools import zip_longest
from typing import NamedTuple

from caduceus_report.audit.scope import Scope
from caduceus_report.model import Board, Ref, Task, Topic, task_key
from caduceus_report.render.links import TASKS_PER_PAGE, task_anchor, tasks_in_order
from caduceus_report.render.pages.job_runs import write_history
from caduceus_report.render.pages.jobs import LastRun, job_views
from caduceus_report.render.writer import Excerpt, Writer
from caduceus_report.wording.language import tr
from caduceus_report.wording.work import STATES

_LOG_LINES_UNFOLDED = 15
_NO_PAGE = ("", None, ())


class TaskView(NamedTuple):
    """A task as it is shown. `waits_for` and `blocks` have the key and the name of each task."""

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


class TaskDrawer(NamedTuple):
    view: TaskView
    runs: Excerpt
    events: Excerpt
    comments: Excerpt


def write(writer: Writer, scope: Scope) -> None:
    tasks, jobs = _task_views(scope), job_views(scope, writer.times)
    present = [view for view in jobs if view.job.state != "gone" and not view.job.only_in_archive]
    shared = {
        "task_count": len(tasks),
        "job_count": len(present),
        "gone_jobs": len(jobs) - len(present),
        "open_count": sum(view.task.is_open and not view.task.only_in_archive for view in tasks),
        "kept_count": sum(view.task.only_in_archive for view in tasks),
        "failed_tasks": sum(view.last_run.failed for view in tasks if view.last_run),
        "failed_jobs": sum(view.last_run.failed for view in present if view.last_run),
        "boards": list(dict.fromkeys(view.board_name for view in tasks)),
        "statuses": {status: STATES[status] for status in sorted({view.task.status for view in tasks})},
        "task_faults": scope.faults(Topic.TASKS),
        "job_faults": scope.faults(Topic.JOBS),
    }
    task_pages = writer.listings("tasks", "work.task_row", tasks, TASKS_PER_PAGE)
    job_pages = writer.listings("tasks", "work.job_row", jobs, TASKS_PER_PAGE)
    # The two lists share their pages, so the shorter has run out on the later ones.
    for task_page, job_page in zip_longest(task_pages, job_pages):
        page, _, _ = task_page or job_page
        (_, task_listing, own_tasks), (_, job_listing, own_jobs) = task_page or _NO_PAGE, job_page or _NO_PAGE
        writer.page(
            page,
            "tasks.html",
            "tasks",
            tasks=task_listing,
            jobs=job_listing,
            task_drawers=[_task_drawer(writer, view) for view in own_tasks],
            job_drawers=own_jobs,
            **shared,
        )
    for view in jobs:
        write_history(writer, view.job, view.history)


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


def _task_drawer(writer: Writer, view: TaskView) -> TaskDrawer:
    task, owner = view.task, Ref("task", view.key)
    return TaskDrawer(
        view=view,
        runs=writer.excerpt("work.task_run", task.runs[::-1], tr("{name}: runs", name=task.name), owner),
        events=writer.excerpt("work.task_event", task.events[::-1], tr("{name}: events", name=task.name), owner),
        comments=writer.excerpt(
            "work.task_comment", task.comments[::-1], tr("{name}: comments", name=task.name), owner
        ),
    )
