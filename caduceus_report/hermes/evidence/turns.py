"""Each tool call in its context: when it ran, who made it, and the nearest words that say why."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from caduceus_report.hermes.io.records import Record
from caduceus_report.hermes.sessions.reader import Conversation
from caduceus_report.hermes.sessions.results import argument_fields, is_cut, result_fields
from caduceus_report.hermes.sessions.transcript import own_words
from caduceus_report.lineage.edits import Edit, Gone
from caduceus_report.lineage.evidence import BEFORE_ALL, LONGEST_TURN, Change, Fidelity, Witness
from caduceus_report.model import (
    Action,
    Actor,
    Attempt,
    Message,
    Outcome,
    Place,
    Proof,
    Rationale,
    Role,
    Setback,
    Tool,
    ToolCall,
    Voice,
)

_PRECISE_ENOUGH = 900.0  # seconds: a message that can be placed this closely counts as dated
_WRITTEN_TOGETHER = 1.0  # seconds between the rows of a turn that was stored when it ended
_CRASHED = "Error executing tool"


@dataclass
class Moment:
    """A message that happened between `earliest` and `at`."""

    conversation: Conversation
    message: Message
    at: float
    earliest: float
    is_dated: bool

    @property
    def place(self) -> Place:
        return Place(self.conversation.session.id, self.message.number)

    def witness(self, state: str | Gone, proof: Proof, fidelity: Fidelity) -> Witness:
        return Witness(self.at, state, proof, fidelity, place=self.place, earliest=self.earliest)


@dataclass
class Call(Moment):
    call: ToolCall
    index: int
    earlier_words: Rationale | None

    @cached_property
    def arguments(self) -> Record:
        return argument_fields(self.call)

    @cached_property
    def result(self) -> Record:
        return result_fields(self.call.result)

    @property
    def place(self) -> Place:
        return Place(self.conversation.session.id, self.message.number, self.index)

    @property
    def folder(self) -> str:
        """Where its relative paths start."""
        return self.arguments.text("workdir") or self.conversation.session.cwd

    @property
    def succeeded(self) -> bool:
        return self.call.outcome is Outcome.OK

    @property
    def actor(self) -> Actor:
        if self.message.in_review:
            return Actor.BACKGROUND_REVIEW
        return Actor.CURATOR if self.conversation.session.source == "curator" else Actor.AGENT

    @property
    def rationale(self) -> Rationale | None:
        if text := self.message.text.strip():
            return Rationale(text, Voice.MESSAGE)
        return Rationale(self.message.reasoning, Voice.REASONING) if self.message.reasoning else self.earlier_words

    def change(self, action: Action, edit: Edit, tool: Tool, part: int = 0) -> Change:
        session = self.conversation.session
        # Call ids can repeat, even within a session, so the time is part of the key.
        when = self.call.finished_at or self.message.at or self.message.number
        return Change(
            at=self.at,
            action=action,
            edit=edit,
            actor=self.actor,
            tool=tool,
            place=self.place,
            rationale=self.rationale,
            keys=[f"call {session.id} {self.call.id} {when} {self.index}.{part}"],
            unattended=self.message.in_review or session.runs_by_itself,
            is_dated=self.is_dated,
        )

    def judged(self, change: Change) -> Change | Attempt:
        """The change as the call's result leaves it: done, in doubt, or a mere attempt."""
        # A tool that crashed may have written the file first.
        outcome = Outcome.UNKNOWN if (self.call.result or "").startswith(_CRASHED) else self.call.outcome
        if outcome in (Outcome.FAILED, Outcome.SKIPPED):
            error = self.result.text("error") or self.call.result or ""
            return change.as_attempt(Setback.FAILED if outcome is Outcome.FAILED else Setback.SKIPPED, error)
        if any(is_cut(part.old.rstrip()) or is_cut(part.new.rstrip()) for part in change.edit.fragments()):
            change.doubt = Setback.CUT_SHORT  # a model that imitates the mark does write it to the file
        elif outcome is Outcome.STAGED:
            change.doubt = Setback.STAGED
            change.keys.append(pending_key(self.result.text("pending_id")))
        elif outcome is Outcome.UNKNOWN or not self.result:
            change.doubt = Setback.UNKNOWN
        return change


def pending_key(pending_id: str) -> str:
    return f"pending {pending_id}"


def moments(conversation: Conversation, tools: frozenset[str]) -> Iterator[Moment]:
    """Every user message, and every call of one of these tools."""
    earlier_words: Rationale | None = None
    for message, at, earliest, is_dated in _timed(conversation):
        if message.role is Role.USER:
            earlier_words = Rationale(words, Voice.USER) if (words := own_words(message.text)) else None
            yield Moment(conversation, message, at, earliest, is_dated)
        elif message.role is Role.NOTICE and message.in_review:
            earlier_words = None
        for index, call in enumerate(message.calls):
            if call.name in tools:
                at = max(at, call.finished_at or at)
                yield Call(conversation, message, at, earliest, is_dated, call, index, earlier_words)
        if message.role is Role.ASSISTANT and (words := message.text.strip()):
            earlier_words = Rationale(words, Voice.EARLIER)


def _timed(conversation: Conversation) -> Iterator[tuple[Message, float, float, bool]]:
    """A message with no time takes the next one known, as if it had been written when its turn ended."""
    session, messages = conversation.session, conversation.messages
    next_known = []
    upcoming = session.last_active_at
    for message in reversed(messages):
        upcoming = message.at or upcoming
        next_known.append(upcoming)
    earliest = previous = session.started_at or BEFORE_ALL
    for message, known in zip(messages, reversed(next_known), strict=True):
        at = known or previous
        if not 0 <= at - previous <= _WRITTEN_TOGETHER:
            earliest = previous
        is_dated = message.at is not None or at - earliest <= _PRECISE_ENOUGH
        yield message, at, max(earliest, at - LONGEST_TURN) if message.at else earliest, is_dated
        previous = at
