"""A folder of snapshots. Objects are written first and the snapshot that names them last; removal is the reverse."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import filelock
import msgspec

from caduceus_report.errors import CaduceusError
from caduceus_report.fs import private
from caduceus_report.fs.files import display
from caduceus_report.model import FORMAT, Bundle, Cause, Count, Item, Key, Model, Problem, Snapshot, Stored, Unit, Why
from caduceus_report.progress import Progress, silently
from caduceus_report.store.objects import (
    Damaged,
    Object,
    Objects,
    read_packed,
    read_tree,
    sync_folders,
    unused,
    write_packed,
)
from caduceus_report.store.versions import DECODING_ERRORS, check_format, check_sense

MARKER = "caduceus-archive.json"
LOCK_PATIENCE = 600.0
_MARKING = f'{{"format": {FORMAT}}}'
_LOCK = ".lock"
_ENTRY = re.compile(r"(\d{6,})-(\d{4}-\d\d-\d\d)T(\d{6})[+-]\d{4,6}\.json\.gz")
_WHEN = re.compile(r"\d{4}-\d\d-\d\d(T(\d\d){1,3})?")
_MOST_DATES_LISTED = 40


class _Body(Model):
    profile: str
    id: str
    size: Count
    object: str


class _Contents(Model):
    format: Count
    snapshot: Snapshot
    prompts: list[_Body] = []
    transcripts: list[_Body] = []


@dataclass(frozen=True, order=True)
class SnapshotName:
    """`number` gives the order, which clocks cannot upset. `day` and `time` are local to where it was taken."""

    number: int
    day: date
    time: str
    path: Path

    @property
    def taken_at(self) -> float:
        return datetime.fromisoformat(self.path.name.partition("-")[2].removesuffix(".json.gz")).timestamp()

    @property
    def stamp(self) -> str:
        return f"{self.day}T{self.time[:2]}:{self.time[2:4]}:{self.time[4:]}"


class Archive:
    def __init__(self, folder: Path) -> None:
        self.folder = Path(os.path.expanduser(folder))  # noqa: PTH111 - this one leaves an unknown ~name alone
        self._objects = self.folder.absolute() / "objects"

    @property
    def place(self) -> str:
        """Its path as a snapshot holds it."""
        return display(os.path.abspath(self.folder))  # noqa: PTH100 - this one also resolves `..`

    @property
    def exists(self) -> bool:
        return (self.folder / MARKER).is_file()

    @property
    def _has_snapshots(self) -> bool:
        return any(_ENTRY.fullmatch(path.name) for path in self.folder.glob("snapshots/*"))

    def entries(self) -> list[SnapshotName]:
        """Oldest first."""
        if not self.exists and self._has_snapshots:
            raise Damaged(self.folder / MARKER, f"is missing; it should hold {_MARKING}")
        if not self.exists:
            raise CaduceusError(f"{self.folder} is not an archive; `snapshot --archive` makes one")
        try:
            check_format((self.folder / MARKER).read_bytes(), self.folder)
        except DECODING_ERRORS as error:
            raise Damaged(self.folder / MARKER, f"cannot be read; it should hold {_MARKING}") from error
        names = ((path, _ENTRY.fullmatch(path.name)) for path in self.folder.glob("snapshots/*"))
        try:
            return sorted(SnapshotName(int(m[1]), date.fromisoformat(m[2]), m[3], path) for path, m in names if m)
        except ValueError as error:
            raise Damaged(self.folder / "snapshots", "has a file named for an impossible date") from error

    def find(self, when: str = "", latest: float | None = None) -> SnapshotName:
        """The last snapshot of the day `when`, or of all. If `when` is an age, `latest` is the time it names."""
        if not (entries := self.entries()):
            raise CaduceusError(f"{self.folder} holds no snapshot yet; add one with `snapshot --archive`")
        if latest is not None:
            if old_enough := [entry for entry in entries if entry.taken_at <= latest]:
                return old_enough[-1]
            raise CaduceusError(f"{self.folder} has no snapshot as old as {when}; it has: {_listed(entries)}")
        digits = when.replace(":", "")
        matches = [entry for entry in entries if entry.stamp.replace(":", "").startswith(digits)]
        if matches and (not when or _WHEN.fullmatch(digits)):
            return matches[-1]
        raise CaduceusError(f"{self.folder} has no snapshot of {when}; it has: {_listed(entries)}")

    def read(self, entry: SnapshotName, used: set[str] | None = None) -> Bundle:
        """Bodies are not opened until they are asked for. Every object that it needs is noted in `used`."""
        used = set() if used is None else used
        try:
            check_format(read_packed(entry.path), entry.path)
            contents = msgspec.json.decode(read_tree(entry.path, self._objects, used), type=_Contents)
            check_sense(contents.snapshot)
        except DECODING_ERRORS as error:
            raise Damaged(entry.path, f"is not a snapshot: {error}") from error
        contents.snapshot.archive = self.place  # it may have been moved since
        used.update(body.object for body in (*contents.transcripts, *contents.prompts))
        return Bundle(contents.snapshot, self._stored(contents.transcripts), self._stored(contents.prompts))

    def _stored(self, bodies: list[_Body]) -> dict[Key, Stored]:
        return {Key(body.profile, body.id): Object(self._objects, body.object, body.size) for body in bodies}

    def newest_whole(self, before: SnapshotName | None = None) -> tuple[Bundle | None, list[Problem]]:
        """The newest snapshot that can be read, and what is wrong with any newer one."""
        problems: list[Problem] = []
        for entry in reversed(self.entries() if self.exists else []):
            if before is None or entry < before:
                try:
                    return self.read(entry), problems
                except Damaged as error:
                    cause = Cause(Why.ARCHIVE_DAMAGED, detail=str(error))
                    problems.append(Problem(Item("", Unit.SNAPSHOT, entry.stamp), cause))
        return None, problems

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only writer, of an archive that is made if need be."""
        if self.folder.exists() and not self.folder.is_dir():
            raise CaduceusError(f"{self.folder} is a file; an archive is a folder")
        private.make_folder(self.folder)
        others = (path for path in self.folder.iterdir() if not path.name.startswith((".", "lost+found")))
        if any(others) and not self.exists:
            if self._has_snapshots:
                self.entries()  # which names the damage
            raise CaduceusError(f"{self.folder} has other files in it and is not an archive; name an empty folder")
        try:
            with filelock.FileLock(self.folder / _LOCK, timeout=LOCK_PATIENCE, mode=0o600):
                if not self.exists:
                    with private.replacing(self.folder / MARKER) as file:
                        file.write(f"{_MARKING}\n".encode())
                yield
        except filelock.Timeout as error:
            raise CaduceusError(f"another run is still writing to {self.folder}; try again when it ends") from error

    def add(self, bundle: Bundle, progress: Progress = silently) -> Path:
        number = max((entry.number for entry in self.entries()), default=0) + 1
        taken = datetime.fromtimestamp(bundle.snapshot.taken_at, ZoneInfo(bundle.snapshot.timezone))
        path = self.folder / "snapshots" / f"{number:06}-{taken:%Y-%m-%dT%H%M%S%z}.json.gz"
        self.write(path, bundle, progress)
        return path

    def write(self, path: Path, bundle: Bundle, progress: Progress = silently) -> None:
        objects = Objects(self._objects)
        try:
            prompts = self._put(objects, bundle.prompts, silently)
            transcripts = self._put(objects, bundle.transcripts, progress)
            contents = _Contents(FORMAT, bundle.snapshot, prompts, transcripts)
            tree = msgspec.json.encode(objects.put_tree(msgspec.to_builtins(contents)))
            objects.sync()
            write_packed(path, tree)
        except OSError as error:
            objects.take_back()  # give a full disk its room back
            cause = error.strerror or error
            raise CaduceusError(f"cannot write to {self.folder}: {cause}; its snapshots are as they were") from error
        sync_folders([path.parent, self.folder])

    def _put(self, objects: Objects, bodies: dict[Key, Stored], progress: Progress) -> list[_Body]:
        listed = []
        for key, stored in bodies.items():
            if isinstance(stored, Object) and stored.folder == self._objects and stored.is_intact:
                digest = stored.digest
            else:
                digest = objects.put(stored.read())
            listed.append(_Body(*key, stored.size, digest))
            progress("Archiving", len(listed), len(bodies))
        return listed

    def needed_by(self, entries: list[SnapshotName]) -> set[str]:
        """The objects of these snapshots. Of a damaged one that cannot be known."""
        used: set[str] = set()
        for entry in entries:
            with naming_the_remedy(entry):
                self.read(entry, used)
        return used

    def remove(self, entries: list[SnapshotName], needed: set[str]) -> int:
        """Remove these snapshots, and then every object that is not needed. Returns the bytes freed."""
        freed = _delete(entry.path for entry in entries)
        sync_folders([self.folder / "snapshots"])
        leftovers = self.folder.glob(f"snapshots/{private.PARTIAL_PREFIX}*")
        return freed + _delete([*leftovers, *unused(self._objects, needed)])


@contextmanager
def naming_the_remedy(entry: SnapshotName) -> Iterator[None]:
    try:
        yield
    except Damaged as error:
        raise CaduceusError(f"{error}; restore that from a backup, or delete the snapshot {entry.path}") from error


def _delete(paths: Iterable[Path]) -> int:
    freed = 0
    for path in paths:
        freed += path.lstat().st_size
        path.unlink()
    return freed


def _listed(entries: list[SnapshotName]) -> str:
    """Every day that has a snapshot; where they are many, days in a row as a range."""
    days = sorted({entry.day for entry in entries})
    if len(days) <= _MOST_DATES_LISTED:
        return ", ".join(map(str, days))
    runs: list[list[date]] = []
    for day in days:
        if runs and (day - runs[-1][-1]).days == 1:
            runs[-1].append(day)
        else:
            runs.append([day])
    return ", ".join(f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs)
