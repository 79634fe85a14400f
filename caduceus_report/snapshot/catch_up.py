"""Gathering all that an archive knows. Its newest snapshot holds that, unless it is damaged or of format 1."""

from dataclasses import dataclass, field

from caduceus_report.lineage.altered_text import OUR_MASK, could_be
from caduceus_report.lineage.backfill import backfill
from caduceus_report.lineage.merge import Meeting, merge
from caduceus_report.model import FORMAT, Bundle, Item, Key, Problem, Profile, Snapshot, SourceKind, map_text
from caduceus_report.snapshot.merge import as_removed, merge_records, merge_shared, worth_keeping
from caduceus_report.snapshot.merge_files import conclude, pair_up
from caduceus_report.store.archive import Archive, Opened, SnapshotName
from caduceus_report.store.damage import adopt_transcripts, drop_damaged, is_salvaged, set_damage
from caduceus_report.store.objects import Damaged
from caduceus_report.store.spool import Spool

_SURELY_DATED = (SourceKind.SESSIONS, SourceKind.LEDGER, SourceKind.CURATOR_BACKUPS)  # in UTC, not in a guessed zone


@dataclass
class Knowledge:
    """All that an archive knows.

    `problems` are damage not met before. `unread` numbers the snapshots to try again, since they may be mended.
    """

    bundle: Bundle | None = None
    problems: list[Problem] = field(default_factory=list)
    unread: set[int] = field(default_factory=set)


def knowledge_of(archive: Archive, spool: Spool) -> Knowledge:
    """Read back from the newest snapshot to one that is whole and knows all before it."""
    known = Knowledge()
    retried: set[int] = set()
    faults: set[str] = set()
    goes_on = True
    for entry in reversed(archive.entries() if archive.exists else []):
        if not goes_on and entry.number not in retried:
            continue
        try:
            opened = _open(archive, entry, known)
        except Damaged as error:
            damage = [error]
        else:
            damage = opened.damage
            retried.update(opened.unread)
            if known.bundle is None:
                known.bundle = opened.bundle
                set_damage(known.bundle.snapshot, list(map(entry.problem, damage)))  # not that of its own day
            elif take_in(opened.bundle, known.bundle, spool):
                known.unread.add(entry.number)
            goes_on = goes_on if damage else opened.format < FORMAT
        for fault in (fault for fault in damage if str(fault) not in faults):  # snapshots share objects
            faults.add(str(fault))
            known.unread.add(entry.number)
            known.problems += [] if entry.number in retried else [entry.problem(fault)]
    if known.bundle:
        set_damage(known.bundle.snapshot, known.problems)
        adopt_transcripts(known.bundle)
    return known


def _open(archive: Archive, entry: SnapshotName, known: Knowledge) -> Opened:
    """Damage that the spare makes good is told, though nothing is lost by it."""
    try:
        return archive.open(entry)
    except Damaged as error:
        if (opened := archive.open_spare(entry)) is None:
            raise
        known.problems.append(Problem(Item(), error.cause))
        return opened


def correct_clock(snapshot: Snapshot, now: float) -> None:
    """A snapshot was taken after all that it saw. If its clock was behind, those records would pass for later news."""
    for profile in snapshot.profiles:
        times = [source.last_at for source in profile.sources if source.kind in _SURELY_DATED]
        times += [revision.at for file, *_ in profile.files() for revision in file.revisions]
        profile.read_at = max([profile.read_at, *(time for time in times if time and time < now)])


def take_in(older: Bundle, newer: Bundle, spool: Spool) -> list[Problem]:
    """Add to a stored snapshot what only an older one holds. Returns what of that could not be read."""
    older = worth_keeping(_named_as_in(newer.snapshot, older), newer)
    unreadable = drop_damaged(older)
    was_lost = is_salvaged(newer.snapshot)
    for earlier in older.snapshot.profiles:
        if profile := newer.snapshot.profile(earlier.name):
            _take_in_files(earlier, profile, was_lost)
        else:
            newer.snapshot.profiles.append(profile := earlier if was_lost else as_removed(earlier))
        merge_records(earlier, profile, older, newer, spool)
    merge_shared(older, newer)
    if older.snapshot.masked_by != newer.snapshot.masked_by:
        newer.snapshot.masked_by = ""
    return unreadable


def _take_in_files(earlier: Profile, profile: Profile, was_lost: bool) -> None:
    """A file that the newer snapshot lacks is gone, unless it `was_lost` to damage."""
    texts = {revision.text for file, *_ in profile.files() for revision in file.revisions}
    for old, new, _ in pair_up(earlier, profile):
        if old is None:
            continue
        if new.revisions:
            has_moved = old.last_text in texts and all(old.last_text != revision.text for revision in new.revisions)
            if not has_moved:
                backfill(old, new)
        elif was_lost:
            new.presence, new.modified_at = old.presence, old.modified_at
            new.revisions, new.attempts = old.revisions, old.attempts
        else:
            merge(old, new, Meeting(earlier.read_at, profile.read_at))
    conclude(earlier, profile)


def _named_as_in(newer: Snapshot, older: Bundle) -> Bundle:
    """`older` with the names that have been masked since, or their owners would be taken in a second time."""
    today = _names(newer)
    masked = [name for name in today if OUR_MASK in name]
    renamed = {name: mask for name in _names(older.snapshot) - today for mask in masked if could_be(mask, name)}
    if not renamed:
        return older

    def rename(text: str) -> str:
        return renamed.get(text, text)

    return Bundle(
        map_text(older.snapshot, rename),
        {Key(*map(rename, key)): body for key, body in older.transcripts.items()},
        {Key(*map(rename, key)): body for key, body in older.prompts.items()},
        older.binaries,
    )


def _names(snapshot: Snapshot) -> set[str]:
    names = {task.id for board in snapshot.boards for task in board.tasks}
    for profile in snapshot.profiles:
        names.update((session.id for session in profile.sessions), (job.id for job in profile.jobs))
        names.update([profile.name], (skill.path for skill in profile.skills), (f.path for f, *_ in profile.files()))
    return names
