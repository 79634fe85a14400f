"""A finding, and how repeats fold into one."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import KW_ONLY, dataclass, field, replace

from caduceus_report.audit.severity import Severity
from caduceus_report.model import Ref, Revision, TrackedFile
from caduceus_report.wording import words
from caduceus_report.wording.phrases import Phrase, Piece

_TELLING = re.compile(r"\b(?:[^\W\d]+|[45]\d\d)\b")  # words and HTTP statuses, but no ids, times or counts
_DATE_WORDS = re.compile(r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b")
_DECIMALS = re.compile(r"\d+(?:[.,:]\d+)+")


@dataclass(frozen=True)
class Finding:
    """Something that needs a look. One that `lasts` stays until it is mended; any other folds away after a week.

    It came about at `at`, or between `since` and `at`. One that `is_change` only says who changed a file, and the
    review shows that change in its place. `occurrences` name the repeats folded into it, and `others` link to them.
    A finding is new when it has an occurrence that it lacked. Unless it `is_change`, the archive stores its
    occurrences: so they are names, ids and numbers, never texts.
    """

    rule: str
    severity: Severity
    text: Phrase
    ref: Ref
    _: KW_ONLY
    at: float | None = None
    since: float | None = None
    lasts: bool = False
    is_change: bool = False
    occurrences: Set[object] = frozenset()
    others: list[Piece] = field(default_factory=list)

    def __str__(self) -> str:
        """Give its text. With no styles to set a quotation apart, a colon does."""
        said = ""
        for piece in self.text:
            said = words.labelled(said, piece.text.lstrip()) if piece.style == "quote" else said + piece.text
        return said


def occurrences_in(tracked: TrackedFile) -> list[tuple[str, object, int]]:
    """Name each revision by what outlasts its records: the file, the text, and how often it has had that text."""
    seen: Counter[object] = Counter()
    occurrences: list[tuple[str, object, int]] = []
    for revision in tracked.file.revisions:
        seen[revision.state] += 1
        occurrences.append((tracked.name, revision.state, seen[revision.state]))
    return occurrences


def way_of_failing(error: str) -> int:
    """Tell errors apart by their wording, in one byte: too little to test a guess at a secret in one."""
    line = _DECIMALS.sub("", _DATE_WORDS.sub("", words.last_line(error)))
    return zlib.crc32(" ".join(_TELLING.findall(line)).encode(errors="replace")) % 256


def earliest(revision: Revision) -> float | None:
    """Give the start of the span in which a revision came about, where its `moment` is only the end of one."""
    return None if revision.is_dated or revision.modified_at else revision.since


def as_one(findings: list[Finding], text: Phrase) -> Iterator[Finding]:
    """Fold findings that are likely to have one cause into one."""
    if len(findings) < 2:
        yield from findings
        return
    latest = max(findings, key=lambda finding: finding.at or 0)
    occurrences = frozenset(occurrence for finding in findings for occurrence in finding.occurrences)
    others = [Piece(str(finding), ref=finding.ref) for finding in findings]
    yield replace(latest, text=text, occurrences=occurrences, others=others)
