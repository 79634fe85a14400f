"""Making a mark, and telling what it covers.

A mark lists what was there when it was made. So whatever reaches the archive later is new, whatever date it claims.
"""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property

from caduceus_report.audit.actions import AgentAction
from caduceus_report.audit.findings import Finding
from caduceus_report.audit.review.items import Judged, JudgedChange, ProfileFinding, Review, RiskyActions, WaitingWrite
from caduceus_report.audit.scope import Scope, scopes
from caduceus_report.audit.severity import Severity
from caduceus_report.lineage.altered_text import OUR_MASK, could_be
from caduceus_report.lineage.diff import blocks
from caduceus_report.model import FileHistory, Session, TrackedFile
from caduceus_report.model.marks import Mark, Marks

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
        return any(mark.sessions.get(session.id) == _extent(session) for mark in self.marks)

    def has_actions_of(self, session_id: str) -> bool:
        return any(session_id in mark.actions for mark in self.marks)

    def has_action(self, action: AgentAction) -> bool:
        return any(_action_key(action) in mark.actions.get(action.place.session_id, ()) for mark in self.marks)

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


def _extent(session: Session) -> str:
    return f"{session.message_count} {session.active_at}"


def _action_key(action: AgentAction) -> str:
    return f"{action.at} {action.place.message} {action.place.call}"


def _finding_keys(finding: Finding) -> list[str]:
    return [json.dumps([finding.rule, each]) for each in finding.occurrences or [finding.ref.id]]


def marks_after(review: Review, earlier: Mapping[str, Mark], mildest: Severity = Severity.NOTICE) -> dict[str, Mark]:
    """Mark all that the review's snapshot holds, but for what is flagged or found and was not shown.

    `mildest` is the least severity that was shown, and `earlier` are the marks that these replace.
    """
    milder = [item for item in review.reaching(Severity.NOTICE) if not item.reaches(mildest)]
    unshown = {*review.passed_over, *milder}
    marks = {}
    for scope in scopes(review.snapshot):
        marks[scope.profile.name] = mark = _whole_mark(scope, Covered(scope, [earlier]))
        for item in (*review.changes, *review.passed_over, *review.writes, *review.actions, *review.routine):
            if item.scope.profile is scope.profile:
                _note(mark, item, is_shown=item not in unshown)
        unsaid = (found for found in review.findings if found.finding.severity < mildest)
        mark.findings = sorted(_keys_in(scope, review.all_findings) - _keys_in(scope, unsaid))
    return marks


def _whole_mark(scope: Scope, earlier: Covered) -> Mark:
    profile = scope.profile
    sessions = {session.id: _extent(session) for session in profile.sessions}
    return Mark(
        scope.snapshot.taken_at,
        revisions={tracked.file.path: _stamps(tracked.file) for tracked in profile.files()},
        pending=[write.id for write in profile.pending],
        sessions=sessions,
        actions={id_: [*keys] for mark in earlier.marks for id_, keys in mark.actions.items() if id_ in sessions},
    )


def _note(mark: Mark, item: Judged, is_shown: bool) -> None:
    """Take what was not shown out of a mark. Actions are put in instead, since only new sessions are searched."""
    if isinstance(item, RiskyActions):
        for action in item.actions:
            if is_shown:
                mark.actions.setdefault(action.place.session_id, []).append(_action_key(action))
            else:
                mark.sessions.pop(action.place.session_id, None)
    elif isinstance(item, JudgedChange) and not is_shown:
        mark.revisions[item.tracked.file.path][item.index] = _LEFT_OUT
    elif isinstance(item, WaitingWrite) and not is_shown:
        mark.pending.remove(item.write.id)


def _keys_in(scope: Scope, findings: Iterable[ProfileFinding]) -> set[str]:
    return {key for where, finding in findings if where.profile is scope.profile for key in _finding_keys(finding)}


def drop_mended(marks: Marks, review: Review) -> None:
    """Take the findings that no longer stand out of the marks, so that one that comes back is new again."""
    for scope in scopes(review.snapshot):
        standing = _keys_in(scope, review.all_findings)
        for mark in filter(None, (marks.seen.get(scope.profile.name), marks.told.get(scope.profile.name))):
            mark.findings = [key for key in mark.findings if key in standing]
