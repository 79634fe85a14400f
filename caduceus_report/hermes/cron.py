"""Cron jobs. A run leaves up to four traces that share only the job's id, so they are joined by time."""

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field

from caduceus_report.hermes.context import Context
from caduceus_report.hermes.io.database import open_database
from caduceus_report.hermes.io.files import LARGEST_RECORDS, children, display, read_text, subfolders
from caduceus_report.hermes.io.parsing import parse_json
from caduceus_report.hermes.io.problems import SourceLog, Unreadable
from caduceus_report.hermes.io.records import Record, read_json_lines
from caduceus_report.hermes.io.times import Clock, stamp_in
from caduceus_report.hermes.sessions.reader import identities_in
from caduceus_report.model import Job, JobRun, RunOutcome, Session, Topic

_SAME_RUN = 120.0
_LONGEST_RUN = 24 * 3600.0
_EXECUTION_COLUMNS = ("job_id", "status", "claimed_at", "started_at", "finished_at", "error")
_OUTCOMES = {"completed": RunOutcome.OK, "failed": RunOutcome.FAILED}
_OUTCOMES |= dict.fromkeys(("claimed", "running"), RunOutcome.RUNNING)
_HEADER = re.compile(r"# Cron Job: (?P<name>.*?)(?P<failed> \(FAILED\))?\n(?:\n|\*\*.*\n?)*")
_STATUS = re.compile(r"^\*\*Status:\*\* *(.*)", re.M)
_ENDING = re.compile(r"^## (?:Response|Error)\n", re.M)


@dataclass
class Cron:
    jobs: list[Job] = field(default_factory=list)
    identities: set[str] = field(default_factory=set)


def read_cron(context: Context, sessions: list[Session]) -> Cron:
    cron, clock = Cron(), Clock(context.config.zone() or context.clock)
    by_job = defaultdict(list)
    for session in sessions:
        if session.job_id and session.parent_id is None:
            clock.learn(session.id, session.started_at)
            by_job[session.job_id].append(session)
    log = context.sources.open("Cron jobs", "cron/jobs.json", Topic.JOBS)
    jobs = _read_jobs(context, clock, cron.identities, log)
    executions, errors = _read_executions(context, clock), _read_audit(context)
    outputs = _read_outputs(context, clock, jobs)
    for job_id in sorted({*executions, *outputs, *by_job} - jobs.keys()):
        jobs[job_id] = Job(job_id, state="gone" if log.is_whole else "unknown", enabled=False)
    for job in jobs.values():
        job.title = job.title or next((name for name, _ in reversed(outputs[job.id])), "")
        job.runs = _joined(executions[job.id], [run for _, run in outputs[job.id]], by_job[job.id])
        _settle_outcomes(job, errors[job.id])
    cron.jobs = list(jobs.values())
    return cron


def _read_jobs(context: Context, clock: Clock, identities: set[str], log: SourceLog) -> dict[str, Job]:
    jobs: dict[str, Job] = {}
    with log.whole():
        content = parse_json(read_text(context.home / "cron" / "jobs.json", log, context.guard, LARGEST_RECORDS))
        listed = content.get("jobs") if content and isinstance(content, dict) else content
        if isinstance(listed, dict):
            listed = [{"id": key, **item} if isinstance(item, dict) else item for key, item in listed.items()]
        if not isinstance(listed, list):
            raise Unreadable("it has no list of jobs")
        for number, fields in enumerate(listed, 1):
            with log.item(item := f"job {number}"):
                record = Record.of(fields, item, log)
                clock.learn_from(record.text("last_run_at"))
                job = _job(record, f"job-{number}", clock)
                if job.id in jobs:
                    log.warn(item, "has the id of an earlier job, under which the runs of both are shown")
                    job.id += f" (job {number})"
                jobs[job.id] = job
                identities |= identities_in(Record(record.fields).record("origin"))
                log.found(job.created_at)
    return jobs


def _job(record: Record, fallback_id: str, clock: Clock) -> Job:
    schedule = Record(record.fields).record("schedule")
    described = record.text("schedule_display") or schedule.text("display") or schedule.text("expr")
    enabled = record.flag("enabled", default=True)
    return Job(
        id=record.text("id") or fallback_id,
        title=record.text("name"),
        prompt=record.text("prompt"),
        script=record.text("script"),
        schedule=described or _schedule_in_words(schedule) or record.text("schedule"),
        state=record.text("state") or ("scheduled" if enabled else "paused"),
        enabled=enabled,
        model=record.text("model"),
        skills=record.strings("skills") or record.strings("skill"),
        created_at=record.time("created_at", clock),
        next_run_at=record.time("next_run_at", clock),
        last_run_at=record.time("last_run_at", clock),
        last_status=record.text("last_status"),
        last_error=record.text("last_error"),
        delivery_error=record.text("last_delivery_error"),
    )


def _schedule_in_words(schedule: Record) -> str:
    if "minutes" in schedule:
        return f"every {schedule.text('minutes')} minutes"
    return f"once at {schedule.text('run_at')}" if "run_at" in schedule else ""


def _read_executions(context: Context, clock: Clock) -> dict[str, list[JobRun]]:
    log = context.sources.open("Cron executions", "cron/executions.db", Topic.JOBS)
    runs = defaultdict(list)
    with log.whole(), open_database(context.home / "cron" / "executions.db", log) as database:
        database.require(executions=("job_id", "status"))
        for row in database.rows("executions", _EXECUTION_COLUMNS):
            started_at = row.time("started_at", clock) or row.time("claimed_at", clock)
            clock.learn_from(row.text("finished_at"))
            outcome = _OUTCOMES.get(row.text("status"), RunOutcome.UNKNOWN)
            runs[row.text("job_id") or "(no job)"].append(
                JobRun(outcome, started_at, row.time("finished_at", clock), "", row.text("error"))
            )
            log.found(started_at)
    return runs


def _read_audit(context: Context) -> dict[str, list[tuple[float, str]]]:
    """When each agent run ended, and with which error."""
    log = context.sources.open("Cron usage log", "cron/usage_audit.jsonl", Topic.JOBS)
    endings = defaultdict(list)
    with log.whole():
        for record in read_json_lines(context.home / "cron" / "usage_audit.jsonl", log, context.guard):
            if at := record.time("ts"):
                endings[record.text("job_id")].append((at, record.text("error")))
                log.found(at)
    return endings


def _read_outputs(context: Context, clock: Clock, jobs: dict[str, Job]) -> dict[str, list[tuple[str, JobRun]]]:
    log = context.sources.open("Cron output", "cron/output/", Topic.JOBS)
    outputs = defaultdict(list)
    with log.whole():
        for folder in subfolders(context.home / "cron" / "output"):
            job_id = display(folder.name)
            with log.item(job_id):
                for path in (path for path in children(folder) if path.suffix == ".md"):
                    with log.item(display(job_id, path.name)):
                        name, run = parse_output(read_text(path, log, context.guard), jobs.get(job_id, Job("")).prompt)
                        run.ended_at = stamp_in(path.name, clock)
                        outputs[job_id].append((name, run))
                        log.found(run.ended_at)
    return outputs


def parse_output(text: str, prompt: str) -> tuple[str, JobRun]:
    """The job's name and the run. Only the header gives the outcome: a prompt can hold any heading."""
    if not (header := _HEADER.match(text)):
        return "", JobRun(output=text)
    body = text[header.end() :]
    if body.startswith("## Prompt"):
        prompt_at = body.find(f"{prompt.strip()}\n\n## ") if prompt.strip() else -1
        endings = list(_ENDING.finditer(body, prompt_at + len(prompt.strip()) if prompt_at >= 0 else 0))
        body = body[endings[0 if prompt_at >= 0 else -1].end() :] if endings else body
    body, status = body.strip(), match[1] if (match := _STATUS.search(header[0])) else ""
    if header["failed"] or "failed" in status or status.startswith("BLOCKED"):
        return header["name"], JobRun(
            RunOutcome.FAILED, error=body.removeprefix("```").removesuffix("```").strip() or status
        )
    is_silent = status.startswith("silent") or body == "[SILENT]"
    return header["name"], JobRun(RunOutcome.SILENT if is_silent else RunOutcome.OK, output=body)


def _joined(executions: list[JobRun], outputs: list[JobRun], sessions: list[Session]) -> list[JobRun]:
    unmatched = sorted((run for run in executions if run.ended_at), key=_end)
    runs = list(executions)
    for output in outputs:
        if run := _take_nearest(unmatched, _end(output)):
            run.output, run.error = output.output, run.error or output.error
            run.outcome = run.outcome if run.failed else output.outcome
        else:
            runs.append(output)
    # An output is named when its run ends, so each session takes the first run to end after it started.
    waiting = sorted(runs, key=_end)
    for session in sorted(sessions, key=lambda session: session.started_at or 0, reverse=True):
        started_at = session.started_at or 0
        index = bisect_left(waiting, started_at - 1, key=_end)
        if index < len(waiting) and _could_be_of(waiting[index], started_at):
            run = waiting.pop(index)
        else:
            runs.append(run := JobRun(ended_at=session.last_active_at))
        run.session_id, run.started_at = session.id, run.started_at or session.started_at
    return sorted(runs, key=lambda run: run.at or 0)


def _end(run: JobRun) -> float:
    return run.ended_at or (run.started_at or 0) + _SAME_RUN


def _take_nearest(runs: list[JobRun], at: float) -> JobRun | None:
    after = bisect_left(runs, at, key=_end)
    near = [i for i in (after - 1, after) if 0 <= i < len(runs) and abs(_end(runs[i]) - at) <= _SAME_RUN]
    return runs.pop(min(near, key=lambda i: abs(_end(runs[i]) - at))) if near else None


def _could_be_of(run: JobRun, session_start: float) -> bool:
    if run.started_at is None:
        return _end(run) - session_start <= _LONGEST_RUN
    return run.started_at - _SAME_RUN <= session_start


def _settle_outcomes(job: Job, endings: list[tuple[float, str]]) -> None:
    """A cron session ends as complete even when it failed, so its outcome has to come from elsewhere."""
    if job.last_run_at and job.last_status:
        endings = [*endings, (job.last_run_at, "" if job.last_status == "ok" else job.last_error or job.last_status)]
    unknown = sorted((run for run in job.runs if run.outcome is RunOutcome.UNKNOWN and run.session_id), key=_end)
    for at, error in endings:
        if run := _take_nearest(unknown, at):
            run.outcome, run.error = RunOutcome.FAILED if error else RunOutcome.OK, error
