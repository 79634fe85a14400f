"""The Sources page, which for a ticket also says what went in."""

from caduceus_report.audit.scope import Scope
from caduceus_report.audit.ticket.inventory import inventory_of
from caduceus_report.render.writer import Writer


def write(writer: Writer, scope: Scope) -> None:
    indexes = writer.links.all
    transcripts = sum(entry.has_transcript for index in indexes for entry in index.sessions.values())
    inventory = inventory_of(scope.snapshot, transcripts, sum(len(index.prompts) for index in indexes))
    faulty = [source for source in scope.sources if source.is_faulty]
    writer.page("sources.html", "sources.html", "sources", scope=scope, faulty=faulty, inventory=inventory)
