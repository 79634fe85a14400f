"""From what the user asks to share to the things that answer and explain it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from caduceus_report.audit.lookup import find_skill, no_such
from caduceus_report.errors import CaduceusError
from caduceus_report.model import (
    Choice,
    ChoiceKind,
    FileHistory,
    FileKind,
    Job,
    JobRun,
    Personal,
    Profile,
    Session,
    SetupFile,
    Snapshot,
    Task,
    task_key,
)


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """What the user asks to share.

    The choices add up. `everything` is for all time, so it is never given with `since`.
    """

    skills: tuple[str, ...] = ()
    sessions: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    jobs: tuple[str, ...] = ()
    scripts: tuple[str, ...] = ()
    since: float | None = None
    everything: bool = False
    transcripts: bool = False
    transcripts_since: float | None = None
    personal: frozenset[Personal] = frozenset()
    note: str = ""

    def __bool__(self) -> bool:
        return bool(self.choices())

    def covers(self, *moments: float | None) -> bool:
        """Whether `--all` or `--since` takes in something that happened then."""
        if self.since is None:
            return self.everything
        return any(moment is not None and moment >= self.since for moment in moments)

    def names(self, job: Job) -> bool:
        return job.id in self.jobs or job.title in self.jobs

    def names_code(self, part: SetupFile) -> bool:
        """Whether this code was asked for. It is the user's own work, and so goes in only by name."""
        return part.kind.is_code and not set(self.scripts).isdisjoint(script_names(part.file.path))

    def messages_of(self, session: Session) -> bool:
        return (self.transcripts or session.id in self.sessions) and not session.is_older_than(self.transcripts_since)

    def runs_of(self, job: Job) -> list[JobRun]:
        return [run for run in job.runs if self.names(job) or self.covers(run.at)]

    def choices(self) -> list[Choice]:
        named = {
            ChoiceKind.SKILL: self.skills,
            ChoiceKind.SESSION: self.sessions,
            ChoiceKind.TASK: self.tasks,
            ChoiceKind.JOB: self.jobs,
            ChoiceKind.SCRIPT: self.scripts,
        }
        return [
            *(Choice(kind, name) for kind, names in named.items() for name in dict.fromkeys(names)),
            *([] if self.since is None else [Choice(ChoiceKind.SINCE, at=max(self.since, 0))]),
            *([Choice(ChoiceKind.EVERYTHING)] if self.everything else []),
        ]


def script_names(path: str) -> tuple[str, ...]:
    return path, path.removeprefix("scripts/")


@dataclass
class Chosen:
    """What goes in from one profile.

    `setup` has paths; `transcripts` are those of the `sessions` whose messages go in too.
    """

    skills: set[str] = field(default_factory=set)
    jobs: set[str] = field(default_factory=set)
    setup: set[str] = field(default_factory=set)
    plugins: set[str] = field(default_factory=set)
    sessions: set[str] = field(default_factory=set)
    transcripts: set[str] = field(default_factory=set)
    personal: frozenset[Personal] = frozenset()

    @property
    def is_empty(self) -> bool:
        return not (self.skills or self.jobs or self.setup or self.plugins or self.sessions)


@dataclass
class Selection:
    """What goes in from a whole home. `tasks` are pairs of a board's slug and a task's id."""

    profiles: dict[str, Chosen]
    tasks: set[tuple[str, str]]


def select(snapshot: Snapshot, wanted: Wanted) -> Selection:
    _check_names(snapshot, wanted)
    tasks = {
        (board.slug, task.id): task
        for board in snapshot.boards
        for task in board.tasks
        if {task.id, task_key(board, task)} & set(wanted.tasks) or wanted.covers(*_moments(task))
    }
    named_skills: dict[str, set[str]] = defaultdict(set)
    for name in wanted.skills:
        owner, skill = find_skill(snapshot.profiles, name)
        named_skills[owner.name].add(skill.path)
    chosen = {
        profile.name: _choose(profile, wanted, named_skills[profile.name], tasks.values())
        for profile in snapshot.profiles
    }
    if not wanted.everything and not tasks and all(part.is_empty for part in chosen.values()):
        raise CaduceusError("nothing changed or ran since then, so there is nothing to share; give an earlier --since")
    concerned = [name for name, part in chosen.items() if wanted.everything or not part.is_empty]
    concerned = concerned or [snapshot.profiles[0].name]  # some profile's pages must hold the boards
    for name in concerned:
        chosen[name].personal = wanted.personal
    return Selection({name: chosen[name] for name in concerned}, set(tasks))


def _choose(profile: Profile, wanted: Wanted, named_skills: set[str], tasks: Iterable[Task]) -> Chosen:
    skills = [
        skill
        for skill in profile.skills
        if skill.path in named_skills or wanted.covers(*(r.moment for file in skill.files for r in file.changes))
    ]
    jobs = [job for job in profile.jobs if wanted.everything or wanted.names(job) or wanted.runs_of(job)]
    named_files = [file for skill in skills if skill.path in named_skills for file in skill.files]
    code = [part.file for part in profile.setup if wanted.names_code(part)]
    job_ids = {job.id for job in jobs}
    definitions = [part.file for part in profile.setup if part.kind is FileKind.JOB and part.owner in job_ids]
    explaining: set[str | None] = {session_id for file in named_files + code for session_id in _sessions_behind(file)}
    explaining |= {run.session_id for task in tasks for run in task.runs}
    explaining |= {run.session_id for job in jobs for run in wanted.runs_of(job)}
    sessions = [
        session
        for session in profile.sessions
        if session.id in explaining
        or session.id in wanted.sessions
        or wanted.covers(session.last_active_at, session.started_at)
    ]
    called = {tool for session in sessions if session.id in wanted.sessions for tool in session.tools}
    return Chosen(
        skills={skill.path for skill in skills},
        jobs=job_ids,
        setup={file.path for file in code + definitions},
        plugins={plugin.key for plugin in profile.plugins if wanted.everything or called.intersection(plugin.tools)},
        sessions={session.id for session in sessions},
        transcripts={session.id for session in sessions if wanted.messages_of(session)},
    )


def _sessions_behind(file: FileHistory) -> set[str]:
    places = [revision.place for revision in file.revisions] + [attempt.place for attempt in file.attempts]
    return {place.session_id for place in places if place}


def _moments(task: Task) -> list[float | None]:
    return [task.created_at, *(event.at for event in task.events), *(run.ended_at for run in task.runs)]


def _check_names(snapshot: Snapshot, wanted: Wanted) -> None:
    tasks = [name for board in snapshot.boards for task in board.tasks for name in (task.id, task_key(board, task))]
    jobs = [name for profile in snapshot.profiles for job in profile.jobs for name in (job.id, job.title)]
    sessions = [session.id for profile in snapshot.profiles for session in profile.sessions]
    code = [part.file.path for profile in snapshot.profiles for part in profile.setup if part.kind.is_code]
    for kind, names, known in (
        ("session", wanted.sessions, sessions),
        ("task", wanted.tasks, tasks),
        ("job", wanted.jobs, jobs),
        ("script", wanted.scripts, [name for path in code for name in script_names(path)]),
    ):
        for name in names:
            if name not in known:
                raise no_such(kind, name, known)
