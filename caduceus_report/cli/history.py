"""`log` and `show`."""

import sys
from pathlib import Path

import click

from caduceus_report import private
from caduceus_report.audit import words
from caduceus_report.audit.times import Times, zone_named
from caduceus_report.audit.tracked import Named, all_files, as_json, files_named, revision_with_text
from caduceus_report.cli import options
from caduceus_report.cli.terminal import (
    exit_if_strict,
    out,
    out_diff,
    out_indented,
    out_json,
    progress_bar,
    say,
    warn_of,
)
from caduceus_report.errors import CaduceusError
from caduceus_report.lineage.diff import base_of, step
from caduceus_report.model import Action, Certainty, Profile, Revision, Snapshot, counted, one_line, revision_label
from caduceus_report.pipeline.homes import Home, reading
from caduceus_report.pipeline.results import plain_errors, troubles

_no_mask = click.option("--no-mask", is_flag=True, help="Give the exact text, secrets included.")


@plain_errors()
def _read(home: Home, no_mask: bool) -> tuple[Snapshot, list[str]]:
    with progress_bar() as progress, reading(home, progress, for_history=True, masks=not no_mask) as taken:
        problems, warnings = troubles(taken.document.snapshot)
    warn_of(problems, warnings)
    return taken.document.snapshot, problems


@click.command()
@click.argument("name", required=False)
@click.option("-p", "--patch", is_flag=True, help="Show each revision's diff.")
@click.option("--json", "wants_json", is_flag=True, help="Print JSON, oldest revision first.")
@_no_mask
@options.home
def log(name: str | None, patch: bool, wants_json: bool, no_mask: bool, home: Home, strict: bool) -> None:
    """Show the history of a skill, the soul or memory.

    NAME is a skill, a file in one (deploy/references/notes.md), or one of soul, memory and user. Without it,
    everything that has changed is listed.
    """
    snapshot, problems = _read(home, no_mask)
    profile, times = snapshot.profiles[0], Times(zone_named(snapshot.timezone), snapshot.taken_at)
    files = files_named(profile, name) if name else all_files(profile)
    changed = [named for named in files if named.file.changes]
    if wants_json:
        out_json([as_json(named, patch) for named in files])
    elif name or patch:
        for named in files[:1] + [named for named in changed if named is not files[0]] if name else changed:
            _print_history(named, profile, times, patch)
    else:
        _print_overview(changed, len(files), times)
    exit_if_strict(strict, problems)


def _print_overview(changed: list[Named], total: int, times: Times) -> None:
    width = max((len(named.name) for named in changed), default=0)
    for named in sorted(changed, key=lambda named: -(named.file.changes[-1].moment or 0)):
        last = named.file.changes[-1]
        label = revision_label(len(named.file.revisions) - 1)
        out(f"{named.name:{width}}  {label:>4}  {times.day(last.moment):>11}  {words.deed(last)}")
    out(f"{len(changed):,} of {counted(total, 'tracked file')} changed. `log NAME` shows one's history.")


def _print_history(named: Named, profile: Profile, times: Times, with_diffs: bool) -> None:
    file, titles = named.file, {session.id: session.title for session in profile.sessions}
    out(f"{file.path} ({named.status.replace('-', ' ')})" + f": {file.problem}" * bool(file.problem), bold=True)
    for index, revision in reversed(list(enumerate(file.revisions))):
        out()
        out(f"revision {revision_label(index)} {(revision.sha256 or '')[:12]}".rstrip(), "yellow")
        out(
            f"Change:  {words.deed(revision)}"
            + f", absorbed into {revision.absorbed_into}" * bool(revision.absorbed_into)
        )
        if revision.action is not Action.SHIPPED:
            out(f"Date:    {times.full(revision.at) if revision.is_dated else times.of(revision)}")
        if place := revision.place:
            out(f"Session: {place.session_id} {titles.get(place.session_id, '')}".rstrip())
        out(f"Text:    {words.certainty(revision)}" + "; only a secret in it changed" * revision.secret_changed)
        _print_reasons(revision, times)
        if with_diffs:
            _print_patch(named, index)
    for attempt in file.attempts:
        error = f": {one_line(attempt.error, 120)}" if attempt.error else ""
        out(f"\nattempt, {times.full(attempt.at)}, {words.SETBACKS[attempt.setback]}{error}")
    out()


def _print_reasons(revision: Revision, times: Times) -> None:
    for hint in revision.hints:
        when = f"{times.moment(hint.at)}: " if hint.at else ""
        out(f"Hint:    {when}{hint.text} {one_line(hint.detail, 160)}".rstrip())
    if revision.rationale:
        out(f"Reason:  {words.VOICES[revision.rationale.voice]}\n")
        out_indented(revision.rationale.text)


def _print_patch(named: Named, index: int) -> None:
    file = named.file
    diff, base = step(file.revisions, index), base_of(file.revisions, index)
    if diff and (diff.added or diff.removed):
        out(
            f"\n--- {f'a/{file.path}' if diff.old else '/dev/null'}"
            + (f"\t{revision_label(base)}" if base is not None else ""),
            bold=True,
        )
        out(f"+++ {f'b/{file.path}' if diff.new else '/dev/null'}\t{revision_label(index)}", bold=True)
        out_diff(diff.unified())
    for fragment in [] if diff else file.revisions[index].fragments:
        lines = [
            sign + line
            for sign, text in (("-", fragment.old), ("+", fragment.new))
            if text
            for line in text.split("\n")
        ]
        out_diff("\n".join(["", "@@ as the call asked @@", *lines]))


@click.command()
@click.argument("name")
@click.argument("revision", required=False)
@click.option("-o", "--output", type=options.PATH, metavar="FILE", help="Write to this new file, outside the home.")
@_no_mask
@options.home
def show(name: str, revision: str | None, output: Path | None, no_mask: bool, home: Home, strict: bool) -> None:
    """Print one revision, to get an old text back.

    NAME is as for `log`. REVISION is a number, V0 or NOW; without it, the last text known. For the exact bytes:
    show NAME 3 --no-mask -o old.md
    """
    if output:
        home.refuse_inside(output, "the file")
    snapshot, problems = _read(home, no_mask)
    named = files_named(snapshot.profiles[0], name)[0]
    label, found = revision_with_text(named, revision)
    if found.masked and no_mask:
        raise CaduceusError(f"only a masked text of {named.name} {label} survives; leave out --no-mask to get that")
    if output:
        _write_new(output, found.content or b"")
    elif sys.stdout.isatty():
        out((found.text or "").removesuffix("\n"))
    else:
        click.echo(found.content, nl=False)
    if found.masked:
        say("warning: secrets in this text are masked; add --no-mask for the exact bytes")
    if found.certainty is Certainty.REPLAYED:
        say(f"warning: this text is {words.certainty(found)}, so it may differ from what the file held")
    exit_if_strict(strict, problems)


@plain_errors()
def _write_new(path: Path, content: bytes) -> None:
    try:
        with private.create(path) as file:
            file.write(content)
    except FileExistsError as error:
        raise CaduceusError(f"{path} exists, and `show` never overwrites; give -o a new name") from error
