"""The `restore` command: an earlier skill, soul, script or memory, written to a folder."""

import platform
from datetime import datetime
from pathlib import Path

import click

from caduceus_report.cli import options
from caduceus_report.cli.terminal import exit_if_strict, out, progress_bar, warn_of
from caduceus_report.pipeline.homes import Home
from caduceus_report.pipeline.restore import RestoreChoice, Restored, restore_to
from caduceus_report.pipeline.results import troubles
from caduceus_report.wording import restore as say
from caduceus_report.wording.times import own_times


@click.command()
@click.argument("name")
@click.argument("revision", required=False)
@click.option(
    "--at", type=options.Date(day_means_its_end=True), help="As it was then: 2026-12-18, 2026-12-18T09:00 or 7d."
)
@click.option("--forgotten", is_flag=True, help="For memory or user: today's file, with the lost entries put back.")
@click.option("-o", "--output", type=options.PATH, required=True, metavar="DIR", help="A new or empty folder.")
@options.from_snapshot
@options.home
def restore(
    name: str,
    revision: str | None,
    at: datetime | None,
    forgotten: bool,
    output: Path,
    snapshot: str | None,
    home: Home,
    strict: bool,
) -> None:
    """Write a whole skill, the soul, a script or memory as it was.

    NAME is as for `log`, and REVISION is a number that `log` shows; with neither that nor --at, it is written as it
    last was. The home is not changed: the commands that put the result in place are printed.

    The status is 1 if a file is lost, only replayed, or still masked.
    """
    if (revision is not None) + (at is not None) + forgotten > 1:
        raise click.UsageError("REVISION, --at and --forgotten exclude each other")
    with progress_bar() as progress:
        restored = restore_to(
            output, RestoreChoice(name, revision, at.timestamp() if at else None, forgotten), home, snapshot, progress
        )
    problems, warnings = troubles(restored.snapshot)
    remarks = [(remark, file.name) for file in restored.restoration.files for remark in file.remarks]
    warn_of(problems, warnings)
    _report(restored, output)
    warn_of(say.remark(*pair) for pair in remarks)
    if any(remark.is_fault for remark, _ in remarks):
        raise click.exceptions.Exit(1)
    exit_if_strict(strict, problems)


def _report(restored: Restored, output: Path) -> None:
    made, snapshot = restored.restoration, restored.snapshot
    written = sum(file.content is not None for file in made.files)
    if made.revision is None:
        out(say.put_back(made.entries_put_back, output, made.path))
    elif written:
        out(say.wrote(written, output, made.path, made.label, own_times(snapshot).of(made.revision)))
    if written and made.limit:
        out(say.quota(made.used, made.limit))
    if restored.steps:
        out(say.how_to_put_in_place(restored.kept_in))
        out()
        out(say.script(restored.steps, platform.system()))
    elif written:
        out(say.belongs_at(made.path))
