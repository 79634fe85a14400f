"""Parsing `.env` files, and the names of the keys in a profile's own."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dotenv.parser import parse_stream

from caduceus_report.fs.files import MEGABYTE
from caduceus_report.hermes.io.files import read_text
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.model import Cause, Item, Unit, Why

LARGEST_ENV = MEGABYTE
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,127}")
_CONVENTIONAL_NAME = re.compile(r"[A-Z0-9]*_[A-Z0-9_]*|[a-z0-9]*_[a-z0-9_]*|[A-Z]{1,12}")


class Assignment(NamedTuple):
    """One line of `.env`. `name` is None for a line that assigns nothing. `source` is the text as it stands."""

    name: str | None
    value: str
    line: int
    source: str


def assignments(text: str) -> Iterator[Assignment]:
    for binding in parse_stream(io.StringIO(text.replace("\0", ""))):
        name, value = binding.key or "", binding.value or ""
        source = binding.original.string  # it starts with any blank lines before the binding
        line = binding.original.line + source[: len(source) - len(source.lstrip())].count("\n")
        # A line of an unquoted private key parses as a name with no value. It must not pass for one.
        is_name = _NAME.fullmatch(name) and (value.strip("=") or _CONVENTIONAL_NAME.fullmatch(name))
        if source.strip():
            yield Assignment(name if is_name else None, value, line, source.strip())


def read_env_keys(home: Path, log: SourceLog) -> dict[str, bool] | None:
    """Each key, and whether it has a value. None where the file cannot be read."""
    keys = {}
    with log.whole():
        for name, value, line, source in assignments(read_text(home / ".env", log, guard=None, limit=LARGEST_ENV)):
            if name:
                keys[name] = bool(value.strip())
            elif not source.startswith("#"):
                log.warn(Item("", Unit.LINE, str(line)), Cause(Why.NOT_AN_ASSIGNMENT))
        log.found(count=len(keys))
    return None if log.is_lost else dict(sorted(keys.items()))
