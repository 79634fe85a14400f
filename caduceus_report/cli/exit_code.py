"""`--exit-code`, as `diff` and `review` share it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import click

from caduceus_report.cli.terminal import say
from caduceus_report.errors import CaduceusError, plain_errors

_NEWS, _TROUBLE = 1, 2

exit_code_option = click.option(
    "--exit-code", is_flag=True, help="Exit with 0 if nothing is new, 1 if something is, 2 on trouble."
)


@dataclass
class News:
    is_there: bool = False


@contextmanager
def telling_news_by_status(is_wanted: bool) -> Iterator[News]:
    news = News()
    if not is_wanted:
        yield news
        return
    try:
        with plain_errors():
            yield news
    except CaduceusError as error:
        say(f"error: {error}")
        raise click.exceptions.Exit(_TROUBLE) from error
    except click.exceptions.Exit as error:  # from --strict
        raise click.exceptions.Exit(_TROUBLE) from error
    if news.is_there:
        raise click.exceptions.Exit(_NEWS)
