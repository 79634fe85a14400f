"""One word for what has become of a skill's SKILL.md."""

from itertools import takewhile

from caduceus_report.model import Action, Origin, Skill, Status, Tool

_MOVES = (Action.ARCHIVED, Action.RESTORED, Action.DELETED)


def status_of(skill: Skill) -> Status:
    revisions = skill.main.revisions
    if revisions and revisions[-1].is_gone:
        return Status.ARCHIVED if revisions[-1].action is Action.ARCHIVED else Status.DELETED
    if skill.origin not in (Origin.BUNDLED, Origin.HUB):
        return Status.CREATED if skill.creation else Status.LOCAL
    baseline = skill.baseline
    since_supplied = takewhile(lambda revision: revision is not baseline, reversed(revisions))
    tools = {revision.tool for revision in since_supplied if revision.is_change and revision.action not in _MOVES}
    if Tool.SKILL_MANAGE in tools:
        return Status.PATCHED if len(tools) == 1 else Status.PATCHED_AND_DRIFTED
    if tools:
        return Status.DRIFTED
    is_behind = baseline and skill.shipped and skill.shipped.upstream_text is not None
    return Status.UPSTREAM_NEWER if is_behind else Status.UNTOUCHED
