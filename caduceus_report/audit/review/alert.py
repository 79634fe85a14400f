"""The alert: what has not been told yet, short enough for a chat message."""

import re
from bisect import bisect_right
from collections import Counter
from itertools import accumulate
from typing import NamedTuple

from caduceus_report.audit.flags import Flag
from caduceus_report.audit.review.cards import ReviewCard, card_of
from caduceus_report.audit.review.items import ProfileFinding, Review
from caduceus_report.audit.severity import Severity
from caduceus_report.model import one_line, shorten
from caduceus_report.wording import flags, words
from caduceus_report.wording import review as say
from caduceus_report.wording.commands import command
from caduceus_report.wording.invisible import visible
from caduceus_report.wording.phrases import Phrase, text_of
from caduceus_report.wording.times import Times

LONGEST = 3500  # bytes: some senders count those and some characters, up to about 4,000, and may add a subject
_LONGEST_LINE = 200
_MOST_QUOTED_LINES = 2
_LONGEST_NAME = 40
_LONGEST_ENDING = 400
_ROOM_FOR_NAMES = 500
_ROOM_FOR_COUNTING = 60
_FLAGS = {Severity.WARNING: 0, Severity.NOTICE: 3}
_FINDINGS = {Severity.FAULT: 1, Severity.WARNING: 2, Severity.NOTICE: 4}
_ATTACHMENT = re.compile(r"(?i)(?<=MEDIA):")  # Hermes's sender would attach the file that follows it
_CONTROL = re.compile(r"[\0-\x1f\x7f-\x9f]")


class _Entry(NamedTuple):
    """One thing to tell. `rank` puts a flagged change first, since many failing jobs must not crowd it out."""

    rank: int
    name: str
    text: str


def alert_of(review: Review, severity: Severity, times: Times) -> str:
    """Tell the worst in full, name as much of the rest as fits, and count what is left."""
    entries = [_of_card(card_of(item, review, times)) for item in review.reaching(severity)]
    entries += [_of_finding(found) for found in review.findings if found.finding.severity >= severity]
    if not entries:
        return ""
    entries.sort(key=lambda entry: entry.rank)
    opening = say.alert_opening(len(entries))
    ending = _line(say.alert_ending(command(review.snapshot, review.profile, "review") or ""), _LONGEST_ENDING)
    room = LONGEST - _size(opening) - _size(ending) - _ROOM_FOR_COUNTING
    told = [entry.text for entry in entries]
    if len(_fitting(told, room)) == len(entries):
        return "\n\n".join([opening, *told, ending])
    told = _fitting(told, room - _ROOM_FOR_NAMES)
    rest = Counter(entry.name for entry in entries[len(told) :])
    named = _fitting(list(rest), room - sum(map(_size, told)))
    unnamed = rest.total() - sum(rest[name] for name in named)
    return "\n\n".join([opening, *told, say.alert_also(named, unnamed), ending])


def _size(text: str) -> int:
    """Count a text's bytes, with the two that part it from the next."""
    return len(text.encode(errors="replace")) + 2


def _fitting(texts: list[str], room: int) -> list[str]:
    return texts[: bisect_right(list(accumulate(map(_size, texts))), room)]


def _line(text: str, limit: int = _LONGEST_LINE) -> str:
    """Make text from the home one line that means nothing to a terminal or a sender."""
    return shorten(_ATTACHMENT.sub(" :", _CONTROL.sub("\ufffd", visible(one_line(text, limit)))), limit)


def _plain(said: Phrase | None) -> str:
    return _line(text_of(said or []))


def _quoted(flag: Flag, sign: str) -> str:
    """Of a long line, quote the part that the rule met."""
    start = max(flag.text.find(flag.detail) - _LONGEST_LINE // 2, 0) if len(flag.text) > _LONGEST_LINE else 0
    return _line(f"{sign} {'…' if start else ''}{flag.text[start:]}")


def _of_card(card: ReviewCard) -> _Entry:
    flagged = sorted((line for line in card.excerpt.lines if line.flags), key=lambda line: line.flags[0].rule.rank)
    quoted = [_quoted(line.flags[0], line.sign.strip() or "$") for line in flagged[:_MOST_QUOTED_LINES]]
    headline = f"{_plain(card.headline)} [{words.joined(flags.label(flag.rule) for flag in card.leading_flags)}]"
    lines = [f"* {headline}", *quoted, _plain(card.byline), _plain(card.reach)]
    return _Entry(_FLAGS[card.flag.severity], _line(card.name, _LONGEST_NAME), "\n  ".join(filter(None, lines)))


def _of_finding(found: ProfileFinding) -> _Entry:
    named = next((piece.text for piece in found.finding.text if piece.style in ("name", "code")), str(found))
    return _Entry(
        _FINDINGS[found.finding.severity], _line(named, _LONGEST_NAME), f"* {_line(str(found), 2 * _LONGEST_LINE)}"
    )
