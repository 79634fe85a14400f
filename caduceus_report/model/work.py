"""Unattended work: kanban tasks and cron jobs."""

from collections import Counter

from caduceus_report.model.base import Count, Model, Place, Time, Word


class TaskStatus(Word):
    """Hermes's own words for where a task stands."""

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


SAME_RUN = 120.0  # seconds by which the traces of one run can differ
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
    NO_ANSWER = "no-answer"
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
        return self.outcome in (RunOutcome.FAILED, RunOutcome.NO_ANSWER)

    @property
    def succeeded(self) -> bool:
        return self.outcome in (RunOutcome.OK, RunOutcome.SILENT)


class Job(Model):
    """A cron job. Whatever is `only_in_archive`, here and in tasks and runs, Hermes no longer has.

    `run_count` is Hermes's own count, which outlasts the traces in `runs`. A job `is_endless` if it recurs with no
    limit. `start_error` says why a run that was due could not be started.
    """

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
    run_count: Count | None = None
    is_endless: bool = False
    paused_reason: str = ""
    paused_by_hermes: bool = False
    start_error: str = ""
    lacks_script: bool = False

    @property
    def name(self) -> str:
        return self.title or self.id

    @property
    def last_run_failed(self) -> bool:
        """Whether the job's own record says so. A status that is new to us is judged by the error."""
        if self.last_status in ("", "ok", "delivery_failed", "delivery_queued"):
            return False
        return self.last_status in ("error", "blocked_config", "failed") or bool(self.last_error)

    @property
    def is_last_run_untraced(self) -> bool:
        """Whether its own record is all that is left of its last run."""
        if not self.runs:
            return bool(self.last_run_at or self.last_status)
        last = self.runs[-1]
        has_ended = last.outcome is not RunOutcome.RUNNING
        return has_ended and (self.last_run_at or 0) > (last.ended_at or last.at or 0) + SAME_RUN

    @property
    def script_path(self) -> str:
        """The script's path in the home, whose `scripts/` is the only place that Hermes runs one from; or empty."""
        script = self.script.replace("\\", "/").removeprefix("./")
        is_absolute = script.startswith(("/", "~")) or script[1:3] == ":/"
        return script and "scripts/" + (script.rpartition("/scripts/")[2].lstrip("/") if is_absolute else script)

    @property
    def run_keys(self) -> list[str]:
        """A name for each run that stays when other runs come and go: its time, and a number if that is shared."""
        seen: Counter[int] = Counter()
        keys = []
        for second in (int(run.at or 0) for run in self.runs):
            seen[second] += 1
            keys.append(str(second) if seen[second] == 1 else f"{second}-{seen[second]}")
        return keys

    @property
    def is_active(self) -> bool:
        has_stopped = self.state in ("paused", "completed", "gone", "unknown")
        return self.enabled and not has_stopped and not self.only_in_archive
