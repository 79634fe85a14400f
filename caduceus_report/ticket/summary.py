"""The few lines of Markdown that go into the ticket itself."""

from collections.abc import Iterator
from contextlib import suppress
from zoneinfo import ZoneInfo

import msgspec

from caduceus_report.model import Component, Outcome, Profile, Snapshot, Task, Transcript, one_line, revision_label
from caduceus_report.wording import problems, setup, tickets, words
from caduceus_report.wording.times import Times

MOST_LINES = 15
_LONGEST_QUOTE = 200


def tool_errors(transcript: Transcript) -> list[str]:
    failed = (call for message in transcript.messages for call in message.calls if call.outcome is Outcome.FAILED)
    return [
        f"{_code(call.name)} failed in session {_code(transcript.id)}{_quoted(_complaint(call.result or ''))}"
        for call in failed
    ]


def _complaint(result: str) -> str:
    """Most results are JSON, of which only the error is worth reading."""
    with suppress(msgspec.DecodeError, RecursionError):
        fields = msgspec.json.decode(result, type=dict[str, object])
        return str(fields.get("error") or fields.get("output") or result)
    return result


def summary_of(cut: Snapshot, failed_calls: list[str], zone: ZoneInfo) -> str:
    times = Times(zone, cut.taken_at)
    errors = [
        *(error for board in cut.boards for task in board.tasks for error in _task_errors(task)),
        *(error for profile in cut.profiles for error in _profile_errors(profile)),
        *failed_calls,
    ]
    sources = [*cut.sources, *(source for profile in cut.profiles for source in profile.sources)]
    sections = [
        "## Hermes report\n\n" + "\n".join(f"- **{name}:** {value}" for name, value in _facts(cut, times).items()),
        _section("Errors", errors) or "### Errors\n\nNone in what is attached.",
        _section("Changes to skills, newest first", _changes(cut, times)),
        _section("Could not be read in full", [_code(problems.source_place(s)) for s in sources if s.is_faulty]),
        "Unzip the attachment and open `index.html` for the rest.",
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _facts(cut: Snapshot, times: Times) -> dict[str, str]:
    settings = cut.profiles[0].settings
    versions = {Component.HERMES: "unknown"} | cut.profiles[0].versions
    used = sorted({session.model for profile in cut.profiles for session in profile.sessions if session.model})
    models = used or filter(None, [settings.get("model.default") or settings.get("model")])
    provider = f" (provider {_code(settings['model.provider'])})" if "model.provider" in settings else ""
    return {
        "Versions": ", ".join(f"{setup.component(name)} {version}" for name, version in versions.items()),
        "System": cut.system or "unknown",
        "Model": (", ".join(map(_code, models)) or "unknown") + provider,
        "Snapshot": f"{times.full(cut.taken_at)}, by {cut.generator}" + (", of invented data" if cut.is_demo else ""),
        "Holds": ", ".join(map(_code, map(tickets.choice, cut.ticket.asked_for if cut.ticket else []))),
    }


def _task_errors(task: Task) -> list[str]:
    failures = [(words.outcome(run.outcome), run.error) for run in reversed(task.runs) if run.failed]
    if task.last_error and not failures:
        failures = [("failed", task.last_error)]
    return [f"Task {_named(task.id, task.title)} {outcome}{_quoted(error)}" for outcome, error in failures]


def _profile_errors(profile: Profile) -> Iterator[str]:
    for job in profile.jobs:
        for error in [run.error for run in reversed(job.runs) if run.failed] or filter(None, [job.last_error]):
            yield f"Job {_named(job.id, job.title)} failed{_quoted(error)}"
        if job.delivery_error:
            yield f"Job {_named(job.id, job.title)} could not deliver its result{_quoted(job.delivery_error)}"
    for plugin in profile.plugins:
        if plugin.is_unconfigured:
            yield f"Plugin {_code(plugin.key)} is on, but .env lacks {_code(', '.join(plugin.missing_keys))}"
    for file, *_ in profile.files():
        for error in filter(None, (attempt.error for attempt in reversed(file.attempts))):
            yield f"A change to {_code(file.path)} failed{_quoted(error)}"


def _changes(cut: Snapshot, times: Times) -> list[str]:
    changes = [
        (
            revision.moment or 0,
            index,
            f"{times.of(revision)}, {_code(skill.folder_name)} {_code(revision_label(index))}: {words.deed(revision)}",
        )
        for profile in cut.profiles
        for skill in profile.skills
        for index, revision in enumerate(skill.main.revisions)
        if revision.is_change
    ]
    return [line for *_, line in sorted(changes, reverse=True)]


def _section(title: str, lines: list[str]) -> str:
    lines = list(dict.fromkeys(lines))
    more = [f"and {len(lines) - MOST_LINES:,} more"] if len(lines) > MOST_LINES else []
    return f"### {title}\n\n" + "\n".join(f"- {line}" for line in lines[:MOST_LINES] + more) if lines else ""


def _named(identifier: str, title: str) -> str:
    return f"{_code(title)} ({_code(identifier)})" if title else _code(identifier)


def _quoted(error: str) -> str:
    """Its first paragraph, for the rest is mostly advice to the model; but a traceback's last line."""
    error = error.strip()
    gist = error.rpartition("\n")[2] if "Traceback (most recent call last)" in error else error.partition("\n\n")[0]
    return f": {_code(gist)}" if gist else ""


def _code(text: str) -> str:
    """Text from the home is never let loose as Markdown, where it could load an image or mention somebody."""
    return "`" + (one_line(text, _LONGEST_QUOTE).replace("`", "'") or " ") + "`"
