"""Sessions and system prompts in batches, each of which needs nothing but itself and has one search shard."""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import msgspec

from caduceus_report.audit.scope import Scope
from caduceus_report.audit.timeline import Event
from caduceus_report.model import Bundle
from caduceus_report.render.names import slug
from caduceus_report.render.pages.actions import in_brief, packed
from caduceus_report.render.pages.transcripts import (
    PromptPlan,
    SessionPlan,
    prompt_plans,
    session_plans,
    write_prompt,
    write_session,
)
from caduceus_report.render.search import encoded, write_shard
from caduceus_report.render.writer import Writer

_BATCH_BYTES = 1_500_000
_PAGE_OVERHEAD = 3000


class Batch(NamedTuple):
    profile: str
    sessions: list[SessionPlan]
    prompts: list[PromptPlan]

    @property
    def size(self) -> int:
        return sum(map(_size_of, self.sessions))


class Written(NamedTuple):
    """What a batch gives the views: the path of its search shard, and its sessions' `packed` actions."""

    profile: str
    shard: str
    actions: bytes


class _SessionData(NamedTuple):
    search_items: list[msgspec.Raw]
    actions: msgspec.Raw


def batches_of(scope: Scope, events: list[Event], bundle: Bundle) -> list[Batch]:
    """Divide a profile's sessions, newest first, which is the order in which search loads them."""
    prompts = defaultdict(list)
    for prompt in prompt_plans(scope, bundle):
        prompts[prompt.session_ids[0]].append(prompt)
    return [
        Batch(scope.profile.name, plans[::-1], [prompt for plan in plans for prompt in prompts[plan.session.id]])
        for plans in _chunks(session_plans(scope, events, bundle))
    ][::-1]


def _chunks(plans: list[SessionPlan]) -> Iterator[list[SessionPlan]]:
    """End a chunk where a session's own id and size say, so that a new or pruned session moves no other."""
    start = size = 0
    for end, plan in enumerate(plans, 1):
        own = _size_of(plan)
        size += own
        if end == len(plans) or zlib.crc32(plan.session.id.encode()) % _BATCH_BYTES < own or size > 2 * _BATCH_BYTES:
            yield plans[start:end]
            start, size = end, 0


def _size_of(plan: SessionPlan) -> int:
    return _PAGE_OVERHEAD + (plan.transcript.size if plan.transcript else 0)


def write_batch(writer: Writer, batch: Batch) -> Written:
    """Write the pages that changed, and the batch's search shard."""
    for prompt in batch.prompts:
        writer.reused(
            (prompt.id, prompt.prompt.digest, prompt.session_ids), partial(write_prompt, writer, prompt), None
        )
    found, actions = [], []
    for plan in batch.sessions:
        inputs = plan._replace(transcript=None), plan.transcript and plan.transcript.digest
        data = writer.reused(inputs, partial(_write_session, writer, plan), _SessionData)
        found += data.search_items
        actions.append(data.actions)
    shard = write_shard(writer, f"messages-{slug(batch.sessions[-1].session.id)}", found)
    return Written(batch.profile, shard, packed(actions[::-1]))


def _write_session(writer: Writer, plan: SessionPlan) -> _SessionData:
    items, actions = write_session(writer, plan)
    return _SessionData([encoded(writer, item) for item in items], in_brief(actions))
