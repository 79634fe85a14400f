"""A tool call's arguments and result, and other stored JSON, as named pieces of text."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
from markupsafe import Markup

from caduceus_report.model import Outcome, ToolCall, one_line
from caduceus_report.render.markup import escaped

_DEEPEST = 3
_MOST_ITEMS = 20
_LONGEST_GIST = 110
_EXPLAINED = (Outcome.FAILED, Outcome.DENIED)
_TELLING_ARGUMENTS = ("command", "action", "name", "path", "file_path", "query", "pattern", "goal", "url")

Field = tuple[str, str]


def fields_of(text: str | None) -> list[Field]:
    """Flatten a JSON object into named texts. Anything else is one text, as it was stored."""
    if text and text.startswith("{"):
        with suppress(msgspec.DecodeError, RecursionError):
            return [field for name, value in msgspec.json.decode(text).items() for field in _flat(name, value, 1)]
    return [("", text)] if text else []


def _flat(name: str, value: Any, depth: int) -> Iterator[Field]:
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, dict) and 0 < len(value) <= _MOST_ITEMS and depth < _DEEPEST + 1:
        for key, item in value.items():
            yield from _flat(f"{name}.{key}", item, depth + 1)
    elif isinstance(value, list) and 0 < len(value) <= _MOST_ITEMS and isinstance(value[0], dict) and depth < _DEEPEST:
        for index, item in enumerate(value):
            yield from _flat(f"{name}[{index}]", item, depth + 1)
    else:
        yield name, msgspec.json.encode(value).decode()


def result_fields(call: ToolCall) -> list[Field]:
    fields = fields_of(call.result)
    return sorted(fields, key=lambda field: field[0] != "error") if call.outcome in _EXPLAINED else fields


def as_html(fields: list[Field]) -> Markup:
    """Write the inside of a `dl`. Most of a report's bytes pass through here, which is why no template does it."""
    return Markup("".join([f"<dt>{escaped(name)}</dt><dd>{escaped(text)}</dd>" for name, text in fields]))


def in_one_line(text: str) -> str:
    """Join those fields of a JSON object that say something."""
    fields = [(name, value) for name, value in fields_of(text) if value not in ("", "null", "[]", "{}")]
    return " · ".join(f"{name}: {value}" if name else value for name, value in fields)


def gist(arguments: list[Field]) -> str:
    """Pick enough of the arguments to tell one folded call from the next."""
    telling = [text for name, text in arguments if name.rpartition(".")[2] in _TELLING_ARGUMENTS]
    return one_line(" ".join(telling or [text for _, text in arguments[:1]]), _LONGEST_GIST)
