"""Calls that may not have taken effect, and the places in a chain where they could have."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from caduceus_report.lineage.evidence import Change
from caduceus_report.model import Hint, HintKind, Setback

MOST_DOUBTS_TRIED = 8
MOST_PLACES_TRIED = 12


class Landing(NamedTuple):
    """One way in which doubtful `requests` may have taken effect.

    `changes` has them in their places among the certain ones. Only the first `in_known_order` are surely in order.
    """

    requests: list[Change]
    changes: list[Change]
    in_known_order: int


def landings(doubtful: list[Change], certain: list[Change], until: float) -> Iterator[Landing]:
    """Each doubtful call alone and then several in a row, first as they were asked for and then ever later."""
    recent = doubtful[-MOST_DOUBTS_TRIED:]
    for size in range(1, len(recent) + 1):
        for start in range(len(recent) - size + 1):
            yield from _landings_of(recent[start : start + size], certain, until)


def _landings_of(requests: list[Change], certain: list[Change], until: float) -> Iterator[Landing]:
    in_time = sorted([*requests, *certain], key=lambda change: change.at)
    first = next((index for index, change in enumerate(in_time) if change.doubt is Setback.STAGED), len(in_time))
    if first >= len(in_time) - 1:
        yield Landing(requests, _landed(in_time, until), len(in_time))
        return
    # Nothing dates an approval, and patches to different lines give the same text in any order.
    staged = [change for change in in_time if change.doubt is Setback.STAGED]
    others = [change for change in in_time if change.doubt is not Setback.STAGED]
    asked = sum(change.at <= staged[-1].at for change in others)
    places = range(asked, min(asked + MOST_PLACES_TRIED, len(others)) + 1)
    postponed = ([*others[:place], *staged, *others[place:]] for place in places)
    for order in (in_time, *postponed):
        *earlier, last = _landed(order, until)
        hint = Hint(HintKind.ORDER_UNKNOWN)
        yield Landing(requests, [*earlier, replace(last, hints=[*last.hints, hint])], first)


def _landed(changes: list[Change], until: float) -> list[Change]:
    """A staged call took effect at some time between the call and the next change."""
    landed: list[Change] = []
    for change in reversed(changes):
        if change.doubt is Setback.STAGED:
            change = replace(change, at=until, not_before=change.at, is_dated=False, approved=True)
        landed.append(change)
        until = change.at
    return landed[::-1]
