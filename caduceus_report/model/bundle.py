"""A snapshot together with its transcripts, prompts and binary files, which stay on disk until one is asked for."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeVar

import msgspec

from caduceus_report.errors import CaduceusError
from caduceus_report.model.home import Snapshot
from caduceus_report.model.sessions import Prompt, Transcript

Body = TypeVar("Body", Transcript, Prompt)


class Key(NamedTuple):
    profile: str
    id: str


class Stored(Protocol):
    """A handle to a binary file, or to the JSON of a transcript or prompt. A worker can be sent it, to read itself."""

    @property
    def digest(self) -> str:
        """The SHA-256 of what `read` gives."""

    @property
    def size(self) -> int: ...

    def read(self) -> bytes: ...


@dataclass
class Bundle:
    """A snapshot with its bodies.

    `binaries` are found by the `sha256` of a revision. Only a home and an archive give them.
    """

    snapshot: Snapshot
    transcripts: dict[Key, Stored] = field(default_factory=dict)
    prompts: dict[Key, Stored] = field(default_factory=dict)
    binaries: dict[str, Stored] = field(default_factory=dict)

    def with_profiles(self, names: Collection[str]) -> "Bundle":
        profiles = [profile for profile in self.snapshot.profiles if profile.name in names]
        return Bundle(
            msgspec.structs.replace(self.snapshot, profiles=profiles),
            {key: stored for key, stored in self.transcripts.items() if key.profile in names},
            {key: stored for key, stored in self.prompts.items() if key.profile in names},
            self.binaries,
        )


def load(stored: Stored, kind: type[Body]) -> Body:
    try:
        return msgspec.json.decode(stored.read(), type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise CaduceusError(f"a {kind.__name__.lower()} in the snapshot is damaged: {error}") from error
