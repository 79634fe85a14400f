"""Whether a revision belongs to a period."""

from caduceus_report.model import Attempt, FileHistory, Revision
from caduceus_report.wording.times import WEEK


def is_undated(revision: Revision) -> bool:
    """Whether little more is known of its time than when it was noticed."""
    is_placed = revision.is_dated or revision.modified_at or revision.between_snapshots or revision.commit
    return not is_placed and (revision.at or 0) - (revision.since or 0) > WEEK


def is_since(revision: Revision, start: float) -> bool:
    """Whether it came about at `start` or later. One with no date must surely have."""
    at = revision.since if is_undated(revision) else revision.moment
    return at is not None and at >= start


def revisions_since(file: FileHistory, start: float | None) -> list[tuple[int, Revision]]:
    return [(i, revision) for i, revision in enumerate(file.revisions) if start is None or is_since(revision, start)]


def attempts_since(file: FileHistory, start: float | None) -> list[Attempt]:
    return [attempt for attempt in file.attempts if start is None or (attempt.at or 0) >= start]
