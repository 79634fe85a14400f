"""`--lang`, which every command takes."""

import copy
import functools
from typing import Any

import click

from caduceus_report.errors import CaduceusError
from caduceus_report.wording.language import ENGLISH, language_named, speaking, users_language

_FOR_PROGRAMS = {"--json", "--csv"}


class _Language(click.ParamType):  # type: ignore[type-arg]
    name = "en|zh"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        try:
            return language_named(str(value))
        except CaduceusError as error:
            self.fail(str(error), param, ctx)


def with_language(command: click.Command, follows_locale: bool) -> click.Command:
    """The command with `--lang`. What it prints for programs is the same in every language."""
    run = command.callback
    assert run is not None
    formats = [param.name for param in command.params if _FOR_PROGRAMS.intersection(param.opts)]

    @functools.wraps(run)
    def speak(lang: str | None, **values: Any) -> Any:
        is_for_programs = any(values[name] for name in formats if name)
        chosen = lang or (users_language() if follows_locale else ENGLISH)
        with speaking(ENGLISH if is_for_programs else chosen):
            return run(**values)

    default = "that of your locale, else en" if follows_locale else "en"
    option = click.Option(["--lang"], type=_Language(), help=f"English or Simplified Chinese. [default: {default}]")
    speaking_command = copy.copy(command)
    speaking_command.callback, speaking_command.params = speak, [*command.params, option]
    return speaking_command
