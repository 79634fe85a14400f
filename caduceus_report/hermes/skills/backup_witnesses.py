"""What the curator's backups show of each skill, and the rollbacks that they tell of."""

from dataclasses import replace

from caduceus_report.hermes.file_evidence import ABSENT
from caduceus_report.hermes.skills.backups import Backup
from caduceus_report.hermes.skills.folders import Folder
from caduceus_report.hermes.skills.registry import Draft, Registry
from caduceus_report.lineage.edits import GONE
from caduceus_report.lineage.evidence import JUST_BEFORE, NOW, SAME_INSTANT, Clue, Witness
from caduceus_report.model import SKILL_FILE, Actor, Hint, HintKind, Proof


def sight_backed_up(backups: list[Backup], registry: Registry) -> None:
    for backup in backups:
        for folder in backup.folders:
            registry.sight(folder.path, backup.at, folder.name)


def add_backups(backups: list[Backup], registry: Registry) -> None:
    for backup in backups:
        _add(backup, registry)
        if (rewinds_to := backup.rewinds_to) is not None:
            for target in (other for other in backups if abs(other.at - rewinds_to) <= SAME_INSTANT):
                _add(replace(target, at=backup.at + JUST_BEFORE), registry)


def add_rollbacks(backups: list[Backup], registry: Registry) -> None:
    """Once every file is known. Only `hermes curator rollback` rewinds the tree, and it writes no ledger entry."""
    for backup in backups:
        if (rewinds_to := backup.rewinds_to) is not None:
            hint = Hint(HintKind.TREE_ROLLED_BACK, backup.reason, backup.at)
            clue = Clue(backup.at + JUST_BEFORE, hint, actor=Actor.USER, rewinds_to=rewinds_to)
            for tracked in (tracked for draft in registry.drafts for tracked in draft.files.values()):
                tracked.add(clue)


def _add(backup: Backup, registry: Registry) -> None:
    folders = {registry.at_path(folder.path): folder for folder in backup.folders}
    for draft in registry.drafts:
        if folder := folders.get(draft):
            _add_folder(draft, folder, backup)
        elif backup.is_whole and not _was_elsewhere(draft, backup.at):
            draft.file(SKILL_FILE).add(Witness(backup.at, GONE, Proof.BACKUP))


def _add_folder(draft: Draft, folder: Folder, backup: Backup) -> None:
    once_held = {name: ABSENT for earlier in draft.backed_up for name in earlier.files} if backup.is_whole else {}
    draft.backed_up.append(folder)
    as_shipped = folder.has_hash(backup.manifest.get(folder.name, ""))
    for name, copy in (once_held | folder.files).items():
        if witness := copy.witness(backup.at, Proof.BACKUP):
            witness.as_shipped = as_shipped
            draft.file(name).add(witness)


def _was_elsewhere(draft: Draft, at: float) -> bool:
    """Whether a backup can lack the skill although it existed: it lies outside, or its file has lasted from before."""
    live = draft.live
    has_lasted = live is not None and max(draft.first_seen, live.main.modified_at or NOW) < at
    return has_lasted or not draft.path.startswith("skills/") or bool(live and live.linked_to)
