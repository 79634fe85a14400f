"""The commands that pages and the review offer, written so that they work as pasted on the snapshot's machine."""

import re
import shlex
from datetime import UTC, datetime

from caduceus_report.model import Snapshot
from caduceus_report.wording.invisible import invisible_runs

_PLAIN_ON_WINDOWS = re.compile(r"[\w./:\\=+-]+")
_EXPANDED_IN_DOUBLE_QUOTES = re.compile(r'["$`%!“”„]')


def command(snapshot: Snapshot, profile: str | None, *arguments: str | int) -> str | None:
    """Write a command that reads the snapshot's home and archive, or None for a ticket, which has neither.

    `profile` is None for a command that covers all profiles.
    """
    if snapshot.ticket:
        return None
    places = {
        "--home": snapshot.package or snapshot.home,
        "--archive": snapshot.archive,
        "--baseline": snapshot.baseline,
    }
    source = ["--demo"] if snapshot.is_demo else [word for pair in places.items() if pair[1] for word in pair]
    words = ["caduceus-report", *map(str, arguments), *source, *(["--profile", profile] if profile else [])]
    return " ".join(quoted(word, snapshot.system) for word in words)


def restore_command(
    snapshot: Snapshot, profile: str, path: str, name: str, revision: str | int, at: int | None = None
) -> str | None:
    """Write the command that restores a revision, to a folder that no other offered command takes.

    With `at`, a skill's other files are taken as they were at that time.
    """
    when = [revision] if at is None else ["--at", f"{datetime.fromtimestamp(at, UTC):%Y-%m-%dT%H:%M:%SZ}"]
    folder = f"restored.{profile}.{plain_name(name)}.r{revision}"
    return command(snapshot, profile, "restore", path, *when, "-o", folder)


def plain_name(name: str) -> str:
    """Turn a skill's name or a path into the name of one file."""
    return re.sub(r"[^\w.-]+", ".", name).lstrip(".-")


def quoted(word: str, system: str) -> str:
    """Quote one word for the shell of `system`, which is as in a snapshot."""
    return _quoted_for_windows(word) if system.startswith("Windows") else _quoted_for_posix(word)


def _quoted_for_posix(word: str) -> str:
    """Give what a page would spell out by its bytes, a form that bash and zsh read."""
    if word.isprintable() and not any(invisible_runs(word)):
        return shlex.quote(word)
    return "$'" + "".join(chr(byte) if bytes([byte]).isalnum() else f"\\x{byte:02x}" for byte in word.encode()) + "'"


def _quoted_for_windows(word: str) -> str:
    """Double quotes suit both of its shells. Only PowerShell has quotes inside which nothing is expanded."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    if _EXPANDED_IN_DOUBLE_QUOTES.search(word):
        return "'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'"
    return f'"{word}"'
