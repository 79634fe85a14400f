"""The Overview: the last week in a sentence, what needs a look, the figures, and the latest events."""

from collections import Counter
from datetime import timedelta
from typing import NamedTuple

from caduceus_report.audit.findings import findings_of, is_current
from caduceus_report.audit.scope import Scope, scopes
from caduceus_report.audit.skill_use import is_edited, use_of
from caduceus_report.audit.timeline import SELF_CHANGES, Event
from caduceus_report.audit.totals import total_of
from caduceus_report.audit.week import week_in_words
from caduceus_report.model import Ref, Topic
from caduceus_report.render.charts import Day, activity_chart
from caduceus_report.render.pages.sources import ticket_inventory
from caduceus_report.render.writer import Writer
from caduceus_report.wording import words
from caduceus_report.wording.times import Times

_CHART_DAYS = 30
_LATEST_EVENTS = 7
_MOST_FINDINGS = 12


class Figure(NamedTuple):
    value: str
    caption: str
    view: str


def write(writer: Writer, scope: Scope, events: list[Event]) -> None:
    findings = findings_of(scope)
    current = [finding for finding in findings if scope.snapshot.ticket or is_current(finding, scope)]
    folded = current[_MOST_FINDINGS:] + [f for f in findings if not (scope.snapshot.ticket or is_current(f, scope))]
    starts = [session.started_at for session in scope.profile.live_sessions if session.started_at]
    sessions_unknown = scope.is_unknown(len(scope.profile.live_sessions), Topic.SESSIONS)
    days = [] if sessions_unknown else _days(scope, events, writer.times)
    others = scopes(scope.snapshot)[1:] if scope.is_first else []
    writer.page(
        "index.html",
        "overview.html",
        "index",
        sentence=week_in_words(scope, writer.times),
        ticket=ticket_inventory(writer, scope),
        findings=current[:_MOST_FINDINGS],
        current_count=len(current),
        folded=writer.excerpt("findings.finding_row", folded, "More that needs a look", Ref("view", "index")),
        period=writer.times.days(min(starts), max(starts)) if starts else "",
        figures=[_skills(scope), *_sessions(scope, sessions_unknown), _memory(scope)],
        sessions_unknown=sessions_unknown,
        days=days,
        busiest=max((day.sessions for day in days), default=0),
        chart=activity_chart(days) if days else None,
        latest=events[:_LATEST_EVENTS],
        others=[(other.profile, sum(is_current(f, other) for f in findings_of(other))) for other in others],
    )


def _skills(scope: Scope) -> Figure:
    skills = [skill for skill in scope.profile.skills if not skill.is_gone]
    if scope.is_unknown(len(skills), Topic.SKILLS):
        return Figure("?", "skills could not be read", "skills")
    caption = f"{'skill' if len(skills) == 1 else 'skills'}, {sum(map(is_edited, skills)):,} new or changed"
    if unused := sum(use_of(skill, scope).is_unused for skill in skills):
        caption += f", {unused:,} with no recorded use"
    return Figure(f"{len(skills):,}", caption, "skills")


def _sessions(scope: Scope, are_unknown: bool) -> list[Figure]:
    sessions = scope.profile.live_sessions
    if are_unknown:
        return [Figure("?", caption, "sessions") for caption in ("sessions could not be read", "tokens", "cost")]
    if not sessions:
        return [Figure("0", "sessions", "sessions")]
    total = total_of(sessions)
    scheduled = sum(session.source == "cron" for session in sessions)
    noun = "session" if len(sessions) == 1 else "sessions"
    tokens, cached = total.tokens.total, total.tokens.cache_read / (total.tokens.total or 1)
    return [
        Figure(f"{len(sessions):,}", f"{noun}, {scheduled:,} scheduled", "sessions"),
        Figure(words.amount(tokens), f"tokens ({tokens:,}), {cached:.0%} from cache", "sessions#usage"),
        Figure("?" if total.cost is None else words.total_cost(total), words.pricing(total), "sessions#usage"),
    ]


def _memory(scope: Scope) -> Figure:
    shares = {words.file_name(m.file, None): m.share_used for m in scope.profile.memories if m.share_used is not None}
    if shares:
        fullest = max(shares, key=shares.__getitem__)
        return Figure(f"{shares[fullest]:.0%}", f"of the quota of {fullest} used", "memory")
    if scope.faults(Topic.MEMORY):
        return Figure("?", "memory could not be read", "memory")
    return Figure("–", "memory is left out" if scope.snapshot.ticket else "no memory yet", "memory")


def _days(scope: Scope, events: list[Event], times: Times) -> list[Day]:
    """The 30 days up to the snapshot, or up to the last activity in a home that has lain idle since."""
    sessions = Counter(times.local(s.started_at).date() for s in scope.profile.live_sessions if s.started_at)
    changes = Counter(times.local(e.at).date() for e in events if e.at and e.kind in SELF_CHANGES and e.mark)
    today = times.local(scope.snapshot.taken_at).date()
    if (last := max((day for day in (*sessions, *changes) if day <= today), default=None)) is None:
        return []
    end = today if (today - last).days < _CHART_DAYS else last
    dates = (end - timedelta(days=back) for back in reversed(range(_CHART_DAYS)))
    return [Day(times.date(day), sessions[day], changes[day]) for day in dates]
