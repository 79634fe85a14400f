"""What runs leave in `cron/`: rows of executions, lines of usage and output files. Each is listed by job id."""

import re
from collections import defaultdict
from typing import NamedTuple

from caduceus_report.fs.files import children, display, subfolders
from caduceus_report.hermes.context import Context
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
_HEADER = re.compile(r"# Cron Job: (?P<name>.*?)(?P<failed> \(FAILED\))?\n(?:\n|\*\*.*\n?)*")
_STATUS = re.compile(r"^\*\*Status:\*\* *(.*)", re.M)
_ENDING = re.compile(r"^## (?:Response|Error)\n", re.M)


class Ending(NamedTuple):
    """When a run ended. `error` is empty if it succeeded."""

    at: float
    error: str


class Output(NamedTuple):
    job_name: str
    run: JobRun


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


def read_outputs(context: Context, clock: Clock, jobs: dict[str, Job]) -> dict[str, list[Output]]:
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


def parse_output(text: str, prompt: str) -> Output:
    """Only the header gives the outcome: a prompt can hold any heading."""
    if not (header := _HEADER.match(text)):
        return Output("", JobRun(output=text))
    body = _after_prompt(text[header.end() :], prompt.strip()).strip()
    status = match[1] if (match := _STATUS.search(header[0])) else ""
    if header["failed"] or "failed" in status or status.startswith("BLOCKED"):
        error = body.removeprefix("```").removesuffix("```").strip() or status
        return Output(header["name"], JobRun(RunOutcome.FAILED, error=error))
    is_silent = status.startswith("silent") or body == "[SILENT]"
    return Output(header["name"], JobRun(RunOutcome.SILENT if is_silent else RunOutcome.OK, output=body))


def _after_prompt(body: str, prompt: str) -> str:
    """The response or the error: under the first such heading after the job's prompt, or failing that the last."""
    if not body.startswith("## Prompt"):
        return body
    prompt_at = body.find(f"{prompt}\n\n## ") if prompt else -1
    if prompt_at >= 0:
        heading = _ENDING.search(body, prompt_at + len(prompt))
    else:
        heading = max(_ENDING.finditer(body), key=re.Match.end, default=None)
    return body[heading.end() :] if heading else body
