"""The Changes view, which the Review replaces."""

from caduceus_report.audit.scope import Scope
from caduceus_report.model import Snapshot
from caduceus_report.render.writer import Writer


def write(writer: Writer, scope: Scope, earlier: Snapshot | None) -> None:
    raise NotImplementedError
