"""An offline audit report for Hermes Agent.

The names in `__all__` are the whole Python API, and keep working in later releases. Every other module is internal.
"""

from caduceus_report.errors import CaduceusError
from caduceus_report.pipeline.homes import Home
from caduceus_report.pipeline.reports import build_report, diff_snapshots, render_report, take_snapshot
from caduceus_report.pipeline.results import Result
from caduceus_report.pipeline.tickets import share_ticket
from caduceus_report.version import __version__

__all__ = [
    "CaduceusError",
    "Home",
    "Result",
    "__version__",
    "build_report",
    "diff_snapshots",
    "render_report",
    "share_ticket",
    "take_snapshot",
]
