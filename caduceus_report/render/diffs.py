"""A diff as rows of a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from caduceus_report.audit.flags import Flag
from caduceus_report.lineage.diff import Block, Line, TextDiff, changed_words
from caduceus_report.render.markup import as_text, escaped
from caduceus_report.wording.invisible import CLUSTER, INVISIBLE

_MOST_LINES_COMPARED_BY_WORD = 200

LineFlags = Mapping[tuple[str, str], list[Flag]]  # by a line's sign and text


class DiffRow(NamedTuple):
    line: Line
    html: Markup


class Stretch(NamedTuple):
    """Rows to show, or unchanged lines that are folded away and whose rows may be left for a script to fill."""

    rows: list[DiffRow]
    is_folded: bool
    block: Block


@dataclass(frozen=True)
class DiffView:
    added: int
    removed: int
    stretches: list[Stretch]
    flags: LineFlags


def diff_view(
    diff: TextDiff, flags: LineFlags | None = None, fill_folds: bool = False, with_rows: bool = True
) -> DiffView:
    stretches = [
        Stretch(_rows(diff.lines(block), len(block.old)) if fill_folds or not is_folded else [], is_folded, block)
        for block, is_folded in (diff.folded() if with_rows else [])
    ]
    return DiffView(diff.added, diff.removed, stretches, flags or {})


def _rows(lines: list[Line], old_count: int) -> list[DiffRow]:
    html = [as_text(line.text) for line in lines]
    if old_count < len(lines) <= _MOST_LINES_COMPARED_BY_WORD:
        unpaired = old_count
        for old in range(old_count):
            for new in range(unpaired, len(lines)):
                if pieces := changed_words(lines[old].text, lines[new].text):
                    html[old], html[new], unpaired = _marked(pieces[0]), _marked(pieces[1]), new + 1
                    break
    return list(map(DiffRow, lines, html))


def _marked(pieces: list[tuple[str, bool]]) -> Markup:
    return Markup(
        "".join(f"<mark>{escaped(text)}</mark>" if is_changed else escaped(text) for text, is_changed in _whole(pieces))
    )


def _whole(pieces: list[tuple[str, bool]]) -> list[tuple[str, bool]]:
    """Widen the changed pieces until none ends inside an emoji, or a word that is spelled with a joiner."""
    line = "".join(text for text, _ in pieces)
    if not INVISIBLE.search(line):
        return pieces
    changed = [is_changed for text, is_changed in pieces for _ in text]
    groups = groupby(CLUSTER.finditer(line), key=lambda cluster: any(changed[cluster.start() : cluster.end()]))
    return [("".join(cluster[0] for cluster in group), is_changed) for is_changed, group in groups]
