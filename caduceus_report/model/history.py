"""The revisions of one file, and the calls that left none."""

import hashlib
import re

from caduceus_report.model.base import Count, Model, Place, Time, Value, Word
from caduceus_report.model.sources import Cause


class Certainty(Word):
    """How a revision's text is known, from best to worst."""

    OBSERVED = "observed"
    CONFIRMED = "confirmed"
    REPLAYED = "replayed"
    UNKNOWN = "unknown"


class Actor(Word):
    AGENT = "agent"
    BACKGROUND_REVIEW = "background-review"
    CURATOR = "curator"
    HERMES = "hermes"
    USER = "user"
    UNKNOWN = "unknown"

    @property
    def is_the_agent(self) -> bool:
        """Whether it is the agent, in any of its roles."""
        return self in (Actor.AGENT, Actor.BACKGROUND_REVIEW, Actor.CURATOR)


class Action(Word):
    SHIPPED = "shipped"
    FIRST_SEEN = "first-seen"
    CREATED = "created"
    PATCHED = "patched"
    REWRITTEN = "rewritten"
    RESTORED = "restored"
    UPDATED = "updated"
    UNEXPLAINED = "unexplained"
    LINE_ENDINGS = "line-endings"
    MODE_CHANGED = "mode-changed"
    DELETED = "deleted"
    ARCHIVED = "archived"


class Tool(Word):
    SKILL_MANAGE = "skill_manage"
    WRITE_FILE = "write_file"
    PATCH = "patch"
    MEMORY = "memory"
    CRONJOB = "cronjob"


class Proof(Word):
    """Where a text was seen."""

    DISK = "disk"
    SHIPPED = "shipped-copy"
    LEDGER = "ledger"
    BACKUP = "backup"
    ARCHIVED_COPY = "archived-copy"
    CALL = "tool-call"
    SKILL_VIEW = "skill-view"
    READ_FILE = "read-file"
    INJECTION = "skill-message"
    MEMORY_RESULT = "memory-result"
    PROMPT = "system-prompt"
    SNAPSHOT = "snapshot"
    GIT = "git"
    CONFIG_BACKUP = "config-backup"
    SESSION = "session"


class Voice(Word):
    """Whose words a rationale is, and how near to the call they stand."""

    MESSAGE = "same-message"
    REASONING = "reasoning"
    EARLIER = "earlier-message"
    USER = "user-message"
    CURATOR = "curator-report"


class Rationale(Model):
    text: str
    voice: Voice


class HintKind(Word):
    AS_WRITTEN = "as-written"
    COUNTED_PATCHES = "counted-patches"
    COMMAND_NAMES_FILE = "command-names-file"
    SCRIPT_NAMES_FILE = "script-names-file"
    REVIEW_CHANGED_SKILL = "review-changed-skill"
    REVIEW_WROTE_MEMORY = "review-wrote-memory"
    CURATOR_CHANGED_SKILL = "curator-changed-skill"
    CURATOR_WROTE_MEMORY = "curator-wrote-memory"
    CURATOR_LISTS_CALL = "curator-lists-call"
    TREE_ROLLED_BACK = "tree-rolled-back"
    COUNTED_CREATION = "counted-creation"
    HASH_DIFFERS = "hash-differs"
    ORDER_UNKNOWN = "order-unknown"
    MAY_HOLD_LATER = "may-hold-later"
    REVIEW_WROTE_FILE = "review-wrote-file"
    CURATOR_WROTE_FILE = "curator-wrote-file"
    COMMAND_SETS_CONFIG = "command-sets-config"
    CURATOR_RAN = "curator-ran"
    CALL_WROTE_FILE = "call-wrote-file"
    NAME_HAS_DATE = "name-has-date"
    CALL_FAILED = "call-failed"
    COMMAND_APPROVED = "command-approved"


class Hint(Model):
    """Something that may explain a revision and proves nothing. Only one of format 1 can have a `text`."""

    kind: HintKind
    detail: str = ""
    at: Time | None = None
    place: Place | None = None
    count: Count = 0
    text: str = ""


class Fragment(Model):
    """What a call replaced, and with what."""

    old: str = ""
    new: str = ""


class Binary(Value, frozen=True):
    """Content that is not text. An archive may keep its bytes, under `sha256`."""

    sha256: str
    size: Count


class Revision(Model):
    """One state of a file. It came about at `at`, or, where `is_dated` is false, between `since` and `at`.

    `text` is null when it is lost, `binary` or gone; `text.encode(encoding)` gives the file's bytes unless `masked`.
    `executable` is null where no witness shows it. `commit` is the first commit that held this state.
    `place` is where the change was made, `seen_at` where its text first showed. `keys` name its records in the home.
    """

    action: Action
    certainty: Certainty
    text: str | None = None
    encoding: str = "utf-8"
    at: Time | None = None
    since: Time | None = None
    is_dated: bool = False
    modified_at: Time | None = None
    actor: Actor = Actor.UNKNOWN
    inferred: bool = False
    unattended: bool = False
    approved: bool = False
    tool: Tool | None = None
    place: Place | None = None
    rationale: Rationale | None = None
    proofs: list[Proof] = []
    seen_at: Place | None = None
    between_snapshots: bool = False
    hints: list[Hint] = []
    fragments: list[Fragment] = []
    absorbed_into: str = ""
    keys: list[str] = []
    masked: bool = False
    secret_changed: bool = False
    binary: Binary | None = None
    executable: bool | None = None
    commit: str = ""

    @property
    def state(self) -> str | Binary | None:
        return self.binary or self.text

    @property
    def is_gone(self) -> bool:
        return self.action in (Action.DELETED, Action.ARCHIVED)

    @property
    def is_change(self) -> bool:
        """Whether somebody changed the file here, as opposed to Hermes supplying it or our first meeting it."""
        return self.action not in (Action.SHIPPED, Action.FIRST_SEEN, Action.UPDATED, Action.LINE_ENDINGS)

    @property
    def moment(self) -> float | None:
        """The best single time for it."""
        return self.at if self.is_dated else self.modified_at or self.at

    @property
    def content(self) -> bytes | None:
        if self.text is None:
            return None
        try:
            return self.text.encode(self.encoding)
        except (LookupError, ValueError):
            return self.text.encode()

    @property
    def sha256(self) -> str | None:
        if self.binary:
            return self.binary.sha256
        return None if (content := self.content) is None else hashlib.sha256(content).hexdigest()


class Setback(Word):
    FAILED = "failed"
    SKIPPED = "skipped"
    ROLLED_BACK = "rolled-back"
    WAITING = "waiting"
    STAGED = "staged"
    CUT_SHORT = "cut-short"
    UNKNOWN = "unknown"


class Attempt(Model):
    """A call that left no revision. `staged` means that it no longer waits and no text shows it applied."""

    action: Action
    setback: Setback
    at: Time | None = None
    actor: Actor = Actor.AGENT
    place: Place | None = None
    error: str = ""
    rationale: Rationale | None = None
    fragments: list[Fragment] = []
    keys: list[str] = []


class Presence(Word):
    """What was on the disk. A `binary` file is known by its digest; a `withheld` one is only listed."""

    PRESENT = "present"
    ABSENT = "absent"
    UNREADABLE = "unreadable"
    BINARY = "binary"
    WITHHELD = "withheld"


class FileHistory(Model):
    """One file and its past.

    `path` is relative to the profile's home, or absolute outside it. Revisions are oldest first. The first `seam` of
    them lead up to the state that the earlier snapshot saw. Merging with it sets that back to 0.
    """

    path: str
    presence: Presence = Presence.PRESENT
    problem: Cause | None = None
    size: Count | None = None
    modified_at: Time | None = None
    revisions: list[Revision] = []
    attempts: list[Attempt] = []
    seam: Count = 0

    @property
    def last_known(self) -> Revision | None:
        return next((revision for revision in reversed(self.revisions) if revision.text is not None), None)

    @property
    def baseline(self) -> Revision | None:
        """The file as Hermes last supplied it."""
        supplied = (Action.SHIPPED, Action.UPDATED)
        return next((revision for revision in reversed(self.revisions) if revision.action in supplied), None)

    @property
    def last_text(self) -> str:
        return (revision.text or "") if (revision := self.last_known) else ""

    @property
    def changes(self) -> list[Revision]:
        return [revision for revision in self.revisions if revision.is_change]

    def note_masks(self, exact: "FileHistory") -> None:
        """Record what masking did to this history, given how it was before."""
        for index, (revision, original) in enumerate(zip(self.revisions, exact.revisions, strict=True)):
            revision.masked |= revision.text != original.text
            if index and original.text != exact.revisions[index - 1].text:
                revision.secret_changed |= revision.text == self.revisions[index - 1].text
            if revision.masked:
                self.size = None  # it would give a secret's length away


def revision_index(label: str) -> int | None:
    """Read a label as users type it: `3`, `#3` or `V0`."""
    return int(number[1]) if (number := re.fullmatch(r"[#Vv]?(\d{1,9})", label)) else None


def revision_label(index: int) -> str:
    return f"#{index}" if index else "V0"
