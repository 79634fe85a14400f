"""Every kanban board. Boards live at the root of a home; their workers' sessions live in the profiles."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from caduceus_report.fs.errors import Missing, Unreadable
from caduceus_report.fs.files import display, subfolders
from caduceus_report.hermes.io.credential_files import Guard
from caduceus_report.hermes.io.database import ROWID, Database, open_database
from caduceus_report.hermes.io.files import read_tail
from caduceus_report.hermes.io.records import Record, read_json
from caduceus_report.hermes.io.source_log import SourceLog, Sources
from caduceus_report.model import (
    Board,
    Cause,
    Comment,
    Item,
    Place,
    Profile,
    SourceKind,
    Task,
    TaskEvent,
    TaskEventKind,
    TaskOutcome,
    TaskRun,
    TaskStatus,
    Topic,
    Unit,
    Why,
)

LOG_TAIL_BYTES = 32_768
_TASK_COLUMNS = """
    id title body assignee status priority created_by created_at completed_at result last_failure_error skills
    session_id
    """.split()
_RUN_COLUMNS = ("task_id", "profile", "outcome", "started_at", "ended_at", "summary", "error", "metadata")
_TERMINAL_CODES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|.)|[\0-\x08\x0b-\x1f]")
_START_SLACK = 5.0


class _Site(NamedTuple):
    """A board yet to be read, and where its files are."""

    board: Board
    database: Path
    description: Path
    logs: Path


def read_boards(root: Path, guard: Guard, sources: Sources) -> list[Board]:
    boards = []
    for board, database_path, description_path, logs in _locate(root, sources):
        log = sources.open(SourceKind.BOARD, display(database_path.relative_to(root)), Topic.TASKS, board.slug)
        with log.item("board.json"):
            about = read_json(description_path, log, guard)
            board.name, board.description = about.text("name"), about.text("description")
            board.archived |= about.flag("archived")
        with log.whole(), open_database(database_path, log) as database:
            board.tasks = _read_tasks(database, log)
        for task in board.tasks:
            with log.item(Item("", Unit.TASK_LOG, task.id)):
                tail = read_tail(logs / f"{Path(task.id).name}.log", LOG_TAIL_BYTES, guard)
                task.log_tail = _TERMINAL_CODES.sub("", tail).strip()
        if board.tasks or board.name:
            boards.append(board)
    return boards


def _locate(root: Path, sources: Sources) -> Iterator[_Site]:
    others = root / "kanban" / "boards"
    yield _Site(Board("default"), root / "kanban.db", others / "default" / "board.json", root / "kanban" / "logs")
    for parent in (others, others / "_archived"):
        try:
            folders = subfolders(parent)
        except Missing:
            continue
        except Unreadable as error:
            path = display(parent.relative_to(root))
            sources.open(SourceKind.BOARDS, path, Topic.TASKS).problem(path, error.cause)
            continue
        for folder in folders:
            if folder.name != "_archived" and (parent != others or folder.name != "default"):
                board = Board(display(folder.name), archived=parent != others)
                yield _Site(board, folder / "kanban.db", folder / "board.json", folder / "logs")


def _read_tasks(database: Database, log: SourceLog) -> list[Task]:
    database.require(
        tasks=("id", "status"),
        task_runs=("task_id", "outcome"),
        task_events=("task_id", "kind"),
        task_comments=("task_id", "body"),
        task_links=("child_id", "parent_id"),
    )
    tasks = {task.id: task for task in map(_task, database.rows("tasks", _TASK_COLUMNS))}

    def rows_of(table: str, columns: tuple[str, ...]) -> Iterator[tuple[Task, Record]]:
        """Pair each row with its task, which the first column names."""
        for row in database.rows(table, columns):
            if task := tasks.get(row.text(columns[0])):
                yield task, row
            else:
                log.warn(row.item, Cause(Why.NO_TASK))

    for task, row in rows_of("task_runs", _RUN_COLUMNS):
        task.runs.append(_run(row))
    for task, row in rows_of("task_events", ("task_id", "kind", "payload", "created_at")):
        event = TaskEvent(TaskEventKind(row.text("kind")), row.time("created_at"), row.text("payload"))
        if event.kind == "heartbeat" and task.events and task.events[-1].kind == "heartbeat":
            event.count += task.events.pop().count
        task.events.append(event)
    for task, row in rows_of("task_comments", ("task_id", "author", "body", "created_at")):
        task.comments.append(Comment(row.text("author"), row.text("body"), row.time("created_at")))
    for task, row in rows_of("task_links", ("child_id", "parent_id")):
        task.waits_for.append(row.text("parent_id"))
    for task in tasks.values():
        task.runs_unreadable = not task.runs and not database.is_whole("task_runs")
        log.found(task.created_at)
    return list(tasks.values())


def _task(row: Record) -> Task:
    return Task(
        id=row.text("id") or f"(row {row.text(ROWID)})",
        title=row.text("title"),
        body=row.text("body"),
        status=TaskStatus(row.text("status")),
        assignee=row.text("assignee"),
        priority=row.text("priority"),
        created_by=row.text("created_by"),
        created_at=row.time("created_at"),
        completed_at=row.time("completed_at"),
        created_in=Place(row.text("session_id")) if row.text("session_id") else None,
        result=row.text("result"),
        last_error=row.text("last_failure_error"),
        skills=row.strings("skills"),
    )


def _run(row: Record) -> TaskRun:
    return TaskRun(
        outcome=TaskOutcome(row.text("outcome")),
        profile=row.text("profile"),
        started_at=row.time("started_at"),
        ended_at=row.time("ended_at"),
        summary=row.text("summary"),
        error=row.text("error"),
        session_id=row.record("metadata").text("worker_session_id") or None,
    )


def link_sessions(boards: list[Board], profiles: list[Profile], created_in: dict[str, Place]) -> None:
    """Link tasks and runs to sessions.

    A run that crashed never named its own, which is the worker's session that started while the run lasted.
    """
    workers = defaultdict(list)
    for session in (session for profile in profiles for session in profile.sessions):
        if session.task_id and session.parent_id is None:
            workers[session.task_id].append(session)
    for task in (task for board in boards for task in board.tasks):
        task.created_in = created_in.get(task.id, task.created_in)
        named = {run.session_id for run in task.runs}
        free = [session for session in workers[task.id] if session.id not in named]
        for run in reversed(task.runs):
            if run.session_id is None and run.started_at and run.outcome != "spawn_failed":
                first, last = run.started_at - _START_SLACK, run.ended_at or float("inf")
                if worker := next((s for s in free if first <= (s.started_at or 0) <= last), None):
                    run.session_id = worker.id
                    free.remove(worker)
