"""What `patch_count` tells of changes that left no transcript. It counts calls on any file of a skill."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from typing import NamedTuple

from caduceus_report.hermes.skills.folders import SUPPORT_FOLDERS
from caduceus_report.hermes.skills.inference import logged_at
from caduceus_report.hermes.skills.registry import Draft
from caduceus_report.lineage.edits import GONE
from caduceus_report.lineage.evidence import BEFORE_ALL, LONGEST_TURN, NOW, SAME_INSTANT, Change, Clue
from caduceus_report.lineage.unrecorded import date_by_inference
from caduceus_report.model import SKILL_FILE, Action, FileHistory, Hint, HintKind, Revision, Setback, Tool


class _Rise(NamedTuple):
    """The counter rose `by` so many, last at `at`. It all came after `since`, or, with none, between two commits."""

    at: float
    by: int
    since: float | None

    def clue(self, writes: bool = False) -> Clue:
        hint = Hint(HintKind.COUNTED_PATCHES, at=self.at, count=self.by)
        return Clue(self.at, hint, writes=writes, tool=Tool.SKILL_MANAGE)

    def lies_within(self, revision: Revision) -> bool:
        return self.since is None or (revision.since or BEFORE_ALL) <= self.since + SAME_INSTANT


def _rises(draft: Draft) -> list[_Rise]:
    """List the rises from each version of the skill's counters to the next, oldest first."""
    rises: dict[float, _Rise] = {}
    before = None
    for counters in filter(None, (*draft.past_counters, draft.counters)):
        is_same_record = before is not None and before.created_at == counters.created_at
        count = (counters.patches or 0) - ((before.patches or 0) if before and is_same_record else 0)
        if at := counters.last_patched_at:
            since = None if is_same_record else counters.created_at or BEFORE_ALL
            rises.setdefault(at, _Rise(at, max(count, 1), since))
        before = counters
    return [rises[at] for at in sorted(rises)]


def add_counter_clues(draft: Draft, review_calls: list[Clue]) -> bool:
    """Add clues to the patches that only the counter knows.

    `patch_count` less the calls found is a lower bound on the changes that left no transcript. Returns whether there
    may be any.
    """
    counters = draft.counters
    found = [change for file in draft.files.values() for change in file.evidence.changes if _is_counted(change)]
    missed = (counters.patches or 0) - len(found) if counters else 0
    if counters and missed <= 0:
        return False  # every counted change is accounted for, so no review made another
    for tracked in draft.files.values():
        tracked.evidence.clues += review_calls
    first_seen_at = _first_seen_at(draft, SKILL_FILE)
    early = [rise for rise in _rises(draft) if rise.at <= first_seen_at + SAME_INSTANT]
    is_main_spared = sum(rise.by for rise in early) <= _count_added_files(draft, first_seen_at)
    at = counters.last_patched_at if counters else None
    if early and not found and not is_main_spared and early[-1].at != at:
        draft.file(SKILL_FILE).add(early[-1].clue())  # so its first committed text is not the one it was created with
    if not at or any(abs(change.at - at) <= SAME_INSTANT for change in found):
        return True
    for name, tracked in draft.files.items():
        modified_at = copy.modified_at if (copy := draft.on_disk(name)) else None
        is_this_file = modified_at is not None and abs(modified_at - at) <= SAME_INSTANT
        if is_this_file or not (name == SKILL_FILE and is_main_spared and at <= first_seen_at):
            tracked.add(_Rise(at, missed, None).clue(writes=is_this_file))
    return True


def _is_counted(change: Change) -> bool:
    """Creating a skill is not counted, and a call in a batch that was then undone is."""
    is_call = change.tool is Tool.SKILL_MANAGE and change.doubt in (None, Setback.ROLLED_BACK)
    return is_call and change.action is not Action.CREATED


def _first_seen_at(draft: Draft, name: str) -> float:
    return min((w.at for w in draft.file(name).evidence.witnesses if w.state is not GONE), default=NOW)


def _count_added_files(draft: Draft, until: float) -> int:
    """A skill is created as SKILL.md alone, so each supporting file that no record explains used up one count."""
    if not any(change.action is Action.CREATED for change in draft.file(SKILL_FILE).evidence.changes):
        return 0
    names = (name for name in draft.files if name.partition("/")[0] in SUPPORT_FOLDERS)
    return sum(not draft.file(name).evidence.changes and _first_seen_at(draft, name) <= until for name in names)


def explain_by_counters(files: list[FileHistory], draft: Draft, review_calls: list[Clue]) -> None:
    """Put revisions down to the patches counted around their time, if those were enough for all of them."""
    rises = _rises(draft)
    times = [rise.at for rise in rises]
    suspects: dict[int, list[tuple[Revision, Action]]] = defaultdict(list)
    for file in files:
        for position, revision in enumerate(file.revisions):
            index = bisect_right(times, (revision.at or 0) + SAME_INSTANT) - 1
            is_open = revision.action is Action.UNEXPLAINED and not revision.modified_at
            if is_open and index >= 0 and times[index] >= (revision.since or 0):
                suspects[index].append((revision, Action.PATCHED if position else Action.CREATED))
    first = next(iter(files[0].revisions), None)
    calls = (r for file in files for r in file.revisions if r.tool is Tool.SKILL_MANAGE)
    recorded = sorted(r.at for r in calls if r.at and not (r is first and r.action is Action.CREATED))
    for index, revisions in suspects.items():
        if any(revision is first for revision, _ in revisions):
            continue  # the whole skill appeared, and no count says how
        rise, before = rises[index], times[index - 1] + SAME_INSTANT if index else BEFORE_ALL
        end = bisect_left(recorded, rise.at + LONGEST_TURN)
        is_last_recorded = bisect_left(recorded, rise.at - SAME_INSTANT) < end
        is_enough = len(revisions) <= rise.by - (end - bisect_left(recorded, before))
        if len(revisions) == 1 and not is_last_recorded:
            _put_down_to(rise, *revisions[0], logged_at(rise.at, review_calls), is_dated=True)
        elif is_enough and all(rise.lies_within(revision) for revision, _ in revisions):
            for revision, action in revisions:
                _put_down_to(rise, revision, action, None, is_dated=False)


def _put_down_to(rise: _Rise, revision: Revision, action: Action, logged: Clue | None, is_dated: bool) -> None:
    since, counted = revision.since, rise.clue()
    date_by_inference(revision, min(rise.at, revision.at or rise.at), action, logged or counted)
    if not is_dated:
        revision.since, revision.is_dated = since, False
    if all(hint.kind is not HintKind.COUNTED_PATCHES for hint in revision.hints):
        revision.hints.append(counted.hint)
    revision.hints.append(Hint(HintKind.MAY_HOLD_LATER))  # no file time shows that the patch was the last write
