"""Reads a run's output file: the job's name, how the run ended, and its response or error."""

import re
from typing import NamedTuple

from caduceus_report.model import JobRun, RunOutcome

_HEADER = re.compile(r"# Cron Job: (?P<name>.*?)(?P<failed> \(FAILED\))?\n(?:\n|\*\*.*\n?)*")
_STATUS = re.compile(r"^\*\*Status:\*\* *(.*)", re.M)
_PROMPT_LENGTH = re.compile(r"\*\*Prompt Characters:\*\* (\d{1,9})\n\Z")
_PROMPT_HEADING = "## Prompt\n\n"
_COUNTED_RESPONSE = re.compile(r"\n\*\*Response Characters:\*\* (\d{1,9})\n## Response\n\n")
_RESPONSE, _ERROR = "\n## Response\n", "\n## Error\n"
_DECLARED_FAILURE = "[CRON_FAILURE]"
_NO_ANSWER = "(No response generated)"
_SKIPPED_BY_GATE = "Script gate returned"
_SILENT_OPENING = re.compile(r"\[(?:SILENT|静默|沉默)\]", re.I)
_SILENT_LINE = re.compile(r"[\W_]*(?:SILENT|NO[_ ]REPLY|静默|沉默)[\W_]*", re.I)


class RunOutput(NamedTuple):
    job_name: str
    run: JobRun


def parse_output(text: str, prompt: str) -> RunOutput:
    """Read an output of the job with this `prompt`.

    A prompt or a response can hold any heading, so none tells the outcome.
    """
    if not (header := _HEADER.match(text)):
        return RunOutput("", JobRun(output=text))
    status = match[1] if (match := _STATUS.search(header[0])) else ""
    body = text[header.end() :]
    is_bare_error = "**" not in header[0] and body.startswith("Error:")
    failed = bool(header["failed"]) or is_bare_error or "failed" in status or status.lower().startswith("blocked")
    if body.startswith(_PROMPT_HEADING):
        counted = _counted_response(header[0], body)
        body = _under(_ERROR if failed else _RESPONSE, body, prompt.strip()) if counted is None else counted
    body = body.strip()
    if failed:
        error = body.removeprefix("```").removesuffix("```").strip() or status
        return RunOutput(header["name"], JobRun(RunOutcome.FAILED, error=error))
    return RunOutput(header["name"], _run_that_answered(body, status))


def _counted_response(header: str, body: str) -> str | None:
    """Go by the lengths that Hermes 0.22 notes. They fail where an export has redacted the text."""
    if not (length := _PROMPT_LENGTH.search(header)):
        return None
    for heading in _COUNTED_RESPONSE.finditer(body):
        is_after_prompt = 0 <= heading.start() - len(_PROMPT_HEADING) - int(length[1]) <= 2
        if is_after_prompt or 0 <= len(body) - heading.end() - int(heading[1]) <= 2:
            return body[heading.end() :]
    return None


def _under(heading: str, body: str, prompt: str) -> str:
    """Take the first such heading after the job's prompt, or failing that the last."""
    prompt_at = body.find(f"{prompt}\n{heading}") if prompt else -1
    heading_at = prompt_at + len(prompt) + 1 if prompt_at >= 0 else body.rfind(heading)
    return body[heading_at + len(heading) :] if heading_at >= 0 else body


def _run_that_answered(response: str, status: str) -> JobRun:
    first, _, rest = response.partition("\n")
    if first.rstrip() == _DECLARED_FAILURE:
        return JobRun(RunOutcome.FAILED, error=rest.strip() or first)
    if response == _NO_ANSWER:
        return JobRun(RunOutcome.NO_ANSWER)
    is_silent = (
        status.startswith(("silent", "no_change"))
        or response.startswith(_SKIPPED_BY_GATE)
        or _SILENT_OPENING.match(response)
        or any(map(_SILENT_LINE.fullmatch, (first, response.rpartition("\n")[2])))
    )
    return JobRun(RunOutcome.SILENT if is_silent else RunOutcome.OK, output=response)
