"""The hashes that Hermes keeps of a skill's whole folder, by every recipe that it has used."""

import hashlib
from collections.abc import Iterator, Mapping

_HUB = "sha256:"
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini", ".pyc", ".swp", "~")


def is_litter(path: str) -> bool:
    return path.endswith(_LITTER)


def has_hash(files: Mapping[str, bytes], *recorded: str) -> bool:
    """Whether any recipe gives one of these hashes. The usual one is tried first, as hashing is most of the work."""
    recipes = {_hub_hashes if digest.startswith(_HUB) else _manifest_hashes for digest in recorded if digest}
    return any(digest in recorded for form in _forms(files) for recipe in recipes for digest in recipe(form))


def _forms(files: Mapping[str, bytes]) -> Iterator[Mapping[str, bytes]]:
    """Give a folder with and without litter, and with and without what a Windows editor does to a text."""
    yield files
    if (clean := {path: data for path, data in files.items() if not is_litter(path)}) != files:
        yield clean
    if (unix := {path: _as_unix(data) for path, data in clean.items()}) != clean:
        yield unix


def _manifest_hashes(files: Mapping[str, bytes]) -> Iterator[str]:
    by_segments = sorted(files, key=lambda path: path.split("/"))
    on_windows = sorted(files, key=lambda path: path.lower().split("/"))
    for order, separator in ((by_segments, "/"), (on_windows, "\\")):
        pieces = (path.replace("/", separator).encode() + files[path] for path in order)
        yield hashlib.md5(b"".join(pieces), usedforsecurity=False).hexdigest()


def _hub_hashes(files: Mapping[str, bytes]) -> Iterator[str]:
    by_segments = sorted(files, key=lambda path: path.split("/"))
    for order, is_named in ((by_segments, False), (by_segments, True), (sorted(files), True)):
        pieces = ((path.encode() + b"\0" if is_named else b"") + files[path] for path in order)
        yield _HUB + hashlib.sha256(b"".join(pieces)).hexdigest()[:16]


def _as_unix(data: bytes) -> bytes:
    return data if b"\0" in data else data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
