"""What the archive knows and Hermes has forgotten goes into each new snapshot, so only the newest is ever read."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from caduceus_report.errors import CaduceusError
from caduceus_report.hermes.layout import DEFAULT_PROFILE
from caduceus_report.lineage.merge import Meeting, mark_new_file, merge
from caduceus_report.lineage.status import status_of
from caduceus_report.model import (
    Bundle,
    Cause,
    FileHistory,
    Item,
    Key,
    Memory,
    Place,
    Presence,
    Problem,
    Profile,
    Prompt,
    Session,
    Skill,
    Snapshot,
    Soul,
    Source,
    SourceKind,
    SourceState,
    Storage,
    Topic,
    Unit,
    Why,
    load,
)
from caduceus_report.store.objects import Object
from caduceus_report.store.spool import Spool


def _places(profile: Profile) -> Iterator[Place | None]:
    for file, *_ in profile.files():
        yield from (attempt.place for attempt in file.attempts)
        for revision in file.revisions:
            yield from (revision.place, revision.seen_at, *(hint.place for hint in revision.hints))


def _sessions_in_lineage(*profiles: Profile) -> set[str]:
    return {place.session_id for profile in profiles for place in _places(profile) if place}


def _to_carry(earlier: Profile, today: Profile | None, current: Bundle) -> list[Session]:
    """The sessions that lineage cites and whose messages the home no longer gives in full."""
    cited = _sessions_in_lineage(earlier, today or earlier)
    sessions = today.sessions if today else []
    at_hand = {session.id: session for session in sessions if Key(earlier.name, session.id) in current.transcripts}
    return [then for then in earlier.sessions if then.id in cited and _has_lost_messages(then, at_hand.get(then.id))]


def _has_lost_messages(then: Session, now: Session | None) -> bool:
    """One that has gone on since is taken as it is now, for today's lineage points into today's messages."""
    if now is None or not now.message_count:
        return True
    return now.message_count < then.message_count and (now.active_at or 0) <= (then.active_at or 0)


def worth_carrying(previous: Bundle, current: Bundle, profiles_in_home: Collection[str]) -> Bundle:
    """The previous snapshot with only those bodies that the current one will take over."""
    kept = Bundle(previous.snapshot)
    for earlier in previous.snapshot.profiles:
        today = current.snapshot.profile(earlier.name)
        was_not_read = today is None and earlier.name in profiles_in_home
        for session in earlier.sessions if was_not_read else _to_carry(earlier, today, current):
            key, prompt_key = Key(earlier.name, session.id), Key(earlier.name, session.prompt_id or "")
            if key in previous.transcripts:
                kept.transcripts[key] = previous.transcripts[key]
                if prompt_key in previous.prompts:
                    kept.prompts[prompt_key] = previous.prompts[prompt_key]
    return kept


def without_damage(bundle: Bundle) -> list[Problem]:
    """Drop the bodies that cannot be read: yesterday's damage must not stop today's snapshot."""
    problems = []
    for bodies in (bundle.transcripts, bundle.prompts):
        for key, stored in list(bodies.items()):
            try:
                if not (isinstance(stored, Object) and stored.is_intact):
                    stored.read()
            except CaduceusError as error:
                problems.append(Problem(Item("", Unit.SESSION, key.id), Cause(Why.ARCHIVE_DAMAGED, detail=str(error))))
                del bodies[key]
    return problems


def note_damage(snapshot: Snapshot, problems: list[Problem]) -> None:
    problems = problems + [
        p for source in snapshot.sources if source.kind is SourceKind.ARCHIVE for p in source.problems
    ]
    if problems:
        noted = Source(
            SourceKind.ARCHIVE, "", Topic.HISTORY, SourceState.PARTIAL, problems=problems, problem_count=len(problems)
        )
        snapshot.sources = [*(source for source in snapshot.sources if source.kind is not SourceKind.ARCHIVE), noted]


def carry(previous: Bundle, current: Bundle, profiles_in_home: Collection[str], spool: Spool, is_exact: bool) -> None:
    """`previous` has been through `worth_carrying`. `is_exact` says that `current` is not masked."""
    for earlier in previous.snapshot.profiles:
        if profile := current.snapshot.profile(earlier.name):
            _merge_histories(earlier, profile, Meeting(earlier.read_at, profile.read_at, is_exact))
            profile.identities = sorted({*profile.identities, *earlier.identities})
            profile.known_as = sorted({*profile.known_as, *earlier.known_as, earlier.path} - {profile.path})
            _carry_sessions(earlier, profile, previous, current, spool)
        elif earlier.name in profiles_in_home:
            current.snapshot.profiles.append(earlier)
            its_own = previous.with_profiles({earlier.name})
            current.transcripts |= its_own.transcripts
            current.prompts |= its_own.prompts
        else:
            removed = _as_removed(earlier)
            current.snapshot.profiles.append(removed)
            _carry_sessions(earlier, removed, previous, current, spool)
    current.snapshot.profiles.sort(key=lambda profile: (profile.name != DEFAULT_PROFILE, profile.name))


def _as_removed(profile: Profile) -> Profile:
    """In the form that `Profile.is_removed` looks for."""
    remark = Problem(Item(profile.path), Cause(Why.PROFILE_GONE))
    source = Source(SourceKind.PROFILE, profile.path, Topic.HISTORY, SourceState.ABSENT, warnings=[remark])
    return replace(profile, sessions=[], exposures=[], pending=[], sources=[source])


def _merge_histories(earlier: Profile, profile: Profile, meeting: Meeting) -> None:
    was_complete = all(map(earlier.can_be_trusted_on, (Topic.SKILLS, Topic.MEMORY, Topic.SOUL)))
    for old, new in (*_skill_files(earlier, profile), *_documents(earlier, profile)):
        if old:
            merge(old, new, meeting)
        elif was_complete:
            mark_new_file(new, earlier.read_at)
    for skill in profile.skills:
        skill.status = status_of(skill)


def _absent(file: FileHistory) -> FileHistory:
    """Readers pass over a file that is not there and of which the home has no record."""
    return FileHistory(file.path, Presence.ABSENT)


def _documents(earlier: Profile, profile: Profile) -> list[tuple[FileHistory | None, FileHistory]]:
    if earlier.soul and earlier.soul.file.revisions and not profile.soul:
        profile.soul = Soul(_absent(earlier.soul.file))
    today = {memory.file.path for memory in profile.memories}
    lost = [memory for memory in earlier.memories if memory.file.path not in today and memory.file.revisions]
    profile.memories += [Memory(memory.target, _absent(memory.file), limit=memory.limit) for memory in lost]
    documents = {file.path: file for file in earlier.soul_and_memory()}
    return [(documents.get(file.path), file) for file in profile.soul_and_memory()]


def _skill_files(earlier: Profile, profile: Profile) -> Iterator[tuple[FileHistory | None, FileHistory]]:
    unclaimed = {skill.path: skill for skill in earlier.skills}
    pairs = [(_claim(skill, unclaimed), skill) for skill in profile.skills]
    pairs += [(old, _without_files(old)) for old in unclaimed.values() if old.main.revisions]
    profile.skills = sorted((skill for _, skill in pairs), key=lambda skill: skill.path)
    for old, skill in pairs:
        files = {old.relative(file): file for file in old.files} if old else {}
        today = set(map(skill.relative, skill.files))
        lost = [name for name, file in files.items() if name not in today and file.revisions]
        skill.supporting += [FileHistory(f"{skill.path}/{name}", Presence.ABSENT) for name in lost]
        skill.supporting.sort(key=lambda file: file.path)
        former = [*(old.former_paths if old else []), *skill.former_paths]
        skill.former_paths = [path for path in dict.fromkeys(former) if path != skill.path]
        yield from ((files.get(skill.relative(file)), file) for file in skill.files)
        _keep_description(old, skill)


def _claim(skill: Skill, unclaimed: dict[str, Skill]) -> Skill | None:
    return next((unclaimed.pop(p) for p in (skill.path, *reversed(skill.former_paths)) if p in unclaimed), None)


def _without_files(skill: Skill) -> Skill:
    return replace(skill, main=_absent(skill.main), supporting=[], uses=[], counters=None, archived_in="")


def _keep_description(old: Skill | None, skill: Skill) -> None:
    """Of a skill that is gone, the home may have no text left to read it from."""
    if old and skill.main.presence is not Presence.PRESENT:
        skill.name, skill.description = old.name, skill.description or old.description


def _carry_sessions(earlier: Profile, profile: Profile, previous: Bundle, current: Bundle, spool: Spool) -> None:
    today = {session.id: session for session in profile.sessions}
    prompt_ids: dict[str, str] = {}
    for session in _to_carry(earlier, profile, current):
        key = Key(profile.name, session.id)
        kept = today.get(session.id) or replace(session, stored_in=Storage.ARCHIVE, prompt_id=None)
        today[session.id] = kept
        if key in previous.transcripts:
            current.transcripts[key] = previous.transcripts[key]
            kept.message_count = session.message_count
            kept.last_active_at = max(kept.last_active_at or 0, session.last_active_at or 0) or None
            kept.prompt_id = kept.prompt_id or _carry_prompt(session, key, prompt_ids, previous, current, spool)
    profile.sessions = sorted(today.values(), key=lambda session: (session.started_at or 0, session.id))


def _carry_prompt(
    session: Session, key: Key, new_ids: dict[str, str], previous: Bundle, current: Bundle, spool: Spool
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
