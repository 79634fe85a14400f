"""Reading a file or a folder of the home without changing it, hanging on it or running out of memory."""

import math
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from caduceus_report.hermes.io.credentials import Guard
from caduceus_report.hermes.io.decoding import decode, well_formed
from caduceus_report.hermes.io.problems import Missing, SourceLog, Unreadable
from caduceus_report.hermes.io.times import as_time
from caduceus_report.lineage.likeness import plain

MEGABYTE = 1024 * 1024
LARGEST_TEXT = 8 * MEGABYTE
LARGEST_RECORDS = 128 * MEGABYTE


class Withheld(Unreadable):
    def __init__(self) -> None:
        super().__init__("it holds credentials, or links to a file that does, so it was not opened")


class Content(NamedTuple):
    data: bytes
    modified_at: float | None


@contextmanager
def as_unreadable() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        if error.filename and Path(os.fsdecode(error.filename)).is_symlink():
            raise Unreadable("it is a link to something that does not exist") from error
        raise Missing("it does not exist") from error
    except OSError as error:
        raise Unreadable(error.strerror or type(error).__name__) from error


@contextmanager
def open_regular(path: Path) -> Iterator[BinaryIO]:
    with as_unreadable():
        if not stat.S_ISREG(path.stat().st_mode):
            raise Unreadable("it is not a regular file")
        # Should it have become a FIFO since, opening it still returns at once.
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0))
    with os.fdopen(descriptor, "rb") as file:
        yield file


def _check_allowed(path: Path, guard: Guard | None) -> None:
    if "\0" in str(path):
        raise Missing("no file can have this name")
    if guard and guard.forbids(path):
        raise Withheld


def read_bytes(path: Path, guard: Guard | None, limit: int = LARGEST_TEXT) -> Content:
    """Only the readers of `.env` and `config.yaml` go without a guard."""
    _check_allowed(path, guard)
    with open_regular(path) as file, as_unreadable():
        status = os.fstat(file.fileno())
        if status.st_size > limit:
            raise Unreadable(too_large(status.st_size, limit))
        return Content(file.read(), as_time(status.st_mtime))


def read_text(path: Path, log: SourceLog, guard: Guard | None, limit: int = LARGEST_TEXT) -> str:
    """Ready to parse: without a byte order mark, and with Unix line endings."""
    decoded = decode(read_bytes(path, guard, limit).data)
    if decoded.warning:
        log.warn(log.current_item or display(path.name), decoded.warning)
    return plain(decoded.text)


def read_tail(path: Path, size: int, guard: Guard) -> str:
    """The last whole lines."""
    _check_allowed(path, guard)
    with open_regular(path) as file, as_unreadable():
        start = file.seek(max(os.fstat(file.fileno()).st_size - size, 0))
        data = file.read(size)
    return decode(data.partition(b"\n")[2] if start else data).text


def children(folder: Path) -> list[Path]:
    with as_unreadable():
        return sorted(folder.iterdir())


def why_unlisted(folder: Path) -> str:
    """Why a folder that exists cannot be listed; empty if it can."""
    try:
        children(folder)
    except Unreadable as error:
        return "" if isinstance(error, Missing) else str(error)
    return ""


def subfolders(folder: Path) -> list[Path]:
    return list(filter(is_folder, children(folder)))


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 - `Path.is_dir` raises where permission is denied


def exists(path: Path) -> bool:
    """Also where that cannot be told, so that whoever goes on to open it learns why."""
    try:
        path.lstat()
    except OSError as error:
        return not isinstance(error, FileNotFoundError | NotADirectoryError)
    return True


def modified_at(path: Path) -> float | None:
    with as_unreadable():
        return as_time(path.stat().st_mtime)


def display(*parts: str | Path) -> str:
    """A path as the snapshot holds it."""
    return well_formed(Path(*parts).as_posix())


def too_large(size: int, limit: int) -> str:
    return f"it is {math.ceil(size / MEGABYTE):,} MB, over the limit of {limit // MEGABYTE} MB"
