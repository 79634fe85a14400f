"""Every skill of a profile, living or gone, with the history of each of its files."""

from caduceus_report.hermes.context import Context
from caduceus_report.hermes.evidence.notes import Note
from caduceus_report.hermes.evidence.paths import HomePaths
from caduceus_report.hermes.file_evidence import ABSENT, Copy
from caduceus_report.hermes.skills import inference
from caduceus_report.hermes.skills.evidence import SkillEvidence
from caduceus_report.hermes.skills.folders import description_of, frontmatter_name
from caduceus_report.hermes.skills.registry import Draft
from caduceus_report.hermes.skills.sidecars import combined, read_counters
from caduceus_report.lineage.evidence import Clue
from caduceus_report.lineage.status import status_of
from caduceus_report.model import (
    SKILL_FILE,
    Action,
    Cause,
    Certainty,
    Counters,
    FileHistory,
    Origin,
    Presence,
    Profile,
    Revision,
    Skill,
    Tool,
    Why,
)

_NOT_REACHED = Copy(Presence.UNREADABLE, problem=Cause(Why.FOLDER_UNREADABLE))


def read_skills(context: Context, paths: HomePaths, notes: list[Note], review_calls: list[Clue]) -> list[Skill]:
    evidence = SkillEvidence(context, paths, notes)
    usage = read_counters(context)
    settings = context.config.section("skills")
    disabled = set(settings.strings("disabled"))
    review_calls = [clue for clue in review_calls if clue.tool is Tool.SKILL_MANAGE]
    skills = []
    for draft in evidence.registry.drafts:
        # Of two skills with one name, the living one has the counters: a deletion erases them.
        owned = (a for a in draft.aliases if a in usage and evidence.registry.best(a, context.now) in (draft, None))
        skill = _assemble(draft, combined([usage[alias] for alias in owned]), review_calls, evidence, context)
        skill.disabled = skill.name in disabled
        if skill.main.revisions or skill.main.presence is not Presence.ABSENT:
            skills.append(skill)
    _mark_hidden(skills)
    return skills


def _mark_hidden(skills: list[Skill]) -> None:
    """Of the skills that claim one name, Hermes lists the first: its own folder's before any other, then by path."""
    listed: dict[str, Skill] = {}
    for skill in sorted(skills, key=lambda skill: (not skill.path.startswith("skills/"), skill.main.path)):
        if skill.main.presence is Presence.PRESENT and listed.setdefault(skill.name, skill) is not skill:
            skill.hidden_by = listed[skill.name].path


def _assemble(
    draft: Draft, counters: Counters | None, review_calls: list[Clue], evidence: SkillEvidence, context: Context
) -> Skill:
    origin, shipped = evidence.supply.prepare(draft)
    _track_known_files(draft, context.previous)
    if counters and origin in (Origin.LOCAL, Origin.EXTERNAL):
        inference.infer_creation(draft, counters, review_calls)
    inference.add_archived_copies(draft, counters)
    inference.add_counter_clues(draft, counters, review_calls)
    inference.spread_removals(draft)
    is_hidden = any(f"{draft.path}/".startswith(f"{folder}/") for folder in evidence.unsearched)
    main = _history(draft, SKILL_FILE, is_hidden, context.now)
    if not main.revisions and main.presence is Presence.ABSENT and origin in (Origin.BUNDLED, Origin.HUB):
        lost = Revision(Action.SHIPPED, Certainty.UNKNOWN)
        main.revisions = [lost, Revision(Action.DELETED, Certainty.OBSERVED, at=context.now)]
    supporting = [_history(draft, name, is_hidden, context.now) for name in sorted(draft.files) if name != SKILL_FILE]
    for file in (main, *supporting):
        inference.explain_by_curator(file, draft, evidence.curator_runs)
    skill = Skill(
        path=draft.path,
        name=frontmatter_name(main.last_text) or next(iter(draft.names), draft.folder_name),
        main=main,
        origin=origin,
        category=_category(draft.path),
        description=description_of(main.last_text),
        former_paths=draft.paths[:-1],
        linked_to=draft.live.linked_to if draft.live else "",
        archived_in=draft.archived.path if draft.archived else "",
        shipped=shipped,
        counters=counters,
        uses=draft.uses,
        supporting=[file for file in supporting if file.revisions or file.presence is not Presence.ABSENT],
    )
    evidence.supply.conclude(skill, draft)
    skill.status = status_of(skill)
    return skill


def _track_known_files(draft: Draft, previous: Profile | None) -> None:
    """A file that the last snapshot had, or that is on the disk, has a history even if no record names it."""
    if draft.previous and previous:
        for file in draft.previous.files:
            draft.file(draft.previous.relative(file)).remember(file, previous.read_at)
    if draft.live:
        for name in draft.live.files:
            draft.file(name)


def _history(draft: Draft, name: str, is_hidden: bool, now: float) -> FileHistory:
    is_unsure = is_hidden or (draft.live is not None and not draft.live.is_whole)
    on_disk = draft.on_disk(name) or (_NOT_REACHED if is_unsure else ABSENT)
    return draft.file(name).history(f"{draft.path}/{name}", on_disk, now)


def _category(path: str) -> str:
    root, *within = path.split("/")
    if root != "skills":
        return "external"
    return within[0] if len(within) > 1 else ""
