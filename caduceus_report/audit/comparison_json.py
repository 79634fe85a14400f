"""What changed between two snapshots. These classes are the JSON that `diff --json` prints."""

from typing import Literal

from msgspec import Struct

ChangeKind = Literal["added", "changed", "gone"]


class NewRevision(Struct):
    """A revision that is new in the later snapshot. It came about at `at`, or between `since` and `at`."""

    label: str
    summary: str
    actor: str
    at: float | None
    since: float | None
    session_id: str | None
    rationale: str | None
    flags: list[dict[str, object]]


class FileChange(Struct):
    """How one file differs.

    `diff` holds the hunks of a unified diff. It is empty for a binary file, and where only a secret changed. `title` is
    a job's name.
    """

    path: str
    kind: ChangeKind
    added: int
    removed: int
    diff: str
    causes: list[NewRevision]
    title: str = ""


class SkillChange(Struct):
    path: str
    name: str
    kind: ChangeKind
    status: str
    files: list[FileChange]
    moved_from: str | None = None


class MemoryChange(Struct):
    """The entries that a memory file gained and lost. Both lists are empty where only a masked secret changed."""

    path: str
    gained: list[str]
    lost: list[str]


class SetupChange(Struct):
    subject: str
    name: str
    kind: ChangeKind
    old: str | None
    new: str | None


class Failure(Struct):
    subject: Literal["job", "task"]
    id: str
    name: str
    outcome: str
    at: float | None
    error: str


class NewFinding(Struct):
    rule: str
    text: str


class ProfileChanges(Struct):
    """How one profile differs. `files` are scripts, plugin and hook code, job definitions and the settings."""

    name: str
    kind: ChangeKind
    skills: list[SkillChange] = []
    memory: list[MemoryChange] = []
    soul: FileChange | None = None
    files: list[FileChange] = []
    setup: list[SetupChange] = []
    failures: list[Failure] = []
    findings: list[NewFinding] = []
    new_sessions: int = 0
    new_tokens: int = 0

    @property
    def is_news(self) -> bool:
        """Whether more than sessions and tokens is new."""
        parts = (self.skills, self.memory, self.soul, self.files, self.setup, self.failures, self.findings)
        return self.kind != "changed" or any(parts)


class Changes(Struct):
    old_taken_at: float
    new_taken_at: float
    timezone: str
    changed: bool
    profiles: list[ProfileChanges]
