"""Times as people read them, in one zone."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from babel.dates import format_date

from caduceus_report.errors import CaduceusError
from caduceus_report.model import Revision, Snapshot
from caduceus_report.wording.language import language, message, tr

DAY = 86_400.0
WEEK = 7 * DAY
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DURATIONS = ((DAY, message("{count} days")), (3600, message("{count} h")), (60, message("{count} min")))


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise CaduceusError(f"there is no time zone '{name}'; give --tz a name such as Europe/Berlin or UTC") from error


def zone_or_utc(name: str) -> ZoneInfo:
    """Find a zone that a snapshot names, which this machine may not know."""
    with suppress(CaduceusError):
        return zone_named(name)
    return ZoneInfo("UTC")


@lru_cache(maxsize=64)
def _local(minute: float, zone: ZoneInfo) -> datetime:
    return (_EPOCH + timedelta(minutes=minute)).astimezone(zone)  # `fromtimestamp` has a narrower range on Windows


@lru_cache(maxsize=4096)
def _formatted(day: date, pattern: str, locale: str) -> str:
    """Format a day by one of Unicode's date patterns, which a translation gives in its own order."""
    return format_date(day, pattern, locale)


@dataclass(frozen=True)
class Times:
    """Times in one zone and in the language in use. The year is left out where it is that of `now`."""

    zone: ZoneInfo
    now: float

    def local(self, at: float) -> datetime:
        """Give the local time, to the minute, which messages in a row mostly share."""
        return _local(at // 60, self.zone)

    def month(self, day: date) -> str:
        return _formatted(day, tr("MMM y"), language())

    def date(self, day: date) -> str:
        return _formatted(day, tr("d MMM") if day.year == self.local(self.now).year else tr("d MMM y"), language())

    def day(self, at: float | None) -> str:
        return tr("date unknown") if at is None else self.date(self.local(at).date())

    def clock(self, at: float | None) -> str:
        return "" if at is None else f"{(moment := self.local(at)).hour:02}:{moment.minute:02}"

    def moment(self, at: float | None) -> str:
        return tr("time unknown") if at is None else f"{self.day(at)} {self.clock(at)}"

    def beside(self, at: float | None, other: float | None) -> str:
        """Give a time, with the day only where it is not the other's."""
        is_same_day = at is None or (other is not None and self.local(at).date() == self.local(other).date())
        return self.clock(at) if is_same_day else self.moment(at)

    def recent(self, at: float | None) -> str:
        """The time of day for today, otherwise the day."""
        return self.clock(at) if self.day(at) == self.day(self.now) else self.day(at)

    def full(self, at: float | None) -> str:
        if at is None:
            return tr("time unknown")
        moment = self.local(at)
        day = _formatted(moment.date(), tr("d MMM y"), language())
        return tr("{day}, {clock} {zone}", day=day, clock=self.clock(at), zone=moment.tzname())

    def days(self, first: float | None, last: float | None) -> str:
        start, end = self.day(first), self.day(last)
        return end if first is None or start == end else tr("{start} to {end}", start=start, end=end)

    def between(self, since: float | None, until: float | None) -> str:
        if until is None:
            return tr("time unknown")
        if since is None:
            return tr("by {time}", time=self.moment(until))
        if self.moment(since) == self.moment(until):
            return tr("about {time}", time=self.moment(until))
        if self.day(since) == self.day(until):
            return tr(
                "between {start} and {end} on {day}",
                start=self.clock(since),
                end=self.clock(until),
                day=self.day(until),
            )
        return tr("between {start} and {end}", start=self.day(since), end=self.day(until))

    def of(self, revision: Revision) -> str:
        return self.moment(revision.at) if revision.is_dated else self.between(revision.since, revision.at)

    def on(self, revision: Revision) -> str:
        """When it came about, in the form that goes into a sentence."""
        return tr("on {time}", time=self.of(revision)) if revision.is_dated else self.of(revision)


def duration(start: float | None, end: float | None) -> str:
    if start is None or end is None or end < start:
        return ""
    seconds = round(end - start)
    for size, sentence in _DURATIONS:
        if seconds >= 2 * size:
            return tr(sentence, count=round(seconds / size))
    return tr("{count} s", count=seconds)


def own_times(snapshot: Snapshot) -> Times:
    """Give times in the zone of the machine that took the snapshot, so that a day is the same wherever it is shown."""
    return Times(zone_or_utc(snapshot.timezone), snapshot.taken_at)
