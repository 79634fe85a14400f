"""The language in use, and the one way for a sentence to reach it."""

import gettext
import io
import locale
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.resources import files
from string import Formatter

from caduceus_report.errors import CaduceusError
from caduceus_report.wording.spacing import spaced

ENGLISH, CHINESE = "en", "zh_CN"
_SPELLINGS = {
    ENGLISH: re.compile(r"(?:en|english|c|posix)(?:[-_.@].*)?", re.IGNORECASE),
    CHINESE: re.compile(r"zh(?:[-_](?:cn|sg|hans)(?:[-_].*)?)?(?:[.@].*)?|chinese \(simplified\).*", re.IGNORECASE),
}
_LOCALE_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
_language: ContextVar[str] = ContextVar("language", default=ENGLISH)


def language() -> str:
    return _language.get()


def language_named(name: str) -> str:
    """The language that a tag or a locale such as `zh-CN` or `en_GB.UTF-8` names."""
    if found := _spelled(name):
        return found
    raise CaduceusError(f"there is no language '{name}'; there are en and zh (Simplified Chinese)")


def users_language() -> str:
    """The first that we have of the languages which the user's locale asks for, else English."""
    wishes = next(filter(None, map(os.environ.get, _LOCALE_VARIABLES)), None) or locale.getlocale()[0] or ""
    return next(filter(None, map(_spelled, wishes.split(":"))), ENGLISH)


def _spelled(name: str) -> str | None:
    return next((found for found, spelling in _SPELLINGS.items() if spelling.fullmatch(name)), None)


@contextmanager
def speaking(name: str | None) -> Iterator[None]:
    """Say everything in this language for a while. None leaves it as it is."""
    token = _language.set(language() if name is None else language_named(name))
    try:
        yield
    finally:
        _language.reset(token)


def translations() -> gettext.NullTranslations:
    return _catalogue(language())


@cache
def _catalogue(name: str) -> gettext.NullTranslations:
    """Compiled when it is first used, so that the `.po` file is the only copy and cannot be out of date."""
    if name == ENGLISH:
        return gettext.NullTranslations()
    from babel.messages import mofile, pofile

    compiled = io.BytesIO()
    with (files(__package__) / "locales" / f"{name}.po").open("rb") as source:
        mofile.write_mo(compiled, pofile.read_po(source))
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))


def message(text: str) -> str:
    """Mark a sentence in a table for translation. It is translated when it is said."""
    return text


def tr(text: str, /, **values: object) -> str:
    """A whole sentence in the language in use, with its `{named}` values filled in."""
    return _filled(translations().gettext(text), values) if text else ""


def trn(one: str, many: str, count: int, /, **values: object) -> str:
    """Like `tr`, in the form that suits `count`, which the sentence has as `{count}`."""
    return _filled(translations().ngettext(one, many, count), {"count": f"{count:,}", **values})


def _filled(sentence: str, values: Mapping[str, object]) -> str:
    if not values or language() == ENGLISH:
        return sentence.format_map(values)
    said, value = "", ""
    for literal, name, form, _ in Formatter().parse(sentence):
        before, value = value, format(values[name], form or "") if name else ""
        said += fitted(literal, before, value) + value
    return said


def fitted(literal: str, before: str, after: str) -> str:
    """A part of a sentence, with the spaces that the language in use wants between it and the values around it."""
    return spaced(literal, before, after) if language() == CHINESE else literal
