"""What a patch writes where it matched: `new_string`, as each release of Hermes adjusts it."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from difflib import SequenceMatcher

from caduceus_report.hermes.edits.matcher import (
    MOST_CHARACTER_PAIRS,
    Release,
    Strategy,
    TooMuchWork,
    fold,
    folded_offsets,
    locate,
)

_ESCAPED_QUOTE = re.compile(r"""\\(['"])""")


@dataclass(frozen=True)
class Patched:
    text: str
    count: int
    strategy: Strategy


def apply_patch(text: str, old: str, new: str, replace_all: bool, release: Release) -> Patched | None:
    """Patch a text as a release does. None where that release would not have applied it. Raises `TooMuchWork`."""
    if release.has(Release.V0_22):
        old, new = _with_escapes_repaired(text, old, new)
    match = locate(text, old, release)
    if match is None or (len(match.spans) > 1 and not replace_all):
        return None
    matched = "".join(text[start:end] for start, end in match.spans)
    if release.has(Release.V0_16):
        new = _unescape(new, matched)
    if len(match.spans) * len(text) > 10 * MOST_CHARACTER_PAIRS:
        raise TooMuchWork
    result = text
    for start, end in reversed(match.spans):
        written = new
        if release.has(Release.V0_19) and match.strategy is Strategy.UNICODE:
            written = _keep_typography(text[start:end] if release.has(Release.V0_22) else matched, old, new, release)
        reindents = release.has(Release.V0_16) and match.strategy is not Strategy.EXACT
        if reindents and not (release.has(Release.V0_22) and _starts_inside_a_line(text, start, end)):
            written = _reindent(written, old, text[start:end])
        result = result[:start] + written + result[end:]
    return Patched(result, len(match.spans), match.strategy)


def with_plain_quotes(argument: str) -> str:
    return _ESCAPED_QUOTE.sub(r"\1", argument)


def _with_escapes_repaired(text: str, old: str, new: str) -> tuple[str, str]:
    """Undo one level of escaping that the model added, where the file then holds `old` exactly."""
    if old in text:
        return old, new
    escaped = [set(_ESCAPED_QUOTE.findall(argument)) for argument in (old, new)]
    quotes = "".join(escaped[0] | escaped[1])
    if escaped[0] & escaped[1] and with_plain_quotes(old) in text:
        before_quotes = re.findall(rf"(\\*)[{quotes}]", f"{old}\n{new}")
        if set(before_quotes) == {"\\"}:  # any other number of backslashes shows that some were meant
            return with_plain_quotes(old), with_plain_quotes(new)
    halved = old.replace("\\\\", "\\")
    return (halved, new) if halved in text and halved.replace("\\", "\\\\") == old else (old, new)


def _starts_inside_a_line(text: str, start: int, end: int) -> bool:
    """Whether other text stands before the match on its first line that is not blank."""
    first_line, *_ = text[start:end].split("\n")
    return bool(first_line.strip() and text[text.rfind("\n", 0, start) + 1 : start].strip(" \t\r"))


def _unescape(new: str, matched: str) -> str:
    for escape, character in (("\\t", "\t"), ("\\r", "\r")):
        if character in matched:
            new = new.replace(escape, character)
    return new


def _keep_typography(matched: str, old: str, new: str, release: Release) -> str:
    """What the patch leaves alone keeps the file's own quotes and dashes."""
    plain = fold(old, release)
    if fold(matched, release) != plain:
        return new
    if len(plain) * len(new) > MOST_CHARACTER_PAIRS:
        raise TooMuchWork
    offsets = folded_offsets(matched, release)
    pieces = []
    for tag, old_from, old_to, new_from, new_to in SequenceMatcher(None, plain, new).get_opcodes():
        if tag == "equal":
            start = bisect_left(offsets, old_from)
            if offsets[start] != old_from:  # inside an expanded character; before 0.22 Hermes then copied from the top
                start = start - 1 if release.has(Release.V0_22) else 0
            pieces.append(matched[start : bisect_left(offsets, old_to)])
        else:
            pieces.append(new[new_from:new_to])
    return "".join(pieces)


def _first_indent(text: str) -> str | None:
    line = next((line for line in text.split("\n") if line.strip()), None)
    return None if line is None else line[: len(line) - len(line.lstrip(" \t"))]


def _reindent(new: str, old: str, matched: str) -> str:
    quoted, actual = _first_indent(old), _first_indent(matched)
    if quoted is None or actual is None or quoted == actual:
        return new

    def shifted(line: str) -> str:
        return actual + (line[len(quoted) :] if line.startswith(quoted) else line.lstrip(" \t"))

    return "\n".join(shifted(line) if line.strip() else line for line in new.split("\n"))
