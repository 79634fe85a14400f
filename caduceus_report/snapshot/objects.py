"""JSON stored under its own hash, so that what has not changed is stored once and damage cannot go unnoticed."""

import gzip
import hashlib
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from caduceus_report import private
from caduceus_report.errors import CaduceusError

PARTS = "$parts"
_CHUNK = 16_384
_SUFFIX = ".json.gz"
_DIGEST = re.compile(r"[0-9a-f]{64}")


class Damaged(CaduceusError):
    pass


def read_packed(path: Path) -> bytes:
    try:
        return gzip.decompress(path.read_bytes())
    except FileNotFoundError as error:
        raise Damaged(f"the archive is damaged: {path} is missing") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Damaged(f"the archive is damaged: {path} cannot be unpacked") from error


def write_packed(path: Path, data: bytes) -> None:
    with private.replacing(path) as file:
        file.write(gzip.compress(data, compresslevel=6, mtime=0))


@dataclass(frozen=True, slots=True)
class Object:
    folder: Path
    digest: str
    size: int = 0

    @property
    def path(self) -> Path:
        if not _DIGEST.fullmatch(self.digest):
            raise Damaged(f"the archive is damaged: a snapshot in {self.folder.parent} names an impossible object")
        return self.folder / self.digest[:2] / f"{self.digest}{_SUFFIX}"

    def read(self) -> bytes:
        data = read_packed(self.path)
        if hashlib.sha256(data).hexdigest() != self.digest:
            raise Damaged(f"the archive is damaged: {self.path} does not have its hash")
        return data


class Objects:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.added: list[Path] = []

    def put(self, data: bytes) -> str:
        """An object that is there already is checked, so that a new snapshot never leans on a damaged one."""
        stored = Object(self.folder, hashlib.sha256(data).hexdigest())
        with suppress(Damaged):
            if read_packed(stored.path) == data:
                return stored.digest
        is_new = not stored.path.exists()
        write_packed(stored.path, data)
        self.added += [stored.path] * is_new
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
        digests, start = [], 0
        for end, item in enumerate(items, 1):
            if end == len(items) or zlib.crc32(item) % _CHUNK < len(item):
                digests.append(self.put(b"[%s]" % b",".join(items[start:end])))
                start = end
        return {PARTS: digests}

    def _encoded(self, item: Any) -> bytes:
        if len(data := msgspec.json.encode(item)) < _CHUNK:
            return data
        del data
        return msgspec.json.encode(self.put_tree(item))

    def get_tree(self, value: Any, used: set[str]) -> Any:
        """The reverse of `put_tree`. Notes every object that it reads in `used`."""
        if isinstance(value, list):
            return [self.get_tree(item, used) for item in value]
        if not isinstance(value, dict):
            return value
        if isinstance(digests := value.get(PARTS), list):
            used.update(map(str, digests))
            return [item for digest in digests for item in self._chunk(str(digest), used)]
        return {key: self.get_tree(item, used) for key, item in value.items()}

    def _chunk(self, digest: str, used: set[str]) -> Any:
        data = Object(self.folder, digest).read()
        items = msgspec.json.decode(data, type=list[Any])
        return self.get_tree(items, used) if PARTS.encode() in data else items

    def sync(self) -> None:
        """Make the new names last through a power cut, on systems that can be asked to."""
        for folder in {self.folder, *(path.parent for path in self.added)}:
            with suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)

    def unused(self, used: set[str]) -> Iterator[Path]:
        for path in self.folder.glob("??/*"):
            digest = path.name.removesuffix(_SUFFIX)
            if path.name.startswith(private.PARTIAL_PREFIX) or (_DIGEST.fullmatch(digest) and digest not in used):
                yield path
