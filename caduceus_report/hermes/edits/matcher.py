"""Where a patch's `old_string` lands in a file, by the strategies that Hermes tries in turn."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import Enum, auto
from itertools import accumulate

from rapidfuzz.distance import Indel

Span = tuple[int, int]

# The two similarity strategies are quadratic. Past these amounts of work the patch is not replayed.
MOST_LINE_COMPARISONS = 400_000
MOST_CHARACTER_PAIRS = 200_000_000

_QUOTES = {"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"'}
_FOLDS = {**_QUOTES, "\u2014": "--", "\u2013": "-", "\u2026": "...", "\u00a0": " "}
_MORE_SPACES = [*map(chr, range(0x2000, 0x200B)), "\u202f", "\u205f", "\u3000"]
_MORE_FOLDS = {**_FOLDS, "\u2212": "-", **dict.fromkeys(_MORE_SPACES, " ")}
_BLANKS = re.compile(r"[ \t]+")


class Release(Enum):
    """A release of Hermes whose rules for a patch differ from those of the one before."""

    V0_13 = 13
    V0_16 = 16
    V0_19 = 19
    V0_20 = 20
    V0_22 = 22

    def has(self, other: "Release") -> bool:
        """Whether it has the rules that `other` brought in."""
        return self.value >= other.value


class Strategy(Enum):
    EXACT = auto()
    LINE_TRIMMED = auto()
    WHITESPACE = auto()
    ESCAPES = auto()
    UNICODE = auto()
    BLOCK_ANCHOR = auto()
    CONTEXT = auto()

    @property
    def is_guess(self) -> bool:
        """These overwrite lines that the patch never quoted, and so also succeed on the wrong text."""
        return self in (Strategy.BLOCK_ANCHOR, Strategy.CONTEXT)


class TooMuchWork(Exception):
    pass


@dataclass(frozen=True)
class Match:
    strategy: Strategy
    spans: list[Span]


def locate(text: str, old: str, release: Release) -> Match | None:
    for strategy, search in _STRATEGIES.items():
        if old and (spans := search(text, old, release)):
            return Match(strategy, spans)
    return None


def fold(text: str, release: Release) -> str:
    return text.translate(str.maketrans(_folds(release)))


def folded_offsets(text: str, release: Release) -> list[int]:
    """Where each character of `text`, and its end, lies in the folded text."""
    folds = _folds(release)
    return [0, *accumulate(len(folds.get(character, character)) for character in text)]


def _folds(release: Release) -> dict[str, str]:
    return _MORE_FOLDS if release.has(Release.V0_20) else _FOLDS


def _exact(text: str, old: str, release: Release) -> list[Span]:
    step = len(old) if release.has(Release.V0_19) else 1
    spans = []
    start = text.find(old)
    while start >= 0:
        spans.append((start, start + len(old)))
        start = text.find(old, start + step)
    return spans


def _window_spans(text: str, starts: list[int], height: int) -> list[Span]:
    offsets = [0, *accumulate(len(line) + 1 for line in text.split("\n"))] if starts else []
    return [(offsets[start], offsets[start + height] - 1) for start in starts]


def _trimmed_lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n")]


def _line_trimmed(text: str, old: str, _: Release) -> list[Span]:
    lines, wanted = _trimmed_lines(text), _trimmed_lines(old)
    starts = [i for i, line in enumerate(lines) if line == wanted[0] and lines[i : i + len(wanted)] == wanted]
    return _window_spans(text, starts, len(wanted))


def _whitespace(text: str, old: str, release: Release) -> list[Span]:
    collapsed = _BLANKS.sub(" ", text)
    hits = _exact(collapsed, _BLANKS.sub(" ", old), release)
    owned_from = [0, *_ownership_ends(text)] if hits else []
    spans = []
    for first, after in hits:
        start, end = owned_from[first], owned_from[after]
        grows = not release.has(Release.V0_19) or (collapsed[after - 1] == " " and after < len(collapsed))
        if grows and (blanks := _BLANKS.match(text, end)):
            end = blanks.end()
        spans.append((start, end))
    return spans


def _ownership_ends(text: str) -> Iterator[int]:
    """For each character of the collapsed text, where the stretch of `text` that it owns ends."""
    position = 0
    for run in _BLANKS.finditer(text):
        yield from range(position + 1, run.start() + 1)
        yield run.start() + (run[0].find(" ") + 1 or len(run[0]))
        position = run.end()
    yield from range(position + 1, len(text) + 1)


def _escapes(text: str, old: str, release: Release) -> list[Span]:
    unescaped = old.replace("\\n", "\n").replace("\\t", "\t").replace("\\r", "\r")
    return _exact(text, unescaped, release) if unescaped != old else []


def _unicode(text: str, old: str, release: Release) -> list[Span]:
    plain, plain_old = fold(text, release), fold(old, release)
    if (plain, plain_old) == (text, old):
        return []
    hits = _exact(plain, plain_old, release) or _line_trimmed(plain, plain_old, release)
    offsets = folded_offsets(text, release) if hits else []
    spans = [(bisect_left(offsets, start), bisect_left(offsets, end), start) for start, end in hits]
    return [(start, end) for start, end, folded in spans if start < len(text) and offsets[start] == folded]


def _block_anchor(text: str, old: str, release: Release) -> list[Span]:
    lines, wanted = fold(text, release).split("\n"), fold(old, release).split("\n")
    height = len(wanted)
    ends = (wanted[0].strip(), wanted[-1].strip())
    if height < 2:
        return []
    starts = [i for i in range(len(lines) - height + 1) if (lines[i].strip(), lines[i + height - 1].strip()) == ends]
    if height > 2:
        middle = "\n".join(wanted[1:-1])
        needed = 0.5 if len(starts) == 1 else 0.7
        if len(starts) * len(middle) ** 2 > MOST_CHARACTER_PAIRS:
            raise TooMuchWork
        starts = [i for i in starts if _alike("\n".join(lines[i + 1 : i + height - 1]), middle, needed)]
    return _window_spans(text, starts, height)


def _context(text: str, old: str, release: Release) -> list[Span]:
    lines, wanted = _trimmed_lines(text), _trimmed_lines(old)
    if len(lines) * len(wanted) > MOST_LINE_COMPARISONS:
        raise TooMuchWork

    def fits(start: int) -> bool:
        agree = [_alike(line, lines[start + i], 0.8) for i, line in enumerate(wanted)]
        if not release.has(Release.V0_20):
            return 2 * sum(agree) >= len(wanted)
        return agree[0] and agree[-1] and all(same or not line for same, line in zip(agree, wanted, strict=True))

    return _window_spans(text, list(filter(fits, range(len(lines) - len(wanted) + 1))), len(wanted))


def _alike(a: str, b: str, needed: float) -> bool:
    if a == b:
        return True
    if len(a) * len(b) > MOST_CHARACTER_PAIRS:
        raise TooMuchWork
    # The Indel similarity is an upper bound of difflib's ratio, and a hundred times faster.
    return Indel.normalized_similarity(a, b) >= needed - 1e-9 and SequenceMatcher(None, a, b).ratio() >= needed


_STRATEGIES: dict[Strategy, Callable[[str, str, Release], list[Span]]] = {
    Strategy.EXACT: _exact,
    Strategy.LINE_TRIMMED: _line_trimmed,
    Strategy.WHITESPACE: _whitespace,
    Strategy.ESCAPES: _escapes,
    Strategy.UNICODE: _unicode,
    Strategy.BLOCK_ANCHOR: _block_anchor,
    Strategy.CONTEXT: _context,
}
