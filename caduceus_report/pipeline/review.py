"""Reviewing a home, and keeping in its archive what was seen and told."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from caduceus_report.audit.review import Review, review_of
from caduceus_report.audit.review.marks import drop_mended, marks_after
from caduceus_report.audit.severity import Severity
from caduceus_report.errors import CaduceusError
from caduceus_report.model.marks import Marks
from caduceus_report.pipeline.bundles import home_or_snapshot
from caduceus_report.pipeline.homes import Home, PathLike, Taken, reading
from caduceus_report.pipeline.results import Troubles, troubles
from caduceus_report.progress import Progress, silently
from caduceus_report.store.archive import Archive, SnapshotName
from caduceus_report.store.marks import FILE, read_marks, write_marks
from caduceus_report.wording.review import marks_damaged


@dataclass(frozen=True)
class Reviewed:
    """A review, what could not be read for it, and what is wrong with the marks."""

    review: Review
    troubles: Troubles
    damage: list[str]


def archive_of(entry: Path | None, named: PathLike | None = None) -> Archive | None:
    """Find the archive that holds a snapshot's file, or else the one that the user named."""
    folder = entry.parent.parent if entry else named
    return None if folder is None else Archive(Path(folder))


def marks_in(archive: Archive | None) -> tuple[Marks, list[str]]:
    """Read an archive's marks. Damage costs only that things are shown again, and gives a warning."""
    if archive is None:
        return Marks(), []
    marks = read_marks(archive)
    return (Marks(), [marks_damaged(str(archive.folder / FILE))]) if marks is None else (marks, [])


def read_review(
    home: Home, snapshot: PathLike | None, since: float | None, uses_mark: bool, progress: Progress = silently
) -> Reviewed:
    """Review the home or a stored snapshot, and change nothing."""
    with home_or_snapshot(home, snapshot, progress) as taken:
        archive = archive_of(taken.entry, None if snapshot else home.archive)
        marks, damage = marks_in(archive if uses_mark else None)
        review = review_of(taken.bundle, [marks.seen], since)
    review.profile, review.is_stored = home.profile, taken.entry is not None
    return Reviewed(review, troubles(review.snapshot), damage)


@contextmanager
def marking_as_seen(
    home: Home, since: float | None, through: float | None, progress: Progress = silently
) -> Iterator[Reviewed]:
    """Add a snapshot and review it, or the last one taken by `through`. The mark moves if the block ends well."""
    archive = _required_archive(home, "--done")
    entry = None if through is None else _last_entry(archive, through)
    with _adding_a_snapshot(home, archive, progress) as (taken, marks, damage):
        shown = taken.bundle
        if entry:
            shown = archive.read(entry).with_profiles({profile.name for profile in shown.snapshot.profiles})
        review = review_of(shown, [marks.seen], since)
        yield Reviewed(review, troubles(review.snapshot), damage)
        for name, mark in marks_after(review, marks.seen).items():
            if entry is None or name not in marks.seen or mark.at >= marks.seen[name].at:
                marks.seen[name] = mark
        if entry is None:
            drop_mended(marks, review)


@contextmanager
def marking_as_told(
    home: Home, since: float | None, severity: Severity, progress: Progress = silently
) -> Iterator[Reviewed]:
    """Add a snapshot, and review what is neither seen nor told. If the block ends well, what is that severe is told."""
    with _adding_a_snapshot(home, _required_archive(home, "--alert"), progress) as (taken, marks, damage):
        review = review_of(taken.bundle, [marks.seen, marks.told], since, for_alert=True)
        yield Reviewed(review, troubles(review.snapshot), damage)
        marks.told |= marks_after(review, marks.told, severity)
        drop_mended(marks, review)


@contextmanager
def _adding_a_snapshot(home: Home, archive: Archive, progress: Progress) -> Iterator[tuple[Taken, Marks, list[str]]]:
    """The lock is held from reading the marks to writing them, so two runs at once do not both tell one thing."""
    with reading(home, progress, archives=True) as taken, archive.locked():
        marks, damage = marks_in(archive)
        yield taken, marks, damage
        write_marks(archive, marks)


def _required_archive(home: Home, option: str) -> Archive:
    if home.archive is None:
        raise CaduceusError(f"{option} keeps its mark in an archive; name one with --archive DIR or CADUCEUS_ARCHIVE")
    return Archive(Path(home.archive))


def _last_entry(archive: Archive, through: float) -> SnapshotName:
    if not (entries := [entry for entry in archive.entries() if entry.taken_at <= through]):
        raise CaduceusError(f"{archive.folder} has no snapshot as old as that; leave out --through to mark today's")
    return entries[-1]
