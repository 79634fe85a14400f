"""Which colour says what. A tone is the name of a CSS class; most things have none."""

from caduceus_report.audit.findings import Severity
from caduceus_report.model import Status

_STATUSES = {
    Status.CREATED: "sage",
    Status.PATCHED: "sage",
    Status.DRIFTED: "clay",
    Status.PATCHED_AND_DRIFTED: "clay",
}
_SEVERITIES = {Severity.FAULT: "failed", Severity.WARNING: "clay"}
_STATES = {
    **dict.fromkeys(("done", "running", "scheduled", "read", "added"), "sage"),
    **dict.fromkeys(("blocked", "paused", "partial", "changed"), "clay"),
    **dict.fromkeys(("error", "failed", "overdue", "stopped", "unreadable"), "failed"),
}


def of_status(status: Status) -> str:
    return _STATUSES.get(status, "soft")


def of_severity(severity: Severity) -> str:
    return _SEVERITIES.get(severity, "soft")


def of_state(state: str) -> str:
    """Give the tone for the state of a task, a job, a source, an attempt or a change."""
    return _STATES.get(state, "soft")
