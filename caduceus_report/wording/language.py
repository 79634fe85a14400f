"""The language in use, and the one way for a sentence to reach it."""

import gettext
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

ENGLISH = "en"
_language: ContextVar[str] = ContextVar("language", default=ENGLISH)


def language() -> str:
    return _language.get()


@contextmanager
def speaking(name: str) -> Iterator[None]:
    token = _language.set(name)
    try:
        yield
    finally:
        _language.reset(token)


def translations() -> gettext.NullTranslations:
    return gettext.NullTranslations()


def message(text: str) -> str:
    """Mark a sentence in a table for translation. It is translated when it is said."""
    return text


def tr(text: str, /, **values: object) -> str:
    """A whole sentence in the language in use, with its `{named}` values filled in."""
    return translations().gettext(text).format_map(values) if text else ""


def trn(one: str, many: str, count: int, /, **values: object) -> str:
    """Like `tr`, in the form that suits `count`, which the sentence has as `{count}`."""
    return translations().ngettext(one, many, count).format(count=f"{count:,}", **values)
