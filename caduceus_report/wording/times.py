"""Times as people read them, in one zone."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from caduceus_report.errors import CaduceusError
from caduceus_report.model import Revision

DAY = 86_400.0
WEEK = 7 * DAY
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise CaduceusError(f"there is no time zone '{name}'; give --tz a name such as Europe/Berlin or UTC") from error


@lru_cache(maxsize=64)
def _local(minute: float, zone: ZoneInfo) -> datetime:
    return (_EPOCH + timedelta(minutes=minute)).astimezone(zone)  # `fromtimestamp` has a narrower range on Windows


@dataclass(frozen=True)
class Times:
    """The year is left out where it is that of `now`."""

    zone: ZoneInfo
    now: float

    def local(self, at: float) -> datetime:
        """To the minute, which messages in a row mostly share."""
        return _local(at // 60, self.zone)

    def date(self, day: date) -> str:
        year = "" if day.year == self.local(self.now).year else f" {day.year}"
        return f"{day.day} {_MONTHS[day.month - 1]}{year}"

    def day(self, at: float | None) -> str:
        return "date unknown" if at is None else self.date(self.local(at).date())

    def clock(self, at: float | None) -> str:
        return "" if at is None else f"{(moment := self.local(at)).hour:02}:{moment.minute:02}"

    def moment(self, at: float | None) -> str:
        return "time unknown" if at is None else f"{self.day(at)} {self.clock(at)}"

    def beside(self, at: float | None, other: float | None) -> str:
        """With the day only where it is not the other's."""
        is_same_day = at is None or (other is not None and self.local(at).date() == self.local(other).date())
        return self.clock(at) if is_same_day else self.moment(at)

    def recent(self, at: float | None) -> str:
        """The time of day for today, otherwise the day."""
        return self.clock(at) if self.day(at) == self.day(self.now) else self.day(at)

    def full(self, at: float | None) -> str:
        if at is None:
            return "time unknown"
        moment = self.local(at)
        return f"{moment.day} {_MONTHS[moment.month - 1]} {moment.year}, {self.clock(at)} {moment.tzname()}"

    def days(self, first: float | None, last: float | None) -> str:
        start, end = self.day(first), self.day(last)
        return end if first is None or start == end else f"{start} to {end}"

    def between(self, since: float | None, until: float | None) -> str:
        if until is None:
            return "time unknown"
        if since is None:
            return f"by {self.moment(until)}"
        if self.moment(since) == self.moment(until):
            return f"about {self.moment(until)}"
        if self.day(since) == self.day(until):
            return f"between {self.clock(since)} and {self.clock(until)} on {self.day(until)}"
        return f"between {self.day(since)} and {self.day(until)}"

    def of(self, revision: Revision) -> str:
        return self.moment(revision.at) if revision.is_dated else self.between(revision.since, revision.at)

    def on(self, revision: Revision) -> str:
        """To go in a sentence."""
        return f"on {self.of(revision)}" if revision.is_dated else self.of(revision)


def duration(start: float | None, end: float | None) -> str:
    if start is None or end is None or end < start:
        return ""
    seconds = round(end - start)
    for size, unit in ((DAY, "days"), (3600, "h"), (60, "min")):
        if seconds >= 2 * size:
            return f"{round(seconds / size)} {unit}"
    return f"{seconds} s"
