"""The edit that a `memory` call makes."""

from dataclasses import dataclass

from caduceus_report.lineage.edits import Edit, Replayed, State
from caduceus_report.model import ENTRY_SEPARATOR, Fragment, plain, split_entries


@dataclass(frozen=True)
class MemoryEdit(Edit):
    """Each step adds `new`, removes the entry that contains `old`, or puts the one in place of the other.

    `size` is the file's length afterwards, as Hermes reported it.
    """

    steps: tuple[Fragment, ...]
    size: int | None = None

    def apply(self, base: State) -> list[Replayed]:
        if base is None and self.size is None:
            return []
        entries = split_entries(base) if isinstance(base, str) else []  # the size tells whether it was empty
        for step in self.steps:
            if step.old:
                hits = [index for index, entry in enumerate(entries) if step.old in entry]
                if len(hits) != 1:
                    return []
                entries[hits[0] : hits[0] + 1] = [step.new] if step.new else []
            elif step.new not in entries:
                entries.append(step.new)
        text = ENTRY_SEPARATOR.join(entries)
        erases = self.size is None and any(step.old for step in self.steps)
        return [Replayed(text, erases)] if self.size in (None, len(text)) else []

    def undo(self, text: str) -> str | None:
        entries = split_entries(text)
        added = [step.new for step in self.steps]
        if any(step.old for step in self.steps) or entries[-len(added) :] != added or not self.explains(text):
            return None
        return ENTRY_SEPARATOR.join(entries[: -len(added)])

    def explains(self, text: str) -> bool:
        last = self.steps[-1]
        return self.size in (None, len(plain(text).strip())) and (not last.new or last.new in split_entries(text))

    def fragments(self) -> list[Fragment]:
        return list(self.steps)
