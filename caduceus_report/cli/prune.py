"""`prune`."""

from pathlib import Path

import click

from caduceus_report.cli import options
from caduceus_report.cli.terminal import out, size_in_words
from caduceus_report.pipeline.prune import prune_archive
from caduceus_report.store.retention import Policy
from caduceus_report.wording.counts import counted


def _keep(name: str, periods: str) -> options.Decorator:
    explanation = f"Keep the last snapshot of each of the N latest {periods} that have one."
    return click.option(f"--keep-{name}", name, type=click.IntRange(0), default=0, metavar="N", help=explanation)


@click.command()
@click.argument("archive", type=options.PATH)
@_keep("daily", "days")
@_keep("weekly", "weeks")
@_keep("monthly", "months")
@options.mask_from
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
def prune(archive: Path, mask_from: tuple[Path, ...], dry_run: bool, **counts: int) -> None:
    """Remove old snapshots from an archive, or mask a secret in it.

    The newest snapshot is always kept, and it holds every revision that the others knew.
    """
    if not (policy := Policy(**counts)) and not mask_from:
        raise click.UsageError("nothing was removed: give --keep-daily, --keep-weekly, --keep-monthly or --mask-from")
    pruned = prune_archive(archive, policy, mask_from, dry_run)
    for entry, reasons in pruned.reasons.items():
        notes = [*reasons, "masked anew"] if entry in pruned.remasked else reasons
        out(f"{'keep  ' if reasons else 'remove'}  {entry.stamp}  {', '.join(notes)}".rstrip())
    removed = counted(sum(not reasons for reasons in pruned.reasons.values()), "snapshot")
    out(f"Would remove {removed}." if dry_run else f"Removed {removed} and freed {size_in_words(pruned.freed)}.")
    if mask_from and not pruned.remasked:
        out("No snapshot that is kept holds any of the listed values.")
