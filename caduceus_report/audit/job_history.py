"""Sets a job's runs beside the changes to what it runs on: its definition, its script and its skills."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, takewhile
from typing import NamedTuple

from caduceus_report.audit.run_sessions import families_of_runs
from caduceus_report.audit.totals import total_of
from caduceus_report.model import (
    Action,
    FileKind,
    Job,
    JobRun,
    Profile,
    Ref,
    Revision,
    RunOutcome,
    Session,
    Skill,
    Total,
    TrackedFile,
    Use,
    UseKind,
)
from caduceus_report.model.definition import JOBS_FOLDER, Definition, parse_definition


class Used(NamedTuple):
    """The revision that a run used is one from `first` to `last`. A `first` of -1 is a text from before the record."""

    tracked: TrackedFile
    first: int
    last: int

    @property
    def ref(self) -> Ref:
        return Ref("file", self.tracked.file.path, self.last)


class RunEntry(NamedTuple):
    """A run, with what it spent and used. `total` is None where the run has no session on record."""

    run: JobRun
    total: Total | None
    used: list[Used]


class ChangeEntry(NamedTuple):
    tracked: TrackedFile
    position: int

    @property
    def revision(self) -> Revision:
        return self.tracked.file.revisions[self.position]

    @property
    def at(self) -> float | None:
        return self.revision.moment

    @property
    def ref(self) -> Ref:
        return Ref("file", self.tracked.file.path, self.position)


class Suspects(NamedTuple):
    """What changed just before a job began to fail, latest first.

    Unless `is_sure`, one of these is dated so loosely that it may have come after the first failure.
    """

    changes: list[ChangeEntry]
    is_sure: bool = True


class _Needs(NamedTuple):
    """The path of the script, and the skills, that a job's definition names."""

    script: str
    skills: list[Skill]


class _Input:
    """A file that runs depend on, and when each of its revisions began: at the earliest, and at the latest."""

    def __init__(self, tracked: TrackedFile) -> None:
        self.tracked = tracked
        revisions = tracked.file.revisions
        latest = [0 if revision.action is Action.SHIPPED else revision.moment or 0 for revision in revisions]
        earliest = [min(_earliest(revision), moment) for revision, moment in zip(revisions, latest, strict=True)]
        self._earliest, self._latest = list(accumulate(earliest, max)), list(accumulate(latest, max))

    def used_at(self, at: float) -> Used | None:
        """Find the revision that was in place then, or None if the file did not exist."""
        first, last = bisect_right(self._latest, at) - 1, bisect_right(self._earliest, at) - 1
        is_absent = last < 0 or (first == last and self.tracked.file.revisions[last].is_gone)
        return None if is_absent else Used(self.tracked, first, last)


def _earliest(revision: Revision) -> float:
    if revision.action is Action.FIRST_SEEN:
        return 0
    return (revision.moment if revision.is_dated or revision.modified_at else revision.since) or 0


class JobHistories:
    """The histories of one profile's jobs."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self._inputs: dict[str, _Input] = {}
        self._needs_by_job: dict[str, list[_Needs]] = {}

    def runs(self, job: Job) -> list[RunEntry]:
        entries = []
        for run in job.runs:
            sessions = self._families.get(run.session_id or "", [])
            used = list(self._used(job, run.at, sessions)) if run.at else []
            entries.append(RunEntry(run, total_of(sessions) if sessions else None, used))
        return entries

    def changes(self, job: Job) -> list[ChangeEntry]:
        """List the changes to what the job runs on, oldest first.

        A file's first text counts only if it was written after the job had begun to run.
        """
        first_run = next(filter(None, (run.at for run in job.runs)), float("inf"))
        began = min(job.created_at or first_run, first_run)
        found = [
            ChangeEntry(tracked, position)
            for tracked in self._files_of(job)
            for position, revision in enumerate(tracked.file.revisions)
            if (_matters(revision, tracked) and ((revision.moment or 0) >= began or tracked.kind is FileKind.JOB))
            or (revision.action is Action.FIRST_SEEN and (revision.modified_at or 0) > first_run)
        ]
        return sorted(found, key=lambda change: change.at or 0)

    def before_failing(self, job: Job) -> Suspects:
        """Find what changed between the last run that succeeded and the first of the failures since."""
        failures = failing_streak(job)
        success = next((run for run in reversed(job.runs) if run.succeeded), None)
        if not failures or not success or not success.at or not (failed_at := failures[0].at):
            return Suspects([])
        latest = {
            change.tracked.file.path: change
            for change in self.changes(job)
            if (change.at or 0) > success.at and _could_precede(change.revision, failed_at)
        }
        changes = sorted(latest.values(), key=lambda change: change.at or 0, reverse=True)
        return Suspects(changes, is_sure=all((change.at or 0) <= failed_at for change in changes))

    def is_script_only(self, job: Job) -> bool:
        """Whether its runs call no model, and so have no sessions."""
        definition = self.definition(job)
        return bool(definition and parse_definition(definition.file.last_text).get("no_agent"))

    def script(self, job: Job) -> TrackedFile | None:
        return found.tracked if (found := self._input(job.script_path)) else None

    def definition(self, job: Job) -> TrackedFile | None:
        return found.tracked if (found := self._input(JOBS_FOLDER + job.id)) else None

    def _used(self, job: Job, at: float, sessions: list[Session]) -> Iterator[Used]:
        definition = found.used_at(at) if (found := self._input(JOBS_FOLDER + job.id)) else None
        needs = self._needs(job)[definition.last if definition else -1]
        moments = dict.fromkeys([JOBS_FOLDER + job.id, needs.script], at)
        if not sessions:  # which would have shown what was really loaded
            moments |= {skill.main.path: at for skill in needs.skills}
        for skill, use in (pair for session in sessions for pair in self._uses.get(session.id, [])):
            # A skill that comes with the prompt was read when the run began, whenever that was written down.
            moment = at if use.kind is UseKind.SCHEDULED else use.at or at
            moments.setdefault(f"{skill.path}/{use.file}" if use.file else skill.main.path, moment)
        for path, moment in moments.items():
            if (found := self._input(path)) and (used := found.used_at(moment)):
                yield used

    def _files_of(self, job: Job) -> list[TrackedFile]:
        families = (self._families.get(run.session_id or "", []) for run in job.runs)
        loaded = {skill.path for family in families for s in family for skill, _ in self._uses.get(s.id, [])}
        named = {skill.path for needs in self._needs(job) for skill in needs.skills}
        skills = (skill for skill in self.profile.skills if skill.path in loaded or skill.path in named)
        scripts = (needs.script for needs in self._needs(job))
        paths = [JOBS_FOLDER + job.id, *scripts, *(file.path for skill in skills for file in skill.files)]
        return [self._files[path] for path in dict.fromkeys(paths) if path in self._files]

    def _needs(self, job: Job) -> list[_Needs]:
        """Give what each revision of the job's definition names, and last what the job names now."""
        if job.id not in self._needs_by_job:
            revisions = definition.file.revisions if (definition := self.definition(job)) else []
            today = {"script": [job.script], "skills": job.skills}
            fields = [*(parse_definition(revision.text) if revision.text else today for revision in revisions), today]
            self._needs_by_job[job.id] = [self._named_in(own) for own in fields]
        return self._needs_by_job[job.id]

    def _named_in(self, definition: Definition) -> _Needs:
        names = [] if definition.get("no_agent") else definition.get("skills", [])
        script = Job("", script=definition.get("script", [""])[0]).script_path
        return _Needs(script, [self._skills[name] for name in names if name in self._skills])

    def _input(self, path: str) -> _Input | None:
        if path in self._files and path not in self._inputs:
            self._inputs[path] = _Input(self._files[path])
        return self._inputs.get(path)

    @cached_property
    def _files(self) -> dict[str, TrackedFile]:
        return {tracked.file.path: tracked for tracked in self.profile.files()}

    @cached_property
    def _skills(self) -> dict[str, Skill]:
        """Index the skills by all their names. A live one wins over one that is gone or hidden."""
        ranked = sorted(self.profile.skills, key=lambda skill: not (skill.is_gone or skill.hidden_by))
        return {alias: skill for skill in ranked for alias in skill.aliases}

    @cached_property
    def _families(self) -> dict[str, list[Session]]:
        return families_of_runs(self.profile)

    @cached_property
    def _uses(self) -> dict[str, list[tuple[Skill, Use]]]:
        """Index the uses of skills by session."""
        uses = defaultdict(list)
        for skill in self.profile.skills:
            for use in skill.working_uses:
                uses[use.place.session_id].append((skill, use))
        return uses


def failing_streak(job: Job) -> list[JobRun]:
    """List the runs that failed since the last that succeeded, oldest first, with one that left no trace."""
    if job.is_last_run_untraced and not job.last_run_failed:
        return []
    failures = [run for run in takewhile(lambda run: not run.succeeded, reversed(job.runs)) if run.failed][::-1]
    if job.is_last_run_untraced:
        failures.append(JobRun(RunOutcome.FAILED, ended_at=job.last_run_at, error=job.last_error))
    return failures


def _matters(revision: Revision, tracked: TrackedFile) -> bool:
    if revision.action is Action.LINE_ENDINGS:  # which can break a script, but mean nothing to a model
        return tracked.kind is FileKind.SCRIPT
    return revision.action not in (Action.SHIPPED, Action.FIRST_SEEN)


def _could_precede(revision: Revision, at: float) -> bool:
    return (revision.modified_at or 0 if revision.action is Action.FIRST_SEEN else _earliest(revision)) <= at
