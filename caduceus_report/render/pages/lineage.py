"""A page for the history of each file: its chain beside diffs, blame and the data for any other diff."""

from itertools import groupby
from typing import Any, NamedTuple

from markupsafe import Markup

from caduceus_report.lineage.diff import TextDiff, blame
from caduceus_report.model import FileHistory, Ref, Skill
from caduceus_report.render.diffs import diff_view
from caduceus_report.render.markup import escaped
from caduceus_report.render.pages.lineage_view import Lineage, Node
from caduceus_report.render.writer import Writer, as_embedded_json

_MOST_REPLACED_LINES = 5


class Authorship(NamedTuple):
    """Consecutive lines that one revision wrote, with the first few of those that they replaced."""

    node: Node
    rows: Markup
    replaced: list[str]
    is_first_of_its_node: bool


def write_lineage(writer: Writer, file: FileHistory, skill: Skill | None, view: str, **context: Any) -> Lineage:
    lineage = Lineage(file, skill)
    if (page := writer.links.own.file_pages.get(file.path)) is None:
        return lineage
    known = [node for node in lineage.nodes if node.revision.text is not None]
    upstream = skill.shipped.upstream_text if skill and skill.shipped and lineage.is_main else None
    owner = Ref("file", file.path)
    writer.page(
        page,
        "lineage.html",
        view,
        lineage=lineage,
        first=known[0] if known else None,
        last=known[-1] if known else None,
        overall=diff_view(TextDiff(known[0].revision.text, file.last_text), fill_folds=True) if known[1:] else None,
        upstream=None if upstream is None else diff_view(TextDiff(file.last_text, upstream), fill_folds=True),
        authorship=_authorship(lineage),
        attempts=writer.excerpt("skills.attempt_row", file.attempts[::-1], f"Attempts on {lineage.name}", owner),
        data=as_embedded_json(_texts(lineage)),
        **context,
    )
    return lineage


def _authorship(lineage: Lineage) -> list[Authorship]:
    runs, seen = [], set()
    for index, group in groupby(enumerate(blame(lineage.file.revisions), 1), key=lambda item: item[1][1]):
        node, lines = lineage.nodes[index], [(number, text) for number, (text, _) in group]
        runs.append(
            Authorship(node, _rows(node, lines), _replaced_by(node, {text for _, text in lines}), index not in seen)
        )
        seen.add(index)
    return runs


def _rows(node: Node, lines: list[tuple[int, str]]) -> Markup:
    """There is one for every line of every file, which is too many for a template."""
    link = f'<a href="#r{node.index}" tabindex="-1">'
    return Markup("".join([f"<div>{link}{number}</a><span>{escaped(text)}</span></div>" for number, text in lines]))


def _replaced_by(node: Node, texts: set[str]) -> list[str]:
    """What the revision took out where it put these lines in."""
    for stretch in node.diff.stretches if node.diff else []:
        lines = [row.line for row in stretch.rows]
        if any(line.sign == "+" and line.text.strip() and line.text in texts for line in lines):
            return [line.text for line in lines if line.sign == "-"][:_MOST_REPLACED_LINES]
    return []


def _texts(lineage: Lineage) -> dict[str, object]:
    """Every distinct line once, and each revision as runs of them: start, length, start, length and so on."""
    pool: dict[str, int] = {}
    revisions = []
    for node in lineage.nodes:
        revision = node.revision
        runs: list[int] = []
        for line in (revision.text or "").split("\n"):
            number = pool.setdefault(line, len(pool))
            if runs and runs[-2] + runs[-1] == number:
                runs[-1] += 1
            else:
                runs += [number, 1]
        revisions.append({"runs": runs if node.is_known else None, "masked": revision.masked, "gone": revision.is_gone})
    return {"name": lineage.file.path.rpartition("/")[2], "lines": list(pool), "revisions": revisions}
