"""The commands as one program, with its errors as messages and exit statuses."""

import importlib

import click

from caduceus_report.cli.language import with_language
from caduceus_report.cli.terminal import prepare_streams, say
from caduceus_report.errors import CaduceusError, plain_errors
from caduceus_report.version import __version__

_MODULES = {
    "build": "reports",
    "review": "review",
    "restore": "restore",
    "log": "history",
    "show": "history",
    "actions": "actions",
    "usage": "usage",
    "snapshot": "reports",
    "render": "reports",
    "diff": "diff",
    "prune": "prune",
    "share": "share",
}


class _Commands(click.Group):
    """A command's module is imported only when it is called, so that `log` does not wait for the renderer."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(importlib.import_module(f"{__package__}.{_MODULES[cmd_name]}"), cmd_name)
        return with_language(command, follows_locale=cmd_name != "share")  # a ticket is for other people


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="caduceus-report")
def cli() -> None:
    """See what Hermes Agent changed about itself, who changed it and why, and get the old text back.

    It only reads the home, and nothing leaves this machine.

    \b
    caduceus-report build --open           your own home
    caduceus-report build --demo --open    an invented one
    """


def run(arguments: list[str] | None) -> int:
    prepare_streams()
    try:
        with plain_errors():
            return cli.main(arguments, "caduceus-report", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "caduceus-report"
        say(f"error: {error.format_message().rstrip('.')}. See `{command} --help`.")
        return error.exit_code
    except CaduceusError as error:
        say(f"error: {error}")
        return 1
    except click.Abort:
        raise KeyboardInterrupt from None
