"""The life of each memory entry, read off the chain of its file."""

from dataclasses import dataclass
from functools import cache

from rapidfuzz.distance import Indel

from caduceus_report.model import Fragment, Revision, split_entries

LEAST_LIKENESS = 0.7  # of an entry and its rewording: the share of their characters that they have in common
# A long entry that is cut down or extended falls short of that, but keeps many runs of characters.
RUN_LENGTH = 4
FEWEST_SHARED_RUNS = 25
LEAST_SHARE_OF_RUNS = 0.45  # of those in the shorter entry
MOST_PAIRS = 250_000


@dataclass
class MemoryEntry:
    """The life of one entry.

    `appeared` and `vanished` are indexes of revisions. `is_exact` says that this very revision is known to do it.
    """

    text: str
    appeared: int
    is_exact: bool = True
    vanished: int | None = None
    vanished_exactly: bool = True
    replaced_by: str = ""


def entries_of(revisions: list[Revision]) -> list[MemoryEntry]:
    """The current entries in the file's order, then the forgotten ones, the latest first."""
    current: dict[str, MemoryEntry] = {}
    forgotten: list[MemoryEntry] = []
    unseen: list[int] = []  # revisions since the last known text
    for index, revision in enumerate(revisions):
        unseen.append(index)
        if revision.text is None and not revision.is_gone:
            continue
        gap = _Gap(revisions, unseen)
        earlier = current
        current = {text: earlier.get(text) or gap.appear(text) for text in split_entries(revision.text or "")}
        added = [text for text in current if text not in earlier]
        gone = [entry for text, entry in earlier.items() if text not in current]
        for entry in gone:
            gap.forget(entry, added)
        _pair_by_likeness(gone, added)
        forgotten += gone
        unseen = []
    return [*current.values(), *reversed(forgotten)]


class _Gap:
    """The revisions from one known text to the next, and what their calls asked for."""

    def __init__(self, revisions: list[Revision], indexes: list[int]) -> None:
        self._asked = [(index, fragment) for index in indexes for fragment in revisions[index].fragments]
        self._unaccounted = next((index for index in indexes if not revisions[index].fragments), indexes[-1])
        self._is_one_step = len(indexes) == 1

    def appear(self, text: str) -> MemoryEntry:
        index = next((index for index, fragment in self._asked if fragment.new.strip() == text), None)
        return MemoryEntry(text, self._unaccounted, self._is_one_step) if index is None else MemoryEntry(text, index)

    def forget(self, entry: MemoryEntry, added: list[str]) -> None:
        naming = [(index, part) for index, part in self._asked if part.old and part.old in entry.text]
        if naming:
            entry.vanished, fragment = max(naming, key=lambda named: len(named[1].old))
            entry.replaced_by = _successor(entry.text, fragment, added)
        else:
            entry.vanished, entry.vanished_exactly = self._unaccounted, self._is_one_step


def _successor(text: str, fragment: Fragment, added: list[str]) -> str:
    """A call's new text is either the whole entry or a span of it."""
    patched = text.replace(fragment.old, fragment.new, 1).strip()
    return patched if fragment.new and patched in added else fragment.new.strip()


def _pair_by_likeness(gone: list[MemoryEntry], added: list[str]) -> None:
    """Where no call pairs them, a new entry takes the place of the old ones that it quotes, or of the most alike."""
    claimed = {entry.replaced_by for entry in gone}
    unpaired = [entry for entry in gone if not entry.replaced_by]
    if len(unpaired) * len(added) > MOST_PAIRS:
        return
    runs = cache(_runs)
    pairs = [
        (likeness, entry, text)
        for entry in unpaired
        for text in added
        if (likeness := _likeness(entry.text, text)) >= LEAST_LIKENESS or _overlap(runs(entry.text), runs(text))
    ]
    for likeness, entry, text in sorted(pairs, key=lambda pair: -pair[0]):
        if not entry.replaced_by and (likeness == 1 or text not in claimed):
            entry.replaced_by = text
            claimed.add(text)


def _likeness(old: str, new: str) -> float:
    return 1 if old.rstrip(".。") in new else Indel.normalized_similarity(old, new)


def _runs(text: str) -> set[str]:
    return {text[start : start + RUN_LENGTH].lower() for start in range(len(text) - RUN_LENGTH + 1)}


def _overlap(old: set[str], new: set[str]) -> bool:
    return len(old & new) >= max(FEWEST_SHARED_RUNS, LEAST_SHARE_OF_RUNS * min(len(old), len(new)))
