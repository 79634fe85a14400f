"""Bytes to text, in such a way that encoding the text gives the bytes back."""

from typing import NamedTuple

import chardet

from caduceus_report.model import Cause, Why

_ERA = chardet.EncodingEra.MODERN_WEB
# Hermes reads these as the ASCII that they are, so reading them otherwise would hide what it was told.
_LOOK_LIKE_ASCII = ("hz", "iso2022_jp_2", "iso2022_jp_2004", "iso2022_jp_ext", "iso2022_kr", "utf-7")


class Decoded(NamedTuple):
    """A file's text, and how it was encoded.

    `text` keeps a byte order mark, as U+FEFF. `is_lossy` says that broken bytes were replaced.
    """

    text: str
    encoding: str = "utf-8"
    is_lossy: bool = False
    is_binary: bool = False

    @property
    def warning(self) -> Cause | None:
        if self.is_lossy:
            return Cause(Why.BROKEN_BYTES)
        return None if self.encoding == "utf-8" else Cause(Why.OTHER_ENCODING, self.encoding)


def decode(data: bytes) -> Decoded:
    guess = chardet.detect(
        data, encoding_era=_ERA, exclude_encodings=_LOOK_LIKE_ASCII, max_bytes=len(data) or 1, compat_names=False
    )["encoding"]
    encoding = _codec_that_keeps_the_mark(guess or "utf-8", data)
    text = data.decode(encoding, "replace")
    is_lossy = text.encode(encoding, "replace") != data
    # With no mark, a short binary can pass for UTF-16, as one long word in which the masker would find nothing.
    is_one_wide_word = b"\0" in data and not any(sign in text for sign in " \n\ufeff")
    return Decoded(text, encoding, is_lossy, is_one_wide_word or (guess is None and (is_lossy or "\0" in text)))


def _codec_that_keeps_the_mark(name: str, data: bytes) -> str:
    if name in ("utf-16", "utf-32"):
        return f"{name}-le" if data[0] == 0xFF else f"{name}-be"
    return "utf-8" if name in ("ascii", "utf-8-sig") else name


def well_formed(text: str) -> str:
    """Replace lone surrogates, which file names and JSON escapes can bring and UTF-8 cannot carry."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
