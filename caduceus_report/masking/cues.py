"""Running many rules at the cost of one pass: each is tried only where one of its cues stands."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from caduceus_report.masking.needles import Needles
from caduceus_report.masking.spans import Span

Found = tuple[list[Span], int]  # what to mask, and how far the text has been read
Finder = Callable[[bytes, int, int], Found]  # given the text, and where the cue starts and ends

_OPEN_MASK = re.compile(rb"\[masked:[\w-]*\Z")
_LONGEST_LABEL = 72


class CuedRules:
    """Finders, each with its cues: words in small letters, parted by commas."""

    def __init__(self, rules: Iterable[tuple[str, Finder]]) -> None:
        self._finders: dict[bytes, list[Finder]] = defaultdict(list)
        for cues, finder in rules:
            for cue in cues.encode().split(b","):
                self._finders[cue].append(finder)
        self._cues = Needles(self._finders)

    def find(self, text: bytes, lower: bytes) -> Iterator[Span]:
        read_to: dict[Finder, int] = {}
        for start, cue in self._cues.find(lower):
            if _OPEN_MASK.search(text, max(start - _LONGEST_LABEL, 0), start):
                continue  # the label of a mask says nothing of what follows it
            for finder in self._finders[cue]:
                if start >= read_to.get(finder, 0):
                    spans, read_to[finder] = finder(text, start, start + len(cue))
                    yield from spans
