"""One history for each path, although a file passes to another skill when a SKILL.md near it comes or goes."""

from msgspec.structs import replace

from caduceus_report.lineage.backfill import backfill
from caduceus_report.model import FileHistory, Presence, Profile, Skill


def give_each_file_one_owner(profile: Profile) -> None:
    """Move the history that a skill has of a file which left it to the skill that has the file now."""
    claims: dict[str, list[tuple[Skill, FileHistory]]] = {}
    for skill in profile.skills:
        for file in skill.files:
            claims.setdefault(file.path, []).append((skill, file))
    dissolved: dict[str, Skill] = {}
    for rivals in (rivals for rivals in claims.values() if rivals[1:]):
        owner, kept = max(rivals, key=lambda rival: _held_until(rival[1]))
        for skill, file in rivals:
            if skill.path == owner.path or file.presence is not Presence.ABSENT:
                continue
            if kept.revisions:
                backfill(replace(file, revisions=file.revisions[:-1]), kept)  # its last is a deletion that never was
            skill.supporting = [other for other in skill.supporting if other is not file]
            if file is skill.main:
                dissolved[skill.path] = owner
    for skill in profile.skills:
        if heir := dissolved.get(skill.path):
            heir.supporting = sorted(heir.supporting + skill.supporting, key=lambda file: file.path)
    profile.skills = [skill for skill in profile.skills if skill.path not in dissolved]


def _held_until(file: FileHistory) -> tuple[bool, float]:
    return file.presence is not Presence.ABSENT, (file.revisions[-1].at or 0) if file.revisions else 0
