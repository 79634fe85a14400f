"""Answering a question about some files from the archive, after checking that the home has no news of them.

Old sessions are most of the cost of reading a home, and the archive already has what they say about a file.
"""

from collections.abc import Callable
from dataclasses import replace

from caduceus_report.errors import CaduceusError
from caduceus_report.model import Bundle, FileHistory, Profile, Status, Topic, TrackedFile
from caduceus_report.snapshot.build import GENERATOR, Request, take
from caduceus_report.store.spool import Spool

Question = Callable[[Profile], list[TrackedFile]]


def glance(request: Request, spool: Spool, previous: Bundle, question: Question) -> Bundle | None:
    """Read all but the unchanged sessions. Give None unless the files in question are just as `previous` has them."""
    earlier = previous.snapshot.profile(request.profile or "")
    if not (earlier and previous.snapshot.generator == GENERATOR and earlier.can_be_trusted_on(Topic.SESSIONS)):
        return None
    archived = _histories(earlier, question)
    if not archived or (not request.masks and any(r.masked for file, _ in archived for r in file.revisions)):
        return None  # only a session may still have the exact text
    bundle = take(replace(request, skips_unchanged_sessions=True), spool, previous)
    profile = bundle.snapshot.profile(earlier.name)
    return bundle if profile and _histories(profile, question) == archived else None


def _histories(profile: Profile, question: Question) -> list[tuple[FileHistory, Status | None]]:
    try:
        return [(tracked.file, tracked.skill.status if tracked.skill else None) for tracked in question(profile)]
    except CaduceusError:  # no such file here, though a full reading may find it
        return []
