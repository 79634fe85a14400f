"""Every skill of a profile, living or gone, with the history of each of its files."""

from typing import NamedTuple

from caduceus_report.hermes.context import Context
from caduceus_report.hermes.evidence.notes import Note
from caduceus_report.hermes.evidence.paths import HomePaths
from caduceus_report.hermes.file_evidence import ABSENT, FileCopy
from caduceus_report.hermes.skills import inference
from caduceus_report.hermes.skills.archived import add_archived_copies
from caduceus_report.hermes.skills.commits import committed_counters
from caduceus_report.hermes.skills.counted_patches import add_counter_clues, explain_by_counters
from caduceus_report.hermes.skills.evidence import SkillEvidence
from caduceus_report.hermes.skills.folders import description_of, frontmatter_name
from caduceus_report.hermes.skills.registry import Draft
from caduceus_report.hermes.skills.sidecars import combined, read_counters
from caduceus_report.lineage.evidence import BEFORE_ALL, NOW, Clue
from caduceus_report.lineage.status import status_of
from caduceus_report.model import (
    SKILL_FILE,
    Action,
    Cause,
    Certainty,
    FileHistory,
    HintKind,
    Origin,
    Presence,
    Revision,
    Skill,
    Tool,
    Why,
)

_NOT_REACHED = FileCopy(Presence.UNREADABLE, problem=Cause(Why.FOLDER_UNREADABLE))
_NOT_SUPPLIED = (Origin.LOCAL, Origin.EXTERNAL)


class _Logged(NamedTuple):
    """The calls that `agent.log` shows, each kind in the order of time."""

    skill_calls: list[Clue]
    file_calls: list[Clue]
    failures: list[float]

    @classmethod
    def of(cls, clues: list[Clue]) -> "_Logged":
        clues = sorted(clues, key=lambda clue: clue.at)
        return cls(
            [clue for clue in clues if clue.tool is Tool.SKILL_MANAGE],
            [clue for clue in clues if clue.tool in (Tool.WRITE_FILE, Tool.PATCH)],
            [clue.at for clue in clues if clue.hint.kind is HintKind.CALL_FAILED],
        )


def read_skills(context: Context, paths: HomePaths, notes: list[Note], logged_calls: list[Clue]) -> list[Skill]:
    logged = _Logged.of(logged_calls)
    evidence = SkillEvidence(context, paths, notes, logged.failures)
    usage, past_usage = read_counters(context), committed_counters(context.git)
    drafts = evidence.registry.drafts
    known_at = [draft.first_seen for draft in drafts if draft.first_seen > BEFORE_ALL] + [note.at for note in notes]
    known_at += [counters.created_at or NOW for counters in usage.values()]
    evidence.distrust_reset_times(min(filter(None, known_at), default=NOW))
    disabled = set(context.config.section("skills").strings("disabled"))
    skills = []
    for draft in drafts:
        # Of two skills with one name, the living one has the counters: a deletion erases them.
        names = [name for name in draft.aliases if evidence.registry.best(name, context.now) in (draft, None)]
        draft.counters = combined([usage[name] for name in names if name in usage])
        draft.past_counters = [counters for name in names for counters in past_usage.get(name, ())]
        skill = _assemble(draft, logged, evidence, context)
        skill.disabled = skill.name in disabled
        if skill.main.revisions or skill.main.presence is not Presence.ABSENT:
            skills.append(skill)
    _mark_hidden(skills)
    return skills


def _mark_hidden(skills: list[Skill]) -> None:
    """Note which skills another hides.

    Of the skills that claim one name, Hermes lists the first: its own folder's before any other, then by path.
    """
    listed: dict[str, Skill] = {}
    for skill in sorted(skills, key=lambda skill: (not skill.path.startswith("skills/"), skill.main.path)):
        if skill.main.presence is Presence.PRESENT and listed.setdefault(skill.name, skill) is not skill:
            skill.hidden_by = listed[skill.name].path


def _assemble(draft: Draft, logged: _Logged, evidence: SkillEvidence, context: Context) -> Skill:
    origin, shipped = evidence.supply.prepare(draft)
    _track_known_files(draft, context)
    counters = draft.counters
    if (last_counted := counters or next(reversed(draft.past_counters), None)) and origin in _NOT_SUPPLIED:
        inference.infer_creation(draft, last_counted, logged.skill_calls)
    add_archived_copies(draft, last_counted, context)
    may_lack_patches = add_counter_clues(draft, logged.skill_calls)
    inference.add_file_tool_clues(draft, logged.file_calls)
    inference.spread_removals(draft)
    is_hidden = any(f"{draft.path}/".startswith(f"{folder}/") for folder in evidence.unsearched)
    main = _history(draft, SKILL_FILE, is_hidden, context.now)
    if not main.revisions and main.presence is Presence.ABSENT and origin in (Origin.BUNDLED, Origin.HUB):
        lost = Revision(Action.SHIPPED, Certainty.UNKNOWN)
        gone_by = min(context.now, *(evidence.first_listed_at.get(name, NOW) for name in draft.aliases))
        main.revisions = [lost, Revision(Action.DELETED, Certainty.OBSERVED, at=gone_by)]
    supporting = [_history(draft, name, is_hidden, context.now) for name in sorted(draft.files) if name != SKILL_FILE]
    if may_lack_patches:
        explain_by_counters([main, *supporting], draft, logged.skill_calls)
    for tracked in draft.files.values():
        context.binaries.update(tracked.binaries)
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


def _track_known_files(draft: Draft, context: Context) -> None:
    """A file that the last snapshot had, or that is on the disk, has a history even if no record names it."""
    if draft.previous and (previous := context.previous):
        for file in draft.previous.files:
            draft.file(draft.previous.relative(file)).remember(file, previous.read_at)
    if draft.live:
        for name, copy in draft.live.files.items():
            draft.file(name).add(context.git.absence_of_new(f"{draft.path}/{name}", copy.modified_at))


def _history(draft: Draft, name: str, is_hidden: bool, now: float) -> FileHistory:
    is_unsure = is_hidden or (draft.live is not None and not draft.live.is_whole)
    on_disk = draft.on_disk(name) or (_NOT_REACHED if is_unsure else ABSENT)
    return draft.file(name).history(f"{draft.path}/{name}", on_disk, now)


def _category(path: str) -> str:
    root, *within = path.split("/")
    if root != "skills":
        return "external"
    return within[0] if len(within) > 1 else ""
