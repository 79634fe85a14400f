"""The Overview: the last week in a sentence, what needs a look, the figures, and the latest events."""

from collections import Counter
from datetime import timedelta
from typing import NamedTuple

from caduceus_report.audit.attention import attention_of, other_profiles, standing_findings
from caduceus_report.audit.review import JudgedChange, Review
from caduceus_report.audit.review.cards import card_of
from caduceus_report.audit.scope import Scope
from caduceus_report.audit.skill_use import is_edited, use_of
from caduceus_report.audit.timeline import SELF_CHANGES, Event
from caduceus_report.audit.totals import total_of
from caduceus_report.audit.week import week_in_words
from caduceus_report.model import Actor, FileKind, Topic, TrackedFile
from caduceus_report.render.charts import Day, activity_chart
from caduceus_report.render.writer import Writer
from caduceus_report.wording import week as say
from caduceus_report.wording import words
from caduceus_report.wording.phrases import Phrase
from caduceus_report.wording.review import other_changes
from caduceus_report.wording.times import Times

_CHART_DAYS = 30
_LATEST_EVENTS = 7
_FINDINGS_PER_PAGE = 200


class Figure(NamedTuple):
    value: str
    caption: str
    view: str


def write(writer: Writer, scope: Scope, events: list[Event], review: Review) -> None:
    findings = standing_findings(scope)
    attention = attention_of(scope, findings, review)
    starts = [session.started_at for session in scope.profile.sessions if session.started_at]
    sessions_unknown = scope.is_unknown(len(scope.profile.sessions), Topic.SESSIONS)
    days = _days(scope, events, writer.times)
    if attention.more_findings:
        for page, listing, _ in writer.listings("findings", "findings.finding_row", findings, _FINDINGS_PER_PAGE):
            writer.page(page, "findings.html", "index", listing=listing)
    numbers = {item: number for number, item in enumerate(review.flagged, 1)}
    writer.page(
        "index.html",
        "overview.html",
        "index",
        sentence=week_in_words(scope, writer.times),
        attention=attention,
        cards={numbers[item]: card_of(item, review, writer.times) for item in attention.flagged},
        other_changes=_other_changes(attention.other_changes, bool(attention.flagged)),
        period=writer.times.days(min(starts), max(starts)) if starts else "",
        figures=[_skills(scope), *_sessions(scope, sessions_unknown), _memory(scope)],
        sessions_unknown=sessions_unknown,
        days=days,
        busiest=max((day.sessions for day in days), default=0),
        chart=activity_chart(days, with_sessions=not sessions_unknown) if days else None,
        latest=events[:_LATEST_EVENTS],
        others=other_profiles(scope),
    )


def _other_changes(changes: list[JudgedChange], has_flagged: bool) -> Phrase:
    unattended = sum(change.revision.unattended for change in changes)
    unexplained = sum(change.revision.actor is Actor.UNKNOWN and change.revision.is_change for change in changes)
    return other_changes(len(changes), unattended, unexplained, has_flagged) if changes else []


def _skills(scope: Scope) -> Figure:
    skills = [skill for skill in scope.profile.skills if not skill.is_gone]
    if scope.is_unknown(len(skills), Topic.SKILLS):
        return Figure("?", say.UNKNOWN["skills"], "skills")
    unused = sum(use_of(skill, scope).is_unused for skill in skills)
    return Figure(f"{len(skills):,}", say.skills_caption(len(skills), sum(map(is_edited, skills)), unused), "skills")


def _sessions(scope: Scope, are_unknown: bool) -> list[Figure]:
    sessions = scope.profile.sessions
    if are_unknown:
        unknown = ("absent sessions" if scope.lacks_sessions else "sessions", "tokens", "cost")
        return [Figure("?", say.UNKNOWN[name], "sessions") for name in unknown]
    scheduled = sum(session.source == "cron" for session in sessions)
    archived = len(sessions) - len(scope.profile.live_sessions)
    count = Figure(f"{len(sessions):,}", say.sessions_caption(len(sessions), scheduled, archived), "sessions")
    if not sessions:
        return [count]
    total = total_of(sessions)
    tokens, cached = total.tokens.total, total.tokens.cache_read / (total.tokens.total or 1)
    are_counted = any(session.tokens for session in sessions)
    return [
        count,
        Figure(words.amount(tokens), say.tokens_caption(tokens, cached), "usage")
        if are_counted
        else Figure("?", say.UNKNOWN["tokens"], "usage"),
        Figure("?" if total.cost is None else words.total_cost(total), words.pricing(total), "usage"),
    ]


def _memory(scope: Scope) -> Figure:
    measured = [memory for memory in scope.profile.memories if memory.share_used is not None]
    if measured:
        fullest = max(measured, key=lambda memory: memory.share_used or 0)
        name = TrackedFile(fullest.file, FileKind.MEMORY).name
        return Figure(f"{fullest.share_used:.0%}", say.memory_caption(name), "memory")
    if scope.faults(Topic.MEMORY):
        return Figure("?", say.UNKNOWN["memory"], "memory")
    return Figure("–", say.UNKNOWN["no memory"], "memory")


def _days(scope: Scope, events: list[Event], times: Times) -> list[Day]:
    """Count the 30 days up to the snapshot, or up to the last activity in a home that has lain idle since."""
    sessions = Counter(times.local(s.started_at).date() for s in scope.profile.sessions if s.started_at)
    changes = Counter(times.local(e.at).date() for e in events if e.at and e.kind in SELF_CHANGES and e.accent)
    today = times.local(scope.snapshot.taken_at).date()
    if (last := max((day for day in (*sessions, *changes) if day <= today), default=None)) is None:
        return []
    end = today if (today - last).days < _CHART_DAYS else last
    dates = (end - timedelta(days=back) for back in reversed(range(_CHART_DAYS)))
    return [Day(times.date(day), sessions[day], changes[day]) for day in dates]
