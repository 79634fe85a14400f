"""A review, and the things in it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from caduceus_report.audit.actions import AgentAction
from caduceus_report.audit.findings import Finding
from caduceus_report.audit.flags import Flag, Rule
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.severity import Severity
from caduceus_report.audit.timeline import time_to_list
from caduceus_report.lineage.diff import TextDiff, step
from caduceus_report.model import PendingWrite, Ref, Revision, Snapshot, TrackedFile
from caduceus_report.wording.phrases import Phrase
from caduceus_report.wording.review_rows import in_profile

_UPKEEP = frozenset(("vanished", "full", "duplicate", "pending", "unconfigured", "secret", "unreadable"))


class Basis(StrEnum):
    """What decides where a review begins."""

    MARK = "mark"
    SINCE = "since"
    WEEK = "week"
    LATEST = "latest"


class Period(NamedTuple):
    basis: Basis
    start: float


@dataclass(eq=False)
class Judged:
    """Something in a profile that the flag rules have judged."""

    scope: Scope
    flags: list[Flag]

    @property
    def at(self) -> float | None:
        raise NotImplementedError

    @property
    def known_at(self) -> float | None:
        """Its time, unless that is only when it was noticed."""
        return self.at

    @property
    def count(self) -> int:
        """How many changes, writes or actions it stands for."""
        return 1

    @property
    def standing_flags(self) -> list[Flag]:
        return [flag for flag in self.flags if not flag.is_undone]

    def reaches(self, severity: Severity) -> bool:
        return any(flag.severity >= severity for flag in self.standing_flags)

    @property
    def rank(self) -> int:
        """That of its most important flag; lower matters more."""
        return min((flag.rule.rank for flag in self.standing_flags), default=len(Rule))


@dataclass(eq=False)
class JudgedChange(Judged):
    """One revision of a file."""

    tracked: TrackedFile
    index: int

    @property
    def revision(self) -> Revision:
        return self.tracked.file.revisions[self.index]

    @property
    def at(self) -> float | None:
        return self.revision.moment

    @property
    def known_at(self) -> float | None:
        return time_to_list(self.revision, self.scope.profile.read_at)

    @property
    def ref(self) -> Ref:
        return Ref("file", self.tracked.file.path, self.index)

    @cached_property
    def diff(self) -> TextDiff | None:
        return step(self.tracked.file.revisions, self.index)


@dataclass(eq=False)
class WaitingWrite(Judged):
    """A write that waits for approval."""

    write: PendingWrite

    @property
    def at(self) -> float | None:
        return self.write.at


@dataclass(eq=False)
class RiskyActions(Judged):
    """What one session or one job did that is flagged, and ran with no person's approval."""

    actions: list[AgentAction]

    @cached_property
    def worst(self) -> AgentAction:
        """The one with the most important flag, and of several such the latest."""
        return min(reversed(self.actions), key=lambda action: min(flag.rule.rank for flag in action.flags))

    @property
    def at(self) -> float | None:
        return self.worst.at

    @property
    def count(self) -> int:
        return len(self.actions)


class ProfileFinding(NamedTuple):
    scope: Scope
    finding: Finding

    @property
    def text(self) -> Phrase:
        return in_profile(self.finding.text, self.scope.named_profile)

    def __str__(self) -> str:
        return str(replace(self.finding, text=self.text))


@dataclass(eq=False)
class Review:
    """What is new in a snapshot.

    `findings` are the new ones among `all_findings`.

    Three things are left out. `routine` is what an alert spares the user, since a job has done just that before.
    `passed_over` are the flagged changes from before the period that the user named. `undated` counts the other
    changes that nothing dates. `profile` is the one that was asked for, and `is_stored` says that an archive, if
    there is one, holds this very snapshot.
    """

    snapshot: Snapshot
    period: Period
    changes: list[JudgedChange] = field(default_factory=list)
    writes: list[WaitingWrite] = field(default_factory=list)
    actions: list[RiskyActions] = field(default_factory=list)
    routine: list[RiskyActions] = field(default_factory=list)
    findings: list[ProfileFinding] = field(default_factory=list)
    all_findings: list[ProfileFinding] = field(default_factory=list)
    passed_over: list[JudgedChange] = field(default_factory=list)
    undated: int = 0
    profile: str | None = None
    is_stored: bool = True

    def reaching(self, severity: Severity) -> list[Judged]:
        """List what has a flag of that severity or worse: the most important first, and then the newest."""
        found = (item for item in (*self.changes, *self.writes, *self.actions) if item.reaches(severity))
        return sorted(found, key=lambda item: (item.rank, -(item.at or 0)))

    def is_earlier(self, item: Judged) -> bool:
        """Tell whether it is a change from before the period, which is here only for its warning."""
        is_by_date = self.period.basis is not Basis.MARK and isinstance(item, JudgedChange)
        return is_by_date and item.at is not None and item.at < self.period.start

    @cached_property
    def flagged(self) -> list[Judged]:
        return sorted(self.reaching(Severity.WARNING), key=self.is_earlier)

    @cached_property
    def other_changes(self) -> list[JudgedChange]:
        return [change for change in self.changes if not change.reaches(Severity.WARNING)]

    @property
    def work(self) -> list[ProfileFinding]:
        return [found for found in self.findings if found.finding.rule not in _UPKEEP]

    @property
    def upkeep(self) -> list[ProfileFinding]:
        return [found for found in self.findings if found.finding.rule in _UPKEEP]

    @property
    def flagged_count(self) -> int:
        return sum(item.count for item in self.flagged)

    @property
    def change_count(self) -> int:
        return self.flagged_count + len(self.other_changes)

    @property
    def has_news(self) -> bool:
        """Whether it holds more than the old changes that stand in when there are no new ones."""
        return bool(self.flagged or self.findings or (self.changes and self.period.basis is not Basis.LATEST))


def by_file(changes: Iterable[JudgedChange]) -> list[list[JudgedChange]]:
    """Gather changes by their file, each file's in the order of its chain."""
    files: dict[int, list[JudgedChange]] = {}
    for change in changes:
        files.setdefault(id(change.tracked.file), []).append(change)
    return [sorted(own, key=lambda change: change.index) for own in files.values()]
