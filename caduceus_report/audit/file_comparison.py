"""The files of one profile in two snapshots, compared."""

from collections.abc import Iterator

from msgspec.structs import replace

from caduceus_report.audit.comparison_json import (
    ChangeKind,
    FileChange,
    MemoryChange,
    NewRevision,
    SkillChange,
)
from caduceus_report.audit.findings.finding import earliest, occurrences_in
from caduceus_report.audit.flags import Flag, flags_of
from caduceus_report.lineage.altered_text import OUR_MASK, could_be, unmasked_values
from caduceus_report.lineage.diff import TextDiff
from caduceus_report.lineage.pairing import paired_files, paired_skills
from caduceus_report.masking import Masker
from caduceus_report.model import (
    Action,
    FileHistory,
    FileKind,
    Presence,
    Profile,
    Topic,
    TrackedFile,
    plain,
    revision_label,
)
from caduceus_report.model.history import Binary
from caduceus_report.model.home import gained_and_lost
from caduceus_report.wording.log import deed


def kind_of_change(old: object, new: object) -> ChangeKind:
    if old is None:
        return "added"
    return "gone" if new is None else "changed"


def _text(file: FileHistory | None) -> str | None:
    """Give a file's text; of an unreadable one, the last that is known."""
    return plain(file.last_text) if file and file.presence in (Presence.PRESENT, Presence.UNREADABLE) else None


def _texts_of(old: FileHistory | None, new: FileHistory | None) -> tuple[str | None, str | None]:
    """Both texts, masked alike: a secret that only one snapshot knew of is no change, and must not be shown."""
    if any(file and file.presence is Presence.UNREADABLE for file in (old, new)):
        is_readable_again = old and old.last_known and new and new.last_known and new.presence is Presence.PRESENT
        if not is_readable_again:
            return None, None
    before, after = _text(old), _text(new)
    if old and new and before and after and before != after:
        before = _as_masked_now(before, old, new)
        masker = Masker()
        for label, value in (*unmasked_values(before, after), *unmasked_values(after, before)):
            masker.add_if_distinctive(value, label)
        return masker.mask(before), masker.mask(after)
    return before, after


def _as_masked_now(text: str, old: FileHistory, new: FileHistory) -> str:
    """Find the old text in the later history, which may mask more of it. Today's counts only if it was not written."""
    is_untouched = old.modified_at == new.modified_at
    known = [plain(r.text) for r in (new.revisions if is_untouched else new.revisions[:-1]) if r.text is not None]
    masked = (other for other in reversed(known) if OUR_MASK in other and could_be(other, text))
    return text if text in known else next(masked, text)


def _file(old: FileHistory | None, new: TrackedFile | None) -> FileChange | None:
    now = new.file if new else None
    if (file := now or old) is None:
        return None
    before, after = _texts_of(old, now)
    causes = _new_revisions(old, new) if new else []
    if before != after:
        diff = TextDiff(before, after)
        return FileChange(
            file.path,
            kind_of_change(before, after),
            diff.added,
            diff.removed,
            diff.unified(),
            _told(new, causes, before),
        )
    if any(side and side.presence is Presence.UNREADABLE for side in (old, now)):
        return None
    was, is_now = _binary(old), _binary(now)
    if was is None or is_now is None:
        kind = kind_of_change(was, is_now) if was or is_now else None
    else:
        has_digests = isinstance(was, Binary) and isinstance(is_now, Binary)
        kind = "changed" if (was != is_now if has_digests else was.size != is_now.size) else None
    if kind is None and not (old and now and _has_unseen_change(old, now, causes)):
        return None
    return FileChange(file.path, kind or "changed", 0, 0, "", _told(new, causes, before))


def _binary(file: FileHistory | None) -> Binary | FileHistory | None:
    """Give what is known of a binary file: its digest and size, or in format 1 only its size."""
    if file is None or file.presence is not Presence.BINARY:
        return None
    return (file.revisions[-1].binary if file.revisions else None) or file


def _has_unseen_change(old: FileHistory, new: FileHistory, causes: list[int]) -> bool:
    """Tell whether a file changed where no diff shows it: inside a mask, or in its mode."""
    modes = {file.revisions[-1].executable for file in (old, new) if file.revisions}
    return modes == {True, False} or any(new.revisions[index].secret_changed for index in causes)


def _new_revisions(old: FileHistory | None, new: TrackedFile) -> list[int]:
    earlier = old or FileHistory(new.file.path)
    occurrences = {occurrence[1:] for occurrence in occurrences_in(TrackedFile(earlier, new.kind))}
    keys = {key for revision in earlier.revisions for key in revision.keys}
    return [
        index
        for index, (revision, occurrence) in enumerate(zip(new.file.revisions, occurrences_in(new), strict=True))
        if (keys.isdisjoint(revision.keys) if revision.keys else occurrence[1:] not in occurrences)
    ]


def _flags_after(before: str | None, tracked: TrackedFile) -> list[list[Flag]]:
    """Judge a history whose first text is new. With no archive it does not know the text before, but we do."""
    first, *rest = tracked.file.revisions
    if first.action is not Action.FIRST_SEEN:
        return flags_of(tracked)
    earlier = [] if before is None else [replace(first, text=before)]
    file = replace(tracked.file, revisions=[*earlier, replace(first, action=Action.UNEXPLAINED), *rest])
    return flags_of(tracked._replace(file=file))[len(earlier) :]


def _told(tracked: TrackedFile | None, indexes: list[int], before: str | None) -> list[NewRevision]:
    if not (tracked and indexes):
        return []
    flags = _flags_after(before, tracked) if indexes[0] == 0 else flags_of(tracked)
    return [
        NewRevision(
            label=revision_label(index),
            summary=deed(tracked.file.path, revision := tracked.file.revisions[index]),
            actor=revision.actor,
            at=revision.moment,
            since=earliest(revision),
            session_id=revision.place.session_id if revision.place else None,
            rationale=revision.rationale.text if revision.rationale else None,
            flags=[flag.as_json() for flag in flags[index]],
        )
        for index in indexes
    ]


def skill_changes(old: Profile, new: Profile) -> Iterator[SkillChange]:
    for before, after in paired_skills(old, new):
        if not all(
            profile.can_be_trusted_on(Topic.SKILLS) for profile, side in ((old, before), (new, after)) if not side
        ):
            continue
        pairs = paired_files(before, after)
        found = (_file(was, TrackedFile(file, FileKind.SKILL, after) if file else None) for was, file in pairs)
        files = list(filter(None, found))
        was, now = (None if side is None or side.is_gone else side.path for side in (before, after))
        moved_from = was if now and was != now else None
        if (files or moved_from) and (skill := after or before):
            status = after.status if after else "deleted"
            yield SkillChange(skill.path, skill.folder_name, kind_of_change(was, now), status, files, moved_from)


def _of_kinds(old: Profile, new: Profile, *kinds: FileKind) -> list[tuple[TrackedFile | None, TrackedFile | None]]:
    before, after = ({t.file.path: t for t in profile.files() if t.kind in kinds} for profile in (old, new))
    return [(before.get(path), after.get(path)) for path in after | before]


def soul_change(old: Profile, new: Profile) -> FileChange | None:
    return _file(old.soul_file, TrackedFile(new.soul.file, FileKind.SOUL) if new.soul else None)


def memory_changes(old: Profile, new: Profile) -> Iterator[MemoryChange]:
    for was, now in _of_kinds(old, new, FileKind.MEMORY):
        if change := _file(was.file if was else None, now):
            gained, lost = gained_and_lost(*_texts_of(was.file if was else None, now.file if now else None))
            if gained or lost or not change.diff:
                yield MemoryChange(change.path, gained, lost)


def setup_file_changes(old: Profile, new: Profile) -> Iterator[FileChange]:
    """A snapshot of format 1 did not look at these files, so it says nothing about them."""
    if old.is_of_format_1 or new.is_of_format_1:
        return
    for was, now in _of_kinds(old, new, *(kind for kind in FileKind if kind.is_code or kind.is_definition)):
        lacking, other = (new, was) if was else (old, now)
        is_sure = (was and now) or (other and lacking.can_be_trusted_on(other.kind.topic))
        if is_sure and (change := _file(was.file if was else None, now)):
            change.title = next((side.setup.title for side in (now, was) if side and side.setup), "")
            yield change
