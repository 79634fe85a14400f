"""Reads what runs leave in `cron/`, by job id: rows of executions, lines of usage and output files."""

from collections import defaultdict
from typing import NamedTuple

from caduceus_report.fs.files import children, display, subfolders
from caduceus_report.hermes.context import Context
from caduceus_report.hermes.cron.outputs import RunOutput, parse_output
from caduceus_report.hermes.io.clock import Clock, stamp_in
from caduceus_report.hermes.io.database import open_database
from caduceus_report.hermes.io.files import read_text
from caduceus_report.hermes.io.records import read_json_lines
from caduceus_report.model import Job, JobRun, RunOutcome, SourceKind, Topic

_EXECUTION_COLUMNS = ("job_id", "status", "claimed_at", "started_at", "finished_at", "error")
_OUTCOMES = {
    "claimed": RunOutcome.RUNNING,
    "running": RunOutcome.RUNNING,
    "completed": RunOutcome.OK,
    "failed": RunOutcome.FAILED,
}


class Ending(NamedTuple):
    """When a run ended. `error` is empty if it succeeded."""

    at: float
    error: str


def read_executions(context: Context, clock: Clock) -> dict[str, list[JobRun]]:
    log = context.sources.open(SourceKind.JOB_EXECUTIONS, "cron/executions.db", Topic.JOBS)
    runs = defaultdict(list)
    with log.whole(), open_database(context.home / "cron" / "executions.db", log) as database:
        database.require(executions=("job_id", "status"))
        for row in database.rows("executions", _EXECUTION_COLUMNS):
            started_at = row.time("started_at", clock) or row.time("claimed_at", clock)
            clock.learn_from(row.text("finished_at"))
            outcome = _OUTCOMES.get(row.text("status"), RunOutcome.UNKNOWN)
            run = JobRun(outcome, started_at, row.time("finished_at", clock), error=row.text("error"))
            runs[row.text("job_id") or "(no job)"].append(run)
            log.found(started_at)
    return runs


def read_endings(context: Context) -> dict[str, list[Ending]]:
    log = context.sources.open(SourceKind.JOB_USAGE, "cron/usage_audit.jsonl", Topic.JOBS)
    endings = defaultdict(list)
    with log.whole():
        for record in read_json_lines(context.home / "cron" / "usage_audit.jsonl", log, context.guard):
            if at := record.time("ts"):
                endings[record.text("job_id")].append(Ending(at, record.text("error")))
                log.found(at)
    return endings


def read_outputs(context: Context, clock: Clock, jobs: dict[str, Job]) -> dict[str, list[RunOutput]]:
    log = context.sources.open(SourceKind.JOB_OUTPUT, "cron/output/", Topic.JOBS)
    outputs = defaultdict(list)
    with log.whole():
        for folder in subfolders(context.home / "cron" / "output"):
            job_id = display(folder.name)
            prompt = jobs[job_id].prompt if job_id in jobs else ""
            with log.item(job_id):
                for path in (path for path in children(folder) if path.suffix == ".md"):
                    with log.item(display(job_id, path.name)):
                        output = parse_output(read_text(path, log, context.guard), prompt)
                        output.run.ended_at = stamp_in(path.name, clock)
                        outputs[job_id].append(output)
                        log.found(output.run.ended_at)
    return outputs
