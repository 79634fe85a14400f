"""What `prune` reports."""

from collections.abc import Iterable
from pathlib import Path

from caduceus_report.model import Cause
from caduceus_report.wording.language import message, tr, trn
from caduceus_report.wording.problems import cause

_REASONS = {
    "newest": message("newest"),
    "no-policy": message("no policy"),
    "daily": message("daily"),
    "weekly": message("weekly"),
    "monthly": message("monthly"),
    "damaged": message("damaged"),
}


def snapshot_line(stamp: str, reasons: Iterable[str], is_remasked: bool) -> str:
    notes = [tr(_REASONS[reason]) for reason in reasons]
    if not notes:
        return tr("remove  {time}", time=stamp)
    return tr("keep    {time}  {reasons}", time=stamp, reasons=", ".join(notes + [tr("masked anew")] * is_remasked))


def taken_in(is_dry_run: bool) -> str:
    if is_dry_run:
        return tr("The newest snapshot would take in what only older ones hold.")
    return tr("The newest snapshot took in what only older ones held.")


def removed(count: int, freed: str, is_dry_run: bool) -> str:
    if is_dry_run:
        return trn("Would remove {count} snapshot.", "Would remove {count} snapshots.", count)
    return trn(
        "Removed {count} snapshot and freed {size}.", "Removed {count} snapshots and freed {size}.", count, size=freed
    )


def forgotten_transcripts(count: int, is_dry_run: bool) -> str:
    if is_dry_run:
        return trn("Would forget {count} transcript.", "Would forget {count} transcripts.", count)
    return trn("Forgot {count} transcript.", "Forgot {count} transcripts.", count)


def forgotten_outputs(count: int, is_dry_run: bool) -> str:
    if is_dry_run:
        return trn("Would forget the output of {count} run.", "Would forget the outputs of {count} runs.", count)
    return trn("Forgot the output of {count} run.", "Forgot the outputs of {count} runs.", count)


def nothing_to_mask() -> str:
    return tr("No snapshot that is kept holds any of the listed values.")


def damaged(snapshot: Path, why: Cause) -> str:
    return tr("{damage}; restore that from a backup, or delete the snapshot {file}", damage=cause(why), file=snapshot)


def objects_kept() -> str:
    return tr("No object is deleted while a damaged snapshot is kept, since it may need any of them.")
