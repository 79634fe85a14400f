"""Once masked, always masked: finding again, in today's exact text, the values that an archive hides.

The archive holds nothing of a secret, not even a hash. But it shows where one stood, and while the home still has
that text, what stands there is the secret.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from caduceus_report.lineage.altered_text import OUR_MASK, masked_values, unmasked_lines
from caduceus_report.masking import LISTED, Masker
from caduceus_report.model import FileHistory, JobRun, Prompt, Session, Task, Transcript, all_text

_NEVER_EDITED = (Transcript, Prompt, Session, Task, JobRun)
_IDENTIFYING_FIELDS = ("id", "path", "slug", "key", "name", "at", "started_at", "number")
_MOST_LISTED_WORDS = 4


def recall(masker: Masker, archived: object, exact: object) -> None:
    """Teach the masker what `archived`, a part of the model, hides of `exact`, the same part as it is read today."""
    for masked, text, is_unedited in _paired_texts(archived, exact, is_unedited=False):
        whole = masked_values(masked, text)
        for pattern, piece, hidden in [(masked, text, whole)] if whole else unmasked_lines(masked, text):
            secrets = [pair for pair in hidden if (whole and is_unedited) or not _may_be_an_edit(*pair)]
            masker.recall(pattern, piece, secrets)


def _may_be_an_edit(label: str, value: str) -> bool:
    """Words that were added beside a secret must not vanish into its mask."""
    return len(value.split()) > (_MOST_LISTED_WORDS if label == LISTED else 1)


def _paired_texts(old: Any, new: Any, is_unedited: bool) -> Iterator[tuple[str, str, bool]]:
    """Each masked text with the text in its place today, and whether that is sure to be the same one."""
    if type(old) is not type(new) or not isinstance(old, str | Struct | list | dict) or not _has_mask(old):
        return
    if isinstance(old, str):
        yield old, new, is_unedited
    elif isinstance(old, FileHistory):
        yield old.last_text, new.last_text, old.modified_at == new.modified_at
        yield _lines_of(old), _lines_of(new), False
    else:
        for pair in _paired_parts(old, new):
            yield from _paired_texts(*pair, is_unedited or isinstance(old, _NEVER_EDITED))


def _paired_parts(old: Any, new: Any) -> Iterator[tuple[object, object]]:
    if isinstance(old, Struct):
        yield from zip(astuple(old), astuple(new), strict=True)
    elif isinstance(old, dict):
        yield from ((value, new.get(key)) for key, value in old.items())
    else:
        today = _by_identity(new)
        for identity, items in _by_identity(old).items():
            if isinstance(identity, str) and OUR_MASK in identity:
                twins = [item for name, found in today.items() if masked_values(identity, str(name)) for item in found]
            else:
                twins = today.get(identity, [])
            yield from zip(items, twins, strict=False)


def _by_identity(items: list[object]) -> dict[object, list[object]]:
    """Records by what tells them apart, today as yesterday. Those that are alike in that stay in order."""
    found = defaultdict(list)
    for item in items:
        record = getattr(item, "file", None) or item
        found[next(filter(None, (getattr(record, name, None) for name in _IDENTIFYING_FIELDS)), None)].append(item)
    return found


def _lines_of(file: FileHistory) -> str:
    """Every line that a file or its history holds. An edit moves lines, so they are matched one by one."""
    return "\n".join(sorted({line for text in all_text(file) for line in text.split("\n")}))


def _has_mask(value: object) -> bool:
    return OUR_MASK.encode() in msgspec.json.encode(value)
