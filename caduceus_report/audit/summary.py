"""The few lines of Markdown that go into the ticket itself."""

from caduceus_report.audit import words
from caduceus_report.audit.findings import findings_of
from caduceus_report.audit.refs import as_text
from caduceus_report.audit.scope import scopes
from caduceus_report.audit.times import Times, zone_named
from caduceus_report.model import Outcome, Snapshot, Transcript, counted, one_line, revision_label

MOST_LINES = 15


def tool_errors(transcript: Transcript) -> list[str]:
    failed = (call for message in transcript.messages for call in message.calls if call.outcome is Outcome.FAILED)
    return [f"{_code(call.name)} in {_code(transcript.id)}: {_code(call.result or '')}" for call in failed]


def summary_of(cut: Snapshot, failed_calls: list[str]) -> str:
    times = Times(zone_named(cut.timezone), cut.taken_at)
    first = cut.profiles[0]
    models = sorted({session.model for profile in cut.profiles for session in profile.sessions if session.model})
    configured = first.settings.get("model.default") or first.settings.get("model")
    facts = {
        "Versions": ", ".join(
            f"{name} {version}" for name, version in ({"Hermes": "unknown"} | first.versions).items()
        ),
        "System": cut.system,
        "Model": ", ".join(map(_code, models or filter(None, [configured]))) or "unknown",
        "Snapshot": f"{times.full(cut.taken_at)}, by {cut.generator}" + ", of invented data" * cut.is_demo,
        "Holds": "; ".join(cut.ticket.asked_for if cut.ticket else []),
    }
    changes = [
        f"{_code(skill.folder_name)} {revision_label(index)}, {times.of(revision)}: {words.deed(revision)}"
        for profile in cut.profiles
        for skill in profile.skills
        for index, revision in reversed(list(enumerate(skill.main.revisions)))
        if revision.is_change
    ]
    findings = [_code(as_text(finding.text)) for scope in scopes(cut) for finding in findings_of(scope)]
    sections = [
        "## Hermes report\n\n" + "\n".join(f"- **{name}:** {value}" for name, value in facts.items()),
        _section("Errors", _errors(cut) + failed_calls) or "### Errors\n\nNone in what is attached.",
        _section("Needs a look", findings),
        _section("Changes to skills", changes),
        "Unzip the attachment and open `index.html` for the rest.",
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _errors(cut: Snapshot) -> list[str]:
    errors = [
        f"Task {_code(task.id)} {words.outcome(run.outcome)}: {_code(run.error)}"
        for board in cut.boards
        for task in board.tasks
        for run in reversed(task.runs)
        if run.failed
    ]
    for profile in cut.profiles:
        for job in profile.jobs:
            failures = [run.error for run in reversed(job.runs) if run.failed] or filter(None, [job.last_error])
            errors += [f"Job {_code(job.id)} failed: {_code(error)}" for error in failures]
        errors += [
            f"A call on {_code(f.path)}: {_code(a.error)}" for f in profile.files() for a in f.attempts if a.error
        ]
    return errors


def _section(title: str, lines: list[str]) -> str:
    lines = list(dict.fromkeys(lines))
    more = [f"and {counted(len(lines) - MOST_LINES, 'more line')}"] if len(lines) > MOST_LINES else []
    return f"### {title}\n\n" + "\n".join(f"- {line}" for line in lines[:MOST_LINES] + more) if lines else ""


def _code(text: str) -> str:
    """Text from the home is never let loose as Markdown, where it could load an image or mention somebody."""
    return "`" + (one_line(text, 200).replace("`", "'") or " ") + "`"
