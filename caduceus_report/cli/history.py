"""The `log` and `show` commands: the history of a file, and one revision of it."""

import os
import sys
from datetime import datetime
from functools import partial
from pathlib import Path

import click

from caduceus_report.audit.file_lookup import files_named, revision_with_text
from caduceus_report.audit.history_json import history_as_json
from caduceus_report.audit.revision_times import attempts_since, revisions_since
from caduceus_report.cli import options
from caduceus_report.cli.log_text import changes_since, print_history, print_table
from caduceus_report.cli.terminal import exit_if_strict, out, out_json, progress_bar, warn_of
from caduceus_report.errors import CaduceusError
from caduceus_report.fs import private
from caduceus_report.model import Certainty, Profile, Snapshot, TrackedFile
from caduceus_report.pipeline.bundles import home_or_snapshot
from caduceus_report.pipeline.homes import Home
from caduceus_report.pipeline.outside import refuse_inside_its_home
from caduceus_report.pipeline.results import troubles
from caduceus_report.wording import log as say
from caduceus_report.wording.times import own_times

_no_mask = click.option("--no-mask", is_flag=True, help="Give the exact text, secrets included.")


def _files(profile: Profile, name: str | None) -> list[TrackedFile]:
    return files_named(profile, name) if name else list(profile.files())


def _read(name: str | None, home: Home, stored: str | None, no_mask: bool) -> tuple[Snapshot, list[str]]:
    with (
        progress_bar() as progress,
        home_or_snapshot(home, stored, progress, about=partial(_files, name=name), masks=not no_mask) as taken,
    ):
        faults, warnings = troubles(taken.bundle.snapshot)
    warn_of(faults, warnings)
    return taken.bundle.snapshot, faults


@click.command()
@click.argument("name", required=False)
@click.option("-p", "--patch", is_flag=True, help="Show each revision's diff.")
@click.option("--since", type=options.Date(), help="Leave out earlier revisions; DATE is like 2026-12-18 or 7d.")
@click.option("--json", "wants_json", is_flag=True, help="Print JSON, oldest revision first.")
@_no_mask
@options.from_snapshot
@options.home
def log(
    name: str | None,
    patch: bool,
    since: datetime | None,
    wants_json: bool,
    no_mask: bool,
    snapshot: str | None,
    home: Home,
    strict: bool,
) -> None:
    """Show the history of a skill, the soul, memory, a script, a job or the settings.

    NAME is a skill, a file in one (deploy/references/notes.md), a script, a plugin, a hook, a job, or one of soul,
    memory, user and settings. Without it, everything that has changed is listed.
    """
    found, faults = _read(name, home, snapshot, no_mask)
    profile, start = found.profiles[0], since.timestamp() if since else None
    times = own_times(found)
    files = _files(profile, name)
    if wants_json:
        wanted = (f for f in files if start is None or revisions_since(f.file, start) or attempts_since(f.file, start))
        out_json([history_as_json(named, start, patch) for named in wanted])
    elif name or patch:
        titles = {session.id: session.title for session in profile.sessions}
        for named in files:
            is_asked_for = name and (named is files[0] or attempts_since(named.file, start))
            if is_asked_for or changes_since(named.file, start):
                print_history(named, titles, times, start, patch)
    else:
        print_table(files, times, start)
    exit_if_strict(strict, faults)


@click.command()
@click.argument("name")
@click.argument("revision", required=False)
@click.option("-o", "--output", type=options.PATH, metavar="FILE", help="Write to this new file, outside the home.")
@_no_mask
@options.from_snapshot
@options.home
def show(
    name: str, revision: str | None, output: Path | None, no_mask: bool, snapshot: str | None, home: Home, strict: bool
) -> None:
    """Print one revision, to get an old text back.

    NAME is as for `log`. REVISION is a number, V0 or NOW; without it, the last text known. For the exact bytes:

    \b
    caduceus-report show NAME 3 --no-mask -o old.md
    """
    if output and snapshot is None:
        home.refuse_inside(output, "the file")
    read, faults = _read(name, home, snapshot, no_mask)
    named = files_named(read.profiles[0], name)[0]
    label, found = revision_with_text(named, revision)
    if found.masked and no_mask:
        raise CaduceusError(f"only a masked text of {named.name} {label} survives; leave out --no-mask to get that")
    if output:
        refuse_inside_its_home(read, output, "the file")
        _write_new(output, found.content or b"")
    elif sys.stdout.isatty():
        out((found.text or "").removesuffix("\n"))
    else:
        click.echo(found.content, nl=False)
    if found.masked:
        warn_of([say.is_masked()])
    if found.certainty is Certainty.REPLAYED:
        warn_of([say.may_differ(found)])
    exit_if_strict(strict, faults)


def _write_new(path: Path, content: bytes) -> None:
    if os.path.lexists(path):
        raise CaduceusError(f"{path} exists, and `show` never overwrites; give -o a new name")
    with private.replacing(path) as file:
        file.write(content)
