"""A page for the history of each file: its chain beside diffs, blame and the data for any other diff."""

from base64 import b64encode
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import msgspec
from markupsafe import Markup

from caduceus_report.audit.flags import Flag
from caduceus_report.audit.scope import Scope
from caduceus_report.lineage.diff import TextDiff
from caduceus_report.model import SKILL_FILE, Ref, TrackedFile
from caduceus_report.render.diffs import diff_view
from caduceus_report.render.output import digest_of
from caduceus_report.render.pages.blame import authorship_of
from caduceus_report.render.pages.chain import Node, last_change
from caduceus_report.render.pages.lineage_view import Alarm, Lineage
from caduceus_report.render.writer import Writer, as_embedded_json
from caduceus_report.wording import words
from caduceus_report.wording.commands import plain_name, restore_command
from caduceus_report.wording.invisible import INVISIBLE, visible
from caduceus_report.wording.language import tr

_ANY_REVISION = "0REVISION0"  # stands in a command or a name until the page knows which one is meant
_SETUP_ROWS_PER_PAGE = 200


def write_lineage(writer: Writer, tracked: TrackedFile, view: str, **context: Any) -> Lineage:
    """Write a history's page, if it has one. `view` is the one that it belongs to."""
    lineage, file, skill = Lineage(tracked), tracked.file, tracked.skill
    if (page := writer.links.own.file_pages.get(file.path)) is None:
        return lineage
    known = [node for node in lineage.nodes if node.revision.text is not None]
    first_text = known[0].revision.text if known else file.last_text
    overall = None if first_text == file.last_text else TextDiff(first_text, file.last_text)
    upstream = skill.shipped.upstream_text if skill and skill.shipped and lineage.is_main else None
    draw_flags = writer.macro(page, "parts/diffs.html", "line_flags")
    offers = _offers(writer, lineage)
    title = tr("Attempts on {name}", name=lineage.name)
    writer.page(
        page,
        "lineage.html",
        view,
        lineage=lineage,
        first=known[0] if known else None,
        last=known[-1] if known else None,
        overall=overall and diff_view(overall, lineage.standing_flags),
        upstream=None if upstream is None else diff_view(TextDiff(file.last_text, upstream), fill_folds=True),
        authorship=authorship_of(lineage, draw_flags),
        restore=(offers["restore"] or "").replace(_ANY_REVISION, str(lineage.earlier_state)),
        attempts=writer.excerpt("skills.attempt_row", file.attempts[::-1], title, Ref("file", file.path)),
        data=as_embedded_json({"offers": offers, "anyRevision": _ANY_REVISION, **_texts(lineage, draw_flags)}),
        **context,
    )
    return lineage


def write_setup(writer: Writer, scope: Scope) -> None:
    """Write the pages of scripts, plugins, hooks, jobs and settings, and the list of them."""
    rows = []
    for tracked in scope.profile.files():
        if tracked.setup and tracked.file.path in writer.links.own.file_pages:
            inputs = "setup", digest_of(msgspec.json.encode(tracked.setup))
            rows.append((tracked, writer.reused(inputs, partial(_write_setup_file, writer, tracked), Alarm | None)))
    rows.sort(key=lambda row: -last_change([row[0].file]))
    kinds = {kind: words.FILE_KINDS[kind] for kind in sorted({tracked.kind for tracked, _ in rows})}
    for page, listing, _ in writer.listings("setup", "skills.setup_row", rows, _SETUP_ROWS_PER_PAGE):
        writer.page(page, "setup.html", "setup", listing=listing, kinds=kinds, env_keys=sorted(scope.profile.env_keys))


def _write_setup_file(writer: Writer, tracked: TrackedFile) -> Alarm | None:
    return write_lineage(writer, tracked, "setup").alarm


def _offers(writer: Writer, lineage: Lineage) -> dict[str, str | None]:
    """Give the name for a saved copy, and the commands that get a revision's exact bytes and restore it."""
    if not lineage.is_a_file:
        return dict.fromkeys(("name", "exact", "restore"))
    path = lineage.file.path
    whole = f"{lineage.name}/{SKILL_FILE}" if lineage.is_main else lineage.name
    own = PurePosixPath(plain_name(whole))
    name = f"{own.stem}.r{_ANY_REVISION}{own.suffix}"
    return {
        "name": name,
        "exact": writer.frame.command("show", path, _ANY_REVISION, "--no-mask", "-o", name),
        "restore": restore_command(writer.frame.origin, writer.frame.profile, path, lineage.name, _ANY_REVISION),
    }


def _texts(lineage: Lineage, draw_flags: Callable[[list[Flag]], Markup]) -> dict[str, object]:
    """Give every distinct line once, and each revision as runs of them: start, length, start, length and so on.

    `spelled` has the lines that are shown otherwise than they are saved.
    """
    pool: dict[str, int] = {}
    revisions = []
    for node in lineage.nodes:
        runs: list[int] = []
        for line in (node.revision.text or "").split("\n"):
            number = pool.setdefault(line, len(pool))
            if runs and runs[-2] + runs[-1] == number:
                runs[-1] += 1
            else:
                runs += [number, 1]
        flags = {sign + visible(line): str(draw_flags(flags)) for (sign, line), flags in node.line_flags.items()}
        facts = {"runs": node.is_known and runs, "flags": flags, **_for_saving(node)}
        revisions.append({name: value for name, value in facts.items() if value})
    spelled = {number: visible(line) for line, number in pool.items() if INVISIBLE.search(line)}
    return {"lines": list(pool), "spelled": spelled, "revisions": revisions, "isOnDisk": lineage.is_on_disk}


def _for_saving(node: Node) -> dict[str, object]:
    """A browser writes only UTF-8, so a file in any other encoding comes with its bytes."""
    revision = node.revision
    content = revision.content if revision.encoding != "utf-8" else None
    return {
        "gone": revision.is_gone,
        "masked": revision.masked,
        "caveat": node.caveat,
        "bytes": content and b64encode(content).decode(),
    }
