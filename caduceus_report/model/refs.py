"""What an event, a finding or a link points at."""

from dataclasses import dataclass
from typing import Literal

from caduceus_report.model.base import Place
from caduceus_report.model.work import Board, Task


@dataclass(frozen=True, slots=True)
class Ref:
    """Something in a report.

    `id` is a path for a file or a skill, `board/id` for a task, and a page and anchor for a view. `run` is the position
    of one of a job's runs.
    """

    kind: Literal["file", "skill", "session", "task", "job", "plugin", "view"]
    id: str
    revision: int | None = None
    message: int | None = None
    call: int | None = None
    run: int | None = None

    @classmethod
    def to(cls, place: Place) -> "Ref":
        return cls("session", place.session_id, message=place.message, call=place.call)


def task_key(board: Board, task: Task) -> str:
    return f"{board.slug}/{task.id}"
