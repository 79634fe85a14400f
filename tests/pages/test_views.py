"""What each view says about a small home."""

import hashlib

import pytest

from examples.home_writer import skill_text
from tests.support.reports import broken_links, page_of, report_of, words_of
from tests.support.running import run

VIEWS = ("index", "timeline", "skills", "memory", "soul", "sessions", "tasks", "plugins")
SHIPPED = skill_text("deploy", "Wait 30s.\nThen look.\n")


@pytest.fixture
def chat(home):
    home.skills.ship("devops/deploy", SHIPPED)
    home.wait(days=1)
    with home.session("Slow rollout") as session:
        session.user("It **timed out**.")
        session.view_skill("deploy")
        session.patch_skill("deploy", "30s", "90s", why="Thirty seconds is too short.")
        session.call("terminal", {"command": "deploy"}, {"output": "a\nno such host", "exit_code": 1})
        session.spend(1200, 300, cached=1_000_000, cost=0.25)
    return session


def test_every_link_of_the_demo_leads_somewhere(demo_report):
    assert broken_links(demo_report) == []


def test_empty_views_say_what_would_appear(home):
    out = report_of(home)
    for view in VIEWS:
        assert "would appear here" in words_of(page_of(out, f"{view}.html").main), view
    assert "private" in words_of(page_of(out, "index.html").footer)


def test_the_overview_tells_the_week_and_the_exact_total(home, chat):
    page = page_of(report_of(home), "index.html")
    assert words_of(page.select_one(".lede")).startswith("The last 7 days brought changes to 1 skill and 1 session.")
    assert "1,001,500" in words_of(page.select_one(".stats"))
    assert "$0.25" in words_of(page.select_one(".stats"))


def test_an_unknown_cost_is_not_shown_as_zero(home):
    home.session("Free?").spend(100, 10)
    out = report_of(home)
    assert "at an unknown cost" in words_of(page_of(out, "sessions.html").main)
    assert not any("$0" in words_of(page_of(out, name).main) for name in ("index.html", "sessions.html"))


def test_an_unreadable_database_is_not_shown_as_no_sessions(home):
    home.write("state.db", "not a database" * 100)
    out = report_of(home)
    assert "? sessions could not be read" in words_of(page_of(out, "index.html").main)
    assert "Nothing yet" not in words_of(page_of(out, "sessions.html").main)
    assert "unreadable" in words_of(page_of(out, "sources.html").main)


def test_views_that_rest_on_unreadable_sources_say_so_and_count_no_zero(home, chat):
    home.soul("Be brief.")
    home.plugin("pager", tools=["page"])
    for name in ("state.db", "config.yaml", "skills/.usage.json"):
        home.write(name, "{[ garbage" * 100)
    out = report_of(home)
    for name in ("skills", "memory", "soul", "plugins", "lineage/devops.deploy"):
        assert "state.db" in words_of(page_of(out, f"{name}.html").select_one(".note.warning")), name
    assert "use unknown" in words_of(page_of(out, "skills.html").select_one(".card"))
    assert "no recorded use" not in words_of(page_of(out, "index.html").main)
    assert "whether it is on could not be read" in words_of(page_of(out, "plugins.html").main)
    assert "calls unknown" in words_of(page_of(out, "plugins.html").main)


def test_a_use_that_only_hermes_counted_is_still_a_use(home):
    home.skills.ship("a/quiet")
    home.skills.count("quiet", "use")
    page = page_of(report_of(home), "lineage/a.quiet.html")
    assert "Hermes counted 1 use that no session shows, the last on 1 Sep." in words_of(page.select_one(".lede"))


def test_the_skills_that_the_agent_wrote_are_listed_with_their_sessions(recorded, tmp_path):
    run("build", "--home", recorded.home, "-o", tmp_path / "out", TZ=recorded.truth["timezone"])
    rows = {row.code.text: row for row in page_of(tmp_path / "out", "skills.html").select("#written li")}
    for path, skill in recorded.truth["skills"].items():
        first = skill["states"][0]
        if first["actor"] == "agent" and first["call_recorded_in"]:
            assert first["session_id"] in rows[path.rpartition("/")[2]]("a")[-1]["href"]
        elif skill["bundled"]:
            assert path.rpartition("/")[2] not in rows


def test_a_transcript_of_long_results_is_split_by_size(home):
    chat = home.session()
    for number in range(100):
        chat.call("terminal", {"command": f"cat {number}"}, {"output": "word " * 20_000, "exit_code": 1})
    out = report_of(home)
    assert max(path.stat().st_size for path in out.rglob("*.html")) < 3_500_000
    assert len(page_of(out, f"sessions/{chat.id}.html").select("#failures li")) == 20
    assert broken_links(out) == []


def test_a_revision_and_its_tool_call_link_to_each_other(home, chat):
    out = report_of(home)
    node = page_of(out, "lineage/devops.deploy.html").find(id="r1")
    page, _, anchor = node.find("a", string="Slow rollout")["href"].removeprefix("../").partition("#")
    call = page_of(out, page).find(id=anchor)
    assert words_of(call.summary) == "skill_manage patch deploy"
    assert call.find_next_sibling("a")["href"] == "../lineage/devops.deploy.html#r1"
    assert words_of(node.blockquote) == "Thirty seconds is too short."


def test_the_lineage_page_has_digests_counts_diff_and_blame_without_scripts(home, chat):
    page = page_of(report_of(home), "lineage/devops.deploy.html")
    texts = (SHIPPED, SHIPPED.replace("30s", "90s"))
    assert [code.text for code in page.select(".digest")] == [
        hashlib.sha256(t.encode()).hexdigest()[:12] for t in texts
    ]
    assert "1 counted by Hermes, 1 found" in words_of(page.select_one(".columns"))
    assert page.select_one(".columns a")["href"].startswith("file:///")
    for panel in ("overall", "d1"):
        assert [mark.text for mark in page.find(id=panel)("mark")] == ["30s", "90s"]
    authors = {row.span.text: row.a["href"] for row in page.select("#blame .run > div")}
    assert (authors["Wait 90s."], authors["Then look."]) == ("#r1", "#r0")
    assert "loaded in 1 session" in words_of(page.find(id="r0"))


def test_equal_digests_have_one_colour_and_a_deleted_skill_has_none(home):
    home.skills.ship("a/same")
    home.session().create_skill("a/gone")
    home.session().delete_skill("gone")
    out = report_of(home)
    assert [code["class"] for code in page_of(out, "lineage/a.same.html").select(".digest")] == [["digest", "sage"]] * 2
    columns = words_of(page_of(out, "lineage/a.gone.html").select_one(".columns"))
    assert "no baseline" in columns
    assert "no longer on disk" in columns


def test_a_skill_is_fresh_for_seven_days(home):
    home.skills.add("a/old")
    home.wait(days=2)
    home.skills.add("a/new")
    home.wait(days=6)
    cards = page_of(report_of(home), "skills.html").select(".card")
    assert [(card.b.text, bool(card.select(".fresh"))) for card in cards] == [("new", True), ("old", False)]


def test_a_session_page_renders_markdown_and_lists_what_failed_and_changed(home, chat):
    page = page_of(report_of(home), f"sessions/{chat.id}.html")
    assert page.select_one("article.user strong").text == "timed out"
    assert "terminal deploy no such host" in words_of(page.find(id="failures"))
    assert [words_of(call.summary) for call in page.select(".call.failed")] == ["terminal deploy failed"]
    assert "Patched deploy" in words_of(page.main)


def test_long_output_is_folded_but_whole(home):
    output = "".join(f"line {number}\n" for number in range(30_000))
    chat = home.session()
    chat.call("terminal", {"command": "cat"}, {"output": output, "exit_code": 0})
    call = page_of(report_of(home), f"sessions/{chat.id}.html").select_one(".call")
    assert not call.has_attr("open")
    assert call.select_one(".result dd").text == output


def test_a_crashed_task_is_red_and_its_drawer_has_the_error(home):
    task = home.board().task("Rotate the logs")
    task.run("crashed", "pid 42 exited with code 1")
    page = page_of(report_of(home), "tasks.html")
    assert page.select_one("tbody .failed").text == "crashed"
    assert page.find(id=f"task-{task.id}").select_one("pre.error").text == "pid 42 exited with code 1"


def test_the_env_grid_has_three_states(home):
    home.plugin("pager", requires_env=["PAGER_KEY", "PAGER_TEAM"], optional_env=["PAGER_SOUND"])
    home.env(PAGER_TEAM="ops")
    grid = page_of(report_of(home), "plugins.html").select(".plugin .env li")
    assert sorted(map(words_of, grid)) == ["○ PAGER_SOUND optional", "✓ PAGER_TEAM configured", "✕ PAGER_KEY required"]


def test_an_event_dated_only_by_its_file_says_so(home):
    home.plugin("pager")
    assert "modification time" in words_of(page_of(report_of(home), "timeline.html").select_one(".event"))


def test_times_follow_the_zone_asked_for(home, chat):
    page = page_of(report_of(home, "--tz", "Asia/Tokyo"), f"sessions/{chat.id}.html")
    assert "2 Sep 2026, 18:00 JST" in words_of(page.main)
    assert "Asia/Tokyo" in words_of(page.footer)


def test_long_lists_are_split_and_every_link_still_holds(home):
    for number in range(130):
        home.skills.add(f"many/skill-{number}")
    job = home.job("Digest", skills=["skill-0"])
    for _ in range(210):
        home.session().view_skill("skill-0")
        job.run(error="no")
    long = home.session("Long")
    for number in range(1100):
        long.user(f"message {number}")
    long.patch_skill("skill-0", "skill-0", "skill-0 ", why="Late.")
    out = report_of(home)
    names = {path.relative_to(out).as_posix() for path in out.rglob("*.html")}
    assert {"skills.p2.html", "sessions.p2.html", "timeline.p2.html", f"sessions/{long.id}.p2.html"} <= names
    assert any(name.startswith("jobs/") and name.endswith(".p2.html") for name in names)
    assert broken_links(out) == []
