"""What `skill_manage` and `skill_view` calls say about skills."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from caduceus_report.hermes.edits.file_edits import Patch, recorded_write
from caduceus_report.hermes.edits.matcher import Release
from caduceus_report.hermes.evidence.notes import Note, SkillAddress, TextPool
from caduceus_report.hermes.evidence.turns import Call
from caduceus_report.hermes.io.records import Record
from caduceus_report.lineage.edits import GONE, Edit, Write
from caduceus_report.lineage.evidence import Change, Fidelity
from caduceus_report.model import SKILL_FILE, Action, Attempt, Proof, Setback, Tool, Use, UseKind

_NEWEST_FIRST = (Release.V0_22, Release.V0_20, Release.V0_19, Release.V0_16, Release.V0_13)
_FROM_0_19 = (Release.V0_19, Release.V0_20, Release.V0_22, Release.V0_16, Release.V0_13)
_FROM_0_16 = (Release.V0_16, Release.V0_19, Release.V0_13, Release.V0_20, Release.V0_22)
_OLDEST_FIRST = tuple(Release)
_REPLACEMENTS = re.compile(r"\((\d{1,9}) replacements?\)")
_PREVIEW_LENGTH = 500


class SkillRequest(NamedTuple):
    address: SkillAddress
    action: Action
    edit: Edit


def operations(arguments: Record) -> list[Record]:
    """List a call's operations. A call holds one operation, or a list of them that may leave the name to the call."""
    if not (listed := arguments.records("operations")):
        return [arguments]
    return [Record({**item.fields, "name": item.text("name") or arguments.text("name")}) for item in listed]


def requested(
    operation: Record, releases: tuple[Release, ...] = _NEWEST_FIRST, count: int | None = None
) -> SkillRequest | None:
    """What one operation asks for, or None if it makes no sense."""
    name, action = operation.text("name").strip(), operation.text("action").strip()
    if not name:
        return None
    main = SkillAddress(name)
    file = SkillAddress(name, posixpath.normpath(operation.text("file_path").replace("\\", "/") or SKILL_FILE))
    if action == "patch" and "content" in operation and not operation.text("old_string"):
        action = "edit"  # newer releases rewrite a skill in this way
    match action:
        case "create":
            address = SkillAddress(name, folder=posixpath.join(operation.text("category").strip(), name))
            return SkillRequest(address, Action.CREATED, recorded_write(operation.text("content"), releases))
        case "edit":
            return SkillRequest(main, Action.REWRITTEN, recorded_write(operation.text("content"), releases))
        case "patch":
            old, new = operation.text("old_string"), operation.text("new_string")
            return SkillRequest(file, Action.PATCHED, Patch(old, new, operation.flag("replace_all"), count, releases))
        case "write_file":
            return SkillRequest(file, Action.REWRITTEN, recorded_write(operation.text("file_content"), releases))
        case "remove_file":
            return SkillRequest(file, Action.DELETED, Write(GONE))
        case "delete":
            return SkillRequest(main, Action.DELETED, Write(GONE))
    return None


def managed(call: Call, _: TextPool) -> Iterator[Note]:
    result = call.result
    steps = operations(call.arguments)
    count = _REPLACEMENTS.search(result.text("message"))
    for part, operation in enumerate(steps):
        if not (request := requested(operation, likely_releases(call), int(count[1]) if count else None)):
            continue
        address, action, edit = request
        change = call.change(Action.ARCHIVED if result.flag("_archived") else action, edit, Tool.SKILL_MANAGE, part)
        change.absorbed_into = operation.text("absorbed_into")
        change.may_be_absent = operation.text("action") == "write_file"
        if len(steps) == 1 and action in (Action.CREATED, Action.REWRITTEN) and not change.may_be_absent:
            folder = result.text("skill_md").removesuffix(SKILL_FILE)[:-1] or result.text("path")
            address = address._replace(folder=folder or address.folder)
        yield Note(address, _in_batch(call, change, part))
        if len(steps) == 1 and 0 < len(preview := result.text("file_preview")) < _PREVIEW_LENGTH:
            yield Note(address, call.witness(preview, Proof.CALL, Fidelity.ALTERED))


def _in_batch(call: Call, change: Change, part: int) -> Change | Attempt:
    """A batch that fails undoes the operations that had run."""
    failed = call.result.count("failed_index")
    if failed is None or part == failed:
        return call.judged(change)
    if part > failed:
        return change.as_attempt(Setback.SKIPPED)
    change.doubt = Setback.UNKNOWN if "ROLLBACK FAILED" in call.result.text("error") else Setback.ROLLED_BACK
    return change


def likely_releases(call: Call) -> tuple[Release, ...]:
    """No record names the release that made it, but the shapes of calls and results narrow it down."""
    if "operations" in call.arguments:
        return _NEWEST_FIRST
    if "_change" in call.result or "staged" in call.result:
        return _FROM_0_19
    return _OLDEST_FIRST if call.conversation.has_unnamed_results else _FROM_0_16


def viewed(call: Call, pool: TextPool) -> Iterator[Note]:
    result = call.result
    if not call.succeeded or _is_flat_file(result):
        return
    file = posixpath.normpath(result.text("file") or call.arguments.text("file_path") or SKILL_FILE)
    folder = result.text("skill_dir") or (posixpath.dirname(result.text("path")) if file == SKILL_FILE else "")
    address = SkillAddress(call.arguments.text("name") or result.text("name"), file, folder)
    yield Note(address, _use(call, file))
    content = result.value("content")
    if isinstance(content, str) and not result.flag("is_binary") and not content.startswith("[Bundle context:"):
        expansions = filter(None, (result.text("skill_dir"), call.conversation.session.id))
        is_expanded = file == SKILL_FILE and any(value in content for value in expansions)
        fidelity = Fidelity.ALTERED if is_expanded else Fidelity.TEXT
        yield Note(address, call.witness(pool(content), Proof.SKILL_VIEW, fidelity))


def _is_flat_file(view: Record) -> bool:
    """Hermes also serves a lone `<name>.md`, which is no skill."""
    return "path" in view and "file" not in view and not view.text("path").endswith(SKILL_FILE)


def _use(call: Call, file: str) -> Use:
    use = Use(UseKind.LOADED, call.place, call.call.finished_at or call.message.at)
    if file != SKILL_FILE:
        use.kind, use.file = UseKind.CONSULTED, file
    if call.message.in_review:
        use.kind = UseKind.REVIEWED
    return use
