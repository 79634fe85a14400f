"""Data stored under its own hash, so that what has not changed is stored once and damage cannot go unnoticed."""

import hashlib
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from caduceus_report.errors import CaduceusError
from caduceus_report.fs import private
from caduceus_report.fs.files import display
from caduceus_report.model import Cause, Why
from caduceus_report.store import packing

PARTS = "$parts"
_CHUNK = 16_384
_COST_OF_OPENING = 4096
JSON, BINARY, _SPARE = ".json.gz", ".bin.gz", ".spare.json.gz"
_DIGEST = re.compile(r"[0-9a-f]{64}")
# Inside a JSON string its quotes would be escaped, so this matches nothing but the real thing.
_REFERENCE = re.compile(rb'\{\s*"\$parts"\s*:\s*(\[[^\]{]*\])\s*\}')
_NAMES_OBJECTS = (b'{"$parts":', b',"object":"')


class Damaged(CaduceusError):
    """A file of an archive is not as it was written."""

    def __init__(self, path: Path, fault: str) -> None:
        super().__init__(f"the archive is damaged: {path} {fault}")
        self.cause = Cause(Why.ARCHIVE_DAMAGED, name=display(path))


def read_packed(path: Path) -> bytes:
    if not path.is_file():
        raise Damaged(path, "is missing")
    try:
        return packing.unpacked(path.read_bytes())
    except packing.UNPACKING_ERRORS as error:
        raise Damaged(path, "cannot be unpacked") from error
    except OSError as error:
        raise Damaged(path, f"cannot be read ({error.strerror})") from error
    except packing.TooLarge as error:
        raise Damaged(path, error.fault) from error


def write_packed(path: Path, data: bytes) -> None:
    with private.replacing(path) as file:
        file.write(packing.pack(data, path.name))


def sync_folders(folders: Iterable[Path]) -> None:
    """Make new and removed names last through a power cut, on systems that can be asked to."""
    for folder in folders:
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


@dataclass(frozen=True, slots=True)
class Object:
    folder: Path
    digest: str
    size: int = 0
    suffix: str = JSON

    @property
    def path(self) -> Path:
        if not _DIGEST.fullmatch(self.digest):
            raise Damaged(self.folder, "is asked for an object whose name is no hash")
        return self.folder / f"{self.digest[:2]}/{self.digest}{self.suffix}"

    @property
    def is_intact(self) -> bool:
        with suppress(OSError):
            return (path := self.path).is_file() and packing.is_sealed(path.read_bytes(), path.name)
        return False

    def read(self) -> bytes:
        data = read_packed(self.path)
        if hashlib.sha256(data).hexdigest() != self.digest:
            raise Damaged(self.path, "does not have its hash")
        return data


class Objects:
    """One writer's additions to the store."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._added: list[Path] = []

    def put(self, data: bytes, suffix: str = JSON) -> str:
        """An object that is there already is checked, so that a new snapshot never leans on a damaged one."""
        stored = Object(self._folder, hashlib.sha256(data).hexdigest(), suffix=suffix)
        if not stored.is_intact:
            is_new = not stored.path.exists()
            write_packed(stored.path, data)
            if is_new:
                self._added.append(stored.path)
        return stored.digest

    def _put_part(self, data: bytes) -> str:
        """A part that names other objects is stored twice, since damage to it would cost all of those too."""
        if any(sign in data for sign in _NAMES_OBJECTS):
            self.put(data, _SPARE)
        return self.put(data)

    def put_tree(self, value: Any) -> Any:
        """The value with each long list moved out, in chunks that end where their content says and not by count."""
        if isinstance(value, dict):
            return {key: self.put_tree(item) for key, item in value.items()}
        if not isinstance(value, list):
            return value
        items = [self._encoded(item) for item in value]
        if sum(map(len, items)) < _CHUNK:
            return list(map(msgspec.Raw, items))
        digests = []
        start = 0
        for end, item in enumerate(items, 1):
            # The chance that an item ends a chunk grows with its size, so chunks come to about `_CHUNK` bytes.
            if end == len(items) or zlib.crc32(item) % _CHUNK < len(item):
                digests.append(self._put_part(b"[%s]" % b",".join(items[start:end])))
                start = end
        return {PARTS: digests}

    def _encoded(self, item: Any) -> bytes:
        if len(data := msgspec.json.encode(item)) < _CHUNK:
            return data
        del data  # a profile's is megabytes
        return msgspec.json.encode(self.put_tree(item))

    def sync(self) -> None:
        sync_folders({self._folder.parent, self._folder, *(path.parent for path in self._added)})

    def take_back(self) -> None:
        for path in self._added:
            path.unlink(missing_ok=True)


class Tree:
    """The JSON of a snapshot's file, with the lists that `put_tree` moved out put back.

    A damaged part is left out and noted in `damage`; in a list of revisions, `lost_revision` takes its place.
    """

    def __init__(self, path: Path, folder: Path, lost_revision: bytes) -> None:
        self.objects: set[str] = set()
        self.damage: list[Damaged] = []
        self._path, self._folder, self._lost_revision = path, folder, lost_revision
        self._packed = self._unpacked = 0

    def joined(self, data: bytes) -> bytes:
        return _REFERENCE.sub(self._list, data)

    def _list(self, reference: re.Match[bytes]) -> bytes:
        is_revisions = reference.string.endswith(b'"revisions":', 0, reference.start())
        stand_in = self._lost_revision if is_revisions else b""
        parts = (self._items(digest) or stand_in for digest in msgspec.json.decode(reference[1], type=list[str]))
        return b"[%s]" % b",".join(filter(None, parts))

    def _items(self, digest: str) -> bytes:
        is_new = digest not in self.objects
        self.objects.add(digest)
        data, packed_size = self._read(Object(self._folder, digest))
        self._packed += packed_size if is_new else 0
        self._unpacked += len(data) + _COST_OF_OPENING
        if self._unpacked > packing.allowance(self._packed):  # parts that name one another again and again
            raise Damaged(self._path, packing.TooLarge.fault)
        return self.joined(data.strip()[1:-1])

    def _read(self, part: Object) -> tuple[bytes, int]:
        errors = []
        for copy in (part, replace(part, suffix=_SPARE)):
            try:
                return copy.read(), copy.path.stat().st_size
            except Damaged as error:
                errors.append(error)
        self.damage.append(errors[0])
        return b"", 0


def unused(folder: Path, used: set[str]) -> Iterator[Path]:
    """Objects that nothing names."""
    for path in folder.glob("??/*"):
        if _DIGEST.fullmatch(digest := path.name.partition(".")[0]) and digest not in used:
            yield path
