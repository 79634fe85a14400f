"""Text in the model: the one way to reach all of it, so that no field escapes masking, and its plain forms."""

from collections.abc import Callable
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import astuple

from caduceus_report.model.base import Word

T = TypeVar("T")


def map_text(value: T, change: Callable[[str], str]) -> T:
    """A copy with `change` applied to every string, keys included. Words that this release knows stay as they are."""

    def visit(item: Any) -> Any:
        kind = type(item)
        if kind is str:
            return change(item) if item else item
        if kind is list:
            return [visit(element) for element in item]
        if kind is dict:
            return {visit(key): visit(element) for key, element in item.items()}
        if isinstance(item, Struct):
            return kind(*[visit(element) if element else element for element in astuple(item)])
        if isinstance(item, Word) and not item.is_known:
            return kind(change(item.value))
        return item

    mapped: T = visit(value)
    return mapped


def all_text(value: object) -> list[str]:
    """Every string that `map_text` would visit, in no particular order."""
    found: list[str] = []
    waiting: list[Any] = [value]
    while waiting:
        item = waiting.pop()
        kind = type(item)
        if kind is str:
            found.append(item)
        elif kind is list:
            waiting += item
        elif kind is dict:
            waiting += [*item, *item.values()]
        elif isinstance(item, Struct):
            waiting += filter(None, astuple(item))
        elif isinstance(item, Word) and not item.is_known:
            found.append(item.value)
    return found


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def one_line(text: str, limit: int) -> str:
    return shorten(" ".join(text[: limit * 8].split()), limit)


def plain(text: str) -> str:
    """Give a text without a byte order mark, and with Unix line endings."""
    return universal_newlines(text.removeprefix("\ufeff"))


def universal_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
