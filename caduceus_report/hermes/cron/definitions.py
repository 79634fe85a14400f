"""What a cron job is set to do, apart from its state."""

from typing import Any

from caduceus_report.fs.errors import Unreadable
from caduceus_report.fs.parsers import parse_json
from caduceus_report.hermes.elision import elided_address
from caduceus_report.hermes.io.records import Record
from caduceus_report.model import Cause, Why, plain
from caduceus_report.model.definition import Definition

_AS_WRITTEN = ("script", "monitor_script", "interpreter", "model", "provider", "workdir", "failure_deliver")
_ADDRESSES = ("monitor_url", "base_url")
DEFINING_KEYS = (
    *_AS_WRITTEN,
    *_ADDRESSES,
    *"name schedule schedule_display skill skills no_agent enabled_toolsets deliver origin prompt".split(),
)


def listed_jobs(text: str) -> list[Any]:
    """The items of a `jobs.json`, in any of the shapes that Hermes accepts."""
    content = parse_json(text)
    listed = content.get("jobs") if content and isinstance(content, dict) else content
    if isinstance(listed, dict):
        listed = [{"id": key, **item} if isinstance(item, dict) else item for key, item in listed.items()]
    if not isinstance(listed, list):
        raise Unreadable(Cause(Why.NO_JOB_LIST))
    return listed


def schedule_of(job: Record) -> str:
    """Give a job's schedule in the notation that Hermes takes. One written by hand may lack it."""
    schedule = job.quiet().record("schedule")
    interval = f"every {schedule.text('minutes')}m" if "minutes" in schedule else ""
    as_given = job.text("schedule_display") or schedule.text("display") or schedule.text("expr")
    return as_given or interval or schedule.text("run_at") or job.text("schedule")


def job_definition(job: Record) -> Definition:
    """Read a job's definition from an item of `jobs.json`, or from the `cronjob` tool's view of one."""
    origin = job.record("origin")
    skills = job.strings("skills") or job.strings("skill")
    return {
        **{name: [job.text(name).strip()] for name in _AS_WRITTEN},
        **{name: [elided_address(job.text(name))] for name in _ADDRESSES},
        "name": [job.text("name").strip() or job.text("prompt")[:50].strip() or "".join(skills[:1])],
        "schedule": [schedule_of(job)],
        "skills": skills,
        "no_agent": ["true"] if job.flag("no_agent") else [],
        "enabled_toolsets": job.strings("enabled_toolsets"),
        "deliver": [",".join(job.strings("deliver")) or "local"],
        "origin": [":".join(filter(None, map(origin.text, ("platform", "chat_id", "thread_id"))))],
        "prompt": [plain(job.text("prompt")).strip()],
    }
