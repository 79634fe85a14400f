"""Which snapshots a policy keeps, and why."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from caduceus_report.store.archive import SnapshotName


class Reason(StrEnum):
    NEWEST = "newest"
    NO_POLICY = "no-policy"
    DAILY = "daily"
    WEEKLY = "weekly"
    MONTHLY = "monthly"
    DAMAGED = "damaged"


_PERIODS: dict[Reason, Callable[[date], Hashable]] = {
    Reason.DAILY: lambda day: day,
    Reason.WEEKLY: lambda day: day.isocalendar()[:2],
    Reason.MONTHLY: lambda day: (day.year, day.month),
}


@dataclass(frozen=True)
class Policy:
    """How many snapshots to keep.

    Periods without a snapshot are not counted: after months away, a policy still keeps its full number.
    """

    daily: int = 0
    weekly: int = 0
    monthly: int = 0

    def __bool__(self) -> bool:
        return bool(self.daily or self.weekly or self.monthly)


def reasons_to_keep(entries: list[SnapshotName], policy: Policy) -> dict[SnapshotName, list[Reason]]:
    """Say why each snapshot is kept. An entry with no reason goes. The last of each period stands for it."""
    reasons = {entry: [] if policy else [Reason.NO_POLICY] for entry in entries}
    if entries:
        reasons[entries[-1]].insert(0, Reason.NEWEST)
    for name, period_of in _PERIODS.items():
        last_of_period = {period_of(entry.day): entry for entry in entries}
        for entry in sorted(last_of_period.values(), reverse=True)[: getattr(policy, name)]:
            reasons[entry].append(name)
    return reasons
