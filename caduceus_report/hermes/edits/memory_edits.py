"""The edit that a `memory` call makes."""

from dataclasses import dataclass
from typing import NamedTuple

from caduceus_report.lineage.edits import Edit, Replayed, State
from caduceus_report.model import ENTRY_SEPARATOR, Fragment, plain, split_entries

_FOLDS = str.maketrans(dict.fromkeys('"`‘’‚‛“”„‟', "'") | dict.fromkeys("‐‑‒–—―−", "-"))


class MemoryStep(NamedTuple):
    """Adds the entry `new`, or puts it, or nothing, in place of the entry that `old` picks out.

    With `is_span`, `new` takes the place of `old` inside that entry. With `is_whole`, `old` is the entry itself.
    """

    old: str
    new: str
    is_span: bool = False
    is_whole: bool = False

    def applied_to(self, entries: list[str]) -> list[str] | None:
        if not self.old:
            return entries if self.new in entries else [*entries, self.new]
        hits = self._hits(entries)
        if len(hits) != 1:
            return None
        new = hits[0].replace(self.old, self.new, 1) if self.is_span else self.new
        return list(filter(None, (new if entry == hits[0] else entry for entry in entries)))

    def undone_in(self, entries: list[str]) -> list[str] | None:
        """Undo this step. None for a removal, since nothing says where the entry stood."""
        if not self.old:
            return entries[:-1] if entries[-1:] == [self.new] else None
        is_known = self.is_whole and self.new.strip() in entries
        return [self.old if entry == self.new.strip() else entry for entry in entries] if is_known else None

    def shows_in(self, entries: list[str]) -> bool:
        new = self.new.strip()
        return not new or any(new in entry if self.is_span else new == entry for entry in entries)

    def _hits(self, entries: list[str]) -> list[str]:
        hits = [entry for entry in entries if entry == self.old]
        if not self.is_whole:
            hits = hits or [entry for entry in entries if self.old in entry]
        if not self.is_whole and not self.is_span:
            hits = hits or [entry for entry in entries if _folded(self.old) in _folded(entry)]
        return hits


def _folded(text: str) -> str:
    return " ".join(text.translate(_FOLDS).replace("\\n", " ").split())


@dataclass(frozen=True)
class MemoryEdit(Edit):
    """The steps of one call. `size` is the file's length afterwards, as Hermes reported it."""

    steps: tuple[MemoryStep, ...]
    size: int | None = None

    def apply(self, base: State) -> list[Replayed]:
        if base is None and self.size is None:
            return []
        entries = split_entries(base) if isinstance(base, str) else []  # the size tells whether it was empty
        for step in self.steps:
            if (stepped := step.applied_to(entries)) is None:
                return []
            entries = stepped
        text = ENTRY_SEPARATOR.join(entries)
        erases = self.size is None and any(step.old and not step.is_span and not step.is_whole for step in self.steps)
        return [Replayed(text, erases)] if self.size in (None, len(text)) else []

    def undo(self, text: str) -> str | None:
        entries = split_entries(text)
        for step in reversed(self.steps):
            if (undone := step.undone_in(entries)) is None:
                return None
            entries = undone
        return ENTRY_SEPARATOR.join(entries) if self.explains(text) else None

    def explains(self, text: str) -> bool:
        return self.size in (None, len(plain(text).strip())) and self.steps[-1].shows_in(split_entries(text))

    def fragments(self) -> list[Fragment]:
        return [Fragment(step.old, step.new) for step in self.steps]
