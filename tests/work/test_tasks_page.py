from caduceus_report.render.links import TASKS_PER_PAGE
from tests.support.reports import broken_links, page_of, report_of


def test_jobs_come_first_and_are_not_on_pages_that_only_tasks_fill(home):
    home.job("Tides")
    for number in range(TASKS_PER_PAGE + 1):
        home.board().task(f"Task {number}")
    out = report_of(home)
    first, second = page_of(out, "tasks.html"), page_of(out, "tasks.p2.html")
    lists = [[section["id"] for section in page.select("section:has(.listing)")] for page in (first, second)]
    assert (lists, first.select("#jobs .pager")) == ([["jobs", "kanban"], ["kanban"]], [])
    assert broken_links(out) == []
