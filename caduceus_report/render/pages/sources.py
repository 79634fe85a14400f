"""The Sources page."""

from caduceus_report.audit.scope import Scope
from caduceus_report.model.definition import SETTINGS_PATH
from caduceus_report.render.writer import Writer


def write(writer: Writer, scope: Scope) -> None:
    faulty = [source for source in scope.sources if source.is_faulty]
    writer.page("sources.html", "sources.html", "sources", scope=scope, faulty=faulty, settings_path=SETTINGS_PATH)
