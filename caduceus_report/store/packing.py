"""Gzip as snapshots use it: the same bytes for the same data, and a bound on what a small file may unpack to."""

import gzip
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

LEVEL = 3  # a higher one saves little room, and slows the first snapshot
ALWAYS_ALLOWED = 64 << 20
MOST_EXPANSION = 200
UNPACKING_ERRORS = (gzip.BadGzipFile, EOFError, zlib.error)
_BLOCK = 1 << 20
_GZIP = 16 + zlib.MAX_WBITS
# A gzip header with no time and one extra field, `CS`, whose four bytes follow.
_HEADER = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x08\0CS\x04\0"


class TooLarge(Exception):
    fault = f"unpacks to over {MOST_EXPANSION} times its size"


def allowance(packed_size: int) -> int:
    return ALWAYS_ALLOWED + MOST_EXPANSION * packed_size


def unpack(path: Path) -> Iterator[bytes]:
    left = allowance(path.stat().st_size)
    with gzip.open(path) as file:
        while block := file.read(_BLOCK):
            if (left := left - len(block)) < 0:
                raise TooLarge
            yield block


def unpacked(packed: bytes) -> bytes:
    """Unpack a small file at once. An archive has thousands, and a `GzipFile` for each would double the cost."""
    stream, allowed = zlib.decompressobj(wbits=_GZIP), allowance(len(packed))
    data = stream.decompress(packed, allowed + 1)
    if len(data) > allowed:
        raise TooLarge
    if not stream.eof or stream.unused_data:
        raise EOFError
    return data


def pack(data: bytes, name: str) -> bytes:
    """Plain gzip, with a seal in its header that lets `is_sealed` check it without the cost of unpacking."""
    body = _deflated(data, LEVEL)
    if len(data) > allowance(len(body)):
        body = _deflated(data, zlib.Z_NO_COMPRESSION)  # or `unpack` would refuse it
    return _sealed_header(body, name) + body


def is_sealed(packed: bytes, name: str) -> bool:
    """Whether these are still the bytes that `pack` made for this name."""
    return packed.startswith(_sealed_header(packed[len(_HEADER) + 4 :], name))


def _deflated(data: bytes, level: int) -> bytes:
    return zlib.compress(data, level, wbits=-zlib.MAX_WBITS) + struct.pack("<II", zlib.crc32(data), len(data) % 2**32)


def _sealed_header(body: bytes, name: str) -> bytes:
    return _HEADER + struct.pack("<I", zlib.crc32(body, zlib.crc32(name.encode())))
