"""Options that several commands share."""

import functools
import os
from collections.abc import Callable
from datetime import UTC, datetime, time
from pathlib import Path
from typing import Any

import click

from caduceus_report.pipeline.homes import Home
from caduceus_report.pipeline.moments import ago, local_zone

Command = Callable[..., None]
Decorator = Callable[[Command], Command]
PATH = click.Path(path_type=Path, readable=False)
_MOST_WORKERS = 8


class Date(click.ParamType):  # type: ignore[type-arg]
    """A date, a time or an age such as `7d`."""

    name = "date"

    def __init__(self, day_means_its_end: bool = False) -> None:
        self._day_means_its_end = day_means_its_end

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> datetime:
        if (then := ago(str(value))) is not None:
            return datetime.fromtimestamp(then, UTC)
        try:
            moment = datetime.fromisoformat(str(value))
        except ValueError:
            moment = None
        if moment is None or not 1970 <= moment.year < 3000:
            self.fail(
                f"'{value}' is not a date; write 2026-12-18, 2026-12-18T09:00, or 7d for seven days ago", param, ctx
            )
        if self._day_means_its_end and len(str(value)) <= len("2026-12-18"):
            moment = datetime.combine(moment, time.max)
        return moment if moment.tzinfo else moment.replace(tzinfo=local_zone())


def _with(command: Command, *options: Decorator) -> Command:
    return functools.reduce(lambda decorated, option: option(decorated), reversed(options), command)


mask_from = click.option(
    "--mask-from",
    type=PATH,
    multiple=True,
    metavar="FILE",
    help="Also mask the values in this file: one a line, or as .env, YAML or JSON.",
)


def from_snapshot(command: Command) -> Command:
    """Add `--from`, which the command gets as `snapshot`, for `home_or_snapshot`. It goes above `home`."""

    @functools.wraps(command)
    def with_snapshot(**values: Any) -> None:
        if values["snapshot"] is not None and (values["path"] or values["demo"]):
            raise click.UsageError("--from reads a snapshot, so it cannot go with --home or --demo")
        command(**values)

    explanation = "Read a saved snapshot in place of the home: a file, an archive, ARCHIVE@DATE or ARCHIVE@7d."
    return click.option("--from", "snapshot", metavar="SNAPSHOT", help=explanation)(with_snapshot)


def period(command: Command) -> Command:
    """Add `--since` and `--until`, which the command gets in Unix seconds, or as None.

    A date with no time of day, as `--until`, means the end of that day.
    """

    @functools.wraps(command)
    def with_period(since: datetime | None, until: datetime | None, **values: Any) -> None:
        if since and until and since >= until:
            raise click.UsageError("--since is after --until")
        command(since=since and since.timestamp(), until=until and until.timestamp(), **values)

    since = click.option("--since", type=Date(), help="From this date on, such as 2026-12-01 or 30d.")
    until = click.option("--until", type=Date(day_means_its_end=True), help="Up to the end of this date.")
    return since(until(with_period))


def json_or_csv(command: Command) -> Command:
    """Add `--json` and `--csv`, which the command gets as `wants_json` and `wants_csv`."""

    @functools.wraps(command)
    def with_one_format(**values: Any) -> None:
        if values["wants_json"] and values["wants_csv"]:
            raise click.UsageError("--json and --csv exclude each other")
        command(**values)

    return _with(
        with_one_format,
        click.option("--json", "wants_json", is_flag=True, help="Print JSON."),
        click.option("--csv", "wants_csv", is_flag=True, help="Print CSV, for a spreadsheet."),
    )


def home(command: Command) -> Command:
    """Add the options for reading a home, which the command gets as `home` and `strict`."""

    @functools.wraps(command)
    def with_home(**values: Any) -> None:
        chosen = {field: values.pop(field) for field in Home.__dataclass_fields__}
        if chosen["demo"] and chosen["path"]:
            raise click.UsageError("--demo and --home exclude each other")
        if not chosen["demo"] and chosen["archive"] is None:
            chosen["archive"] = os.environ.get("CADUCEUS_ARCHIVE", "").strip() or None
        command(home=Home(**chosen), **values)

    return _with(
        with_home,
        click.option(
            "--home",
            "path",
            type=PATH,
            metavar="PATH",
            help="The Hermes home: a folder, or a zip or tar of one. [default: HERMES_HOME, else ~/.hermes]",
        ),
        click.option("--demo", is_flag=True, help="Use an invented home."),
        click.option("--profile", metavar="NAME", help="Read only this profile."),
        click.option("--baseline", type=PATH, metavar="DIR", help="Hermes's shipped skills, for Docker and Nix."),
        click.option(
            "--archive", type=PATH, metavar="DIR", help="The archive of earlier snapshots. [default: CADUCEUS_ARCHIVE]"
        ),
        click.option("--home-moved", is_flag=True, help="The archive is of this home, although made at another path."),
        mask_from,
        click.option(
            "--keys-only",
            is_flag=True,
            help="Use no value of the home's credential files, not even to mask it. "
            "A password that stands bare in a chat or a skill then stays in clear.",
        ),
        click.option(
            "--transcripts-since",
            type=Date(),
            help="Leave out older messages; DATE is like 2026-12-18 or 30d. Lineage and totals stay whole.",
        ),
        click.option("--strict", is_flag=True, help="Exit with 1 if any source could not be read in full."),
    )


def look(command: Command) -> Command:
    return _with(
        command,
        click.option(
            "--theme", type=PATH, metavar="DIR", help="Files in DIR/templates and DIR/static replace the built-in ones."
        ),
        click.option(
            "--tz", metavar="ZONE", help="Show times in this zone, such as Europe/Berlin. [default: the snapshot's]"
        ),
    )


def report(command: Command) -> Command:
    return _with(
        command,
        click.option(
            "-o",
            "--output",
            type=PATH,
            default="out",
            metavar="DIR",
            show_default=True,
            help="A new or empty folder, or an earlier report.",
        ),
        click.option("--open", "opens", is_flag=True, help="Open the report in the browser."),
        click.option(
            "--workers",
            type=click.IntRange(1, 60),
            default=_cores,
            metavar="N",
            help="Processes that share the work. [default: one a core, up to 8]",
        ),
        look,
    )


def _cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(usable, _MOST_WORKERS)
