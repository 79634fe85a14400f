"""`diff`."""

import click
import msgspec

from caduceus_report.audit.changes import Changes, FileChange, ProfileChanges, SetupChange
from caduceus_report.cli.terminal import out, out_diff, out_indented, out_json, say
from caduceus_report.errors import CaduceusError, plain_errors
from caduceus_report.model import one_line
from caduceus_report.pipeline.reports import changes_between
from caduceus_report.wording import words
from caduceus_report.wording.counts import counted
from caduceus_report.wording.times import Times, zone_named

_CHANGED, _TROUBLE = 1, 2


@click.command()
@click.argument("old", metavar="OLD NEW | ARCHIVE")
@click.argument("new", required=False, metavar="")
@click.option("--json", "wants_json", is_flag=True, help="Print JSON, even when nothing changed.")
@click.option("--exit-code", is_flag=True, help="Exit with 0 if nothing changed, 1 if something did, 2 on trouble.")
def diff(old: str, new: str | None, wants_json: bool, exit_code: bool) -> None:
    """Show what changed between two snapshots.

    Each is a file or ARCHIVE@DATE; an archive alone means its two newest. New sessions and tokens alone are not
    news: then nothing is printed, so that cron mails only what matters.
    """
    try:
        changes = changes_between(old, new)
        with plain_errors():
            if wants_json:
                out_json(msgspec.to_builtins(changes))
            elif changes.changed:
                _print_changes(changes)
    except CaduceusError as error:
        if not exit_code:
            raise
        say(f"error: {error}")
        raise click.exceptions.Exit(_TROUBLE) from error
    if exit_code and changes.changed:
        raise click.exceptions.Exit(_CHANGED)


def _print_changes(changes: Changes) -> None:
    try:
        times = Times(zone_named(changes.timezone), changes.new_taken_at)
    except CaduceusError:  # the heading names the zone that is used
        times = Times(zone_named("UTC"), changes.new_taken_at)
    out(f"From {times.full(changes.old_taken_at)} to {times.full(changes.new_taken_at)}", bold=True)
    for profile in changes.profiles:
        if profile.kind != "changed":
            out(f"\nProfile {profile.name}: {profile.kind}", bold=True)
        elif profile.is_news:
            if len(changes.profiles) > 1:
                out(f"\nProfile {profile.name}", bold=True)
            _print_profile(profile, times)


def _print_profile(changes: ProfileChanges, times: Times) -> None:
    _section("Needs a look", [finding.text for finding in changes.findings])
    for skill in changes.skills:
        out(f"\nSkill {skill.name}: {skill.kind} ({words.status_name(skill.status)})", "yellow")
        if skill.moved_from:
            out(f"  moved from {skill.moved_from} to {skill.path}")
        for file in skill.files:
            _print_file(file, times)
    if changes.soul:
        out(f"\nSoul: {changes.soul.kind}", "yellow")
        _print_file(changes.soul, times)
    for memory in changes.memory:
        _section(memory.path, [f"+ {entry}" for entry in memory.gained] + [f"- {entry}" for entry in memory.lost])
    _section("Setup", list(map(_setup_in_words, changes.setup)))
    failures = [
        f"{times.moment(f.at)}  {f.subject} {f.name} {words.outcome(f.outcome)}: {one_line(f.error, 200)}".rstrip(": ")
        for f in changes.failures
    ]
    _section("New failures", failures)
    out(f"\n{counted(changes.new_sessions, 'new session')}, {counted(changes.new_tokens, 'new token')}")


def _section(title: str, lines: list[str]) -> None:
    if lines:
        out(f"\n{title}", "yellow")
        out_indented("\n".join(lines), "  ")


def _print_file(file: FileChange, times: Times) -> None:
    extent = f"+{file.added} -{file.removed}" if file.diff else f"{file.kind}, with no text to show"
    out(f"  {file.path}  {extent}")
    for cause in file.causes:
        reason = f': "{one_line(cause.rationale, 200)}"' if cause.rationale else ""
        when = times.between(cause.since, cause.at) if cause.since else times.moment(cause.at)
        out(f"  {cause.label}, {when}: {cause.summary}{reason}")
    out_diff(file.diff, "    ")


def _setup_in_words(change: SetupChange) -> str:
    values = " -> ".join(one_line(value, 200) for value in (change.old, change.new) if value)
    return f"{change.subject} {change.name} {change.kind}" + (f": {values}" if values else "")
