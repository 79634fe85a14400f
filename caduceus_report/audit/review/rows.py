"""The changes with no warning: a row for each file, with those of one sweep folded together."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from caduceus_report.audit.review.items import Change, Review, by_file
from caduceus_report.audit.scope import Scope
from caduceus_report.lineage.diff import base_of
from caduceus_report.model import Action, Actor, FileKind, split_entries
from caduceus_report.wording import review_rows as say
from caduceus_report.wording.phrases import Phrase

_LONGEST_PAUSE = 3600.0  # seconds between two changes of one sweep


@dataclass(frozen=True)
class Row:
    """Changes to one file, or, where it has `parts`, all that one curator run, upgrade or clear-out did."""

    changes: list[Change]
    title: Phrase
    summary: str
    authors: str
    parts: "tuple[Row, ...]" = ()

    @property
    def scope(self) -> Scope:
        return self.changes[0].scope

    @property
    def at(self) -> float | None:
        """The time of its latest change that has a date."""
        return max(filter(None, (change.known_at for change in self.changes)), default=None)

    @property
    def added(self) -> int:
        return sum(change.diff.added for change in self.changes if change.diff)

    @property
    def removed(self) -> int:
        return sum(change.diff.removed for change in self.changes if change.diff)


def rows_of(review: Review) -> list[Row]:
    """List the rows: files with a notice first, then the most changed, and then the sweeps."""
    sweeps = [sweep for sweep in _sweeps(review.other_changes) if len(by_file(sweep)) > 1]
    swept = {change for sweep in sweeps for change in sweep}
    rows = [_row(own) for own in by_file(change for change in review.other_changes if change not in swept)]
    rows.sort(key=lambda row: (min(change.rank for change in row.changes), -row.added - row.removed))
    return rows + sorted(map(_sweep_row, sweeps), key=lambda row: -(row.at or 0))


def _sweeper(change: Change) -> Actor | None:
    """Say who made a change, if it is of a kind that comes by the dozen."""
    revision = change.revision
    if change.standing_flags:
        return None
    if revision.action in (Action.SHIPPED, Action.UPDATED):
        return Actor.HERMES
    is_clear_out = revision.is_gone and revision.actor in (Actor.UNKNOWN, Actor.USER)
    return revision.actor if revision.actor is Actor.CURATOR or is_clear_out else None


def _sweeps(changes: list[Change]) -> Iterator[list[Change]]:
    def maker(change: Change) -> tuple[str, str]:
        return change.scope.profile.name, _sweeper(change) or ""

    in_order = sorted(filter(_sweeper, changes), key=lambda change: (maker(change), change.at or 0))
    for _, own in groupby(in_order, maker):
        sweep: list[Change] = []
        for change in own:
            if sweep and (change.at or 0) - (sweep[-1].at or 0) > _LONGEST_PAUSE:
                yield sweep
                sweep = []
            sweep.append(change)
        yield sweep


def _row(changes: list[Change]) -> Row:
    revisions, last = [change.revision for change in changes], changes[-1]
    notes = dict.fromkeys(say.flag_note(f.rule, f.detail, f.is_undone) for change in changes for f in change.flags)
    what = _entries(changes) if last.tracked.kind is FileKind.MEMORY else ""
    line = last.diff.first_change() if last.diff else None
    what = what or say.what_happened(revisions, last.index == 0, f"{line.sign} {line.text}" if line else "")
    summary = say.summary([what, *notes])
    return Row(changes, say.title(last.tracked, last.scope.named_profile), summary, say.authors(revisions))


def _entries(changes: list[Change]) -> str:
    revisions, last = changes[0].tracked.file.revisions, changes[-1].revision
    if last.text is None and not last.is_gone:
        return ""
    base = base_of(revisions, changes[0].index)
    before, after = split_entries("" if base is None else revisions[base].text or ""), split_entries(last.text or "")
    return say.entries([e for e in after if e not in before], [e for e in before if e not in after])


def _sweep_row(changes: list[Change]) -> Row:
    parts = tuple(map(_row, by_file(changes)))
    last_revisions = [part.changes[-1].revision for part in parts]
    are_skills = all(c.tracked.kind is FileKind.SKILL and not c.tracked.is_supporting for c in changes)
    title = say.sweep(last_revisions, are_skills, changes[0].scope.named_profile)
    names = [part.changes[0].tracked.name for part in parts]
    reasons = {revision.rationale.text if revision.rationale else "" for revision in last_revisions}
    return Row(changes, title, say.swept(names, reasons), say.sweeper(_sweeper(changes[0])), parts)
