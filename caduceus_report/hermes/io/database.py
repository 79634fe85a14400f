"""Reads a database by column name, and around whatever in it is damaged."""

import os
import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from caduceus_report.fs import private
from caduceus_report.fs.database_copy import copy_database
from caduceus_report.fs.errors import Unreadable
from caduceus_report.fs.files import open_regular
from caduceus_report.hermes.io.records import Record
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.model import Cause, Item, Unit, Why

ROWID = "_rowid_"
_DAMAGE = (sqlite3.DatabaseError, UnicodeDecodeError)  # SQLite's own message can quote broken bytes
_FETCH_SIZE = 500
_SINGLE_STEPS = 2000
_LAST_ROWID = 2**62


class Database:
    """An open database. Only tables are read, and only by rowid: no index, view or search table can get in the way."""

    def __init__(self, connection: sqlite3.Connection, log: SourceLog) -> None:
        self._connection, self._log = connection, log
        self._columns: dict[str, list[str]] = {}
        self._damaged: set[str] = set()
        connection.execute("SELECT 1 FROM sqlite_master LIMIT 1")  # unless it is a database at all, fail here
        entries = self._scan("schema", f"SELECT {ROWID}, type, name, rootpage FROM sqlite_master")
        self._tables = {name for _, kind, name, root_page in entries if kind == b"table" and root_page}

    def has(self, table: str) -> bool:
        return table.encode() in self._tables

    def is_whole(self, table: str) -> bool:
        """Whether every row asked for so far could be read."""
        return self.has(table) and table not in self._damaged

    def require(self, **tables: Collection[str]) -> None:
        """Expect these tables and columns, and give up if all the tables are missing."""
        if not any(map(self.has, tables)):
            raise Unreadable(Cause(Why.NO_TABLE, next(iter(tables))))
        self.expect(**tables)

    def expect(self, **tables: Collection[str]) -> None:
        """Report each of these tables and columns that is missing."""
        for table, columns in tables.items():
            if not self.has(table):
                self._log.problem(table, Cause(Why.TABLE_MISSING))
            elif missing := [f"`{column}`" for column in columns if column not in self.columns(table)]:
                self._damaged.add(table)
                self._log.problem(table, Cause(Why.NO_COLUMN, ", ".join(missing)))

    def columns(self, table: str) -> list[str]:
        if table not in self._columns:
            self._columns[table] = []
            with suppress(*_DAMAGE):
                found = self._connection.execute(f"PRAGMA table_info({table})").fetchall() if self.has(table) else []
                self._columns[table] = [column[1].decode(errors="replace") for column in found]
        return self._columns[table]

    def rows(self, table: str, wanted: Collection[str]) -> Iterator[Record]:
        names, select = self._select(table, wanted)
        for values in self._scan(table, select) if self.has(table) else []:
            yield self._record(table, names, values)

    def rowids_by(self, table: str, column: str) -> dict[str, Sequence[int]]:
        """Group a table's rows. Arrays hold their numbers in a fifth of the room that lists would."""
        groups: dict[Any, array[int]] = defaultdict(partial(array, "q"))
        if column in self.columns(table):
            for rowid, key in self._scan(table, self._select(table, [column])[1]):
                groups[key].append(rowid)
        merged: dict[str, array[int]] = defaultdict(partial(array, "q"))
        for key, rowids in groups.items():
            merged[Record({column: key}).text(column)].extend(rowids)
        return dict(merged)

    def fetch(self, table: str, wanted: Collection[str], rowids: Sequence[int]) -> Iterator[Record]:
        names, select = self._select(table, wanted)
        for start in range(0, len(rowids), _FETCH_SIZE):
            for values in self._fetch(table, select, rowids[start : start + _FETCH_SIZE]):
                yield self._record(table, names, values)

    def _select(self, table: str, wanted: Collection[str]) -> tuple[list[str], str]:
        names = [ROWID, *(column for column in self.columns(table) if column in wanted)]
        return names, f"SELECT {', '.join(f'[{name}]' for name in names)} FROM {table} NOT INDEXED"

    def _record(self, table: str, names: list[str], values: tuple[Any, ...]) -> Record:
        return Record(dict(zip(names, values, strict=True)), Item(table, Unit.ROW, str(values[0])), self._log)

    def _fetch(self, table: str, select: str, rowids: Sequence[int]) -> list[tuple[Any, ...]]:
        try:
            # With the numbers left out of its text, SQLite need not compile a statement for each session.
            where = f"WHERE {ROWID} IN ({','.join('?' * len(rowids))}) ORDER BY {ROWID}"
            return self._connection.execute(f"{select} {where}", rowids).fetchall()
        except _DAMAGE as error:
            if len(rowids) > 1:
                return [values for rowid in rowids for values in self._fetch(table, select, [rowid])]
            self._damaged.add(table)
            self._log.problem(Item(table, Unit.ROW, str(rowids[0])), _cause(error))
            return []

    def _scan(self, table: str, select: str) -> Iterator[tuple[Any, ...]]:
        """Where the scan breaks off, feel forwards row by row, then in growing leaps, until it can go on."""
        last, failures = -_LAST_ROWID, 0
        while last < _LAST_ROWID:
            try:
                for values in self._connection.execute(f"{select} WHERE {ROWID} > ? ORDER BY {ROWID}", (last,)):
                    last, failures = max(last, values[0]), 0
                    yield values
                return
            except _DAMAGE as error:
                last = max(last, 0)
                if not failures:
                    self._damaged.add(table)
                    self._log.problem(Item(table, Unit.ROWS_AFTER, str(last)), _cause(error))
            failures += 1
            last += 2 ** max(failures - _SINGLE_STEPS, 0)
            with suppress(*_DAMAGE, OverflowError):
                yield from self._connection.execute(f"{select} WHERE {ROWID} = ?", (last,)).fetchall()


@contextmanager
def open_database(path: Path, log: SourceLog, is_live: bool = True) -> Iterator[Database]:
    """Open a private copy. A backup that nothing writes to any more is read where it lies, with no lock."""
    with open_regular(path):
        pass  # so that one that is absent, or is not a file, costs no temporary folder
    with ExitStack() as stack:
        if is_live or _has_log(path):
            file, mode = stack.enter_context(private.scratch_folder()) / "copy.db", "mode=rw"
            copy_database(path, file)
        else:
            file, mode = path, "immutable=1"
        _check_length(file, path.name, log)
        try:
            connection = stack.enter_context(closing(sqlite3.connect(f"{file.absolute().as_uri()}?{mode}", uri=True)))
            connection.text_factory = bytes
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # the copy is ours, and locking it anew is slow
            # This lets SQLite open a file that is cut short or has a broken entry in its schema.
            connection.execute("PRAGMA writable_schema = ON")
            connection.execute("PRAGMA temp_store = MEMORY")
            database = Database(connection, log)
        except _DAMAGE as error:
            raise Unreadable(_cause(error)) from error
        yield database


def _check_length(file: Path, name: str, log: SourceLog) -> None:
    size = file.stat().st_size
    if not size:
        raise Unreadable(Cause(Why.EMPTY))
    with file.open("rb") as stream:
        header = stream.read(32)
    page_size, pages = int.from_bytes(header[16:18]), int.from_bytes(header[28:32])
    page_size = 65_536 if page_size == 1 else page_size
    if header.startswith(b"SQLite format 3") and size < pages * page_size and not _has_log(file):
        log.problem(name, Cause(Why.CUT_SHORT, count=pages * page_size - size))


def _has_log(path: Path) -> bool:
    logs = (path.with_name(path.name + suffix) for suffix in ("-wal", "-journal"))
    return any(os.path.lexists(log) and log.lstat().st_size for log in logs)


def _cause(error: Exception) -> Cause:
    if isinstance(error, sqlite3.DatabaseError):
        return Cause(Why.DATABASE_ERROR, detail=str(error).partition(" - ")[0])
    return Cause(Why.SCHEMA_DAMAGED)
