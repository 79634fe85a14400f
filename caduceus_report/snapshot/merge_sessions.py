"""Keeping the sessions, messages and tokens that Hermes has dropped."""

from collections import defaultdict
from collections.abc import Callable, Hashable

from msgspec import Struct
from msgspec.structs import replace

from caduceus_report.model import Bundle, Key, Message, Profile, Prompt, Session, Storage, Stored, Transcript, load
from caduceus_report.store.spool import Spool

# Hermes clears these when it prunes another session, and a session's file or bare row lacks them.
_KEPT_WHEN_EMPTY = ("title", "opening", "model", "parent_id", "relation", "job_id", "task_id", "cwd", "tools")


def may_hold_more(then: Session, now: Session | None) -> bool:
    """Whether the earlier transcript may have messages that today's lacks."""
    return now is None or (now.message_count, now.active_at) != (then.message_count, then.active_at)


def merge_sessions(earlier: Profile, profile: Profile, previous: Bundle, current: Bundle, spool: Spool) -> None:
    sessions = {session.id: session for session in profile.sessions}
    prompt_ids: dict[str, str] = {}
    for then in earlier.sessions:
        key = Key(earlier.name, then.id)
        if now := sessions.get(then.id):
            _keep_summary(now, then)
        else:
            now = sessions[then.id] = replace(then, stored_in=Storage.ARCHIVE, prompt_id=None)
        if key in previous.transcripts and key not in current.transcripts:
            current.transcripts[key] = _taken_back(previous.transcripts[key], then, now)
        elif key in previous.transcripts and may_hold_more(then, now):
            current.transcripts[key] = _joined(previous.transcripts[key], current.transcripts[key], then, now, spool)
        prompt = previous.prompts.get(Key(earlier.name, then.prompt_id or ""))
        if prompt and then.prompt_id and not now.prompt_id:
            # Its old id may name another prompt by now, so it takes that of the first kept session that had it.
            now.prompt_id = prompt_ids.setdefault(then.prompt_id, then.id)
            if now.prompt_id == then.id:
                is_named_so = then.prompt_id == then.id
                current.prompts[key] = prompt if is_named_so else spool.add(replace(load(prompt, Prompt), id=then.id))
    profile.sessions = sorted(sessions.values(), key=lambda session: (session.started_at or 0, session.id))


def fill_in(now: Struct, then: Struct, *fields: str) -> None:
    """Give those of these fields that are empty now their earlier values."""
    for name in fields:
        setattr(now, name, getattr(now, name) or getattr(then, name))


def _keep_summary(now: Session, then: Session) -> None:
    """What is left of a pruned session, in a file or in an old copy of the database, may tell less than was known."""
    fill_in(now, then, *_KEPT_WHEN_EMPTY)
    is_remnant = now.stored_in is not Storage.DATABASE
    if then.tokens and (now.tokens is None or (is_remnant and now.tokens.total < then.tokens.total)):
        now.tokens, now.cost, now.pricing, now.usage = then.tokens, then.cost, then.pricing, then.usage


def _taken_back(transcript: Stored, then: Session, now: Session) -> Stored:
    """Make the session tell of its earlier transcript, unless it has gone on since."""
    if (now.active_at or 0) <= (then.active_at or 0) or not now.message_count:
        now.message_count, now.copy_count, now.tools = then.message_count, then.copy_count, then.tools
        now.last_active_at = max(now.last_active_at or 0, then.last_active_at or 0) or None
    return transcript


def _joined(old: Stored, new: Stored, then: Session, now: Session, spool: Spool) -> Stored:
    """Today's transcript with any messages that it has lost.

    If it has also gone on, they come last, marked as undone, since today's lineage points into today's numbers.
    """
    transcript = load(new, Transcript)
    lost, gained = _unmatched(load(old, Transcript).messages, transcript.messages)
    if not lost:
        return new
    if not gained:
        return _taken_back(old, then, now)
    number = max(message.number + len(message.calls) for message in transcript.messages)
    for message in lost:
        transcript.messages.append(replace(message, number=number + 1, undone=True))
        number += 1 + len(message.calls)
    return spool.add(transcript)


def _unmatched(old: list[Message], new: list[Message]) -> tuple[list[Message], list[Message]]:
    """The messages of each that the other lacks. One may have been stamped anew, or masked anew, but not both."""
    marks: list[Callable[[Message], Hashable]] = [
        lambda message: (message.text, *(call.id for call in message.calls)),
        lambda message: message.at or message.number,
    ]
    for mark in marks:
        waiting = defaultdict(list)
        for message in reversed(old):
            waiting[mark(message)].append(message)
        new = [message for message in new if not (waiting[mark(message)] and waiting[mark(message)].pop())]
        old = sorted((message for left in waiting.values() for message in left), key=lambda message: message.number)
    return old, new
