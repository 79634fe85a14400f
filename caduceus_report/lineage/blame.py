"""Which revision wrote each line of a file."""

from collections import Counter
from typing import NamedTuple

from caduceus_report.lineage.diff import blocks, split_lines
from caduceus_report.model import Action, HintKind, Revision


class BlamedLine(NamedTuple):
    """A line, with the index of the revision that wrote it.

    With `may_be_older` an earlier change may have written it instead, and with `may_be_newer` a later, unrecorded one.
    """

    text: str
    author: int
    may_be_older: bool = False
    may_be_newer: bool = False


def blame(revisions: list[Revision]) -> list[BlamedLine]:
    """Each line of the last known text."""
    blamed: list[BlamedLine] = []
    suspects: list[_Suspect] = []  # the revisions since the last known state
    for index, revision in enumerate(revisions):
        suspects.append(_Suspect.of(index, revision))
        if revision.text is not None:
            lines = split_lines(revision.text)
            earlier, blamed, counts = blamed, [], Counter(lines)
            for block in blocks([line.text for line in earlier], lines):
                if block.is_same:
                    blamed += earlier[block.old.start : block.old.stop]
                else:
                    blamed += [_blamed(lines[i], counts[lines[i]], suspects) for i in block.new]
        if revision.state is not None or revision.is_gone:
            suspects = []
    return blamed


class _Suspect(NamedTuple):
    """A revision that may have written a line.

    `written` are the lines that its call asked for, or None if that is not on record.
    """

    number: int
    written: Counter[str] | None
    has_unknown_past: bool
    may_hold_later: bool

    @classmethod
    def of(cls, number: int, revision: Revision) -> "_Suspect":
        asked = (Counter(split_lines(part.new)) - Counter(split_lines(part.old)) for part in revision.fragments)
        hints = {hint.kind: hint for hint in revision.hints}
        stands_for_several = HintKind.COUNTED_PATCHES in hints and hints[HintKind.COUNTED_PATCHES].count > 1
        has_unknown_past = stands_for_several or (revision.text is None and revision.action is Action.FIRST_SEEN)
        may_hold_later = HintKind.MAY_HOLD_LATER in hints and not revision.place  # a call says what it wrote
        return cls(number, sum(asked, Counter()) if revision.fragments else None, has_unknown_past, may_hold_later)

    def may_have_written(self, line: str) -> bool:
        """A patch can change a part of a line."""
        return self.written is None or any(part == line or (part.strip() and part in line) for part in self.written)


def _blamed(line: str, count: int, suspects: list[_Suspect]) -> BlamedLine:
    """The latest revision that may have written a new line is surely its author only if no other may have."""
    possible = [suspect for suspect in suspects if suspect.may_have_written(line)] if suspects[1:] else suspects
    if not possible:
        return BlamedLine(line, suspects[-1].number, may_be_older=True)
    latest = possible[-1]
    is_on_record = latest.written is not None and latest.written[line] >= count
    may_be_older = not is_on_record and (len(possible) > 1 or latest.has_unknown_past)
    return BlamedLine(line, latest.number, may_be_older, latest.may_hold_later)
