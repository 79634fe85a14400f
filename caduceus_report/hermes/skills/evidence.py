"""Every source of evidence about skills, sorted out by skill and file."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from caduceus_report.fs.errors import Unreadable
from caduceus_report.fs.files import children, display, is_folder, real
from caduceus_report.fs.parsers import parse_json
from caduceus_report.hermes.context import Context
from caduceus_report.hermes.evidence.notes import Fact, Note, SkillAddress
from caduceus_report.hermes.evidence.paths import HomePaths
from caduceus_report.hermes.io.credential_files import is_credential_name
from caduceus_report.hermes.io.records import Record
from caduceus_report.hermes.skills.archived import ARCHIVE, give_to_its_skill
from caduceus_report.hermes.skills.backup_witnesses import add_backups, add_rollbacks, sight_backed_up
from caduceus_report.hermes.skills.backups import Backup, read_backups
from caduceus_report.hermes.skills.commits import Commits, committed_records
from caduceus_report.hermes.skills.curator import STATE_PATH, read_curator_runs
from caduceus_report.hermes.skills.failed_batches import undone_entries
from caduceus_report.hermes.skills.folders import Folder, find_skills, is_tracked, read_folder
from caduceus_report.hermes.skills.ledger import Ledger
from caduceus_report.hermes.skills.ledger_changes import LedgerChanges
from caduceus_report.hermes.skills.places import Places
from caduceus_report.hermes.skills.registry import Draft, Registry
from caduceus_report.hermes.skills.sightings import shows_existence, sight_recorded
from caduceus_report.hermes.skills.supply import Supply
from caduceus_report.lineage.evidence import BEFORE_ALL, NOW, Clue, Fidelity, Witness
from caduceus_report.model import SKILL_FILE, Cause, Proof, SourceKind, Topic, Use, UseKind, Why

_PLAIN_NAME = re.compile(r"[^/\\:]+")


class SkillEvidence:
    """The evidence about a profile's skills.

    First every source is asked which skills there are or were. Only then can a record be tied to one of them.
    """

    def __init__(self, context: Context, paths: HomePaths, notes: list[Note], failures: list[float]) -> None:
        self._context = context
        self._log = context.sources.open(SourceKind.SKILLS, "skills/", Topic.SKILLS)
        self._places = Places(context, paths)
        self._has_inline_shell = context.config.section("skills").flag("inline_shell")
        self.registry = Registry()
        self.supply = Supply(context)
        self.unsearched: list[str] = []
        backups = read_backups(context, self.supply.covers)
        ledger = Ledger(context)
        commits = Commits(context.git)
        self.curator_runs = read_curator_runs(context, _curator_states(context, backups))

        self._sight_live()
        self._sight_supplied()
        self._sight_remembered()
        commits.sight(self.registry)
        sight_backed_up(backups, self.registry)
        notes = sight_recorded(notes, ledger, self.registry, self._places)
        self.registry.settle()
        self.supply.choose_holders(self.registry.drafts)

        commits.add(self.registry, self.supply.hashes)
        self._add_archived(backups)
        add_backups(backups, self.registry)
        for note in sorted(notes + [note for run in self.curator_runs for note in run.notes()], key=lambda n: n.at):
            self._add_note(note)
        self._add_ledger(ledger, failures)
        add_rollbacks(backups, self.registry)
        self.first_listed_at = _first_listed_at(backups, commits)

    def distrust_reset_times(self, first_record: float) -> None:
        file_times = self._context.file_times
        folders = [f for draft in self.registry.drafts for f in (draft.live, *draft.archives) if f and not f.linked_to]
        times = [f.main.modified_at for f in folders if f.main.modified_at and f.path.startswith("skills/")]
        if file_times.look_for_reset(times, first_record):
            self._log.warn("skills/", Cause(Why.FILE_TIMES_RESET))
            for files in (folder.files for folder in folders):
                files |= {name: replace(c, modified_at=file_times.trusted(c.modified_at)) for name, c in files.items()}

    def _sight_live(self) -> None:
        own = self._context.home / "skills"
        with self._log.whole():
            children(own)
        self._sight_under(own, "skills")
        for prefix, root in self._places.external.items():
            if root and is_folder(root):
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
        folder = read_folder(place, path, self._context.guard, self._log)
        if not self.supply.covers(folder):
            folder.data = {}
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

    def _add_archived(self, backups: list[Backup]) -> None:
        root = self._context.home / ARCHIVE
        for place in find_skills(root, self._log).skills:
            folder = self._read(place, display(ARCHIVE, place.relative_to(root)))
            folder.proof = Proof.ARCHIVED_COPY
            folder.seen_at = [backup.at for backup in backups if folder.path in backup.archived]
            folder.seen_at += [held.commit.at for held in self._context.git.lifetimes(f"{folder.path}/{SKILL_FILE}")]
            give_to_its_skill(folder, self.registry)
        known = {alias for draft in self.registry.drafts for alias in draft.aliases}
        for name in sorted(self.supply.manifest.keys() - known):
            self.registry.add_unplaced(name, BEFORE_ALL)

    def _add_ledger(self, ledger: Ledger, failures: list[float]) -> None:
        drafts = (self._resolve(SkillAddress(e.skill, folder=e.folder), e.at, is_real=True) for e in ledger.entries)
        entries = [(entry, draft) for entry, draft in zip(ledger.entries, drafts, strict=True) if draft]
        undone = undone_entries(entries, failures)
        changes = LedgerChanges(ledger, self.curator_runs)
        for entry, draft in entries:
            changes.add(entry, draft, entry.id in undone)

    def _add_note(self, note: Note) -> None:
        address, fact = note
        if isinstance(address, SkillAddress):
            draft, file = self._resolve(address, note.at, shows_existence(fact), fact), address.file
        elif found := self.registry.containing(self._places.of_path(address)):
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
        if self._has_inline_shell and isinstance(fact, Witness) and fact.proof is Proof.SKILL_VIEW:
            fact.fidelity = Fidelity.ALTERED
        return fact

    def _resolve(self, address: SkillAddress, at: float, is_real: bool, fact: Fact | None = None) -> Draft | None:
        if address.folder and (draft := self.registry.at_path(self._places.of_folder(address.folder))):
            return draft
        draft = self.registry.best(address.name, at, fact, address.file)
        if draft is None and is_real and _PLAIN_NAME.fullmatch(address.name):
            return self.registry.add_unplaced(address.name, at)
        return draft


def _first_listed_at(backups: list[Backup], commits: Commits) -> dict[str, float]:
    """For each shipped skill, the first backup or commit that lists it, and would hold it if it was still there."""
    listings = [(backup.at, name) for backup in backups if backup.is_whole for name in backup.manifest]
    listings += [(at, name) for name, at in commits.first_listed_at.items()] if commits.hold_supplied_skills else []
    return {name: at for at, name in sorted(listings, reverse=True)}


def _curator_states(context: Context, backups: list[Backup]) -> Iterator[Record]:
    yield from committed_records(context.git, STATE_PATH)
    for backup in backups:
        with suppress(Unreadable):
            yield Record.of(parse_json(backup.curator_state))
