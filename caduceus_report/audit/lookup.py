"""Finding what a user names, and saying what there is when it cannot be found."""

from difflib import get_close_matches

from caduceus_report.errors import CaduceusError
from caduceus_report.model import Profile, Skill

_MOST_SUGGESTED = 10
_MOST_LISTED = 30


def find_skill(profiles: list[Profile], name: str) -> tuple[Profile, Skill]:
    """In the first profile that has it. A path beats a name, and a living skill one that is gone."""
    wanted = name.rstrip("/")
    for profile in profiles:
        by_alias = [skill for skill in profile.skills if wanted in skill.aliases]
        by_path = [skill for skill in by_alias if skill.path == wanted]
        living = [skill for skill in by_alias if not skill.is_gone]
        matches = by_path or living or by_alias
        if len(matches) > 1:
            raise CaduceusError(f"'{name}' could be any of: {', '.join(skill.path for skill in matches)}")
        if matches:
            return profile, matches[0]
    raise no_such("skill", name, [skill.folder_name for profile in profiles for skill in profile.skills])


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
