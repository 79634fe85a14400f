"""The single file that `-o` names. It replaces only a file of its own kind, and only when it is whole."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import BinaryIO

from caduceus_report.errors import CaduceusError
from caduceus_report.fs import private

_HEAD = 2048
_SNAPSHOT = re.compile(rb'\s*\{\s*"format":\s*\d+,\s*"generator":\s*"caduceus-report ')
_REVIEW = b'<meta name="generator" content="caduceus-report'


class Kind(Enum):
    SNAPSHOT = "snapshot"
    TICKET = "ticket"
    REVIEW = "review"


def check_output_file(path: Path, kind: Kind) -> None:
    if path.exists() and not path.is_file():
        raise CaduceusError(f"{path} is not a regular file; give -o a file name")
    if path.exists() and path.stat().st_size and _kind_of(path) is not kind:
        raise CaduceusError(f"{path} exists and is not a {kind.value}; give -o another name, or remove that file")


@contextmanager
def writing(path: Path, kind: Kind) -> Iterator[BinaryIO]:
    """Open the output. A folder that has to be made for it is kept out of git."""
    check_output_file(path, kind)
    if not path.parent.exists():
        private.make_folder(path.parent)
        private.keep_out_of_git(path.parent)
    private.remove_abandoned(path.parent.glob(f"{private.PARTIAL_PREFIX}*"))
    with private.replacing(path) as file:
        yield file


def _kind_of(path: Path) -> Kind | None:
    with path.open("rb") as file:
        head = file.read(_HEAD)
    try:
        if head.startswith(b"PK"):
            with zipfile.ZipFile(path) as packed:
                return Kind.TICKET if {"snapshot.json", "summary.md"} <= set(packed.namelist()) else None
        if head.startswith(b"\x1f\x8b"):
            with gzip.open(path) as unpacked:
                head = unpacked.read(_HEAD)
    except (zipfile.BadZipFile, gzip.BadGzipFile, EOFError, zlib.error):
        return None
    if _SNAPSHOT.match(head):
        return Kind.SNAPSHOT
    return Kind.REVIEW if _REVIEW in head else None
