"""Thinning an archive out, and taking a missed secret out of what is left."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from caduceus_report.masking import Masker
from caduceus_report.model import Key, Stored
from caduceus_report.pipeline.results import plain_errors
from caduceus_report.snapshot.archive import Archive, Entry, naming_the_remedy
from caduceus_report.snapshot.concealing import add_listed_values, conceal
from caduceus_report.snapshot.retention import Policy, reasons_to_keep
from caduceus_report.snapshot.spool import open_spool


@dataclass(frozen=True)
class Pruned:
    """`reasons` has every snapshot; one with no reason is removed. `remasked` are those that held a listed value."""

    reasons: dict[Entry, list[str]]
    remasked: list[Entry]
    freed: int


@plain_errors()
def prune(folder: Path, policy: Policy, mask_from: Sequence[Path], dry_run: bool) -> Pruned:
    archive, masker = Archive(folder), Masker()
    archive.entries()  # so that a folder that is no archive is refused, not made into one
    for path in mask_from:
        add_listed_values(masker, path)
    with nullcontext() if dry_run else archive.locked():
        reasons = reasons_to_keep(archive.entries(), policy)
        kept = [entry for entry, why in reasons.items() if why]
        remasked = [entry for entry in kept if mask_from and _remask(archive, entry, masker, dry_run)]
        needed = archive.needed_by(kept)
        freed = 0 if dry_run else archive.remove([entry for entry, why in reasons.items() if not why], needed)
    return Pruned(reasons, remasked, freed)


def _remask(archive: Archive, entry: Entry, masker: Masker, dry_run: bool) -> bool:
    with naming_the_remedy(entry), open_spool() as spool:
        document = archive.read(entry)
        masked = conceal(document, masker, spool)
        is_changed = masked.snapshot != document.snapshot or _differ(masked.transcripts, document.transcripts)
        is_changed = is_changed or _differ(masked.prompts, document.prompts)
        if is_changed and not dry_run:
            archive.write(entry.path, masked)
        return is_changed


def _differ(these: dict[Key, Stored], those: dict[Key, Stored]) -> bool:
    if these.keys() != those.keys():
        return True
    return any(body != those[key] and body.read() != those[key].read() for key, body in these.items())
