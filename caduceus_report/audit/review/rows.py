"""The changes with no warning: a row for each file, with those of one sweep or one folder folded together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from caduceus_report.audit.flags import Rule
from caduceus_report.audit.flags.flag import ranked
from caduceus_report.audit.review.items import JudgedChange, Review, by_file
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.severity import Severity
from caduceus_report.lineage.diff import base_of
from caduceus_report.model import Action, Actor, FileKind, TrackedFile
from caduceus_report.model.home import gained_and_lost
from caduceus_report.wording import review_rows as say
from caduceus_report.wording.phrases import Phrase

_LONGEST_PAUSE = 3600.0  # seconds between two changes of one sweep
_FEWEST_FILES_FOLDED = 3
_IN_EVERY_SESSION = (FileKind.SOUL, FileKind.MEMORY, FileKind.SETTINGS)


@dataclass(frozen=True)
class ReviewRow:
    """Changes to one file or, where it has `parts`, to those of one skill or plugin, or by one sweep.

    A sweep is a curator run, an upgrade, a clear-out, or the jobs that ran once and were dropped.
    """

    changes: list[JudgedChange]
    title: Phrase
    summary: str
    authors: str
    parts: "tuple[ReviewRow, ...]" = ()
    is_sweep: bool = False

    @property
    def scope(self) -> Scope:
        return self.changes[0].scope

    @property
    def at(self) -> float | None:
        """The time of its latest change that has a date."""
        return max(filter(None, (change.known_at for change in self.changes)), default=None)

    @property
    def has_counts(self) -> bool:
        return not self.is_sweep and bool(self.added or self.removed)

    @property
    def added(self) -> int:
        return sum(change.diff.added for change in self.changes if change.diff)

    @property
    def removed(self) -> int:
        return sum(change.diff.removed for change in self.changes if change.diff)


def rows_of(review: Review) -> list[ReviewRow]:
    """List the rows, the most important first, and then the sweeps."""
    changes = review.other_changes
    sweeps = [sweep for sweep in (*_sweeps(changes), *_spent_jobs(changes)) if len(by_file(sweep)) > 1]
    swept = {change for sweep in sweeps for change in sweep}
    folders = defaultdict(list)
    for own in by_file(change for change in changes if change not in swept):
        folders[own[0].scope.profile.name, _folder_of(own[0].tracked)].append(_row(own))
    rows = [row for own in folders.values() for row in (own if len(own) < _FEWEST_FILES_FOLDED else [_folder_row(own)])]
    return sorted(rows, key=_importance) + sorted(map(_sweep_row, sweeps), key=lambda row: -(row.at or 0))


def _importance(row: ReviewRow) -> tuple[int, bool, int]:
    """Order by notices, then what bears on every session, then by the number of lines."""
    is_general = row.changes[0].tracked.kind in _IN_EVERY_SESSION
    return min(change.rank for change in row.changes), not is_general, -row.added - row.removed


def _folder_of(tracked: TrackedFile) -> str:
    """Give the path of the skill, plugin or hook that a file is part of, or else its own."""
    if tracked.skill:
        return tracked.skill.main.path
    is_part = tracked.kind in (FileKind.PLUGIN, FileKind.HOOK)
    return "/".join(tracked.file.path.split("/")[:2]) if is_part else tracked.file.path


def _sweeper(change: JudgedChange) -> Actor | None:
    """Say who made a change, if it is of a kind that comes by the dozen."""
    revision = change.revision
    has_come_back = revision.is_gone and not change.tracked.file.revisions[-1].is_gone
    if change.standing_flags or has_come_back:
        return None
    if revision.action in (Action.SHIPPED, Action.UPDATED):
        return Actor.HERMES
    is_clear_out = revision.is_gone and revision.actor in (Actor.UNKNOWN, Actor.USER)
    return revision.actor if revision.actor is Actor.CURATOR or is_clear_out else None


def _sweeps(changes: list[JudgedChange]) -> Iterator[list[JudgedChange]]:
    def maker(change: JudgedChange) -> tuple[str, str]:
        return change.scope.profile.name, _sweeper(change) or ""

    in_order = sorted(filter(_sweeper, changes), key=lambda change: (maker(change), change.at or 0))
    for _, own in groupby(in_order, maker):
        sweep: list[JudgedChange] = []
        for change in own:
            if sweep and (change.at or 0) - (sweep[-1].at or 0) > _LONGEST_PAUSE:
                yield sweep
                sweep = []
            sweep.append(change)
        yield sweep


def _spent_jobs(changes: list[JudgedChange]) -> Iterable[list[JudgedChange]]:
    """Gather each profile's jobs that Hermes dropped after their one run, which on most homes are reminders."""
    by_profile: dict[str, list[JudgedChange]] = defaultdict(list)
    for own in by_file(changes):
        if _is_expiry(own[-1]) and not any(change.standing_flags for change in own):
            by_profile[own[0].scope.profile.name] += own
    return by_profile.values()


def _is_expiry(change: JudgedChange) -> bool:
    return change.tracked.kind is FileKind.JOB and change.revision.is_gone and change.revision.actor is Actor.HERMES


def _row(changes: list[JudgedChange]) -> ReviewRow:
    revisions, last = [change.revision for change in changes], changes[-1]
    what = _entries(changes) if last.tracked.kind is FileKind.MEMORY else ""
    what = what or say.what_happened(revisions, last.index == 0, _telling_line(last))
    summary = say.summary([what, *_notes(changes)])
    return ReviewRow(changes, say.title(last.tracked, last.scope.named_profile), summary, say.authors(revisions))


def _folder_row(rows: list[ReviewRow]) -> ReviewRow:
    parts = tuple(sorted(rows, key=_importance))
    changes = [change for part in parts for change in part.changes]
    tracked = changes[0].tracked
    name = tracked.skill.folder_name if tracked.skill else _folder_of(tracked)
    new = sum(part.changes[0].index == 0 for part in parts)
    summary = say.summary([say.files_changed(len(parts), new), *_notes(changes)])
    authors = say.authors([change.revision for change in changes])
    return ReviewRow(changes, say.folder_title(name, changes[0].scope.named_profile), summary, authors, parts)


def _telling_line(change: JudgedChange) -> str:
    """Give the first line that a change added or, if it added none, the first that it removed."""
    diff = change.diff
    lines = [line for block in diff.blocks if not block.is_same for line in diff.lines(block)] if diff else []
    if not lines:
        return ""
    added, removed = ([word for line in lines if line.sign == sign for word in line.text.split()] for sign in "+-")
    if added == removed:
        return say.only_spacing()
    line = min((line for line in lines if line.text.strip()), key=lambda line: line.sign != "+")
    return f"{line.sign} {line.text}"


def _notes(changes: list[JudgedChange]) -> list[str]:
    """Name each rule once, with all that it met. Notices that were undone are not worth a note."""
    details: dict[tuple[bool, Rule], list[str]] = defaultdict(list)
    for flag in ranked(flag for change in changes for flag in change.flags):
        if not flag.is_undone or flag.severity is Severity.WARNING:
            details[flag.is_undone, flag.rule].append(flag.detail)
    return [say.flag_note(rule, own, is_undone) for (is_undone, rule), own in details.items()]


def _entries(changes: list[JudgedChange]) -> str:
    revisions, last = changes[0].tracked.file.revisions, changes[-1].revision
    if last.text is None and not last.is_gone:
        return ""
    base = base_of(revisions, changes[0].index)
    return say.entries(*gained_and_lost(None if base is None else revisions[base].text, last.text))


def _sweep_row(changes: list[JudgedChange]) -> ReviewRow:
    parts = tuple(map(_row, by_file(changes)))
    profile = changes[0].scope.named_profile
    last_revisions = [part.changes[-1].revision for part in parts]
    are_skills = all(c.tracked.kind is FileKind.SKILL and not c.tracked.is_supporting for c in changes)
    if _is_expiry(changes[-1]):
        title, who = say.spent_jobs(len(parts), profile), say.authors(last_revisions)
    else:
        title, who = say.sweep(last_revisions, are_skills, profile), say.sweeper(_sweeper(changes[0]))
    names = [part.changes[0].tracked.name for part in parts]
    reasons = {revision.rationale.text if revision.rationale else "" for revision in last_revisions}
    return ReviewRow(changes, title, say.swept(names, reasons), who, parts, is_sweep=True)
