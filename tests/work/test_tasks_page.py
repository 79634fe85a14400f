from caduceus_report.render.links import TASKS_PER_PAGE
from tests.support.reports import broken_links, page_of, report_of
from tests.work.asking import daily_runs


def test_jobs_come_first_and_are_not_on_pages_that_only_tasks_fill(home):
    home.job("Tides")
    for number in range(TASKS_PER_PAGE + 1):
        home.board().task(f"Task {number}")
    out = report_of(home)
    first, second = page_of(out, "tasks.html"), page_of(out, "tasks.p2.html")
    lists = [[section["id"] for section in page.select("section:has(.listing)")] for page in (first, second)]
    assert (lists, first.select("#jobs .pager")) == ([["jobs", "kanban"], ["kanban"]], [])
    assert broken_links(out) == []


def test_a_job_whose_sessions_are_gone_has_not_spent_nothing(home):
    daily_runs(home, home.job("All known"), (10, 0.5))
    daily_runs(home, home.job("In part"), (10, 0.5)).run("Done.").prune()
    home.job("None known").run("Done.").prune()
    daily_runs(home, home.job("Only a script", no_agent=True), None)
    rows = page_of(report_of(home), "tasks.html").select("#jobs tbody tr")
    assert [row.select("td")[-1].text for row in rows] == ["$0.50", "≥ $0.50", "unknown", "–"]


def test_many_changes_do_not_push_the_runs_out_of_a_drawer(home):
    home.skills.ship("count", "Say 0.\n")
    daily_runs(home, home.job("Count", skills=["count"]), None)
    chat = home.session()
    for number in range(25):
        chat.patch_skill("count", f"Say {number}.", f"Say {number + 1}.")
    rows = page_of(report_of(home), "tasks.html").select(".job-history > li")
    assert (rows[3].summary.text, len(rows[3].select("details a"))) == ("22 more changes", 22)
    assert "change" not in rows[4].get("class", [])
