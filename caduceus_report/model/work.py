"""Unattended work: kanban tasks and cron jobs."""

from caduceus_report.model.base import Count, Model, Place, Time, Word


class TaskStatus(Word):
    """Hermes's own words."""

    TRIAGE = "triage"
    TODO = "todo"
    SCHEDULED = "scheduled"
    READY = "ready"
    RUNNING = "running"
    BLOCKED = "blocked"
    REVIEW = "review"
    DONE = "done"
    ARCHIVED = "archived"
    NONE = ""


class TaskOutcome(Word):
    """Hermes's own words for how a task's run ended."""

    COMPLETED = "completed"
    BLOCKED = "blocked"
    SCHEDULED = "scheduled"
    RATE_LIMITED = "rate_limited"
    RECLAIMED = "reclaimed"
    REVIEW_REQUESTED = "review_requested"
    CHANGES_REQUESTED = "changes_requested"
    CRASHED = "crashed"
    TIMED_OUT = "timed_out"
    SPAWN_FAILED = "spawn_failed"
    GAVE_UP = "gave_up"
    FAILED = "failed"
    NONE = ""


class TaskEventKind(Word):
    """Those of Hermes's own words that logic reads."""

    HEARTBEAT = "heartbeat"
    BLOCKED = "blocked"
    BLOCK_LOOP_DETECTED = "block_loop_detected"


class JobState(Word):
    """Hermes's own words; and `gone` where only the job's runs are left, `unknown` if the list is unreadable."""

    SCHEDULED = "scheduled"
    RUNNING = "running"
    PAUSED = "paused"
    COMPLETED = "completed"
    ERROR = "error"
    GONE = "gone"
    UNKNOWN = "unknown"
    NONE = ""


class JobStatus(Word):
    """Hermes's own words for how a job's last run ended."""

    OK = "ok"
    DELIVERY_FAILED = "delivery_failed"
    DELIVERY_QUEUED = "delivery_queued"
    ERROR = "error"
    BLOCKED_CONFIG = "blocked_config"
    NONE = ""


FAILED_OUTCOMES = frozenset(map(TaskOutcome, ("crashed", "timed_out", "spawn_failed", "gave_up", "failed")))


class TaskRun(Model):
    """One attempt at a task. `outcome` is empty while the run lasts. The session is in `profile`."""

    outcome: TaskOutcome = TaskOutcome.NONE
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

    kind: TaskEventKind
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
    status: TaskStatus = TaskStatus.NONE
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
    only_in_archive: bool = False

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


class RunOutcome(Word):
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
    only_in_archive: bool = False

    @property
    def at(self) -> float | None:
        return self.started_at or self.ended_at

    @property
    def failed(self) -> bool:
        return self.outcome is RunOutcome.FAILED


class Job(Model):
    """A cron job. Whatever is `only_in_archive`, here and in tasks and runs, Hermes no longer has."""

    id: str
    title: str = ""
    prompt: str = ""
    script: str = ""
    schedule: str = ""
    state: JobState = JobState.NONE
    enabled: bool = True
    model: str = ""
    skills: list[str] = []
    created_at: Time | None = None
    created_in: Place | None = None
    next_run_at: Time | None = None
    last_run_at: Time | None = None
    last_status: JobStatus = JobStatus.NONE
    last_error: str = ""
    delivery_error: str = ""
    runs: list[JobRun] = []
    deliver: str = ""
    only_in_archive: bool = False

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
