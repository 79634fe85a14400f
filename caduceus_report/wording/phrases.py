"""A sentence in pieces that a page can style and a terminal can print."""

from collections.abc import Mapping
from string import Formatter
from typing import Literal, NamedTuple

from caduceus_report.model import Ref, one_line
from caduceus_report.wording.language import fitted, tr, translations
from caduceus_report.wording.words import last_line

LONGEST_QUOTE = 90


class Piece(NamedTuple):
    text: str
    style: Literal["", "name", "code", "quote", "added", "removed"] = ""
    ref: Ref | None = None


Phrase = list[Piece]


def phrase(*parts: str | Piece | None) -> Phrase:
    pieces = (Piece(part) if isinstance(part, str) else part for part in parts if part)
    return [piece for piece in pieces if piece.text]


def quoted(error: str) -> Piece | None:
    """The line of an error that says most, which is its last."""
    return Piece(f" {one_line(last_line(error), LONGEST_QUOTE)}", "quote") if error.strip() else None


def composed(text: str, /, **values: str | Piece | Phrase | None) -> Phrase:
    """A whole sentence in the language in use, whose `{named}` values may be styled or linked."""
    return _filled(translations().gettext(text), values)


def composed_n(one: str, many: str, count: int, /, **values: str | Piece | Phrase | None) -> Phrase:
    """Like `composed`, in the form that suits `count`, which the sentence has as `{count}`."""
    return _filled(translations().ngettext(one, many, count), {"count": f"{count:,}", **values})


def _filled(sentence: str, values: Mapping[str, str | Piece | Phrase | None]) -> Phrase:
    pieces: Phrase = []
    for literal, name, _, _ in Formatter().parse(sentence):
        value = values[name] if name else None
        filling = phrase(*value) if isinstance(value, list) else phrase(value)
        before, after = pieces[-1].text if pieces else "", filling[0].text if filling else ""
        pieces += phrase(fitted(literal, before, after), *filling)
    return pieces


def text_of(said: Phrase) -> str:
    return "".join(piece.text for piece in said)


def paragraph(sentences: list[Phrase]) -> Phrase:
    """Join sentences with the space that the language puts between them."""
    space = tr("{sentence} {next_sentence}", sentence="", next_sentence="")
    said = [piece for sentence in sentences if sentence for piece in phrase(space, *sentence)]
    return said[1:] if space else said
