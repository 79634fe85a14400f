"""`sessions/`: transcripts of sessions that the database lacks, and the only record of a 0.13 background review."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from caduceus_report.fs.files import children, display
from caduceus_report.hermes.io.clock import Clock, stamp_in
from caduceus_report.hermes.io.guard import Guard, is_credential_name
from caduceus_report.hermes.io.records import Record, read_json, read_json_lines
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.hermes.sessions.rows import REVIEW_OPENING, Row, read_row
from caduceus_report.model import Channel, Session, Storage


@dataclass
class SessionFile:
    session: Session
    rows: list[Row]
    prompt: str = ""


@dataclass
class SessionFiles:
    """`paths` leads to a transcript for each session that needs one; `reviews` are keyed by the session reviewed."""

    guard: Guard
    clock: Clock
    log: SourceLog
    paths: dict[str, Path] = field(default_factory=dict)
    reviews: dict[str, list[list[Row]]] = field(default_factory=lambda: defaultdict(list))

    def survey(self, folder: Path, is_in_database: Callable[[str], bool]) -> None:
        with self.log.whole():
            # A snapshot is fuller than a gateway's log of the same session, so it comes later and wins.
            for path in sorted(children(folder), key=lambda path: path.suffix == ".json"):
                if (session_id := _id_in_name(path)) is None:
                    continue
                self.log.found(stamp_in(session_id, self.clock))
                if not is_in_database(session_id):
                    with self.log.item(display(path.name)):
                        self._take(path, session_id, is_in_database)

    def _take(self, path: Path, file_id: str, is_in_database: Callable[[str], bool]) -> None:
        found = self._parse(path)
        session_id = found.session.id
        review = _review_in(found.rows) if session_id != file_id else None
        if review is not None:
            tail = found.rows[review:]
            tail[0].at = stamp_in(file_id, self.clock) or tail[-1].at
            tail[0].is_review_file = True
            self.reviews[session_id].append(tail)
        if not is_in_database(session_id) and (review is None or session_id not in self.paths):
            self.paths[session_id] = path

    def load(self, session_id: str) -> SessionFile | None:
        with self.log.item(display(self.paths[session_id].name)):
            found = self._parse(self.paths[session_id])
            if found.session.id != _id_in_name(self.paths[session_id]):
                found.rows = found.rows[: _review_in(found.rows)]  # only a review's copy of the session is left
            return found
        return None

    def _parse(self, path: Path) -> SessionFile:
        if path.suffix == ".jsonl":
            records = read_json_lines(path, self.log, self.guard)
            head = next((record for record in records if record.text("role") == "session_meta"), Record({}))
        else:
            head = read_json(path, self.log, self.guard)
            records = head.records("messages")
        rows = [row for record in records if (row := read_row(record, self.clock)).role != "session_meta"]
        session_id = head.text("session_id") or _id_in_name(path) or ""
        first_at = rows[0].at if rows else None
        session = Session(
            id=session_id,
            source=Channel(head.text("platform")),
            model=head.text("model"),
            started_at=head.time("session_start", self.clock) or first_at or stamp_in(session_id, self.clock),
            last_active_at=head.time("last_updated", self.clock),
            stored_in=Storage.FILE,
        )
        if rows:
            rows[-1].at = rows[-1].at or session.last_active_at
        return SessionFile(session, rows, head.text("system_prompt"))


def _id_in_name(path: Path) -> str | None:
    name = display(path.stem)
    if is_credential_name(path.name) or name == "sessions" or name.startswith("."):
        return None
    return name.removeprefix("session_") if path.suffix in (".json", ".jsonl") else None


def _review_in(rows: list[Row]) -> int | None:
    openings = (i for i in reversed(range(len(rows))) if rows[i].role == "user")
    return next((index for index in openings if rows[index].text.startswith(REVIEW_OPENING)), None)
