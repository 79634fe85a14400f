"""A clock, and files and databases whose times follow it."""

import hashlib
import json
import os
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from importlib.resources import files
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass
class Clock:
    """Shared by all profiles. Each message moves it on by `step` seconds."""

    now: float
    zone: tzinfo = UTC
    step: float = 5
    ids_made: int = 0

    def tick(self) -> float:
        self.now += self.step
        return self.now

    def iso(self) -> str:
        return datetime.fromtimestamp(self.now, self.zone).isoformat()

    def local(self, layout: str) -> str:
        return datetime.fromtimestamp(self.now, self.zone).strftime(layout)

    def new_id(self, digits: int) -> str:
        """Looks random, and is the same in every run."""
        self.ids_made += 1
        return sha256(f"{self.ids_made}".encode())[:digits]


class Disk:
    """Paths are relative to `root`. `place` is what the home's own records call that folder."""

    def __init__(self, root: Path, place: str, clock: Clock) -> None:
        self.root, self.place, self.clock = root, place, clock
        root.mkdir(parents=True, exist_ok=True)

    def absolute(self, path: str) -> str:
        return f"{self.place}/{path}"

    def exists(self, path: str) -> bool:
        return (self.root / path).exists()

    def read(self, path: str) -> str:
        """Empty where there is no such file."""
        return (self.root / path).read_bytes().decode() if self.exists(path) else ""

    def write(self, path: str, content: str | bytes) -> Path:
        file = self.prepare(path)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        self.touch(path)
        return file

    def append(self, path: str, text: str) -> None:
        with self.prepare(path).open("ab") as file:
            file.write(text.encode())
        self.touch(path)

    def replace(self, path: str, old: str, new: str) -> None:
        if old not in (text := self.read(path)):
            raise ValueError(f"{path} does not hold {old!r}")
        self.write(path, text.replace(old, new))

    def move(self, path: str, to: str) -> None:
        (self.root / path).rename(self.prepare(to))

    def remove(self, path: str) -> None:
        if (self.root / path).is_dir():
            shutil.rmtree(self.root / path)
        else:
            (self.root / path).unlink(missing_ok=True)

    def contents(self, folder: str) -> dict[str, bytes]:
        """Every file below a folder, in the order of their path segments."""
        top = self.root / folder
        found = sorted((file for file in top.rglob("*") if file.is_file()), key=lambda file: file.parts)
        return {file.relative_to(top).as_posix(): file.read_bytes() for file in found}

    def write_json(self, path: str, value: object) -> None:
        self.write(path, to_json(value) + "\n")

    @contextmanager
    def editing_json(self, path: str) -> Iterator[Json]:
        value = json.loads(self.read(path) or "{}")
        yield value
        self.write_json(path, value)

    def touch(self, path: str) -> None:
        os.utime(self.root / path, (self.clock.now, self.clock.now))

    def prepare(self, path: str) -> Path:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        return self.root / path


class Database:
    """Made on first use, and closed after each statement unless it is `held`: it can be read at any moment."""

    def __init__(self, disk: Disk, path: str, schema: str) -> None:
        self._disk, self._path, self._schema = disk, path, schema
        self._connection: sqlite3.Connection | None = None

    @contextmanager
    def held(self) -> Iterator[sqlite3.Connection]:
        """One transaction for all that is written meanwhile, which is much faster."""
        if self._connection:
            yield self._connection
            return
        is_new = not self._disk.exists(self._path)
        with closing(sqlite3.connect(self._disk.prepare(self._path))) as connection, connection:
            connection.row_factory = sqlite3.Row
            connection.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")
            if is_new:
                connection.executescript(files(__package__).joinpath(self._schema).read_text("utf-8"))
            self._connection = connection
            try:
                yield connection
            finally:
                self._connection = None
        self._disk.touch(self._path)

    def execute(self, statement: str, parameters: Sequence[object] = ()) -> list[sqlite3.Row]:
        with self.held() as connection:
            return connection.execute(statement, parameters).fetchall()

    def insert(self, table: str, /, **values: object) -> int:
        """Returns the row id. Here and in `update`, a list or dict is stored as JSON."""
        statement = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        with self.held() as connection:
            return connection.execute(statement, _cells(values)).lastrowid or 0

    def update(self, table: str, row: str | int, /, **values: object) -> None:
        assignments = ", ".join(f"{column} = ?" for column in values)
        self.execute(f"UPDATE {table} SET {assignments} WHERE id = ?", [*_cells(values), row])


def _cells(values: dict[str, object]) -> list[object]:
    return [to_json(value) if isinstance(value, list | dict) else value for value in values.values()]
