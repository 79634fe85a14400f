"""The command line: arguments, progress, messages and exit status."""

import gc
import signal
import sys
from contextlib import suppress

import click

from caduceus_report.cli import archives, history, reports, share
from caduceus_report.cli.terminal import prepare_streams, say
from caduceus_report.errors import CaduceusError
from caduceus_report.pipeline.results import plain_errors
from caduceus_report.version import __version__

INTERRUPTED = 130


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_InOrder, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="caduceus-report")
def cli() -> None:
    """See what Hermes Agent changed about itself, who changed it and why, and get the old text back.

    It only reads the home, and nothing leaves this machine.

    \b
    caduceus-report build --open           your own home
    caduceus-report build --demo --open    an invented one
    """


for _command in (
    reports.build,
    reports.snapshot,
    reports.render,
    history.log,
    history.show,
    archives.diff,
    archives.prune,
    share.share,
):
    cli.add_command(_command)


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(50_000)  # we make many objects and few cycles
    prepare_streams()
    for name in ("SIGTERM", "SIGHUP"):  # end as on Ctrl-C, so that private copies are removed
        with suppress(AttributeError, ValueError):
            if signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
                signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        with plain_errors():
            sys.exit(cli.main(arguments, "caduceus-report", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "caduceus-report"
        say(f"error: {error.format_message().rstrip('.')}. See `{command} --help`.")
        sys.exit(error.exit_code)
    except CaduceusError as error:
        say(f"error: {error}")
        sys.exit(1)
    except click.Abort:
        say("interrupted")
        sys.exit(INTERRUPTED)
