"""The output folder. Files that changed are staged inside it, and take their places only when all are written."""

import hashlib
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import filelock

from caduceus_report.errors import CaduceusError
from caduceus_report.fs import private
from caduceus_report.render.manifest import MANIFEST, is_a_report, manifest_of, own_files

_NEW, _OLD, _LOCK = (f"{MANIFEST}-{suffix}" for suffix in ("new", "old", "lock"))
_NOBODYS = {_NEW, _OLD, _LOCK, "lost+found", ".DS_Store"}
_GITIGNORE, _IGNORE_ALL = ".gitignore", b"# This report is private.\n*\n"


@dataclass(frozen=True)
class Output:
    """Takes a report's files into `folder`, except those that the report in `earlier` already has.

    `files` lists the path and digest of all of them.
    """

    folder: Path
    earlier: Path | None = None
    files: list[tuple[str, str]] = field(default_factory=list)

    def write(self, path: str, content: bytes) -> None:
        self.files.append((path, digest_of(content)))
        if self.read_earlier(path) != content:
            write_file(self.folder, path, content)

    def read_earlier(self, path: str) -> bytes | None:
        with suppress(OSError, ValueError):
            if self.earlier and stat.S_ISREG((self.earlier / path).lstat().st_mode):
                return (self.earlier / path).read_bytes()
        return None

    def paths(self) -> set[str]:
        """List the report's files, and fail if two contents were meant for one."""
        digests: dict[str, str] = {}
        for path, digest in self.files:
            if digests.setdefault(path, digest) != digest:
                raise CaduceusError(f"two different pages would be written to {path}; the snapshot uses a name twice")
        return set(digests)


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def write_file(folder: Path, path: str, content: bytes) -> None:
    target = folder / path
    private.make_folder(target.parent)
    with open(target, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)


def check_output(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise CaduceusError(f"{folder} is a file; give -o a folder")
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    if names - _NOBODYS and _OLD not in names and not is_a_report(folder):
        raise CaduceusError(
            f"{folder} has other files in it and is not an earlier report; give -o a new or empty folder"
        )


@contextmanager
def staged(folder: Path) -> Iterator[Output]:
    """Give an output whose files then replace the report in `folder`, which may be a mount point and never moves."""
    check_output(folder)
    private.make_folder(folder)
    with suppress(OSError):  # some file systems have no owners
        folder.chmod(stat.S_IRWXU)
    try:
        lock = filelock.FileLock(folder / _LOCK, mode=0o600).acquire(timeout=0)
    except filelock.Timeout as error:
        raise CaduceusError(f"another run is writing to {folder}; wait for it, or give -o another folder") from error
    with lock:
        try:
            _clear_staging(folder)
            output = Output(folder / _NEW, folder)
            private.make_folder(output.folder)
            if output.read_earlier(_GITIGNORE) in (None, _IGNORE_ALL) or _GITIGNORE in own_files(folder, set()):
                output.write(_GITIGNORE, _IGNORE_ALL)
            yield output
            _publish(folder, output)
        finally:
            _clear_staging(folder)
            with suppress(OSError):
                (folder / _LOCK).unlink()


def _clear_staging(folder: Path) -> None:
    for name in (_NEW, _OLD):
        shutil.rmtree(folder / name, ignore_errors=True)


def _publish(folder: Path, output: Output) -> None:
    """Add files, then replace, then remove, so that even after a kill every page is whole and no link is dead."""
    paths = output.paths()
    ours = own_files(folder, paths)
    changed = sorted((path for path in paths if (output.folder / path).exists()), key=lambda p: (p in ours, p))
    _refuse_to_overwrite(folder, [path for path in changed if path not in ours])
    write_file(output.folder, MANIFEST, manifest_of(ours | paths))  # whatever a kill leaves is then known to be ours
    _move_in(folder, [MANIFEST, *changed])
    _remove(folder, ours - paths)
    write_file(output.folder, MANIFEST, manifest_of(paths))
    (output.folder / MANIFEST).replace(folder / MANIFEST)


def _refuse_to_overwrite(folder: Path, paths: list[str]) -> None:
    parents = {parent for path in paths for parent in Path(path).parents[:-1]}
    in_the_way = [path for path in paths if os.path.lexists(folder / path)]
    in_the_way += [str(parent) for parent in parents if (folder / parent).is_symlink() or (folder / parent).is_file()]
    if in_the_way:
        raise CaduceusError(f"{folder / min(in_the_way)} is not of this report, which needs its place; move it away")


def _move_in(folder: Path, paths: list[str]) -> None:
    """Move staged files to their places; or, if that fails or is interrupted, put all back as it was."""
    begun: list[tuple[str, Path | None]] = []
    private.make_folder(folder / _OLD)
    try:
        for number, path in enumerate(paths):
            private.make_folder((target := folder / path).parent)
            begun.append((path, _spare_of(target, folder / _OLD / str(number)) if target.is_file() else None))
            (folder / _NEW / path).replace(target)
    except BaseException:
        for path, spare in reversed(begun):
            if spare:
                spare.replace(folder / path)
            else:
                _remove(folder, [path])
        raise


def _spare_of(file: Path, spare: Path) -> Path:
    try:
        spare.hardlink_to(file)
    except OSError:  # not every file system has hard links
        shutil.copy(file, spare)
    return spare


def _remove(folder: Path, paths: Iterable[str]) -> None:
    """Remove files, and the folders that this leaves empty."""
    for path in paths:
        (folder / path).unlink(missing_ok=True)
        with suppress(OSError):
            for parent in Path(path).parents[:-1]:
                (folder / parent).rmdir()
