"""What needs a look. A rule is a function from a profile to findings; add it to `RULES` and to `docs/findings.md`."""

from collections.abc import Callable, Iterable, Iterator

from caduceus_report.audit.findings import history, jobs, spending, tasks, upkeep
from caduceus_report.audit.findings.finding import Finding
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.severity import Severity

__all__ = ["RULES", "Finding", "Severity", "findings_beside_changes", "findings_of", "is_current"]

_Finder = Callable[[Scope], Iterator[Finding]]

_ONLY_OF_CHANGES: tuple[_Finder, ...] = (history.skill_changes, history.soul_changes, history.lost_memories)
RULES: tuple[_Finder, ...] = (
    *_ONLY_OF_CHANGES,
    history.vanished_skills,
    history.full_memories,
    tasks.troubled_tasks,
    jobs.failing_jobs,
    jobs.stopped_jobs,
    spending.spending_spikes,
    upkeep.waiting_writes,
    upkeep.names_claimed_twice,
    upkeep.unconfigured_plugins,
    upkeep.exposed_secrets,
    upkeep.unreadable_sources,
)


def findings_of(scope: Scope) -> list[Finding]:
    """List a profile's findings: the worst first, and then the newest."""
    return _found_by(RULES, scope)


def findings_beside_changes(scope: Scope) -> list[Finding]:
    """List them without those that only say who changed a file."""
    rules = (rule for rule in RULES if rule not in _ONLY_OF_CHANGES)
    return [finding for finding in _found_by(rules, scope) if not finding.is_change]


def _found_by(rules: Iterable[_Finder], scope: Scope) -> list[Finding]:
    if scope.profile.is_removed:
        return [history.removal_of_profile(scope)]
    found = [finding for rule in rules for finding in rule(scope)]
    return sorted(found, key=lambda finding: (-finding.severity, -(finding.at or scope.snapshot.taken_at)))


def is_current(finding: Finding, scope: Scope) -> bool:
    return finding.lasts or scope.is_recent(finding.at)
