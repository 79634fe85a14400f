"""Thinning an archive out, and taking a missed secret out of what is left."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from caduceus_report.errors import plain_errors
from caduceus_report.masking import Masker
from caduceus_report.model import Bundle, Key, Stored
from caduceus_report.snapshot.mask import add_listed_values, conceal
from caduceus_report.store.archive import Archive, SnapshotName, naming_the_remedy
from caduceus_report.store.retention import Policy, reasons_to_keep
from caduceus_report.store.spool import open_spool


@dataclass(frozen=True)
class Pruned:
    """`reasons` has every snapshot; one with no reason is removed. `remasked` are those that held a listed value."""

    reasons: dict[SnapshotName, list[str]]
    remasked: list[SnapshotName]
    freed: int


@plain_errors()
def prune_archive(folder: Path, policy: Policy, mask_from: Sequence[Path], dry_run: bool) -> Pruned:
    archive = Archive(folder)
    archive.entries()  # so that a folder that is no archive is refused, not made into one
    masker = Masker()
    clean: set[Stored] = set()
    for path in mask_from:
        add_listed_values(masker, path)
    with nullcontext() if dry_run else archive.locked():
        reasons = reasons_to_keep(archive.entries(), policy)
        kept = [entry for entry, why in reasons.items() if why]
        remasked = [entry for entry in kept if mask_from and _remask(archive, entry, masker, clean, dry_run)]
        needed = archive.needed_by(kept)
        freed = 0 if dry_run else archive.remove([entry for entry, why in reasons.items() if not why], needed)
    return Pruned(reasons, remasked, freed)


def _remask(archive: Archive, entry: SnapshotName, masker: Masker, clean: set[Stored], dry_run: bool) -> bool:
    """Whether it holds anything to mask. Snapshots share most bodies, so `clean` gathers those seen to hold nothing."""
    with naming_the_remedy(entry), open_spool() as spool:
        whole = archive.read(entry)
        suspect = Bundle(whole.snapshot, _without(clean, whole.transcripts), _without(clean, whole.prompts))
        masked = conceal(suspect, masker, spool)
        for before, after in ((suspect.transcripts, masked.transcripts), (suspect.prompts, masked.prompts)):
            clean.update(body for key, body in before.items() if _is_same(body, after.get(key)))
        bodies = (*suspect.transcripts.values(), *suspect.prompts.values())
        is_changed = masked.snapshot != whole.snapshot or not clean.issuperset(bodies)
        if is_changed and not dry_run:
            masked.transcripts |= {key: body for key, body in whole.transcripts.items() if body in clean}
            masked.prompts |= {key: body for key, body in whole.prompts.items() if body in clean}
            archive.write(entry.path, masked)
        return is_changed


def _without(clean: set[Stored], bodies: dict[Key, Stored]) -> dict[Key, Stored]:
    return {key: body for key, body in bodies.items() if body not in clean}


def _is_same(body: Stored, masked: Stored | None) -> bool:
    return masked is not None and (masked == body or masked.read() == body.read())
