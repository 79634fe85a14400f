"""One word for what has become of a skill's SKILL.md."""

from collections.abc import Iterator

from caduceus_report.model import Action, Origin, Revision, Skill, Status, Tool, plain


def status_of(skill: Skill) -> Status:
    revisions = skill.main.revisions
    if revisions and revisions[-1].is_gone:
        return Status.ARCHIVED if revisions[-1].action is Action.ARCHIVED else Status.DELETED
    if skill.origin not in (Origin.BUNDLED, Origin.HUB):
        return Status.CREATED if skill.creation else Status.LOCAL
    baseline = skill.baseline
    start = next((index for index, revision in enumerate(revisions) if revision is baseline), 0)
    tools = {revision.tool for revision in _changes_in_force(revisions[start:])}
    if Tool.SKILL_MANAGE in tools:
        return Status.PATCHED if len(tools) == 1 else Status.PATCHED_AND_DRIFTED
    if tools:
        return Status.DRIFTED
    is_behind = baseline and skill.shipped and skill.shipped.upstream_text is not None
    return Status.UPSTREAM_NEWER if is_behind else Status.UNTOUCHED


def _changes_in_force(revisions: list[Revision]) -> Iterator[Revision]:
    """A return to an earlier text cancels all that came between, and a move to the archive and back changes nothing."""
    firsts: dict[str, int] = {}
    same_as = [firsts.setdefault(plain(r.text), i) if r.text is not None else i for i, r in enumerate(revisions)]
    index = len(revisions) - 1
    while index >= 0:
        index = same_as[index]
        revision = revisions[index]
        is_move = revision.is_gone or (revision.action is Action.RESTORED and revisions[index - 1].is_gone)
        if revision.is_change and not is_move:
            yield revision
        index -= 1
