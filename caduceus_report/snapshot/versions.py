"""Which formats this release can read."""

import msgspec

from caduceus_report.errors import CaduceusError
from caduceus_report.model import FORMAT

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
