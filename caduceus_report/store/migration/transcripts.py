"""Reading anew the commands in transcripts of format 1, where a denied one had failed and none was approved."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass

import msgspec

from caduceus_report.errors import CaduceusError
from caduceus_report.hermes.sessions.results import approver_of, outcome_of
from caduceus_report.model import (
    COMMAND_TOOLS,
    Bundle,
    Key,
    Outcome,
    Stored,
    Transcript,
    load,
)

_SIGNS_OF_A_GUARD = re.compile(rb"blocked|approval", re.IGNORECASE)


@dataclass(frozen=True)
class _Reread:
    """A transcript of format 1, converted each time that it is read."""

    stored: Stored
    size: int
    digest: str
    unfailed: tuple[str, ...]  # the tool of each call that no longer counts as a failure

    def read(self) -> bytes:
        return _with_approvals(self.stored)[0]


Converted = dict[Stored, _Reread | None]


def _with_approvals(stored: Stored) -> tuple[bytes, tuple[str, ...]]:
    transcript, unfailed = load(stored, Transcript), []
    for message in transcript.messages:
        for call in (call for call in message.calls if call.name in COMMAND_TOOLS and call.result):
            call.approved_by = approver_of(call.name, call.result or "")
            if (outcome := outcome_of(call.name, call.result or "")) in (Outcome.DENIED, Outcome.WAITING):
                unfailed += [call.name] if call.outcome is Outcome.FAILED and not message.in_review else []
                call.outcome = outcome
    return msgspec.json.encode(transcript), tuple(unfailed)


def migrate_transcripts(bundle: Bundle, known: Converted) -> None:
    """Read the approvals in a bundle of format 1 anew. `known` saves opening again what snapshots share."""
    for profile in bundle.snapshot.profiles:
        for session in profile.sessions:
            stored = bundle.transcripts.get(key := Key(profile.name, session.id))
            if stored is None or session.tools.keys().isdisjoint(COMMAND_TOOLS):
                continue
            if stored not in known:
                known[stored] = _reread(stored)
            if reread := known[stored]:
                bundle.transcripts[key] = reread
                for use in filter(None, map(session.tools.get, reread.unfailed)):
                    use.failures = max(use.failures - 1, 0)


def _reread(stored: Stored) -> _Reread | None:
    """Convert a transcript, or give None where nothing changes. Damage is reported by whoever needs the transcript."""
    with suppress(CaduceusError):
        if _SIGNS_OF_A_GUARD.search(before := stored.read()):
            data, unfailed = _with_approvals(stored)
            return None if data == before else _Reread(stored, len(data), hashlib.sha256(data).hexdigest(), unfailed)
    return None
