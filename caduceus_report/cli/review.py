"""The `review` command: what is new, the mark and the alert."""

import re
from contextlib import ExitStack
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import click

from caduceus_report.audit.review import Basis, Review
from caduceus_report.audit.review.alert import alert_of
from caduceus_report.audit.review.as_json import as_json
from caduceus_report.audit.severity import Severity
from caduceus_report.cli import options
from caduceus_report.cli.exit_code import exit_code_option, telling_news_by_status
from caduceus_report.cli.review_text import print_review
from caduceus_report.cli.terminal import exit_if_strict, out, out_json, progress_bar, say, warn_of
from caduceus_report.pipeline.homes import Home
from caduceus_report.pipeline.review import marking_as_seen, marking_as_told, read_review
from caduceus_report.wording.review import since_unused
from caduceus_report.wording.times import Times, own_times, zone_named

_EXCLUDED = {
    "done": ("alert", "snapshot", "ignore_mark"),
    "alert": ("snapshot", "ignore_mark", "patch", "wants_json", "output"),
    "output": ("wants_json",),
}
_NEEDED = {"through": "done", "severity": "alert"}


class _End(options.Date):
    """A date or time that stands for the whole day or minute that it names."""

    def __init__(self) -> None:
        super().__init__(day_means_its_end=True)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> datetime:
        names_a_minute = re.search(r"[T ]\d\d:\d\d(?!:)", str(value))
        return super().convert(value, param, ctx) + timedelta(seconds=59 if names_a_minute else 0)


@click.command()
@click.option("--since", type=options.Date(), help="Where to begin if you have no mark. [default: 7d]")
@click.option("--ignore-mark", is_flag=True, help="Show what you have seen too.")
@click.option("-p", "--patch", is_flag=True, help="Show every diff.")
@click.option("--json", "wants_json", is_flag=True, help="Print JSON.")
@click.option("-o", "--output", type=options.PATH, metavar="FILE", help="Write one HTML file that reads on a phone.")
@click.option("--done", is_flag=True, help="Mark what is printed as seen. Needs an archive.")
@click.option("--through", type=_End(), metavar="TIME", help="With --done: only what the snapshot of that time held.")
@click.option("--alert", is_flag=True, help="Print a short text of what has not been told yet. Needs an archive.")
@click.option(
    "--severity",
    type=click.Choice([severity.code for severity in Severity]),
    help="With --alert: the mildest to tell. [default: warning]",
)
@exit_code_option
@options.look
@options.from_snapshot
@options.home
def review(home: Home, strict: bool, exit_code: bool, **given: Any) -> None:
    """Show what is new, with what matters first.

    It covers all profiles, since your mark, else --since, else the last 7 days. A flag says what a change does to the
    text; no flag is no proof of safety.

    \b
    caduceus-report review --done     read it, and see only what is new next time
    caduceus-report review --alert    for a scheduler: prints nothing if there is nothing to tell
    """
    _check_together(given)
    with telling_news_by_status(exit_code) as news:
        news.is_there, problems = _review(home, **given)
        exit_if_strict(strict, problems)


def _check_together(given: dict[str, Any]) -> None:
    names = {parameter.name: parameter.opts[-1] for parameter in click.get_current_context().command.params}
    for name, others in _EXCLUDED.items():
        if given[name] and (other := next((other for other in others if given[other]), None)):
            raise click.UsageError(f"{names[name]} and {names[other]} exclude each other")
    for name, other in _NEEDED.items():
        if given[name] and not given[other]:
            raise click.UsageError(f"{names[name]} goes with {names[other]}")


def _review(
    home: Home,
    snapshot: str | None,
    since: datetime | None,
    ignore_mark: bool,
    done: bool,
    through: datetime | None,
    alert: bool,
    severity: str | None,
    **form: Any,
) -> tuple[bool, list[str]]:
    """Show the review, and move a mark once it is shown. Returns whether it had news, and what could not be read."""
    start, mildest = since.timestamp() if since else None, Severity[(severity or "warning").upper()]
    zone = zone_named(form["tz"]) if form["tz"] else None
    if form["output"]:
        from caduceus_report.pipeline import review_file  # the renderer is slow to import

        review_file.check(form["output"], None if snapshot else home, form["theme"])
    with ExitStack() as stack:
        with progress_bar() as progress:
            if alert:
                reviewed = stack.enter_context(marking_as_told(home, start, mildest, progress))
            elif done:
                end = through.timestamp() if through else None
                reviewed = stack.enter_context(marking_as_seen(home, start, end, progress))
            else:
                reviewed = read_review(home, snapshot, start, not ignore_mark, progress)
        found, (problems, warnings) = reviewed.review, reviewed.troubles
        times = Times(zone, found.snapshot.taken_at) if zone else own_times(found.snapshot)
        warn_of(reviewed.damage)
        if alert:  # a source's problems are findings, told once: a scheduler would mail a warning daily
            if text := alert_of(found, mildest, times):
                out(text)
            return bool(text), problems
        warn_of(problems, warnings)
        if since and found.period.basis is Basis.MARK:
            say(since_unused(times.day(found.period.start)))
        _show(found, times, offers_done=not done, **form)
        return found.has_news, problems


def _show(
    found: Review, times: Times, *, offers_done: bool, wants_json: bool, patch: bool, output: Path | None, **look: Any
) -> None:
    if output:
        from caduceus_report.pipeline import review_file

        review_file.write(found, times, output, look["theme"])
        out(str(output))
    elif wants_json:
        out_json(as_json(found, patch))
    else:
        print_review(found, times, patch, offers_done)
