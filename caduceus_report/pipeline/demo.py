"""`--demo`: the invented home of `examples/`, which is installed as `caduceus_report.examples`."""

import importlib
from dataclasses import replace

from caduceus_report.errors import CaduceusError
from caduceus_report.fs.files import display
from caduceus_report.hermes.layout import Layout
from caduceus_report.model import Bundle, map_text
from caduceus_report.snapshot.build import Request, take
from caduceus_report.store.spool import Spool
from caduceus_report.wording.times import zone_named

_SCRIPT = "caduceus_report.examples.demo_home"


def at_the_time_of(previous: Bundle | None, request: Request) -> Request:
    """Stop the demo's clock at its archive's time. Told with other dates, the story would add every session again."""
    request = replace(request, layout=Layout(request.layout.root))  # the first has seen the folder empty
    if previous is None:
        return request
    if not previous.snapshot.is_demo:
        raise CaduceusError("that archive is of a real home; give --demo an archive of its own")
    return replace(request, now=previous.snapshot.taken_at, zone=zone_named(previous.snapshot.timezone))


def play(request: Request, spool: Spool, previous: Bundle | None) -> Bundle | None:
    """Write the home. The script pauses a day ago, and a snapshot from then gives the report changes to show."""
    for yesterday in importlib.import_module(_SCRIPT).write_demo(request.layout.root, request.now, request.zone):
        if previous is None:
            previous = take(replace(request, now=yesterday), spool)
            relabel(previous, request.layout)
    return previous


def relabel(bundle: Bundle, layout: Layout) -> None:
    """Name the home by its invented place: the temporary folder that it was written to means nothing to anyone."""
    place = importlib.import_module(_SCRIPT).PLACE
    bundle.snapshot = map_text(bundle.snapshot, lambda text: text.replace(display(layout.root), place))
    bundle.snapshot.is_demo = True
