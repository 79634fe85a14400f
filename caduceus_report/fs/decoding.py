"""Bytes to text, in such a way that encoding the text gives the bytes back."""

import codecs
import re
from contextlib import suppress
from typing import NamedTuple

from caduceus_report.model import Cause, Why

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_MULTI_BYTE = ["gb18030", "cp932", "euc_jp", "cp949", "big5"]
_SAMPLE = 65_536
_NEVER_IN_TEXT = re.compile(rb"[\x01-\x06\x0e-\x1a\x1c-\x1f\xf8-\xff]")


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
    if wide := _wide_encoding(data):
        try:
            return Decoded(data.decode(wide), wide)
        except UnicodeDecodeError:
            return Decoded(data.decode(wide, "replace"), wide, is_lossy=True)
    with suppress(UnicodeDecodeError):
        return Decoded(data.decode())
    mended = data.decode(errors="replace")
    broken = mended.count("\ufffd")
    if len(mended) - len(mended.encode("ascii", "ignore")) - broken > broken:
        return Decoded(mended, is_lossy=True)  # UTF-8 after all, with some damage
    for encoding in (*_multi_byte_guess(data), "cp1252"):
        with suppress(UnicodeError):
            if (text := data.decode(encoding)).encode(encoding) == data:
                return Decoded(text, encoding)
    return Decoded(data.decode("latin-1"), "latin-1")


def is_binary(data: bytes) -> bool:
    """A stray NUL does not make a text binary."""
    sample = data[:8192]
    if b"\0" not in sample or _wide_encoding(data):
        return False
    return sample.count(0) * 20 > len(sample) or _NEVER_IN_TEXT.search(sample) is not None


def well_formed(text: str) -> str:
    """Without lone surrogates, which file names and JSON escapes can bring and UTF-8 cannot carry."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _wide_encoding(data: bytes) -> str | None:
    if marked := next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None):
        return marked
    even, odd = data[0:512:2], data[1:512:2]
    for zeros, letters, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if len(zeros) >= 2 and zeros.count(0) > len(zeros) * 0.6 and letters.count(0) <= len(letters) * 0.02:
            return encoding
    return None


def _multi_byte_guess(data: bytes) -> list[str]:
    """Accented letters stand alone, the bytes of Chinese or Japanese in runs. Only for runs is a guess trusted."""
    runs = re.findall(rb"[\x80-\xff]+", data[:_SAMPLE])
    if 2 * sum(len(run) for run in runs if len(run) >= 2) <= sum(map(len, runs)) or max(map(len, runs)) < 4:
        return []
    from charset_normalizer import from_bytes  # slow to import, and seldom needed

    matches = list(from_bytes(data, cp_isolation=_MULTI_BYTE))
    # A short text fits several equally well; then the first of our list is the likeliest.
    best = [match for match in matches if (match.chaos, match.coherence) == (matches[0].chaos, matches[0].coherence)]
    fitting = {encoding for match in best for encoding in match.could_be_from_charset}
    return [encoding for encoding in _MULTI_BYTE if encoding in fitting] + _MULTI_BYTE[:1]
