"""JSON stored under its own hash, so that what has not changed is stored once and damage cannot go unnoticed."""

import hashlib
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from caduceus_report.errors import CaduceusError
from caduceus_report.fs import private
from caduceus_report.store import packing

PARTS = "$parts"
_CHUNK = 16_384
_COST_OF_OPENING = 4096
_SUFFIX = ".json.gz"
_DIGEST = re.compile(r"[0-9a-f]{64}")
# Inside a JSON string its quotes would be escaped, so this matches nothing but the real thing.
_REFERENCE = re.compile(rb'\{\s*"\$parts"\s*:\s*(\[[^\]{]*\])\s*\}')


class Damaged(CaduceusError):
    def __init__(self, path: Path, fault: str) -> None:
        super().__init__(f"the archive is damaged: {path} {fault}")


def read_packed(path: Path) -> bytes:
    if not path.is_file():
        raise Damaged(path, "is missing")
    try:
        return b"".join(packing.unpack(path))
    except packing.UNPACKING_ERRORS as error:
        raise Damaged(path, "cannot be unpacked") from error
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

    @property
    def path(self) -> Path:
        if not _DIGEST.fullmatch(self.digest):
            raise Damaged(self.folder, "is asked for an object whose name is no hash")
        return self.folder / self.digest[:2] / f"{self.digest}{_SUFFIX}"

    @property
    def is_intact(self) -> bool:
        path = self.path
        return path.is_file() and packing.is_sealed(path.read_bytes(), path.name)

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

    def put(self, data: bytes) -> str:
        """An object that is there already is checked, so that a new snapshot never leans on a damaged one."""
        stored = Object(self._folder, hashlib.sha256(data).hexdigest())
        if not stored.is_intact:
            is_new = not stored.path.exists()
            write_packed(stored.path, data)
            if is_new:
                self._added.append(stored.path)
        return stored.digest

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
                digests.append(self.put(b"[%s]" % b",".join(items[start:end])))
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


def read_tree(path: Path, folder: Path, used: set[str]) -> bytes:
    """The JSON in `path` with the lists that `put_tree` moved out put back. Notes their objects in `used`."""
    seen: set[str] = set()
    packed = unpacked = 0

    def items_of(digest: str) -> bytes:
        nonlocal packed, unpacked
        chunk = Object(folder, digest)
        data = chunk.read()
        packed += 0 if digest in seen else chunk.path.stat().st_size
        unpacked += len(data) + _COST_OF_OPENING
        if unpacked > packing.allowance(packed):  # chunks that name one another again and again
            raise Damaged(path, packing.TooLarge.fault)
        seen.add(digest)
        return _REFERENCE.sub(joined, data.strip()[1:-1])

    def joined(reference: re.Match[bytes]) -> bytes:
        return b"[%s]" % b",".join(map(items_of, msgspec.json.decode(reference[1], type=list[str])))

    whole = _REFERENCE.sub(joined, read_packed(path))
    used |= seen
    return whole


def unused(folder: Path, used: set[str]) -> Iterator[Path]:
    """Objects that nothing names, and what a killed run left half written."""
    for path in folder.glob("??/*"):
        digest = path.name.removesuffix(_SUFFIX)
        if path.name.startswith(private.PARTIAL_PREFIX) or (_DIGEST.fullmatch(digest) and digest not in used):
            yield path
