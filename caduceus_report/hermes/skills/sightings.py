"""The skills that calls and the ledger show to have existed, and where."""

import posixpath

from caduceus_report.hermes.evidence.notes import Fact, Note, SkillAddress
from caduceus_report.hermes.evidence.paths import is_absolute, normalised
from caduceus_report.hermes.skills.folders import is_tracked
from caduceus_report.hermes.skills.ledger import Ledger
from caduceus_report.hermes.skills.places import Places
from caduceus_report.hermes.skills.registry import Registry
from caduceus_report.lineage.evidence import Change, Witness
from caduceus_report.model import SKILL_FILE, Action


def sight_recorded(notes: list[Note], ledger: Ledger, registry: Registry, places: Places) -> list[Note]:
    """Register the skills that records name. Returns the notes, with every creation in its place."""
    entries = [entry for entry in ledger.entries if entry.folder]
    for folder in [entry.folder for entry in entries] + [folder for folder, _ in _folders(notes)]:
        places.learn(folder)
    for entry in entries:
        registry.sight(places.of_folder(entry.folder), entry.at, entry.skill, entry.action == "create")
    for folder, fact in _folders([note for note in notes if not _is_creation(note.fact)]):
        registry.sight(places.of_folder(folder), fact.at or 0)
    notes = [_in_its_place(note, ledger, registry, places) if _is_creation(note.fact) else note for note in notes]
    for folder, fact in _folders([note for note in notes if _is_creation(note.fact)]):
        registry.sight(places.of_folder(folder), fact.at or 0, is_creation=True)
    for address, fact in notes:
        path = places.of_path(address) if isinstance(address, str) and shows_existence(fact) else ""
        if _is_main_file(path) and not registry.containing(path):
            registry.sight(posixpath.dirname(path), fact.at or 0)
    return notes


def shows_existence(fact: Fact) -> bool:
    return isinstance(fact, Witness) or (isinstance(fact, Change) and not fact.doubt)


def _folders(notes: list[Note]) -> list[tuple[str, Fact]]:
    return [(a.folder, fact) for a, fact in notes if isinstance(a, SkillAddress) and a.folder and shows_existence(fact)]


def _in_its_place(creation: Note, ledger: Ledger, registry: Registry, places: Places) -> Note:
    """A batch's result does not say in which root it made a skill. The ledger does, or else the settings."""
    address = creation.address
    if not isinstance(address, SkillAddress) or not address.folder or is_absolute(normalised(address.folder)):
        return creation
    if entry := ledger.creation(address.name, creation.at):
        return creation._replace(address=address._replace(folder=entry.folder))
    if registry.at_path(places.of_folder(address.folder)):
        return creation
    return creation._replace(address=address._replace(folder=posixpath.join(places.create_dir, address.folder)))


def _is_creation(fact: Fact) -> bool:
    return isinstance(fact, Change) and fact.action is Action.CREATED


def _is_main_file(path: str) -> bool:
    return path.startswith("skills/") and path.endswith(f"/{SKILL_FILE}") and is_tracked(path)
