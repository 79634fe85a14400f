"""The life of each memory entry, read off the chain of its file."""

from dataclasses import dataclass

from caduceus_report.model import Revision, split_entries


@dataclass
class MemoryEntry:
    """`appeared` and `vanished` are indexes of revisions. `is_exact` says that this very revision is known to do it."""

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
        texts = split_entries(revision.text or "")
        added = [text for text in texts if text not in current]
        for entry in current.values():
            if entry.text not in texts:
                _forget(entry, revisions, unseen, added)
                forgotten.append(entry)
        current = {text: current.get(text) or _appear(text, revisions, unseen) for text in texts}
        unseen = []
    return [*current.values(), *reversed(forgotten)]


def _appear(text: str, revisions: list[Revision], candidates: list[int]) -> MemoryEntry:
    for index in candidates:
        if any(fragment.new == text for fragment in revisions[index].fragments):
            return MemoryEntry(text, index)
    return MemoryEntry(text, _unaccounted(revisions, candidates), is_exact=len(candidates) == 1)


def _forget(entry: MemoryEntry, revisions: list[Revision], candidates: list[int], added: list[str]) -> None:
    for index in candidates:
        for fragment in revisions[index].fragments:
            if fragment.old and fragment.old in entry.text:
                entry.vanished, entry.replaced_by = index, fragment.new
                return
    entry.vanished, entry.vanished_exactly = _unaccounted(revisions, candidates), len(candidates) == 1
    if entry.vanished_exactly and revisions[entry.vanished].tool and len(added) == 1:
        entry.replaced_by = added[0]


def _unaccounted(revisions: list[Revision], candidates: list[int]) -> int:
    """The revision to hold responsible when no recorded call did it."""
    return next((index for index in candidates if not revisions[index].fragments), candidates[-1])
