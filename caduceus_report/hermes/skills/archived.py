"""The folders in `skills/.archive`: which skill each was, and when it was moved there."""

import re
from dataclasses import replace
from itertools import pairwise

from caduceus_report.hermes.context import Context
from caduceus_report.hermes.io.clock import as_time, stamp_in
from caduceus_report.hermes.skills.folders import Folder
from caduceus_report.hermes.skills.registry import Draft, Registry
from caduceus_report.lineage.edits import GONE, Write
from caduceus_report.lineage.evidence import BEFORE_ALL, JUST_BEFORE, LONGEST_TURN, NOW, Change, Witness
from caduceus_report.model import SKILL_FILE, Action, Actor, Counters, Hint, HintKind, Proof

ARCHIVE = "skills/.archive"
_CURATORS_STAMP = re.compile(r"-(\d{14})$")  # where `.archive` had that name already
_DATE = r"(?<!\d)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)"
_DATED_ENDING = re.compile(rf"(?:[-_. ]+(?:archived?|bak|backup|old))?[-_. ]+{_DATE}[-_T\d]*$")
_DATED_START = re.compile(rf"{_DATE}[-_. ]+")
_DAY = 86_400


def give_to_its_skill(folder: Folder, registry: Registry) -> None:
    """The folder keeps the skill's name, perhaps with a date added."""
    own_name = folder.path.rpartition("/")[2]
    undated = _DATED_START.sub("", _DATED_ENDING.sub("", own_name), count=1) or own_name
    name = own_name if own_name == folder.name else undated
    candidates = registry.named(own_name) or registry.named(name)
    candidates = candidates or [draft for draft in registry.named(folder.name) if not draft.live]
    draft = min(candidates or [registry.add_unplaced(name, BEFORE_ALL)], key=lambda d: (bool(d.live), -d.last_seen))
    draft.archives.append(folder)
    draft.add_name(folder.name)


def add_archived_copies(draft: Draft, counters: Counters | None, context: Context) -> None:
    """Add the folders in `.archive` as evidence of how the skill was just before it was moved there."""
    if (archived := draft.archived) is None:
        return
    for earlier, later in pairwise(draft.archives):
        _add_superseded(draft, earlier, later)
    main = draft.file(SKILL_FILE)
    recorded = [change.at for change in main.evidence.changes if change.action is Action.ARCHIVED]
    if recorded:
        _add_copy(draft, archived, max(recorded))
    elif removal := _by_the_curator(draft, archived, counters):
        _add_copy(draft, archived, removal.at)
        main.add(removal)
    elif draft.live:
        _add_superseded(draft, archived, draft.live)
    else:
        record = _by_somebody(draft, archived, context)
        _add_copy(draft, archived, record.at)
        main.add(record)


def _by_the_curator(draft: Draft, archived: Folder, counters: Counters | None) -> Change | None:
    stamp = _CURATORS_STAMP.search(archived.path)
    reported = (c.at for c in draft.file(SKILL_FILE).evidence.changes if c.doubt and c.action is Action.DELETED)
    at = (counters and counters.archived_at) or (stamp and stamp_in(stamp[1])) or max(reported, default=None)
    if at is None:
        return None
    return Change(at, Action.ARCHIVED, Write(GONE), Actor.CURATOR, keys=[f"archived {at}"], unattended=True)


def _by_somebody(draft: Draft, archived: Folder, context: Context) -> Witness | Change:
    """The first sign that the skill was gone, or the date in the folder's name if that agrees with the signs."""
    evidence = draft.file(SKILL_FILE).evidence
    absences = [witness for witness in evidence.witnesses if witness.state is GONE]
    lived = [witness.at for witness in evidence.witnesses if witness.state is not GONE]
    lived += [change.at for change in evidence.changes if not change.doubt and not change.is_removal]
    if evidence.remembered and evidence.remembered[-1].is_gone:
        absences.append(Witness(evidence.remembered[-1].at or evidence.remembered_at, GONE, Proof.ARCHIVED_COPY))
    elif evidence.remembered:
        lived.append(evidence.remembered_at)
    if not lived and not evidence.shipped and not evidence.remembered:
        # A backup may lack it because it was not yet written.
        absences = [absence for absence in absences if absence.at > (archived.main.modified_at or NOW)]
    last_alive = max(lived, default=BEFORE_ALL)
    signs = [sign.at for sign in absences] + archived.seen_at
    gone_by = min((at for at in signs if at > last_alive), default=NOW)
    day = _day_in_name(archived, context)
    if day is None or day + _DAY <= last_alive or day > min(gone_by, context.now):
        return Witness(gone_by, GONE, Proof.ARCHIVED_COPY)
    at = min(day + _DAY - 1, gone_by - JUST_BEFORE, context.now)
    change = Change(at, Action.ARCHIVED, Write(GONE), Actor.UNKNOWN, is_dated=False, not_before=day, inferred=True)
    change.keys, change.hints = [f"archived {day}"], [Hint(HintKind.NAME_HAS_DATE, archived.path, day)]
    return change


def _day_in_name(archived: Folder, context: Context) -> float | None:
    match = re.search(_DATE, archived.path.replace(archived.name, ""))
    return as_time("-".join(match.groups()), context.clock) if match else None


def _add_copy(draft: Draft, archived: Folder, moved_at: float) -> None:
    for name, copy in archived.files.items():
        if witness := copy.witness(moved_at - JUST_BEFORE, Proof.ARCHIVED_COPY):
            draft.file(name).add(witness)


def _add_superseded(draft: Draft, archived: Folder, successor: Folder) -> None:
    """Add an archived copy whose name was used again.

    Only its files' times say when this copy lived. They count if they are well before those of the next one.
    """
    for name, copy in archived.files.items():
        at = copy.modified_at
        if at is None or at + LONGEST_TURN >= (successor.main.modified_at or 0):
            continue
        if witness := copy.witness(at, Proof.ARCHIVED_COPY):
            draft.file(name).add(replace(witness, latest=at + LONGEST_TURN))
