"""Running a series of changes forwards from a known text, or backwards to one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from caduceus_report.lineage.edits import State
from caduceus_report.lineage.evidence import Change

MOST_PATHS = 8


@dataclass(frozen=True)
class Path:
    """One way that the changes may have gone. Its end says nothing about the states before `vouches_from`.

    `has_guessed` says that a change overwrote text that it never quoted.
    """

    states: tuple[State, ...] = ()
    vouches_from: int = 0
    has_guessed: bool = False


def forward(base: State, changes: Sequence[Change]) -> list[Path]:
    """The likeliest path first. Where no replay works, a path goes on with unknown states."""
    paths = [Path()]
    for index, change in enumerate(changes):
        by_state: dict[State, Path] = {}
        for path in paths:
            for result in change.edit.apply(path.states[-1] if index else base):
                if rival := by_state.get(result.state):
                    # Two different pasts lead here, so a later text cannot tell them apart.
                    is_same_past = rival.states[:-1] == path.states
                    by_state[result.state] = rival if is_same_past else replace(rival, vouches_from=index)
                else:
                    vouches_from = index if result.erases else path.vouches_from
                    has_guessed = path.has_guessed or result.erases
                    by_state[result.state] = Path((*path.states, result.state), vouches_from, has_guessed)
        paths = list(by_state.values())[:MOST_PATHS] or [Path((*paths[0].states, None), index + 1)]
    return paths


def backward(text: str, changes: Sequence[Change]) -> list[State]:
    """The state before each change, and `text` after the last."""
    states: list[State] = [text]
    for change in reversed(changes):
        after = states[-1]
        states.append(change.edit.undo(after) if isinstance(after, str) else None)
    return states[::-1]
