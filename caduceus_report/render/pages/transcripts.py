"""A page for each session and each system prompt, written in batches that need nothing but themselves."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from markupsafe import Markup

from caduceus_report.audit import words
from caduceus_report.audit.refs import Piece, Ref, task_key
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.timeline import Event
from caduceus_report.model import (
    Document,
    Key,
    Message,
    Outcome,
    Place,
    Prompt,
    Role,
    Session,
    Stored,
    ToolCall,
    Transcript,
    load,
    one_line,
    revision_label,
)
from caduceus_report.render.fields import as_html, error_of, fields_of, gist, remark_on
from caduceus_report.render.links import MESSAGES_PER_PAGE, Links, message_anchor
from caduceus_report.render.markdown import render_markdown
from caduceus_report.render.names import numbered, slug
from caduceus_report.render.search import Entry, write_shard
from caduceus_report.render.writer import Pager, Writer

_BATCH_BYTES = 2_000_000
_PAGE_OVERHEAD = 3000
_LONG_MESSAGE = 6000
_LONGEST_GIST = 200
_MOST_FAILURES_LISTED = 20
_SPEAKERS = {
    Role.USER: "User",
    Role.ASSISTANT: "Agent",
    Role.NOTICE: "Hermes",
    Role.SUMMARY: "Summary",
    Role.TOOL: "Tool",
}


@dataclass
class Related:
    """What refers to a session. `mentions` are the links to show at a message, or at one of its calls."""

    changes: list[Event] = field(default_factory=list)
    skills: dict[Piece, str] = field(default_factory=dict)
    work: list[Piece] = field(default_factory=list)
    children: list[tuple[str, str]] = field(default_factory=list)
    mentions: dict[tuple[int | None, int | None], list[Piece]] = field(default_factory=dict)

    def mention(self, place: Place, piece: Piece) -> None:
        pieces = self.mentions.setdefault((place.message, place.call), [])
        pieces += [piece] * (piece not in pieces)


class _Job(NamedTuple):
    session: Session
    transcript: Stored | None
    related: Related


@dataclass
class Batch:
    profile: str
    number: int
    transcripts_since: float | None
    jobs: list[_Job] = field(default_factory=list)
    prompts: list[tuple[str, Stored, list[str]]] = field(default_factory=list)


class CallView(NamedTuple):
    anchor: str
    call: ToolCall
    gist: str
    remark: str
    arguments: Markup
    result: Markup
    links: list[tuple[str, str]]


class FailedCall(NamedTuple):
    name: str
    gist: str
    error: str
    url: str | None


class MessageView(NamedTuple):
    """A message with a `gist` is folded behind it."""

    anchor: str
    message: Message
    speaker: str
    time: str
    html: Markup
    gist: str
    calls: list[CallView]
    links: list[tuple[str, str]]


def batches_of(scope: Scope, events: list[Event], document: Document) -> Iterator[Batch]:
    """Newest first, which is the order in which search loads them."""
    name, related = scope.profile.name, _related(scope, events)
    holders = defaultdict(list)
    for session in scope.profile.sessions:
        holders[session.prompt_id].append(session.id)
    batch, size = Batch(name, 0, scope.snapshot.transcripts_since), 0
    for session in reversed(scope.profile.sessions):
        transcript = document.transcripts.get(Key(name, session.id))
        batch.jobs.append(_Job(session, transcript, related.get(session.id) or Related()))
        size += _PAGE_OVERHEAD + (transcript.size if transcript else 0)
        prompt = document.prompts.get(Key(name, session.prompt_id or ""))
        if prompt and session.prompt_id and session.prompt_id in holders:
            batch.prompts.append((session.prompt_id, prompt, holders.pop(session.prompt_id)))
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = Batch(name, batch.number + 1, batch.transcripts_since), 0
    if batch.jobs:
        yield batch


def _related(scope: Scope, events: list[Event]) -> dict[str, Related]:
    related: dict[str, Related] = defaultdict(Related)
    for event in reversed(events):
        if event.place:
            related[event.place.session_id].changes.append(event)
    for file, skill in scope.files():
        name = words.file_name(file, skill)
        places = [
            (r.place, Piece(f"{name} {revision_label(i)}", ref=Ref("file", file.path, i)))
            for i, r in enumerate(file.revisions)
        ]
        places += [(attempt.place, Piece(name, ref=Ref("file", file.path))) for attempt in file.attempts]
        places += [
            (hint.place, Piece(f"may explain {name} {revision_label(i)}", ref=Ref("file", file.path, i)))
            for i, revision in enumerate(file.revisions)
            for hint in revision.hints
        ]
        for place, piece in places:
            if place:
                related[place.session_id].mention(place, piece)
    for skill in scope.profile.skills:
        for use in skill.uses:
            piece = Piece(skill.folder_name, "code", Ref("skill", skill.path))
            related[use.place.session_id].skills.setdefault(piece, words.USES[use.kind])
            related[use.place.session_id].mention(use.place, piece)
    for session in scope.profile.sessions:
        if session.parent_id:
            related[session.parent_id].children.append((session.id, session.relation or "child"))
    _add_work(scope, related)
    return related


def _add_work(scope: Scope, related: dict[str, Related]) -> None:
    work = [
        (
            Piece(f"task {task.name}", ref=Ref("task", task_key(board, task))),
            task.created_in,
            [r.session_id for r in task.runs],
        )
        for board in scope.snapshot.boards
        for task in board.tasks
    ]
    work += [
        (Piece(f"job {job.name}", ref=Ref("job", job.id)), job.created_in, [run.session_id for run in job.runs])
        for job in scope.profile.jobs
    ]
    for piece, created_in, session_ids in work:
        for session_id in filter(None, session_ids):
            related[session_id].work.append(piece._replace(text=f"A run of the {piece.text}"))
        if created_in:
            related[created_in.session_id].work.append(piece._replace(text=f"Created the {piece.text}"))
            related[created_in.session_id].mention(created_in, piece)


def write_batch(writer: Writer, batch: Batch) -> str:
    """Returns the path of the batch's search shard."""
    for prompt_id, stored, holders in batch.prompts:
        text = "".join(part.text for part in load(stored, Prompt).parts)
        writer.page(f"prompts/{slug(prompt_id)}.html", "prompt.html", "sessions", text=text, holders=holders[::-1])
    entries = [entry for job in batch.jobs for entry in _write_session(writer, job, batch.transcripts_since)]
    return write_shard(writer, f"messages-{batch.number}", entries)


def _write_session(writer: Writer, job: _Job, transcripts_since: float | None) -> list[Entry]:
    session, stem = job.session, f"sessions/{slug(job.session.id)}"
    messages = load(job.transcript, Transcript).messages if job.transcript else []
    pages: dict[int, list[Message]] = {0: []}
    for message in messages:
        pages.setdefault(message.number // MESSAGES_PER_PAGE, []).append(message)
    links = writer.links_from(stem)
    urls = {number: links.page(numbered(stem, number)) for number in pages}
    failures = [
        (call, links.session(session.id, message.number, index))
        for message in messages
        for index, call in enumerate(message.calls)
        if call.outcome is Outcome.FAILED
    ]
    url = writer.links.page(stem)
    said, called = Entry("Messages", session.name, url, []), Entry("Tool calls", session.name, url, [])
    for number, own in pages.items():
        views = [_message_view(message, job, links, writer) for message in own]
        writer.page(
            numbered(stem, number),
            "session.html",
            "sessions",
            session=session,
            related=job.related,
            messages=views,
            failures=[
                FailedCall(call.name, gist(fields_of(call.arguments)), error_of(call), url)
                for call, url in failures[:_MOST_FAILURES_LISTED]
            ],
            has_transcript=job.transcript is not None,
            transcripts_since=transcripts_since,
            pager=Pager(number, urls),
        )
        _index(views, numbered("", number), said, called)
    return [entry for entry in (said, called) if entry.passages]


def _index(views: list[MessageView], page: str, said: Entry, called: Entry) -> None:
    for view in views:
        text = "\n".join(filter(None, (view.message.text, view.message.reasoning)))
        if text and view.message.role is not Role.TOOL:
            said.passages.append((f"{page}#{view.anchor}", text))
        for call in view.calls:
            called.passages.append(
                (
                    f"{page}#{call.anchor}",
                    " ".join([call.call.name, *(text for _, text in fields_of(call.call.arguments))]),
                )
            )


def _message_view(message: Message, job: _Job, links: Links, writer: Writer) -> MessageView:
    def linked(call: int | None) -> list[tuple[str, str]]:
        pieces = job.related.mentions.get((message.number, call), ())
        return [(piece.text, url) for piece in pieces if piece.ref and (url := links.to(piece.ref))]

    calls = []
    for index, call in enumerate(message.calls):
        arguments, provider = fields_of(call.arguments), links.tool(call.name)
        related = linked(index) + ([("its plugin or server", provider)] if provider else [])
        calls.append(
            CallView(
                anchor=message_anchor(message.number, index),
                call=call,
                gist=gist(arguments),
                remark=remark_on(call),
                arguments=as_html(arguments),
                result=as_html(fields_of(call.result)),
                links=related,
            )
        )
    is_own_words = message.role in (Role.USER, Role.ASSISTANT)
    return MessageView(
        anchor=message_anchor(message.number),
        message=message,
        speaker="Review" if message.in_review else _SPEAKERS[message.role],
        time=writer.times.beside(message.at, job.session.started_at),
        html=render_markdown(message.text, keep_breaks=True) if message.text else Markup(),
        gist="" if is_own_words and len(message.text) <= _LONG_MESSAGE else one_line(message.text, _LONGEST_GIST),
        calls=calls,
        links=linked(None),
    )
