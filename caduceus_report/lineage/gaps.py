"""Changes that no witness confirms, and the place among them where something went unrecorded."""

from collections.abc import Sequence

from caduceus_report.lineage.chain import Chain
from caduceus_report.lineage.edits import Opaque, State
from caduceus_report.lineage.evidence import (
    BEFORE_ALL,
    LONGEST_TURN,
    SAME_INSTANT,
    Change,
    Clue,
    Fidelity,
    Witness,
    between,
)
from caduceus_report.lineage.replay import backward, forward
from caduceus_report.model import Action, Certainty, Hint, HintKind

_WRITE_TO_RECORD = 0.05  # seconds by which a file's time can follow the record of the call that wrote it


def add_unchecked(chain: Chain, changes: list[Change]) -> None:
    """Keep what the replay gives, as no witness will check these changes."""
    states = forward(chain.state, changes)[0].states
    gap = _count_known(states)
    _add_replayed(chain, changes[:gap], states[:gap])
    if gap < len(changes):
        _add_gap(chain, changes[gap], None)
        _add_replayed(chain, changes[gap:], states[gap:])


def add_backwards(chain: Chain, changes: list[Change], witness: Witness, clues: list[Clue]) -> bool:
    """Take the witness as the result of the last change, if the signs are that nothing came after it.

    The changes before the gap are replayed forwards, and those after it are undone from the witness.
    `clues` are in the order of time.
    """
    if not isinstance(text := witness.state, str):
        return False
    last = changes[-1]
    clues = between(clues, min(last.at, chain.links[-1].began if chain.links else last.at), witness.at)
    is_last_write = -LONGEST_TURN <= (witness.modified_at or BEFORE_ALL) - last.at <= _WRITE_TO_RECORD
    if not last.after and not _may_be_result(last, text, clues, is_last_write):
        return False
    ahead = forward(chain.state, changes)[0].states
    behind = backward(text, changes)
    gap = _count_known(ahead)
    if gap == len(changes) and is_last_write:
        gap -= 1  # the file was not written after the last change, so the unrecorded edit came before it
    suspected = _suspected_gap(chain, changes, clues)
    if suspected is not None and behind[suspected] is not None:
        gap = min(gap, suspected)
    if gap == len(changes):
        return False
    _add_replayed(chain, changes[:gap], ahead[:gap])
    _add_gap(chain, changes[gap], behind[gap])
    _add_replayed(chain, changes[gap:], behind[gap + 1 :], min(witness.fidelity, Fidelity.TEXT))
    link = chain.links[-1]
    chain.credit(link, witness)
    if not is_last_write:
        link.revision.hints.append(Hint(HintKind.MAY_HOLD_LATER))
    return True


def _may_be_result(change: Change, text: str, clues: list[Clue], is_last_write: bool) -> bool:
    if any(clue.writes and clue.at >= change.at for clue in clues):
        return False
    # Any text at all fits a change whose content is lost, so there even a review of some skill is reason to doubt.
    is_reviewed_since = any(clue.tool and clue.at > change.at + SAME_INSTANT for clue in clues)
    return change.edit.explains(text) and (is_last_write or not is_reviewed_since or change.edit != Opaque())


def _suspected_gap(chain: Chain, changes: list[Change], clues: list[Clue]) -> int | None:
    """How many of the changes precede the latest sign of an unrecorded write since the last link."""
    if not chain.links:
        return None
    latest = max((clue.at for clue in clues if clue.writes and clue.at >= chain.links[-1].began), default=None)
    return None if latest is None else sum(change.at <= latest for change in changes)


def _count_known(states: Sequence[State]) -> int:
    """How far a replay got before it lost the text."""
    return states.index(None) if None in states else len(states)


def _add_replayed(
    chain: Chain, changes: list[Change], states: Sequence[State], fidelity: Fidelity | None = None
) -> None:
    fidelity = chain.fidelity_after(changes) if fidelity is None else fidelity
    for change, state in zip(changes, states, strict=True):
        chain.add_change(change, state, Certainty.REPLAYED, fidelity)


def _add_gap(chain: Chain, change: Change, state: State) -> None:
    """Add a gap where `change` did not start from the chain's last state, but from `state`."""
    if not chain.links:
        is_missing = change.action is not Action.CREATED and state != ""
    elif state is None:
        is_missing = change.edit.is_replayable and chain.state is not None
    else:
        is_missing = state != chain.state
    if is_missing:
        chain.add_unexplained(change.at, state)
