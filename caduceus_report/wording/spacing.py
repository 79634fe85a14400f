"""The spaces where a value meets its Chinese sentence, which depend on the value and so cannot be translated."""

import re

_HAN = "[\u4e00-\u9fff]"
_WESTERN = "[A-Za-z0-9$#%≥]"
_NEEDS_SPACE = re.compile(f"{_HAN}{_WESTERN}|{_WESTERN}{_HAN}")
_OPENING, _CLOSING = tuple("“（"), tuple("”）。，：；")


def spaced(literal: str, before: str, after: str) -> str:
    """Fit a part of a sentence to the values around it.

    Han characters and Western ones stand a space apart, and full-width punctuation brings its own.
    """
    if before.endswith(_CLOSING) and re.match(f" {_HAN}", literal):
        literal = literal[1:]
    if after.startswith(_OPENING) and re.search(f"{_HAN} $", literal):
        literal = literal[:-1]
    if not literal:
        return _gap(before, after)
    return _gap(before, literal) + literal + _gap(literal, after)


def _gap(left: str, right: str) -> str:
    return " " if _NEEDS_SPACE.fullmatch(left[-1:] + right[:1]) else ""
