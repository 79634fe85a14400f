"""Noticing that a restore or a clone gave a home's files one time, which then dates nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from caduceus_report.lineage.evidence import BEFORE_ALL, LONGEST_TURN
from caduceus_report.model import Profile

_LONGEST_RESTORE = 600.0
_FEWEST_FILES = 5


@dataclass
class FileTimes:
    """Which file times can be trusted. Times up to `reset_until` are those of a restore."""

    reset_until: float = BEFORE_ALL

    def look_for_reset(self, times: Sequence[float], first_record: float) -> bool:
        """Most files have the oldest of these times, although the home was in use well before it."""
        oldest = min(times, default=BEFORE_ALL)
        together = [time for time in times if time <= oldest + _LONGEST_RESTORE]
        is_reset = first_record < oldest - LONGEST_TURN and len(together) >= max(_FEWEST_FILES, len(times) / 2)
        if is_reset:
            self.reset_until = oldest + _LONGEST_RESTORE
        return is_reset

    def trusted(self, time: float | None) -> float | None:
        return time if time and not self.reset_until - 2 * _LONGEST_RESTORE <= time <= self.reset_until else None

    def forget_reset(self, profile: Profile) -> None:
        for file, *_ in profile.files():
            file.modified_at = self.trusted(file.modified_at)
            for revision in file.revisions:
                revision.modified_at = self.trusted(revision.modified_at)
        for plugin in profile.plugins:
            plugin.modified_at = self.trusted(plugin.modified_at)
