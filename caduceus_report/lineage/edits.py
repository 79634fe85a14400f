"""The kinds of edit that a change can be, each able to replay itself and, where that is possible, to undo itself."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from caduceus_report.lineage.likeness import looks_masked, plain, universal_newlines
from caduceus_report.lineage.matching import Release, Strategy, TooMuchWork, locate
from caduceus_report.lineage.patching import apply_patch
from caduceus_report.model import ENTRY_SEPARATOR, Fragment, split_entries


class Gone(Enum):
    GONE = "gone"


GONE = Gone.GONE
State = str | Gone | None  # None: not known


@dataclass(frozen=True)
class Result:
    """`erases` says that the edit would give this result from other texts too, so it vouches for none before it."""

    state: str | Gone
    erases: bool = False


class Edit:
    """What a change did to the text. The defaults are those of an edit about which nothing is known."""

    @property
    def needs_base(self) -> bool:
        return True

    @property
    def is_replayable(self) -> bool:
        return True

    @property
    def is_altered(self) -> bool:
        """Whether Hermes may have masked the record of it."""
        return False

    def apply(self, base: State) -> list[Result]:
        """Every state that it may have led to, the likeliest first."""
        return []

    def undo(self, text: str) -> str | None:
        """A text from which it leads to `text`."""
        return None

    def explains(self, text: str) -> bool:
        """Whether `text` may be its result, whatever came before."""
        return True

    def fragments(self) -> list[Fragment]:
        return []


@dataclass(frozen=True)
class Opaque(Edit):
    """A change whose content is lost, except perhaps for the hash of its result."""

    sha256: str | None = None

    @property
    def is_replayable(self) -> bool:
        return False

    def explains(self, text: str) -> bool:
        return self.sha256 in (None, hashlib.sha256(text.encode()).hexdigest())


@dataclass(frozen=True)
class Write(Edit):
    """The whole new text, or a removal. `is_approximate` says that the record leaves part of it open."""

    state: str | Gone
    releases: tuple[Release, ...] = ()
    is_approximate: bool = False

    @property
    def is_altered(self) -> bool:
        return self.is_approximate or (isinstance(self.state, str) and _is_masked_by(self.releases, self.state))

    @property
    def needs_base(self) -> bool:
        return False

    def apply(self, base: State) -> list[Result]:
        return [Result(self.state, erases=True)]

    def fragments(self) -> list[Fragment]:
        return [Fragment(new=self.state)] if isinstance(self.state, str) else []


@dataclass(frozen=True)
class Patch(Edit):
    """`count` is the number of replacements that Hermes reported; `releases` may have run it, the likeliest first."""

    old: str
    new: str
    replace_all: bool = False
    count: int | None = None
    releases: tuple[Release, ...] = tuple(reversed(Release))

    @property
    def is_altered(self) -> bool:
        return _is_masked_by(self.releases, self.new)

    def apply(self, base: State) -> list[Result]:
        if not isinstance(base, str):
            return []
        text = universal_newlines(base)
        results = []
        for release in self.releases:
            try:
                patched = apply_patch(text, self.old, self.new, self.replace_all, release)
            except TooMuchWork:
                break
            if patched and self.count in (None, patched.count):
                results.append(Result(patched.text, patched.strategy.is_guess))
                if patched.strategy is Strategy.EXACT and patched.count == 1 and "\\" not in self.new:
                    break  # every release agrees
        return list(dict.fromkeys(results))

    def undo(self, text: str) -> str | None:
        text = universal_newlines(text)
        if not self.new or text.count(self.new) != (self.count or 1):
            return None
        before = text.replace(self.new, self.old)
        return before if any(result.state == text for result in self.apply(before)) else None

    def explains(self, text: str) -> bool:
        if not self.new.strip():
            return self.old not in text
        try:
            match = locate(universal_newlines(text), self.new.strip(), Release.V0_20)
        except TooMuchWork:
            return False
        return match is not None and not match.strategy.is_guess

    def fragments(self) -> list[Fragment]:
        return [Fragment(self.old, self.new)]


def _is_masked_by(releases: tuple[Release, ...], argument: str) -> bool:
    """Only 0.16 masked secrets in a call's stored arguments."""
    return releases[:1] == (Release.V0_16,) and looks_masked(argument)


@dataclass(frozen=True)
class Hunk:
    """Lines count from 0."""

    old_line: int
    new_line: int
    old: tuple[str, ...]
    new: tuple[str, ...]

    def inverse(self) -> "Hunk":
        return Hunk(self.new_line, self.old_line, self.new, self.old)


@dataclass(frozen=True)
class Diff(Edit):
    """A unified diff of what really changed. `patch` is the request, for a diff that lost a line ending."""

    hunks: tuple[Hunk, ...]
    patch: Patch | None = None

    @classmethod
    def parse(cls, diff: str, patch: Patch | None = None) -> "Diff":
        parts = re.split(r"^@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@.*\n", universal_newlines(diff), flags=re.M)
        hunks = []
        for old_line, new_line, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            lines = body.split("\n")
            old, new = (tuple(line[1:] for line in lines if line[:1] in (" ", sign)) for sign in "-+")
            hunks.append(Hunk(max(int(old_line) - 1, 0), max(int(new_line) - 1, 0), old, new))
        return cls(tuple(hunks), patch)

    def apply(self, base: State) -> list[Result]:
        if not isinstance(base, str):
            return []
        text = _splice(base, self.hunks)
        requested = self.patch.apply(base) if self.patch else []
        return list(dict.fromkeys([Result(text), *requested] if text is not None else requested))

    def undo(self, text: str) -> str | None:
        before = _splice(text, [hunk.inverse() for hunk in self.hunks])
        return self.patch.undo(text) if before is None and self.patch else before

    def explains(self, text: str) -> bool:
        return self.undo(text) is not None or (self.patch is not None and self.patch.explains(text))

    def fragments(self) -> list[Fragment]:
        return [Fragment("\n".join(hunk.old), "\n".join(hunk.new)) for hunk in self.hunks]


def _splice(text: str, hunks: Sequence[Hunk]) -> str | None:
    lines = universal_newlines(text).split("\n")
    for hunk in reversed(hunks):
        place = slice(hunk.old_line, hunk.old_line + len(hunk.old))
        if tuple(lines[place]) != hunk.old:
            return None
        lines[place] = hunk.new
    return "\n".join(lines) if hunks else None


@dataclass(frozen=True)
class MemoryEdit(Edit):
    """Each step adds `new`, removes the entry that contains `old`, or puts the one in place of the other.

    `size` is the file's length afterwards, as Hermes reported it.
    """

    steps: tuple[Fragment, ...]
    size: int | None = None

    def apply(self, base: State) -> list[Result]:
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
        return [Result(text, erases)] if self.size in (None, len(text)) else []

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
