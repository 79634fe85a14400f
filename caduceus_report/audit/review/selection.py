"""Choosing what a review holds: what no mark covers, or else what lies in a period."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from caduceus_report.audit.findings import findings_beside_changes
from caduceus_report.audit.flags import Flag, flags_of, flags_of_pending
from caduceus_report.audit.review.items import (
    Basis,
    JudgedChange,
    Period,
    ProfileFinding,
    Review,
    WaitingWrite,
)
from caduceus_report.audit.review.marks import Covered
from caduceus_report.audit.review.risky_actions import gathered, new_actions, routine_among
from caduceus_report.audit.revision_times import is_since, is_undated
from caduceus_report.audit.scope import Scope, scopes
from caduceus_report.audit.severity import Severity
from caduceus_report.model import Action, Bundle, Revision, TrackedFile
from caduceus_report.model.marks import Mark
from caduceus_report.wording.times import WEEK

Judge = Callable[[TrackedFile], list[list[Flag]]]


def review_of(
    bundle: Bundle,
    marks: Sequence[Mapping[str, Mark]] = (),
    since: float | None = None,
    for_alert: bool = False,
    judge: Judge = flags_of,
) -> Review:
    """Review a snapshot. Unless it is `for_alert`, the latest changes stand in for a week that had none.

    `judge` gives what `flags_of` gives, perhaps from memory.
    """
    snapshot = bundle.snapshot
    profiles = [(scope, Covered(scope, marks)) for scope in scopes(snapshot)]
    marked_at = min((mark.at for _, covered in profiles for mark in covered.marks), default=None)
    period = Period(Basis.WEEK, snapshot.taken_at - WEEK) if since is None else Period(Basis.SINCE, since)
    if marked_at is not None:
        review = Review(snapshot, Period(Basis.MARK, marked_at))
        period = period._replace(start=min(period.start, marked_at))  # for a profile that is newer than the mark
    else:
        review = Review(snapshot, period)
    for scope, covered in profiles:
        _add_profile(review, scope, covered, period, judge)
        actions = new_actions(bundle, scope, covered, period.start)
        routine = routine_among(actions, bundle, scope, covered) if for_alert else []
        review.routine += gathered(scope, routine)
        spared = set(map(id, routine))
        review.actions += gathered(scope, [action for action in actions if id(action) not in spared])
    if (
        not for_alert
        and review.period.basis is Basis.WEEK
        and not any(is_since(c.revision, period.start) for c in review.changes)
    ):
        _add_latest(review, judge)
    review.findings.sort(key=lambda found: (-found.finding.severity, -(found.finding.at or snapshot.taken_at)))
    return review


def _add_profile(review: Review, scope: Scope, covered: Covered, period: Period, judge: Judge) -> None:
    profile = scope.profile
    for tracked in () if profile.is_removed else profile.files():
        if covered.marks:
            seen = covered.revisions(tracked)
            unseen = (index for index in range(len(tracked.file.revisions)) if index not in seen)
            review.changes += _changes(scope, tracked, unseen, judge)
        else:
            _add_period(review, scope, tracked, period, judge)
    waiting = (write for write in profile.pending if not covered.has_write(write.id))
    review.writes += (WaitingWrite(scope, flags, write) for write in waiting if (flags := flags_of_pending(write)))
    findings = [ProfileFinding(scope, finding) for finding in findings_beside_changes(scope)]
    review.all_findings += findings
    review.findings += (
        found
        for found in findings
        if not covered.has_finding(found.finding)
        and (covered.marks or found.finding.lasts or (found.finding.at or 0) >= period.start)
    )


def _changes(scope: Scope, tracked: TrackedFile, indexes: Iterable[int], judge: Judge) -> list[JudgedChange]:
    """Judge these revisions. A skill's removal is told once, not for each file, and new line endings not at all."""
    revisions = tracked.file.revisions
    goes_with_skill = tracked.is_supporting and tracked.skill is not None and tracked.skill.is_gone
    told = [
        index
        for index in indexes
        if revisions[index].action is not Action.LINE_ENDINGS and not (goes_with_skill and revisions[index].is_gone)
    ]
    flags = judge(tracked) if told else []
    return [JudgedChange(scope, flags[index], tracked, index) for index in told]


def _add_period(review: Review, scope: Scope, tracked: TrackedFile, period: Period, judge: Judge) -> None:
    """Add a file's changes. A warning stays until it is seen or undone, however old, unless a period is named."""
    indexes = (i for i, r in enumerate(tracked.file.revisions) if r.is_change or is_since(r, period.start))
    for change in _changes(scope, tracked, indexes, judge):
        is_within = is_since(change.revision, period.start)
        if change.reaches(Severity.WARNING):
            (review.changes if is_within or period.basis is not Basis.SINCE else review.passed_over).append(change)
        elif is_within and _is_edit(change.revision):
            review.changes.append(change)
        elif change.revision.is_change and (change.at or period.start) >= period.start:
            review.undated += 1


def _is_edit(revision: Revision) -> bool:
    """Whether it replaced a text, as opposed to being the first that is known."""
    return revision.is_change or revision.action is Action.UPDATED


def _add_latest(review: Review, judge: Judge) -> None:
    """Go back to the last week that had any change."""
    present = [scope for scope in scopes(review.snapshot) if not scope.profile.is_removed]
    files = (tracked.file for scope in present for tracked in scope.profile.files())
    edits = (revision for file in files for revision in file.revisions if _is_edit(revision))
    if not (latest := max((revision.moment or 0 for revision in edits if not is_undated(revision)), default=0)):
        return
    review.period, review.changes, review.undated = Period(Basis.LATEST, latest - WEEK), [], 0
    for scope in present:
        for tracked in scope.profile.files():
            _add_period(review, scope, tracked, review.period, judge)
