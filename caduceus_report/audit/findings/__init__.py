"""What needs a look. A rule is a function from a profile to findings; add it to `RULES` and to `docs/findings.md`."""

from collections.abc import Callable, Iterator

from caduceus_report.audit.findings import history, upkeep, work
from caduceus_report.audit.findings.finding import Finding
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.severity import Severity

__all__ = ["RULES", "Finding", "Severity", "findings_of", "is_current"]

RULES: tuple[Callable[[Scope], Iterator[Finding]], ...] = (
    history.skill_changes,
    history.vanished_skills,
    history.soul_changes,
    history.lost_memories,
    history.full_memories,
    *work.RULES,
    upkeep.waiting_writes,
    upkeep.names_claimed_twice,
    upkeep.unconfigured_plugins,
    upkeep.exposed_secrets,
    upkeep.unreadable_sources,
)


def findings_of(scope: Scope) -> list[Finding]:
    """List a profile's findings: the worst first, and then the newest."""
    found = [] if scope.profile.is_removed else [finding for rule in RULES for finding in rule(scope)]
    return sorted(found, key=lambda finding: (-finding.severity, -(finding.at or scope.snapshot.taken_at)))


def is_current(finding: Finding, scope: Scope) -> bool:
    return finding.lasts or scope.is_recent(finding.at)
