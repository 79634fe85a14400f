"""Who wrote each line of a file, in runs of lines that have one author."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from markupsafe import Markup

from caduceus_report.audit.flags import Flag
from caduceus_report.lineage.blame import blame
from caduceus_report.render.markup import escaped
from caduceus_report.render.pages.chain import Node
from caduceus_report.render.pages.lineage_view import Lineage

_MOST_REPLACED_LINES = 5
_CREDIT = attrgetter("author", "may_be_older", "may_be_newer")


class Authorship(NamedTuple):
    """Consecutive lines that one revision wrote, with the first few of those that they replaced."""

    node: Node
    replaced: list[str]
    more_replaced: int = 0
    rows: Markup = Markup()
    may_be_older: bool = False
    may_be_newer: bool = False


def authorship_of(lineage: Lineage, draw_flags: Callable[[list[Flag]], Markup]) -> list[Authorship]:
    """List the runs, after the flagged lines that were removed and that no run shows as replaced."""
    runs = list(_runs(lineage, draw_flags))
    shown = {line for run in runs for line in run.replaced}
    removals = (Authorship(node, [line for line in _missed(node) if line not in shown]) for node in lineage.nodes)
    return [*(removal for removal in removals if removal.replaced), *runs]


def _runs(lineage: Lineage, draw_flags: Callable[[list[Flag]], Markup]) -> Iterator[Authorship]:
    replacements = cache(lambda index: _replacements(lineage.nodes[index]))
    numbered = enumerate(blame(lineage.file.revisions), 1)
    for (index, *doubts), group in groupby(numbered, key=lambda item: _CREDIT(item[1])):
        lines = {number: line.text for number, line in group}
        replaced = next(filter(None, map(replacements(index).get, lines.values())), [])
        first, rest = replaced[:_MOST_REPLACED_LINES], len(replaced[_MOST_REPLACED_LINES:])
        rows = []
        for number, text in lines.items():  # one for every line of every file, which is too many for a template
            flags = lineage.standing_flags.get(("+", text))
            link = f'<a href="#r{index}" tabindex="-1">{number}</a>'
            rows.append(f"<div>{link}<span>{escaped(text)}</span>{draw_flags(flags) if flags else ''}</div>")
        yield Authorship(lineage.nodes[index], first, rest, Markup("".join(rows)), *doubts)


def _missed(node: Node) -> list[str]:
    """List the lines whose removal is a warning that still counts."""
    flagged = node.line_flags.items()
    return [line for (sign, line), flags in flagged if sign == "-" and any(flag.is_warning for flag in flags)]


def _replacements(node: Node) -> dict[str, list[str]]:
    """Map each line that the revision put in to the lines that it took out there."""
    found: dict[str, list[str]] = {}
    for stretch in node.diff.stretches if node.diff else []:
        removed = [row.line.text for row in stretch.rows if row.line.sign == "-"]
        found |= {row.line.text: removed for row in stretch.rows if row.line.sign == "+" and row.line.text.strip()}
    return found
