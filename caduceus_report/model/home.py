"""A whole home at one moment, without the transcripts."""

from collections.abc import Iterator
from typing import NamedTuple

from caduceus_report.model.base import Count, Model, Place, Time, Word
from caduceus_report.model.extensions import Hook, McpServer, Plugin
from caduceus_report.model.history import Actor, FileHistory, Fragment
from caduceus_report.model.sessions import Personal, Session, Storage
from caduceus_report.model.skills import Skill
from caduceus_report.model.sources import Source, SourceKind, SourceState, Topic
from caduceus_report.model.text import plain
from caduceus_report.model.work import Board, Job

FORMAT = 2
ENTRY_SEPARATOR = "\n§\n"


class Memory(Model):
    """A memory file.

    `target` is `memory` or `user`, or the name of another file in `memories/`. `used` is measured unmasked.
    """

    target: str
    file: FileHistory
    used: Count | None = None
    limit: Count | None = None

    @property
    def share_used(self) -> float | None:
        return self.used / self.limit if self.used is not None and self.limit else None


def split_entries(text: str) -> list[str]:
    """A memory file's entries, as Hermes loads them."""
    return list(dict.fromkeys(filter(None, map(str.strip, plain(text).split(ENTRY_SEPARATOR)))))


def gained_and_lost(old: str | None, new: str | None) -> tuple[list[str], list[str]]:
    """Compare the entries in two texts of a memory file."""
    before, after = split_entries(old or ""), split_entries(new or "")
    return [entry for entry in after if entry not in before], [entry for entry in before if entry not in after]


class StockSoul(Word):
    DEFAULT = "default"
    INSTALLER = "installer"
    SHORT_INSTALLER = "short-installer"
    DEFAULT_2026_08 = "default-2026-08"
    WINDOWS_DEFAULT_2026_08 = "windows-default-2026-08"


class Soul(Model):
    """SOUL.md. `stock` names the stock text that the file equals, if any."""

    file: FileHistory
    stock: StockSoul | None = None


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


class FileKind(Word):
    SKILL = "skill"
    SOUL = "soul"
    MEMORY = "memory"
    SCRIPT = "script"
    PLUGIN = "plugin"
    HOOK = "hook"
    JOB = "job"
    SETTINGS = "settings"

    @property
    def topic(self) -> Topic:
        """The topic of the sources that tell of such a file."""
        return _TOPICS.get(self, Topic.SETTINGS)

    @property
    def is_code(self) -> bool:
        return self in (FileKind.SCRIPT, FileKind.PLUGIN, FileKind.HOOK)

    @property
    def is_definition(self) -> bool:
        """Whether its text is an excerpt of our making, and so no file's own."""
        return self in (FileKind.JOB, FileKind.SETTINGS)


_TOPICS = {
    FileKind.SKILL: Topic.SKILLS,
    FileKind.SOUL: Topic.SOUL,
    FileKind.MEMORY: Topic.MEMORY,
    FileKind.SCRIPT: Topic.JOBS,
    FileKind.JOB: Topic.JOBS,
    FileKind.PLUGIN: Topic.PLUGINS,
    FileKind.HOOK: Topic.PLUGINS,
}


class SetupFile(Model):
    """Code that runs, or a definition, with its history. `owner` is a plugin's key, a hook's folder or a job's id.

    A job's definition and the audited settings are held as a text of `name: value` lines, which is no file's own.
    """

    kind: FileKind
    file: FileHistory
    owner: str = ""
    title: str = ""


class TrackedFile(NamedTuple):
    """Anything that has a history, with what it belongs to."""

    file: FileHistory
    kind: FileKind
    skill: Skill | None = None
    setup: SetupFile | None = None

    @property
    def name(self) -> str:
        """What users call it."""
        if skill := self.skill:
            return f"{skill.folder_name}/{skill.relative(self.file)}" if self.is_supporting else skill.folder_name
        if self.setup:
            return self.setup.title or self.file.path
        return self.file.path.rpartition("/")[2]

    @property
    def is_supporting(self) -> bool:
        return self.skill is not None and self.file is not self.skill.main


class Component(Word):
    HERMES = "hermes"
    DATABASE_SCHEMA = "database-schema"
    CONFIG = "config"


class Profile(Model):
    """One profile of a home.

    `known_as` lists other paths that its records give it; `identities` are chat ids, user ids and display names.
    `read_at` is older than the snapshot for a profile that only the archive still has.
    """

    name: str
    path: str
    read_at: Time
    known_as: list[str] = []
    versions: dict[Component, str] = {}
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
    setup: list[SetupFile] = []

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

    @property
    def is_of_format_1(self) -> bool:
        """Whether it was last read by a release that looked at neither git, nor code, nor definitions."""
        return not self.setup and all(source.kind is not SourceKind.SCRIPTS for source in self.sources)

    def can_be_trusted_on(self, topic: Topic) -> bool:
        """Whether something that is missing from this topic was really not there."""
        return not any(source.is_faulty for source in self.sources if source.topic is topic)

    def files(self) -> Iterator[TrackedFile]:
        for skill in self.skills:
            yield from (TrackedFile(file, FileKind.SKILL, skill) for file in skill.files)
        if self.soul:
            yield TrackedFile(self.soul.file, FileKind.SOUL)
        yield from (TrackedFile(memory.file, FileKind.MEMORY) for memory in self.memories)
        yield from (TrackedFile(part.file, part.kind, setup=part) for part in self.setup)


class ChoiceKind(Word):
    SKILL = "skill"
    SESSION = "session"
    TASK = "task"
    JOB = "job"
    SCRIPT = "script"
    SINCE = "since"
    EVERYTHING = "everything"


class Choice(Model):
    """One thing that a ticket was asked to hold: by `name`, or whatever happened from `at` on."""

    kind: ChoiceKind
    name: str = ""
    at: Time | None = None


class Ticket(Model):
    """Marks a snapshot as a cut made by `share`. `note` is the reporter's own words."""

    asked_for: list[Choice] = []
    holds: list[Personal] = []
    transcripts: bool = False
    note: str = ""


class Forgotten(Model):
    """What the owner has told the archive to forget: messages and outputs from `before`, and whole `sessions`."""

    before: Time | None = None
    sessions: list[str] = []


class Snapshot(Model):
    """A home at one moment.

    `timezone` is that of the machine that took it. Boards and `sources` belong to the root of the home. `archive`,
    `package` (a zip or tar that was read as the home) and `baseline` are the options' absolute paths. `masked_by` is a
    digest of the masking rules, if they have been run over all its text with the names in its `env_keys`; the next
    snapshot then need not run them again on what is unchanged.
    """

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
    archive: str = ""
    package: str = ""
    baseline: str = ""
    forgotten: Forgotten | None = None
    masked_by: str = ""

    @property
    def profiles_read(self) -> list[Profile]:
        """The profiles, without those that were only taken over from the archive."""
        return [profile for profile in self.profiles if profile.read_at == self.taken_at and not profile.is_removed]

    def profile(self, name: str) -> Profile | None:
        return next((profile for profile in self.profiles if profile.name == name), None)
