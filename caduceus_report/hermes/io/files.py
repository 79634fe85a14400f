"""Reading a file of the home, unless it holds credentials or is too large."""

import os
from pathlib import Path
from typing import NamedTuple

from caduceus_report.fs.decoding import decode
from caduceus_report.fs.errors import Missing, Unreadable
from caduceus_report.fs.files import MEGABYTE, as_unreadable, display, open_regular, too_large
from caduceus_report.hermes.io.clock import as_time
from caduceus_report.hermes.io.credential_files import Guard
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.model import Cause, Why, plain

LARGEST_TEXT = 8 * MEGABYTE
LARGEST_RECORDS = 128 * MEGABYTE


class Withheld(Unreadable):
    def __init__(self) -> None:
        super().__init__(Cause(Why.HOLDS_CREDENTIALS))


class Content(NamedTuple):
    data: bytes
    modified_at: float | None


def _check_allowed(path: Path, guard: Guard | None) -> None:
    if "\0" in str(path):
        raise Missing(Cause(Why.IMPOSSIBLE_NAME))
    if guard and guard.forbids(path):
        raise Withheld


def read_bytes(path: Path, guard: Guard | None, limit: int = LARGEST_TEXT) -> Content:
    """Read a file and its time. Only the readers of `.env` and `config.yaml` go without a guard."""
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
    """The last whole lines of a log, which Hermes writes in UTF-8."""
    _check_allowed(path, guard)
    with open_regular(path) as file, as_unreadable():
        start = file.seek(max(os.fstat(file.fileno()).st_size - size, 0))
        data = file.read(size)
    return (data.partition(b"\n")[2] if start else data).decode(errors="replace")


def modified_at(path: Path) -> float | None:
    with as_unreadable():
        return as_time(path.stat().st_mtime)
