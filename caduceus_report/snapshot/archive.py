"""A folder of snapshots. Objects are written first and the snapshot that names them last; removal is the reverse."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import filelock
import msgspec

from caduceus_report import private
from caduceus_report.errors import CaduceusError
from caduceus_report.model import FORMAT, Count, Document, Key, Model, Problem, Snapshot, Stored, counted
from caduceus_report.progress import Progress, silently
from caduceus_report.snapshot.objects import Damaged, Object, Objects, read_packed, write_packed
from caduceus_report.snapshot.versions import DECODING_ERRORS, check_format

MARKER = "caduceus-archive.json"
LOCK_PATIENCE = 600.0
_LOCK = ".lock"
_ENTRY = re.compile(r"(\d{6,})-(\d{4}-\d\d-\d\d)T(\d{6})[+-]\d{4,6}\.json\.gz")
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
class Entry:
    """`number` gives the order, which clocks cannot upset. `day` and `time` are local to where it was taken."""

    number: int
    day: date
    time: str
    path: Path

    @property
    def stamp(self) -> str:
        return f"{self.day}T{self.time}"


class Archive:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._objects = Objects(folder.absolute() / "objects")

    @property
    def exists(self) -> bool:
        return (self.folder / MARKER).is_file()

    def entries(self) -> list[Entry]:
        """Oldest first."""
        if not self.exists:
            raise CaduceusError(f"{self.folder} is not an archive; `snapshot --archive` makes one")
        try:
            check_format((self.folder / MARKER).read_bytes(), self.folder)
        except DECODING_ERRORS as error:
            raise Damaged(f"the archive is damaged: {self.folder / MARKER} cannot be read") from error
        names = ((path, _ENTRY.fullmatch(path.name)) for path in self.folder.glob("snapshots/*"))
        try:
            return sorted(Entry(int(m[1]), date.fromisoformat(m[2]), m[3], path) for path, m in names if m)
        except ValueError as error:
            raise Damaged(f"the archive is damaged: a snapshot in {self.folder} has an impossible date") from error

    def find(self, when: str = "") -> Entry:
        """The last snapshot of that day, or of all."""
        if not (entries := self.entries()):
            raise CaduceusError(f"{self.folder} holds no snapshot yet; add one with `snapshot --archive`")
        matches = [entry for entry in entries if entry.stamp.startswith(when.replace(":", ""))]
        if matches and (len(when) in (0, 10) or len(when) > 12):
            return matches[-1]
        days = [str(day) for day in sorted({entry.day for entry in entries})]
        if len(days) > _MOST_DATES_LISTED:
            days[1:-_MOST_DATES_LISTED] = [f"({counted(len(days) - _MOST_DATES_LISTED - 1, 'more day')})"]
        raise CaduceusError(f"{self.folder} has no snapshot of {when}; it has: {', '.join(days)}")

    def read(self, entry: Entry, used: set[str] | None = None) -> Document:
        used = set() if used is None else used
        try:
            data = read_packed(entry.path)
            check_format(data, entry.path)
            contents = msgspec.convert(self._objects.get_tree(msgspec.json.decode(data), used), _Contents)
        except DECODING_ERRORS as error:
            raise Damaged(f"the archive is damaged: {entry.path} is not a snapshot: {error}") from error
        used.update(body.object for body in (*contents.transcripts, *contents.prompts))
        return Document(contents.snapshot, self._stored(contents.transcripts), self._stored(contents.prompts))

    def _stored(self, bodies: list[_Body]) -> dict[Key, Stored]:
        return {Key(body.profile, body.id): Object(self._objects.folder, body.object, body.size) for body in bodies}

    def newest_whole(self, before: Entry | None = None) -> tuple[Document | None, list[Problem]]:
        """The newest snapshot that can be read, and what is wrong with any newer one."""
        problems: list[Problem] = []
        for entry in reversed(self.entries() if self.exists else []):
            if before is None or entry < before:
                try:
                    return self.read(entry), problems
                except Damaged as error:
                    problems.append(Problem(f"the snapshot of {entry.day}", str(error)))
        return None, problems

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only writer, of an archive that is made if need be."""
        private.make_folder(self.folder)
        others = (path for path in self.folder.iterdir() if not path.name.startswith((".", "lost+found")))
        if any(others) and not self.exists:
            raise CaduceusError(f"{self.folder} has other files in it and is not an archive; name an empty folder")
        try:
            with filelock.FileLock(self.folder / _LOCK, timeout=LOCK_PATIENCE, mode=0o600):
                if not self.exists:
                    with private.replacing(self.folder / MARKER) as file:
                        file.write(msgspec.json.encode({"format": FORMAT}) + b"\n")
                yield
        except filelock.Timeout as error:
            raise CaduceusError(f"another run is still writing to {self.folder}; try again when it ends") from error

    def add(self, document: Document, progress: Progress = silently) -> Path:
        number = max((entry.number for entry in self.entries()), default=0) + 1
        taken = datetime.fromtimestamp(document.snapshot.taken_at, ZoneInfo(document.snapshot.timezone))
        path = self.folder / "snapshots" / f"{number:06}-{taken:%Y-%m-%dT%H%M%S%z}.json.gz"
        self.write(path, document, progress)
        return path

    def write(self, path: Path, document: Document, progress: Progress = silently) -> None:
        self._objects.added.clear()
        try:
            prompts = self._put(document.prompts, silently)
            contents = _Contents(FORMAT, document.snapshot, prompts, self._put(document.transcripts, progress))
            tree = msgspec.json.encode(self._objects.put_tree(msgspec.to_builtins(contents)))
            self._objects.sync()
        except OSError:
            for added in self._objects.added:  # give a full disk its room back
                added.unlink(missing_ok=True)
            raise
        write_packed(path, tree)

    def _put(self, bodies: dict[Key, Stored], progress: Progress) -> list[_Body]:
        listed = []
        for key, stored in bodies.items():
            listed.append(_Body(*key, stored.size, self._objects.put(stored.read())))
            progress("Archiving", len(listed), len(bodies))
        return listed

    def remove(self, entries: list[Entry]) -> int:
        """Remove these snapshots and whatever no other needs. Returns the bytes freed."""
        used: set[str] = set()
        for entry in self.entries():
            if entry not in entries:
                self.read(entry, used)  # a damaged snapshot stops this: what it needs cannot be known
        leftovers = self.folder.glob(f"snapshots/{private.PARTIAL_PREFIX}*")
        freed = 0
        for path in [*(entry.path for entry in entries), *leftovers, *self._objects.unused(used)]:
            freed += path.stat().st_size
            path.unlink()
        return freed
