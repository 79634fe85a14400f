"""Every session of a profile, one at a time."""

from collections import defaultdict
from collections.abc import Generator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from caduceus_report.hermes.io.clock import Clock, stamp_in
from caduceus_report.hermes.io.database import ROWID, Database, open_database
from caduceus_report.hermes.io.guard import Guard
from caduceus_report.hermes.io.records import Record
from caduceus_report.hermes.io.source_log import Sources
from caduceus_report.hermes.sessions import family, rows, spending
from caduceus_report.hermes.sessions.copies import Originals, may_hold_copies, without_copies
from caduceus_report.hermes.sessions.files import SessionFiles
from caduceus_report.hermes.sessions.rows import Row, read_row
from caduceus_report.hermes.sessions.transcript import messages_of, summarise
from caduceus_report.model import Cause, Channel, Item, Message, Session, SourceKind, Topic, Unit, Why

IDENTITY_FIELDS = ("user_id", "user_id_alt", "user_name", "chat_id", "chat_name", "thread_id", "display_name")
_COLUMNS = spending.COLUMNS.union(
    IDENTITY_FIELDS,
    """
    id source model_config parent_session_id end_reason title started_at ended_at cwd origin_json
    system_prompt_hash session_key
    """.split(),
)


@dataclass
class Conversation:
    """`prompt_at` is the earliest that the stored prompt can have been built.

    `has_unnamed_results` is the sign of Hermes 0.13, which did not store the tool's name with a result.
    """

    session: Session
    messages: list[Message]
    prompt: str = ""
    prompt_at: float | None = None
    cwd: str = ""
    has_unnamed_results: bool = False


class SessionReader:
    def __init__(self, home: Path, guard: Guard, clock: Clock, sources: Sources) -> None:
        self._home, self._clock = home, clock
        self._log = sources.open(SourceKind.SESSIONS, "state.db", Topic.SESSIONS)
        self._files = SessionFiles(guard, clock, sources.open(SourceKind.SESSION_FILES, "sessions/", Topic.SESSIONS))
        self._database: Database | None = None
        self._sessions: dict[str, Session] = {}
        self._records: dict[str, Record] = {}
        self._usage: dict[str, list[Record]] = defaultdict(list)
        self._message_ids: dict[str, list[int]] = {}
        self._prompt_ids: dict[str, list[int]] = {}
        self.identities: set[str] = set()
        self.schema_version = ""

    @property
    def total(self) -> int:
        return len(self._sessions)

    def conversations(self) -> Generator[Conversation, None, None]:
        with ExitStack() as stack:
            with self._log.whole():
                self._survey(stack.enter_context(open_database(self._home / "state.db", self._log)))
            self._files.survey(self._home / "sessions", self._message_ids.__contains__)
            for session_id in self._files.paths:
                self._sessions.setdefault(session_id, Session(session_id, started_at=stamp_in(session_id, self._clock)))
            for session, originals in family.with_originals(family.parents_first(self._sessions)):
                yield self._read(session, originals)

    def _survey(self, database: Database) -> None:
        database.require(sessions=("id", "started_at"), messages=("session_id", "role", "content", "tool_calls"))
        self._database = database
        self.schema_version = next((row.text("version") for row in database.rows("schema_version", ["version"])), "")
        for record in database.rows("session_model_usage", spending.COLUMNS):
            self._usage[record.text("session_id")].append(record)
        for record in database.rows("sessions", _COLUMNS):
            self._add_session(record)
        self._prompt_ids = database.rowids_by("system_prompts", "hash")
        self._message_ids = database.rowids_by("messages", "session_id")
        if strays := self._message_ids.pop("", None):
            self._message_ids["(no session)"] = strays
        for session_id in sorted(self._message_ids.keys() - self._sessions.keys()):
            self._log.problem(Item("", Unit.SESSION, session_id), Cause(Why.NO_SESSION_ROW))
            self._sessions[session_id] = Session(session_id, started_at=stamp_in(session_id, self._clock))
            self._log.found()
        for session_id, record in self._records.items():
            session = self._sessions[session_id]
            family.relate(session, record, self._records.get(session.parent_id or ""))

    def _add_session(self, record: Record) -> None:
        session = Session(
            id=record.text("id") or f"(row {record.text(ROWID)})",
            title=record.text("title"),
            source=Channel(record.text("source")),
            model=record.text("model"),
            started_at=record.time("started_at"),
            last_active_at=record.time("ended_at"),
            end_reason=record.text("end_reason"),
            parent_id=record.text("parent_session_id") or None,
            cwd=record.text("cwd"),
            yolo=record.quiet().record("model_config").flag("yolo_mode"),
        )
        spending.add_usage(session, record, self._usage.get(session.id, []))
        self._sessions[session.id], self._records[session.id] = session, record
        self._log.found(session.started_at)
        if session.source != "cron":  # a cron run is stamped in Hermes's zone, which need not be the machine's
            self._clock.learn(session.id, session.started_at)
        self.identities |= identities_in(record) | identities_in(record.quiet().record("origin_json"))

    def _read(self, session: Session, originals: Originals | None) -> Conversation:
        """`originals` is None for a session that shares its messages with no other."""
        record = self._records.get(session.id, Record({}))
        stored = self._rows(session.id)
        prompt = self._prompt(record)
        has_unnamed_results = any(row.role == "tool" and not row.tool_name for row in stored)
        if session.id in self._files.paths and (found := self._files.load(session.id)):
            stored = found.rows
            prompt = prompt or found.prompt
            has_unnamed_results = True
            session = session if record else found.session
        is_damaged = self._database is not None and not self._database.is_whole("messages")
        session.unreadable = not stored and (session.id in self._files.paths or is_damaged)
        distinct = without_copies(stored, originals or Originals()) if originals or may_hold_copies(stored) else stored
        session.copy_count = len(stored) - len(distinct)
        messages = messages_of(_with_reviews(distinct, self._files.reviews.pop(session.id, [])))
        summarise(session, messages)
        prompt_at = self._prompt_time(session, stored)
        return Conversation(session, messages, prompt, prompt_at, record.text("cwd"), has_unnamed_results)

    def _rows(self, session_id: str) -> list[Row]:
        rowids = sorted(self._message_ids.get(session_id, []))
        records = self._database.fetch("messages", rows.COLUMNS, rowids) if self._database else []
        return [row for row in map(read_row, records) if row.role != "session_meta"]

    def _prompt(self, record: Record) -> str:
        if not self._database or not record:
            return ""
        places = (
            ("system_prompts", "prompt", self._prompt_ids.get(record.text("system_prompt_hash"), [])),
            ("sessions", "system_prompt", [record.fields[ROWID]]),
        )
        fetch = self._database.fetch
        texts = (row.text(column) for table, column, rowids in places for row in fetch(table, [column], rowids))
        return next(filter(None, texts), "")

    def _prompt_time(self, session: Session, stored: list[Row]) -> float | None:
        """Compaction and a change of model both overwrite the stored prompt."""
        compacted = [row.at for row in stored if row.is_compacted]
        switched = [part.time("first_seen") for part in self._usage.get(session.id, []) if not part.text("task")]
        moments = [session.started_at, *compacted, *(switched if len(switched) > 1 else [])]
        return max(filter(None, moments), default=None)


def identities_in(record: Record) -> set[str]:
    return {value for name in IDENTITY_FIELDS if (value := record.text(name).strip())}


def _with_reviews(conversation: list[Row], reviews: list[list[Row]]) -> list[Row]:
    """Each review goes in before the first turn that ended after it began."""
    for review in reviews:
        began = review[0].at or 0
        later = (i for i, row in enumerate(conversation) if row.role == "user" and (row.at or 0) > began)
        position = next(later, len(conversation))
        conversation = [*conversation[:position], *review, *conversation[position:]]
    return conversation
