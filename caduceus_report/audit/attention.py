"""What the Overview puts first: at most ten rows, on any home."""

from dataclasses import dataclass

from caduceus_report.audit.findings import Finding, findings_beside_changes, is_current
from caduceus_report.audit.review import JudgedChange, Review
from caduceus_report.audit.review.items import Judged
from caduceus_report.audit.scope import Scope, scopes
from caduceus_report.audit.severity import Severity

MOST_ROWS = 10
_ROWS_KEPT_FOR_FLAGS = 4


@dataclass(frozen=True)
class Attention:
    """The rows, in order. What has no room is counted, and `other_changes` are one row."""

    faults: list[Finding]
    flagged: list[Judged]
    more_flagged: int
    lesser: list[Finding]
    more_findings: int
    other_changes: list[JudgedChange]


def standing_findings(scope: Scope) -> list[Finding]:
    """List what needs a look now. Who changed which file is left to the review."""
    return [finding for finding in findings_beside_changes(scope) if is_current(finding, scope)]


def attention_of(scope: Scope, findings: list[Finding], review: Review) -> Attention:
    """Share the rows out. The first profile shows the changes of all, as the review does."""

    def is_shown(item: Judged) -> bool:
        return scope.is_first or item.scope.profile is scope.profile

    flagged = list(filter(is_shown, review.flagged))
    others = list(filter(is_shown, review.other_changes))
    faults = [finding for finding in findings if finding.severity is Severity.FAULT]
    room = MOST_ROWS - bool(others)
    if len(findings) + len(flagged) > room:
        room -= 1  # for the row that counts the rest
    shown_faults = faults[: room - min(len(flagged), _ROWS_KEPT_FOR_FLAGS)]
    shown_flagged = flagged[: room - len(shown_faults)]
    lesser = findings[len(faults) :][: room - len(shown_faults) - len(shown_flagged)]
    more_findings = len(findings) - len(shown_faults) - len(lesser)
    more_flagged = sum(item.count for item in flagged[len(shown_flagged) :])
    return Attention(shown_faults, shown_flagged, more_flagged, lesser, more_findings, others)


def other_profiles(scope: Scope) -> dict[str, int]:
    """Count, for the first profile's Overview, the findings of each other profile that has some."""
    counts = {
        other.profile.name: len(standing_findings(other)) for other in scopes(scope.snapshot)[1:] if scope.is_first
    }
    return {name: count for name, count in counts.items() if count}
