"""Conversations: a summary of each, and apart from it the bulky transcript and system prompt."""

from collections.abc import Iterable
from dataclasses import dataclass

import msgspec

from caduceus_report.model.base import Count, Dollars, Model, Time, Word


class Tokens(Model):
    """Counts of tokens. `reasoning` is a part of `output`; `input` excludes what came from the cache."""

    input: Count = 0
    output: Count = 0
    cache_read: Count = 0
    cache_write: Count = 0
    reasoning: Count = 0

    @property
    def total(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write

    @classmethod
    def sum(cls, parts: Iterable["Tokens"]) -> "Tokens":
        return cls(*map(sum, zip(*map(msgspec.structs.astuple, parts), strict=True)))


class Pricing(Word):
    ACTUAL = "actual"
    ESTIMATED = "estimated"
    INCLUDED = "included"
    PARTIAL = "partial"
    UNKNOWN = "unknown"


class ModelUsage(Model):
    """What one model spent in a session. `purpose` is empty for the conversation itself."""

    model: str
    tokens: Tokens
    purpose: str = ""
    cost: Dollars | None = None


class ToolUse(Model):
    first_message: Count
    calls: Count = 0
    failures: Count = 0


class Relation(Word):
    BRANCH = "branch"
    SUBAGENT = "subagent"
    RESET = "reset"
    CONTINUATION = "continuation"


class Channel(Word):
    """Those of Hermes's words for where a session came from that logic reads."""

    CLI = "cli"
    CRON = "cron"
    KANBAN = "kanban"
    CURATOR = "curator"
    SUBAGENT = "subagent"
    TOOL = "tool"
    UNKNOWN = "unknown"
    NONE = ""


class Storage(Word):
    """Where a session was read from. Hermes no longer has one from the `archive` or a `state-snapshot`."""

    DATABASE = "database"
    FILE = "file"
    ARCHIVE = "archive"
    STATE_SNAPSHOT = "state-snapshot"


class Session(Model):
    """The summary of a conversation.

    `tokens` and `cost` are null when unknown. Counts leave out copies and a background review's messages. `last_row` is
    the database's number for its last message, by which a later run can tell that it has not gone on.
    """

    id: str
    title: str = ""
    opening: str = ""
    source: Channel = Channel.NONE
    model: str = ""
    started_at: Time | None = None
    last_active_at: Time | None = None
    end_reason: str = ""
    parent_id: str | None = None
    relation: Relation | None = None
    stored_in: Storage = Storage.DATABASE
    message_count: Count = 0
    copy_count: Count = 0
    unreadable: bool = False
    tokens: Tokens | None = None
    cost: Dollars | None = None
    pricing: Pricing = Pricing.UNKNOWN
    usage: list[ModelUsage] = []
    tools: dict[str, ToolUse] = {}
    job_id: str | None = None
    task_id: str | None = None
    prompt_id: str | None = None
    cwd: str = ""
    yolo: bool = False
    last_row: Count | None = None

    @property
    def name(self) -> str:
        return self.title or self.opening or self.id

    @property
    def began_at(self) -> float | None:
        return self.started_at or self.last_active_at

    @property
    def token_count(self) -> int:
        """Its tokens for adding up and ranking, not for showing: 0 where they are unknown."""
        return self.tokens.total if self.tokens else 0

    @property
    def active_at(self) -> float | None:
        return self.last_active_at or self.started_at

    @property
    def runs_by_itself(self) -> bool:
        """Whether it is a job's, a kanban worker's or the curator's."""
        return self.source in (Channel.CRON, Channel.KANBAN, Channel.CURATOR) or self.task_id is not None

    @property
    def is_pruned(self) -> bool:
        return self.stored_in in (Storage.ARCHIVE, Storage.STATE_SNAPSHOT)

    def is_older_than(self, moment: float | None) -> bool:
        """Whether it is known to have been last active before then."""
        return moment is not None and self.active_at is not None and self.active_at < moment

    @property
    def call_count(self) -> int:
        return sum(use.calls for use in self.tools.values())

    @property
    def failure_count(self) -> int:
        return sum(use.failures for use in self.tools.values())


class Outcome(Word):
    OK = "ok"
    FAILED = "failed"
    SKIPPED = "skipped"
    STAGED = "staged"
    DENIED = "denied"
    WAITING = "waiting"
    UNKNOWN = "unknown"


class Approver(Word):
    """Who let a command through that Hermes took for dangerous."""

    USER = "user"
    MODEL = "model"


class Personal(Word):
    """Text that a ticket holds only when asked to."""

    MEMORY = "memory"
    SOUL = "soul"
    SYSTEM_PROMPT = "system-prompt"
    OTHER_SESSIONS = "other-sessions"


COMMAND_TOOLS = ("terminal", "execute_code")


class ToolCall(Model):
    """A call with its result.

    `arguments` and `result` are as Hermes stored them, usually JSON. A bridged call has the real tool's name.
    """

    name: str
    id: str = ""
    arguments: str = ""
    result: str | None = None
    finished_at: Time | None = None
    outcome: Outcome = Outcome.UNKNOWN
    bridged: bool = False
    carries: list[Personal] = []
    withheld: bool = False
    approved_by: Approver | None = None


class Role(Word):
    """Who a message is from.

    `notice` is text that Hermes put in the conversation, `summary` a compaction, `tool` a result with no call.
    """

    USER = "user"
    ASSISTANT = "assistant"
    NOTICE = "notice"
    SUMMARY = "summary"
    TOOL = "tool"


class Message(Model):
    """One message of a transcript.

    `number` counts tool results too, although they are stored with their calls, so it has gaps.
    """

    number: Count
    role: Role
    at: Time | None = None
    text: str = ""
    reasoning: str = ""
    calls: list[ToolCall] = []
    undone: bool = False
    in_review: bool = False


class Transcript(Model):
    profile: str
    id: str
    messages: list[Message] = []


class PromptPart(Model):
    text: str
    carries: Personal | None = None


class Prompt(Model):
    """A system prompt, stored once under the id of a session that had it. Its parts add up to its text."""

    profile: str
    id: str
    parts: list[PromptPart] = []


@dataclass(frozen=True)
class Total:
    """What some sessions spent.

    `cost` is None where nothing has a price. `unpriced` sessions have none; `partly_priced` ones lack a part. The
    tokens of `uncounted` sessions are unknown, and `pruned` ones are no longer in Hermes.
    """

    name: str
    sessions: int
    tokens: Tokens
    cost: float | None
    unpriced: int = 0
    partly_priced: int = 0
    uncounted: int = 0
    pruned: int = 0

    @property
    def cost_is_floor(self) -> bool:
        """Whether the true cost may be higher."""
        return self.cost is not None and bool(self.unpriced or self.partly_priced)

    @property
    def known_tokens(self) -> int | None:
        return None if self.uncounted and self.uncounted == self.sessions else self.tokens.total
