"""`log` and `show`."""

import sys
from pathlib import Path

import click
from rich.cells import cell_len, set_cell_size

from caduceus_report.audit.file_lookup import as_json, files_named, revision_with_text, status_of_file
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
from caduceus_report.fs import private
from caduceus_report.lineage.diff import TextDiff, base_of, step
from caduceus_report.model import (
    Action,
    Certainty,
    FileHistory,
    Place,
    Presence,
    Revision,
    Snapshot,
    TrackedFile,
    one_line,
    revision_label,
)
from caduceus_report.pipeline.homes import Home, reading
from caduceus_report.pipeline.results import troubles
from caduceus_report.wording import hints, problems, words
from caduceus_report.wording.counts import counted
from caduceus_report.wording.times import Times, zone_named

_no_mask = click.option("--no-mask", is_flag=True, help="Give the exact text, secrets included.")


def _read(home: Home, no_mask: bool) -> tuple[Snapshot, list[str]]:
    with progress_bar() as progress, reading(home, progress, for_history=True, masks=not no_mask) as taken:
        faults, warnings = troubles(taken.bundle.snapshot)
    warn_of(faults, warnings)
    return taken.bundle.snapshot, faults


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
    snapshot, faults = _read(home, no_mask)
    profile = snapshot.profiles[0]
    times = Times(zone_named(snapshot.timezone), snapshot.taken_at)
    files = files_named(profile, name) if name else list(profile.files())
    if wants_json:
        out_json([as_json(named, patch) for named in files])
    elif name or patch:
        titles = {session.id: session.title for session in profile.sessions}
        for named in files:
            is_asked_for = name and named is files[0]
            if is_asked_for or named.file.changes or (name and named.file.attempts):
                _print_history(named, titles, times, patch)
    else:
        _print_overview(files, times)
    exit_if_strict(strict, faults)


def _print_overview(files: list[TrackedFile], times: Times) -> None:
    changed = [(named, named.file.changes[-1]) for named in files if named.file.changes]
    rows = [
        (named.name, f"{len(named.file.changes):,}", times.day(last.moment), words.deed(last))
        for named, last in sorted(changed, key=lambda pair: -(pair[1].moment or 0))
    ]
    table = [("FILE", "CHANGES", "LATEST", ""), *rows] if rows else []
    width = max((cell_len(row[0]) for row in table), default=0)
    for name, count, day, deed in table:
        out(f"{set_cell_size(name, width)}  {count:>7}  {day:>11}  {deed}".rstrip())
    out(f"{len(changed):,} of {counted(len(files), 'tracked file')} changed. `log NAME` shows the history of one.")


def _print_history(named: TrackedFile, titles: dict[str, str], times: Times, with_diffs: bool) -> None:
    file = named.file
    status = "" if named.is_supporting else f" ({words.status_name(status_of_file(named))})"
    problem = problems.cause(file.problem) or ("it is not text" if file.presence is Presence.BINARY else "")
    out(f"{file.path}{status}: {problem}" if problem else f"{file.path}{status}", bold=True)
    for index, revision in reversed(list(enumerate(file.revisions))):
        is_now = index == len(file.revisions) - 1 and file.presence is Presence.PRESENT
        heading = ["revision", revision_label(index), (revision.sha256 or "")[:12], "(NOW)" if is_now else ""]
        out()
        out(" ".join(filter(None, heading)), "yellow")
        _print_revision(revision, titles, times)
        if with_diffs:
            _print_patch(file, index)
    for attempt in reversed(file.attempts):
        out()
        out(f"attempt: {words.SETBACKS[attempt.setback]}", "yellow")
        _field("Date", times.full(attempt.at))
        _print_session(attempt.place, titles)
        _field("Error", one_line(attempt.error, 160))
    out()


def _field(label: str, value: str) -> None:
    if value:
        out(f"{label + ':':9}{value}".rstrip())


def _print_session(place: Place | None, titles: dict[str, str]) -> None:
    if place:
        _field("Session", f"{place.session_id} {one_line(titles.get(place.session_id, ''), 80)}")


def _print_revision(revision: Revision, titles: dict[str, str], times: Times) -> None:
    absorbed = f", absorbed into {revision.absorbed_into}" if revision.absorbed_into else ""
    _field("Change", words.deed(revision) + absorbed)
    if revision.action is not Action.SHIPPED:
        _field("Date", times.full(revision.at) if revision.is_dated else times.of(revision))
    _print_session(revision.place, titles)
    if not revision.is_gone:
        secret = "; only a secret in it changed" if revision.secret_changed else ""
        _field("Text", words.certainty(revision).removeprefix("text ") + secret)
    for hint in revision.hints:
        when = f"{times.moment(hint.at)}: " if hint.at else ""
        _field("Hint", f"{when}{hints.hint(hint)}")
        if hint.detail:
            out_indented(one_line(hint.detail, 240), " " * 9)
    if revision.rationale:
        _field("Reason", words.VOICES[revision.rationale.voice])
        out()
        out_indented(revision.rationale.text)


def _print_patch(file: FileHistory, index: int) -> None:
    diff, base = step(file.revisions, index), base_of(file.revisions, index)
    if diff is None:
        for fragment in file.revisions[index].fragments:
            asked = TextDiff(fragment.old, fragment.new)
            lines = [line.sign + line.text for block in asked.blocks for line in asked.lines(block)]
            out_diff("\n".join(["", "@@ as the call asked @@", *lines]))
    elif diff.added or diff.removed:
        old = f"a/{file.path}\t{revision_label(base)}" if diff.old and base is not None else "/dev/null"
        new = f"b/{file.path}\t{revision_label(index)}" if diff.new else "/dev/null"
        out(f"\n--- {old}\n+++ {new}", bold=True)
        out_diff(diff.unified())


@click.command()
@click.argument("name")
@click.argument("revision", required=False)
@click.option("-o", "--output", type=options.PATH, metavar="FILE", help="Write to this new file, outside the home.")
@_no_mask
@options.home
def show(name: str, revision: str | None, output: Path | None, no_mask: bool, home: Home, strict: bool) -> None:
    """Print one revision, to get an old text back.

    NAME is as for `log`. REVISION is a number, V0 or NOW; without it, the last text known. For the exact bytes:

    \b
    caduceus-report show NAME 3 --no-mask -o old.md
    """
    if output:
        home.refuse_inside(output, "the file")
    snapshot, faults = _read(home, no_mask)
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
        say(f"warning: this text may differ from what the file held ({words.certainty(found)})")
    exit_if_strict(strict, faults)


def _write_new(path: Path, content: bytes) -> None:
    try:
        with private.create(path) as file:
            file.write(content)
    except FileExistsError as error:
        raise CaduceusError(f"{path} exists, and `show` never overwrites; give -o a new name") from error
