"""Secrets that are known by their value, in every spelling that a transcript gives them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from os.path import commonprefix
from urllib.parse import quote, unquote

from caduceus_report.masking.spans import BY_VALUE, Span

# Hermes cuts titles, previews and copies short, so a value is also looked for by its beginning.
_BEGINNING = 12
_CUT = (b"...", "…".encode(), b"\n\0")
_MOST_SEPARATE_SEARCHES = 64


class KnownValues:
    def __init__(self, labels: dict[str, str]) -> None:
        self._by_beginning: dict[bytes, list[tuple[bytes, str]]] = defaultdict(list)
        for value, label in sorted(labels.items()):
            for spelling in sorted(_spellings(value)):
                self._by_beginning[spelling[:_BEGINNING].encode()].append((spelling.encode(), label))
        self._in_text = _Needles(list(self._by_beginning))

    @cached_property
    def _in_json(self) -> "_Needles":
        return _Needles([_escaped(beginning.decode()).encode() for beginning in self._by_beginning])

    def may_be_in(self, document: bytes) -> bool:
        """A quick test on encoded JSON that never wrongly says no."""
        return next(self._in_json.find(document), None) is not None

    def find(self, text: bytes) -> Iterator[Span]:
        for start, beginning in self._in_text.find(text):
            for spelling, label in self._by_beginning[beginning]:
                end = start + len(commonprefix([spelling, text[start : start + len(spelling)]]))
                if end == start + len(spelling) or text.startswith(_CUT, end):
                    yield Span(start, end, label, BY_VALUE)


class _Needles:
    """`find` is fastest for a few needles, one pattern for many."""

    def __init__(self, needles: list[bytes]) -> None:
        self._needles = set(needles)
        self._lengths = sorted({len(needle) for needle in needles})
        self._pattern = None
        if len(needles) > _MOST_SEPARATE_SEARCHES:
            groups = groupby(sorted(needles), key=lambda needle: needle[:1])
            branches = (
                re.escape(first) + b"(?=%s)" % b"|".join(re.escape(n[1:]) for n in rest) for first, rest in groups
            )
            self._pattern = re.compile(b"|".join(branches))

    def find(self, text: bytes) -> Iterator[tuple[int, bytes]]:
        if self._pattern:
            for match in self._pattern.finditer(text):
                candidates = (text[match.start() : match.start() + length] for length in self._lengths)
                yield from ((match.start(), needle) for needle in candidates if needle in self._needles)
            return
        for needle in self._needles:
            start = text.find(needle)
            while start >= 0:
                yield start, needle
                start = text.find(needle, start + 1)


def _escaped(value: str, ensure_ascii: bool = False) -> str:
    return json.dumps(value, ensure_ascii=ensure_ascii)[1:-1]


def _spellings(value: str) -> set[str]:
    plain = {value, unquote(value)}
    with suppress(ValueError):
        plain.add(json.loads(f'"{value}"').encode().decode())  # it may have been found inside JSON
    escaped = {_escaped(form, ensure_ascii) for form in plain for ensure_ascii in (False, True)}
    return plain | escaped | set(map(_escaped, escaped)) | {quote(form, safe="") for form in plain}
