"""Which revision each file had at some time, or when another file had a given revision."""

from math import inf, isfinite, nextafter
from typing import NamedTuple

from caduceus_report.model import Action, FileHistory, Revision

_TOGETHER = 120.0  # seconds within which changes to a skill's files are one piece of work


class Held(NamedTuple):
    """What a file held at some time.

    `revision` is an index, or None where the file was not there. It is unsure if a change has no time of its own.
    """

    revision: int | None
    is_sure: bool = True


def began(revision: Revision) -> float:
    """The best single time for a revision's start. What Hermes shipped was there from the first."""
    if revision.at is None or revision.action is Action.SHIPPED:
        return -inf
    return revision.at if revision.is_dated else min(max(revision.moment or 0, revision.since or 0), revision.at)


def held_at(file: FileHistory, moment: float) -> Held:
    revisions = file.revisions
    count = next((index for index, revision in enumerate(revisions) if began(revision) > moment), len(revisions))
    following = revisions[count] if count < len(revisions) else None
    index = count - 1 if count and not revisions[count - 1].is_gone else None
    if following is None or following.is_dated or following.is_gone or (following.since or -inf) >= moment:
        return Held(index)
    if following.action is Action.FIRST_SEEN:  # it may have been there all along, if with another text
        return Held(None if following.modified_at else count, is_sure=False)
    return Held(index, is_sure=following.modified_at is not None)


def moment_of(main: FileHistory, index: int, others: list[FileHistory]) -> float:
    """When the work that made this revision ended: it may have gone on to write the other files."""
    revision, later = main.revisions[index], main.revisions[index + 1 :]
    if not later:
        return inf
    end = nextafter(began(later[0]), -inf)
    if revision.at is None or revision.action is Action.SHIPPED:
        return -inf

    def belongs(other: Revision) -> bool:
        is_same_session = other.place and revision.place and other.place.session_id == revision.place.session_id
        return bool(is_same_session) or (other.is_dated and began(other) <= (revision.at or 0) + _TOGETHER)

    times = (began(other) for file in others for other in file.revisions if belongs(other))
    return min(max([revision.at, *(time for time in times if time <= end)]), end)


def eve_of(main: FileHistory, index: int, base: int, others: list[FileHistory]) -> int | None:
    """A second shortly before a revision, if by then the other files had moved on from where `base` left them."""
    start, then = began(main.revisions[index]), moment_of(main, base, others)
    eves = (int(start - lead) for lead in (_TOGETHER, 1)) if isfinite(start) else ()
    eve = next((eve for eve in eves if eve > then and held_at(main, eve).revision == base), None)
    has_moved_on = eve is not None and any(held_at(f, eve).revision != held_at(f, then).revision for f in others)
    return eve if has_moved_on else None


def last_moment(main: FileHistory) -> float:
    """Now, or just before the file was removed, and with it the others of its skill."""
    removal = None
    for revision in reversed(main.revisions):
        if not revision.is_gone:
            break
        removal = revision
    return inf if removal is None else nextafter(began(removal), -inf)
