"""A private temporary file that holds transcripts, so that memory never has to."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from caduceus_report.fs import private
from caduceus_report.model import Prompt, Transcript

_WHAT = "the transcripts"


@dataclass(frozen=True, slots=True)
class Slice:
    path: Path
    offset: int
    size: int
    digest: str

    @classmethod
    def of(cls, data: bytes, path: Path, offset: int) -> "Slice":
        return cls(path, offset, len(data), hashlib.sha256(data).hexdigest())

    def read(self) -> bytes:
        with self.path.open("rb") as file:
            file.seek(self.offset)
            return file.read(self.size)


class Spool:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._path = folder / "spool"
        self._file = private.create(self._path)
        self._copies = 0

    def add(self, body: Transcript | Prompt) -> Slice:
        return self.add_bytes(msgspec.json.encode(body))

    def add_bytes(self, data: bytes) -> Slice:
        offset = self._file.tell()
        with private.writing_scratch(_WHAT):
            self._file.write(data)
            self._file.flush()
        return Slice.of(data, self._path, offset)

    def add_file(self, blocks: Iterable[bytes]) -> Path:
        self._copies += 1
        path = self._folder / f"copy-{self._copies}"
        with private.writing_scratch(_WHAT), private.create(path) as file:
            file.writelines(blocks)
        return path

    def close(self) -> None:
        with suppress(OSError):  # a full disk has been reported already
            self._file.close()


@contextmanager
def open_spool() -> Iterator[Spool]:
    with private.scratch_folder() as folder:
        spool = Spool(folder)
        try:
            yield spool
        finally:
            spool.close()
