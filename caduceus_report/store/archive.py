"""A folder of snapshots. Objects are written first and the snapshot that names them last; removal is the reverse."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar
from zoneinfo import ZoneInfo

import msgspec

from caduceus_report.errors import CaduceusError
from caduceus_report.fs import private
from caduceus_report.fs.files import display
from caduceus_report.lineage.backfill import LOST
from caduceus_report.model import FORMAT, Bundle, Count, Item, Key, Model, Problem, Snapshot, Stored, Unit
from caduceus_report.progress import Progress, silently
from caduceus_report.store.damage import note_damage
from caduceus_report.store.migration.transcripts import Converted, migrate_transcripts
from caduceus_report.store.objects import (
    BINARY,
    JSON,
    Damaged,
    Object,
    Objects,
    Tree,
    read_packed,
    sync_folders,
    unused,
    write_packed,
)
from caduceus_report.store.versions import DECODING_ERRORS, decoded, format_of
from caduceus_report.wording.language import tr

MARKER = "caduceus-archive.json"
LOCK_PATIENCE = 600.0
_MARKING = f'{{"format": {FORMAT}}}'
_LOCK = ".lock"
_SPARE = "spare"
_ENTRY = re.compile(r"(\d{6,})-(\d{4}-\d\d-\d\d)T(\d{6})[+-]\d{4,6}\.json\.gz")
_WHEN = re.compile(r"\d{4}-\d\d-\d\d(T(\d\d){1,3})?")
_MOST_DATES_LISTED = 40
T = TypeVar("T")


class _Body(Model):
    profile: str
    id: str
    size: Count
    object: str


class _Binary(Model):
    size: Count
    object: str


class _Contents(Model, Generic[T]):
    format: Count
    snapshot: T
    prompts: list[_Body] = []
    transcripts: list[_Body] = []
    binaries: list[_Binary] = []
    unread: list[Count] = []


class Opened(NamedTuple):
    """A snapshot as far as it could be read, with the `format` that it is stored in and the `objects` that it needs.

    `unread` numbers the older snapshots that were damaged when it was taken, and so may know more than it does.
    """

    bundle: Bundle
    format: int
    unread: list[int]
    objects: set[str]
    damage: list[Damaged]


@dataclass(frozen=True, order=True)
class SnapshotName:
    """One snapshot's file.

    `number` gives the order, which clocks cannot upset. `day` and `time` are local to where it was taken.
    """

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

    def problem(self, damage: Damaged) -> Problem:
        return Problem(Item("", Unit.SNAPSHOT, self.stamp), damage.cause)


class Archive:
    """A folder of snapshots. The folder need not exist until it is `locked` for the first snapshot."""

    def __init__(self, folder: Path) -> None:
        self.folder = Path(os.path.expanduser(folder))  # noqa: PTH111 - this one leaves an unknown ~name alone
        self._objects = self.folder.absolute() / "objects"
        self._converted: Converted = {}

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
        """List the snapshots, oldest first."""
        if not self.exists and self._has_snapshots:
            raise Damaged(self.folder / MARKER, f"is missing; it should hold {_MARKING}")
        if not self.exists:
            raise CaduceusError(f"{self.folder} is not an archive; `snapshot --archive` makes one")
        try:
            format_of((self.folder / MARKER).read_bytes(), self.folder)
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

    def read(self, entry: SnapshotName) -> Bundle:
        """The snapshot, which must be whole. Bodies are not opened until they are asked for."""
        opened = self.open(entry)
        if opened.damage:
            raise opened.damage[0]
        return opened.bundle

    def open(self, entry: SnapshotName) -> Opened:
        """The snapshot without any parts that are damaged. It notes those among its sources."""
        tree = Tree(entry.path, self._objects, msgspec.json.encode(LOST))
        try:
            version = format_of(root := read_packed(entry.path), entry.path)
            contents = msgspec.json.decode(tree.joined(root), type=_Contents[msgspec.Raw])
            snapshot = decoded(contents.snapshot, version, Snapshot)
        except DECODING_ERRORS as error:
            raise (tree.damage or [Damaged(entry.path, f"is not a snapshot: {error}")])[0] from error
        snapshot.archive = self.place  # it may have been moved since
        note_damage(snapshot, [entry.problem(error) for error in tree.damage])
        bundle = Bundle(snapshot, self._stored(contents.transcripts), self._stored(contents.prompts))
        bundle.binaries = {b.object: Object(self._objects, b.object, b.size, BINARY) for b in contents.binaries}
        objects = {*tree.objects, *bundle.binaries, *(body.object for body in contents.transcripts + contents.prompts)}
        if version < FORMAT:
            migrate_transcripts(bundle, self._converted)
        return Opened(bundle, version, contents.unread, objects, tree.damage)

    def open_spare(self, entry: SnapshotName) -> Opened | None:
        """The snapshot by the copy of its file, which only the newest has."""
        with suppress(Damaged):
            return self.open(replace(entry, path=self.folder / _SPARE / entry.path.name))
        return None

    def _stored(self, bodies: list[_Body]) -> dict[Key, Stored]:
        return {Key(body.profile, body.id): Object(self._objects, body.object, body.size) for body in bodies}

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only writer, of an archive that is made if need be."""
        import filelock  # slow to import, and readers take no lock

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
                private.keep_out_of_git(self.folder)
                if not self.exists:
                    self._mark()
                for pattern in ("", "snapshots/", f"{_SPARE}/", "objects/??/"):  # what a killed run left half written
                    _delete(self.folder.glob(f"{pattern}{private.PARTIAL_PREFIX}*"))
                yield
        except filelock.Timeout as error:
            raise CaduceusError(f"another run is still writing to {self.folder}; try again when it ends") from error

    def _mark(self) -> None:
        with private.replacing(self.folder / MARKER) as file:
            file.write(f"{_MARKING}\n".encode())

    def add(self, bundle: Bundle, progress: Progress = silently, unread: Iterable[int] = ()) -> Path:
        number = max((entry.number for entry in self.entries()), default=0) + 1
        taken = datetime.fromtimestamp(bundle.snapshot.taken_at, ZoneInfo(bundle.snapshot.timezone))
        path = self.folder / "snapshots" / f"{number:06}-{taken:%Y-%m-%dT%H%M%S%z}.json.gz"
        self.write(path, bundle, progress, unread)
        return path

    def write(self, path: Path, bundle: Bundle, progress: Progress = silently, unread: Iterable[int] = ()) -> None:
        objects = Objects(self._objects)
        try:
            prompts = self._put(objects, bundle.prompts, silently)
            transcripts = self._put(objects, bundle.transcripts, progress)
            binaries = [_Binary(b.size, self._keep(objects, b, BINARY)) for _, b in sorted(bundle.binaries.items())]
            contents = _Contents(FORMAT, bundle.snapshot, prompts, transcripts, binaries, sorted(unread))
            tree = msgspec.json.encode(objects.put_tree(msgspec.to_builtins(contents)))
            objects.sync()
            if format_of((self.folder / MARKER).read_bytes(), self.folder) < FORMAT:
                self._mark()
            (self.folder / _SPARE / path.name).unlink(missing_ok=True)  # it may hold what is being taken out
            write_packed(path, tree)
        except OSError as error:
            objects.take_back()  # give a full disk its room back
            cause = error.strerror or error
            raise CaduceusError(f"cannot write to {self.folder}: {cause}; its snapshots are as they were") from error
        sync_folders([path.parent, self.folder])
        if path == self.find().path:
            self._keep_spare(path.name, tree)

    def _keep_spare(self, name: str, tree: bytes) -> None:
        """Only the newest file leads to all that the archive knows, and after a prune it may be the only one."""
        with suppress(OSError):  # the snapshot itself is written
            _delete(list(self.folder.glob(f"{_SPARE}/*")))
            write_packed(self.folder / _SPARE / name, tree)

    def _put(self, objects: Objects, bodies: dict[Key, Stored], progress: Progress) -> list[_Body]:
        listed = []
        for key, stored in bodies.items():
            listed.append(_Body(*key, stored.size, self._keep(objects, stored, JSON)))
            progress(tr("Archiving"), len(listed), len(bodies))
        return listed

    def _keep(self, objects: Objects, stored: Stored, suffix: str) -> str:
        is_here = Object(self._objects, stored.digest, suffix=suffix).is_intact
        return stored.digest if is_here else objects.put(stored.read(), suffix)

    def needed_by(self, entries: list[SnapshotName]) -> set[str]:
        """The objects of these snapshots, which must be whole: of a damaged one they cannot be known."""
        needed: set[str] = set()
        for opened in map(self.open, entries):
            if opened.damage:
                raise opened.damage[0]
            needed |= opened.objects
        return needed

    def remove(self, entries: list[SnapshotName], needed: set[str] | None) -> int:
        """Remove these snapshots, then the objects that are not needed, if known. Returns the bytes freed."""
        freed = _delete(entry.path for entry in entries)
        sync_folders([self.folder / "snapshots"])
        return freed + (0 if needed is None else _delete(list(unused(self._objects, needed))))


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
