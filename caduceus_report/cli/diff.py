"""The `diff` command: what changed between two snapshots."""

import click
import msgspec

from caduceus_report.audit.comparison_json import Changes, Failure, FileChange, ProfileChanges, SetupChange
from caduceus_report.cli.exit_code import exit_code_option, telling_news_by_status
from caduceus_report.cli.terminal import out, out_diff, out_indented, out_json
from caduceus_report.model import one_line
from caduceus_report.model.definition import SETTINGS_PATH
from caduceus_report.pipeline.reports import changes_between
from caduceus_report.wording import log as say
from caduceus_report.wording import words
from caduceus_report.wording.times import Times, zone_or_utc


@click.command()
@click.argument("old", metavar="OLD NEW | ARCHIVE")
@click.argument("new", required=False, metavar="")
@click.option("--json", "wants_json", is_flag=True, help="Print JSON, even when nothing changed.")
@exit_code_option
def diff(old: str, new: str | None, wants_json: bool, exit_code: bool) -> None:
    """Show what changed between two snapshots.

    Each is a file, ARCHIVE@DATE or ARCHIVE@7d; an archive alone means its two newest. New sessions and tokens alone
    are not news: then nothing is printed. For a daily message, `review --alert` suits better.
    """
    with telling_news_by_status(exit_code) as news:
        changes = changes_between(old, new)
        news.is_there = changes.changed
        if wants_json:
            out_json(msgspec.to_builtins(changes))
        elif changes.changed:
            _print_changes(changes)


def _print_changes(changes: Changes) -> None:
    times = Times(zone_or_utc(changes.timezone), changes.new_taken_at)
    out(say.span(times.full(changes.old_taken_at), times.full(changes.new_taken_at)), bold=True)
    for profile in changes.profiles:
        if profile.kind != "changed" or (profile.is_news and len(changes.profiles) > 1):
            out(f"\n{say.profile(profile.name, profile.kind)}", bold=True)
        if profile.kind == "changed" and profile.is_news:
            _print_profile(profile, times)


def _print_profile(changes: ProfileChanges, times: Times) -> None:
    _section(say.SECTIONS["findings"], [finding.text for finding in changes.findings])
    for skill in changes.skills:
        out(f"\n{say.skill(skill.name, skill.kind, skill.status)}", "yellow")
        if skill.moved_from:
            out(f"  {say.moved(skill.moved_from, skill.path)}")
        for file in skill.files:
            _print_file(file, times)
    if changes.soul:
        out(f"\n{say.soul(changes.soul.kind)}", "yellow")
        _print_file(changes.soul, times)
    for memory in changes.memory:
        entries = [f"+ {entry}" for entry in memory.gained] + [f"- {entry}" for entry in memory.lost]
        _section(memory.path, entries or [say.without_text("changed")])
    if changes.files:
        out(f"\n{say.SECTIONS['files']}", "yellow")
    for file in changes.files:
        _print_file(file, times)
    _section(say.SECTIONS["setup"], [_setup_in_words(c) for c in changes.setup if not _is_in_a_diff(c, changes.files)])
    _section(say.SECTIONS["failures"], [_failure_in_words(failure, times) for failure in changes.failures])
    out(f"\n{say.activity(changes.new_sessions, changes.new_tokens)}")


def _section(title: str, lines: list[str]) -> None:
    if lines:
        out(f"\n{title}", "yellow")
        out_indented("\n".join(lines), "  ")


def _print_file(file: FileChange, times: Times) -> None:
    name = f"{file.path} {one_line(file.title, 80)}".rstrip()
    out(f"  {name}  " + (f"+{file.added} -{file.removed}" if file.diff else say.without_text(file.kind)))
    for cause in file.causes:
        when = times.between(cause.since, cause.at) if cause.since else times.moment(cause.at)
        labels = dict.fromkeys(say.flag_label(str(flag["rule"]), bool(flag["undone"])) for flag in cause.flags)
        reason = say.quotation(one_line(cause.rationale, 200)) if cause.rationale else ""
        said = words.labelled(words.clauses([cause.label, when]), words.labelled(cause.summary, reason))
        out(f"  {said}" + (f"  [{words.joined(labels)}]" if labels else ""))
    out_diff(file.diff, "    ")


def _is_in_a_diff(change: SetupChange, files: list[FileChange]) -> bool:
    """Tell whether the settings' or a job's own diff has shown it already."""
    shown = {file.path for file in files if file.diff}
    if change.subject == "job":
        return any(change.name.endswith(f"({path.rpartition('/')[2]})") for path in shown)
    return change.subject == "setting" and SETTINGS_PATH in shown


def _setup_in_words(change: SetupChange) -> str:
    values = " -> ".join(one_line(value, 200) for value in (change.old, change.new) if value)
    return words.labelled(say.setup_change(change.subject, change.name, change.kind), values)


def _failure_in_words(failure: Failure, times: Times) -> str:
    said = say.failure(failure.subject, failure.name, failure.outcome)
    return f"{times.moment(failure.at)}  {words.labelled(said, one_line(failure.error, 200))}"
