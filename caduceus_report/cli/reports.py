"""The commands that write a report or a snapshot: `build`, `snapshot` and `render`."""

import sys
import webbrowser
from pathlib import Path
from typing import Any

import click

from caduceus_report.cli import options
from caduceus_report.cli.terminal import exit_if_strict, out, progress_bar, say, warn_of
from caduceus_report.pipeline.homes import Home
from caduceus_report.pipeline.reports import build_report, render_report, take_snapshot
from caduceus_report.pipeline.results import Result
from caduceus_report.wording import reports


@click.command()
@options.report
@options.home
def build(output: Path, home: Home, opens: bool, strict: bool, **settings: Any) -> None:
    """Read the home and write the report.

    With an archive, the snapshot is added to it, and the Review begins at your mark.
    """
    with progress_bar() as progress:
        result = build_report(output, home, progress=progress, **settings)
    _announce(result, opens)
    exit_if_strict(strict, result.problems)


@click.command()
@click.option(
    "-o", "--output", type=options.PATH, metavar="FILE", help="Write one JSON document; gzipped if FILE ends in .gz."
)
@options.home
def snapshot(output: Path | None, home: Home, strict: bool) -> None:
    """Save the home's state to a file or an archive."""
    if output is None and home.archive is None:
        raise click.UsageError("say where the snapshot goes: -o FILE or --archive DIR")
    with progress_bar() as progress:
        result = take_snapshot(output, home, progress=progress)
    warn_of(result.problems, result.warnings)
    if sys.stdout.isatty():  # under cron, any output becomes a mail
        out(str(result.path))
    exit_if_strict(strict, result.problems)


@click.command()
@click.argument("source", metavar="SNAPSHOT")
@options.report
def render(source: str, output: Path, opens: bool, **settings: Any) -> None:
    """Write the report of a saved snapshot.

    SNAPSHOT is a file, an archive (its newest snapshot), or ARCHIVE@2026-12-18 or ARCHIVE@7d.
    """
    with progress_bar() as progress:
        result = render_report(source, output, progress=progress, **settings)
    _announce(result, opens)


def _announce(result: Result, opens: bool) -> None:
    warn_of(result.problems, result.warnings)
    out(str(result.path))
    say(reports.is_private())
    if opens and not webbrowser.open(result.path.as_uri()):
        warn_of([reports.no_browser()])
