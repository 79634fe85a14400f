"""What the archive knows and Hermes has forgotten goes into each new snapshot, so only the newest is ever read."""

from collections.abc import Iterator

from msgspec.structs import replace

from caduceus_report.errors import CaduceusError
from caduceus_report.hermes.layout import DEFAULT_PROFILE
from caduceus_report.lineage.merging import mark_new_file, merge
from caduceus_report.lineage.status import status_of
from caduceus_report.model import (
    Document,
    FileHistory,
    Key,
    Problem,
    Profile,
    Prompt,
    Session,
    Skill,
    Source,
    SourceState,
    Storage,
    Topic,
    load,
)
from caduceus_report.snapshot.spool import Spool


def sessions_in_lineage(profile: Profile) -> set[str]:
    places = (revision.place for file in profile.files() for revision in file.revisions)
    return {place.session_id for place in places if place}


def worth_carrying(previous: Document, current: Document) -> Document:
    """The previous snapshot with only those bodies that its lineage refers to and the current one lacks."""
    kept = Document(previous.snapshot)
    for profile in previous.snapshot.profiles:
        wanted = sessions_in_lineage(profile)
        today = current.snapshot.profile(profile.name)
        wanted |= sessions_in_lineage(today) if today else set()
        for session in profile.sessions:
            key, prompt_key = Key(profile.name, session.id), Key(profile.name, session.prompt_id or "")
            if session.id in wanted and key in previous.transcripts and key not in current.transcripts:
                kept.transcripts[key] = previous.transcripts[key]
                kept.prompts |= {prompt_key: previous.prompts[prompt_key]} if prompt_key in previous.prompts else {}
    return kept


def without_damage(document: Document) -> list[Problem]:
    """Drop the bodies that cannot be read: yesterday's damage must not stop today's snapshot."""
    problems = []
    for bodies in (document.transcripts, document.prompts):
        for key, stored in list(bodies.items()):
            try:
                stored.read()
            except CaduceusError as error:
                problems.append(Problem(f"session {key.id}", str(error)))
                del bodies[key]
    return problems


def archive_source(problems: list[Problem]) -> Source:
    return Source("Archive", "", Topic.HISTORY, SourceState.PARTIAL, problems=problems, problem_count=len(problems))


def carry(previous: Document, current: Document, spool: Spool) -> None:
    for earlier in previous.snapshot.profiles:
        if profile := current.snapshot.profile(earlier.name):
            _merge_histories(earlier, profile)
        else:  # removed, or left out this time by --profile
            profile = replace(earlier, sessions=[], exposures=[])
            current.snapshot.profiles = [*current.snapshot.profiles, profile]
        profile.identities = sorted({*profile.identities, *earlier.identities})
        profile.known_as = sorted({*profile.known_as, *earlier.known_as, earlier.path} - {profile.path})
        _carry_sessions(earlier, profile, previous, current, spool)
    current.snapshot.profiles.sort(key=lambda profile: (profile.name != DEFAULT_PROFILE, profile.name))


def _merge_histories(earlier: Profile, profile: Profile) -> None:
    """Every file that the archive knows was given to the readers, so each has a counterpart today."""
    was_complete = earlier.can_be_trusted_on(Topic.SKILLS) and earlier.can_be_trusted_on(Topic.MEMORY)
    for old, new in _counterparts(earlier, profile):
        if old:
            merge(old, new, earlier.read_at)
        elif was_complete:
            mark_new_file(new, earlier.read_at)
    for skill in profile.skills:
        skill.status = status_of(skill)


def _counterparts(earlier: Profile, profile: Profile) -> Iterator[tuple[FileHistory | None, FileHistory]]:
    documents = {file.path: file for file in earlier.documents()}
    yield from ((documents.get(file.path), file) for file in profile.documents())
    by_path = {skill.path: skill for skill in earlier.skills}
    for skill in profile.skills:
        old = _earlier_self(skill, by_path)
        files = {old.relative(file): file for file in old.files} if old else {}
        yield from ((files.get(skill.relative(file)), file) for file in skill.files)
        skill.former_paths = list(dict.fromkeys([*(old.former_paths if old else []), *skill.former_paths]))


def _earlier_self(skill: Skill, by_path: dict[str, Skill]) -> Skill | None:
    return next((by_path[path] for path in (skill.path, *reversed(skill.former_paths)) if path in by_path), None)


def _carry_sessions(earlier: Profile, profile: Profile, previous: Document, current: Document, spool: Spool) -> None:
    wanted = sessions_in_lineage(profile)
    today = {session.id: session for session in profile.sessions}
    prompt_ids: dict[str, str] = {}
    for session in earlier.sessions:
        key = Key(profile.name, session.id)
        if session.id not in wanted or key in current.transcripts:
            continue
        kept = today.get(session.id) or today.setdefault(session.id, replace(session, stored_in=Storage.ARCHIVE))
        if key in previous.transcripts:
            current.transcripts[key] = previous.transcripts[key]
            kept.prompt_id = _carry_prompt(session, key, prompt_ids, previous, current, spool)
        elif kept.stored_in is Storage.ARCHIVE:
            kept.prompt_id = None
    profile.sessions = sorted(today.values(), key=lambda session: (session.started_at or 0, session.id))


def _carry_prompt(
    session: Session, key: Key, new_ids: dict[str, str], previous: Document, current: Document, spool: Spool
) -> str | None:
    """Its old id may name another prompt by now, so it takes that of the first carried session that had it."""
    stored = previous.prompts.get(Key(key.profile, session.prompt_id or ""))
    if stored is None or session.prompt_id is None:
        return None
    if session.prompt_id not in new_ids:
        new_ids[session.prompt_id] = session.id
        is_named_so = session.prompt_id == session.id
        current.prompts[key] = stored if is_named_so else spool.add(replace(load(stored, Prompt), id=session.id))
    return new_ids[session.prompt_id]
