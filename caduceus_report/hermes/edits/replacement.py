"""What a patch writes where it matched: `new_string`, as each release of Hermes adjusts it."""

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


@dataclass(frozen=True)
class Patched:
    text: str
    count: int
    strategy: Strategy


def apply_patch(text: str, old: str, new: str, replace_all: bool, release: Release) -> Patched | None:
    """None where that release would not have applied it. Raises `TooMuchWork`."""
    match = locate(text, old, release)
    if match is None or (len(match.spans) > 1 and not replace_all):
        return None
    matched = "".join(text[start:end] for start, end in match.spans)
    if release.has(Release.V0_16):
        new = _unescape(new, matched)
    if release.has(Release.V0_19) and match.strategy is Strategy.UNICODE:
        new = _keep_typography(matched, old, new, release)
    if len(match.spans) * len(text) > 10 * MOST_CHARACTER_PAIRS:
        raise TooMuchWork
    reindents = release.has(Release.V0_16) and match.strategy is not Strategy.EXACT
    result = text
    for start, end in reversed(match.spans):
        result = result[:start] + (_reindent(new, old, text[start:end]) if reindents else new) + result[end:]
    return Patched(result, len(match.spans), match.strategy)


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
            # Hermes copies from the very start when the stretch begins inside an expanded character.
            pieces.append(matched[start if offsets[start] == old_from else 0 : bisect_left(offsets, old_to)])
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
