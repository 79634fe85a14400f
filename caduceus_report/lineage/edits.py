"""What a change did to a text, as something that can be replayed and, where that is possible, undone."""

import hashlib
from dataclasses import dataclass
from enum import Enum

from caduceus_report.model import Binary, Fragment


class Gone(Enum):
    GONE = "gone"


GONE = Gone.GONE
State = str | Binary | Gone | None  # None: not known


@dataclass(frozen=True)
class Replayed:
    """One result of an edit.

    `erases` says that the edit would give this result from other texts too, so it vouches for none before it.
    """

    state: str | Gone
    erases: bool = False


class Edit:
    """What a change did to the text. The defaults are those of an edit about which nothing is known."""

    @property
    def needs_base(self) -> bool:
        return True

    @property
    def is_replayable(self) -> bool:
        return True

    @property
    def is_altered(self) -> bool:
        """Whether Hermes may have masked the record of it."""
        return False

    def apply(self, base: State) -> list[Replayed]:
        """Every state that it may have led to, the likeliest first."""
        return []

    def undo(self, text: str) -> str | None:
        """A text from which it leads to `text`."""
        return None

    def explains(self, text: str) -> bool:
        """Whether `text` may be its result, whatever came before."""
        return True

    def fragments(self) -> list[Fragment]:
        return []


@dataclass(frozen=True)
class Opaque(Edit):
    """A change whose content is lost, except perhaps for the hash of its result."""

    sha256: str | None = None

    @property
    def is_replayable(self) -> bool:
        return False

    def explains(self, text: str) -> bool:
        return self.sha256 in (None, hashlib.sha256(text.encode()).hexdigest())


@dataclass(frozen=True)
class Write(Edit):
    """The whole new text, or a removal. `is_approximate` says that the record leaves part of it open."""

    state: str | Gone
    is_approximate: bool = False

    @property
    def is_altered(self) -> bool:
        return self.is_approximate

    @property
    def needs_base(self) -> bool:
        return False

    def apply(self, base: State) -> list[Replayed]:
        return [Replayed(self.state, erases=True)]

    def fragments(self) -> list[Fragment]:
        return [Fragment(new=self.state)] if isinstance(self.state, str) else []
