"""Writing to a terminal: in any encoding, and without letting text from the home control it."""

import io
import json
import re
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import click

from caduceus_report.progress import Progress, silently
from caduceus_report.wording.invisible import visible
from caduceus_report.wording.language import tr

_CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]")
_SECONDS_BETWEEN_REDRAWS = 0.1
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # closed, or never there as under pythonw
            setattr(sys, name, io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace"))
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def harmless(text: str) -> str:
    """Escape what would control a terminal, and spell out what it would not show."""
    return visible(_CONTROL.sub(lambda match: repr(match[0])[1:-1], text.replace("\r\n", "\n")))


def out(text: str = "", colour: str | None = None, bold: bool = False) -> None:
    """Print a result."""
    click.secho(harmless(text), fg=colour, bold=bold or None)


def say(message: str) -> None:
    """Print one line about the work, apart from its results."""
    click.echo(harmless(message).replace("\n", " "), err=True)


def out_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))  # pure ASCII, which survives any console


def out_diff(hunks: str, indent: str = "") -> None:
    for line in hunks.removesuffix("\n").split("\n") if hunks else []:
        out(indent + line, _DIFF_COLOURS.get(line[:1]))


def out_indented(text: str, indent: str = "    ") -> None:
    out("\n".join((indent + line).rstrip() for line in text.split("\n")))


def warn_of(problems: Iterable[str], warnings: Iterable[str] = ()) -> None:
    for line in (*problems, *warnings):
        say(tr("warning: {text}", text=line))


def exit_if_strict(strict: bool, problems: list[str]) -> None:
    if strict and problems:
        say("error: some sources could not be read in full, and --strict is on")
        raise click.exceptions.Exit(1)


def size_in_words(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:,.0f} kB"


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silently
        return
    from rich import console, progress  # slow to import, and cron never needs it

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
    )
    # Redrawn by hand: with a thread to do it, helper processes could not be forked.
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task(tr("Reading"), total=None)
        drawn_at = 0.0

        def report(activity: str, done: int, total: int) -> None:
            nonlocal drawn_at
            if not done or time.monotonic() - drawn_at >= _SECONDS_BETWEEN_REDRAWS:
                bar.update(task, description=harmless(activity), completed=done, total=total, refresh=True)
                drawn_at = time.monotonic()

        yield report
