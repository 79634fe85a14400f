"""Writes the Usage view: a page for the last 30 days, one for each month, and one for all time."""

from datetime import date, timedelta
from typing import NamedTuple

from markupsafe import Markup

from caduceus_report.audit.scope import Scope
from caduceus_report.audit.usage import Group, Grouping, Usage
from caduceus_report.model import Topic, Total
from caduceus_report.render.charts import Bars, stacked_chart
from caduceus_report.render.writer import Writer
from caduceus_report.wording.language import tr
from caduceus_report.wording.times import Times

_RECENT_DAYS = 30
_DEAREST = 10
_MILLION = 1_000_000


class UsagePage(NamedTuple):
    """The page of one period. `days` is None for all time."""

    page: str
    label: str
    days: tuple[date, date] | None = None


class Chart(NamedTuple):
    title: str
    options: Markup


def write(writer: Writer, scope: Scope) -> None:
    times = writer.times
    everyone = Usage.of(scope.snapshot.profiles, times)
    periods = _periods(everyone.of_profile(scope.profile.name), times)
    for period in periods:
        of_all = everyone.on_days(*period.days) if period.days else everyone
        spent = of_all.of_profile(scope.profile.name)
        step = Grouping.DAY if period.days else Grouping.MONTH
        steps = spent.by(step)
        writer.page(
            f"{period.page}.html",
            "usage.html",
            "usage",
            period=period,
            periods=periods,
            total=spent.total,
            is_on_record=bool(scope.profile.sessions) or not scope.is_unknown(0, Topic.SESSIONS),
            faults=scope.faults(Topic.SESSIONS),
            step=step,
            steps=steps,
            labels={group.key: _label(group.key, times) for group in steps if group.key},
            charts=_charts(spent, steps, period, times),
            jobs=spent.by(Grouping.JOB),
            models=spent.by(Grouping.MODEL),
            sources=spent.by(Grouping.SOURCE),
            profiles=of_all.by(Grouping.PROFILE) if len(scope.snapshot.profiles) > 1 else [],
            dearest=spent.dearest(_DEAREST),
        )


def _periods(spent: Usage, times: Times) -> list[UsagePage]:
    """List the periods. The view opens on the first: the last 30 days, or all time if those are empty."""
    today = times.local(times.now).date()
    recent = (today - timedelta(days=_RECENT_DAYS - 1), today)
    firsts = sorted({spending.day.replace(day=1) for spending in spent.spendings if spending.day}, reverse=True)
    months = [UsagePage(f"usage/{first:%Y-%m}", times.month(first), (first, _last_of_month(first))) for first in firsts]
    if not spent.on_days(*recent).spendings:
        return [UsagePage("usage", tr("All time")), *months]
    return [UsagePage("usage", tr("Last 30 days"), recent), UsagePage("usage/all", tr("All time")), *months]


def _last_of_month(first: date) -> date:
    return (first + timedelta(days=31)).replace(day=1) - timedelta(days=1)


def _label(key: str, times: Times) -> str:
    """Word the key of a day or a month."""
    is_month = key.count("-") == 1
    return times.month(date.fromisoformat(f"{key}-01")) if is_month else times.date(date.fromisoformat(key))


def _charts(spent: Usage, steps: list[Group], period: UsagePage, times: Times) -> list[Chart]:
    keys, step = [group.key for group in steps if group.key], Grouping.MONTH
    if period.days:
        first, last = period.days
        keys, step = [(first + timedelta(days=n)).isoformat() for n in range((last - first).days + 1)], Grouping.DAY
    if not steps or not keys:
        return []
    parts = [
        (tr("scheduled runs"), "--clay", Usage([spending for spending in spent.spendings if spending.job])),
        (tr("other sessions"), "--bar", Usage([spending for spending in spent.spendings if not spending.job])),
    ]
    series = [(name, colour, {g.key: g.total for g in own.by(step)}) for name, colour, own in parts if own.spendings]
    labels = [_label(key, times) for key in keys]
    is_millions = max(group.total.tokens.total for group in steps) >= _MILLION
    unit = _MILLION if is_millions else 1000

    def cost(total: Total | None) -> float | None:
        return None if total is None or total.cost is None else round(total.cost, 4)

    def tokens(total: Total | None) -> float | None:
        return None if total is None or total.known_tokens is None else round(total.known_tokens / unit, 3)

    titles = {
        cost: tr("Cost, in dollars"),
        tokens: tr("Tokens, in millions") if is_millions else tr("Tokens, in thousands"),
    }
    charts = []
    for measure, title in titles.items():
        bars = [Bars(name, [measure(totals.get(key)) for key in keys], colour) for name, colour, totals in series]
        if any(any(part.values) for part in bars):
            charts.append(Chart(title, stacked_chart(labels, bars)))
    return charts
