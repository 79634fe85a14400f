"""Bytes to text, in such a way that encoding the text gives the bytes back."""

from contextlib import suppress
from typing import NamedTuple

from caduceus_report.model import Cause, Why


class Decoded(NamedTuple):
    """`text` keeps a byte order mark, as U+FEFF. `is_lossy` says that broken bytes were replaced."""

    text: str
    encoding: str = "utf-8"
    is_lossy: bool = False

    @property
    def warning(self) -> Cause | None:
        if self.is_lossy:
            return Cause(Why.BROKEN_BYTES)
        return None if self.encoding == "utf-8" else Cause(Why.OTHER_ENCODING, self.encoding)


def decode(data: bytes) -> Decoded:
    encoding = _encoding_of(data) or "utf-8"
    text = data.decode(encoding, "replace")
    return Decoded(text, encoding, is_lossy=text.encode(encoding, "replace") != data)


def is_binary(data: bytes) -> bool:
    return _encoding_of(data) is None


def _encoding_of(data: bytes) -> str | None:
    """What Hermes can read is UTF-8 and needs no guess, which would cost 0.2 s and then 0.7 ms a file."""
    with suppress(UnicodeDecodeError):
        if "\0" not in data.decode():
            return "utf-8"
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    name = chardet.detect(data, encoding_era=era, max_bytes=len(data), compat_names=False)["encoding"]
    if name in ("utf-16", "utf-32"):  # only a codec that names its byte order keeps the mark
        return f"{name}-le" if data[0] == 0xFF else f"{name}-be"
    return "utf-8" if name in ("ascii", "utf-8-sig") else name


def well_formed(text: str) -> str:
    """Without lone surrogates, which file names and JSON escapes can bring and UTF-8 cannot carry."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
