"""Lists everything that happened in a profile, newest first."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from caduceus_report.audit.run_sessions import families_of_runs
from caduceus_report.audit.scope import Scope
from caduceus_report.lineage.memory_entries import entries_of
from caduceus_report.model import (
    Action,
    FileHistory,
    FileKind,
    Job,
    Place,
    Ref,
    Revision,
    RunOutcome,
    TrackedFile,
    task_key,
)
from caduceus_report.wording import events as wording
from caduceus_report.wording.phrases import Phrase
from caduceus_report.wording.times import DAY, Times, own_times

Accent = Literal["", "created", "changed", "failed"]
SELF_CHANGES = ("skill", "soul", "memory", "script", "plugin", "hook", "settings")
_LATELY = 2 * DAY
_MOST_FILES_LISTED = 3
_MOST_RUNS_LISTED = 12  # of one job's successes in a row on one day
_WORTH_A_FILE_TIME = (FileKind.SKILL, FileKind.SOUL, FileKind.MEMORY, FileKind.SCRIPT, FileKind.HOOK)


@dataclass(frozen=True, slots=True)
class Event:
    """One row of the Timeline.

    `at` is None where nothing dates it. `place` is the call behind a change. A change that no record dates has the
    `span` in which it came about, or else goes `by_file_time`. Runs that are told as one have a `span` too.
    """

    at: float | None
    kind: str
    text: Phrase
    ref: Ref
    accent: Accent = ""
    place: Place | None = None
    span: tuple[float | None, float | None] | None = None
    by_file_time: bool = False


def events_of(scope: Scope) -> list[Event]:
    """List a profile's events, newest first, and those with no date last."""
    makers = (_sessions, _files, _tasks, _jobs, _plugins)
    events = [event for make in makers for event in make(scope)]
    return sorted(events, key=lambda event: event.at or -1)[::-1]


def _sessions(scope: Scope) -> Iterator[Event]:
    shown_as_runs = {run.session_id for job in scope.profile.jobs for run in job.runs}
    for session in scope.profile.sessions:
        if session.id not in shown_as_runs:
            yield Event(session.began_at, "session", wording.of_session(session), Ref("session", session.id))


def _files(scope: Scope) -> Iterator[Event]:
    """Tell as one event the many files of a skill that changed at one time and by no known call, as in a commit."""
    together = defaultdict(list)
    for tracked in scope.profile.files():
        for event in _revisions(tracked, scope.profile.read_at):
            if tracked.skill and tracked.is_supporting and event.place is None:
                together[tracked.skill.path, tracked.skill.name, event.at, event.span].append(event)
            else:
                yield event
    for (path, name, _, _), events in together.items():
        if len(events) > _MOST_FILES_LISTED:
            yield replace(events[0], text=wording.of_skill_files(name, len(events)), ref=Ref("skill", path))
        else:
            yield from events


def _revisions(tracked: TrackedFile, read_at: float) -> Iterator[Event]:
    memories = _memory_phrases(tracked.file) if tracked.kind is FileKind.MEMORY else {}
    for index, revision in enumerate(tracked.file.revisions):
        if _is_worth_telling(revision, tracked):
            is_placed = revision.is_dated or revision.modified_at
            yield Event(
                at=time_to_list(revision, read_at),
                kind="cron" if tracked.kind is FileKind.JOB else tracked.kind,
                text=memories.get(index) or wording.of_revision(revision, tracked),
                ref=Ref("file", tracked.file.path, index),
                accent=_accent_of(revision, tracked),
                place=revision.place,
                span=None if is_placed else (revision.since, revision.at),
                by_file_time=not revision.is_dated and bool(revision.modified_at),
            )


def time_to_list(revision: Revision, read_at: float) -> float | None:
    """Find the time under which a revision belongs. The day on which we happened to look is not its date."""
    if revision.is_dated or revision.modified_at:
        return revision.moment
    if revision.since is None or revision.at is None:
        return None
    is_only_found = revision.at >= read_at or revision.between_snapshots
    return None if is_only_found and revision.at - revision.since > _LATELY else revision.at


def _accent_of(revision: Revision, tracked: TrackedFile) -> Accent:
    if revision.action is Action.CREATED and tracked.skill and not tracked.is_supporting:
        return "created"
    return "changed" if revision.is_change else ""


def _is_worth_telling(revision: Revision, tracked: TrackedFile) -> bool:
    if revision.action is Action.FIRST_SEEN:
        return not tracked.is_supporting and revision.modified_at is not None and tracked.kind in _WORTH_A_FILE_TIME
    if revision.action is Action.CREATED and tracked.kind is FileKind.JOB:
        return False  # told as its scheduling
    if revision.is_gone and tracked.skill and tracked.is_supporting:  # told once, of the skill
        return not any(main.is_gone and main.at == revision.at for main in tracked.skill.main.revisions)
    return revision.is_change or (revision.action is Action.UPDATED and not tracked.is_supporting)


def _memory_phrases(file: FileHistory) -> dict[int, Phrase]:
    deeds: dict[int, list[tuple[str, bool]]] = {}
    entries = entries_of(file.revisions)
    for entry in entries:
        deeds.setdefault(entry.appeared, []).append((entry.text, False))
    for entry in entries:
        if entry.vanished is not None and not entry.replaced_by:
            deeds.setdefault(entry.vanished, []).append((entry.text, True))
    return {
        index: wording.of_memory(file.revisions[index], *first, others=len(others))
        for index, (first, *others) in deeds.items()
        if file.revisions[index].is_change
    }


def _tasks(scope: Scope) -> Iterator[Event]:
    for board, task in scope.tasks:
        ref = Ref("task", task_key(board, task))
        yield Event(task.created_at, "task", wording.of_new_task(task), ref)
        for run in task.runs:
            at = run.ended_at or run.started_at
            yield Event(at, "task", wording.of_task_run(task, run), ref, "failed" if run.failed else "")


def _jobs(scope: Scope) -> Iterator[Event]:
    families, times = families_of_runs(scope.profile), own_times(scope.snapshot)
    for job in scope.profile.jobs:
        if job.created_at:
            yield Event(job.created_at, "cron", wording.of_new_job(job), Ref("job", job.id), place=job.created_in)
        tokens = [sum(session.token_count for session in families.get(run.session_id or "", [])) for run in job.runs]
        yield from _runs(job, tokens, times)
        if job.is_last_run_untraced:
            outcome = RunOutcome.FAILED if job.last_run_failed else RunOutcome.OK
            text = wording.of_job_run(job, outcome, 0, job.last_error)
            yield Event(job.last_run_at, "cron", text, Ref("job", job.id), "failed" if job.last_run_failed else "")


def _runs(job: Job, tokens: list[int], times: Times) -> Iterator[Event]:
    """Tell a day's long row of successes as one event, or a job that runs every few minutes would bury all else."""

    def day_of_success(position: int) -> object:
        run = job.runs[position]
        return run.succeeded and run.at and times.local(run.at).date()

    for day, group in groupby(range(len(job.runs)), day_of_success):
        positions = list(group)
        first, last = positions[0], positions[-1]
        if day and len(positions) > _MOST_RUNS_LISTED:
            text = wording.of_job_runs(job, len(positions), sum(tokens[first : last + 1]))
            span = job.runs[first].at, job.runs[last].at
            yield Event(job.runs[last].at, "cron", text, Ref("job", job.id, run=last), span=span)
            continue
        for position in positions:
            run = job.runs[position]
            text = wording.of_job_run(job, run.outcome, tokens[position], run.error)
            yield Event(run.at, "cron", text, Ref("job", job.id, run=position), "failed" if run.failed else "")


def _plugins(scope: Scope) -> Iterator[Event]:
    for plugin in scope.profile.plugins:
        if plugin.origin == "user" and plugin.modified_at:
            text = wording.of_plugin(plugin.key)
            yield Event(plugin.modified_at, "plugin", text, Ref("plugin", plugin.key), by_file_time=True)
