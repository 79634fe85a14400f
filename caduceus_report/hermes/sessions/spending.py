"""Tokens and cost, added up the way Hermes's own `insights` does."""

import math

from msgspec.structs import astuple

from caduceus_report.hermes.io.records import Record
from caduceus_report.model import ModelUsage, Pricing, Session, Tokens

MAIN_COUNTERS = ("input_tokens", "output_tokens")
_COUNTERS = (*MAIN_COUNTERS, "cache_read_tokens", "cache_write_tokens", "reasoning_tokens")
COLUMNS = frozenset(
    (*_COUNTERS, "session_id", "model", "task", "estimated_cost_usd", "actual_cost_usd", "cost_status", "first_seen")
)


def add_usage(session: Session, row: Record, usage_rows: list[Record]) -> None:
    """Set a session's tokens and cost: for each, the greater of its own figure and the sum of its usage rows."""
    parts = [ModelUsage(part.text("model"), _tokens(part), part.text("task"), _cost(part)) for part in usage_rows]
    own, listed = _tokens(row), Tokens.sum(part.tokens for part in parts)
    own_cost, listed_cost = _cost(row), math.fsum(part.cost or 0 for part in parts)
    rest = Tokens(*(max(a - b, 0) for a, b in zip(astuple(own), astuple(listed), strict=True)))
    if rest.total:
        rest_cost = None if own_cost is None else max(own_cost - listed_cost, 0)
        parts.append(ModelUsage(session.model, rest, cost=rest_cost))
    counts = [row.count(name) for name in _COUNTERS if name in row]
    is_unknown = not counts or None in counts or any(name not in row.fields for name in MAIN_COUNTERS)
    session.tokens = None if is_unknown and not parts else Tokens.sum(part.tokens for part in parts)
    session.usage = parts
    if own_cost is not None or listed_cost:
        session.cost = max(own_cost or 0, listed_cost)
        session.pricing = _pricing(row)


def _tokens(row: Record) -> Tokens:
    return Tokens(*(row.count(name) or 0 for name in _COUNTERS))


def _cost(row: Record) -> float | None:
    """Read a row's price. Hermes stores an unknown one as 0, so only a status makes 0 a price."""
    amount = row.number("actual_cost_usd") or row.number("estimated_cost_usd")
    return amount or (0.0 if row.text("cost_status") in ("actual", "estimated", "included") else None)


def _pricing(row: Record) -> Pricing:
    status = row.text("cost_status")
    if status in ("actual", "included"):
        return Pricing(status)
    return Pricing.PARTIAL if status == "unknown" or _cost(row) is None else Pricing.ESTIMATED
