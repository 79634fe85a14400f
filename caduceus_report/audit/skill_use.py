"""Tells whether a skill is used and how often it was patched, by the sessions on record and by Hermes's counters."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass

from caduceus_report.audit.scope import Scope
from caduceus_report.model import Action, FileHistory, Place, Skill, Status, Tool, Topic, UseKind

_AS_FOUND = (Status.UNTOUCHED, Status.UPSTREAM_NEWER, Status.LOCAL)


@dataclass(frozen=True)
class SkillUse:
    """How much a skill is used.

    A preloaded skill leaves no message, so Hermes may have `counted` uses that no session shows. `changed_at` is None
    for a skill that never changed. `size` is that of its SKILL.md, in characters.
    """

    sessions: int
    sessions_since_change: int
    counted: int
    last_counted_at: float | None
    changed_at: float | None
    is_complete: bool
    last_used_at: float | None
    size: int

    @property
    def count(self) -> int:
        """The best figure for how often it was used."""
        return max(self.sessions, self.counted)

    @property
    def is_unused(self) -> bool:
        return self.is_complete and not self.sessions and not self.counted

    @property
    def is_counted_since_change(self) -> bool:
        return self.changed_at is not None and (self.last_counted_at or 0) > self.changed_at


def use_of(skill: Skill, scope: Scope) -> SkillUse:
    """Sum up a skill's uses."""
    uses = skill.working_uses
    changed_at = (skill.main.changes[-1].moment or 0) if skill.main.changes else None
    counters = skill.counters
    last_counted_at = counters.last_used_at if counters else None
    return SkillUse(
        sessions=len({use.place.session_id for use in uses}),
        sessions_since_change=len({use.place.session_id for use in uses if (use.at or 0) > (changed_at or 0)}),
        counted=(counters.uses or 0) if counters else 0,
        last_counted_at=last_counted_at,
        changed_at=changed_at,
        is_complete=not scope.is_unknown(0, Topic.SESSIONS),
        last_used_at=max(filter(None, [last_counted_at, *(use.at for use in uses)]), default=None),
        size=len(skill.main.last_text),
    )


def loads_by_revision(file: FileHistory, skill: Skill, with_reviews: bool = True) -> dict[int, list[Place]]:
    """Find for each revision the first place in each session that loaded it."""
    name = "" if file is skill.main else skill.relative(file)
    began, latest = [], 0.0
    for revision in file.revisions[1:]:
        began.append(latest := max(latest, revision.moment or 0))
    loads: dict[int, dict[str, Place]] = defaultdict(dict)
    for use in skill.uses if with_reviews else skill.working_uses:
        if use.file == name and use.at is not None and (name or use.kind is not UseKind.CONSULTED):
            loads[bisect_right(began, use.at)].setdefault(use.place.session_id, use.place)
    return {index: list(places.values()) for index, places in loads.items()}


def patches_found(skill: Skill) -> int:
    """Count patches as Hermes does: `skill_manage` calls on any of its files, but not making or removing it."""
    whole_skill = {key for r in skill.main.revisions if r.is_gone or r.action is Action.CREATED for key in r.keys}
    calls = [revision for file in skill.files for revision in file.changes if revision.tool is Tool.SKILL_MANAGE]
    return sum(whole_skill.isdisjoint(revision.keys) for revision in calls)


def is_edited(skill: Skill) -> bool:
    """Whether anybody made, changed or removed it, or one of its files, in this home."""
    return skill.status not in _AS_FOUND or any(file.changes for file in skill.supporting) or _is_changed_local(skill)


def _is_changed_local(skill: Skill) -> bool:
    return skill.status is Status.LOCAL and bool(skill.main.changes)
