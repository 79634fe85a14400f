"""The few lines of a change that show its flags."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import takewhile
from typing import Literal, NamedTuple

from caduceus_report.audit.flags import Flag
from caduceus_report.lineage.diff import Line, TextDiff
from caduceus_report.model import shorten

_MOST_FLAGGED_LINES = 6
_MOST_NEIGHBOURS = 3  # on each side of a flagged line
_LONGEST_NEIGHBOUR = 200
_FARTHEST_REPLACED = 40  # lines


class FlaggedLine(NamedTuple):
    sign: str
    text: str
    flags: list[Flag]
    follows_gap: bool = False


@dataclass(frozen=True)
class FlaggedLines:
    """The lines to show of a change. `left_out` counts the flagged lines that it has no room for."""

    lines: list[FlaggedLine]
    left_out: int

    @property
    def changed(self) -> int:
        return sum(line.sign != " " for line in self.lines)


def excerpt_of(flags: list[Flag], diff: TextDiff | None, sign: Literal["", " "] = "") -> FlaggedLines:
    """Pick the lines with warnings, or else those with notices, and their neighbours where there is a diff."""
    lines = [line for block in diff.blocks for line in diff.lines(block)] if diff else []
    positions = {("+", line.new_number): at for at, line in enumerate(lines) if line.new_number}
    positions |= {("-", line.old_number): at for at, line in enumerate(lines) if line.old_number}
    by_line: dict[tuple[str, int, str], list[Flag]] = defaultdict(list)
    for flag in flags:
        by_line[flag.side, flag.line, "" if (flag.side, flag.line) in positions else flag.text].append(flag)
    wanted = [key for key, own in by_line.items() if any(flag.is_warning for flag in own)] or list(by_line)
    chosen = wanted[:_MOST_FLAGGED_LINES]
    placed = {positions[key[:2]] for key in chosen if key[:2] in positions}
    flags_at = {positions[key[:2]]: own for key, own in by_line.items() if key[:2] in positions}
    shown = placed.union(*(_neighbours(lines, position) for position in placed))
    shown.update(at for position in placed for at in _replaced(lines, position))
    found = [
        FlaggedLine(
            lines[at].sign,
            lines[at].text if at in flags_at else shorten(lines[at].text, _LONGEST_NEIGHBOUR),
            flags_at.get(at, []),
            follows_gap=at > min(shown) and at - 1 not in shown,
        )
        for at in sorted(shown)
    ]
    loose = [FlaggedLine(sign or key[0], key[2], by_line[key]) for key in chosen if key[:2] not in positions]
    return FlaggedLines(found + loose, sum(positions.get(key[:2]) not in shown for key in wanted[_MOST_FLAGGED_LINES:]))


def _replaced(lines: list[Line], position: int) -> list[int]:
    """Find the removed line that an added one was made from, which shows what stood there before."""
    above = range(position - 1, max(position - _FARTHEST_REPLACED, -1), -1) if lines[position].sign == "+" else ()
    changed = takewhile(lambda at: lines[at].sign != " ", above)
    removed = {lines[at].text[:_LONGEST_NEIGHBOUR]: at for at in changed if lines[at].sign == "-"}
    return [removed[text] for text in get_close_matches(lines[position].text[:_LONGEST_NEIGHBOUR], removed, n=1)]


def _neighbours(lines: list[Line], position: int) -> Iterator[int]:
    """Go each way through the removed lines to the first that is in the new text, but not past an empty one."""
    for direction in (-1, 1):
        for near in range(position + direction, position + direction * (_MOST_NEIGHBOURS + 1), direction):
            if not (0 <= near < len(lines) and lines[near].text.strip()):
                break
            yield near
            if lines[near].sign != "-":
                break
