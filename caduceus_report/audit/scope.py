"""One profile within its snapshot: what every view of it starts from."""

from dataclasses import dataclass
from functools import cached_property

from caduceus_report.model import (
    Board,
    Profile,
    Snapshot,
    Source,
    SourceKind,
    SourceState,
    Task,
    Topic,
)
from caduceus_report.wording.times import WEEK


@dataclass(frozen=True)
class Scope:
    snapshot: Snapshot
    profile: Profile

    @property
    def is_first(self) -> bool:
        return self.profile is self.snapshot.profiles[0]

    @property
    def named_profile(self) -> str:
        """The profile's name, for a text that covers several; the first profile goes without saying."""
        return "" if self.is_first else self.profile.name

    @cached_property
    def tasks(self) -> list[tuple[Board, Task]]:
        """List this profile's tasks.

        Boards are shared. The first profile shows every task, any other those assigned to it.
        """
        every = ((board, task) for board in self.snapshot.boards for task in board.tasks)
        return [(board, task) for board, task in every if self.is_first or task.assignee == self.profile.name]

    @cached_property
    def session_names(self) -> dict[str, str]:
        return {session.id: session.name for session in self.profile.sessions}

    @property
    def sources(self) -> list[Source]:
        return self.profile.sources + (self.snapshot.sources if self.is_first else [])

    def faults(self, *topics: Topic) -> list[Source]:
        return [source for source in self.sources if source.is_faulty and source.topic in topics]

    @property
    def lacks_sessions(self) -> bool:
        """Whether the home holds no record of sessions at all, as a backup may, which is not a record of none."""
        states = {source.state for source in self.profile.sources if source.kind is SourceKind.SESSIONS}
        return states == {SourceState.ABSENT} and not self.profile.live_sessions

    def is_unknown(self, count: int, *topics: Topic) -> bool:
        """Whether a count of nothing may only mean that its source is absent or could not be read."""
        return not count and (bool(self.faults(*topics)) or (Topic.SESSIONS in topics and self.lacks_sessions))

    def is_recent(self, at: float | None) -> bool:
        return at is not None and at >= self.snapshot.taken_at - WEEK


def scopes(snapshot: Snapshot) -> list[Scope]:
    return [Scope(snapshot, profile) for profile in snapshot.profiles]
