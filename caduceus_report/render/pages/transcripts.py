"""A page for each session and each system prompt."""

from collections import defaultdict
from typing import NamedTuple

from caduceus_report.audit.actions import AgentAction, Circumstances, acting_sessions, actions_in
from caduceus_report.audit.actions.tallies import counts
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.timeline import Event
from caduceus_report.audit.tool_calls import error_of
from caduceus_report.model import (
    Bundle,
    Key,
    Message,
    Outcome,
    Prompt,
    Ref,
    Relation,
    Role,
    Session,
    Stored,
    Transcript,
    load,
    one_line,
)
from caduceus_report.render.fields import fields_of, gist
from caduceus_report.render.names import numbered, slug
from caduceus_report.render.pages.messages import Flagged, MessageView, message_view
from caduceus_report.render.pages.related import FailedRun, Related, related_to_sessions
from caduceus_report.render.search import SearchItem, SearchKind
from caduceus_report.render.writer import Excerpt, Pager, Writer
from caduceus_report.wording import actions as action_words
from caduceus_report.wording import transcripts as say

_LONGEST_ERROR = 110


class SessionPlan(NamedTuple):
    """All that a session's pages depend on, besides their links and their frame."""

    session: Session
    transcript: Stored | None
    related: Related
    transcripts_since: float | None
    circumstances: Circumstances | None


class PromptPlan(NamedTuple):
    id: str
    prompt: Stored
    session_ids: list[str]


class FailedCall(NamedTuple):
    name: str
    gist: str
    error: str
    place: Ref


class Summary(NamedTuple):
    """What stands above the first page of a transcript."""

    failed_runs: list[FailedRun]
    action_counts: str
    actions: Excerpt
    notable: Excerpt
    connections: Excerpt
    changes: Excerpt
    failures: Excerpt


def session_plans(scope: Scope, events: list[Event], bundle: Bundle) -> list[SessionPlan]:
    """The profile's sessions, oldest first."""
    related = related_to_sessions(scope, events)
    acting = {session.id: around for session, around in acting_sessions(scope.snapshot, scope.profile)}
    return [
        SessionPlan(
            session,
            bundle.transcripts.get(Key(scope.profile.name, session.id)),
            related.get(session.id) or Related(),
            scope.snapshot.transcripts_since,
            acting.get(session.id),
        )
        for session in scope.profile.sessions
    ]


def prompt_plans(scope: Scope, bundle: Bundle) -> list[PromptPlan]:
    """The profile's system prompts, each with the sessions that had it, newest first."""
    holders = defaultdict(list)
    for session in reversed(scope.profile.sessions):
        holders[Key(scope.profile.name, session.prompt_id or "")].append(session.id)
    return [PromptPlan(key.id, bundle.prompts[key], ids) for key, ids in holders.items() if key in bundle.prompts]


def write_prompt(writer: Writer, plan: PromptPlan) -> None:
    text = "".join(part.text for part in load(plan.prompt, Prompt).parts)
    owner = Ref("session", plan.session_ids[0])
    holders = writer.excerpt("sessions.holder_row", plan.session_ids, say.TITLES["holders"], owner)
    writer.page(f"prompts/{slug(plan.id)}.html", "prompt.html", "sessions", text=text, holders=holders)


def write_session(writer: Writer, plan: SessionPlan) -> tuple[list[SearchItem], list[AgentAction]]:
    """Write a session's pages, and return what Search and the Actions view need of it."""
    session, stem = plan.session, f"sessions/{slug(plan.session.id)}"
    transcript = load(plan.transcript, Transcript) if plan.transcript else Transcript("", session.id)
    messages, actions = transcript.messages, actions_in(transcript, plan.circumstances) if plan.circumstances else []
    flagged = _warnings_by_call(actions)
    has_user = not session.runs_by_itself and session.relation is not Relation.SUBAGENT
    links = writer.links_from(stem)
    pages: dict[int, list[Message]] = {0: []}
    for message in messages:
        pages.setdefault(links.own.sessions[session.id].page_of(message.number), []).append(message)
    urls = {number: links.page(numbered(stem, number)) for number in pages}
    said = SearchItem(SearchKind.MESSAGES, session.name, writer.links.page(stem), [])
    called = said._replace(kind=SearchKind.CALLS, passages=[])
    for number, own in pages.items():
        views = [
            message_view(
                message,
                say.speaker(message.role, message.in_review, has_user),
                writer.times.beside(message.at, session.started_at),
                plan.related,
                flagged,
                links,
            )
            for message in own
        ]
        writer.page(
            numbered(stem, number),
            "session.html",
            "sessions",
            session=session,
            summary=None if number else _summary(writer, plan, messages, actions),
            messages=views,
            has_transcript=plan.transcript is not None,
            transcripts_since=plan.transcripts_since,
            pager=Pager(number, urls),
        )
        _index(views, numbered("", number), said, called)
    return [entry for entry in (said, called) if entry.passages], actions


def _summary(writer: Writer, plan: SessionPlan, messages: list[Message], actions: list[AgentAction]) -> Summary:
    session, owner = plan.session, Ref("session", plan.session.id)
    failures = [
        FailedCall(
            name=call.name,
            gist=gist(fields_of(call.arguments)),
            error=one_line(error_of(call), _LONGEST_ERROR),
            place=Ref("session", session.id, message=message.number, call=index),
        )
        for message in messages
        for index, call in enumerate(message.calls)
        if call.outcome is Outcome.FAILED
    ]
    notable = [action for action in actions if action.is_flagged or action.needed_approval]
    connections = list(plan.related.connections.values())
    return Summary(
        failed_runs=plan.related.failed_runs,
        action_counts=action_words.counts(counts(actions)) if actions else "",
        actions=writer.excerpt("actions.own_action_row", actions, say.TITLES["actions"], owner),
        notable=writer.excerpt("actions.own_action_row", notable, say.TITLES["actions"], owner, "notable"),
        connections=writer.excerpt("sessions.connection_row", connections, say.TITLES["connections"], owner),
        changes=writer.excerpt("sessions.change_row", plan.related.changes, say.TITLES["changes"], owner),
        failures=writer.excerpt("sessions.failure_row", failures, say.TITLES["failures"], owner),
    )


def _warnings_by_call(actions: list[AgentAction]) -> Flagged:
    flagged: Flagged = defaultdict(list)
    for action in actions:
        if action.is_flagged:
            flagged[action.place.message, action.place.call] += (flag for flag in action.flags if flag.is_warning)
    return flagged


def _index(views: list[MessageView], page: str, said: SearchItem, called: SearchItem) -> None:
    for view in views:
        text = "\n".join(filter(None, (view.message.text, view.message.reasoning)))
        if text and view.message.role is not Role.TOOL:
            said.passages.append((f"{page}#{view.anchor}", text))
        called.passages.extend((f"{page}#{call.anchor}", call.searchable) for call in view.calls)
