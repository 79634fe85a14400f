"""Every source of evidence about skills, sorted out by skill and file."""

import posixpath
import re
from pathlib import Path

from caduceus_report.fs.files import children, display, is_folder, real
from caduceus_report.hermes.context import Context
from caduceus_report.hermes.evidence.notes import Fact, Note, SkillAddress
from caduceus_report.hermes.evidence.paths import HomePaths, is_absolute, normalised
from caduceus_report.hermes.io.guard import is_credential_name
from caduceus_report.hermes.skills.backups import Backup, read_backups
from caduceus_report.hermes.skills.curator import read_curator_runs
from caduceus_report.hermes.skills.folders import Folder, find_skills, is_tracked, read_folder
from caduceus_report.hermes.skills.ledger import Ledger
from caduceus_report.hermes.skills.ledger_changes import add_entry
from caduceus_report.hermes.skills.registry import Draft, Registry
from caduceus_report.hermes.skills.supply import Supply
from caduceus_report.lineage.edits import GONE
from caduceus_report.lineage.evidence import BEFORE_ALL, NOW, Change, Clue, Fidelity, Witness
from caduceus_report.model import SKILL_FILE, Action, Cause, Hint, HintKind, Proof, SourceKind, Topic, Use, UseKind, Why

_ARCHIVE_STAMP = re.compile(r"-\d{14}$")
_PLAIN_NAME = re.compile(r"[^/\\:]+")


class SkillEvidence:
    """First every source is asked which skills there are or were. Only then can a record be tied to one of them."""

    def __init__(self, context: Context, paths: HomePaths, notes: list[Note]) -> None:
        self._context, self._paths = context, paths
        self._log = context.sources.open(SourceKind.SKILLS, "skills/", Topic.SKILLS)
        self.registry = Registry()
        self.supply = Supply(context)
        self.unsearched: list[str] = []
        self._external: list[str] = []
        self._sight_live()
        self._sight_supplied()
        self._sight_remembered()
        backups = read_backups(context, self.supply.covers)
        ledger = Ledger(context, paths)
        self.curator_runs = read_curator_runs(context)
        self._sight_recorded(notes, ledger, backups)
        self.registry.settle()
        self._add_archived()
        for backup in backups:
            self._add_backup(backup)
        for note in sorted(notes + [note for run in self.curator_runs for note in run.notes()], key=lambda n: n.at):
            self._add_note(note)
        for entry in ledger.entries:
            if draft := self._resolve(SkillAddress(entry.skill, folder=entry.folder), entry.at, is_real=True):
                add_entry(entry, draft, ledger, self.curator_runs)

    def _sight_live(self) -> None:
        own = self._context.home / "skills"
        with self._log.whole():
            children(own)
        self._sight_under(own, "skills")
        for root in self._context.config.extra_skill_folders():
            if real(root).is_relative_to(real(own)):
                continue
            prefix = display(real(root))
            self._external.append(prefix)
            if is_folder(root):
                self._sight_under(root, prefix)
            else:
                self.unsearched.append(prefix)  # the home may be a copy, and its skills alive on another machine

    def _sight_under(self, root: Path, prefix: str) -> None:
        found, unsearched = find_skills(root, self._log)
        self.unsearched += [display(prefix, folder.relative_to(root)) for folder in unsearched]
        for place in found:
            folder = self._read(place, display(prefix, place.relative_to(root)))
            if real(place) != real(root) / place.relative_to(root):
                folder.linked_to = display(real(place))
            self.registry.sight(folder.path, NOW, folder.name).live = folder
            self._log.found(folder.main.modified_at)

    def _read(self, place: Path, path: str) -> Folder:
        folder, data = read_folder(place, path, self._context.guard, self._log)
        if self.supply.covers(folder) or any(folder.path == shipped.path for shipped in self.supply.shipped.values()):
            folder.fingerprint(data)
        if folder.main.decoded is None and not folder.main.problem:
            self._log.problem(f"{path}/{SKILL_FILE}", Cause(Why.BINARY))
        return folder

    def _sight_supplied(self) -> None:
        live_names = {name for draft in self.registry.drafts for name in draft.names}
        for name in self.supply.manifest.keys() - live_names:
            if shipped := self.supply.shipped.get(name):
                self.registry.sight(shipped.path, BEFORE_ALL, name)
        for path, entry in self.supply.hub.items():
            self.registry.sight(path, entry.installed_at or BEFORE_ALL)

    def _sight_remembered(self) -> None:
        if (previous := self._context.previous) is None:
            return
        for skill in previous.skills:
            last_seen = skill.main.revisions[-1].at if skill.is_gone else previous.read_at
            draft = self.registry.sight(skill.path, last_seen or BEFORE_ALL, skill.name, skill.creation is not None)
            draft.previous = skill

    def _sight_recorded(self, notes: list[Note], ledger: Ledger, backups: list[Backup]) -> None:
        for address, fact in notes:
            if isinstance(address, SkillAddress) and address.folder and _is_real(fact):
                is_creation = isinstance(fact, Change) and fact.action is Action.CREATED
                if is_creation or not self._is_external(address.folder):
                    self._paths.learn(address.folder)
                self.registry.sight(self._path_of(address.folder), fact.at or 0, is_creation=is_creation)
        for entry in ledger.entries:
            if entry.folder:
                self.registry.sight(self._path_of(entry.folder), entry.at, entry.skill, entry.action == "create")
        for backup in backups:
            for folder in backup.folders:
                self.registry.sight(folder.path, backup.at, folder.name)
        for address, fact in notes:
            path = self._paths.relative(address) if isinstance(address, str) and _is_real(fact) else None
            if path and _is_main_file(path) and not self.registry.containing(path):
                self.registry.sight(posixpath.dirname(path), fact.at or 0)

    def _path_of(self, folder: str) -> str:
        folder = normalised(folder)
        if not is_absolute(folder):
            return f"skills/{folder}"
        return folder if self._is_external(folder) else self._paths.relative(folder) or folder

    def _is_external(self, folder: str) -> bool:
        return any(normalised(folder).startswith(f"{root}/") for root in self._external)

    def _add_archived(self) -> None:
        root = self._context.home / "skills" / ".archive"
        for place in find_skills(root, self._log).skills:
            folder = self._read(place, display("skills/.archive", place.relative_to(root)))
            name = _ARCHIVE_STAMP.sub("", display(place.name))
            candidates = self.registry.named(name) or [self.registry.add_unplaced(name, BEFORE_ALL)]
            draft = min(candidates, key=lambda draft: (draft.live is not None, -draft.last_seen))
            draft.archives.append(folder)
            draft.add_name(folder.name)
        known = {alias for draft in self.registry.drafts for alias in draft.aliases}
        for name in sorted(self.supply.manifest.keys() - known):
            self.registry.add_unplaced(name, BEFORE_ALL)

    def _add_backup(self, backup: Backup) -> None:
        folders = {self.registry.at_path(folder.path): folder for folder in backup.folders}
        for draft in self.registry.drafts:
            if folder := folders.get(draft):
                _add_backed_up(draft, folder, backup)
            elif backup.is_whole and not _was_elsewhere(draft, backup.at):
                draft.file(SKILL_FILE).add(Witness(backup.at, GONE, Proof.BACKUP))
            if backup.reason.startswith("pre-rollback"):
                hint = Hint(HintKind.TREE_ROLLED_BACK, backup.reason, backup.at)
                draft.file(SKILL_FILE).add(Clue(backup.at + 1, hint))

    def _add_note(self, note: Note) -> None:
        address, fact = note
        if isinstance(address, SkillAddress):
            draft, file = self._resolve(address, note.at, _is_real(fact), fact), address.file
        elif found := self.registry.containing(self._paths.relative(address) or normalised(address)):
            draft, file = found
        else:
            return
        if draft is None:
            return
        if isinstance(fact, Use):
            fact.file = file if fact.kind is UseKind.CONSULTED else fact.file
            draft.uses.append(fact)
        elif isinstance(fact, Clue):
            draft.file(file if file in draft.files or "." in file else SKILL_FILE).add(fact)
        elif is_tracked(file) and not is_credential_name(file):
            draft.file(file).add(self._as_configured(fact))

    def _as_configured(self, fact: Fact) -> Fact:
        """With `skills.inline_shell`, any view may show a command's output in place of the command."""
        has_inline_shell = self._context.config.section("skills").flag("inline_shell")
        if has_inline_shell and isinstance(fact, Witness) and fact.proof is Proof.SKILL_VIEW:
            fact.fidelity = Fidelity.ALTERED
        return fact

    def _resolve(self, address: SkillAddress, at: float, is_real: bool, fact: Fact | None = None) -> Draft | None:
        if address.folder and (draft := self.registry.at_path(self._path_of(address.folder))):
            return draft
        draft = self.registry.best(address.name, at, fact, address.file)
        if draft is None and is_real and _PLAIN_NAME.fullmatch(address.name):
            return self.registry.add_unplaced(address.name, at)
        return draft


def _add_backed_up(draft: Draft, folder: Folder, backup: Backup) -> None:
    draft.backed_up.append(folder)
    for name, copy in folder.files.items():
        if witness := copy.witness(backup.at, Proof.BACKUP):
            witness.as_shipped = backup.manifest.get(folder.name) in folder.hashes
            draft.file(name).add(witness)


def _was_elsewhere(draft: Draft, at: float) -> bool:
    """Whether a backup can lack the skill although it existed: it lies outside, or its file has lasted from before."""
    live = draft.live
    has_lasted = live is not None and max(draft.first_seen, live.main.modified_at or NOW) < at
    return has_lasted or not draft.path.startswith("skills/") or bool(live and live.linked_to)


def _is_main_file(path: str) -> bool:
    return path.startswith("skills/") and path.endswith(f"/{SKILL_FILE}") and is_tracked(path)


def _is_real(fact: Fact) -> bool:
    """Whether it shows that the skill existed."""
    return isinstance(fact, Witness) or (isinstance(fact, Change) and not fact.doubt)
