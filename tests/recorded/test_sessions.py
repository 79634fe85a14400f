from collections import Counter

import pytest

from caduceus_report.audit.totals import by_model, total_of
from caduceus_report.model import Relation


def test_every_session_is_read_as_hermes_recorded_it(sessions, truth):
    found = {
        key: (session.source, session.model, session.title or None, session.parent_id, session.end_reason or None)
        for key, session in sessions.items()
    }
    fields = ("source", "model", "title", "parent_session_id", "end_reason")
    assert found == {key: tuple(session[field] for field in fields) for key, session in truth["sessions"].items()}


def test_each_profile_has_its_own_sessions(recorded, truth):
    found = {p.name: Counter(session.source for session in p.sessions) for p in recorded.snapshot.profiles}
    assert found == {name: counts["sessions_by_source"] for name, counts in truth["counts"].items()}


def test_every_row_is_either_a_message_or_a_copy(sessions, truth):
    rows = {key: session["message_rows"] for key, session in truth["sessions"].items() if session["message_rows"]}
    assert {key: sessions[key].message_count + sessions[key].copy_count for key in rows} == rows


def test_only_compacted_sessions_have_copies(sessions, truth):
    with_copies = {key for key, session in sessions.items() if session.copy_count}
    assert with_copies
    assert with_copies <= set(truth["features"]["compression"])


def test_tool_calls_are_counted_as_the_model_made_them(sessions, truth):
    """So a bridged call counts under its real name, and one that compaction copied counts once."""
    found = {key: {tool: use.calls for tool, use in session.tools.items()} for key, session in sessions.items()}
    assert found == {key: session["tool_calls_made"] for key, session in truth["sessions"].items()}


def test_a_subagent_is_told_from_a_continuation(sessions, truth):
    features = truth["features"]
    continuations = set(features["compression"]) - set(features["compression_first_id"])
    expected = dict.fromkeys(features["delegated_child"], Relation.SUBAGENT)
    expected |= dict.fromkeys(continuations, Relation.CONTINUATION)
    assert {key: session.relation for key, session in sessions.items() if session.relation} == expected


def test_token_totals_equal_those_of_hermes_insights(profile, truth):
    tokens, overview = total_of(profile.sessions).tokens, truth["insights"]["overview"]
    kinds = ("input", "output", "cache_read", "cache_write")
    assert {kind: getattr(tokens, kind) for kind in kinds} == {kind: overview[f"total_{kind}_tokens"] for kind in kinds}
    assert tokens.total == overview["total_tokens"]


def test_tokens_by_model_equal_those_of_hermes_insights(profile, truth):
    found = {total.name: total.tokens.total for total in by_model(profile.sessions)}
    assert found == {model["model"]: model["total_tokens"] for model in truth["insights"]["models"]}


def test_the_cost_equals_that_of_hermes_insights(profile, truth):
    total, overview = total_of(profile.sessions), truth["insights"]["overview"]
    assert total.unpriced + total.partly_priced == overview["unknown_cost_sessions"]
    if not truth["hermes_version"].startswith("0.13"):  # which prices each session afresh, from a table of its own
        assert total.cost == pytest.approx(overview["estimated_cost"])


def test_every_source_is_read_whole(recorded):
    snapshot = recorded.snapshot
    sources = snapshot.sources + [source for profile in snapshot.profiles for source in profile.sources]
    assert [source for source in sources if source.is_faulty or source.warnings] == []
