"""Tokens, cost and tool calls, added up."""

from collections import defaultdict
from dataclasses import dataclass

from caduceus_report.model import Pricing, Session, Tokens, Total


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
        cost=sum(costs) if costs else None,
        unpriced=len(sessions) - len(costs),
        partly_priced=sum(session.pricing is Pricing.PARTIAL for session in sessions),
    )


def by_source(sessions: list[Session]) -> list[Total]:
    groups = defaultdict(list)
    for session in sessions:
        groups[session.source or "unknown"].append(session)
    return _largest_first([total_of(group, name) for name, group in groups.items()])


def by_model(sessions: list[Session]) -> list[Total]:
    groups = defaultdict(list)
    for session in sessions:
        for part in session.usage:
            groups[part.model or "unknown"].append((session.id, part))
    totals = []
    for name, parts in groups.items():
        costs = [part.cost for _, part in parts if part.cost is not None]
        tokens = Tokens.sum(part.tokens for _, part in parts)
        unpriced = len({session_id for session_id, part in parts if part.cost is None})
        totals.append(Total(name, len(dict(parts)), tokens, sum(costs) if costs else None, unpriced))
    return _largest_first(totals)


def by_tool(sessions: list[Session]) -> list[ToolTotal]:
    totals: dict[str, ToolTotal] = {}
    for session in sessions:
        for name, use in session.tools.items():
            total = totals.setdefault(name, ToolTotal(name))
            total.sessions += 1
            total.calls += use.calls
            total.failures += use.failures
    return sorted(totals.values(), key=lambda total: (-total.calls, total.name))


def _largest_first(totals: list[Total]) -> list[Total]:
    return sorted(totals, key=lambda total: (-total.tokens.total, total.name))
