"""The calendar by which a snapshot is judged."""

from contextlib import suppress
from zoneinfo import ZoneInfo

from caduceus_report.errors import CaduceusError
from caduceus_report.model import Snapshot
from caduceus_report.wording.times import Times, zone_named


def own_times(snapshot: Snapshot) -> Times:
    """Use the zone of the machine that took it, so that a day is the same wherever the snapshot is shown."""
    zone = ZoneInfo("UTC")
    with suppress(CaduceusError):
        zone = zone_named(snapshot.timezone)
    return Times(zone, snapshot.taken_at)
