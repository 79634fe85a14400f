"""Typed access to a row or an object in which any field may be missing, of the wrong type, or broken."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from caduceus_report.fs.decoding import decode
from caduceus_report.fs.errors import Unreadable
from caduceus_report.fs.files import display
from caduceus_report.fs.parsers import parse_json, parse_yaml, to_json
from caduceus_report.hermes.io.clock import Clock, as_time
from caduceus_report.hermes.io.credential_files import Guard
from caduceus_report.hermes.io.files import LARGEST_RECORDS, read_text
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.model import Cause, Item, Unit, Why

LARGEST_NUMBER = 10**15  # thousands of these still add up within 64 bits
MOST_BAD_LINES = 10_000
_FLAGS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


class Record:
    """A row or an object.

    A bad field reads as empty or None, and is reported to `log`. What a model wrote is read without a log.
    """

    __slots__ = ("fields", "item", "log")

    def __init__(self, fields: Mapping[str, Any], item: str | Item = "", log: SourceLog | None = None) -> None:
        self.fields, self.item, self.log = fields, item, log

    @classmethod
    def of(cls, value: object, item: str | Item = "", log: SourceLog | None = None) -> "Record":
        if not isinstance(value, dict):
            raise Unreadable(Cause(Why.NOT_A_RECORD))
        return cls(value, item, log)

    def __contains__(self, key: str) -> bool:
        return self.fields.get(key) is not None

    def __bool__(self) -> bool:
        return bool(self.fields)

    def quiet(self) -> "Record":
        """Give this record without its log, for a field that has several lawful shapes."""
        return Record(self.fields)

    def complain(self, key: str, why: Why, cause: Cause | None = None) -> None:
        if self.log:
            self.log.problem(self.item, Cause(why, key, cause=cause))

    def value(self, key: str) -> Any:
        value = self.fields.get(key)
        if type(value) is not bytes:
            return value
        try:
            return value.decode()
        except UnicodeDecodeError:
            decoded = decode(value)
            if self.log:
                self.log.warn(self.item, Cause(Why.IN_FIELD, key, cause=decoded.warning))
            return decoded.text

    def text(self, key: str) -> str:
        if (value := self.fields.get(key)) is None:
            return ""
        if type(value) is str or type(value := self.value(key)) is str:
            return value
        try:
            return to_json(value)
        except Unreadable:
            self.complain(key, Why.FIELD_NOT_TEXT)
            return ""

    def as_text(self) -> str:
        return Record({"fields": self.fields}).text("fields")

    def number(self, key: str) -> float | None:
        value = self.value(key)
        if value is None or value == "":
            return None
        try:
            number = float(value)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if 0 <= number <= LARGEST_NUMBER:
            return number
        self.complain(key, Why.FIELD_NOT_NUMBER)
        return None

    def count(self, key: str) -> int | None:
        return None if (number := self.number(key)) is None else int(number)

    def time(self, key: str, clock: Clock | None = None) -> float | None:
        value = self.value(key)
        if (moment := as_time(value, clock)) is None and value not in (None, ""):
            self.complain(key, Why.FIELD_NOT_TIME)
        return moment

    def flag(self, key: str, default: bool = False) -> bool:
        value = self.fields.get(key)
        if value is None:
            return default
        if value in (0, 1):
            return bool(value)
        if (flag := _FLAGS.get(self.text(key).strip().lower())) is not None:
            return flag
        self.complain(key, Why.FIELD_NOT_FLAG)
        return default

    def structure(self, key: str) -> Any:
        """A list or an object, which may be stored as JSON, even twice over."""
        value = self.value(key)
        try:
            for _ in range(3):
                if not isinstance(value, str):
                    break
                value = parse_json(value) if value.strip() else None
        except Unreadable as error:
            self.complain(key, Why.FIELD_UNREADABLE, error.cause)
            return None
        return value

    def record(self, key: str) -> "Record":
        value = self.structure(key)
        if value and not isinstance(value, dict):
            self.complain(key, Why.FIELD_NOT_RECORD)
        return Record(value if isinstance(value, dict) else {}, self.item, self.log)

    def records(self, key: str) -> list["Record"]:
        value = self.structure(key)
        items = [] if value is None else _as_list(value)
        records = [Record(item, self.item, self.log) for item in items if isinstance(item, dict)]
        if len(records) < len(items):
            self.complain(key, Why.FIELD_NOT_RECORDS)
        return records

    def items(self, key: str) -> list[Any]:
        """A list, where a single item may stand without brackets."""
        value = self.value(key)
        if isinstance(value, str) and value.lstrip().startswith("["):
            value = self.structure(key)
        return [] if value in (None, "") else _as_list(value)

    def strings(self, key: str) -> list[str]:
        items = [item for item in self.items(key) if item is not None]
        if any(isinstance(item, dict | list) for item in items):
            self.complain(key, Why.FIELD_NOT_NAMES)
        return [name for item in items if not isinstance(item, dict | list) and (name := str(item).strip())]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def read_json(path: Path, log: SourceLog, guard: Guard) -> Record:
    value = parse_json(read_text(path, log, guard, LARGEST_RECORDS))
    return Record.of(value, log.current_item or display(path.name), log)


def yaml_record(text: str, item: str | Item, log: SourceLog) -> Record:
    if (pasted := text.find(":\xa0")) >= 0:
        line = text.count("\n", 0, pasted) + 1
        log.warn(item, Cause(Why.NO_BREAK_SPACE, count=line))
    value = parse_yaml(text)
    return Record.of({} if value is None else value, item, log)


def read_json_lines(path: Path, log: SourceLog, guard: Guard) -> list[Record]:
    records = []
    bad_lines = 0
    for number, line in enumerate(read_text(path, log, guard, LARGEST_RECORDS).split("\n"), 1):
        if not line.strip():
            continue
        item = Item(display(path.name), Unit.LINE, str(number))
        if bad_lines == MOST_BAD_LINES:
            log.problem(item, Cause(Why.TOO_MANY_BAD_LINES, limit=MOST_BAD_LINES))
            break
        try:
            records.append(Record.of(parse_json(line), item, log))
        except Unreadable as error:
            log.problem(item, error.cause)
            bad_lines += 1
    return records
