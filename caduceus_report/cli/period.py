"""The options `--since` and `--until`, for commands that cover a period."""

import functools
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

import click

from caduceus_report.cli.options import Command, Moment


class _End(Moment):
    """A date with no time of day means the end of that day."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> datetime:
        moment = super().convert(value, param, ctx)
        with suppress(ValueError):
            date.fromisoformat(str(value))
            return moment + timedelta(days=1)
        return moment


def period(command: Command) -> Command:
    """Add `--since` and `--until`, which the command gets in Unix seconds, or as None.

    `until` is the first moment after the period.
    """

    @functools.wraps(command)
    def with_period(since: datetime | None, until: datetime | None, **values: Any) -> None:
        if since and until and since >= until:
            raise click.UsageError("--since is after --until")
        command(since=since and since.timestamp(), until=until and until.timestamp(), **values)

    since = click.option("--since", type=Moment(), help="From this date on, such as 2026-12-01 or 30d.")
    until = click.option("--until", type=_End(), help="Up to the end of this date.")
    return since(until(with_period))
