"""Secrets that are known by their value, in every spelling that a transcript gives them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from urllib.parse import quote, unquote

from caduceus_report.masking.needles import Needles
from caduceus_report.masking.spans import BY_VALUE, Span

# Hermes cuts titles, previews and copies short, so a value is also looked for by its beginning.
_BEGINNING = 12
_CUT = re.compile(r"\.\.\.|…|\n\0".encode())
_LONGEST_CUT = 300


class KnownValues:
    def __init__(self, labels: dict[str, str]) -> None:
        self._by_beginning: dict[bytes, list[tuple[bytes, str]]] = defaultdict(list)
        spellings = [(spelling, label) for value, label in labels.items() for spelling in _spellings(value)]
        for spelling, label in sorted(spellings, key=lambda pair: (-len(pair[0]), pair)):
            self._by_beginning[spelling[:_BEGINNING].encode()].append((spelling.encode(), label))
        self._in_text = Needles(list(self._by_beginning))

    @cached_property
    def _in_json(self) -> Needles:
        return Needles([_escaped(beginning.decode()).encode() for beginning in self._by_beginning])

    def may_be_in(self, document: bytes) -> bool:
        """A quick test on encoded JSON that never wrongly says no."""
        return next(self._in_json.find(document), None) is not None

    def find(self, text: bytes) -> Iterator[Span]:
        found_to: dict[bytes, int] = {}
        for start, beginning in self._in_text.find(text):
            if start >= found_to.get(beginning, 0) and (span := self._longest_at(text, start, beginning)):
                found_to[beginning] = span.end
                yield span

    def _longest_at(self, text: bytes, start: int, beginning: bytes) -> Span | None:
        candidates = self._by_beginning[beginning]
        for spelling, label in candidates:
            if text.startswith(spelling, start) and not _is_inside_a_number(text, start, start + len(spelling)):
                return Span(start, start + len(spelling), label, BY_VALUE)
        if cut := _CUT.search(text, start + len(beginning), start + _LONGEST_CUT):
            piece = text[start : cut.start()]
            for spelling, label in candidates:
                if len(piece) < len(spelling) and spelling.startswith(piece):
                    return Span(start, cut.start(), label, BY_VALUE)
        return None


def _is_inside_a_number(text: bytes, start: int, end: int) -> bool:
    """A password of digits is not the same digits in a time, an amount or an id."""
    before, after = text[max(start - 1, 0) : start], text[end : end + 2].removeprefix(b"_")[:1]
    return text[start:end].isdigit() and (before.isdigit() or after.isdigit())


def _escaped(value: str, ensure_ascii: bool = False) -> str:
    return json.dumps(value, ensure_ascii=ensure_ascii)[1:-1]


def _spellings(value: str) -> set[str]:
    plain = {value, unquote(value)}
    with suppress(ValueError):
        plain.add(json.loads(f'"{value}"').encode().decode())  # it may have been found inside JSON
    escaped = {_escaped(form, ensure_ascii) for form in plain for ensure_ascii in (False, True)}
    return plain | escaped | set(map(_escaped, escaped)) | {quote(form, safe="") for form in plain}
