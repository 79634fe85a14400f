"""The `usage` command: tokens and cost for a period."""

from dataclasses import replace
from datetime import UTC, datetime

import click
from msgspec.structs import asdict
from rich.cells import cell_len

from caduceus_report.audit.scope import scopes
from caduceus_report.audit.totals import total_of
from caduceus_report.audit.usage import Group, Grouping, Usage
from caduceus_report.cli import options
from caduceus_report.cli.spreadsheet import print_csv
from caduceus_report.cli.terminal import exit_if_strict, harmless, out, out_json, progress_bar, warn_of
from caduceus_report.model import Snapshot, Total, one_line
from caduceus_report.pipeline.bundles import home_or_snapshot
from caduceus_report.pipeline.homes import Home
from caduceus_report.pipeline.moments import local_zone
from caduceus_report.pipeline.results import troubles
from caduceus_report.wording import usage as wording
from caduceus_report.wording import words
from caduceus_report.wording.times import Times

_DEAREST = 5
_LONGEST_NAME = 48
_NO_TRANSCRIPTS = datetime(2999, 1, 1, tzinfo=UTC)


@click.command()
@options.period
@click.option(
    "--by",
    type=click.Choice([grouping.value for grouping in Grouping]),
    default=Grouping.DAY.value,
    show_default=True,
    help="What each row stands for.",
)
@options.json_or_csv
@options.from_snapshot
@options.home
def usage(
    since: float | None,
    until: float | None,
    by: str,
    wants_json: bool,
    wants_csv: bool,
    snapshot: str | None,
    home: Home,
    strict: bool,
) -> None:
    """Show tokens and cost, of every profile unless one is named.

    A session counts on the day on which it began. With an archive, so do those that Hermes has pruned.
    """
    with (
        progress_bar() as progress,
        home_or_snapshot(replace(home, transcripts_since=_NO_TRANSCRIPTS), snapshot, progress) as taken,
    ):
        found = taken.bundle.snapshot
    problems = troubles(found).problems
    warn_of(problems, _without_records(found))
    times, grouping = Times(local_zone(), found.taken_at), Grouping(by)
    spent = Usage.of(found.profiles, times).between(since, until)
    if wants_json:
        out_json([_as_json(group, grouping) for group in spent.by(grouping)])
    elif wants_csv:
        header = list(_as_json(Group("", spent.total), grouping))
        print_csv(header, (list(_as_json(group, grouping).values()) for group in spent.by(grouping)))
    elif not all(scope.lacks_sessions for scope in scopes(found)) or spent.spendings:
        _print_report(spent, grouping, times, names_profiles=len(found.profiles) > 1)
    exit_if_strict(strict, problems)


def _without_records(snapshot: Snapshot) -> list[str]:
    return [wording.not_on_record(scope.profile.name) for scope in scopes(snapshot) if scope.lacks_sessions]


def _as_json(group: Group, grouping: Grouping) -> dict[str, object]:
    total = group.total
    of_job = {"name": group.job and group.job.name, "profile": group.profile or None}
    return {
        "key": group.key or ("none" if grouping is Grouping.JOB else "unknown"),
        **(of_job if grouping is Grouping.JOB else {}),
        "sessions": total.sessions,
        "tokens": total.known_tokens,
        "tokens_are": _exactness(total.known_tokens, is_floor=bool(total.uncounted)),
        "cost": None if total.cost is None else round(total.cost, 8),
        "cost_is": _exactness(total.cost, total.cost_is_floor),
        **{f"{kind}_tokens": None if total.known_tokens is None else n for kind, n in asdict(total.tokens).items()},
        "pruned_sessions": total.pruned,
    }


def _exactness(amount: float | None, is_floor: bool) -> str:
    return "unknown" if amount is None else "at-least" if is_floor else "whole"


def _print_report(spent: Usage, grouping: Grouping, times: Times, names_profiles: bool) -> None:
    total = spent.total
    out(wording.summary(total), bold=True)
    if not total.sessions:
        return
    rows = [[wording.COLUMNS[column] for column in (grouping, "sessions", "tokens", "cost")]]
    for group in spent.by(grouping):
        name = group.job.name if group.job else group.key or wording.without_key(grouping)
        rows.append(_figures(words.labelled(group.profile if names_profiles else "", name), group.total))
    out()
    _print_table([*rows, _figures(wording.COLUMNS["total"], total)])
    if dearest := spent.dearest(_DEAREST):
        out(f"\n{wording.HEADINGS['dearest']}", bold=True)
        _print_table(
            [
                [
                    job.name if job else session.name,
                    times.moment(session.began_at),
                    wording.token_count(total_of([session])),
                    words.session_cost(session),
                    session.id,
                ]
                for session, _, _, job in dearest
            ]
        )
    out("\n" + "\n".join(wording.caveats(total, str(times.zone))))


def _figures(name: str, total: Total) -> list[str]:
    return [name, f"{total.sessions:,}", wording.token_count(total), words.total_cost(total)]


def _print_table(rows: list[list[str]]) -> None:
    """Align the first column left and the others right, by the width that a terminal gives each character."""
    cells = [[harmless(one_line(cell, _LONGEST_NAME)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for name, *figures in cells:
        padded = (" " * (width - cell_len(cell)) + cell for cell, width in zip(figures, widths[1:], strict=True))
        out("  ".join([name + " " * (widths[0] - cell_len(name)), *padded]))
