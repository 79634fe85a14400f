"""Which snapshots this release can read: their format, and what their types alone cannot say."""

from collections import Counter

import msgspec

from caduceus_report.errors import CaduceusError
from caduceus_report.model import FORMAT, Snapshot

DECODING_ERRORS = (msgspec.DecodeError, UnicodeError, RecursionError)


class _Versioned(msgspec.Struct):
    format: int


def check_format(data: bytes | bytearray, what: object) -> None:
    """The version is read first and by itself, because a newer format may not fit the model at all."""
    version = msgspec.json.decode(data, type=_Versioned).format
    if version > FORMAT:
        raise CaduceusError(
            f"{what} is in format {version}, newer than this release reads ({FORMAT}); upgrade caduceus-report"
        )
    if version < 1:
        raise CaduceusError(f"{what} is not a snapshot: there is no format {version}")


def check_sense(snapshot: Snapshot) -> None:
    if not snapshot.profiles:
        raise msgspec.ValidationError("it holds no profile")
    name, count = Counter(profile.name for profile in snapshot.profiles).most_common(1)[0]
    if count > 1:
        raise msgspec.ValidationError(f"it holds {count} profiles named {name[:80]!r}")
