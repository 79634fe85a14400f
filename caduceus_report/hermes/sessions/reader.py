"""Reads every session of a profile, one at a time, from the best of the places that hold it."""

from collections.abc import Generator, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from caduceus_report.fs.files import display, subfolders
from caduceus_report.hermes.io.clock import Clock, stamp_in
from caduceus_report.hermes.io.credential_files import Guard
from caduceus_report.hermes.io.database import open_database
from caduceus_report.hermes.io.records import Record
from caduceus_report.hermes.io.source_log import Sources
from caduceus_report.hermes.sessions import family
from caduceus_report.hermes.sessions.copies import Originals, may_hold_copies, without_copies
from caduceus_report.hermes.sessions.files import SessionFiles
from caduceus_report.hermes.sessions.rows import Row
from caduceus_report.hermes.sessions.state import IDENTITY_FIELDS, State
from caduceus_report.hermes.sessions.transcript import messages_of, summarise
from caduceus_report.model import Cause, Item, Message, Session, SourceKind, Storage, Topic, Unit, Why


@dataclass
class Conversation:
    """A session with its messages and system prompt.

    `prompt_at` is the earliest that the stored prompt can have been built. `has_unnamed_results` is the sign of Hermes
    0.13, which did not store the tool's name with a result.
    """

    session: Session
    messages: list[Message]
    prompt: str = ""
    prompt_at: float | None = None
    has_unnamed_results: bool = False


class SessionReader:
    """Reads a profile's sessions.

    The database wins, then the newest of its copies in `state-snapshots/`, then a file in `sessions/`.
    """

    def __init__(self, home: Path, guard: Guard, clock: Clock, sources: Sources) -> None:
        self._home, self._clock = home, clock
        self._log = sources.open(SourceKind.SESSIONS, "state.db", Topic.SESSIONS)
        self._files = SessionFiles(guard, clock, sources.open(SourceKind.SESSION_FILES, "sessions/", Topic.SESSIONS))
        self._copies_log = sources.open(SourceKind.STATE_SNAPSHOTS, "state-snapshots/", Topic.SESSIONS)
        self._sessions: dict[str, Session] = {}
        self._records: dict[str, Record] = {}
        self._states: dict[str, State] = {}  # by the id of each session that is read from it
        self.identities: set[str] = set()
        self.schema_version = ""

    @property
    def total(self) -> int:
        return len(self._sessions)

    def conversations(self, known: Iterable[Session] = ()) -> Generator[Conversation, None, None]:
        """Read each session in turn, but those that are still as they are `known`."""
        with ExitStack() as stack:
            for rows in (self._records, self._states):
                stack.callback(rows.clear)  # lineage, which comes next, needs their room
            with self._log.whole():
                self._survey(State(stack.enter_context(open_database(self._home / "state.db", self._log))))
            with self._copies_log.whole():
                for folder in reversed(subfolders(self._home / "state-snapshots")):
                    with self._copies_log.item(display(folder.name, "state.db")):
                        database = open_database(folder / "state.db", self._copies_log, is_live=False)
                        self._survey_copy(State(stack.enter_context(database)))
            for session_id, record in self._records.items():
                session = self._sessions[session_id]
                family.relate(session, record, self._records.get(session.parent_id or ""))
            self._files.survey(self._home / "sessions", self._has_stored_messages)
            for session_id in self._files.paths:
                self._sessions.setdefault(session_id, Session(session_id, started_at=stamp_in(session_id, self._clock)))
            for session, originals in family.with_originals(self._changed(known)):
                yield self._read(session, originals)

    def _changed(self, known: Iterable[Session]) -> list[Session]:
        """List the sessions to read, parents first. One that changed needs its parent, to tell copies by."""
        then = {session.id: _outline(session) for session in known if session.last_row is not None}
        ordered = family.parents_first(self._sessions)
        wanted: set[str | None] = set()
        for session in reversed(ordered):
            if session.id in wanted or session.id in self._files.reviews or then.get(session.id) != _outline(session):
                wanted |= {session.id, session.parent_id}
        return [session for session in ordered if session.id in wanted]

    def _survey(self, state: State) -> None:
        self.schema_version = state.schema_version
        state.index()
        for session_id in state.records:
            self._log.found(self._add(session_id, state).started_at)
        for session_id in state.without_records:
            self._log.problem(Item("", Unit.SESSION, session_id), Cause(Why.NO_SESSION_ROW))
            self._sessions[session_id] = Session(session_id, started_at=stamp_in(session_id, self._clock))
            self._states[session_id] = state
            self._log.found()

    def _survey_copy(self, state: State) -> None:
        """Take the sessions that Hermes has pruned since it made this copy."""
        if not (pruned := [session_id for session_id in state.records if session_id not in self._sessions]):
            return
        state.index()
        for session_id in pruned:
            session = self._add(session_id, state)
            session.stored_in = Storage.STATE_SNAPSHOT
            self._copies_log.found(session.started_at)
        # Pruning orphans a session's children, whose copies of its messages would then count twice.
        for session_id, record in state.records.items():
            session = self._sessions[session_id]
            session.parent_id = session.parent_id or record.text("parent_session_id") or None

    def _add(self, session_id: str, state: State) -> Session:
        session, record = state.session(session_id), state.records[session_id]
        self._sessions[session_id], self._records[session_id], self._states[session_id] = session, record, state
        session.last_row = state.last_row(session_id)
        if session.source != "cron":  # a cron run is stamped in Hermes's zone, which need not be the machine's
            self._clock.learn(session.id, session.started_at)
        self.identities |= identities_in(record) | identities_in(record.quiet().record("origin_json"))
        return session

    def _has_stored_messages(self, session_id: str) -> bool:
        return session_id in self._states and session_id in self._states[session_id].with_messages

    def _read(self, session: Session, originals: Originals | None) -> Conversation:
        """Read one session's messages. `originals` is None if it shares them with no other."""
        state = self._states.get(session.id)
        stored, prompt = (state.rows(session.id), state.prompt(session.id)) if state else ([], "")
        has_unnamed_results = any(row.role == "tool" and not row.tool_name for row in stored)
        if session.id in self._files.paths and (found := self._files.load(session.id)):
            stored = found.rows
            prompt = prompt or found.prompt
            has_unnamed_results = True
            session = session if session.id in self._records else found.session
        session.unreadable = not stored and (session.id in self._files.paths or bool(state and state.is_damaged))
        if not stored and not session.unreadable and state and state.has_lost_messages(session.id):
            session.unreadable = True
            log = self._copies_log if session.is_pruned else self._log
            log.problem(Item("", Unit.SESSION, session.id), Cause(Why.NO_MESSAGES))
        distinct = without_copies(stored, originals or Originals()) if originals or may_hold_copies(stored) else stored
        session.copy_count = len(stored) - len(distinct)
        messages = messages_of(_with_reviews(distinct, self._files.reviews.pop(session.id, [])))
        summarise(session, messages)
        # Compaction and a change of model both overwrite the stored prompt.
        compactions = [row.at for row in stored if row.is_compacted]
        moments = [session.started_at, *compactions, *(state.model_switches(session.id) if state else [])]
        prompt_at = max(filter(None, moments), default=None)
        return Conversation(session, messages, prompt, prompt_at, has_unnamed_results)


def _outline(session: Session) -> tuple[object, ...]:
    return session.last_row, session.title, session.yolo


def identities_in(record: Record) -> set[str]:
    return {value for name in IDENTITY_FIELDS if (value := record.text(name).strip())}


def _with_reviews(conversation: list[Row], reviews: list[list[Row]]) -> list[Row]:
    """Put each background review before the first turn that ended after it began."""
    for review in reviews:
        began = review[0].at or 0
        later = (i for i, row in enumerate(conversation) if row.role == "user" and (row.at or 0) > began)
        position = next(later, len(conversation))
        conversation = [*conversation[:position], *review, *conversation[position:]]
    return conversation
