"""`share`."""

from pathlib import Path
from typing import Any

import click

from caduceus_report.cli import options
from caduceus_report.cli.terminal import exit_if_strict, out, progress_bar, say, size_in_words, warn_of
from caduceus_report.pipeline.homes import Home
from caduceus_report.pipeline.tickets import NOTHING_WANTED, Packed, share_ticket
from caduceus_report.wording.counts import counted

GITHUB_LIMIT = 25_000_000
_CHOICES = ("skills", "sessions", "tasks", "jobs", "since", "everything")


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
@click.option("--since", type=options.Moment(), help="Whatever changed or ran since then: 2026-12-18, or 7d.")
@click.option("--all", "everything", is_flag=True, help="Every skill, session, task, job and plugin.")
@click.option("--transcripts", is_flag=True, help="Add the messages of those sessions, job output and worker logs.")
@click.option("--memory", is_flag=True, help="Add memory, and the tool calls that carry it.")
@click.option("--soul", is_flag=True, help="Add the soul, and the tool calls that carry it.")
@click.option("--system-prompts", is_flag=True, help="Add the system prompts of those sessions.")
@click.option("--from", "snapshot", metavar="SNAPSHOT", help="Read a saved snapshot in place of the home.")
@options.look
@options.home
def share(output: Path, home: Home, strict: bool, **choices: Any) -> None:
    """Make a zip with part of the report, for a bug ticket.

    It holds what you name and what explains it. Beyond secrets, it masks e-mail addresses, chat ids, names and home
    folders. Masking can miss things: read it before you attach it.
    """
    if not any(map(choices.get, _CHOICES)):
        raise click.UsageError(NOTHING_WANTED)
    if choices["snapshot"] and (home.path or home.demo):
        raise click.UsageError("--from reads a snapshot, so it cannot go with --home or --demo")
    with progress_bar() as progress:
        packed = share_ticket(output, home, progress=progress, **choices)
    warn_of(packed.problems, packed.warnings)
    size = output.stat().st_size
    out(f"Wrote {output} ({size_in_words(size)})")
    _print_contents(packed)
    out("Masking can miss things. Unzip it and read it before you attach it: index.html shows all that is inside.")
    if size > GITHUB_LIMIT:
        advice = "narrow it with --skill, --session or --since, or drop --transcripts"
        say(f"warning: GitHub takes no attachment over 25 MB; {advice}")
    exit_if_strict(strict, packed.problems)


def _print_contents(packed: Packed) -> None:
    inside, left_out = packed.inventory
    if packed.blanked_calls:
        left_out = [*left_out, f"the content of {counted(packed.blanked_calls, 'tool call')}"]
    masks = [f"{kind} {count:,}" for kind, count in sorted(packed.masks.items(), key=lambda item: (-item[1], item[0]))]
    out(f"  Inside:   {', '.join([*inside, 'summary.md', 'snapshot.json'])}")
    out(f"  Left out: {', '.join([*left_out, 'whatever was not asked for'])}")
    out(f"  Masked:   {', '.join(masks) or 'nothing was found to mask'}")
