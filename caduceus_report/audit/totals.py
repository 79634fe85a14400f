"""Adds up tokens, cost and tool calls."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from caduceus_report.model import ModelUsage, Pricing, Session, Tokens, Total

_ROUNDING = 1e-9


@dataclass
class ToolTotal:
    name: str
    sessions: int = 0
    calls: int = 0
    failures: int = 0


def total_of(sessions: list[Session], name: str = "") -> Total:
    costs = [session.cost for session in sessions if session.cost is not None]
    return Total(
        name=name,
        sessions=len(sessions),
        tokens=Tokens.sum(session.tokens for session in sessions if session.tokens),
        cost=math.fsum(costs) if costs else None,
        unpriced=len(sessions) - len(costs),
        partly_priced=sum(session.pricing is Pricing.PARTIAL for session in sessions),
        uncounted=sum(session.tokens is None for session in sessions),
        pruned=sum(session.is_pruned for session in sessions),
    )


def by_model(sessions: list[Session]) -> list[Total]:
    """Add up each model's spending. A session that used several counts under each, with what that one spent."""
    shares = defaultdict(list)
    for session in sessions:
        for share in _shares_by_model(session):
            shares[share.model].append(share)
    return [total_of(group, model) for model, group in shares.items()]


def _shares_by_model(session: Session) -> Iterator[Session]:
    if not session.usage:
        yield session
        return
    parts: dict[str, list[ModelUsage]] = defaultdict(list)
    for part in session.usage:
        parts[part.model].append(part)
    if (unlisted := (session.cost or 0) - math.fsum(part.cost or 0 for part in session.usage)) > _ROUNDING:
        parts[session.model].append(ModelUsage(session.model, Tokens(), cost=unlisted))
    for model, own in parts.items():
        costs = [part.cost for part in own if part.cost is not None]
        is_floor = len(costs) < len(own) or (session.pricing is Pricing.PARTIAL and model == session.model)
        yield Session(
            session.id,
            model=model,
            stored_in=session.stored_in,
            tokens=Tokens.sum(part.tokens for part in own),
            cost=math.fsum(costs) if costs else None,
            pricing=Pricing.PARTIAL if costs and is_floor else Pricing.ESTIMATED,
        )


def by_tool(sessions: list[Session]) -> list[ToolTotal]:
    totals: dict[str, ToolTotal] = {}
    for session in sessions:
        for name, use in session.tools.items():
            total = totals.setdefault(name, ToolTotal(name))
            total.sessions += 1
            total.calls += use.calls
            total.failures += use.failures
    return sorted(totals.values(), key=lambda total: (-total.calls, total.name))
