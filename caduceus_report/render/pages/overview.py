"""The Overview: the last week in a sentence, what needs a look, the figures, and the latest events."""

from collections import Counter
from datetime import timedelta

from caduceus_report.audit.findings import findings_of, is_current
from caduceus_report.audit.refs import Ref
from caduceus_report.audit.scope import Scope, real_uses, scopes
from caduceus_report.audit.timeline import SELF_CHANGES, Event
from caduceus_report.audit.times import Times
from caduceus_report.audit.totals import total_of
from caduceus_report.audit.week import week_in_words
from caduceus_report.model import Topic
from caduceus_report.render.charts import Day, activity_chart
from caduceus_report.render.writer import Writer

_CHART_DAYS = 30
_LATEST_EVENTS = 7
_MOST_FINDINGS = 12


def write(writer: Writer, scope: Scope, events: list[Event]) -> None:
    profile, findings = scope.profile, findings_of(scope)
    current = [finding for finding in findings if is_current(finding, scope)]
    folded = current[_MOST_FINDINGS:] + [finding for finding in findings if not is_current(finding, scope)]
    all_findings = None
    if len(folded) > 4 * _MOST_FINDINGS:
        all_findings = writer.overflow(
            "findings", "finding_row", current[:_MOST_FINDINGS] + folded, "index", "Needs a look", Ref("view", "index")
        )
    skills = [skill for skill in profile.skills if not skill.is_gone]
    sessions = profile.live_sessions
    starts = [session.started_at for session in sessions if session.started_at]
    total, days = total_of(sessions), _days(scope, events, writer.times)
    others = scopes(scope.snapshot)[1:] if scope.is_first else []
    writer.page(
        "index.html",
        "overview.html",
        "index",
        scope=scope,
        sentence=week_in_words(scope, writer.times),
        findings=current[:_MOST_FINDINGS],
        current_count=len(current),
        folded=folded[: 4 * _MOST_FINDINGS],
        folded_count=len(folded),
        all_findings=all_findings,
        period=writer.times.days(min(starts), max(starts)) if starts else "",
        skill_count=len(skills),
        changed_count=sum(any(file.changes for file in skill.files) for skill in skills),
        unused_count=sum(not real_uses(skill) and not (skill.counters and skill.counters.uses) for skill in skills),
        skills_unknown=scope.is_unknown(len(skills), Topic.SKILLS),
        sessions_unknown=scope.is_unknown(len(sessions), Topic.SESSIONS),
        memory_unknown=bool(scope.faults(Topic.MEMORY)),
        scheduled_count=sum(session.source == "cron" for session in sessions),
        total=total,
        cache_share=total.tokens.cache_read / (total.tokens.total or 1),
        fullest=max(
            (memory for memory in profile.memories if memory.share_used is not None),
            key=lambda m: m.share_used or 0,
            default=None,
        ),
        days=days,
        busiest=max((max(day.sessions, day.changes) for day in days), default=0),
        chart=activity_chart(days) if days else None,
        latest=events[:_LATEST_EVENTS],
        others=[(other.profile, sum(is_current(f, other) for f in findings_of(other))) for other in others],
    )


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
