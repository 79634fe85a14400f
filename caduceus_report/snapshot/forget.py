"""Leaving out of a snapshot what its owner has told the archive to forget."""

from caduceus_report.model import Bundle, FileHistory, Key, Place, Profile, Snapshot
from caduceus_report.model.home import Forgotten


def forget(bundle: Bundle, forgotten: Forgotten | None) -> None:
    """Take what is forgotten out of a bundle.

    The snapshot notes what it has forgotten, so that it does not come back from a home that still has it.
    """
    if forgotten is None:
        return
    snapshot = bundle.snapshot
    snapshot.forgotten = forgotten
    for profile in snapshot.profiles:
        _forget_sessions(profile, set(forgotten.sessions))
    if forgotten.before is not None:
        _forget_outputs(snapshot, forgotten.before)
        snapshot.transcripts_since = max(snapshot.transcripts_since or 0, forgotten.before)
    keep_messages_of(bundle, active_since(snapshot, forgotten.before))


def active_since(snapshot: Snapshot, moment: float | None) -> set[Key]:
    return {Key(p.name, s.id) for p in snapshot.profiles for s in p.sessions if not s.is_older_than(moment)}


def keep_messages_of(bundle: Bundle, sessions: set[Key]) -> None:
    """Drop the transcripts of all other sessions, and the prompts that only those had."""
    prompts = set()
    for profile in bundle.snapshot.profiles:
        for session in profile.sessions:
            if Key(profile.name, session.id) not in sessions:
                session.prompt_id = None
            prompts.add(Key(profile.name, session.prompt_id or ""))
    bundle.transcripts = {key: body for key, body in bundle.transcripts.items() if key in sessions}
    bundle.prompts = {key: body for key, body in bundle.prompts.items() if key in prompts}


def _forget_outputs(snapshot: Snapshot, before: float) -> None:
    for profile in snapshot.profiles:
        for session in profile.sessions:
            if session.is_older_than(before):
                session.opening = ""
        for run in (run for job in profile.jobs for run in job.runs):
            if (run.ended_at or run.at or before) < before:
                run.output = ""
    for task in (task for board in snapshot.boards for task in board.tasks):
        times = [task.created_at, task.completed_at, *(run.ended_at or run.started_at for run in task.runs)]
        if max(filter(None, times), default=before) < before:
            task.log_tail = ""


def _forget_sessions(profile: Profile, ids: set[str]) -> None:
    """What a session changed stays in the lineage, but none of its words do."""
    if not ids:
        return
    profile.sessions = [session for session in profile.sessions if session.id not in ids]
    profile.exposures = [exposure for exposure in profile.exposures if not _is_in(exposure.place, ids)]
    for skill in profile.skills:
        skill.uses = [use for use in skill.uses if use.place.session_id not in ids]
    for file, *_ in profile.files():
        _forget_reasons(file, ids)
    for run in (run for job in profile.jobs for run in job.runs if run.session_id in ids):
        run.output = ""


def _forget_reasons(file: FileHistory, ids: set[str]) -> None:
    file.attempts = [attempt for attempt in file.attempts if not _is_in(attempt.place, ids)]
    for revision in file.revisions:
        revision.hints = [hint for hint in revision.hints if not _is_in(hint.place, ids)]
        if _is_in(revision.place, ids):
            revision.place = revision.rationale = None
        if _is_in(revision.seen_at, ids):
            revision.seen_at = None


def _is_in(place: Place | None, ids: set[str]) -> bool:
    return place is not None and place.session_id in ids
