"""An offline audit report for Hermes Agent.

The names in `__all__` are the whole Python API, and keep working in later releases. Every other module is internal.
"""

import importlib

TYPE_CHECKING = False  # importing `typing` takes time, in which Ctrl-C could not be caught
if TYPE_CHECKING:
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
_MODULES = ("errors", "version", "pipeline.homes", "pipeline.results", "pipeline.reports", "pipeline.tickets")


def __getattr__(name: str) -> object:
    """Import a name of the API on its first use, since the command line needs few of them and has to start fast."""
    for module in _MODULES if name in __all__ else ():
        if found := getattr(importlib.import_module(f"{__name__}.{module}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
