"""A consistent private copy of a live SQLite database, made without taking any lock on it.

Opening the original is never safe: read-only mode leaves files beside it and can hold a writer up, and immutable mode
misses the write-ahead log.
"""

import errno
import os
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from caduceus_report.fs import private
from caduceus_report.fs.errors import Missing, Unreadable
from caduceus_report.fs.files import MEGABYTE, as_unreadable, open_regular, real
from caduceus_report.model import Cause, Why

BLOCK = 256 * 1024
PATIENCE_FOR_THE_WHOLE = 1.0
PATIENCE = 10.0
FEWEST_PASSES = 8
_TRIES_A_PASS = 20
_COMPANIONS = ("-wal", "-journal")
_LOG_PIECE = 16 * BLOCK
_WAL_HEADER = 32
_DATABASE_HEADER = 100
_TIMESTAMP_GRAIN = 2.0


class _Mark(NamedTuple):
    """What a write to a file would change."""

    header: bytes
    size: int
    modified_ns: int
    inode: int


class _Marks(NamedTuple):
    database: _Mark | None
    wal: _Mark | None
    journal: _Mark | None


def copy_database(source: Path, target: Path) -> None:
    source = real(source)  # SQLite keeps its log beside the file itself, not beside a link to it
    began = time.monotonic()
    for tries in count(1):
        if _try_copy(source, target, range(_blocks_in(target))):
            return
        if time.monotonic() - began >= PATIENCE_FOR_THE_WHOLE:
            break
        _pause(tries)
    _copy_in_parts(source, target, deadline=began + PATIENCE)


def _copy_in_parts(source: Path, target: Path, deadline: float) -> None:
    """For a database too large to copy between two writes, where a writer keeps to a few places.

    Only the blocks that are seen to change are copied between two writes. The copy is of that moment if every other
    block is the same afterwards as it was before.
    """
    changing: set[int] = set()
    has_moment = False
    for passes in count(1):
        changed = _update(source, target, sorted(set(range(_blocks_in(target))) - changing), to_the_end=False)
        if has_moment and not changed:
            return
        if passes >= FEWEST_PASSES and time.monotonic() > deadline:
            raise Unreadable(Cause(Why.KEPT_CHANGING, count=passes))
        changing |= changed
        for tries in range(_TRIES_A_PASS):
            if has_moment := _try_copy(source, target, sorted(changing)):
                break
            _pause(tries)


def _pause(tries: int) -> None:
    time.sleep(0.005 * (tries % 7))  # out of step with a writer that keeps a rhythm


def _try_copy(source: Path, target: Path, blocks: Sequence[int]) -> bool:
    """Copy these blocks, the file's end and its companions, and tell whether they are all of one moment."""
    before = _marks(source)
    began = time.time()
    first_new = _blocks_in(target)
    _update(source, target, blocks)
    for suffix in _COMPANIONS:
        _beside(target, suffix).unlink(missing_ok=True)
        with suppress(Missing):
            _copy_companion(_beside(source, suffix), _beside(target, suffix))
    if before.wal and len(before.wal.header) == _WAL_HEADER:
        # Until the log starts afresh, it holds every page that a checkpoint can have written meanwhile.
        wal_after = _mark(_beside(source, "-wal"), _WAL_HEADER)
        return wal_after is not None and wal_after.header == before.wal.header
    # A write within the same tick of the file system's clock would not show in the file's time.
    is_recent = before.database is not None and began - before.database.modified_ns / 1e9 < _TIMESTAMP_GRAIN
    if is_recent and _update(source, target, [*blocks, *range(first_new, _blocks_in(target))]):
        return False
    return _marks(source) == before


def _copy_companion(source: Path, target: Path) -> None:
    """Copy a log, which is open only while a piece of it is read, and never while we wait for our own disk.

    Hermes refuses to start while any process holds a log open that it has deleted.
    """
    piece = _piece_of(source, 0)
    with private.writing_scratch(f"a private copy of {source.name}"), private.create(target) as writer:
        while writer.write(piece) == _LOG_PIECE:
            piece = _piece_of(source, writer.tell())


def _piece_of(log: Path, offset: int) -> bytes:
    with open_regular(log) as reader, as_unreadable():
        reader.seek(offset)
        return reader.read(_LOG_PIECE)


def _beside(database: Path, suffix: str) -> Path:
    return database.with_name(database.name + suffix)


def _marks(database: Path) -> _Marks:
    companions = (_mark(_beside(database, suffix), _WAL_HEADER) for suffix in _COMPANIONS)
    return _Marks(_mark(database, _DATABASE_HEADER), *companions)


def _mark(path: Path, header_size: int) -> _Mark | None:
    with suppress(Missing), open_regular(path) as file, as_unreadable():
        status = os.fstat(file.fileno())
        return _Mark(file.read(header_size), status.st_size, status.st_mtime_ns, status.st_ino)
    return None


def _blocks_in(copy: Path) -> int:
    """Count a copy's blocks, but not a last one that is not full."""
    return copy.stat().st_size // BLOCK if copy.exists() else 0


def _update(source: Path, target: Path, blocks: Sequence[int], to_the_end: bool = True) -> set[int]:
    """Make these blocks of the copy, and all that it lacks at its end, as in the source. Tell which differed."""
    differed = set()
    with open_regular(source) as reader, as_unreadable():
        size = os.fstat(reader.fileno()).st_size
        have = _blocks_in(target)
        lacking = range(have, size // BLOCK + 1) if to_the_end else ()
        with private.writing_scratch(f"a private copy of {source.name} ({size / MEGABYTE:,.0f} MB)"):
            if shutil.disk_usage(target.parent).free < size - have * BLOCK:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            if not target.exists():
                private.create(target).close()
            with target.open("r+b") as writer:
                for block in (*blocks, *lacking):
                    reader.seek(block * BLOCK)
                    writer.seek(block * BLOCK)
                    if (data := reader.read(BLOCK)) != writer.read(BLOCK):
                        writer.seek(block * BLOCK)
                        writer.write(data)
                        differed.add(block)
                if to_the_end:
                    writer.truncate(size)
    return differed
