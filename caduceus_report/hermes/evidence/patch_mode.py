"""What a `patch` call in patch mode says: one request in the V4A format can update, add, delete and move files."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from caduceus_report.hermes.edits.file_edits import Diff
from caduceus_report.hermes.evidence.turns import Call
from caduceus_report.lineage.edits import GONE, Edit, Opaque, Write
from caduceus_report.lineage.evidence import Change, Fidelity
from caduceus_report.model import Action, Attempt, Proof, Tool

_OPERATION = re.compile(r"^\*\*\* *(Update|Add|Delete|Move) +File: *(.+)\n?((?:(?!\*\*\* *[A-Z]).*\n?)*)", re.M)
_REPORT = re.compile(
    r"^(?:--- a/(.+)\n\+\+\+ .+|--- /dev/null\n\+\+\+ b/(.+)|# (?:Moved|Deleted): (.+?)(?: -> .+)?)$", re.M
)
_APPLIED_IN_PART = "Apply phase failed"


class _Effect(NamedTuple):
    path: str
    action: Action
    edit: Edit


def patched_files(call: Call) -> Iterator[tuple[str, Change | Attempt]]:
    """Each path as it was typed, with what the call did to it."""
    diffs = _diffs_by_file(call.result.text("diff"))
    is_applied_in_part = call.result.text("error").startswith(_APPLIED_IN_PART)
    for part, (verb, paths, body) in enumerate(_OPERATION.findall(call.arguments.text("patch"))):
        source, _, target = (path.strip() for path in paths.partition("->" if verb == "Move" else "\n"))
        diff = _diff_of(source, diffs)
        if verb == "Update" and diff is None and diffs and call.succeeded:
            continue  # it held the new lines already
        for path, action, edit in _effects(verb, source, target, body, diff):
            change = call.change(action, edit, Tool.PATCH, part)
            if verb == "Delete" and (hunks := Diff.parse(diff or "").hunks):
                change.before = call.witness("\n".join((*hunks[0].old, "")), Proof.CALL, Fidelity.ALTERED)
            yield path, change if is_applied_in_part and diff is not None else call.judged(change)


def _effects(verb: str, source: str, target: str, body: str, diff: str | None) -> list[_Effect]:
    match verb:
        case "Update":
            return [_Effect(source, Action.PATCHED, Diff.parse(diff) if diff else Opaque())]
        case "Add":
            added = "\n".join(line[1:] for line in body.split("\n") if line.startswith("+"))
            return [_Effect(source, Action.CREATED, Write(added))]
        case "Move" if target:
            return [_Effect(source, Action.DELETED, Write(GONE)), _Effect(target, Action.CREATED, Opaque())]
    return [_Effect(source, Action.DELETED, Write(GONE))]


def _diffs_by_file(diff: str) -> dict[str, str]:
    """What the result reports for each file that did change."""
    marks = list(_REPORT.finditer(diff))
    ends = [*(mark.start() for mark in marks[1:]), len(diff)]
    return {mark[1] or mark[2] or mark[3]: diff[mark.end() : end] for mark, end in zip(marks, ends, strict=False)}


def _diff_of(path: str, diffs: dict[str, str]) -> str | None:
    """The result may give the path in full."""
    tail = "/" + re.sub(r"^(?:[~.]*/)+", "", path)
    fitting = [name for name in diffs if name == path or name.replace("\\", "/").endswith(tail)]
    return diffs[min(fitting, key=len)] if fitting else None
