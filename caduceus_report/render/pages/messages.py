"""A message and its tool calls as a transcript shows them. `parts/messages.html` unpacks these in order."""

from typing import NamedTuple

from markupsafe import Markup

from caduceus_report.audit.flags import Flag
from caduceus_report.model import Message, Role, ToolCall, one_line
from caduceus_report.render.fields import as_html, fields_of, gist, result_fields
from caduceus_report.render.links import Links, message_anchor
from caduceus_report.render.markdown import render_markdown
from caduceus_report.render.pages.related import Related
from caduceus_report.wording import actions, flags
from caduceus_report.wording import transcripts as say
from caduceus_report.wording.phrases import Piece
from caduceus_report.wording.words import joined

_LONG_MESSAGE = 6000
_LONGEST_GIST = 200

Mention = tuple[str, str]  # a link's text and its URL
Flagged = dict[tuple[int | None, int | None], list[Flag]]  # by message and call


class CallView(NamedTuple):
    anchor: str
    call: ToolCall
    gist: str
    remark: str
    warnings: str
    arguments: Markup
    result: Markup
    mentions: list[Mention]
    searchable: str


class MessageView(NamedTuple):
    """A message as it is shown. One with a `gist` is folded behind it."""

    anchor: str
    message: Message
    speaker: str
    time: str
    html: Markup | None
    gist: str
    calls: list[CallView]
    mentions: list[Mention]


def message_view(
    message: Message, speaker: str, time: str, related: Related, flagged: Flagged, links: Links
) -> MessageView:
    is_unfolded = message.role in (Role.USER, Role.ASSISTANT) and len(message.text) <= _LONG_MESSAGE
    return MessageView(
        anchor=message_anchor(message.number),
        message=message,
        speaker=speaker,
        time=time,
        html=render_markdown(message.text, keep_breaks=True) if message.text else None,
        gist="" if is_unfolded else one_line(message.text, _LONGEST_GIST),
        calls=[
            _call_view(call, message.number, index, related, flagged, links) for index, call in enumerate(message.calls)
        ],
        mentions=_mentions(related.mentions.get((message.number, None), []), links),
    )


def _call_view(call: ToolCall, message: int, index: int, related: Related, flagged: Flagged, links: Links) -> CallView:
    arguments = fields_of(call.arguments)
    mentions = _mentions(related.mentions.get((message, index), []), links)
    if provider := links.tool(call.name):
        mentions.append((say.TITLES["provider"], provider))
    return CallView(
        anchor=message_anchor(message, index),
        call=call,
        gist=gist(arguments),
        remark=joined([say.remark(call), actions.approval(call.approved_by)]) if call.approved_by else say.remark(call),
        warnings=" · ".join(dict.fromkeys(flags.label(flag.rule) for flag in flagged.get((message, index), ()))),
        arguments=as_html(arguments),
        result=as_html(result_fields(call)),
        mentions=mentions,
        searchable=" ".join([call.name, *(text for _, text in arguments)]),
    )


def _mentions(pieces: list[Piece], links: Links) -> list[Mention]:
    return [(piece.text, url) for piece in pieces if piece.ref and (url := links.to(piece.ref))]
