"""Every form of time in a home, as Unix seconds."""

import re
from bisect import bisect_left, insort
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, tzinfo

from caduceus_report.model import LATEST_TIME

_STAMP = re.compile(r"(?<!\d)(\d{4})-?(\d\d)-?(\d\d)[-_T ]?(\d\d)[-:]?(\d\d)[-:]?(\d\d)(?:[,.](\d{3})\d*)?(?!\d)")
_OFFSET = re.compile(r"[+-]\d\d:?\d\d$")
_QUARTER_HOUR = 900
_LONGEST_DELAY = 420
_NEIGHBOURS = 4


def as_time(value: object, clock: "Clock | None" = None) -> float | None:
    """Read a number or ISO 8601 text as a time. Text with no zone is on `clock`, or else in UTC."""
    if isinstance(value, str):
        try:
            value = float(value)
        except ValueError:
            value = _from_iso(str(value), clock)
    if isinstance(value, (float, int)) and not isinstance(value, bool) and 0 <= value <= LATEST_TIME:
        return float(value)
    return None


def _from_iso(text: str, clock: "Clock | None") -> float | None:
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text.strip())
        if moment.tzinfo:
            return moment.timestamp()
        reading = moment.replace(tzinfo=UTC).timestamp()
        return clock.instant(reading) if clock and 0 <= reading <= LATEST_TIME else reading
    return None


def stamp_in(name: str, clock: "Clock | None" = None) -> float | None:
    """The time in an id, a file name or a log line, such as `20260702_091500` or `2026-07-02_09-00-41`."""
    match = _STAMP.search(name)
    return as_time("{}-{}-{}T{}:{}:{}.{}".format(*match.groups("0")), clock) if match else None


class Clock:
    """The local time of the machine that wrote the home, which may not be this one.

    Session ids hold a local time and their rows the same moment in Unix seconds, which gives the offset on that day.
    """

    def __init__(self, fallback: "tzinfo | Clock") -> None:
        self._fallback = fallback
        self._offsets: list[tuple[float, int]] = []

    def learn(self, name: str, instant: float | None) -> None:
        reading = stamp_in(name)
        if reading is None or instant is None:
            return
        offset = round((reading - instant) / _QUARTER_HOUR) * _QUARTER_HOUR
        if abs(offset) <= 14 * 3600 and -5 <= instant + offset - reading <= _LONGEST_DELAY:
            insort(self._offsets, (reading, offset))

    def learn_from(self, moment: str) -> None:
        """ISO 8601 text with an offset holds both by itself."""
        if _OFFSET.search(moment):
            self.learn(moment, as_time(moment))

    def instant(self, reading: float) -> float:
        """Find the moment at which the wall clock showed `reading`, which is counted as if it were UTC."""
        middle = bisect_left(self._offsets, (reading,))
        near = self._offsets[max(middle - _NEIGHBOURS, 0) : middle + _NEIGHBOURS]
        nearest_first = sorted(near, key=lambda sample: abs(sample[0] - reading))[: _NEIGHBOURS + 1]
        # A zone that the samples bear out is better than they are: it knows when summer time begins.
        if all(round(shown - self._by_fallback(shown)) == offset for shown, offset in nearest_first):
            return self._by_fallback(reading)
        return reading - Counter(offset for _, offset in nearest_first).most_common(1)[0][0]

    def _by_fallback(self, reading: float) -> float:
        if isinstance(self._fallback, Clock):
            return self._fallback.instant(reading)
        return datetime.fromtimestamp(reading, UTC).replace(tzinfo=self._fallback).timestamp()
