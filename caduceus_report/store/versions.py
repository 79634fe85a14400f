"""Which snapshots this release can read: their format, and what their types alone cannot say."""

from collections import Counter
from typing import TypeVar

import msgspec

from caduceus_report.errors import CaduceusError
from caduceus_report.model import FORMAT, Snapshot
from caduceus_report.store.migration.snapshot import migrated

DECODING_ERRORS = (msgspec.DecodeError, UnicodeError, RecursionError)
S = TypeVar("S", bound=Snapshot)


class _Versioned(msgspec.Struct):
    format: int


def format_of(data: bytes | bytearray, what: object) -> int:
    """Read the format's number by itself, because a newer format may not fit the model at all."""
    version = msgspec.json.decode(data, type=_Versioned).format
    if version > FORMAT:
        raise CaduceusError(
            f"{what} is in format {version}, newer than this release reads ({FORMAT}); upgrade caduceus-report"
        )
    if version < 1:
        raise CaduceusError(f"{what} is not a snapshot: there is no format {version}")
    return version


def decoded(data: bytes | bytearray | msgspec.Raw, version: int, kind: type[S]) -> S:
    """A snapshot of any format that this release reads, as one of today's."""
    if version < FORMAT:
        data = msgspec.json.encode(migrated(msgspec.json.decode(data)))
    snapshot = msgspec.json.decode(data, type=kind)
    if not snapshot.profiles:
        raise msgspec.ValidationError("it holds no profile")
    name, count = Counter(profile.name for profile in snapshot.profiles).most_common(1)[0]
    if count > 1:
        raise msgspec.ValidationError(f"it holds {count} profiles named {name[:80]!r}")
    return snapshot
