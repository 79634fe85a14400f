"""The Sources page, which for a ticket also says what went in."""

from caduceus_report.audit.scope import Scope
from caduceus_report.model.definition import SETTINGS_PATH
from caduceus_report.render.writer import Writer
from caduceus_report.ticket.inventory import inventory_of
from caduceus_report.wording import tickets


def write(writer: Writer, scope: Scope) -> None:
    faulty = [source for source in scope.sources if source.is_faulty]
    ticket = ticket_inventory(writer, scope)
    writer.page(
        "sources.html",
        "sources.html",
        "sources",
        scope=scope,
        faulty=faulty,
        ticket=ticket,
        settings_path=SETTINGS_PATH,
    )


def ticket_inventory(writer: Writer, scope: Scope) -> dict[str, list[str]] | None:
    if scope.snapshot.ticket is None:
        return None
    indexes = writer.links.all
    transcripts = sum(entry.has_transcript for index in indexes for entry in index.sessions.values())
    inventory = inventory_of(scope.snapshot, transcripts, sum(len(index.prompts) for index in indexes))
    return {
        "Asked for": list(map(tickets.choice, scope.snapshot.ticket.asked_for)),
        "Inside": inventory.inside,
        "Left out": [*inventory.left_out, "whatever was not asked for"],
    }
