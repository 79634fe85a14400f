"""What follows for a skill from counters, logs and reports, where no record of the change itself is left."""

from dataclasses import replace
from itertools import pairwise

from caduceus_report.hermes.io.clock import stamp_in
from caduceus_report.hermes.skills.curator import CuratorRun
from caduceus_report.hermes.skills.folders import Folder
from caduceus_report.hermes.skills.registry import Draft
from caduceus_report.lineage.edits import GONE, Opaque, Write
from caduceus_report.lineage.evidence import JUST_BEFORE, LONGEST_TURN, NOW, SAME_INSTANT, Change, Clue, Witness
from caduceus_report.model import SKILL_FILE, Action, Actor, Counters, FileHistory, Hint, HintKind, Proof, Tool

_CREATORS = ("agent", "learn")
_STAMP_LENGTH = len("YYYYMMDDHHMMSS")  # it ends the folder's name where `.archive` had that name already


def infer_creation(draft: Draft, counters: Counters, review_calls: list[Clue]) -> None:
    """Hermes marks the skills that its unattended agents create, and the log may say which of them it was."""
    main = draft.file(SKILL_FILE)
    at = counters.created_at
    if at is None or any(_is_sign_of_life(record, at) for record in main.evidence.records):
        return
    logged = next((clue for clue in review_calls if abs(clue.at - at) <= SAME_INSTANT), None)
    if counters.created_by in _CREATORS or (logged and counters.created_by):
        change = Change(at, Action.CREATED, Opaque(), tool=Tool.SKILL_MANAGE, inferred=True, keys=[f"counter {at}"])
        change.hints = [Hint(HintKind.COUNTED_CREATION, at=at)]
        change.unattended = counters.created_by != "learn"
        if logged:
            change.actor, change.place = logged.actor, logged.hint.place
            change.hints.append(logged.hint)
        main.add(change)


def _is_sign_of_life(record: Witness | Change, created_at: float) -> bool:
    if isinstance(record, Change):
        return not record.doubt and (record.action is Action.CREATED or record.at < created_at)
    return record.state is not GONE and record.at < created_at - SAME_INSTANT


def add_counter_clues(draft: Draft, counters: Counters | None, review_calls: list[Clue]) -> None:
    """`patch_count` less the calls found is a lower bound on the changes that left no transcript."""
    changes = [change for tracked in draft.files.values() for change in tracked.evidence.changes]
    found = [change for change in changes if change.tool is Tool.SKILL_MANAGE and not change.doubt]
    missed = (counters.patches or 0) - sum(change.action is not Action.CREATED for change in found) if counters else 0
    if counters and missed <= 0:
        return  # every counted change is accounted for, so no review made another
    for tracked in draft.files.values():
        tracked.evidence.clues += review_calls
    at = counters.last_patched_at if counters else None
    if not at or any(abs(change.at - at) <= SAME_INSTANT for change in found):
        return
    for name, tracked in draft.files.items():
        modified_at = copy.modified_at if (copy := draft.on_disk(name)) else None
        is_this_file = modified_at is not None and abs(modified_at - at) <= SAME_INSTANT
        tracked.add(
            Clue(at, Hint(HintKind.COUNTED_PATCHES, at=at, count=missed), writes=is_this_file, tool=Tool.SKILL_MANAGE)
        )


def add_archived_copies(draft: Draft, counters: Counters | None) -> None:
    """A folder in `.archive` holds the skill as it was just before it was moved there."""
    if draft.archived is None:
        return
    for earlier, later in pairwise(draft.archives):
        _add_superseded(draft, earlier, later)
    changes = draft.file(SKILL_FILE).evidence.changes
    recorded = [change.at for change in changes if change.action is Action.ARCHIVED]
    reported = [change for change in changes if change.doubt and change.action is Action.DELETED]
    dated = (counters.archived_at if counters else None) or stamp_in(draft.archived.path[-_STAMP_LENGTH:])
    at = max(recorded, default=None) or dated or max((change.at for change in reported), default=NOW)
    if draft.live and at == NOW:
        _add_superseded(draft, draft.archived, draft.live)
        return
    for name, copy in draft.archived.files.items():
        if witness := copy.witness(at - JUST_BEFORE, Proof.ARCHIVED_COPY):
            draft.file(name).add(witness)
    if not recorded and at != NOW:
        key = f"archived {at}"
        draft.file(SKILL_FILE).add(Change(at, Action.ARCHIVED, Write(GONE), Actor.CURATOR, keys=[key], unattended=True))


def _add_superseded(draft: Draft, archived: Folder, successor: Folder) -> None:
    """Only its files' times say when this copy lived. They count if they are well before those of the next one."""
    for name, copy in archived.files.items():
        at = copy.modified_at
        if at is None or at + LONGEST_TURN >= (successor.main.modified_at or 0):
            continue
        if witness := copy.witness(at, Proof.ARCHIVED_COPY):
            draft.file(name).add(replace(witness, latest=at + LONGEST_TURN))


def spread_removals(draft: Draft) -> None:
    """Removing a skill removes every file in it."""
    removals = [change for change in draft.file(SKILL_FILE).evidence.changes if change.is_removal and not change.doubt]
    for name in draft.files.keys() - {SKILL_FILE}:
        evidence = draft.files[name].evidence
        for removal in removals:
            if evidence.shipped or evidence.remembered or any(_is_text_before(r, removal.at) for r in evidence.records):
                evidence.records.append(replace(removal, before=None, after=None, may_be_absent=True))


def _is_text_before(record: Witness | Change, at: float) -> bool:
    return record.at <= at and not (isinstance(record, Witness) and record.state is GONE)


def explain_by_curator(file: FileHistory, draft: Draft, runs: list[CuratorRun]) -> None:
    """Only the run's report says why the curator did something, and what absorbed a skill."""
    revisions = file.revisions
    for revision in revisions:
        if revision.actor is Actor.CURATOR and revision.rationale is None:
            for run in (run for run in runs if run.covers(revision.at or 0)):
                removal = next(filter(None, map(run.removals.get, draft.aliases)), None) if revision.is_gone else None
                # A skill that was archived for being idle is not named, and the summary is about others.
                revision.rationale = run.rationale(removal) if removal or not revision.is_gone else None
                revision.absorbed_into = revision.absorbed_into or (removal.into if removal else "")
    carried_out = {run.ended_at for run in runs for r in revisions if r.is_gone and run.covers(r.at or 0)}
    file.attempts = [a for a in file.attempts if a.action is not Action.DELETED or a.at not in carried_out]
    if revisions and revisions[-1].is_gone and draft.archived and not revisions[-1].tool:
        revisions[-1].action = Action.ARCHIVED
