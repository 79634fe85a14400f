"""Evidence as a transcript gives it: about a name or a path that is yet to be tied to a file."""

from dataclasses import dataclass, field
from typing import NamedTuple

from caduceus_report.lineage.evidence import Change, Clue, Witness
from caduceus_report.model import SKILL_FILE, Attempt, Use

Fact = Witness | Change | Attempt | Clue | Use
Facts = dict[str, list[Fact]]  # by a path in the home

THIS_HOME = "$HERMES_HOME"
SOUL_PATH = "SOUL.md"
MEMORY_PATHS = {"memory": "memories/MEMORY.md", "user": "memories/USER.md"}


class SkillAddress(NamedTuple):
    """A skill's file, as a record names it.

    `folder` is given where the record names it: absolute, or relative to `skills/`.
    """

    name: str
    file: str = SKILL_FILE
    folder: str = ""


class Note(NamedTuple):
    """An address that is a string is a path, as somebody typed it."""

    address: SkillAddress | str
    fact: Fact

    @property
    def at(self) -> float:
        return self.fact.at or 0


@dataclass
class TextPool:
    """Thousands of views of one text share one string."""

    _texts: dict[str, str] = field(default_factory=dict)

    def __call__(self, text: str) -> str:
        return self._texts.setdefault(text, text)


def in_home(path: str) -> str:
    return f"{THIS_HOME}/{path}"
