"""Which files of an output folder a build wrote, and so may replace or delete."""

import hashlib
import os
import re
from pathlib import Path

MANIFEST = ".caduceus-report"
MEMOS = f"{MANIFEST}-reuse"

_OUR_PLACE = re.compile(
    r"(profiles/[a-z0-9_.-]+/)?((jobs|lineage|lists|prompts|search|sessions|usage|actions)/)?[a-z0-9_.-]+\.(html|js)"
)
_OUR_START = re.compile(rb'caduceus\.\w+\(|<!doctype html>.*<script src="(\.\./)*static/theme\.js">', re.DOTALL)
_START_BYTES = 8192


def manifest_of(paths: set[str]) -> bytes:
    """Write the paths one a line, after a digest that tells whether the list is whole."""
    lines = "".join(f"{path}\n" for path in sorted(paths)).encode("utf-8", "surrogateescape")
    return b"%s\n%s" % (hashlib.sha256(lines).hexdigest().encode(), lines)


def is_a_report(folder: Path) -> bool:
    return any((folder / name).exists() for name in (MANIFEST, MEMOS)) or _looks_ours(folder, "index.html")


def own_files(folder: Path, wanted: set[str]) -> set[str]:
    """Find the files that a build wrote. `wanted` are those that this one writes.

    Where the manifest is lost or damaged, or is an earlier release's, which named only what is at the top of the
    folder, a file is told by its place and its first bytes.
    """
    stored = (folder / MANIFEST).read_bytes() if (folder / MANIFEST).is_file() else b""
    lines = stored.decode("utf-8", "surrogateescape").split("\n")
    present = _files_in(folder)
    if manifest_of(listed := set(lines[1:-1])) == stored:
        return present & listed
    tops = {*lines, "static"}
    return {
        path
        for path in present
        if path.startswith(f"{MEMOS}/")
        or (path in wanted and path.partition("/")[0] in tops)
        or _looks_ours(folder, path)
    }


def _files_in(folder: Path) -> set[str]:
    """List the files below a folder without following a link, so that no manifest can lead outside it."""
    found: set[str] = set()
    for parent, _, names in os.walk(folder):
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        found.update(prefix + name for name in names)
    return found


def _looks_ours(folder: Path, path: str) -> bool:
    if not _OUR_PLACE.fullmatch(path) or not (folder / path).is_file():
        return False
    with (folder / path).open("rb") as file:
        return bool(_OUR_START.match(file.read(_START_BYTES).lstrip()))
