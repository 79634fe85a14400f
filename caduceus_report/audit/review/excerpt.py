"""The few lines of a change that show its flags."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal, NamedTuple

from caduceus_report.audit.flags import Flag
from caduceus_report.lineage.diff import TextDiff

_MOST_FLAGGED_LINES = 6
_MOST_NEIGHBOURS = 3  # on each side of a flagged line, of which one may be unchanged


class FlaggedLine(NamedTuple):
    sign: str
    text: str
    flags: list[Flag]
    follows_gap: bool = False


@dataclass(frozen=True)
class Excerpt:
    """`left_out` counts the flagged lines that it has no room for."""

    lines: list[FlaggedLine]
    left_out: int

    @property
    def changed(self) -> int:
        return sum(line.sign != " " for line in self.lines)


def excerpt_of(flags: list[Flag], diff: TextDiff | None, sign: Literal["", " "] = "") -> Excerpt:
    """Pick the lines of the most important flags, with their neighbours where there is a diff to find them in."""
    lines = [line for block in diff.blocks for line in diff.lines(block)] if diff else []
    positions = {("+", line.new_number): at for at, line in enumerate(lines) if line.new_number}
    positions |= {("-", line.old_number): at for at, line in enumerate(lines) if line.old_number}
    by_line: dict[tuple[str, int, str], list[Flag]] = defaultdict(list)
    for flag in flags:
        by_line[flag.side, flag.line, "" if (flag.side, flag.line) in positions else flag.text].append(flag)
    chosen = list(by_line.items())[:_MOST_FLAGGED_LINES]
    placed = {positions[side, line]: own for (side, line, _), own in chosen if (side, line) in positions}
    shown = set(placed)
    for position in placed:
        for direction in (-1, 1):
            for near in range(position + direction, position + direction * (_MOST_NEIGHBOURS + 1), direction):
                if not (0 <= near < len(lines) and lines[near].text.strip()):
                    break
                shown.add(near)
                if lines[near].sign == " ":
                    break
    first = min(shown, default=0)
    found = [
        FlaggedLine(lines[at].sign, lines[at].text, placed.get(at, []), at > first and at - 1 not in shown)
        for at in sorted(shown)
    ]
    loose = [
        FlaggedLine(sign or side, text, own) for (side, line, text), own in chosen if (side, line) not in positions
    ]
    return Excerpt(found + loose, len(by_line) - len(chosen))
