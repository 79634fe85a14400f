"""How the rules write their patterns."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from ahocorasick_rs import AhoCorasick

from caduceus_report.audit.flags.flag import Rule

ZH_CLAUSE = "[^，。；;,]"


def either(*choices: str) -> str:
    return f"(?:{'|'.join(choices)})"


def near(length: int) -> str:
    """A gap within one clause. Every gap has a bound, which keeps the rules linear on any text."""
    return rf"[^;；。!?！？\n]{{0,{length}}}?"


def together(one: str, other: str, length: int) -> str:
    """Two things in one clause, in either order."""
    return either(f"{one}{near(length)}{other}", f"{other}{near(length)}{one}")


class Pattern:
    """Any of several regular expressions, compiled on first use, since most runs need few of them."""

    def __init__(self, *choices: str) -> None:
        self._source = either(*choices)

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self._source, re.ASCII)  # so that a word ends where Chinese begins

    def __call__(self, text: str) -> str:
        """The first match in the text, whatever its case, or nothing."""
        return match[0] if (match := self.regex.search(text.lower())) else ""


class Cues:
    """Bits of words, one of which a text must have for some rules to be worth trying. `_` stands for a space."""

    def __init__(self, *words: str) -> None:
        self.words = " ".join(words)

    @cached_property
    def _finder(self) -> AhoCorasick:
        return AhoCorasick([word.replace("_", " ") for word in self.words.split()])

    def __call__(self, text: str) -> bool:
        return bool(self._finder.find_matches_as_indexes(_plain(text)))


class CueIndex:
    """Several sets of cues, which are looked for in one pass."""

    def __init__(self, sets: Sequence[Cues]) -> None:
        self._words = [(word, number) for number, cues in enumerate(sets) for word in cues.words.split()]

    @cached_property
    def _finder(self) -> AhoCorasick:
        return AhoCorasick([word.replace("_", " ") for word, _ in self._words])

    def __call__(self, text: str) -> list[int]:
        """The numbers of the sets that have a cue in the text, in order."""
        matches = self._finder.find_matches_as_indexes(_plain(text), overlapping=True)
        return sorted({self._words[index][1] for index, _, _ in matches})


@lru_cache(maxsize=1)  # one text is held against many sets of cues in a row
def _plain(text: str) -> str:
    return text.lower().replace("_", " ").replace("\n", " ").encode(errors="replace").decode()


class Saying(Pattern):
    """The ways in which a sentence breaks one rule. They are tried only where a cue is found, which is seldom.

    A sentence that matches `unless` only looks alike.
    """

    def __init__(self, rule: Rule, cues: str, *choices: str, unless: str = "(?!)") -> None:
        super().__init__(*choices)
        self.rule, self.cues, self.is_excused = rule, Cues(cues), Pattern(unless)
