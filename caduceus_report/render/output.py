"""The output folder. A report is built inside it, beside the earlier one, and takes its place only when whole."""

import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from caduceus_report.errors import CaduceusError
from caduceus_report.fs import private

MARKER = ".caduceus-report"
_NEW, _OLD, _LOCK = (f"{MARKER}-{suffix}" for suffix in ("new", "old", "lock"))
_NOBODYS = {_NEW, _OLD, _LOCK, "lost+found", ".DS_Store"}


def check_output(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise CaduceusError(f"{folder} is a file; give -o a folder")
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    if names - _NOBODYS and MARKER not in names and _OLD not in names:
        raise CaduceusError(
            f"{folder} has other files in it and is not an earlier report; give -o a new or empty folder"
        )


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """The folder itself is never moved or removed, since it may be a mount point."""
    check_output(folder)
    private.make_folder(folder)
    with suppress(OSError):  # some file systems have no owners
        folder.chmod(stat.S_IRWXU)
    new, old = folder / _NEW, folder / _OLD
    try:
        lock = filelock.FileLock(folder / _LOCK, mode=0o600).acquire(timeout=0)
    except filelock.Timeout as error:
        raise CaduceusError(f"another run is writing to {folder}; wait for it, or give -o another folder") from error
    with lock:
        try:
            shutil.rmtree(new, ignore_errors=True)
            private.make_folder(new)
            yield new
            _swap(folder, new, old)
        finally:
            shutil.rmtree(new, ignore_errors=True)
            with suppress(OSError):
                (folder / _LOCK).unlink()


def _swap(folder: Path, new: Path, old: Path) -> None:
    """The marker lists what a report consists of. Whatever else the user keeps in the folder stays."""
    names = sorted(path.name for path in new.iterdir())
    with private.create(new / MARKER) as marker:
        marker.write("".join(f"{name}\n" for name in names).encode())
    ours = {MARKER, *names}
    for listing in (folder / MARKER, old / MARKER):
        ours.update(listing.read_text("utf-8", "replace").split("\n") if listing.is_file() else [])
    shutil.rmtree(old, ignore_errors=True)
    private.make_folder(old)
    moves = [(path, old / path.name) for path in folder.iterdir() if path.name in ours - _NOBODYS]
    moves += [(new / name, folder / name) for name in (MARKER, *names)]
    done = 0
    try:
        for source, target in moves:
            done += 1
            source.rename(target)
    except BaseException:
        for source, target in reversed(moves[:done]):
            if target.exists() and not source.exists():
                target.rename(source)
        old.rmdir()
        raise
    shutil.rmtree(old, ignore_errors=True)
