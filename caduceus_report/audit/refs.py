"""What an event or a finding points at, and a sentence in pieces that a page can style and a terminal can print."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from caduceus_report.audit.words import last_line
from caduceus_report.model import Board, Place, Task, one_line

LONGEST_QUOTE = 90


@dataclass(frozen=True, slots=True)
class Ref:
    """`id` is a path for a file or a skill, `board/id` for a task, and a page and anchor for a view."""

    kind: Literal["file", "skill", "session", "task", "job", "plugin", "view"]
    id: str
    revision: int | None = None
    message: int | None = None
    call: int | None = None

    @classmethod
    def to(cls, place: Place) -> "Ref":
        return cls("session", place.session_id, message=place.message, call=place.call)


def task_key(board: Board, task: Task) -> str:
    return f"{board.slug}/{task.id}"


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
