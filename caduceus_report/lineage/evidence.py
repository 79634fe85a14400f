"""What the readers say about one file: what it held when, and who did what to it."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from enum import IntEnum
from operator import attrgetter

from caduceus_report.lineage.altered_text import could_be
from caduceus_report.lineage.edits import Edit, Gone, State
from caduceus_report.model import (
    Action,
    Actor,
    Attempt,
    Binary,
    Hint,
    Place,
    Proof,
    Rationale,
    Revision,
    Setback,
    Tool,
    plain,
)

BEFORE_ALL = -math.inf
NOW = math.inf  # the disk is the last word, whatever the clocks said
JUST_BEFORE = 1e-3
SAME_INSTANT = 2.0  # seconds by which two records of one event can differ
LONGEST_TURN = 3600.0  # up to 0.16 a call is stamped when its turn ends, which can be well after the file changed


class Fidelity(IntEnum):
    ALTERED = 0  # perhaps trimmed, expanded or masked
    TEXT = 1  # whole, but for its line endings
    BYTES = 2


@dataclass(slots=True)
class Witness:
    """At `at` the file held this. Where the moment is uncertain, it lies between `earliest` and `latest`.

    One that `is_tentative` may be out of date, and counts only where it agrees. `data` holds a binary's bytes.
    """

    at: float
    state: str | Binary | Gone
    proof: Proof
    fidelity: Fidelity = Fidelity.BYTES
    encoding: str = "utf-8"
    place: Place | None = None
    modified_at: float | None = None
    earliest: float | None = None
    latest: float | None = None
    as_shipped: bool = False
    is_tentative: bool = False
    executable: bool | None = None
    commit: str = ""
    data: bytes | None = None

    def fits(self, state: State, fidelity: Fidelity = Fidelity.TEXT) -> bool:
        """Whether it can be a sighting of `state`, which is itself known with `fidelity`."""
        if not isinstance(state, str) or not isinstance(self.state, str):
            return state == self.state
        if state == self.state or plain(state) == plain(self.state):
            return True
        if self.fidelity is Fidelity.ALTERED and could_be(self.state, state):
            return True
        return fidelity is Fidelity.ALTERED and could_be(state, self.state)

    def is_result_of(self, edit: Edit, base: State) -> bool:
        return any(self.fits(result.state) for result in edit.apply(base))


@dataclass(slots=True)
class Change:
    """Somebody did this to the file. With a `doubt` it may not have taken effect, and counts only if a text shows it.

    `before` and `after` are texts recorded together with the change itself. With `may_be_absent`, the record does
    not say whether the file existed.
    """

    at: float
    action: Action
    edit: Edit
    actor: Actor = Actor.AGENT
    tool: Tool | None = None
    place: Place | None = None
    rationale: Rationale | None = None
    keys: list[str] = field(default_factory=list)
    unattended: bool = False
    inferred: bool = False
    approved: bool = False
    is_dated: bool = True
    not_before: float = BEFORE_ALL
    may_be_absent: bool = False
    absorbed_into: str = ""
    hints: list[Hint] = field(default_factory=list)
    before: Witness | None = None
    after: Witness | None = None
    doubt: Setback | None = None

    @property
    def is_removal(self) -> bool:
        return self.action in (Action.DELETED, Action.ARCHIVED)

    def as_attempt(self, setback: Setback, error: str = "") -> Attempt:
        return Attempt(
            action=self.action,
            setback=setback,
            at=finite(self.at),
            actor=self.actor,
            place=self.place,
            error=error,
            rationale=self.rationale,
            fragments=self.edit.fragments(),
            keys=self.keys,
        )


@dataclass(slots=True)
class Clue:
    """A hint at a change. `writes` says that it very likely was one; `tool` and `actor` what it would have been.

    A rollback `rewinds_to` the time of a backup.
    """

    at: float
    hint: Hint
    writes: bool = False
    tool: Tool | None = None
    actor: Actor = Actor.UNKNOWN
    rewinds_to: float = BEFORE_ALL


@dataclass
class Evidence:
    """All that is known of one file.

    `shipped` is what Hermes last supplied. `guess` may be that, and counts only if a replay bears it out. `remembered`
    is the file's chain in the newest earlier snapshot, which was taken at `remembered_at`.
    """

    records: list[Witness | Change] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    clues: list[Clue] = field(default_factory=list)
    shipped: Witness | None = None
    guess: Witness | None = None
    remembered: list[Revision] = field(default_factory=list)
    remembered_at: float = BEFORE_ALL

    @property
    def changes(self) -> list[Change]:
        return [record for record in self.records if isinstance(record, Change)]

    @property
    def witnesses(self) -> list[Witness]:
        return [record for record in self.records if isinstance(record, Witness)]


def between(clues: list[Clue], start: float, end: float) -> list[Clue]:
    """Pick the clues of a period from those that are in the order of time."""
    at = attrgetter("at")
    return clues[bisect_left(clues, start, key=at) : bisect_right(clues, end, key=at)]


def finite(moment: float) -> float | None:
    """Give a time as the model holds it: `BEFORE_ALL` and `NOW` are no dates."""
    return moment if math.isfinite(moment) and moment >= 0 else None
