"""Unpacking a zip or tar into a private folder: within limits, with its file times, and nothing landing outside."""

import lzma
import os
import shutil
import stat
import struct
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from caduceus_report.errors import CaduceusError
from caduceus_report.fs import private
from caduceus_report.fs.files import MEGABYTE, real

MOST_MEMBERS = 500_000
ALWAYS_ALLOWED = 256 * MEGABYTE
MOST_EXPANSION = 200
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, lzma.LZMAError, NotImplementedError)
_NAMES_ARE_UTF8, _IS_ENCRYPTED = 0x800, 0x1
_UNIX_TIME_FIELD = 0x5455
_LONGEST_LINK = 4096


class _Member(NamedTuple):
    """A file, which can be opened, or else a symbolic link."""

    name: str
    size: int
    modified_at: float
    mode: int
    open: Callable[[], IO[bytes] | None]
    link: str = ""


def is_zip(package: Path) -> bool:
    with package.open("rb") as file:
        return file.read(2) == b"PK"


def unpack(package: Path, folder: Path, is_wanted: Callable[[PurePosixPath], bool]) -> list[str]:
    """Unpack the wanted members into the empty `folder`. Returns the names of those that had no place in it."""
    allowed = ALWAYS_ALLOWED + MOST_EXPANSION * package.stat().st_size
    links: dict[Path, _Member] = {}
    refused = []
    size = 0
    try:
        for count, member in enumerate(_zip_members(package) if is_zip(package) else _tar_members(package), 1):
            if count > MOST_MEMBERS:
                raise CaduceusError(f"{package} has over {MOST_MEMBERS:,} members; unpack it, and name the folder")
            if (size := size + member.size) > allowed:
                raise CaduceusError(f"{package} unpacks to over {MOST_EXPANSION} times its size, so it is not read")
            path = PurePosixPath(member.name.lstrip("/"))
            if ".." in (folder / path).parts[len(folder.parts) :] or folder not in (folder / path).parents:
                refused.append(member.name)
            elif is_wanted(path) and member.link:
                links[folder / path] = member
            elif is_wanted(path) and not _write(member, folder / path, f"the unpacked {package.name}"):
                refused.append(member.name)
    except (*_DAMAGE, OSError) as error:
        raise CaduceusError(f"{package} is damaged, or is not a zip or tar of a Hermes home") from error
    return refused + _link(links, folder)


def _write(member: _Member, target: Path, what: str) -> bool:
    """Write a member, and tell whether that worked. Of two members with one name the later stays, as with `tar`."""
    try:
        with private.writing_scratch(what):
            private.make_folder(target.parent)
            target.unlink(missing_ok=True)
            file = private.create(target)
    except (OSError, ValueError, RecursionError):  # no file can have this name here
        return False
    with private.writing_scratch(what), file, member.open() or BytesIO() as source:
        shutil.copyfileobj(source, file)
    if member.mode & stat.S_IXUSR:
        target.chmod(0o700)
    with suppress(OverflowError, ValueError):
        os.utime(target, (member.modified_at, member.modified_at))
    return True


def _link(links: dict[Path, _Member], folder: Path) -> list[str]:
    """Links are made last, so that nothing is written through one, and only those that lead inside are kept."""
    made = []
    for path, member in links.items():
        with suppress(OSError, ValueError):
            if real(path.parent) == real(folder) / path.parent.relative_to(folder):
                private.make_folder(path.parent)
                path.symlink_to(member.link)
                made.append(path)
    escaping = {path for path in made if not real(path).is_relative_to(real(folder))}
    for path in escaping:
        path.unlink()
    kept = set(made) - escaping
    return [member.name for path, member in links.items() if path not in kept]


def _tar_members(package: Path) -> Iterator[_Member]:
    """A hard link is given as a copy of the file that it names."""
    with tarfile.open(package) as packed:
        files: dict[str, tarfile.TarInfo] = {}
        for info in packed:
            if info.isfile():
                files[info.name] = info
            if info.issym():
                yield _Member(info.name, 0, info.mtime, info.mode, BytesIO, info.linkname)
            elif file := files.get(info.linkname if info.islnk() else info.name):
                yield _Member(info.name, file.size, info.mtime, info.mode, partial(packed.extractfile, file))


def _zip_members(package: Path) -> Iterator[_Member]:
    with zipfile.ZipFile(package) as packed:
        for info in packed.infolist():
            if info.flag_bits & _IS_ENCRYPTED:
                raise CaduceusError(f"{package} is encrypted; unpack it, and name the folder")
            name, mode = _zip_name(info), info.external_attr >> 16
            if not name.endswith("/"):
                is_link = stat.S_ISLNK(mode) and info.file_size <= _LONGEST_LINK
                link = os.fsdecode(packed.read(info)) if is_link else ""
                yield _Member(name, info.file_size, _zip_time(info), mode, partial(packed.open, info), link)


def _zip_name(info: zipfile.ZipInfo) -> str:
    """PowerShell writes backslashes, and `zip` on macOS writes UTF-8 without saying so."""
    name = info.filename
    if not info.flag_bits & _NAMES_ARE_UTF8:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _zip_time(info: zipfile.ZipInfo) -> float:
    """The Unix time, where the zip has one. Its own is local time with no zone, here taken to be this machine's."""
    extra = info.extra
    while len(extra) >= 9:
        kind, length, flags, seconds = struct.unpack_from("<HHBI", extra)
        if kind == _UNIX_TIME_FIELD and flags & 1:
            return float(seconds)
        extra = extra[4 + length :]
    return time.mktime((*info.date_time, 0, 0, -1)) + 1  # it is rounded down to two seconds
