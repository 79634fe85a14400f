"""What follows for a skill from its creation date, logs and reports, where no record of the change itself is left."""

from dataclasses import replace

from caduceus_report.hermes.skills.curator import CuratorRun
from caduceus_report.hermes.skills.registry import Draft
from caduceus_report.lineage.edits import GONE, Opaque
from caduceus_report.lineage.evidence import LONGEST_TURN, NOW, SAME_INSTANT, Change, Clue, Witness, between
from caduceus_report.lineage.unrecorded import date_by_inference
from caduceus_report.model import (
    SKILL_FILE,
    Action,
    Actor,
    Counters,
    FileHistory,
    Hint,
    HintKind,
    Proof,
    Revision,
    Setback,
    Tool,
)

_CREATORS = ("agent", "learn")


def infer_creation(draft: Draft, counters: Counters, review_calls: list[Clue]) -> None:
    """Add a creation that only the counters tell of.

    Hermes marks the skills that its unattended agents create, and the log may say which of them it was.
    """
    main = draft.file(SKILL_FILE)
    at = counters.created_at
    main.existed_by(at)
    if at is None or any(_accounts_for(record, at) for record in main.evidence.records):
        return
    logged = logged_at(at, review_calls)
    if counters.created_by in _CREATORS or (logged and counters.created_by):
        change = Change(at, Action.CREATED, Opaque(), tool=Tool.SKILL_MANAGE, inferred=True, keys=[f"counter {at}"])
        change.hints = [Hint(HintKind.COUNTED_CREATION, at=at)]
        change.unattended = counters.created_by != "learn"
        if logged:
            change.actor, change.place = logged.actor, logged.hint.place
            change.hints.append(logged.hint)
        main.add(change)


def _accounts_for(record: Witness | Change, created_at: float) -> bool:
    """Whether it shows that the skill was older than its counters, or what made them: they outlast a failed batch."""
    if isinstance(record, Change):
        is_undone = record.doubt is Setback.ROLLED_BACK and abs(record.at - created_at) <= LONGEST_TURN
        if record.action is Action.CREATED:
            return is_undone or not record.doubt
        return not record.doubt and record.at < created_at
    return record.state is not GONE and record.at < created_at - SAME_INSTANT


def logged_at(at: float, review_calls: list[Clue]) -> Clue | None:
    """The call that the log shows at this very moment."""
    return next(iter(between(review_calls, at - SAME_INSTANT, at + SAME_INSTANT)), None)


def add_file_tool_clues(draft: Draft, file_calls: list[Clue]) -> None:
    """Tie a review's logged writes to files.

    The log does not say which file a review wrote. The file's own time can.
    """
    for name, copy in draft.live.files.items() if draft.live else ():
        if copy.modified_at:
            draft.file(name).add(logged_at(copy.modified_at, file_calls))


def spread_removals(draft: Draft) -> None:
    """Give a skill's removals to every file in it. Commits show each file's removal by themselves."""
    main = draft.file(SKILL_FILE).evidence
    removals: list[Witness | Change] = [
        replace(change, before=None, after=None, may_be_absent=True)
        for change in main.changes
        if change.is_removal and not change.doubt
    ]
    removals += [witness for witness in main.witnesses if witness.state is GONE and witness.proof is not Proof.GIT]
    for name in draft.files.keys() - {SKILL_FILE}:
        evidence = draft.files[name].evidence
        for removal in removals:
            if evidence.shipped or evidence.remembered or any(_is_text_before(r, removal.at) for r in evidence.records):
                evidence.records.append(replace(removal))


def _is_text_before(record: Witness | Change, at: float) -> bool:
    return record.at <= at and not (isinstance(record, Witness) and record.state is GONE)


def explain_by_curator(file: FileHistory, draft: Draft, runs: list[CuratorRun]) -> None:
    """Take from the curator's reports why it did something, and what absorbed a skill."""
    revisions = file.revisions
    if revisions and revisions[-1].is_gone and draft.archived and not revisions[-1].tool:
        revisions[-1].action = Action.ARCHIVED
        _suspect_the_curator(revisions[-1], draft, runs)
    for revision in revisions:
        if revision.actor is Actor.CURATOR and revision.rationale is None:
            for run in (run for run in runs if run.covers(revision.at or 0)):
                removal = next(filter(None, map(run.removals.get, draft.aliases)), None) if revision.is_gone else None
                # A skill that was archived for being idle is not named, and the summary is about others.
                revision.rationale = run.rationale(removal) if removal or not revision.is_gone else None
                revision.absorbed_into = revision.absorbed_into or (removal.into if removal else "")
    removed_at = [revision.at or 0 for revision in revisions if revision.is_gone]
    carried_out = {run.ended_at for run in runs if any(map(run.covers, removed_at))} if file.attempts else set()
    file.attempts = [a for a in file.attempts if a.action is not Action.DELETED or a.at not in carried_out]


def _suspect_the_curator(removal: Revision, draft: Draft, runs: list[CuratorRun]) -> None:
    """A run between the skill's last sighting and its absence did it, if they are close or if its summary fits."""
    if removal.is_dated or removal.inferred or removal.actor is not Actor.UNKNOWN:
        return
    meanwhile = [run for run in runs if (removal.since or 0) <= run.ended_at and run.started_at <= (removal.at or 0)]
    is_narrow = (removal.at or NOW) - (removal.since or 0) <= LONGEST_TURN
    likely = [
        run
        for run in meanwhile
        if is_narrow or run.mentions(draft.folder_name) or (run.archived_more and removal.since)
    ]
    for run in (likely or meanwhile)[-1:]:
        clue = Clue(run.ended_at, Hint(HintKind.CURATOR_RAN, at=run.started_at), actor=Actor.CURATOR)
        removal.hints.append(clue.hint)
        if len(likely) == 1:
            date_by_inference(removal, min(run.ended_at, removal.at or NOW), Action.ARCHIVED, clue)
