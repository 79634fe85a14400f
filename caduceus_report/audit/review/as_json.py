"""A review as `review --json` prints it."""

from caduceus_report.audit.history_json import revision_as_json
from caduceus_report.audit.review.items import Judged, JudgedChange, Review, RiskyActions, WaitingWrite, by_file
from caduceus_report.audit.review.rows import rows_of
from caduceus_report.model import FileKind

Json = dict[str, object]


def as_json(review: Review, with_diffs: bool) -> Json:
    """Give a review as JSON.

    `changes` has an entry for each file and each flagged waiting write, in the order of the page.
    """
    files = {id(own[0].tracked.file): own for own in by_file(review.changes)}
    changes = []
    for item in (*review.flagged, *(change for row in rows_of(review) for change in row.changes)):
        if isinstance(item, WaitingWrite):
            changes.append(_write(item))
        elif isinstance(item, JudgedChange) and (own := files.pop(id(item.tracked.file), None)):
            changes.append(_file(own, with_diffs))
    return {
        "taken_at": review.snapshot.taken_at,
        "basis": review.period.basis.value,
        "since": review.period.start,
        "changes": changes,
        "undated": review.undated,
        "actions": [
            {"profile": item.scope.profile.name, **action.as_json()}
            for item in review.flagged
            if isinstance(item, RiskyActions)
            for action in item.actions
        ],
        "findings": [
            {
                "profile": scope.profile.name,
                "rule": finding.rule,
                "severity": finding.severity.code,
                "text": str(finding),
                "at": finding.at,
            }
            for scope, finding in review.findings
        ],
    }


def _flags(*items: Judged) -> list[Json]:
    flags = (flag for item in items for flag in item.standing_flags)
    return [flag.as_json() for flag in sorted(flags, key=lambda flag: flag.rule.rank)]


def _file(changes: list[JudgedChange], with_diffs: bool) -> Json:
    tracked = changes[0].tracked
    return {
        "profile": changes[0].scope.profile.name,
        "path": tracked.file.path,
        "name": tracked.name,
        "kind": tracked.kind,
        "waiting": False,
        "flags": _flags(*changes),
        "revisions": [revision_as_json(c.revision, c.index, c.diff, c.flags, with_diffs) for c in changes],
    }


def _write(item: WaitingWrite) -> Json:
    """Its path is that of the file it would change, or of its own record where there is no such file yet."""
    write, profile = item.write, item.scope.profile
    paths = [memory.file.path for memory in profile.memories if memory.target == write.target]
    if write.subsystem == "skills":
        paths = [skill.main.path for skill in profile.skills if write.target in skill.aliases]
    return {
        "profile": profile.name,
        "path": paths[0] if paths else f"pending/{write.subsystem}/{write.id}.json",
        "name": write.target,
        "kind": FileKind.SKILL if write.subsystem == "skills" else FileKind.MEMORY,
        "waiting": True,
        "flags": _flags(item),
        "revisions": [],
    }
