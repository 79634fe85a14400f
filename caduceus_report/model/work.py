"""Unattended work: kanban tasks and cron jobs."""

from enum import StrEnum

from caduceus_report.model.base import Count, Model, Place, Time

FAILED_OUTCOMES = frozenset({"crashed", "timed_out", "spawn_failed", "gave_up", "failed"})


class TaskRun(Model):
    """`outcome` is Hermes's own word, and empty while the run lasts. The session is in `profile`."""

    outcome: str = ""
    profile: str = ""
    started_at: Time | None = None
    ended_at: Time | None = None
    summary: str = ""
    error: str = ""
    session_id: str | None = None

    @property
    def failed(self) -> bool:
        return self.outcome in FAILED_OUTCOMES


class TaskEvent(Model):
    """Heartbeats in a row are one event, repeated `count` times."""

    kind: str
    at: Time | None = None
    detail: str = ""
    count: Count = 1


class Comment(Model):
    author: str = ""
    body: str = ""
    at: Time | None = None


class Task(Model):
    id: str
    title: str = ""
    body: str = ""
    status: str = ""
    assignee: str = ""
    priority: str = ""
    created_by: str = ""
    created_at: Time | None = None
    completed_at: Time | None = None
    created_in: Place | None = None
    result: str = ""
    last_error: str = ""
    skills: list[str] = []
    waits_for: list[str] = []
    runs: list[TaskRun] = []
    runs_unreadable: bool = False
    events: list[TaskEvent] = []
    comments: list[Comment] = []
    log_tail: str = ""

    @property
    def name(self) -> str:
        return self.title or self.id

    @property
    def is_open(self) -> bool:
        return self.status not in ("done", "archived")


class Board(Model):
    slug: str
    name: str = ""
    description: str = ""
    archived: bool = False
    tasks: list[Task] = []


class RunOutcome(StrEnum):
    OK = "ok"
    SILENT = "silent"
    FAILED = "failed"
    RUNNING = "running"
    UNKNOWN = "unknown"


class JobRun(Model):
    outcome: RunOutcome = RunOutcome.UNKNOWN
    started_at: Time | None = None
    ended_at: Time | None = None
    output: str = ""
    error: str = ""
    session_id: str | None = None

    @property
    def at(self) -> float | None:
        return self.started_at or self.ended_at

    @property
    def failed(self) -> bool:
        return self.outcome is RunOutcome.FAILED


class Job(Model):
    """`state` is Hermes's own word; `gone` where only the job's runs are left, `unknown` if the list is unreadable."""

    id: str
    title: str = ""
    prompt: str = ""
    script: str = ""
    schedule: str = ""
    state: str = ""
    enabled: bool = True
    model: str = ""
    skills: list[str] = []
    created_at: Time | None = None
    created_in: Place | None = None
    next_run_at: Time | None = None
    last_run_at: Time | None = None
    last_status: str = ""
    last_error: str = ""
    delivery_error: str = ""
    runs: list[JobRun] = []

    @property
    def name(self) -> str:
        return self.title or self.id

    @property
    def last_run_failed(self) -> bool:
        """By its own record, which outlasts the traces of the run."""
        return self.last_status not in ("", "ok")

    @property
    def is_active(self) -> bool:
        return self.enabled and self.state not in ("paused", "completed", "gone", "unknown")
