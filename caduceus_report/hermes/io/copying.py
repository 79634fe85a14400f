"""A consistent private copy of a live SQLite database, made without taking any lock on it.

Opening the original is never safe: read-only mode leaves files beside it and can hold a writer up, and immutable mode
misses the write-ahead log.
"""

import errno
import filecmp
import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from caduceus_report import private
from caduceus_report.hermes.io.credentials import real
from caduceus_report.hermes.io.files import MEGABYTE, as_unreadable, open_regular
from caduceus_report.hermes.io.problems import Missing, Unreadable

PATIENCE = 10.0
FEWEST_TRIES = 5
_WAL_HEADER = 32
_DATABASE_HEADER = 100
_TIMESTAMP_GRAIN = 2.0


class _Mark(NamedTuple):
    header: bytes
    size: int
    modified_ns: int
    inode: int


def copy_database(source: Path, target: Path) -> None:
    source = real(source)  # SQLite keeps its log beside the file itself, not beside a link to it
    deadline, tries = time.monotonic() + PATIENCE, 0
    while not _try_copy(source, target):
        tries += 1
        if tries >= FEWEST_TRIES and time.monotonic() > deadline:
            raise Unreadable(
                f"it changed during each of {tries} attempts to copy it; "
                "try again when Hermes is less busy, or read an unpacked `hermes backup`"
            )
        time.sleep(0.005 * (tries % 7))  # out of step with a writer that keeps a rhythm


def _try_copy(source: Path, target: Path) -> bool:
    wal, journal = (source.with_name(source.name + suffix) for suffix in ("-wal", "-journal"))
    database_before, wal_before, journal_before = _marks(source, wal, journal)
    began = time.time()
    _copy(source, target)
    for companion, suffix in ((wal, "-wal"), (journal, "-journal")):
        target.with_name(target.name + suffix).unlink(missing_ok=True)
        with suppress(Missing):
            _copy(companion, target.with_name(target.name + suffix))
    if wal_before and len(wal_before.header) == _WAL_HEADER:
        # Until the log starts afresh, it holds every page that a checkpoint can have written meanwhile.
        wal_after = _mark(wal, _WAL_HEADER)
        return wal_after is not None and wal_after.header == wal_before.header
    # A write within the same tick of the file system's clock would not show in the file's time.
    is_recent = database_before is not None and began - database_before.modified_ns / 1e9 < _TIMESTAMP_GRAIN
    if is_recent and not _is_same(source, target):
        return False
    return _marks(source, wal, journal) == (database_before, wal_before, journal_before)


def _marks(database: Path, wal: Path, journal: Path) -> tuple[_Mark | None, ...]:
    return _mark(database, _DATABASE_HEADER), _mark(wal, _WAL_HEADER), _mark(journal, _WAL_HEADER)


def _mark(path: Path, header_size: int) -> _Mark | None:
    with suppress(Missing), open_regular(path) as file, as_unreadable():
        status = os.fstat(file.fileno())
        return _Mark(file.read(header_size), status.st_size, status.st_mtime_ns, status.st_ino)
    return None


def _is_same(source: Path, target: Path) -> bool:
    filecmp.clear_cache()
    with as_unreadable():
        return filecmp.cmp(source, target, shallow=False)


def _copy(source: Path, target: Path) -> None:
    target.unlink(missing_ok=True)
    with open_regular(source) as reader, as_unreadable():
        size = os.fstat(reader.fileno()).st_size
        with private.writing_scratch(f"a private copy of {source.name} ({size / MEGABYTE:,.0f} MB)"):
            if shutil.disk_usage(target.parent).free < size:
                raise OSError(errno.ENOSPC, tempfile.gettempdir())
            with private.create(target) as writer:
                shutil.copyfileobj(reader, writer, MEGABYTE)
