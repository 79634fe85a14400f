"""Turning a snapshot of format 1 into one of today's, as it is read. Stored files stay as they are.

Format 1 held sentences where there are now codes. One that stands for no code is kept as it was written.
"""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache
from typing import Any

import msgspec

from caduceus_report.model import (
    FORMAT,
    ChoiceKind,
    HintKind,
    SourceKind,
    Unit,
    Why,
)
from caduceus_report.store.migration import sentences

Json = dict[str, Any]

_FIELDS = {"name": r".+?", "detail": r".+?", "cause": r".+", "count": r"[\d,]{1,20}", "limit": r"[\d,]{1,20}"}
_LONGEST_SENTENCE = 500
_UNITS = {
    "line": Unit.LINE,
    "row": Unit.ROW,
    "rows after": Unit.ROWS_AFTER,
    "job": Unit.JOB,
    "entry": Unit.ENTRY,
    "session": Unit.SESSION,
    "the log of": Unit.TASK_LOG,
    "the snapshot of": Unit.SNAPSHOT,
}
_ITEM = re.compile(rf"(?:([^,]+), )?({'|'.join(_UNITS)}) (.+)")


def migrated(snapshot: Any) -> Any:
    """The JSON of a format-1 snapshot in today's form, changed in place."""
    try:
        snapshot["format"] = FORMAT
        for profile in snapshot.get("profiles", []):
            _profile(profile)
        _convert_each(snapshot, "sources", _source)
        _convert_each(snapshot.get("ticket") or {}, "asked_for", _choice)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise msgspec.ValidationError("it does not have the fields of format 1") from error
    return snapshot


def _convert(record: Json, field: str, convert: Callable[[Any], Any]) -> None:
    if value := record.pop(field, None):
        record[field] = convert(value)


def _convert_each(record: Json, field: str, convert: Callable[[Any], Any]) -> None:
    _convert(record, field, lambda items: list(map(convert, items)))


def _profile(profile: Json) -> None:
    _convert(profile, "versions", lambda found: {sentences.COMPONENTS.get(k, k): v for k, v in found.items()})
    _convert(profile.get("soul") or {}, "stock", lambda name: sentences.STOCK_SOULS.get(name, name))
    _convert_each(profile, "sources", _source)
    for file in _files(profile):
        _convert(file, "problem", _cause)
        for revision in file.get("revisions", []):
            _convert_each(revision, "hints", _hint)
    for plugin in profile.get("plugins", []):
        _convert(plugin, "problem", _cause_in_file)
        _convert(plugin, "reason", lambda reason: reason.removeprefix("listed in ").removeprefix("selected by "))
    for hook in profile.get("hooks", []):
        if hook["kind"] == "shell" and hook.get("description", "").startswith("For tools matching "):
            hook["matcher"] = hook.pop("description").removeprefix("For tools matching ")


def _files(profile: Json) -> Iterator[Json]:
    for skill in profile.get("skills", []):
        yield from (skill["main"], *skill.get("supporting", []))
    yield from (owner["file"] for owner in (profile.get("soul"), *profile.get("memories", [])) if owner)


def _source(source: Json) -> Json:
    name = source.pop("name")
    if name.startswith("Kanban board "):
        source |= {"kind": SourceKind.BOARD, "name": name.removeprefix("Kanban board ")}
    else:
        source["kind"] = sentences.SOURCES.get(name, name)
    for field in ("problems", "warnings"):
        _convert_each(source, field, lambda told: {"item": _item(told["item"]), "cause": _cause(told["cause"])})
    return source


def _item(text: str) -> Json:
    match = _ITEM.fullmatch(text)
    return {"name": match[1] or "", "unit": _UNITS[match[2]], "key": match[3]} if match else {"name": text}


def _cause(text: str) -> Json:
    for pattern, code in _cause_patterns() if len(text) <= _LONGEST_SENTENCE else ():
        if match := pattern.fullmatch(text):
            cause = {"code": code, **match.groupdict()}
            _convert(cause, "cause", _cause)
            for field in ("count", "limit"):
                _convert(cause, field, lambda number: int(number.replace(",", "")))
            return cause
    return {"code": Why.AS_WRITTEN, "detail": text}


@cache
def _cause_patterns() -> list[tuple[re.Pattern[str], Why]]:
    """The most literal first: `it is not text` is not `{name} is not text`."""

    def pattern(sentence: str) -> re.Pattern[str]:
        return re.compile(re.sub(r"\\{(\w+)\\}", lambda m: f"(?P<{m[1]}>{_FIELDS[m[1]]})", re.escape(sentence)))

    ordered = sorted(sentences.CAUSES, key=lambda sentence: -len(re.sub(r"{\w+}", "", sentence)))
    return [(pattern(sentence), sentences.CAUSES[sentence]) for sentence in ordered]


def _cause_in_file(text: str) -> Json:
    name, colon, rest = text.partition(": ")
    return {"code": Why.IN_FILE, "name": name, "cause": _cause(rest)} if colon and " " not in name else _cause(text)


def _hint(hint: Json) -> Json:
    text = hint.pop("text")
    if counted := re.fullmatch(r"Hermes counted ([\d,]+) patch(?:es)? that no transcript shows; .*", text):
        return hint | {"kind": HintKind.COUNTED_PATCHES, "count": int(counted[1].replace(",", ""))}
    return hint | (
        {"kind": sentences.HINTS[text]} if text in sentences.HINTS else {"kind": HintKind.AS_WRITTEN, "text": text}
    )


def _choice(text: str) -> Json:
    if text == "every skill, session, task, job and plugin":
        return {"kind": ChoiceKind.EVERYTHING}
    if since := re.fullmatch(r"everything since (.{16}) UTC", text):
        return {"kind": ChoiceKind.SINCE, "at": datetime.fromisoformat(f"{since[1]}Z").timestamp()}
    kind, _, name = text.partition(" ")
    return {"kind": kind, "name": name} if ChoiceKind(kind).is_known else {"kind": text, "name": text}
