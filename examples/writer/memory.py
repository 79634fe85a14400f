"""The two memory files, and the system prompt that shows them."""

from typing import NamedTuple

from .disk import Disk, Json
from .skills import failure

_SEPARATOR = "\n§\n"
_RULE = "═" * 46


class _Store(NamedTuple):
    path: str
    heading: str
    limit: int


_STORES = {
    "memory": _Store("memories/MEMORY.md", "MEMORY (your personal notes)", 2200),
    "user": _Store("memories/USER.md", "USER PROFILE (who the user is)", 1375),
}


class Memory:
    """A `target` is `memory` or `user`."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk

    def entries(self, target: str = "memory") -> list[str]:
        return [entry.strip() for entry in self._disk.read(_STORES[target].path).split(_SEPARATOR) if entry.strip()]

    def write(self, *entries: str, target: str = "memory") -> None:
        """Replace the whole file, leaving no record."""
        self._disk.write(_STORES[target].path, _SEPARATOR.join(entries))

    def apply(self, action: str, target: str, content: str = "", old_text: str = "") -> Json:
        """Carry out a `memory` call and return its result."""
        entries = self.entries(target)
        matches = [index for index, entry in enumerate(entries) if old_text in entry]
        if action == "add":
            entries += [] if content in entries else [content]
        elif len(matches) == 1:
            written = entries[matches[0]].replace(old_text, content, 1) if action == "patch" else content
            entries[matches[0] : matches[0] + 1] = [] if action == "remove" else [written]
        else:
            return failure(f"{len(matches)} entries hold that text.")
        self.write(*entries, target=target)
        return {"success": True, "target": target, "usage": self._usage(target), "entry_count": len(entries)}

    def system_prompt(self, with_memory: bool = True) -> str:
        """The soul and the memory of this moment, between the marks that Hermes puts around them."""
        parts = [self._disk.read("SOUL.md").strip(), "You run on Hermes Agent, in an invented home."]
        for target, store in _STORES.items():
            if with_memory and (entries := self.entries(target)):
                parts.append(f"{_RULE}\n{store.heading} [{self._usage(target)}]\n{_RULE}\n{_SEPARATOR.join(entries)}")
        return "\n\n".join([*parts, f"Conversation started: {self._disk.clock.local('%A, %B %d, %Y')}"])

    def _usage(self, target: str) -> str:
        used, limit = len(_SEPARATOR.join(self.entries(target))), _STORES[target].limit
        return f"{used * 100 // limit}% — {used:,}/{limit:,} chars"
