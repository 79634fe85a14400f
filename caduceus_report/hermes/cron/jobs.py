"""Reads every job, from `cron/jobs.json` or from the runs that outlived it."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from caduceus_report.hermes.context import Context
from caduceus_report.hermes.cron.definitions import listed_jobs, schedule_of
from caduceus_report.hermes.cron.runs import (
    add_remembered_failure,
    joined_runs,
    mark_cut_off,
    mark_unanswered,
    settle_outcomes,
)
from caduceus_report.hermes.cron.traces import Ending, read_endings, read_executions, read_outputs
from caduceus_report.hermes.io.clock import Clock
from caduceus_report.hermes.io.files import LARGEST_RECORDS, read_text
from caduceus_report.hermes.io.records import Record
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.hermes.sessions.reader import identities_in
from caduceus_report.model import Cause, Item, Job, JobState, JobStatus, Session, SourceKind, Topic, Unit, Why


@dataclass
class Cron:
    """A profile's jobs. `identities` are the people and chats that the jobs came from."""

    jobs: list[Job]
    identities: set[str]


def read_cron(context: Context, sessions: list[Session]) -> Cron:
    clock = Clock(context.config.zone() or context.clock)
    by_job = defaultdict(list)
    for session in sessions:
        if session.job_id and session.parent_id is None:
            clock.learn(session.id, session.started_at)
            by_job[session.job_id].append(session)
    log = context.sources.open(SourceKind.JOBS, "cron/jobs.json", Topic.JOBS)
    jobs: dict[str, Job] = {}
    failures: dict[str, Ending] = {}
    identities: set[str] = set()
    for job, record in _read_list(context, clock, log):
        jobs[job.id] = job
        identities |= identities_in(record.quiet().record("origin"))
        if at := (failure := record.record("last_failure")).time("at", clock):
            failures[job.id] = Ending(at, failure.text("detail"))
    executions = read_executions(context, clock)
    endings = read_endings(context)
    outputs = read_outputs(context, clock, jobs)
    for job_id in sorted({*executions, *outputs, *by_job} - jobs.keys()):
        jobs[job_id] = Job(job_id, state=JobState.GONE if log.is_whole else JobState.UNKNOWN, enabled=False)
    for job in jobs.values():
        job.title = job.title or next((output.job_name for output in reversed(outputs[job.id])), "")
        job.runs = joined_runs(executions[job.id], [output.run for output in outputs[job.id]], by_job[job.id])
        mark_cut_off(job, context.now)
        settle_outcomes(job, endings[job.id])
        if job.id in failures:
            add_remembered_failure(job, failures[job.id])
        mark_unanswered(job, by_job[job.id])
        job.lacks_script = _is_missing(context.home, job.script_path)
    return Cron(list(jobs.values()), identities)


def _read_list(context: Context, clock: Clock, log: SourceLog) -> list[tuple[Job, Record]]:
    jobs: dict[str, tuple[Job, Record]] = {}
    with log.whole():
        listed = listed_jobs(read_text(context.home / "cron" / "jobs.json", log, context.guard, LARGEST_RECORDS))
        for number, fields in enumerate(listed, 1):
            with log.item(item := Item("", Unit.JOB, str(number))):
                record = Record.of(fields, item, log)
                clock.learn_from(record.text("last_run_at"))
                job = _job(record, f"job-{number}", clock)
                if job.id in jobs:
                    log.warn(item, Cause(Why.REPEATED_JOB_ID))
                    job.id += f" (job {number})"
                jobs[job.id] = job, record
                log.found(job.created_at)
    return list(jobs.values())


def _job(record: Record, fallback_id: str, clock: Clock) -> Job:
    schedule = record.quiet().record("schedule")
    enabled = record.flag("enabled", default=True)
    repeat, paused_reason = record.quiet().record("repeat"), record.text("paused_reason")
    return Job(
        id=record.text("id") or fallback_id,
        title=record.text("name"),
        prompt=record.text("prompt"),
        script=record.text("script"),
        schedule=schedule_of(record),
        state=JobState(record.text("state") or ("scheduled" if enabled else "paused")),
        enabled=enabled,
        model=record.text("model"),
        skills=record.strings("skills") or record.strings("skill"),
        created_at=record.time("created_at", clock),
        next_run_at=record.time("next_run_at", clock),
        last_run_at=record.time("last_run_at", clock),
        last_status=JobStatus(record.text("last_status")),
        last_error=record.text("last_error"),
        delivery_error=record.text("last_delivery_error"),
        deliver=", ".join(record.strings("deliver")),
        run_count=repeat.count("completed"),
        is_endless=schedule.text("kind") in ("cron", "interval") and not repeat.count("times"),
        paused_reason=paused_reason,
        paused_by_hermes=paused_reason.lower().startswith(("auto-paused", "auto-disabled")),
        start_error=_start_error(record, clock),
    )


def _start_error(record: Record, clock: Clock) -> str:
    """Tell why the job could not be started, unless it has run since."""
    error = record.record("last_fire_error")
    failed_at, ran_at = error.time("at", clock), record.quiet().time("last_run_at", clock)
    return "" if failed_at and ran_at and failed_at < ran_at else error.text("detail")


def _is_missing(home: Path, script_path: str) -> bool:
    """Whether a job's script is absent, and not merely unreadable."""
    try:
        (home / script_path).stat()
    except (FileNotFoundError, NotADirectoryError):
        return bool(script_path)
    except (OSError, ValueError):
        pass
    return False
