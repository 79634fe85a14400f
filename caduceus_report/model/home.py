"""A whole home at one moment, without the transcripts."""

from collections.abc import Iterator
from enum import StrEnum

from caduceus_report.model.base import Count, Model, Place, Time
from caduceus_report.model.extensions import Hook, McpServer, Plugin
from caduceus_report.model.history import Actor, FileHistory, Fragment
from caduceus_report.model.sessions import Personal, Session, Storage
from caduceus_report.model.skills import Skill
from caduceus_report.model.work import Board, Job

FORMAT = 1
ENTRY_SEPARATOR = "\n§\n"


class SourceState(StrEnum):
    READ = "read"
    PARTIAL = "partial"
    UNREADABLE = "unreadable"
    ABSENT = "absent"


class Topic(StrEnum):
    """What a source tells about. `history` is evidence for lineage that no view shows by itself."""

    SESSIONS = "sessions"
    SKILLS = "skills"
    HISTORY = "history"
    MEMORY = "memory"
    SOUL = "soul"
    TASKS = "tasks"
    JOBS = "jobs"
    PLUGINS = "plugins"
    SETTINGS = "settings"


class Problem(Model):
    item: str
    cause: str


class Source(Model):
    """`problems` lists the first of `problem_count` things that were lost; `warnings` cost nothing."""

    name: str
    path: str
    topic: Topic
    state: SourceState
    count: Count = 0
    first_at: Time | None = None
    last_at: Time | None = None
    problems: list[Problem] = []
    problem_count: Count = 0
    warnings: list[Problem] = []

    @property
    def is_faulty(self) -> bool:
        return self.state in (SourceState.PARTIAL, SourceState.UNREADABLE)


class Memory(Model):
    """`target` is `memory` or `user`, or the name of another file in `memories/`. `used` is measured unmasked."""

    target: str
    file: FileHistory
    used: Count | None = None
    limit: Count | None = None

    @property
    def share_used(self) -> float | None:
        return self.used / self.limit if self.used is not None and self.limit else None


def split_entries(text: str) -> list[str]:
    """A memory file's entries, as Hermes loads them."""
    plain = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return list(dict.fromkeys(filter(None, map(str.strip, plain.split(ENTRY_SEPARATOR)))))


class Soul(Model):
    """`stock` names the stock text that the file equals, if any."""

    file: FileHistory
    stock: str = ""


class PendingWrite(Model):
    """A change to a skill or to memory that waits for approval."""

    id: str
    subsystem: str
    target: str = ""
    summary: str = ""
    actor: Actor = Actor.AGENT
    at: Time | None = None
    fragments: list[Fragment] = []


class Exposure(Model):
    """A secret of this kind stood in a file, or in a session."""

    kind: str
    path: str = ""
    place: Place | None = None
    at: Time | None = None


class Profile(Model):
    """`known_as` lists other paths that its records give it; `identities` are chat ids, user ids and display names.

    `read_at` is older than the snapshot for a profile that only the archive still has.
    """

    name: str
    path: str
    read_at: Time
    known_as: list[str] = []
    versions: dict[str, str] = {}
    settings: dict[str, str] = {}
    env_keys: dict[str, bool] = {}
    identities: list[str] = []
    soul: Soul | None = None
    memories: list[Memory] = []
    skills: list[Skill] = []
    pending: list[PendingWrite] = []
    sessions: list[Session] = []
    jobs: list[Job] = []
    plugins: list[Plugin] = []
    mcp_servers: list[McpServer] = []
    hooks: list[Hook] = []
    exposures: list[Exposure] = []
    sources: list[Source] = []

    @property
    def live_sessions(self) -> list[Session]:
        return [session for session in self.sessions if session.stored_in is not Storage.ARCHIVE]

    @property
    def soul_file(self) -> FileHistory | None:
        return self.soul.file if self.soul else None

    @property
    def is_removed(self) -> bool:
        """Whether only the archive still has it, which it marks by leaving it a single, absent source."""
        return [source.state for source in self.sources] == [SourceState.ABSENT]

    def can_be_trusted_on(self, topic: Topic) -> bool:
        """Whether something that is missing from this topic was really not there."""
        return not any(source.is_faulty for source in self.sources if source.topic is topic)

    def files(self) -> Iterator[FileHistory]:
        """Every tracked file."""
        for skill in self.skills:
            yield from skill.files
        yield from self.soul_and_memory()

    def soul_and_memory(self) -> Iterator[FileHistory]:
        """The soul and the memory files."""
        if self.soul:
            yield self.soul.file
        for memory in self.memories:
            yield memory.file


class Ticket(Model):
    """Marks a snapshot as a cut made by `share`."""

    asked_for: list[str] = []
    holds: list[Personal] = []
    transcripts: bool = False


class Snapshot(Model):
    """`timezone` is that of the machine that took it. Boards and `sources` belong to the root of the home."""

    format: Count
    generator: str
    taken_at: Time
    timezone: str
    home: str
    system: str = ""
    is_demo: bool = False
    transcripts_since: Time | None = None
    ticket: Ticket | None = None
    profiles: list[Profile] = []
    boards: list[Board] = []
    sources: list[Source] = []

    @property
    def profiles_read(self) -> list[Profile]:
        """Without those that were only taken over from the archive."""
        return [profile for profile in self.profiles if profile.read_at == self.taken_at and not profile.is_removed]

    def profile(self, name: str) -> Profile | None:
        return next((profile for profile in self.profiles if profile.name == name), None)
