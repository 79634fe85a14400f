"""Running a series of changes forwards from a known text, or backwards to one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from caduceus_report.lineage.edits import State
from caduceus_report.lineage.evidence import Change

MOST_PATHS = 8


@dataclass(frozen=True, eq=False, slots=True)
class ReplayPath:
    """One way that the changes may have gone. Its `end` says nothing about the states before `vouches_from`.

    `has_guessed` says that a change overwrote text that it never quoted.
    """

    end: State
    before: "ReplayPath | None" = None
    vouches_from: int = 0
    has_guessed: bool = False

    @property
    def states(self) -> list[State]:
        """The state after each change."""
        states, path = [], self
        while path.before:
            states.append(path.end)
            path = path.before
        return states[::-1]


def forward(base: State, changes: Sequence[Change]) -> list[ReplayPath]:
    """The likeliest path first. Where no replay works, a path goes on with unknown states."""
    paths = [ReplayPath(base)]
    for index, change in enumerate(changes):
        by_state: dict[State, ReplayPath] = {}
        for path in paths:
            for result in change.edit.apply(path.end):
                if rival := by_state.get(result.state):
                    # Where two different pasts lead here, a later text cannot tell them apart.
                    by_state[result.state] = rival if rival.before is path else replace(rival, vouches_from=index)
                else:
                    vouches_from = index if result.erases else path.vouches_from
                    by_state[result.state] = ReplayPath(
                        result.state, path, vouches_from, path.has_guessed or result.erases
                    )
        paths = list(by_state.values())[:MOST_PATHS] or [ReplayPath(None, paths[0], index + 1)]
    return paths


def backward(text: str, changes: Sequence[Change]) -> list[State]:
    """The state before each change, and `text` after the last."""
    states: list[State] = [text]
    for change in reversed(changes):
        after = states[-1]
        states.append(change.edit.undo(after) if isinstance(after, str) else None)
    return states[::-1]
