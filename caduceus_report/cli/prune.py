"""The `prune` command: thinning an archive out, and making it forget."""

from datetime import datetime
from pathlib import Path

import click

from caduceus_report.cli import options
from caduceus_report.cli.terminal import out, size_in_words, warn_of
from caduceus_report.pipeline.prune import Pruned, Pruning, prune_archive
from caduceus_report.store.retention import Policy
from caduceus_report.wording import pruning


def _keep(name: str, periods: str) -> options.Decorator:
    explanation = f"Keep the last snapshot of each of the N latest {periods} that have one."
    return click.option(f"--keep-{name}", name, type=click.IntRange(0), default=0, metavar="N", help=explanation)


@click.command()
@click.argument("archive", type=options.PATH)
@_keep("daily", "days")
@_keep("weekly", "weeks")
@_keep("monthly", "months")
@click.option(
    "--forget-before",
    type=options.Date(),
    help="Drop older transcripts, job outputs and worker logs; DATE is like 2026-12-18 or 90d. Totals stay.",
)
@click.option("--forget-session", multiple=True, metavar="ID", help="Drop this session for good. Repeatable.")
@options.mask_from
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
def prune(
    archive: Path,
    forget_before: datetime | None,
    forget_session: tuple[str, ...],
    mask_from: tuple[Path, ...],
    dry_run: bool,
    **counts: int,
) -> None:
    """Remove old snapshots from an archive, make it forget, or mask a secret in it.

    Removing snapshots loses no record: the newest is always kept, and is first made to hold all that the others do.
    """
    asked = Pruning(
        policy=Policy(**counts),
        mask_from=mask_from,
        forget_before=forget_before.timestamp() if forget_before else None,
        forget_sessions=forget_session,
        dry_run=dry_run,
    )
    if not (asked.policy or asked.mask_from or asked.forgets):
        raise click.UsageError(
            "nothing was removed: give --keep-daily, --keep-weekly, --keep-monthly, "
            "--forget-before, --forget-session or --mask-from"
        )
    _report(prune_archive(archive, asked), asked)


def _report(pruned: Pruned, asked: Pruning) -> None:
    damage = (pruning.damaged(entry.path, cause) for entry, cause in pruned.damage.items())
    warn_of(damage, [pruning.objects_kept()] if pruned.damage else [])
    for entry, reasons in pruned.reasons.items():
        out(pruning.snapshot_line(entry.stamp, reasons, entry in pruned.remasked))
    if pruned.has_taken_in:
        out(pruning.taken_in(asked.dry_run))
    if asked.forgets:
        out(pruning.forgotten_transcripts(pruned.forgotten_transcripts, asked.dry_run))
        out(pruning.forgotten_outputs(pruned.forgotten_outputs, asked.dry_run))
    removed = sum(not reasons for reasons in pruned.reasons.values())
    out(pruning.removed(removed, size_in_words(pruned.freed), asked.dry_run))
    if asked.mask_from and not pruned.remasked:
        out(pruning.nothing_to_mask())
