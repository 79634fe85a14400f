"""Keeping one history to each path where masking has changed paths."""

from collections import Counter

from caduceus_report.lineage.altered_text import OUR_MASK
from caduceus_report.model import FileHistory, Presence, Profile


def keep_paths_apart(exact: Profile, masked: Profile) -> None:
    """Where masking has made paths alike, number all but the first."""
    seen: Counter[str] = Counter()

    def numbered(was: str, path: str) -> str:
        seen[path] += was != path
        return f"{path}-{seen[path]}" if was != path and seen[path] > 1 else path

    for original, skill in zip(exact.skills, masked.skills, strict=True):
        folder, skill.path = skill.path, numbered(original.path, skill.path)
        for file in skill.files:
            file.path = file.path.replace(folder, skill.path, 1)
    for (original_file, *_), (file, *_) in zip(exact.files(), masked.files(), strict=True):
        file.path = numbered(original_file.path, file.path)


def drop_phantoms(profile: Profile) -> None:
    """Drop each file that readers sought in vain by its masked path in the archive, while it lies under its own."""
    found = {file.path for file, *_ in profile.files() if file.presence is not Presence.ABSENT}

    def is_real(file: FileHistory) -> bool:
        return file.presence is not Presence.ABSENT or OUR_MASK not in file.path or file.path not in found

    profile.skills = [skill for skill in profile.skills if is_real(skill.main)]
    profile.memories = [memory for memory in profile.memories if is_real(memory.file)]
    profile.setup = [part for part in profile.setup if is_real(part.file)]
    for skill in profile.skills:
        skill.supporting = list(filter(is_real, skill.supporting))
