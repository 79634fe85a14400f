"""Making a mark, and telling what it covers.

A mark lists what was there when it was made. So whatever reaches the archive later is new, whatever date it claims.
"""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property

from msgspec.structs import replace

from caduceus_report.audit.findings import Finding, findings_of
from caduceus_report.audit.review.items import Action, Change, Judged, Review, WaitingWrite
from caduceus_report.audit.scope import Scope, scopes
from caduceus_report.lineage.altered_text import OUR_MASK, could_be
from caduceus_report.lineage.diff import blocks
from caduceus_report.model import FileHistory, Session, Snapshot, TrackedFile
from caduceus_report.model.marks import Mark

_LEFT_OUT = ""


class Covered:
    """What any of one profile's marks covers."""

    def __init__(self, scope: Scope, marks: Iterable[Mapping[str, Mark]]) -> None:
        self.marks = [of_all[name] for of_all in marks if (name := _key_for(scope.profile.name, of_all)) is not None]

    def revisions(self, tracked: TrackedFile) -> set[int]:
        """The indexes of the revisions that are covered."""
        covered: set[int] = set()
        for mark in self.marks:
            keys = (_key_for(path, mark.revisions) for path in _paths(tracked))
            if (path := next(filter(None, keys), None)) is not None:
                covered.update(_still_there(mark.revisions[path], tracked.file, mark.at))
        return covered

    def has_write(self, write_id: str) -> bool:
        return any(write_id in mark.pending for mark in self.marks)

    def has_session(self, session: Session) -> bool:
        return any(mark.sessions.get(session.id) == (session.active_at or 0) for mark in self.marks)

    def has_action(self, action: Action) -> bool:
        """One in a session's last message may have had no result yet, so only its own key covers it."""
        return any(
            _action_key(action) in mark.actions or (action.at or 0) < mark.sessions.get(action.place.session_id, 0)
            for mark in self.marks
        )

    def has_finding(self, finding: Finding) -> bool:
        return self._findings.issuperset(_finding_keys(finding))

    @cached_property
    def _findings(self) -> set[str]:
        return {key for mark in self.marks for key in mark.findings}


def _key_for(name: str, keys: Mapping[str, object]) -> str | None:
    """Find a name among the keys of a mark, although a secret in it may have been masked since."""
    if name in keys:
        return name
    return next((key for key in keys if could_be(name, key)), None) if OUR_MASK in name else None


def _paths(tracked: TrackedFile) -> list[str]:
    """List where a file is, and where it was before its skill moved."""
    file, skill = tracked.file, tracked.skill
    return (
        [file.path, *(f"{path}/{skill.relative(file)}" for path in reversed(skill.former_paths))]
        if skill
        else [file.path]
    )


def _stamps(file: FileHistory) -> list[str]:
    return [str(revision.at) for revision in file.revisions]


def _still_there(marked: list[str], file: FileHistory, marked_at: float) -> Iterable[int]:
    """Find the marked revisions in today's chain, where a late record may have given one a better time."""
    for block in blocks(marked, _stamps(file)):
        for then, now in zip(block.old, block.new, strict=False):
            if block.is_same or (marked[then] != _LEFT_OUT and (file.revisions[now].at or 0) <= marked_at):
                yield now


def _action_key(action: Action) -> str:
    return f"{action.place.session_id} {action.at} {action.place.call}"


def _finding_keys(finding: Finding) -> list[str]:
    return [json.dumps([finding.rule, mark]) for mark in finding.marks or [finding.ref.id]]


def marks_after(
    review: Review, unshown: Iterable[Judged] = (), unshown_findings: Iterable[Finding] = ()
) -> dict[str, Mark]:
    """Mark all that the review's snapshot holds, but for what mattered and was not shown."""
    left_out, unsaid = (
        [*review.passed_over, *unshown],
        {key for finding in unshown_findings for key in _finding_keys(finding)},
    )
    return {
        scope.profile.name: _mark(review, scope, [i for i in left_out if i.scope.profile is scope.profile], unsaid)
        for scope in scopes(review.snapshot)
    }


def _mark(review: Review, scope: Scope, left_out: list[Judged], unsaid: set[str]) -> Mark:
    profile = scope.profile
    mark = Mark(
        review.snapshot.taken_at,
        revisions={tracked.file.path: _stamps(tracked.file) for tracked in profile.files()},
        pending=[write.id for write in profile.pending],
        sessions={session.id: session.active_at or 0 for session in profile.sessions},
        findings=sorted(_standing_findings(scope) - unsaid),
    )
    mark.actions = sorted({_action_key(item.action) for item in review.actions if item.scope.profile is profile})
    for item in left_out:
        if isinstance(item, Change):
            mark.revisions[item.tracked.file.path][item.index] = _LEFT_OUT
        elif isinstance(item, WaitingWrite):
            mark.pending.remove(item.write.id)
    return mark


def _standing_findings(scope: Scope) -> set[str]:
    return {key for finding in findings_of(scope) if not finding.is_change for key in _finding_keys(finding)}


def without_mended(marks: dict[str, Mark], snapshot: Snapshot) -> dict[str, Mark]:
    """Drop the findings that no longer stand, so that one that comes back is new again."""
    kept = dict(marks)
    for scope in scopes(snapshot):
        if mark := marks.get(scope.profile.name):
            kept[scope.profile.name] = replace(mark, findings=sorted(_standing_findings(scope) & set(mark.findings)))
    return kept
