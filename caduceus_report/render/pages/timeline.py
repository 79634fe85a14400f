"""Writes the Timeline view."""

from collections import Counter

from caduceus_report.audit.scope import Scope
from caduceus_report.audit.timeline import Event
from caduceus_report.model import Topic
from caduceus_report.render.writer import Writer

_PER_PAGE = 300


def write(writer: Writer, scope: Scope, events: list[Event]) -> None:
    kinds = sorted(Counter(event.kind for event in events).items())
    for page, listing, own in writer.listings("timeline", "timeline.event_row", events, _PER_PAGE):
        days = [writer.times.day(event.at) for event in own]
        headings = [day if day != previous else "" for day, previous in zip(days, ["", *days], strict=False)]
        rows = list(zip(headings, listing.rows, strict=True))
        writer.page(
            page, "timeline.html", "timeline", listing=listing, rows=rows, kinds=kinds, faults=scope.faults(*Topic)
        )
