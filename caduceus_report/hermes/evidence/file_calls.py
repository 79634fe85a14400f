"""What the file tools say about the files that have a history."""

import re
from collections.abc import Iterator

from caduceus_report.hermes.edits.file_edits import Diff, Patch, recorded_write
from caduceus_report.hermes.evidence.notes import SOUL_PATH, Note, TextPool
from caduceus_report.hermes.evidence.patch_mode import patched_files
from caduceus_report.hermes.evidence.paths import anchored, may_name_tracked_file
from caduceus_report.hermes.evidence.skill_calls import likely_releases
from caduceus_report.hermes.evidence.turns import Call
from caduceus_report.lineage.altered_text import looks_masked
from caduceus_report.lineage.evidence import Fidelity, finite
from caduceus_report.model import Action, Proof, Tool, Use, UseKind

_NUMBERED_LINE = re.compile(r" *(\d{1,9})\|(.*)", re.S)


def may_concern_us(call: Call) -> bool:
    """A cheap test that spares parsing nearly every call."""
    return may_name_tracked_file(call.call.arguments) or may_name_tracked_file(call.conversation.session.cwd)


def written(call: Call, _: TextPool) -> Iterator[Note]:
    if isinstance(content := call.arguments.value("content"), str):
        change = call.change(Action.REWRITTEN, recorded_write(content, likely_releases(call)), Tool.WRITE_FILE)
        change.may_be_absent = not _path(call).endswith(SOUL_PATH)  # Hermes always seeds the soul
        yield Note(_path(call), call.judged(change))


def patched(call: Call, _: TextPool) -> Iterator[Note]:
    arguments = call.arguments
    if arguments.text("mode") == "patch":
        yield from (Note(anchored(path, call.folder), fact) for path, fact in patched_files(call))
    elif not call.result.flag("no_change"):
        old, new = arguments.text("old_string"), arguments.text("new_string")
        patch = Patch(old, new, arguments.flag("replace_all"), releases=likely_releases(call))
        diff = Diff.parse(call.result.text("diff"), patch)
        yield Note(_path(call), call.judged(call.change(Action.PATCHED, diff if diff.hunks else patch, Tool.PATCH)))


def read(call: Call, pool: TextPool) -> Iterator[Note]:
    if not call.succeeded:
        return
    result = call.result
    path = _path(call)
    yield Note(path, Use(UseKind.CONSULTED, call.place, finite(call.at)))
    lines = [_NUMBERED_LINE.fullmatch(line) for line in result.text("content").split("\n")]
    if result.flag("truncated") or not all(line and int(line[1]) == number for number, line in enumerate(lines, 1)):
        return
    text = "\n".join(line[2] for line in lines if line)
    whole = next((form for form in (text, text + "\n") if len(form.encode()) == result.count("file_size")), None)
    if whole is not None:
        fidelity = Fidelity.ALTERED if looks_masked(whole) else Fidelity.TEXT
        yield Note(path, call.witness(pool(whole), Proof.READ_FILE, fidelity))


def _path(call: Call) -> str:
    """The result knows the file better than the arguments do."""
    named = call.result.strings("files_modified") or [call.arguments.text("path")]
    return call.result.text("resolved_path") or anchored(named[0], call.folder)
