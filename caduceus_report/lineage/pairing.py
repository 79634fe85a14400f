"""Which skill, file or state of one snapshot is which of another."""

from collections.abc import Iterator

from caduceus_report.lineage.altered_text import could_be
from caduceus_report.model import FileHistory, Profile, Revision, Skill


def paired_skills(old: Profile, new: Profile) -> Iterator[tuple[Skill | None, Skill | None]]:
    """Each skill of `new` with its earlier self, if any, and then those that only `old` has.

    A skill keeps its path if it can. One that has moved takes the latest of its former paths that no other has taken.
    """
    unclaimed = {skill.path: skill for skill in old.skills}
    unmoved = [unclaimed.pop(skill.path, None) for skill in new.skills]
    for twin, skill in zip(unmoved, new.skills, strict=True):
        former = (unclaimed.pop(path) for path in reversed(skill.former_paths) if path in unclaimed)
        yield twin or next(former, None), skill
    yield from ((skill, None) for skill in unclaimed.values())


def paired_files(old: Skill | None, new: Skill | None) -> Iterator[tuple[FileHistory | None, FileHistory | None]]:
    """The files of one skill in two snapshots, by their paths within it."""
    before, after = ({skill.relative(file): file for file in skill.files} if skill else {} for skill in (old, new))
    return ((before.get(name), after.get(name)) for name in after | before)


def could_be_same(old: Revision, new: Revision) -> bool:
    """Whether two revisions may be of one state, given that the old one may hide a secret."""
    if old.state is None or new.state is None:
        return old.is_gone and new.is_gone
    return old.state == new.state or bool(old.masked and old.text and new.text and could_be(old.text, new.text))
