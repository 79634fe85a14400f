"""Reads one `state.db`: the home's own, or an earlier copy of it."""

from collections import defaultdict
from collections.abc import Container, Sequence

from caduceus_report.hermes.io.database import ROWID, Database
from caduceus_report.hermes.io.records import Record
from caduceus_report.hermes.sessions import rows, spending
from caduceus_report.hermes.sessions.rows import Row, read_row
from caduceus_report.model import Channel, Session

IDENTITY_FIELDS = ("user_id", "user_id_alt", "user_name", "chat_id", "chat_name", "thread_id", "display_name")
_COLUMNS = spending.COLUMNS.union(
    IDENTITY_FIELDS,
    """
    id source model_config parent_session_id end_reason title started_at ended_at cwd origin_json
    system_prompt_hash session_key message_count
    """.split(),
)


class State:
    """One `state.db`. `records` are the rows of its sessions, by id. Call `index` before asking for more."""

    def __init__(self, database: Database) -> None:
        database.require(
            sessions=("id", "started_at", *spending.MAIN_COUNTERS),
            messages=("session_id", "role", "content", "tool_calls"),
        )
        self._database = database
        self.records = {
            row.text("id") or f"(row {row.text(ROWID)})": row for row in database.rows("sessions", _COLUMNS)
        }
        self._usage: dict[str, list[Record]] = defaultdict(list)
        self._message_ids: dict[str, Sequence[int]] = {}
        self._prompt_ids: dict[str, Sequence[int]] = {}

    def index(self) -> None:
        """Find each session's rows, which takes a pass over all the messages."""
        for record in self._database.rows("session_model_usage", spending.COLUMNS):
            self._usage[record.text("session_id")].append(record)
        if any(record.text("system_prompt_hash") for record in self.records.values()):
            self._database.expect(system_prompts=("hash", "prompt"))
        self._prompt_ids = self._database.rowids_by("system_prompts", "hash")
        self._message_ids = self._database.rowids_by("messages", "session_id")
        if strays := self._message_ids.pop("", None):
            self._message_ids["(no session)"] = strays

    @property
    def schema_version(self) -> str:
        return next((row.text("version") for row in self._database.rows("schema_version", ["version"])), "")

    @property
    def is_damaged(self) -> bool:
        return not self._database.is_whole("messages")

    @property
    def with_messages(self) -> Container[str]:
        return self._message_ids.keys()

    @property
    def without_records(self) -> list[str]:
        """The sessions that only their messages name."""
        return sorted(self._message_ids.keys() - self.records.keys())

    def last_row(self, session_id: str) -> int | None:
        return max((row for row in self._message_ids.get(session_id, []) if row >= 0), default=None)

    def has_lost_messages(self, session_id: str) -> bool:
        """Whether a session's row counts messages although none is stored."""
        record = self.records.get(session_id)
        return bool(record and session_id not in self._message_ids and record.quiet().count("message_count"))

    def session(self, session_id: str) -> Session:
        record = self.records[session_id]
        session = Session(
            id=session_id,
            title=record.text("title"),
            source=Channel(record.text("source")),
            model=record.text("model"),
            started_at=record.time("started_at"),
            last_active_at=record.time("ended_at"),
            end_reason=record.text("end_reason"),
            parent_id=record.text("parent_session_id") or None,
            cwd=record.text("cwd"),
            yolo="yolo" in record.text("model_config") and record.quiet().record("model_config").flag("yolo_mode"),
        )
        spending.add_usage(session, record, self._usage.get(session_id, []))
        return session

    def rows(self, session_id: str) -> list[Row]:
        records = self._database.fetch("messages", rows.COLUMNS, sorted(self._message_ids.get(session_id, [])))
        return [row for row in map(read_row, records) if row.role != "session_meta"]

    def prompt(self, session_id: str) -> str:
        if not (record := self.records.get(session_id)):
            return ""
        places = (
            ("system_prompts", "prompt", self._prompt_ids.get(record.text("system_prompt_hash"), [])),
            ("sessions", "system_prompt", [record.fields[ROWID]]),
        )
        fetch = self._database.fetch
        texts = (row.text(column) for table, column, rowids in places for row in fetch(table, [column], rowids))
        return next(filter(None, texts), "")

    def model_switches(self, session_id: str) -> list[float | None]:
        """When each model first answered, if there was more than one."""
        firsts = [part.time("first_seen") for part in self._usage.get(session_id, []) if not part.text("task")]
        return firsts if len(firsts) > 1 else []
