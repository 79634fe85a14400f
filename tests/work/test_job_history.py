"""Did the change help? A job's runs beside the changes, and a skill's revisions beside what loaded them."""

import shutil

import pytest

from caduceus_report.audit.job_history import JobHistories
from caduceus_report.audit.skill_effect import Figures, Outcomes
from caduceus_report.audit.skill_use import use_of
from caduceus_report.render import links
from caduceus_report.render.links import RUNS_PER_PAGE
from caduceus_report.render.pages import job_runs
from caduceus_report.render.writer import Writer
from examples.home_writer import skill_text
from tests.support.reports import broken_links, files_of, page_of, report_of, words_of
from tests.work.asking import command, daily_runs, findings, scope_of


@pytest.fixture
def prices(home):
    """A job that succeeds, has its skill patched twice, and fails after the second patch."""
    home.skills.ship("import", skill_text("import", "Fetch /v1.\n"))
    home.skills.ship("other", skill_text("other", "One.\n"))
    home.wait(days=1)
    job = daily_runs(home, home.job("Prices", "Go.", skills=["import"]), (100, 0.01))
    for old, new, endings in (("/v1", "/v2", [(300, 0.03)]), ("/v2", "/v3", ["HTTP 404", "HTTP 404"])):
        home.wait(hours=1)
        home.session().patch_skill("import", old, new, why=f"Now {new}.")
        daily_runs(home, job, *endings)
    home.session().patch_skill("other", "One", "Two")
    return job


def used(home, name, **options):
    profile = scope_of(home, **options).profile
    entries = JobHistories(profile).runs(profile.jobs[0])
    return [next(((u.first, u.last) for u in entry.used if u.tracked.name == name), None) for entry in entries]


def test_each_run_says_which_revision_of_a_skill_it_used(home, prices):
    assert used(home, "import") == [(0, 0), (1, 1), (2, 2), (2, 2)]
    assert used(home, "other") == [None] * 4


def test_a_run_whose_session_is_gone_used_the_skills_that_its_job_named(home):
    home.skills.ship("import", skill_text("import", "One.\n"))
    home.wait(days=1)
    job = daily_runs(home, home.job("Prices", skills=["import"]), None)
    home.session().patch_skill("import", "One", "Two")
    home.wait(days=1)
    job.run("Done.").prune()
    assert used(home, "import") == [(0, 0), (1, 1)]


def test_a_job_that_begins_to_fail_names_what_changed_just_before(home, prices):
    home.wait(hours=1)
    home.session().patch_skill("import", "Fetch", "Get")  # too late to be the one
    [finding] = findings(home, "failing")
    assert str(finding) == "The job Prices failed 2 times in a row, first after a change to import #2: HTTP 404"


def test_a_change_that_may_have_come_after_the_failure_is_not_said_to_precede_it(home, tmp_path):
    job = daily_runs(home, home.job("Tides", "Go."), None)
    command(home, "snapshot", "--archive", tmp_path / "archive")
    job.update(prompt="Go on.")
    daily_runs(home, job, "No.")
    [finding] = findings(home, "failing", archive=tmp_path / "archive")
    assert str(finding) == "The job Tides failed, perhaps after a change to the definition #1: No."


def test_a_failure_that_left_no_trace_names_the_change_before_it_too(home):
    home.skills.ship("import", "One.\n")
    job = daily_runs(home, home.job("Prices", skills=["import"]), None)
    home.session().patch_skill("import", "One", "Two")
    home.wait(days=1)
    job.update(last_run_at=home.clock.iso(), last_status="error", last_error="No.")
    assert str(findings(home, "failing")[0]) == "The job Prices failed, just after a change to import #1: No."


def test_a_job_that_never_succeeded_blames_no_change(home):
    home.skills.ship("import", "One.\n")
    job = home.job("Prices", skills=["import"])
    home.session().patch_skill("import", "One", "Two")
    daily_runs(home, job, "No.")
    assert list(map(str, findings(home, "failing"))) == ["The job Prices failed: No."]


def test_a_script_with_no_earlier_text_is_not_said_to_be_what_earlier_runs_used(home):
    home.write("scripts/tides.sh", "echo high\n")
    job = daily_runs(home, home.job("Tides", script="tides.sh", no_agent=True), None)
    home.wait(hours=1)
    home.write("scripts/tides.sh", "exit 1\n")
    daily_runs(home, job, "Exit 1.")
    assert used(home, "scripts/tides.sh") == [(-1, 0), (0, 0)]
    assert "just after a change to tides.sh" in str(findings(home, "failing")[0])


def test_a_run_between_two_snapshots_may_have_used_either_definition(home, tmp_path):
    job = home.job("Tides", "Go.")
    for prompt in ("Go.", "Go on."):
        job.update(prompt=prompt)
        daily_runs(home, job, None)
        command(home, "snapshot", "--archive", tmp_path / "archive")
    daily_runs(home, job, None)
    assert used(home, "Tides", archive=tmp_path / "archive")[1:] == [(0, 1), (1, 1)]


def test_the_drawer_interleaves_runs_and_changes_and_gives_each_runs_cost(home, prices):
    drawer = page_of(report_of(home), "tasks.html").select_one(f"#job-{prices.id}")
    rows = drawer.select(".job-history > li")
    assert ["change" in row.get("class", []) for row in rows] == [False, False, True, False, True, False, True]
    assert "300 tokens, cost $0.0300" in words_of(rows[3])
    assert "import #2" in words_of(drawer.select_one(".suspects"))


def test_a_long_output_is_whole_at_its_runs_address(home):
    job, output = home.job("Digest"), "news " * 1000 + "the end"
    job.run(output)
    out = report_of(home)
    folded = page_of(out, "tasks.html").select_one(".job-history details")
    name, _, anchor = folded.a["href"].partition("#")
    assert (len(folded.pre.text), page_of(out, name).find(id=anchor).pre.text) == (1000, output)


def test_a_jobs_drawer_shows_its_script(home):
    home.write("scripts/tides.sh", "echo <high>\n")
    job = home.job("Tides", script="tides.sh", no_agent=True)
    assert page_of(report_of(home), "tasks.html").select_one(f"#job-{job.id} pre").text == "echo <high>"


def test_the_timeline_leads_to_the_very_run_however_many_there_are(home):
    job = home.job("Ping", no_agent=True)
    for number in range(RUNS_PER_PAGE + 1):
        home.wait(minutes=5)
        ending = f" (FAILED)\n\nRun number {number}."
        home.write(f"cron/output/{job.id}/{home.clock.local('%Y-%m-%d_%H-%M-%S')}.md", f"# Cron Job: Ping{ending}")
    out = report_of(home)
    links = page_of(out, "timeline.html").select(".event.failed .audit")
    for link, number in ((links[0], RUNS_PER_PAGE), (links[-1], 0)):
        name, _, anchor = link["href"].partition("#")
        assert page_of(out, name).find(id=anchor).pre.text == f"Run number {number}."
    assert broken_links(out) == []


def test_a_new_run_redraws_only_the_jobs_last_page(home, prices, monkeypatch):
    for module in (links, job_runs):
        monkeypatch.setattr(module, "RUNS_PER_PAGE", 3)
    report_of(home)
    drawn, draw = [], Writer.page
    monkeypatch.setattr(Writer, "page", lambda w, page, *a, **k: drawn.append(page) or draw(w, page, *a, **k))
    daily_runs(home, prices, None)
    warm = files_of(out := report_of(home))
    assert [page for page in drawn if page.startswith("jobs/")] == [f"jobs/{prices.id}.p2.html"]
    shutil.rmtree(out)
    assert warm == files_of(report_of(home))


def test_a_job_whose_runs_left_no_trace_is_not_said_to_have_had_none(home):
    daily_runs(home, home.job("Tides"), None, None, "No.")
    for path in ("state.db", "cron/output", "cron/executions.db"):
        home.remove(path)
    out = report_of(home)
    assert "Hermes counts 3 runs" in words_of(page_of(out, "tasks.html"))
    assert "Job Tides failed" in words_of(page_of(out, "timeline.html").select_one(".event"))


def test_each_revision_has_the_counts_of_what_loaded_it(home, prices):
    for tokens in (10, 1000, 2000):
        with home.session() as session:
            session.view_skill("import")
            session.terminal("fetch", exit_code=1)
            session.terminal("rm -r cache", approval="denied")
            session.spend(tokens, 0)
    scope = scope_of(home)
    skill = next(skill for skill in scope.profile.skills if skill.name == "import")
    assert Outcomes.of(scope).by_revision(skill.main, skill) == [
        Figures(0, sessions=1, calls=0, failed_calls=0, runs=1, failed_runs=0, median_tokens=100),
        Figures(1, sessions=1, calls=0, failed_calls=0, runs=1, failed_runs=0, median_tokens=300),
        Figures(2, sessions=5, calls=9, failed_calls=3, runs=2, failed_runs=2, median_tokens=10),
    ]
    use = use_of(skill, scope)
    assert (use.count, use.size) == (7, len(home.skills.text("import")))
    assert use.last_used_at == pytest.approx(home.now, abs=60)


def sessions_by_revision(home):
    scope = scope_of(home)
    [skill] = scope.profile.skills
    return {figures.revision: figures.sessions for figures in Outcomes.of(scope).by_revision(skill.main, skill)}


def test_a_loaded_revision_stands_beside_the_one_before_and_the_latest(home):
    home.skills.ship("count", skill_text("count", "Say 0.\n"))
    for number in range(5):
        home.wait(hours=1)
        if number == 2:
            home.session().view_skill("count")
        home.session().patch_skill("count", f"Say {number}", f"Say {number + 1}")
    assert sessions_by_revision(home) == {1: 0, 2: 1, 5: 0}


@pytest.mark.parametrize("is_touched", [False, True])
def test_a_load_that_first_showed_an_edit_counts_for_the_edited_text(home, is_touched):
    home.skills.ship("count", skill_text("count", "Say 0.\n"))
    home.session().view_skill("count")
    home.wait(days=1)
    path = f"{home.skills.folder('count')}/SKILL.md"
    home.append(path, "Then stop.\n")
    home.wait(days=1)
    home.session().view_skill("count")
    home.wait(days=1)
    if is_touched:
        home.append(path, "")
    assert sessions_by_revision(home) == {0: 1, 1: 1}


def test_a_run_whose_end_is_unknown_is_not_counted_as_a_success(home):
    home.skills.ship("import", skill_text("import"))
    daily_runs(home, home.job("Prices", skills=["import"]), None, "No.")
    for path in ("cron/output", "cron/executions.db"):
        home.remove(path)
    scope = scope_of(home)
    [skill] = scope.profile.skills
    [figures] = Outcomes.of(scope).by_revision(skill.main, skill)
    assert (figures.sessions, figures.runs, figures.failed_runs) == (2, 1, 1)
