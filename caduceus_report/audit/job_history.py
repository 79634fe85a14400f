"""Sets a job's runs beside the changes to what it runs on: its definition, its script and its skills."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, takewhile
from typing import NamedTuple

from caduceus_report.audit.families import families_of_runs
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
from caduceus_report.model.definition import JOBS_FOLDER, parse_definition


class Used(NamedTuple):
    """The revision that a run used is one from `first` to `last`. A `first` of -1 is a text from before the record."""

    tracked: TrackedFile
    first: int
    last: int

    @property
    def ref(self) -> Ref:
        return Ref("file", self.tracked.file.path, self.last)


class RunEntry(NamedTuple):
    """`position` is the run's place among the job's runs. `total` is None where it has no session on record."""

    job: Job
    position: int
    total: Total | None
    used: list[Used]

    @property
    def run(self) -> JobRun:
        return self.job.runs[self.position]

    @property
    def at(self) -> float | None:
        return self.run.at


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


class _Input:
    """A file that runs depend on, and when each of its revisions began: at the earliest, and at the latest."""

    def __init__(self, tracked: TrackedFile) -> None:
        self.tracked = tracked
        revisions = tracked.file.revisions
        latest = [0 if revision.action is Action.SHIPPED else revision.moment or 0 for revision in revisions]
        earliest = [min(_earliest(revision), moment) for revision, moment in zip(revisions, latest, strict=True)]
        self._earliest, self._latest = list(accumulate(earliest, max)), list(accumulate(latest, max))

    def used_at(self, at: float) -> Used | None:
        """None where the file did not exist then."""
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
        self._script_paths: dict[str, list[str]] = {}

    def runs(self, job: Job) -> list[RunEntry]:
        entries = []
        for position, run in enumerate(job.runs):
            sessions = self._families.get(run.session_id or "", [])
            used = list(self._used(job, run.at, sessions)) if run.at else []
            entries.append(RunEntry(job, position, total_of(sessions) if sessions else None, used))
        return entries

    def changes(self, job: Job) -> list[ChangeEntry]:
        """Oldest first. A file's first text is a change only if it was written after the job had begun to run."""
        first_run = next(filter(None, (run.at for run in job.runs)), float("inf"))
        began = min(job.created_at or first_run, first_run)
        found = [
            ChangeEntry(tracked, position)
            for tracked in self._files_of(job)
            for position, revision in enumerate(tracked.file.revisions)
            if (_changes_the_text(revision) and ((revision.moment or 0) >= began or tracked.kind is FileKind.JOB))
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

    def script(self, job: Job) -> TrackedFile | None:
        return found.tracked if (found := self._input(job.script_path)) else None

    def definition(self, job: Job) -> TrackedFile | None:
        return found.tracked if (found := self._input(JOBS_FOLDER + job.id)) else None

    def _used(self, job: Job, at: float, sessions: list[Session]) -> Iterator[Used]:
        definition = found.used_at(at) if (found := self._input(JOBS_FOLDER + job.id)) else None
        script = self._scripts(job)[definition.last] if definition else job.script_path
        moments = {JOBS_FOLDER + job.id: at, script: at}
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
        skills = (s for s in self.profile.skills if s.path in loaded or not set(job.skills).isdisjoint(s.aliases))
        paths = [JOBS_FOLDER + job.id, job.script_path, *self._scripts(job), *(f.path for s in skills for f in s.files)]
        return [self._files[path] for path in dict.fromkeys(paths) if path in self._files]

    def _scripts(self, job: Job) -> list[str]:
        """The path of the job's script by each revision of its definition."""
        if job.id not in self._script_paths:
            revisions = definition.file.revisions if (definition := self.definition(job)) else []
            names = (parse_definition(r.text).get("script", [""])[0] if r.text else job.script for r in revisions)
            self._script_paths[job.id] = [Job(job.id, script=name).script_path for name in names]
        return self._script_paths[job.id]

    def _input(self, path: str) -> _Input | None:
        if path in self._files and path not in self._inputs:
            self._inputs[path] = _Input(self._files[path])
        return self._inputs.get(path)

    @cached_property
    def _files(self) -> dict[str, TrackedFile]:
        return {tracked.file.path: tracked for tracked in self.profile.files()}

    @cached_property
    def _families(self) -> dict[str, list[Session]]:
        return families_of_runs(self.profile)

    @cached_property
    def _uses(self) -> dict[str, list[tuple[Skill, Use]]]:
        """By session."""
        uses = defaultdict(list)
        for skill in self.profile.skills:
            for use in skill.uses:
                if use.kind is not UseKind.REVIEWED:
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


def _changes_the_text(revision: Revision) -> bool:
    return revision.action not in (Action.SHIPPED, Action.FIRST_SEEN)


def _could_precede(revision: Revision, at: float) -> bool:
    return (revision.modified_at or 0 if revision.action is Action.FIRST_SEEN else _earliest(revision)) <= at
