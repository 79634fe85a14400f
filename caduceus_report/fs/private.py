"""Files and folders that only their owner can read, written whole or not at all, and left behind by no run."""

import errno
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

import platformdirs

from caduceus_report.errors import CaduceusError

PARTIAL_PREFIX = ".caduceus-partial-"
TEMP_ADVICE = "set TMPDIR to a folder with more room"
_SCRATCH_PREFIX = "caduceus-scratch-"
_LONGEST_RUN = 86_400
_is_in_home: ContextVar[Callable[[Path], bool]] = ContextVar("is_in_home", default=lambda _: False)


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
        with _in_use(Path(name)):
            with os.fdopen(descriptor, "wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def keep_out_of_git(folder: Path) -> None:
    """Have git ignore all of a folder that is ours, unless its owner has said otherwise in a `.gitignore`."""
    if not (folder / ".gitignore").exists():
        with replacing(folder / ".gitignore") as file:
            file.write(b"# Written by caduceus-report: this folder is private.\n*\n")


@contextmanager
def scratch_outside(is_in_home: Callable[[Path], bool]) -> Iterator[None]:
    """Keep scratch folders out of the home, where TMPDIR may lie when the agent runs us."""
    token = _is_in_home.set(is_in_home)
    try:
        yield
    finally:
        _is_in_home.reset(token)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty private folder that lasts for the block. Those that killed runs left behind are removed first."""
    parent = _scratch_parent()
    remove_abandoned(parent.glob(f"{_SCRATCH_PREFIX}*"))
    folder = Path(tempfile.mkdtemp(prefix=_SCRATCH_PREFIX, dir=parent))
    try:
        with _in_use(folder):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _scratch_parent() -> Path:
    """TMPDIR, else the user's cache folder: `/tmp` is often memory, and a database can be larger than that."""
    cache = platformdirs.user_cache_path("caduceus-report", appauthor=False)
    for place in filter(None, (os.environ.get("TMPDIR"), str(cache), os.environ.get("TEMP"), "/tmp")):
        if _is_in_home.get()(folder := Path(place).absolute()):
            continue
        if folder == cache:
            with suppress(OSError):
                make_folder(cache)
        if os.access(folder, os.W_OK | os.X_OK) and folder.is_dir():
            return folder
    raise CaduceusError("there is no place for temporary files; set TMPDIR to a folder outside the Hermes home")


@contextmanager
def writing_scratch(what: str) -> Iterator[None]:
    """Turn a full scratch folder into an error that names the setting for it."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise CaduceusError(f"no room for {what} in {_scratch_parent()}: {TEMP_ADVICE}") from error


def remove_abandoned(paths: Iterable[Path]) -> None:
    """Remove those of these scratch folders and partial files that no running process holds."""
    for path in paths:
        with suppress(OSError):
            is_old = time.time() - path.stat().st_mtime > _LONGEST_RUN
            is_begun = any(path.iterdir()) if path.is_dir() else path.stat().st_size  # its maker locks it before that
            if is_old or is_begun:
                with _in_use(path) as is_locked:
                    if is_locked or is_old:
                        shutil.rmtree(path) if path.is_dir() else path.unlink()


@contextmanager
def _in_use(path: Path) -> Iterator[bool]:
    """Hold a lock that ends with the process, however that ends. Gives False on a system that has no such locks."""
    with ExitStack() as stack:
        is_locked = False
        try:
            import fcntl  # filelock cannot lock a folder, nor a file that is being written

            descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_locked = True
        except BlockingIOError:
            raise  # another process holds it
        except (ImportError, OSError):
            pass
        yield is_locked
