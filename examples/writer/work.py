"""Unattended work: kanban boards and cron jobs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from .disk import Database, Disk, Json
from .sessions import Profile, Session, injection

Work = Callable[[Session], object]

_FAILURES = ("crashed", "timed_out", "spawn_failed")
_FAILURE_LIMIT = 2
_NEVER_DUE = 365 * 86_400  # so that a job is overdue only where its story says so
_INSTRUCTION_MARK = "The user has provided the following instruction alongside the skill invocation: "


class Board:
    def __init__(self, root: Disk, slug: str, name: str | None, profile: Callable[[str], Profile]) -> None:
        self.root, self.profile = root, profile
        self.folder = "kanban" if slug == "default" else f"kanban/boards/{slug}"
        self.db = Database(root, "kanban.db" if slug == "default" else f"{self.folder}/kanban.db", "kanban.sql")
        if name:
            root.write_json(f"kanban/boards/{slug}/board.json", {"name": name, "created_at": int(root.clock.now)})

    def task(self, title: str, body: str = "", after: Sequence["Task"] = (), **columns: object) -> "Task":
        """`after` are the tasks that it waits for."""
        task = Task(self, f"t_{self.root.clock.new_id(8)}")
        row = {"title": title, "body": body, "status": "todo" if after else "ready", "created_at": task.now}
        self.db.insert("tasks", id=task.id, **row | {"assignee": "default", "created_by": "user"} | columns)
        for parent in after:
            self.db.insert("task_links", parent_id=parent.id, child_id=task.id)
        task.event("created")
        return task


class Task:
    def __init__(self, board: Board, task_id: str) -> None:
        self.id = task_id
        self._board, self._db, self._clock = board, board.db, board.root.clock

    @property
    def now(self) -> int:
        return int(self._clock.now)

    def update(self, **columns: object) -> None:
        self._db.update("tasks", self.id, **columns)

    def event(self, kind: str, payload: Json | None = None, run_id: int | None = None) -> None:
        self._db.insert("task_events", task_id=self.id, run_id=run_id, kind=kind, payload=payload, created_at=self.now)

    def comment(self, body: str, author: str = "user") -> None:
        self._db.insert("task_comments", task_id=self.id, author=author, body=body, created_at=self.now)
        self.event("commented", {"author": author})

    def log(self, text: str) -> None:
        self._board.root.append(f"{self._board.folder}/logs/{self.id}.log", text)

    def run(
        self, outcome: str | None = "completed", note: str = "", work: Work | None = None, minutes: float = 5
    ) -> None:
        """One attempt; None is one still running. `note` is its summary or error; `work` fills a worker's session."""
        [task] = self._db.execute("SELECT * FROM tasks WHERE id = ?", (self.id,))
        run = self._db.insert(
            "task_runs", task_id=self.id, profile=task["assignee"], status="running", started_at=self.now
        )
        self.update(status="running", started_at=task["started_at"] or self.now, current_run_id=run)
        self.event("claimed", run_id=run)
        if work:
            with Session.start(self._board.profile(task["assignee"]), task["title"], "kanban", None) as worker:
                worker.user(f"work kanban task {self.id}")
                work(worker)
            if outcome == "completed":
                self._db.update("task_runs", run, metadata={"worker_session_id": worker.id})
        self._clock.now += minutes * 60
        if outcome:
            self._end(run, outcome, note, task["consecutive_failures"] + 1)

    def _end(self, run: int, outcome: str, note: str, failures: int) -> None:
        status = "done" if outcome == "completed" else outcome
        said = {"error" if outcome in _FAILURES else "summary": note}
        self._db.update("task_runs", run, status=status, outcome=outcome, ended_at=self.now, **said)
        self.event(outcome, {"reason": note} if outcome == "blocked" else dict(said), run)
        self.update(current_run_id=None, status=status if status in ("done", "blocked") else "ready")
        if outcome == "completed":
            self.update(completed_at=self.now, consecutive_failures=0, last_failure_error=None)
        elif outcome in _FAILURES:
            self.update(consecutive_failures=failures, last_failure_error=note)
            if failures >= _FAILURE_LIMIT:
                self.update(status="blocked")
                self.event("gave_up", {"failures": failures, "error": note})


class Job:
    def __init__(self, home: Profile, name: str, prompt: str, schedule: str, skills: Sequence[str]) -> None:
        self.id = home.clock.new_id(12)
        self._home, self._executions = home, Database(home, "cron/executions.db", "executions.sql")
        self._record: Json = {}
        self.update(
            id=self.id,
            name=name,
            prompt=prompt,
            skills=list(skills),
            schedule={"kind": "cron", "expr": schedule, "display": schedule},
            schedule_display=schedule,
            repeat={"times": None, "completed": 0},
            enabled=True,
            state="scheduled",
            created_at=home.clock.iso(),
            deliver="local",
            next_run_at=replace(home.clock, now=home.clock.now + _NEVER_DUE).iso(),
        )

    def update(self, **fields: object) -> None:
        self._record |= fields
        with self._jobs() as jobs:
            jobs[self.id] = self._record

    def vanish(self) -> None:
        """Leave `jobs.json`, as a job does that has had its last run. Its output stays."""
        with self._jobs() as jobs:
            del jobs[self.id]

    def run(self, response: str = "[SILENT]", error: str | None = None, work: Work | None = None) -> Session | None:
        """`work` fills the run's session, which is returned. A job that is `no_agent` has none."""
        clock, job = self._home.clock, self._record
        started = clock.iso()
        session = None if job.get("no_agent") else self._converse(None if error else response, work)
        clock.tick()
        self._home.write(f"cron/output/{self.id}/{clock.local('%Y-%m-%d_%H-%M-%S')}.md", self._output(response, error))
        times = {"claimed_at": started, "started_at": started, "finished_at": clock.iso()}
        status = "failed" if error else "completed"
        self._executions.insert("executions", id=clock.new_id(32), job_id=self.id, status=status, error=error, **times)
        self.update(
            last_run_at=clock.iso(),
            last_status="error" if error else "ok",
            last_error=error,
            failure_streak=job.get("failure_streak", 0) + 1 if error else 0,
            repeat=job["repeat"] | {"completed": job["repeat"]["completed"] + 1},
        )
        return session

    def _converse(self, response: str | None, work: Work | None) -> Session:
        home, job = self._home, self._record
        session_id = f"cron_{self.id}_{home.clock.local('%Y%m%d_%H%M%S')}"
        session = Session.start(home, job["name"], "cron", None, id=session_id)
        skills = [injection(home, name) for name in job["skills"] if home.skills.folder(name)]
        session.user("\n\n".join([*skills, (_INSTRUCTION_MARK if skills else "") + job["prompt"]]))
        if work:
            work(session)
        if response:
            session.assistant(response)
        session.end("cron_complete")
        return session

    def _output(self, response: str, error: str | None) -> str:
        return (
            f"# Cron Job: {self._record['name']}{' (FAILED)' if error else ''}\n\n"
            f"**Job ID:** {self.id}\n**Run Time:** {self._home.clock.local('%Y-%m-%d %H:%M:%S')}\n\n"
            f"## Prompt\n\n{self._record['prompt']}\n\n"
        ) + (f"## Error\n\n```\n{error}\n```\n" if error else f"## Response\n\n{response}\n")

    @contextmanager
    def _jobs(self) -> Iterator[dict[str, Json]]:
        with self._home.editing_json("cron/jobs.json") as file:
            jobs = {job["id"]: job for job in file.get("jobs", [])}
            yield jobs
            file.update(jobs=list(jobs.values()), updated_at=self._home.clock.iso())
