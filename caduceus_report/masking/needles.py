"""Looking for many byte strings at once."""

from collections.abc import Iterable, Iterator

from ahocorasick_rs import BytesAhoCorasick, Implementation


class Needles:
    """Byte strings that are all looked for in one pass."""

    def __init__(self, needles: Iterable[bytes]) -> None:
        self._needles = list(needles)
        self._automaton = BytesAhoCorasick(self._needles, implementation=Implementation.DFA)

    def find(self, text: bytes) -> Iterator[tuple[int, bytes]]:
        matches = self._automaton.find_matches_as_indexes(text, overlapping=True) if self._needles else []
        return ((start, self._needles[index]) for index, start, _ in matches)
