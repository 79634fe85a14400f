"""The edits that `skill_manage` and the file tools make: a whole text, a fuzzy patch, or a unified diff."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from caduceus_report.hermes.edits.matcher import Release, Strategy, TooMuchWork, locate
from caduceus_report.hermes.edits.replacement import apply_patch, with_plain_quotes
from caduceus_report.lineage.altered_text import looks_masked
from caduceus_report.lineage.edits import Edit, Replayed, State, Write
from caduceus_report.model import Fragment, universal_newlines


def recorded_write(text: str, releases: tuple[Release, ...]) -> Write:
    """The whole new text of a file, as a call's stored arguments give it."""
    return Write(text, is_approximate=_is_masked_by(releases, text))


@dataclass(frozen=True)
class Patch(Edit):
    """A loosely matched replacement.

    `count` is the number of replacements that Hermes reported; `releases` may have run it, the likeliest first.
    """

    old: str
    new: str
    replace_all: bool = False
    count: int | None = None
    releases: tuple[Release, ...] = tuple(reversed(Release))

    @property
    def is_altered(self) -> bool:
        return _is_masked_by(self.releases, self.new)

    def apply(self, base: State) -> list[Replayed]:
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
                results.append(Replayed(patched.text, patched.strategy.is_guess))
                if patched.strategy is Strategy.EXACT and patched.count == 1 and "\\" not in self.old + self.new:
                    break  # every release agrees
        return list(dict.fromkeys(results))

    def undo(self, text: str) -> str | None:
        text = universal_newlines(text)
        old, new = self._as_written_to(text)
        if not new or text.count(new) != (self.count or 1):
            return None
        before = text.replace(new, old)
        return before if any(result.state == text for result in self.apply(before)) else None

    def explains(self, text: str) -> bool:
        if not self.new.strip():
            return self.old not in text
        try:
            match = locate(universal_newlines(text), self._as_written_to(text)[1].strip(), Release.V0_22)
        except TooMuchWork:
            return False
        return match is not None and not match.strategy.is_guess

    def fragments(self) -> list[Fragment]:
        return [Fragment(self.old, self.new)]

    def _as_written_to(self, text: str) -> tuple[str, str]:
        """The two strings, without the escapes that Hermes repaired if `text` is the result."""
        return (self.old, self.new) if self.new in text else (with_plain_quotes(self.old), with_plain_quotes(self.new))


def _is_masked_by(releases: tuple[Release, ...], argument: str) -> bool:
    """Whether Hermes masked a call's stored argument, as only 0.16 did."""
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

    def apply(self, base: State) -> list[Replayed]:
        if not isinstance(base, str):
            return []
        text = _splice(base, self.hunks)
        requested = self.patch.apply(base) if self.patch else []
        return list(dict.fromkeys([Replayed(text), *requested] if text is not None else requested))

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
