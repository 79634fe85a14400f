import codecs
import csv
import io
import json
import shutil
from datetime import UTC, datetime

import pytest

from tests.support.reports import broken_links, page_of, report_of, words_of
from tests.support.running import run
from tests.work.asking import chat, command, usage

GROUPINGS = ("day", "month", "model", "source", "job", "profile")


@pytest.fixture
def busy(home):
    """30 September, then 1 October, with a job whose run has a subagent."""
    home.at(datetime(2026, 9, 30, 23, tzinfo=UTC))
    late = chat(home, 1000, 1.0, "Late night", model="big")
    late.spend(100, 0, cost=0.1, task="compression")
    home.state.execute("UPDATE session_model_usage SET model = 'small' WHERE task = 'compression'")
    home.wait(hours=10)
    chat(home, 200, source="telegram", model="local")
    run = home.job("Digest").run("Done.")
    run.spend(30, 0, cost=4.0)
    run.child().spend(4, 0, cost=0.2)
    chat(home.profile("research"), 50_000, 0.5)
    return home


@pytest.mark.parametrize("by", GROUPINGS)
def test_every_grouping_adds_up_to_the_same_totals(busy, by):
    rows = usage(busy, "--by", by).values()
    assert sum(row["tokens"] for row in rows) == 51_334
    assert sum(row["cost"] or 0 for row in rows) == pytest.approx(5.8)


@pytest.mark.parametrize("by", ["day", "model", "job"])
def test_totals_equal_those_of_hermes_insights(recorded, by):
    rows = json.loads(run("usage", "--json", "--by", by, "--profile", "default", "--home", recorded.home).out)
    assert sum(row["tokens"] for row in rows) == recorded.truth["insights"]["overview"]["total_tokens"]


def test_a_session_counts_on_the_day_it_began_in_the_users_zone(busy):
    assert {key: row["sessions"] for key, row in usage(busy).items()} == {"2026-09-30": 1, "2026-10-01": 4}
    assert list(usage(busy, "--by", "month", TZ="Asia/Tokyo")) == ["2026-10"]


def test_until_takes_in_its_whole_day(busy):
    assert list(usage(busy, "--until", "2026-09-30")) == ["2026-09-30"]
    assert list(usage(busy, "--since", "2026-10-01", "--until", "2026-10-01")) == ["2026-10-01"]
    assert usage(busy, "--until", "2026-09-30T22:00") == {}
    assert "after --until" in command(busy, "usage", "--since", "2026-10-02", "--until", "2026-10-01", status=2).err


def test_a_job_is_charged_with_its_subagents(busy):
    digest, rest = usage(busy, "--by", "job").values()
    assert (digest["name"], digest["sessions"], digest["cost"], rest["key"]) == ("Digest", 2, 4.2, "none")


def test_a_session_is_shared_out_among_its_models(busy):
    rows = usage(busy, "--by", "model")
    assert (rows["big"]["tokens"], rows["small"]["tokens"], rows["small"]["cost"]) == (1000, 100, 0.1)


def test_a_cost_that_no_model_lists_goes_to_the_sessions_own(home):
    session = chat(home, 10, 0.25, model="big")
    home.state.update("sessions", session.id, actual_cost_usd=1.0)
    assert usage(home, "--by", "model")["big"]["cost"] == 1.0


def test_unknown_and_at_least_are_not_zero(busy):
    chat(busy, 5, 0.0, source="discord")
    busy.write_json("sessions/session_old.json", {"session_id": "old", "platform": "slack", "messages": []})
    rows = usage(busy, "--by", "source")
    assert [(rows[key]["cost"], rows[key]["cost_is"]) for key in ("telegram", "discord")] == [
        (None, "unknown"),
        (0, "whole"),
    ]
    assert [rows["slack"][name] for name in ("tokens", "input_tokens", "tokens_are")] == [None, None, "unknown"]
    assert usage(busy)["2026-10-01"]["cost_is"] == "at-least"
    assert "at least 51.3 k tokens and cost at least $5.80" in command(busy, "usage").out


def test_the_dearest_session_can_be_a_cron_run(busy):
    assert command(busy, "usage").out.partition("dearest sessions\n")[2].startswith("Digest")


def test_totals_outlive_pruning_with_an_archive(busy, tmp_path):
    before = usage(busy)
    command(busy, "snapshot", "--archive", tmp_path / "archive")
    for table in ("sessions", "messages", "session_model_usage"):
        busy.state.execute(f"DELETE FROM {table}")
    busy.wait(days=1)
    after = usage(busy, "--archive", tmp_path / "archive")
    assert [row.pop("pruned_sessions") for row in after.values()] == [1, 3]
    assert after == {key: {name: row[name] for name in after[key]} for key, row in before.items()}


def test_a_saved_snapshot_gives_the_same_rows(busy, tmp_path):
    command(busy, "snapshot", "-o", tmp_path / "saved.json")
    expected = list(usage(busy).values())
    shutil.rmtree(busy.root)
    assert json.loads(run("usage", "--json", "--from", tmp_path / "saved.json").out) == expected


def test_a_home_with_no_database_is_not_said_to_have_spent_nothing(home):
    home.soul("Be brief.")
    done = command(home, "usage")
    assert (done.out, "what it spent is unknown" in done.err) == ("", True)
    assert "what it spent is unknown" in words_of(page_of(report_of(home), "usage.html"))


@pytest.mark.parametrize("model", ["=1+2", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "＝1"])
def test_no_cell_opens_as_a_formula(home, model):
    chat(home, 5, model=model)
    _, row = csv.reader(io.StringIO(command(home, "usage", "--by", "model", "--csv").out))
    assert row[0] == f"'{model}"


def test_csv_is_marked_as_utf_8_and_keeps_numbers_as_numbers(home):
    chat(home, 5, model='通义, "千问"')
    out = command(home, "usage", "--by", "model", "--csv").out
    assert out.encode().startswith(codecs.BOM_UTF8)
    assert out.split("\r\n")[1].startswith('"通义, ""千问""",1,5,"whole","","unknown"')


def test_each_month_has_a_page_with_its_own_figures(busy):
    out = report_of(busy)
    assert "1 session used 1.1 k tokens and cost $1.10." in words_of(page_of(out, "usage/2026-09.html"))
    october = page_of(out, "usage/2026-10.html")
    assert [cell.text for cell in october.select("#by-job tbody tr:first-child td")] == ["Digest", "2", "34", "$4.20"]
    assert [row.td.text for row in october.select("#by-profile tbody tr")] == ["default", "research"]
    months = page_of(out, "usage/all.html").select("#by-month a")
    assert [link["href"] for link in months] == ["../usage/2026-10.html", "../usage/2026-09.html"]
    assert broken_links(out) == []


def test_a_chart_has_a_gap_where_the_cost_is_unknown(home):
    for cost in (0.5, None):
        chat(home, 2000, cost)
        home.wait(days=1)
    charts = [json.loads(part.text) for part in page_of(report_of(home), "usage/2026-09.html").select(".chart script")]
    assert [chart["series"][0]["data"][:2] for chart in charts] == [[0.5, None], [2, 2]]


def test_the_view_opens_on_all_time_where_nothing_is_recent(home):
    chat(home, 10, 0.5)
    home.wait(days=90)
    assert page_of(report_of(home), "usage.html").select_one(".periods [aria-current]").text == "All time"
