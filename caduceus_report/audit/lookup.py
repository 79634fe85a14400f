"""Finding what a user names, and saying what there is when it cannot be found."""

from collections.abc import Sequence
from difflib import get_close_matches

from caduceus_report.errors import CaduceusError
from caduceus_report.model import Profile, Skill

_MOST_SUGGESTED = 10
_MOST_LISTED = 30


def find_skill(profiles: list[Profile], name: str, also_known: Sequence[str] = ()) -> tuple[Profile, Skill]:
    """Find a skill in the first profile that has it: a path beats a name, and a living skill a copy or a gone one."""
    wanted = name.rstrip("/")
    for profile in profiles:
        ranked = [(_rank(skill, wanted), skill) for skill in profile.skills if wanted in skill.aliases]
        matches = [skill for rank, skill in ranked if rank == min(rank for rank, _ in ranked)]
        if len(matches) > 1:
            raise CaduceusError(f"'{name}' could be any of: {', '.join(skill.path for skill in matches)}")
        if matches:
            return profile, matches[0]
    folders = [skill.folder_name for profile in profiles for skill in profile.skills]
    raise no_such("skill", name, [*folders, *also_known])


def _rank(skill: Skill, wanted: str) -> tuple[bool, ...]:
    return skill.path != wanted, skill.is_copy, skill.is_gone, skill.folder_name != wanted


def no_such(kind: str, name: str, known: list[str]) -> CaduceusError:
    return CaduceusError(f"there is no {kind} '{name}'; {_advice(name, list(dict.fromkeys(filter(None, known))))}")


def _advice(name: str, known: list[str]) -> str:
    if not known:
        return "there are none"
    containing = [item for item in known if name.lower() in item.lower()]
    if near := list(dict.fromkeys(containing + get_close_matches(name, known))):
        return f"did you mean: {', '.join(near[:_MOST_SUGGESTED])}"
    more = f" and {len(known) - _MOST_LISTED:,} more" if len(known) > _MOST_LISTED else ""
    return f"there are: {', '.join(known[:_MOST_LISTED])}{more}"
