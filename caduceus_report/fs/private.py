"""Files and folders that only their owner can read, written whole or not at all."""

import errno
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from caduceus_report.errors import CaduceusError

PARTIAL_PREFIX = ".partial-"
TEMP_ADVICE = "set TMPDIR (TEMP on Windows) to a folder with more room"
_scratch_parent: ContextVar[Path | None] = ContextVar("scratch_parent", default=None)


def make_folder(path: Path) -> None:
    """Like `mkdir -p`, but every folder that it makes is private, not only the last."""
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)


def create(path: Path) -> BinaryIO:
    """Open a new file; one that exists is an error."""
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only once everything is on the disk."""
    make_folder(path.parent)
    descriptor, name = tempfile.mkstemp(prefix=PARTIAL_PREFIX, dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


@contextmanager
def scratch_outside(is_in_home: Callable[[Path], bool]) -> Iterator[None]:
    """When the agent runs us, TMPDIR may be in its home. Even `tempfile`'s probe of it would write there."""
    named = [Path(name) for variable in ("TMPDIR", "TEMP", "TMP") if (name := os.environ.get(variable))]
    parent = None
    if any(map(is_in_home, named)):
        others = (*named, Path("/tmp"), Path.home() / "AppData/Local/Temp", Path.home())
        parent = next((path for path in others if path.is_dir() and not is_in_home(path)), None)
        if parent is None:
            raise CaduceusError("the temporary folder is inside the Hermes home; set TMPDIR to a folder outside it")
    token = _scratch_parent.set(parent)
    try:
        yield
    finally:
        _scratch_parent.reset(token)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="caduceus-", dir=_scratch_parent.get()))
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def writing_scratch(what: str) -> Iterator[None]:
    """Turn a full temporary folder into an error that names the setting for it."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        folder = _scratch_parent.get() or tempfile.gettempdir()
        raise CaduceusError(f"no room for {what} in {folder}: {TEMP_ADVICE}") from error
