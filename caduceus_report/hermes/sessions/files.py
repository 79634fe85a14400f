"""Reads `sessions/`: transcripts that the database lacks, and the only record of an early background review."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path

from caduceus_report.fs.files import children, display
from caduceus_report.hermes.io.clock import Clock, stamp_in
from caduceus_report.hermes.io.credential_files import Guard, is_credential_name
from caduceus_report.hermes.io.records import Record, read_json, read_json_lines
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.hermes.sessions.rows import REVIEW_OPENING, Row, read_row
from caduceus_report.model import Channel, Session, Storage


@dataclass
class SessionFile:
    session: Session
    rows: list[Row]
    prompt: str = ""
    opening: Hashable = None  # its first two messages, by which a copy of it is known


@dataclass
class SessionFiles:
    """The files in `sessions/`.

    `paths` leads to a transcript for each session that needs one; `reviews` are keyed by the session reviewed.
    """

    guard: Guard
    clock: Clock
    log: SourceLog
    paths: dict[str, Path] = field(default_factory=dict)
    reviews: dict[str, list[list[Row]]] = field(default_factory=lambda: defaultdict(list))
    _gateway_logs: dict[str, Path] = field(default_factory=dict)

    def survey(self, folder: Path, is_in_database: Callable[[str], bool]) -> None:
        openings: dict[Hashable, set[str]] = defaultdict(set)
        reviews: list[tuple[Path, SessionFile]] = []
        with self.log.whole():
            # A saved session is fuller than a gateway's log of it, so it comes later and wins.
            for path in sorted(children(folder), key=lambda path: path.suffix == ".json"):
                if (session_id := _id_in_name(path)) is None:
                    continue
                self.log.found(stamp_in(session_id, self.clock))
                if is_in_database(session_id):
                    continue
                with self.log.item(display(path.name)):
                    found = self._parse(path)
                    if path.suffix == ".jsonl":
                        self._gateway_logs[session_id] = path
                    if (review := _review_in(found.rows)) is not None:
                        reviews.append((path, SessionFile(found.session, found.rows[review:], opening=found.opening)))
                    elif not is_in_database(found.session.id):
                        self.paths[found.session.id] = path
                        openings[found.opening].add(found.session.id)
        for path, tail in reviews:
            self._take_review(path, tail, openings[tail.opening], is_in_database)

    def _take_review(
        self, path: Path, tail: SessionFile, alike: set[str], is_in_database: Callable[[str], bool]
    ) -> None:
        """File a background review under the session that it repeats.

        Hermes 0.13 names that session inside the file; before, one must compare.
        """
        file_id, session_id = _id_in_name(path) or "", tail.session.id
        goes_on = any(row.role == "user" for row in tail.rows[1:])
        if session_id == file_id and len(alike) == 1 and not goes_on:
            [session_id] = alike
        if session_id == file_id:
            self.paths[session_id] = path
            return
        tail.rows[0].at = stamp_in(file_id, self.clock) or tail.rows[-1].at
        tail.rows[0].is_review_file = True
        self.reviews[session_id].append(tail.rows)
        if not is_in_database(session_id):
            self.paths.setdefault(session_id, path)

    def load(self, session_id: str) -> SessionFile | None:
        with self.log.item(display(self.paths[session_id].name)):
            found = self._parse(self.paths[session_id])
            if found.session.id != _id_in_name(self.paths[session_id]):
                found.rows = found.rows[: _review_in(found.rows)]  # only a review's copy of the session is left
            if (timed := self._gateway_logs.get(session_id)) and timed != self.paths[session_id]:
                _take_times(found, self._parse(timed))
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
        return SessionFile(session, rows, head.text("system_prompt"), hash(tuple(map(_likeness, rows[:2]))))


def _likeness(row: Row) -> Hashable:
    return row.role, row.call_id or tuple(call.id for call in row.calls) or row.text


def _take_times(saved: SessionFile, gateway_log: SessionFile) -> None:
    """Date a saved session by the gateway's log.

    Its own messages have no times, and its start is only that of its last turn.
    """
    times: dict[Hashable, list[float | None]] = defaultdict(list)
    for row in gateway_log.rows:
        times[_likeness(row)].append(row.at)
    for row in reversed(saved.rows):  # from the end, since compaction can have dropped the first
        if found := times[_likeness(row)]:
            row.at = found.pop() or row.at
    starts = (saved.session.started_at, gateway_log.session.started_at)
    saved.session.started_at = min(filter(None, starts), default=None)


def _id_in_name(path: Path) -> str | None:
    name = display(path.stem)
    if is_credential_name(path.name) or name == "sessions" or name.startswith("."):
        return None
    return name.removeprefix("session_") if path.suffix in (".json", ".jsonl") else None


def _review_in(rows: list[Row]) -> int | None:
    openings = (i for i in reversed(range(len(rows))) if rows[i].role == "user")
    return next((index for index in openings if rows[index].text.startswith(REVIEW_OPENING)), None)
