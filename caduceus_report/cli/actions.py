"""The `actions` command: what the agent did to the machine."""

from datetime import datetime

import click

from caduceus_report.audit.actions import ActionKind, AgentAction, actions_of
from caduceus_report.audit.actions.sessions import unseen_sessions
from caduceus_report.audit.scope import scopes
from caduceus_report.cli import options
from caduceus_report.cli.spreadsheet import print_csv
from caduceus_report.cli.terminal import exit_if_strict, out, out_json, progress_bar, warn_of
from caduceus_report.model import Bundle, Session, one_line
from caduceus_report.pipeline.bundles import home_or_snapshot
from caduceus_report.pipeline.homes import Home
from caduceus_report.pipeline.results import troubles
from caduceus_report.wording import actions as say
from caduceus_report.wording.flags import label
from caduceus_report.wording.times import Times, own_times
from caduceus_report.wording.words import clauses

_COLUMNS = "time profile session_id kind target tool outcome approval unattended flags".split()
_LONGEST_TARGET = 300

_Row = tuple[str, AgentAction]  # with the profile's name


@click.command()
@options.period
@click.option("--kind", type=click.Choice([kind.value for kind in ActionKind]), help="Only of this kind.")
@click.option("--flagged", is_flag=True, help="Only those with a warning.")
@options.json_or_csv
@options.from_snapshot
@options.home
def actions(
    home: Home,
    strict: bool,
    snapshot: str | None,
    since: float | None,
    until: float | None,
    kind: str | None,
    flagged: bool,
    wants_json: bool,
    wants_csv: bool,
) -> None:
    """List the commands run, the files written outside the home, and the hosts reached.

    It covers all profiles, oldest first. What a script or a program did inside cannot be seen.

    \b
    caduceus-report actions --flagged --since 7d
    """
    with progress_bar() as progress, home_or_snapshot(home, snapshot, progress) as taken:
        rows, gaps = _read(taken.bundle, since, until)
        read = taken.bundle.snapshot
    rows = [(name, each) for name, each in rows if kind in (None, each.kind) and (each.is_flagged or not flagged)]
    problems, warnings = troubles(read)
    warn_of(problems, [*warnings, *gaps])
    times = own_times(read)
    if wants_json:
        out_json([{"profile": name, **action.as_json()} for name, action in rows])
    elif wants_csv:
        print_csv(_COLUMNS, (_cells(row, times) for row in rows))
    else:
        _print(rows, times, len(read.profiles) > 1)
    exit_if_strict(strict, problems)


def _read(bundle: Bundle, start: float | None, end: float | None) -> tuple[list[_Row], list[str]]:
    """The actions of a period, and a sentence for each reason why some may be missing."""

    def overlaps(session: Session) -> bool:
        return not session.is_older_than(start) and (end is None or (session.started_at or 0) <= end)

    def is_within(at: float | None) -> bool:
        return (start is None or (at is not None and at >= start)) and (end is None or (at is not None and at < end))

    profiles = bundle.snapshot.profiles
    rows = [(p.name, action) for p in profiles for action in actions_of(bundle, p, overlaps) if is_within(action.at)]
    unseen = sum(overlaps(session) for profile in profiles for session in unseen_sessions(bundle, profile))
    gaps = [say.unseen(unseen)] if unseen else []
    if all(scope.lacks_sessions and not scope.profile.sessions for scope in scopes(bundle.snapshot)):
        gaps.append(say.no_sessions())
    return sorted(rows, key=lambda row: row[1].at or 0), gaps


def _cells(row: _Row, times: Times) -> list[object]:
    name, action = row
    time = None if action.at is None else f"{datetime.fromtimestamp(action.at, times.zone):%Y-%m-%d %H:%M:%S}"
    rules = " ".join(dict.fromkeys(flag.rule for flag in action.flags))
    cells = action.as_json() | {"time": time, "profile": name, "flags": rules}
    return [cells[column] for column in _COLUMNS]


def _print(rows: list[_Row], times: Times, names_profiles: bool) -> None:
    session = None
    for name, action in rows:
        if session != (session := (name, action.place.session_id)):
            heading = [name if names_profiles else "", action.place.session_id, say.presence(action.unattended)]
            out(" · ".join(filter(None, heading)), bold=True)
        approval = say.approval(action.approved_by) if action.approved_by or action.is_unapproved else ""
        labels = dict.fromkeys(label(flag.rule) for flag in action.flags)
        notes = clauses([say.outcome(action.outcome, action.kind), approval, *labels])
        line = f"  {times.moment(action.at)}  {say.KINDS[action.kind]:7}  {one_line(action.target, _LONGEST_TARGET)}"
        out(f"{line}  [{notes}]", "red" if action.is_flagged else None)
    if not rows:
        out(say.none_found())
