"""A ticket's first page, which stands in place of each profile's Overview."""

from dataclasses import replace
from typing import NamedTuple

from caduceus_report.model import Bundle, Ref
from caduceus_report.render.links import Links
from caduceus_report.render.writer import Writer
from caduceus_report.ticket.brief import BriefLine, brief_of
from caduceus_report.ticket.inventory import inventory_of
from caduceus_report.ticket.summary import facts_of
from caduceus_report.wording.phrases import Piece

_PAGE = "index.html"
_MOST_ERRORS = 50
_MOST_CHANGES = 12


class LinkedLine(NamedTuple):
    """A line with its links resolved, since one page covers all profiles."""

    line: BriefLine
    pieces: list[tuple[Piece, str | None]]
    url: str | None


def write(writers: dict[str, Writer], ticket: Bundle) -> None:
    brief, inventory = brief_of(ticket), inventory_of(ticket)
    for writer in writers.values():
        root = writer.links_from(_PAGE).root
        links = {name: replace(other.links, root=root) for name, other in writers.items()}
        writer.page(
            _PAGE,
            "ticket.html",
            "index",
            brief=brief,
            asked_for=_rows([*brief.asked_for, *brief.missing], links),
            errors=_rows(brief.errors[:_MOST_ERRORS], links),
            changes=_rows(brief.changes[:_MOST_CHANGES], links),
            facts=facts_of(ticket.snapshot, writer.times),
            inventory=inventory,
        )


def _rows(lines: list[BriefLine], links: dict[str, Links]) -> list[LinkedLine]:
    def url(line: BriefLine, ref: Ref | None) -> str | None:
        return links[line.profile].to(ref) if ref else None

    return [
        LinkedLine(line, [(piece, url(line, piece.ref)) for piece in line.text], url(line, line.ref)) for line in lines
    ]
