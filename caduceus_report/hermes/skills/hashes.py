"""The hashes that Hermes keeps of a skill's whole folder, by every recipe that it has used."""

import hashlib
from collections.abc import Iterable, Mapping

_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini", ".pyc", ".swp", "~")


def is_litter(path: str) -> bool:
    return path.endswith(_LITTER)


def folder_hashes(files: Mapping[str, bytes]) -> set[str]:
    """With and without litter, and with and without what a Windows editor does to a text."""
    clean = {path: data for path, data in files.items() if not is_litter(path)}
    unix = {path: _as_unix(data) for path, data in clean.items()}
    forms = [files, *(form for earlier, form in ((files, clean), (clean, unix)) if form != earlier)]
    return {digest for form in forms for digest in (*_manifest_hashes(form), *_hub_hashes(form))}


def _manifest_hashes(files: Mapping[str, bytes]) -> Iterable[str]:
    by_segments = sorted(files, key=lambda path: path.split("/"))
    on_windows = sorted(files, key=lambda path: path.lower().split("/"))
    for order, separator in ((by_segments, "/"), (on_windows, "\\")):
        pieces = (path.replace("/", separator).encode() + files[path] for path in order)
        yield hashlib.md5(b"".join(pieces), usedforsecurity=False).hexdigest()


def _hub_hashes(files: Mapping[str, bytes]) -> Iterable[str]:
    by_segments = sorted(files, key=lambda path: path.split("/"))
    for order, is_named in ((by_segments, False), (by_segments, True), (sorted(files), True)):
        pieces = ((path.encode() + b"\0" if is_named else b"") + files[path] for path in order)
        yield "sha256:" + hashlib.sha256(b"".join(pieces)).hexdigest()[:16]


def _as_unix(data: bytes) -> bytes:
    return data if b"\0" in data else data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
