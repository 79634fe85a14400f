"""Changes in the parts of audited settings that no revision shows: a key, a URL's path, a variable's value.

Those parts get a chain of their own, in memory. Only that they changed goes into the history, never a digest of them.
"""

from bisect import bisect_right
from itertools import pairwise

from msgspec.structs import replace

from caduceus_report.hermes.context import Context
from caduceus_report.hermes.setup.excerpts import ExcerptedFile
from caduceus_report.hermes.traced_file import traced
from caduceus_report.model import FileHistory, Revision, TrackedFile
from caduceus_report.model.definition import Definition, definition_text, parse_definition

UNCUT_PATH = "uncut settings"
_UNCUT = "uncut"


def uncut_text(shown: Definition, uncut: Definition) -> str:
    """The excerpt at `UNCUT_PATH`: the settings as they are shown, and a field that changes with any part of them."""
    return definition_text({**shown, _UNCUT: [str(hash(definition_text(uncut)))]})


def add_left_out_changes(
    history: FileHistory, file: ExcerptedFile, earlier: TrackedFile | None, context: Context
) -> None:
    """Add a revision wherever two copies or a call differ in nothing that is shown."""
    on_disk = file.on_disk(UNCUT_PATH)
    uncut = traced(UNCUT_PATH, on_disk, file.facts_about(UNCUT_PATH), {}, context)
    for before, revision in pairwise(uncut.revisions if uncut else ()):
        if (text := _shown(revision)) is None or text != _shown(before) or revision.text == before.text:
            continue
        at = revision.at or context.now
        if not revision.is_dated and (revision.since or 0) <= (history.modified_at or -1) < at:
            at = history.modified_at or at
        index = bisect_right(history.revisions, at, key=lambda other: other.at or 0)
        if index and history.revisions[index - 1].text == text and not _was_judged(revision, at, earlier, context):
            keys = revision.keys or [f"left out {at}"]
            found = replace(revision, text=text, at=at, keys=keys, fragments=[], hints=[], secret_changed=True)
            history.revisions.insert(index, found)
            history.seam += index < history.seam


def _shown(revision: Revision) -> str | None:
    if revision.text is None:
        return None
    return definition_text({name: values for name, values in parse_definition(revision.text).items() if name != _UNCUT})


def _was_judged(revision: Revision, at: float, earlier: TrackedFile | None, context: Context) -> bool:
    """Whether the archive has had its chance to record it. Copies come and go, so its times may differ today."""
    if not (earlier and context.previous) or revision.keys:
        return False
    recorded = (old.at or 0 for old in earlier.file.revisions if old.secret_changed)
    return at <= context.previous.read_at or max(recorded, default=0) > (revision.since or 0)
