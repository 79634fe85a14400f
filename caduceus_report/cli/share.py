"""The `share` command: a zip for a bug ticket."""

from pathlib import Path
from typing import Any

import click

from caduceus_report.cli import options
from caduceus_report.cli.terminal import exit_if_strict, out, progress_bar, size_in_words, warn_of
from caduceus_report.pipeline.homes import Home
from caduceus_report.pipeline.tickets import NOTHING_WANTED, Packed, share_ticket
from caduceus_report.wording.language import tr, trn
from caduceus_report.wording.words import joined

GITHUB_LIMIT = 25_000_000
_CHOICES = ("skills", "sessions", "tasks", "jobs", "scripts", "since", "everything")


@click.command()
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    default="ticket.zip",
    metavar="FILE",
    show_default=True,
    help="The zip to write.",
)
@click.option(
    "--skill", "skills", multiple=True, metavar="NAME", help="This skill, with its lineage and the reasons. Repeatable."
)
@click.option("--session", "sessions", multiple=True, metavar="ID", help="This session, with its messages. Repeatable.")
@click.option("--task", "tasks", multiple=True, metavar="ID", help="This task, with its runs and errors. Repeatable.")
@click.option(
    "--job", "jobs", multiple=True, metavar="ID", help="This cron job, by id or name, with its runs. Repeatable."
)
@click.option(
    "--script", "scripts", multiple=True, metavar="NAME", help="This script, or a plugin's or hook's file. Repeatable."
)
@click.option("--since", type=options.Date(), help="Whatever changed or ran since then: 2026-12-18, or 7d.")
@click.option("--all", "everything", is_flag=True, help="Every skill, session, task, job and plugin.")
@click.option("--transcripts", is_flag=True, help="Add the messages of those sessions, job output and worker logs.")
@click.option("--memory", is_flag=True, help="Add memory, and the tool calls that carry it.")
@click.option("--soul", is_flag=True, help="Add the soul, and the tool calls that carry it.")
@click.option("--system-prompts", is_flag=True, help="Add the system prompts of those sessions.")
@click.option("--note", default="", metavar="TEXT", help="Your own words, for the first page and the summary.")
@options.look
@options.from_snapshot
@options.home
def share(output: Path, home: Home, strict: bool, **choices: Any) -> None:
    """Make a zip with part of the report, for a bug ticket.

    It holds what you name and what explains it. Beyond secrets, it masks names, logins, chat ids, e-mail and IP
    addresses, phone, card and id numbers, and home folders. Masking can miss things: read it before you attach it.
    """
    if not any(map(choices.get, _CHOICES)):
        raise click.UsageError(NOTHING_WANTED)
    with progress_bar() as progress:
        packed = share_ticket(output, home, progress=progress, **choices)
    warn_of(packed.problems, packed.warnings)
    size = output.stat().st_size
    out(tr("Wrote {path} ({size})", path=output, size=size_in_words(size)))
    _print_contents(packed)
    for line in packed.missing:
        out(line)
    out(tr("Masking can miss things. Unzip it and read it before you attach it: index.html shows all that is inside."))
    if size > GITHUB_LIMIT:
        advice = tr(
            "GitHub takes no attachment over 25 MB; narrow it with --skill, --session or --since, or drop --transcripts"
        )
        warn_of([advice])
    exit_if_strict(strict, packed.problems)


def _print_contents(packed: Packed) -> None:
    inside, left_out = packed.inventory
    if count := packed.blanked_calls:
        left_out = [*left_out, trn("the content of {count} tool call", "the content of {count} tool calls", count)]
    masks = [f"{kind} {count:,}" for kind, count in sorted(packed.masks.items(), key=lambda item: (-item[1], item[0]))]
    out("  " + tr("Inside:   {things}", things=joined([*inside, "summary.md", "snapshot.json"])))
    out("  " + tr("Left out: {things}", things=joined([*left_out, tr("whatever was not asked for")])))
    out("  " + tr("Masked:   {things}", things=joined(masks) or tr("nothing was found to mask")))
