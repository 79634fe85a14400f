"""Merging the archive's last snapshot into today's, so that the newest always knows all that any has known."""

from collections.abc import Callable, Collection

from msgspec.structs import replace

from caduceus_report.hermes.layout import DEFAULT_PROFILE
from caduceus_report.model import (
    Bundle,
    Cause,
    Item,
    Key,
    Problem,
    Profile,
    Source,
    SourceKind,
    SourceState,
    Topic,
    Why,
)
from caduceus_report.snapshot.forget import forget
from caduceus_report.snapshot.merge_files import merge_files
from caduceus_report.snapshot.merge_sessions import may_hold_more, merge_sessions
from caduceus_report.snapshot.merge_work import merge_boards, merge_jobs
from caduceus_report.store.damage import drop_damaged, is_salvaged, note_damage
from caduceus_report.store.spool import Spool


def merge(
    previous: Bundle,
    current: Bundle,
    profiles_in_home: Collection[str],
    spool: Spool,
    conceal: Callable[[Bundle], Bundle] | None,
) -> None:
    """Add to `current` all that only `previous` has. `conceal` masks that with today's secrets, if masking is on."""
    if conceal and not is_salvaged(previous.snapshot):
        _keep_withholding(previous, current)
    previous = worth_keeping(previous, current)
    note_damage(current.snapshot, drop_damaged(previous))
    previous = conceal(previous) if conceal else previous
    for earlier in previous.snapshot.profiles:
        if profile := current.snapshot.profile(earlier.name):
            merge_files(earlier, profile, is_exact=conceal is None, was_whole=not is_salvaged(previous.snapshot))
            merge_records(earlier, profile, previous, current, spool)
        elif earlier.name in profiles_in_home:  # it was not asked for today
            its_own = previous.with_profiles({earlier.name})
            current.snapshot.profiles.append(earlier)
            current.transcripts |= its_own.transcripts
            current.prompts |= its_own.prompts
        else:
            current.snapshot.profiles.append(removed := as_removed(earlier))
            merge_records(earlier, removed, previous, current, spool)
    current.snapshot.forgotten = previous.snapshot.forgotten
    merge_shared(previous, current)


def _keep_withholding(previous: Bundle, current: Bundle) -> None:
    """A binary whose bytes the archive declined holds a secret, which nothing may name any more."""
    for file, *_ in (named for profile in previous.snapshot.profiles for named in profile.files()):
        for binary in filter(None, (revision.binary for revision in file.revisions)):
            if binary.sha256 not in previous.binaries:
                current.binaries.pop(binary.sha256, None)


def merge_records(earlier: Profile, profile: Profile, previous: Bundle, current: Bundle, spool: Spool) -> None:
    """Merge all of a profile but its files."""
    profile.identities = sorted({*profile.identities, *earlier.identities})
    profile.known_as = sorted({*profile.known_as, *earlier.known_as, earlier.path} - {profile.path})
    merge_sessions(earlier, profile, previous, current, spool)
    merge_jobs(earlier, profile)


def merge_shared(previous: Bundle, current: Bundle) -> None:
    """Merge what belongs to no profile. This comes last, and leaves out what the owner has said to forget."""
    snapshot = current.snapshot
    snapshot.profiles.sort(key=lambda profile: (profile.name != DEFAULT_PROFILE, profile.name))
    merge_boards(previous.snapshot, snapshot)
    current.binaries |= {digest: kept for digest, kept in previous.binaries.items() if digest not in current.binaries}
    forget(current, snapshot.forgotten)


def as_removed(profile: Profile) -> Profile:
    """Give a profile in the form that `Profile.is_removed` looks for, ready to have its sessions and jobs merged in."""
    remark = Problem(Item(profile.path), Cause(Why.PROFILE_GONE))
    source = Source(SourceKind.PROFILE, profile.path, Topic.HISTORY, SourceState.ABSENT, warnings=[remark])
    return replace(profile, sessions=[], jobs=[], exposures=[], pending=[], sources=[source])


def worth_keeping(previous: Bundle, current: Bundle) -> Bundle:
    """`previous` without the bodies that the home still gives in full, which then need be neither read nor masked."""
    kept = Bundle(previous.snapshot, binaries={d: b for d, b in previous.binaries.items() if d not in current.binaries})
    for earlier in previous.snapshot.profiles:
        today = current.snapshot.profile(earlier.name)
        at_hand = {s.id: s for s in today.sessions if Key(today.name, s.id) in current.transcripts} if today else {}
        for session in earlier.sessions:
            key, prompt_key = Key(earlier.name, session.id), Key(earlier.name, session.prompt_id or "")
            now = at_hand.get(session.id)
            if key in previous.transcripts and may_hold_more(session, now):
                kept.transcripts[key] = previous.transcripts[key]
            if prompt_key in previous.prompts and not (now and now.prompt_id):
                kept.prompts[prompt_key] = previous.prompts[prompt_key]
    return kept
