"""A sentence in pieces that a page can style and a terminal can print."""

from typing import Literal, NamedTuple

from caduceus_report.model import Ref, one_line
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
