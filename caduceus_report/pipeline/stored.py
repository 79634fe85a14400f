"""Opening a stored snapshot by the name that a user gives it: a file, an archive, `DIR@DATE` or `DIR@7d`."""

from dataclasses import dataclass
from pathlib import Path

from caduceus_report.errors import CaduceusError
from caduceus_report.model import Bundle
from caduceus_report.pipeline.homes import PathLike
from caduceus_report.pipeline.moments import ago
from caduceus_report.store.archive import Archive, SnapshotName
from caduceus_report.store.damage import adopt_transcripts, drop_damaged, note_damage
from caduceus_report.store.file import read_file
from caduceus_report.store.spool import Spool


@dataclass(frozen=True)
class Location:
    path: Path
    entry: SnapshotName | None = None

    @classmethod
    def of(cls, name: PathLike) -> "Location":
        path, when = Path(name), ""
        if not path.exists() and "@" in str(path):
            folder, _, when = str(path).rpartition("@")
            path = Path(folder)
        if path.is_dir():
            return cls(path, Archive(path).find(when, ago(when)))
        if when or not path.is_file():
            raise CaduceusError(
                f"there is no snapshot at {name}; name a file from `snapshot -o`, an archive, or ARCHIVE@DATE"
            )
        real = path.resolve()  # it may be one of an archive's own files
        archive = Archive(real.parent.parent)
        entries = archive.entries() if archive.exists else []
        return next((cls(archive.folder, entry) for entry in entries if entry.path == real), cls(path))

    def read(self, spool: Spool) -> Bundle:
        return Archive(self.path).read(self.entry) if self.entry else read_file(self.path, spool)

    def salvage(self, spool: Spool, with_bodies: bool = True) -> Bundle:
        """Like `read`, but damage to an archive costs only what it touched, and is noted among the sources."""
        if self.entry is None:
            return self.read(spool)
        bundle = Archive(self.path).open(self.entry).bundle
        if with_bodies:
            note_damage(bundle.snapshot, drop_damaged(bundle))
            adopt_transcripts(bundle)
        return bundle

    def previous(self) -> "Location | None":
        earlier = [entry for entry in Archive(self.path).entries() if entry < self.entry] if self.entry else []
        return Location(self.path, earlier[-1]) if earlier else None
