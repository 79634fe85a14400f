"""Listing folders and opening files without changing them or hanging on them."""

import math
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from caduceus_report.fs.decoding import well_formed
from caduceus_report.fs.errors import Missing, Unreadable
from caduceus_report.model import Cause, Why

MEGABYTE = 1024 * 1024


@contextmanager
def as_unreadable() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        if error.filename and Path(os.fsdecode(error.filename)).is_symlink():
            raise Unreadable(Cause(Why.BROKEN_LINK)) from error
        raise Missing(Cause(Why.DOES_NOT_EXIST)) from error
    except OSError as error:
        raise Unreadable(Cause(Why.SYSTEM_ERROR, detail=error.strerror or type(error).__name__)) from error


@contextmanager
def open_regular(path: Path) -> Iterator[BinaryIO]:
    with as_unreadable():
        if not stat.S_ISREG(path.stat().st_mode):
            raise Unreadable(Cause(Why.NOT_A_FILE))
        # Should it have become a FIFO since, opening it still returns at once.
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0))
    with os.fdopen(descriptor, "rb") as file:
        yield file


def children(folder: Path) -> list[Path]:
    with as_unreadable():
        return sorted(folder.iterdir())


def why_unlisted(folder: Path) -> Cause | None:
    """Why a folder that exists cannot be listed; None if it can."""
    try:
        children(folder)
    except Unreadable as error:
        return None if isinstance(error, Missing) else error.cause
    return None


def subfolders(folder: Path) -> list[Path]:
    return list(filter(is_folder, children(folder)))


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 - `Path.is_dir` raises where permission is denied


def exists(path: Path) -> bool:
    """Whether a path exists. One that cannot be told counts, so that whoever goes on to open it learns why."""
    try:
        path.lstat()
    except OSError as error:
        return not isinstance(error, FileNotFoundError | NotADirectoryError)
    return True


def display(*parts: str | Path) -> str:
    """A path as the snapshot holds it."""
    return well_formed(Path(*parts).as_posix())


def too_large(size: int, limit: int) -> Cause:
    return Cause(Why.TOO_LARGE, count=math.ceil(size / MEGABYTE), limit=limit // MEGABYTE)


def real(path: Path) -> Path:
    """Like `resolve`, but a loop of links is not an error."""
    return Path(os.path.realpath(path))
