"""Keeping the history of every file, those that are gone included."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from caduceus_report.lineage.merge import Meeting, mark_new_file, merge
from caduceus_report.lineage.owners import give_each_file_one_owner
from caduceus_report.lineage.pairing import paired_files, paired_skills
from caduceus_report.lineage.rereading import reread
from caduceus_report.lineage.status import status_of
from caduceus_report.model import FileHistory, FileKind, Memory, Presence, Profile, Skill, Soul
from caduceus_report.snapshot.masked_paths import drop_phantoms


class Pair(NamedTuple):
    old: FileHistory | None
    new: FileHistory
    kind: FileKind


def merge_files(earlier: Profile, profile: Profile, is_exact: bool, was_whole: bool) -> None:
    """Merge the history of every file.

    `is_exact` says that masking is off today, `was_whole` that the earlier snapshot was read undamaged.
    """
    drop_phantoms(profile)
    pairs = pair_up(earlier, profile)
    times_tell = _file_times_were_kept(pairs)
    for old, new, kind in pairs:
        if old:
            if earlier.is_of_format_1 and old.revisions:
                reread(old, new)
            # Hermes rewrites the file of a definition for reasons that its text does not show.
            meeting = Meeting(earlier.read_at, profile.read_at, is_exact, times_tell and not kind.is_definition)
            merge(old, new, meeting)
        elif was_whole and _was_looked_for(earlier, kind):
            mark_new_file(new, earlier.read_at)
    conclude(earlier, profile)


def pair_up(earlier: Profile, profile: Profile) -> list[Pair]:
    """Each file of `profile` with its earlier self. One that only `earlier` has is first added, as absent."""
    skill_files = list(_skill_files(earlier, profile))
    if earlier.soul and earlier.soul.file.revisions and not profile.soul:
        profile.soul = Soul(_absent(earlier.soul.file))
    today = {file.path for file, _, skill, _ in profile.files() if not skill}
    before = {file.path: file for file, _, skill, _ in earlier.files() if not skill}
    lost = {path for path, file in before.items() if path not in today and file.revisions}
    profile.memories += [
        Memory(m.target, _absent(m.file), limit=m.limit) for m in earlier.memories if m.file.path in lost
    ]
    profile.setup += [replace(part, file=_absent(part.file)) for part in earlier.setup if part.file.path in lost]
    return skill_files + [
        Pair(before.get(file.path), file, kind) for file, kind, skill, _ in profile.files() if not skill
    ]


def conclude(earlier: Profile, profile: Profile) -> None:
    """Once their files are merged, give the skills their status and what else the home no longer says of them."""
    for old, skill in paired_skills(earlier, profile):
        if old and skill:
            _keep_description(old, skill)
            _keep_uses(old, skill)
            skill.former_paths = [p for p in dict.fromkeys(old.former_paths + skill.former_paths) if p != skill.path]
        if skill:
            skill.status = status_of(skill)
    give_each_file_one_owner(profile)


def _skill_files(earlier: Profile, profile: Profile) -> Iterator[Pair]:
    for old, skill in list(paired_skills(earlier, profile)):
        if skill is None and old and old.main.revisions:
            skill = replace(
                old, main=_absent(old.main), supporting=[], uses=[], counters=None, archived_in="", hidden_by=""
            )
            profile.skills.append(skill)
        if skill is None:
            continue
        for then, now in list(paired_files(old, skill)):
            if now is None and old and then and then.revisions:
                skill.supporting.append(now := FileHistory(f"{skill.path}/{old.relative(then)}", Presence.ABSENT))
            elif now is None and then and skill.main.presence is Presence.ABSENT:
                skill.supporting.append(then)  # it could only be listed, and `restore` must say that it lacks it
            if now:
                yield Pair(then, now, FileKind.SKILL)
        skill.supporting.sort(key=lambda file: file.path)
    profile.skills.sort(key=lambda skill: skill.path)


def _absent(file: FileHistory) -> FileHistory:
    """Readers pass over a file that is not there and of which the home has no record."""
    return FileHistory(file.path, Presence.ABSENT)


def _was_looked_for(earlier: Profile, kind: FileKind) -> bool:
    """Whether a file that the earlier snapshot lacks was really not there."""
    is_setup = kind not in (FileKind.SKILL, FileKind.SOUL, FileKind.MEMORY)
    return not (is_setup and earlier.is_of_format_1) and earlier.can_be_trusted_on(kind.topic)


def _file_times_were_kept(pairs: list[Pair]) -> bool:
    """A restore or a copy gives every file a new time. It shows in those that surely have not changed."""
    kept = [
        old.modified_at == new.modified_at
        for old, new, kind in pairs
        if old and old.presence is new.presence is Presence.PRESENT and not kind.is_definition and new.revisions
        if not new.revisions[-1].masked and old.last_text == new.last_text
    ]
    return 2 * sum(kept) >= len(kept)


def _keep_description(old: Skill, skill: Skill) -> None:
    """Keep the description of a skill that is gone, since the home may have no text left to read it from."""
    if skill.main.presence is not Presence.PRESENT:
        skill.name, skill.description = old.name, skill.description or old.description


def _keep_uses(old: Skill, skill: Skill) -> None:
    today = {use.place.session_id for use in skill.uses}
    if lost := [use for use in old.uses if use.place.session_id not in today]:
        skill.uses = sorted(lost + skill.uses, key=lambda use: use.at or 0)
