"""The flags of each revision of a file, and of a write that waits for approval."""

from dataclasses import replace

from caduceus_report.audit.flags.change import flags_of_change
from caduceus_report.audit.flags.flag import Flag, ranked
from caduceus_report.model import PendingWrite
from caduceus_report.model.home import TrackedFile


def flags_of(tracked: TrackedFile) -> list[list[Flag]]:
    """The flags of each revision, the most important first."""
    found, old = [], ""
    for revision in tracked.file.revisions:
        flags = flags_of_change(old, revision.text) if revision.is_change and revision.text else []
        today = {flag.rule for flag in flags_of_change(old, tracked.file.last_text)} if flags else set()
        found.append([replace(flag, is_undone=flag.rule not in today) for flag in flags])
        old = revision.text or old
    return found


def flags_of_pending(write: PendingWrite) -> list[Flag]:
    return ranked(flag for part in write.fragments for flag in flags_of_change(part.old, part.new))
